"""Zips, tars and compressed files: telling their kind, listing their members and reading one."""

import bz2
import gzip
import io
import lzma
import posixpath
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from typing import IO, Any

from flightlake import limits
from flightlake.errors import FlightlakeError, NotARecordingError, RecordingError
from flightlake.formats.source import Source
from flightlake.profile import PROFILE_NAME, Profile, files_named

# What the standard library's unpackers raise on damage.
DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, OSError, ValueError, OverflowError, NotImplementedError, RuntimeError),
)
_COMPRESSED: dict[bytes, tuple[str, Any]] = {
    b"\x1f\x8b\x08": ("gzip", gzip.open),
    b"BZh": ("bzip2", bz2.open),
    b"\xfd7zXZ\0": ("xz", lzma.open),
}
_BLOCK_BYTES = 2**20
DAMAGED = "the archive is cut short or damaged; copy it again"
_EMPTY_ZIP, _EMPTY_TAR = b"PK\5\6" + bytes(18), bytes(1024)


@dataclass(frozen=True)
class Member:
    """Enough to read one file of an archive without listing the archive again."""

    path: str
    size_bytes: int | None
    modified_time: datetime | None
    # None for the one file of an a.csv.gz.
    header: zipfile.ZipInfo | tarfile.TarInfo | None
    # Its own, or what is wrong with that.
    profile: Profile | FlightlakeError


def kind_of(source: Source) -> str | None:
    if source.start[257:262] == b"ustar":
        return "tar"
    if source.start.startswith((b"PK\3\4", b"PK\5\6")):
        return "zip"
    return next((k for mark, (k, _) in _COMPRESSED.items() if source.start.startswith(mark)), None)


def is_compressed(kind: str | None) -> bool:
    """Whether an archive is one compressed stream, which can only be read from its start."""
    return kind in dict(_COMPRESSED.values())


def decompressed(kind: str | None, stream: IO[bytes]) -> IO[bytes]:
    return dict(_COMPRESSED.values())[kind](stream) if kind and is_compressed(kind) else stream


def listing(name: str, profile: Profile, kind: str, content: IO[bytes]) -> Iterator[Member]:
    """The members as the archive names them, each with its profile. Damage raises `DAMAGE`."""
    return _in_zip(content, profile) if kind == "zip" else _in_stream(name, content, profile)


def beside(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))


def settings_files(content: IO[bytes], members: dict[str, Member]) -> dict[str, bytes]:
    """The profiles, and the files that they name.

    Each kind is read in one pass, since every step back in a compressed tar starts it again.
    """
    found: dict[str, bytes] = {}

    def read(names: set[str]) -> None:
        for name, member in members.items():
            if name in names and (member.size_bytes or 0) <= limits.SETTINGS_BYTES:
                with suppress(*DAMAGE, RecordingError):
                    found[name] = _open(content, member).read(limits.SETTINGS_BYTES)

    read({name for name in members if posixpath.basename(name) == PROFILE_NAME})
    read({beside(posixpath.dirname(p), name) for p in found for name in files_named(found[p])})
    return found


def blocks_of(content: IO[bytes], member: Member) -> Iterator[bytes]:
    try:
        yield from iter(partial(_open(content, member).read, _BLOCK_BYTES), b"")
    except DAMAGE:
        raise RecordingError(DAMAGED) from None


def _open(content: IO[bytes], member: Member) -> Any:
    """Both libraries read an archive as they open it, so each is opened on an empty one."""
    if isinstance(header := member.header, tarfile.TarInfo):
        tar = tarfile.TarFile(fileobj=io.BytesIO(_EMPTY_TAR))
        tar.fileobj = content
        return tar.extractfile(header)
    if header is None:
        content.seek(0)
        return content
    if header.flag_bits & 1:
        raise RecordingError("the file is locked by a password; unpack the archive first")
    if header.compress_type not in (0, 8, 12, 14):
        raise RecordingError("its kind of compression cannot be read; unpack the archive first")
    archive = zipfile.ZipFile(io.BytesIO(_EMPTY_ZIP))
    archive.fp = content
    return archive.open(header)


def _in_stream(path: str, stream: IO[bytes], profile: Profile) -> Iterator[Member]:
    if stream.read(512)[257:262] != b"ustar":
        name = posixpath.splitext(posixpath.basename(path))[0]
        yield Member(name, None, None, None, profile)
        return
    stream.seek(0)
    archive = tarfile.TarFile(fileobj=stream)
    for each in archive:
        if each.isfile():
            if each.size < 0:
                raise EOFError
            modified = _instant(datetime.fromtimestamp, each.mtime)
            yield Member(each.name, each.size, modified, each, profile)
    # tarfile stops in silence at a damaged header, and a checksum comes only at the very end.
    stream.seek(archive.offset)
    blocks = islice(
        iter(partial(stream.read, _BLOCK_BYTES), b""), limits.FILE_BYTES // _BLOCK_BYTES
    )
    if {bool(block.strip(b"\0")) for block in blocks} != {False}:
        raise EOFError


def _in_zip(stream: IO[bytes], profile: Profile) -> Iterator[Member]:
    archive = zipfile.ZipFile(stream)
    names = archive.namelist()
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise NotARecordingError("the file is a document, not a recording")
    if {name[-4:].lower() for name in names} >= {".fra", ".par"} and len(names) < 30:
        raise NotARecordingError("the file is a layout, not a recording")
    for each in archive.infolist():
        if not each.filename.endswith(("/", "\\")):
            modified = _instant(datetime, *each.date_time, 0)
            yield Member(each.filename, each.file_size, modified, each, profile)


def _instant(make: Callable[..., datetime], *fields: float) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        return make(*fields, UTC)
    return None
