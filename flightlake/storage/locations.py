"""Where recordings lie: a path on a disk, or an `s3://` URL. Both are plain text here."""

import errno
import hashlib
import os
import re
import stat
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import accumulate
from pathlib import Path
from typing import IO

from flightlake.errors import UsageError
from flightlake.storage import s3

# A folder that holds this file is a lake, whose files are not recordings.
LAKE_MARKER = "_flightlake.json"
# What trying again cannot mend. Any other error is the disk's or the network's, and may pass.
_PERMANENT = (errno.EACCES, errno.EPERM, errno.ELOOP, errno.ENAMETOOLONG, s3.ARCHIVED)
_BLOCK_BYTES = 2**24
_KINDS = {stat.S_IFREG: "file", stat.S_IFDIR: "folder"}

Location = Path | s3.Url


@dataclass(frozen=True, slots=True)
class Listed:
    """A file as its folder lists it, or a file or folder that could not be looked at."""

    path: str
    size_bytes: int | None = None
    modified_time: datetime | None = None
    # A copy can keep the size and the modification time of the file it replaces, but not this.
    changed_time: datetime | None = None
    kind: str = "file"
    error: OSError | None = None

    @property
    def stamp(self) -> tuple[int | None, datetime | None, datetime | None]:
        return self.size_bytes, self.modified_time, self.changed_time


def is_url(location: str) -> bool:
    return location.startswith(s3.SCHEME)


def absolute(location: str | Path) -> str:
    text = os.fspath(location)
    # As a script's unset variable leaves it. It would stand for this folder, or for every bucket.
    if not text.strip() or text.lower().rstrip("/") == "s3:":
        raise UsageError(f"'{text}' names no file, folder or bucket")
    if text.lower().startswith("s3:/"):  # `Path` takes one of the slashes out.
        return s3.SCHEME + text[len("s3:/") :].strip("/")
    if "://" in text and not Path(text).exists():
        raise UsageError(f"cannot read {text}: the only URLs taken are s3:// ones")
    path = Path(text).expanduser()
    # A linked file keeps its own name, and with it the profile of the folder that it was put in.
    return str(path.resolve() if path.is_dir() else path.parent.resolve() / path.name)


def shown(path: str) -> str:
    """As the lake holds it: with the bytes that are not UTF-8 spelled out."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def on_disk(path: str) -> str:
    """The reverse of `shown`."""
    if "\\" not in path or is_url(path):
        return path
    return re.sub(r"\\x([89a-f][0-9a-f])", lambda byte: chr(0xDC00 + int(byte[1], 16)), path)


def lineage(path: str) -> list[str]:
    """Every folder or archive above the path, outermost first, and then the path itself."""
    above = list(accumulate(path.split("/"), "{}/{}".format))
    return above[2:] if is_url(path) else above


def is_permanent(error: OSError) -> bool:
    return error.errno in _PERMANENT


def look_at(path: str) -> Listed:
    """Raises `FileNotFoundError` if nothing is there. In a bucket only objects are."""
    if is_url(path):
        return Listed(path, *s3.look_at(path))
    status = os.stat(path)  # noqa: PTH116 - Making a Path costs more than the call.
    modified = datetime.fromtimestamp(status.st_mtime, UTC)
    changed = datetime.fromtimestamp(status.st_ctime, UTC)
    kind = _KINDS.get(stat.S_IFMT(status.st_mode), "device")
    return Listed(path, status.st_size, modified, changed, kind)


def is_file(path: str) -> bool:
    try:
        return look_at(path).kind == "file"
    except (FileNotFoundError, NotADirectoryError):
        return False


def open_file(path: str) -> IO[bytes]:
    return s3.download(path) if is_url(path) else Path(path).open("rb")


def open_in_parts(path: str, size_bytes: int) -> IO[bytes]:
    """Unlike `open_file`, this fetches from a bucket only what is read."""
    return s3.open_in_parts(path, size_bytes) if is_url(path) else Path(path).open("rb")


def digest_of(path: str, size_bytes: int) -> str:
    """The SHA-256 of that many of a file's first bytes."""
    digest = hashlib.sha256()
    with open_in_parts(path, size_bytes) as file:
        while block := file.read(min(size_bytes, _BLOCK_BYTES)):
            digest.update(block)
            size_bytes -= len(block)
    return digest.hexdigest()


def folder_of(path: str) -> str:
    """In a bucket `a//b` lies in `a/`, which is not `a`."""
    return path.rpartition("/")[0] or "/"


def walk(path: str) -> Iterator[Listed]:
    """The files at or below a path, in name order. It raises if the path itself is not there."""
    if is_url(path):
        yield from _walk_bucket(path)
    elif (top := look_at(path)).kind == "folder":
        yield from _walk_folder(path, set())
    else:
        yield top


def _walk_bucket(url: str) -> list[Listed]:
    """One name can be both an object and a prefix, and credentials may allow only one of them."""
    found = []
    with suppress(FileNotFoundError, PermissionError):
        found.append(look_at(url))
    with suppress(PermissionError) if found and found[0].size_bytes else nullcontext():
        found += (Listed(*each) for each in s3.objects(url))
    if not found and s3.address(url)["Key"]:
        raise FileNotFoundError(errno.ENOENT, "No such object or prefix", url)
    # An empty object that is named like a prefix, or ends in a slash, only stands for a folder.
    parents = {folder_of(each.path) for each in found}
    folders = {above for parent in parents for above in lineage(parent)}
    files = [e for e in found if e.size_bytes or not (e.path in folders or e.path.endswith("/"))]
    lakes = {folder_of(e.path) for e in files if e.path.endswith(f"/{LAKE_MARKER}")}
    return [each for each in files if not lakes or lakes.isdisjoint(lineage(each.path)[:-1])]


def _walk_folder(folder: str, seen: set[str]) -> Iterator[Listed]:
    if (real := os.path.realpath(folder)) in seen:
        return
    seen.add(real)
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 - As in `look_at`.
    except OSError as error:
        yield Listed(folder, kind="folder", error=error)
        return
    if LAKE_MARKER in names:
        return
    for name in names:
        path = f"{folder.rstrip('/')}/{name}"
        try:
            found = look_at(path)
        except OSError as error:
            if os.path.lexists(path) or not isinstance(error, FileNotFoundError):
                yield Listed(path, error=error)
        else:
            yield from _walk_folder(path, seen) if found.kind == "folder" else [found]
