"""Writing to the lake: duplicates are settled, then every table changes in one atomic step."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from flightlake.lake import duplicates, rows
from flightlake.lake.archives import members_of, with_archives
from flightlake.lake.rows import Row, among, without
from flightlake.lake.schema import TABLES
from flightlake.lake.staging import StagedFile, StagedFlight, month_of
from flightlake.lake.store import UNDATED, Store, table_file

_MONTHLY = [name for name, table in TABLES.items() if table.layout == "month"]
_BULKY = [name for name, table in TABLES.items() if table.layout == "flight"]
_DUPLICATE = "another file holds the same flight; the duplicates table says which"


@contextmanager
def open_writer(root: Path) -> Iterator["Writer"]:
    """A writer on the lake at `root`, which is made if it is not there."""
    store = Store(root)
    store.create({name: rows.to_parquet(rows.from_rows(name, [])) for name in TABLES})
    with store.locked():
        store.sweep()
    with store.staging() as folder:
        yield Writer(store, folder)


class Writer:
    def __init__(self, store: Store, folder: str) -> None:
        self.store = store
        self.folder = folder

    def read(self, table: str) -> pa.Table:
        """The whole of a table that is not kept by flight."""
        months = self.store.months(table) or [UNDATED]
        return pa.concat_tables(self._read(table, table_file(table, month)) for month in months)

    def commit(self, files: Sequence[StagedFile]) -> None:
        """Add these files and their flights. A file counts as done only once this returns."""
        arrivals = [flight for file in files for flight in file.flights]
        with self.store.locked():
            flights, known = self.read("flights"), self.read("files")
            before = _rivals(flights, files)
            register, reread = duplicates.Register(before), set[str]()
            for file in files:
                earlier = _earlier_reading(file, register, known)
                register.reread(earlier, [flight.row for flight in file.flights])
                reread |= {each["flight_id"] for each in earlier}
            added = [
                each for each in arrivals if register.kept.get(each.row["flight_id"]) is each.row
            ]
            removed = [each for each in before if register.kept.get(each["flight_id"]) is not each]

            known = _unsettled(known, self.read("duplicates"), reread - register.kept.keys())
            copies = self._copies(register)
            staying = without(flights, "flight_id", {each["flight_id"] for each in removed})
            flights = pa.concat_tables([staying, *(each.small["flights"] for each in added)])
            changed = {
                table_file("duplicates"): ("duplicates", copies),
                **self._monthly(added, removed),
                table_file("files"): ("files", _files(known, files, flights, copies)),
            }
            moves = {
                table_file(table, month_of(flight.row), flight.row["flight_id"]): staged
                for flight in added
                for table, staged in flight.staged.items()
            }
            for name, (table, content) in changed.items():
                ordered = content.sort_by([(column, "ascending") for column in TABLES[table].order])
                moves[name] = self.store.stage(self.folder, rows.to_parquet(ordered))
            gone = {table_file(t, month_of(f), f["flight_id"]) for f in removed for t in _BULKY}
            self.store.publish(self.folder, moves, gone - moves.keys())
        self.store.unstage(staged for flight in arrivals for staged in flight.staged.values())

    def _read(self, table: str, name: str) -> pa.Table:
        return rows.from_parquet(table, self.store.read(name))

    def _monthly(
        self, added: list[StagedFlight], removed: list[Row]
    ) -> dict[str, tuple[str, pa.Table]]:
        """The new content of each monthly file that changes."""
        arriving = defaultdict(list)
        for flight in added:
            arriving[month_of(flight.row)].append(flight)
        leaving = {flight["flight_id"] for flight in removed}
        changed = {}
        for month in arriving.keys() | set(map(month_of, removed)):
            for table in _MONTHLY:
                name = table_file(table, month)
                staying = without(self._read(table, name), "flight_id", leaving)
                new = [flight.small[table] for flight in arriving[month]]
                changed[name] = table, pa.concat_tables([staying, *new])
        return changed

    def _copies(self, register: duplicates.Register) -> pa.Table:
        """The `duplicates` table, with every old id leading straight to a flight that is kept."""
        successor = {f["flight_id"]: to for f, to in register.set_aside if to != f["flight_id"]}
        known = self.read("duplicates")
        touched = pc.or_(
            among(known, "kept_flight_id", successor),
            among(known, "flight_id", successor.keys() | register.kept.keys()),
        )
        copies = {
            (each["flight_id"], each["path"]): each for each in known.filter(touched).to_pylist()
        }
        for flight, winner in register.set_aside:
            copy = {name: flight[name] for name in ("flight_id", "path", "file_hash")}
            copies[flight["flight_id"], flight["path"]] = copy | {"kept_flight_id": winner}
        for flight in register.kept.values():
            copies.pop((flight["flight_id"], flight["path"]), None)
        for copy in copies.values():
            while (
                copy["kept_flight_id"] not in register.kept and copy["kept_flight_id"] in successor
            ):
                copy["kept_flight_id"] = successor[copy["kept_flight_id"]]
        new = rows.from_rows(
            "duplicates", [each for each in copies.values() if each["kept_flight_id"]]
        )
        return pa.concat_tables([known.filter(pc.invert(touched)), new])


def _files(
    known: pa.Table, files: Sequence[StagedFile], flights: pa.Table, copies: pa.Table
) -> pa.Table:
    """The `files` table, where a file whose flights are all set aside is a duplicate."""
    arrived = rows.from_rows("files", [file.row for file in files])
    paths = {file.row["path"] for file in files}
    known = without(known, "path", paths | members_of(known, paths))
    known = pa.concat_tables([known, arrived])
    set_aside = pc.and_(
        among(known, "status", ("processed", "duplicate")),
        pc.and_not(
            pc.is_in(_source(known, "hash"), _source(copies, "file_hash")),
            pc.is_in(_source(known, "hash"), _source(flights, "file_hash")),
        ),
    )
    return _updated(known, set_aside, status="duplicate", reason=_DUPLICATE)


def _updated(table: pa.Table, where: pa.Array, **texts: str | None) -> pa.Table:
    for column, text in texts.items():
        updated = pc.if_else(where, pa.scalar(text, pa.string()), table[column])
        table = table.set_column(table.schema.get_field_index(column), column, updated)
    return table


def _earlier_reading(file: StagedFile, register: duplicates.Register, known: pa.Table) -> list[Row]:
    """The kept flights from this file's very bytes that its new reading replaces, in order."""
    if file.row["status"] not in ("processed", "ground_only"):
        return []
    arriving = {(each.row["fleet"], each.row["models"]) for each in file.flights}

    def replaced(old: Row) -> bool:
        """At another path they stand, unless the file has moved or the models are newer."""
        if old["path"] == file.row["path"]:
            return True
        there = known.filter(among(known, "path", [old["path"]]))["hash"].to_pylist()
        moved = there not in ([], [old["file_hash"]]) or not any(
            Path(each).is_file() for each in with_archives([old["path"]])
        )
        newer = any(fleet == old["fleet"] and models != old["models"] for fleet, models in arriving)
        return bool(arriving) and (moved or newer)

    same = (each for each in register.kept.values() if each["file_hash"] == file.row["hash"])
    return sorted(filter(replaced, same), key=lambda each: each["start_s"])


def _unsettled(known: pa.Table, copies: pa.Table, gone: set[str]) -> pa.Table:
    """`files`, with those set aside for a flight that has since changed marked to be read again."""
    paths = copies.filter(among(copies, "kept_flight_id", gone))["path"].to_pylist()
    return _updated(known, among(known, "path", with_archives(paths)), profile_hash=None)


def _source(table: pa.Table, hash_column: str) -> pa.Array:
    """A path with its content's hash, since users overwrite one path with new flights."""
    return pc.binary_join_element_wise(table[hash_column], table["path"], " ").combine_chunks()


def _rivals(flights: pa.Table, files: Sequence[StagedFile]) -> list[Row]:
    """The lake's flights that could be the same as one of these, whatever their month."""
    arrivals = [flight.row for file in files for flight in file.flights]
    # A flight that began more than two days earlier is over, so only starts need be compared.
    days = {day - back for each in arrivals for day in duplicates.days(each) for back in range(3)}
    day = pc.divide(flights["start_time"].cast(pa.int64()), 86_400_000_000)
    near = pc.and_(
        among(flights, "aircraft", {each["aircraft"] for each in arrivals}),
        pc.is_in(day, pa.array(days, pa.int64())),
    )
    near = pc.or_(near, among(flights, "fingerprint", {each["fingerprint"] for each in arrivals}))
    near = pc.or_(near, among(flights, "file_hash", {file.row.get("hash") for file in files}))
    return list(flights.filter(near).to_pylist())
