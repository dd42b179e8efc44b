"""The `files` table: what became of each file, and which are to be read again."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from datetime import timedelta
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from flightlake.lake import rows
from flightlake.lake.archives import Archives, members_of
from flightlake.lake.file_row import IN_GLACIER, FileRow, Status
from flightlake.lake.rows import among, without
from flightlake.lake.split_logs import with_later_files
from flightlake.lake.tables import Tables
from flightlake.numerics.units import EPOCH

REMOVED = "its flights were removed; `flightlake remove --undo` lets them back"
_READ_WELL = (Status.PROCESSED, Status.DUPLICATE)
_DUPLICATE = "another file holds the same flight; the duplicates table says which"


def file_rows(files: pa.Table) -> list[FileRow]:
    missing = [None] * len(files)
    columns = (
        python_values(files[field.name]) if field.name in files.column_names else missing
        for field in fields(FileRow)
    )
    return [
        FileRow(*info, status=Status(status), reason=reason, left_out=left_out)
        for *info, status, reason, left_out in zip(*columns, strict=True)
    ]


def python_values(column: pa.ChunkedArray) -> list[Any]:
    """As `to_pylist`, whose way with times would take most of a night's plan on a large lake."""
    if not pa.types.is_timestamp(column.type):
        return list(column.to_pylist())
    spans: list[timedelta | None] = column.to_numpy().view("m8[us]").tolist()
    return [None if each is None else EPOCH + each for each in spans]


def as_table(files: Iterable[FileRow]) -> pa.Table:
    return rows.from_rows("files", [each.columns() for each in files])


def with_arrivals(files: pa.Table, arrived: Sequence[FileRow]) -> pa.Table:
    """These rows in place of any at their paths, and of an archive's former members."""
    # In a bucket, an object and an archive's member can have one path.
    by_path = {row.path: row for row in arrived}
    for earlier in file_rows(files.filter(among(files, "path", by_path))):
        if _only_archived_since(row := by_path[earlier.path], earlier):
            del by_path[row.path]
        elif row.left_out:
            by_path[row.path] = _with_earlier_ranges(row, earlier)
    staying = without(files, "path", by_path.keys() | _former_members(files, by_path))
    return pa.concat_tables([staying, as_table(by_path.values())])


def _only_archived_since(row: FileRow, earlier: FileRow) -> bool:
    """A file that was read and has since gone to Glacier keeps its row, as a deleted one does."""
    was_read = earlier.stamp == row.stamp and earlier.hash and earlier.profile_hash
    return bool(was_read and row.reason == f"it {IN_GLACIER}")


def _former_members(files: pa.Table, arrived: Mapping[str, FileRow]) -> set[str]:
    """The members of earlier copies of the archives that have arrived."""
    if not (below := members_of(files, arrived)):
        return set()
    archives, former = Archives(files), set()
    for member in file_rows(files.filter(among(files, "path", below))):
        versions = {arrived[a].version for a in archives.holding(member.path) if a in arrived}
        if versions and member.changed_time not in versions:
            former.add(member.path)
    return former


def _with_earlier_ranges(row: FileRow, earlier: FileRow) -> FileRow:
    """What another range of dates took from the same bytes is not left out."""
    if (earlier.hash, earlier.profile_hash) != (row.hash, row.profile_hash):
        return row
    if earlier.status in (Status.REJECTED, Status.GROUND_ONLY) or row.status == Status.REJECTED:
        return row
    days = set((row.left_out or "").split(","))
    if earlier.left_out or earlier.status != Status.IGNORED:
        days &= set((earlier.left_out or "").split(","))
    outcome = earlier if row.status == Status.IGNORED else row
    left_out = ",".join(sorted(days)) or None
    return replace(row, status=outcome.status, reason=outcome.reason, left_out=left_out)


def with_duplicates_marked(files: pa.Table, flights: pa.Table, copies: pa.Table) -> pa.Table:
    """A file whose flights are all set aside is a duplicate."""
    set_aside = pc.and_(
        among(files, "status", _READ_WELL),
        pc.and_not(is_source_of(files, copies), is_source_of(files, with_later_files(flights))),
    )
    return updated(files, set_aside, status=Status.DUPLICATE, reason=_DUPLICATE)


def mark_to_read_again(files: pa.Table, paths: Collection[str]) -> pa.Table:
    marked = Archives(files).with_holders(paths) if paths else ()
    return updated(files, among(files, "path", marked), profile_hash=None)


def marked_to_read_again(tables: Tables) -> set[str]:
    """The paths that `mark_to_read_again` was given, and any archive that holds one."""
    files = tables.read("files", ["path", "hash", "profile_hash", "format", "changed_time"])
    marked = pc.and_(files["profile_hash"].is_null(), files["hash"].is_valid())
    return Archives(files).with_holders(files["path"].filter(marked).to_pylist())


def is_source_of(files: pa.Table, flights: pa.Table) -> pa.Array:
    """Whether each file is the source of one of these flights or copies."""
    return pc.is_in(_source(files, "hash"), _source(flights, "file_hash"))


def updated(files: pa.Table, where: pa.Array, **texts: str | None) -> pa.Table:
    for column, text in texts.items():
        cells = pc.if_else(where, pa.scalar(text, pa.string()), files[column])
        files = files.set_column(files.schema.get_field_index(column), column, cells)
    return files


def _source(table: pa.Table, hash_column: str) -> pa.Array:
    """A path with its content's hash, since users overwrite one path with new flights."""
    return pc.binary_join_element_wise(table[hash_column], table["path"], " ").combine_chunks()
