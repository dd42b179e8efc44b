"""Committing what workers staged: duplicates are resolved, then every table changes at once."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from operator import itemgetter
from pathlib import Path

import pyarrow as pa

from flightlake.lake import duplicates, file_table, rows
from flightlake.lake.arrivals import Arrivals
from flightlake.lake.dates import month_of
from flightlake.lake.decisions.overlay import Measure
from flightlake.lake.file_row import FileRow, Status
from flightlake.lake.removed import Removed, notes_file
from flightlake.lake.rows import Row, among, without
from flightlake.lake.schema import TABLES
from flightlake.lake.staging import StagedFile, StagedFlight
from flightlake.lake.store import Store
from flightlake.lake.tables import Tables
from flightlake.lake.upgrade import upgrade

_READING = ["flight_id", "path", "file_hash", "recorded_values"]


@contextmanager
def open_writer(lake: str | Path, measure: Measure | None = None) -> Iterator["Writer"]:
    """A writer on the lake, which is made or upgraded as need be.

    One that is to add flights needs `measure`, for the maneuvers that users have decided on.
    """
    store = Store(lake)
    store.create((name, rows.to_parquet(rows.from_rows(name, []))) for name in TABLES)
    upgrade(store)
    with ExitStack() as stack:
        with store.locked():
            store.sweep()
            folder = stack.enter_context(store.staging())
        yield Writer(store, folder, measure)


class Writer(Tables):
    def commit(self, staged: Sequence[StagedFile]) -> None:
        """Add these files and their flights. A file counts as done only once this returns."""
        if files := [file for file in staged if not file.row.is_left_for_later]:
            with self.store.locked():
                self._commit(files)
        self._unstage([flight for file in staged for flight in file.flights])

    def commit_refreshed(self, staged: Sequence[StagedFlight]) -> list[str]:
        """Replace the results of flights analysed again from their signals. Returns their ids."""
        with self.store.locked():
            there = self._unchanged([each.row for each in staged])
            added = [each for each in staged if each.row["flight_id"] in there]
            self.publish({}, added, [each.row for each in added])
        self._unstage(staged)
        return [each.row["flight_id"] for each in added]

    def commit_joined(self, joined: StagedFlight, parts: Sequence[Row]) -> None:
        """Put one flight in place of its parts. The later parts' ids then lead to it."""
        later = {each["flight_id"] for each in parts[1:]}
        with self.store.locked():
            if len(self._unchanged(parts)) == len(parts):
                old_ids = [
                    duplicates.copy_row(p) | {"kept_flight_id": p["flight_id"]} for p in parts[1:]
                ]
                copies = pa.concat_tables(
                    [self.read("duplicates"), rows.from_rows("duplicates", old_ids)]
                )
                theirs = among(copies, "kept_flight_id", later).combine_chunks()
                copies = file_table.updated(copies, theirs, kept_flight_id=joined.row["flight_id"])
                self.publish({"duplicates": copies}, [joined], parts)
        self._unstage([joined])

    def commit_touched(self, touched: Sequence[FileRow]) -> None:
        """Note the new times of files whose bytes are what they were."""
        by_path = {each.path: each for each in touched}

        def restamped(row: FileRow) -> FileRow:
            new = by_path[row.path] if by_path[row.path].hash == row.hash else row
            return replace(row, modified_time=new.modified_time, changed_time=new.changed_time)

        with self.store.locked():
            files = self.read("files")
            stored = file_table.file_rows(files.filter(among(files, "path", by_path)))
            parts = [without(files, "path", by_path), file_table.as_table(map(restamped, stored))]
            self.publish({"files": pa.concat_tables(parts)})

    def _commit(self, files: Sequence[StagedFile]) -> None:
        removed = Removed(self.store)
        arrivals = Arrivals(
            [_without_removed(file, removed) for file in files],
            self.read("flights", list(duplicates.IDENTITY)),
            self.read("files"),
            self.read("duplicates"),
        )
        self.publish(
            {"duplicates": arrivals.duplicates, "files": arrivals.files},
            arrivals.added,
            arrivals.leaving,
            notes=notes_file(removed.notes) if removed.has_changed else None,
        )

    def _unchanged(self, flights: Sequence[Row]) -> set[str]:
        """The ids of those that no other run has removed or superseded since they were read."""
        reading = itemgetter(*_READING)
        stored = self.read("flights", _READING, months=set(map(month_of, flights)))
        stored = stored.filter(among(stored, "flight_id", [each["flight_id"] for each in flights]))
        there = set(map(reading, stored.to_pylist()))
        return {each["flight_id"] for each in flights if reading(each) in there}

    def _unstage(self, flights: Sequence[StagedFlight]) -> None:
        self.store.delete([name for flight in flights for name in flight.staged.values()])


def _without_removed(file: StagedFile, removed: Removed) -> StagedFile:
    flights = [each for each in file.flights if not removed.is_removed(each.row, file.grown_from)]
    if file.flights and not flights and file.row.status == Status.PROCESSED:
        return StagedFile(replace(file.row, status=Status.IGNORED, reason=file_table.REMOVED))
    return replace(file, flights=flights)
