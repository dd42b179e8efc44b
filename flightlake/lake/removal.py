"""Taking flights out of the lake, and letting them back."""

import os
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from flightlake.errors import UsageError
from flightlake.lake import Lake, duplicates, ledger
from flightlake.lake.commit import open_writer
from flightlake.lake.removed import Removed, noted
from flightlake.lake.rows import Row, among, without
from flightlake.locations import absolute, is_within, shown


def remove(
    names: Sequence[str | Path], lake: str | Path = "lake", dry_run: bool = False
) -> list[Row]:
    """Take out the flights with these ids, or from these files or folders. Returns them."""
    Lake(lake)
    with open_writer(Path(lake)) as writer, writer.store.locked():
        flights = writer.read("flights", list(duplicates.IDENTITY))
        files, copies = writer.read("files"), writer.read("duplicates")
        known = [
            *(each | {"kept_flight_id": each["flight_id"]} for each in _sources(flights)),
            *copies.to_pylist(),
        ]
        by_id, by_path = _named(names, known, "the lake has no flight")
        ids = {each["kept_flight_id"] for each in by_id + by_path}
        leaving = flights.filter(among(flights, "flight_id", ids)).to_pylist()
        if dry_run:
            return leaving

        notes = {each["flight_id"]: each | {"copies": [], "whole_files": []} for each in leaving}
        for each in (each for each in known if each["kept_flight_id"] in ids):
            notes[each["kept_flight_id"]]["copies"].append([each["flight_id"], each["path"]])
        for each in by_path:  # Whatever a later profile makes of a file named, it stays out.
            notes[each["kept_flight_id"]]["whole_files"].append(each["file_hash"])
        staying = without(flights, "flight_id", ids), without(copies, "kept_flight_id", ids)
        emptied = pc.and_not(_gave(files, flights, copies), _gave(files, *staying))
        files = ledger.updated(files, emptied, status="ignored", reason=ledger.REMOVED)
        writer.publish(
            {"duplicates": staying[1], "files": ledger.with_duplicates_marked(files, *staying)},
            leaving=leaving,
            notes=noted([*Removed(writer.store).flights, *notes.values()]),
        )
        return leaving


def let_back(
    names: Sequence[str | Path], lake: str | Path = "lake", dry_run: bool = False
) -> list[Row]:
    """Undo `remove` for these ids or paths, so that the next run reads their files again."""
    Lake(lake)
    with open_writer(Path(lake)) as writer, writer.store.locked():
        notes = Removed(writer.store).flights
        known = [
            {"flight_id": flight_id, "path": path, "kept_flight_id": note["flight_id"]}
            for note in notes
            for flight_id, path in note["copies"]
        ]
        by_id, by_path = _named(names, known, "no flight was removed")
        ids = {each["kept_flight_id"] for each in by_id + by_path}
        if not dry_run:
            files = writer.read("files")
            # Copies that arrived since are not known by flight, so each is looked at again.
            paths = files.filter(among(files, "reason", [ledger.REMOVED]))["path"].to_pylist()
            paths += [each["path"] for each in known if each["kept_flight_id"] in ids]
            writer.publish(
                {"files": ledger.to_read_again(files, paths)},
                notes=noted(note for note in notes if note["flight_id"] not in ids),
            )
        return [note for note in notes if note["flight_id"] in ids]


def _named(
    names: Sequence[str | Path], known: Sequence[Row], none: str
) -> tuple[list[Row], list[Row]]:
    """Those named by id, and those named by path. One wrong name stops them all."""
    ids = {each["flight_id"] for each in known} & set(map(str, names))
    by_path = []
    for name in (os.fspath(each) for each in names if each not in ids):
        if not name.strip():
            raise UsageError("an empty name would stand for every file below this folder")
        path = shown(absolute(name))
        if not (found := [each for each in known if is_within(each["path"], path)]):
            raise UsageError(f"{none} with the id, or from the path, {name}")
        by_path += found
    return [each for each in known if each["flight_id"] in ids], by_path


def _sources(flights: pa.Table) -> list[Row]:
    return list(flights.select(["flight_id", "path", "file_hash"]).to_pylist())


def _gave(files: pa.Table, flights: pa.Table, copies: pa.Table) -> pa.Array:
    return pc.or_(ledger.gave(files, flights), ledger.gave(files, copies))
