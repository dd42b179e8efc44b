"""Taking flights out of the lake, and letting them back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from flightlake.errors import UsageError
from flightlake.lake import duplicates, file_table
from flightlake.lake.commit import Writer, open_writer
from flightlake.lake.removed import Removed, notes_file
from flightlake.lake.rows import Row, among, without
from flightlake.lake.store import Store
from flightlake.storage.locations import absolute, lineage, shown


def remove(
    names: Sequence[str | Path], lake: str | Path = "lake", dry_run: bool = False
) -> list[Row]:
    """Take out the flights with these ids, or from these files or folders. Returns them."""
    with _locked_writer(lake) as writer:
        flights = writer.read("flights", list(duplicates.IDENTITY))
        files, copies = writer.read("files"), writer.read("duplicates")
        kept = flights.select(duplicates.COPY).append_column("kept_flight_id", flights["flight_id"])
        known = kept.to_pylist() + copies.to_pylist()
        ids, hashes = _named(names, known, "the lake has no flight")
        leaving = flights.filter(among(flights, "flight_id", ids)).to_pylist()
        if dry_run:
            return leaving

        notes = {each["flight_id"]: each | {"copies": []} for each in leaving}
        for each in (each for each in known if each["kept_flight_id"] in ids):
            # Whatever a later profile makes of a file that was named, it stays out.
            copy = duplicates.copy_row(each) | {"whole_file": each["file_hash"] in hashes}
            notes[each["kept_flight_id"]]["copies"].append(copy)
        staying = without(flights, "flight_id", ids), without(copies, "kept_flight_id", ids)
        emptied = pc.and_not(_is_source_of(files, flights, copies), _is_source_of(files, *staying))
        files = file_table.updated(files, emptied, status="ignored", reason=file_table.REMOVED)
        writer.publish(
            {"duplicates": staying[1], "files": file_table.with_duplicates_marked(files, *staying)},
            leaving=leaving,
            notes=notes_file([*Removed(writer.store).notes, *notes.values()]),
        )
        return leaving


def let_back(
    names: Sequence[str | Path], lake: str | Path = "lake", dry_run: bool = False
) -> list[Row]:
    """Undo `remove` for these ids or paths, so that the next run reads their files again."""
    with _locked_writer(lake) as writer:
        notes = Removed(writer.store).notes
        known = [
            c | {"kept_flight_id": note["flight_id"]} for note in notes for c in note["copies"]
        ]
        ids, _ = _named(names, known, "no flight was removed")
        if not dry_run:
            returning = [each for each in known if each["kept_flight_id"] in ids]
            hashes = {each["file_hash"] for each in returning}
            for copy in (copy for note in notes for copy in note["copies"]):
                copy["whole_file"] &= copy["file_hash"] not in hashes
            files = file_table.mark_to_read_again(
                writer.read("files"), [c["path"] for c in returning]
            )
            staying = (note for note in notes if note["flight_id"] not in ids)
            writer.publish({"files": files}, notes=notes_file(staying))
        return [note for note in notes if note["flight_id"] in ids]


@contextmanager
def _locked_writer(lake: str | Path) -> Iterator[Writer]:
    Store(lake).require()  # A writer would make one that is not there.
    with open_writer(lake) as writer, writer.store.locked():
        yield writer


def _named(
    names: Sequence[str | Path], copies: Sequence[Row], none: str
) -> tuple[set[str], set[str]]:
    """The kept flights named, and the hashes of the files named. One wrong name stops them all."""
    texts = set(map(str, names))
    by_id = [each for each in copies if each["flight_id"] in texts]
    paths = {shown(absolute(t)): t for t in texts - {each["flight_id"] for each in by_id}}
    # In a bucket, one name can be both a file and a folder. It then means the file.
    folders = paths.keys() - {each["path"] for each in copies}
    by_path = [c for c in copies if c["path"] in paths or folders.intersection(lineage(c["path"]))]
    for path in paths.keys() - {above for each in by_path for above in lineage(each["path"])}:
        raise UsageError(f"{none} with the id, or from the path, {paths[path]}")
    return {c["kept_flight_id"] for c in by_id + by_path}, {c["file_hash"] for c in by_path}


def _is_source_of(files: pa.Table, flights: pa.Table, copies: pa.Table) -> pa.Array:
    return pc.or_(file_table.is_source_of(files, flights), file_table.is_source_of(files, copies))
