"""The rows of `files` that lie inside an archive."""

from collections.abc import Collection, Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from flightlake.lake.file_row import FileInfo, FileRow, Status
from flightlake.lake.rows import among
from flightlake.storage.locations import lineage
from flightlake.storage.s3 import SCHEME

# The `format` of a file whose members have rows of their own.
ARCHIVES = ("zip", "tar", "gzip", "bzip2", "xz", "sheets")
_NO_MEMBER = "none of its files"


def archive_row(archive: FileInfo, members: Sequence[FileRow]) -> FileRow:
    """The row of an archive that could be opened. It fares as well as its best member."""
    by_status = {member.status: member for member in reversed(members)}
    if by_status.keys() & {Status.PROCESSED, Status.DUPLICATE} or any(m.left_out for m in members):
        return archive.mark(Status.PROCESSED)
    if Status.GROUND_ONLY in by_status:
        return archive.mark(Status.GROUND_ONLY, f"{_NO_MEMBER} gave a flight")
    if first := by_status.get(Status.REJECTED):
        name = first.path.removeprefix(f"{archive.path}/")
        return archive.mark(Status.REJECTED, f"{_NO_MEMBER} could be read; {name}: {first.reason}")
    reason = f"{_NO_MEMBER} is a recording" if members else "the archive is empty"
    return archive.mark(Status.IGNORED, reason)


def is_opened(row: FileRow) -> bool:
    """Whether the row is an archive's, and says nothing that its members' rows do not."""
    return row.format in ARCHIVES and (row.reason or _NO_MEMBER).startswith(_NO_MEMBER)


def members_of(files: pa.Table, paths: Collection[str]) -> set[str]:
    """The paths of everything below those of `paths` that are archives."""
    archives = set(files.filter(among(files, "format", ARCHIVES))["path"].to_pylist()) & set(paths)
    if not archives:
        return set()
    return {p for p in files["path"].to_pylist() if not archives.isdisjoint(lineage(p)[:-1])}


class Archives:
    """Which archives hold each path of `files`.

    To lie below a file's path is not enough, since in a bucket `a` and `a/b` can both be objects.
    """

    def __init__(self, files: pa.Table) -> None:
        self._archives = set(files["path"].filter(among(files, "format", ARCHIVES)).to_pylist())
        # An object has no change time, and its members have one.
        objects = pc.and_(pc.starts_with(files["path"], SCHEME), files["changed_time"].is_null())
        self._objects = set(files["path"].filter(objects).to_pylist() if self._archives else ())

    def holding(self, path: str) -> list[str]:
        """The innermost first."""
        found = [path]
        for above in lineage(path)[-2::-1] if self._archives else ():
            if above in self._archives and found[-1] not in self._objects:
                found.append(above)
        return found[1:]

    def with_holders(self, paths: Iterable[str]) -> set[str]:
        return {each for path in paths for each in (path, *self.holding(path))}
