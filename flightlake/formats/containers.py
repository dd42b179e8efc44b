"""Archives, at any depth, as the files inside them. One member is unpacked at a time."""

import bz2
import gzip
import hashlib
import io
import lzma
import posixpath
import struct
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, partial
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from flightlake import limits
from flightlake.errors import FlightlakeError, NotARecordingError, RecordingError, UsageError
from flightlake.formats import workbook
from flightlake.formats.source import Source
from flightlake.profile import PROFILE_NAME, Overrides, Profile, files_named, parse_profile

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
_IN_MEMORY_BYTES, _BLOCK_BYTES = 2**26, 2**20
DAMAGED = "the archive is cut short or damaged; copy it again"
_EMPTY_ZIP, _EMPTY_TAR = b"PK\5\6" + bytes(18), bytes(1024)


@dataclass(frozen=True)
class ProfiledSource(Source):
    """A source with its whole profile. A decoder sees only the decoding settings."""

    profile: Profile


@dataclass(frozen=True)
class Entry:
    """A file, an archive or a member: what gets a row in `files`."""

    path: str
    size_bytes: int | None = None
    modified_time: datetime | None = None
    hash: str | None = None
    # Its content, which can be read until the next entry is asked for.
    source: ProfiledSource | None = None
    # The kind of archive or workbook, if it is one.
    container: str | None = None
    error: FlightlakeError | None = None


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


class _LimitError(RecordingError):
    """A limit was passed. This rejects the outermost archive, whichever member passed it."""


def entries(source: ProfiledSource, overrides: Overrides) -> Iterator[Entry]:
    """The file itself, after every member if it is an archive."""
    entry = Entry(source.name, source.size)
    try:
        most = limits.EXPANDED_BYTES if _kind(source) else limits.FILE_BYTES
        limits.check_size("the file", source.size, most)
        entry = replace(entry, hash=_digest(source))
        yield from _Unpacker(overrides).visit(entry, source, 0)
    except RecordingError as error:
        yield replace(entry, container=_kind(source), error=error)


def index(source: ProfiledSource, overrides: Overrides) -> tuple[str | None, list[Member], bool]:
    """An archive's kind and members, and whether it is damaged. Other files have no members."""
    if (kind := _kind(source)) and not workbook.recognises(source):
        with suppress(RecordingError):
            limits.check_size("the file", source.size, limits.EXPANDED_BYTES)
            content = decompressed(kind, source.stream())
            return kind, *_Unpacker(overrides).members_of(source, kind, content)
    return None, [], False


def member_entries(
    content: IO[bytes], members: Iterable[Member], overrides: Overrides
) -> Iterator[Entry]:
    """Some of the members that `index` gave, from the `decompressed` archive."""
    return _Unpacker(overrides).visit_members(content, members, 0)


def is_compressed(kind: str | None) -> bool:
    """Whether an archive is one compressed stream, which can only be read from its start."""
    return kind in dict(_COMPRESSED.values())


def decompressed(kind: str | None, stream: IO[bytes]) -> IO[bytes]:
    return dict(_COMPRESSED.values())[kind](stream) if kind and is_compressed(kind) else stream


def _digest(source: ProfiledSource) -> str:
    stream: Any = source.stream()
    return hashlib.file_digest(stream, "sha256").hexdigest()


def _kind(source: ProfiledSource) -> str | None:
    if source.start[257:262] == b"ustar":
        return "tar"
    if source.start.startswith((b"PK\3\4", b"PK\5\6")):
        return "zip"
    return next((k for mark, (k, _) in _COMPRESSED.items() if source.start.startswith(mark)), None)


class _Unpacker:
    def __init__(self, overrides: Overrides) -> None:
        self.overrides = overrides
        self.members = self.expanded_bytes = 0

    def visit(self, entry: Entry, source: ProfiledSource, depth: int) -> Iterator[Entry]:
        kind = _kind(source)
        try:
            if workbook.recognises(source):
                kind, sheets = "sheets", workbook.sheets(source)
                if len(sheets) == 1:
                    yield replace(entry, source=sheets[0])
                    return
                for sheet in sheets:
                    yield Entry(f"{entry.path}/{sheet.sheet}", None, None, _digest(sheet), sheet)
            elif kind is None:
                yield replace(entry, source=source)
                return
            elif depth >= limits.NESTING:
                raise _LimitError(f"archives are nested past the limit of {limits.NESTING} deep")
            else:
                content = decompressed(kind, source.stream())
                members, damaged = self.members_of(source, kind, content)
                yield from self.visit_members(content, members, depth)
                if damaged:
                    raise RecordingError(DAMAGED)
        except _LimitError:
            raise
        except RecordingError as error:
            yield replace(entry, container=kind, error=error)
        else:
            yield replace(entry, container=kind)

    def members_of(
        self, source: ProfiledSource, kind: str, content: IO[bytes]
    ) -> tuple[list[Member], bool]:
        """The members, each with a path of its own, and whether the archive is damaged."""
        members: dict[str, Member] = {}
        damaged, seen = False, Counter[str]()
        try:
            for member in _in_zip(source) if kind == "zip" else _in_stream(source, content):
                self._count_against_limits(1, member.size_bytes or 0)
                name = posixpath.normpath("/" + member.path.replace("\\", "/")).strip("/") or "?"
                name = name.encode(errors="backslashreplace").decode()
                seen[name] += 1
                members[name if seen[name] == 1 else f"{name} ({seen[name]})"] = member
        except DAMAGE as error:
            damaged = True  # What was listed before the damage is still read,
            if "CRC" in str(error):  # unless the damage could be anywhere.
                members.clear()
        settings = _settings_files(content, members)

        def read(folder: str, name: str) -> bytes:
            if (data := settings.get(_beside(folder, name))) is None:
                raise UsageError(f"cannot read {name} in {source.name}")
            return data

        @cache
        def nearest(folder: str) -> Profile:
            while (name := posixpath.join(folder, PROFILE_NAME)) not in members:
                if not folder:
                    return source.profile
                folder = posixpath.dirname(folder)
            return parse_profile(f"{source.name}/{name}", read("", name), partial(read, folder))

        @cache
        def profile_in(folder: str) -> Profile | FlightlakeError:
            try:
                return self.overrides.over(partial(nearest, folder))
            except FlightlakeError as error:
                return error.with_traceback(None)

        return [
            replace(each, path=f"{source.name}/{name}", profile=profile_in(posixpath.dirname(name)))
            for name, each in members.items()
        ], damaged

    def visit_members(
        self, content: IO[bytes], members: Iterable[Member], depth: int
    ) -> Iterator[Entry]:
        for member in members:
            entry = Entry(member.path, member.size_bytes, member.modified_time)
            if isinstance(profile := member.profile, FlightlakeError):
                yield replace(entry, error=profile)
                continue
            with SpooledTemporaryFile(_IN_MEMORY_BYTES) as copy:
                try:
                    self._copy(content, member, copy)
                except _LimitError:
                    raise
                except FlightlakeError as error:
                    yield replace(entry, error=error)
                    continue
                inner = ProfiledSource(entry.path, copy, profile)
                entry = replace(entry, size_bytes=inner.size, hash=_digest(inner))
                yield from self.visit(entry, inner, depth + 1)

    def _copy(self, content: IO[bytes], member: Member, copy: IO[bytes]) -> None:
        """Copy the whole member, so that its checksum is verified before any of it is used."""
        limits.check_size("the file", member.size_bytes or 0, limits.FILE_BYTES)
        for block in _blocks(content, member):
            self._count_against_limits(0, len(block) if member.size_bytes is None else 0)
            limits.check_size("the file", copy.tell() + len(block), limits.FILE_BYTES)
            copy.write(block)

    def _count_against_limits(self, members: int, size_bytes: int) -> None:
        self.members += members
        self.expanded_bytes += size_bytes
        if self.members > limits.MEMBERS:
            raise _LimitError(f"the archive is over the limit of {limits.MEMBERS:,} files")
        if self.expanded_bytes > limits.EXPANDED_BYTES:
            raise _LimitError(
                f"unpacked, the archive is over the limit of {limits.EXPANDED_BYTES >> 30} GiB"
            )


def _beside(folder: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(folder, name))


def _settings_files(content: IO[bytes], members: dict[str, Member]) -> dict[str, bytes]:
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
    read({_beside(posixpath.dirname(p), name) for p in found for name in files_named(found[p])})
    return found


def _blocks(content: IO[bytes], member: Member) -> Iterator[bytes]:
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


def _in_stream(source: ProfiledSource, stream: IO[bytes]) -> Iterator[Member]:
    if stream.read(512)[257:262] != b"ustar":
        name = posixpath.splitext(posixpath.basename(source.name))[0]
        yield Member(name, None, None, None, source.profile)
        return
    stream.seek(0)
    archive = tarfile.TarFile(fileobj=stream)
    for each in archive:
        if each.isfile():
            if each.size < 0:
                raise EOFError
            modified = _instant(datetime.fromtimestamp, each.mtime)
            yield Member(each.name, each.size, modified, each, source.profile)
    # tarfile stops in silence at a damaged header, and a checksum comes only at the very end.
    stream.seek(archive.offset)
    blocks = islice(
        iter(partial(stream.read, _BLOCK_BYTES), b""), limits.FILE_BYTES // _BLOCK_BYTES
    )
    if {bool(block.strip(b"\0")) for block in blocks} != {False}:
        raise EOFError


def _in_zip(source: ProfiledSource) -> Iterator[Member]:
    archive = zipfile.ZipFile(source.stream())
    names = archive.namelist()
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise NotARecordingError("the file is a document, not a recording")
    if {name[-4:].lower() for name in names} >= {".fra", ".par"} and len(names) < 30:
        raise NotARecordingError("the file is a layout, not a recording")
    for each in archive.infolist():
        if not each.filename.endswith(("/", "\\")):
            modified = _instant(datetime, *each.date_time, 0)
            yield Member(each.filename, each.file_size, modified, each, source.profile)


def _instant(make: Callable[..., datetime], *fields: float) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        return make(*fields, UTC)
    return None
