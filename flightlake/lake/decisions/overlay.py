"""One commit's decided flights, put into the files that it writes. Use it under the lake's lock."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import pyarrow as pa

from flightlake.labels import Label
from flightlake.lake import rows
from flightlake.lake.clocks import shift_s
from flightlake.lake.damage import parsing
from flightlake.lake.dates import UNDATED_MONTH, month_of
from flightlake.lake.decisions import events
from flightlake.lake.decisions.flight import DECIDED_TABLES, DecidedFlight
from flightlake.lake.rows import Row, among, without
from flightlake.lake.staging import StagedFlight
from flightlake.lake.store import table_file

if TYPE_CHECKING:
    from flightlake.lake.tables import Content, Tables

# From a flight's row, its signals and its maneuvers to their rows. The analysis supplies it.
Measure = Callable[[Row, pa.Table, Sequence[Label]], list[Row]]
_TIMES = ("start_s", "end_s", "new_start_s", "new_end_s")


class Overlay:
    def __init__(self, tables: "Tables") -> None:
        self._tables = tables
        self._month = lru_cache(len(DECIDED_TABLES) + 1)(lambda t, m: tables.read(t, months=[m]))
        # By table and month, the new rows of each flight that has been saved.
        self._new: defaultdict[tuple[str, str], dict[str, pa.Table]] = defaultdict(dict)

    @cached_property
    def decisions(self) -> pa.Table:
        """As they were before this commit."""
        return self._tables.read("decisions")

    def kept_ids(self, ids: Collection[str], copies: pa.Table | None = None) -> dict[str, str]:
        """Each id, and that of the flight which stands for it in `duplicates`."""
        copies = self._tables.read("duplicates") if copies is None else copies
        theirs = copies.filter(among(copies, "flight_id", ids)).to_pylist()
        return {i: i for i in ids} | {each["flight_id"]: each["kept_flight_id"] for each in theirs}

    def flights(self, ids: Collection[str]) -> list[Row]:
        """Those of them that the lake holds, month by month."""
        found = []
        for month in self._tables.store.months("flights"):
            keys = self._tables.read("flights", ["flight_id"], [month])
            if len(keys.filter(among(keys, "flight_id", ids))):
                found += _rows_of(self._month("flights", month), ids)
        return found

    def load(self, flight: Row) -> DecidedFlight:
        key, month = flight["flight_id"], month_of(flight)
        stored = {name: _rows_of(self._month(name, month), [key]) for name in DECIDED_TABLES}
        return DecidedFlight.from_stored(flight, _rows_of(self.decisions, [key]), stored)

    def save(self, flight: DecidedFlight, staged: StagedFlight | None = None) -> list[Row]:
        """Have the commit write the flight as it is now decided. Returns its decisions."""
        row, measure = flight.row, self._tables.measure
        key, month = row["flight_id"], month_of(row)
        signals_file = (staged and staged.staged.get("signals")) or table_file(
            "signals", month, key
        )

        def measured(labels: Sequence[Label]) -> list[Row]:
            if not measure or (data := self._tables.store.read(signals_file)) is None:
                return [{} for _ in labels]
            with parsing(self._tables.store, signals_file):
                signals = rows.from_parquet("signals", data)
            return measure(row, signals, labels)

        zero_times = rows.zero_times(rows.from_rows("flights", [row]))
        for name, content in flight.tables(measured).items():
            new = rows.from_rows(name, [each | {"flight_id": key} for each in content])
            file = name, UNDATED_MONTH if name == "decisions" else month
            self._new[file][key] = rows.with_utc_time(name, new, zero_times)
        return list(self._new["decisions", UNDATED_MONTH][key].to_pylist())

    def carry_over(
        self, added: Sequence[StagedFlight], leaving: Sequence[Row], copies: pa.Table | None
    ) -> None:
        """Move the decisions of flights that leave to those that replace them, if any do.

        `copies` is the new `duplicates` table, if the commit changes it.
        """
        old = {each["flight_id"]: each for each in leaving}
        if not old or not (theirs := _rows_of(self.decisions, old)):
            return
        arriving = {each.row["flight_id"]: each for each in added}
        ids, by_heir = {each["flight_id"] for each in theirs}, defaultdict(list)
        heirs = self.kept_ids(ids, copies) | {key: key for key in ids & arriving.keys()}
        for each in theirs:
            by_heir[heirs[each["flight_id"]]].append(each)
        self._new["decisions", UNDATED_MONTH] |= dict.fromkeys(ids, rows.from_rows("decisions", []))

        def moved(new: Row) -> list[Row]:
            own = by_heir[new["flight_id"]]
            return [_shifted(each, shift_s(old[each["flight_id"]], new)) for each in own]

        for staged in (arriving[key] for key in by_heir.keys() & arriving.keys()):
            found = {name: staged.small(name).to_pylist() for name in DECIDED_TABLES}
            self.save(DecidedFlight(staged.row, moved(staged.row), found), staged)
        # A flight that is read again may turn out to be a copy of one that is in the lake already.
        if staying := by_heir.keys() - arriving.keys() - old.keys():
            for flight in map(self.load, self.flights(staying)):
                flight.found["events"] = [
                    each for each in flight.found["events"] if each["other_flight_id"] not in old
                ]
                merged = flight.decisions + moved(flight.row)
                self.save(DecidedFlight(flight.row, merged, flight.found, flight.measured))

    def redo_events(self, contents: Sequence["Content"], ids: Collection[str]) -> None:
        """For files of `events` in which some of these flights' rows have been found afresh."""
        ids = {
            e["flight_id"] for e in _rows_of(self.decisions, ids) if e["action"] in events.ACTIONS
        }
        by_month = {month: content for _, month, content in contents}
        for flight in map(self.load, self.flights(ids) if ids else ()):
            if (month := month_of(flight.row)) in by_month:
                key = flight.row["flight_id"]
                on_events = [each for each in flight.decisions if each["action"] in events.ACTIONS]
                flight.found["events"] = events.as_found(
                    _rows_of(by_month[month], [key]), on_events
                )
                self.save(flight)

    def over(self, contents: Iterable["Content"] = ()) -> Iterator["Content"]:
        """These files with the decided rows in them, and any others that the decisions change."""
        for table, month, content in contents:
            yield table, month, _with(content, self._new.pop((table, month), {}))
        for (table, month), new in self._new.items():
            stored = self.decisions if table == "decisions" else self._month(table, month)
            if any(own.to_pylist() != _rows_of(stored, [key]) for key, own in new.items()):
                yield table, month, _with(stored, new)


def _rows_of(table: pa.Table, ids: Collection[str]) -> list[Row]:
    return list(table.filter(among(table, "flight_id", ids)).to_pylist())


def _with(content: pa.Table, new: dict[str, pa.Table]) -> pa.Table:
    return pa.concat_tables([without(content, "flight_id", new), *new.values()]) if new else content


def _shifted(decision: Row, by_s: float) -> Row:
    return decision | {name: decision[name] + by_s for name in _TIMES if decision[name] is not None}
