"""A lake's tables as a writer sees them: read whole, and all changed in one atomic step."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain

import pyarrow as pa

from flightlake.errors import RunError
from flightlake.lake import ingested, rows
from flightlake.lake.dates import UNDATED_MONTH, month_of, months_around
from flightlake.lake.decisions.overlay import Measure, Overlay
from flightlake.lake.ingested import IngestedTimes
from flightlake.lake.pending import Pending
from flightlake.lake.rows import Row, among, without
from flightlake.lake.schema import KEPT_BY_FLIGHT, KEPT_BY_MONTH, TABLES
from flightlake.lake.staging import StagedFlight
from flightlake.lake.store import Store, table_file

# A table's name, a month, and the rows of that file.
Content = tuple[str, str, pa.Table]


class Tables:
    def __init__(self, store: Store, folder: str, measure: Measure | None = None) -> None:
        self.store = store
        self.folder = folder
        # Without it, a maneuver that only a user has found is stored with its name and times alone.
        self.measure = measure

    def read(
        self, table: str, columns: list[str] | None = None, months: Iterable[str] | None = None
    ) -> pa.Table:
        """A table that is not kept by flight. Hold the lock if it must agree with another."""
        chosen = sorted(self.store.months(table) if months is None else months) or [UNDATED_MONTH]
        files = self.store.storage.map(lambda month: self._file(table, month, columns), chosen)
        return pa.concat_tables(files)

    def _file(self, table: str, month: str, columns: list[str] | None) -> pa.Table:
        name, expected = table_file(table, month), columns or rows.arrow_schema(table).names
        data = self.store.read_table_file(table, month)
        if data is None:
            return rows.from_parquet(table, None, columns)
        with suppress(pa.ArrowException, OSError):
            if (content := rows.from_parquet(table, data, columns)).column_names == expected:
                # Another tool that rewrites a file may mark columns as never null.
                return content.cast(pa.schema(map(rows.arrow_schema(table).field, expected)))
            if self.store.is_outdated():
                return rows.from_format1(table, content, columns)
        raise RunError(f"{self.store.root / name} is damaged, or not flightlake's; restore it")

    def publish(
        self,
        whole: Mapping[str, pa.Table],
        added: Sequence[StagedFlight] = (),
        leaving: Sequence[Row] = (),
        notes: Mapping[str, bytes] | None = None,
    ) -> None:
        """Replace the `whole` tables and `notes`, and take flights out and put others in.

        A flight that leaves keeps the files that its refresh has `spared`, and takes with it the
        events of other flights that name it, unless only its rules have changed. Its decisions pass
        to the flight that replaces it, whenever that was analysed. Call it under the lock.
        """
        ids, months = {each["flight_id"] for each in leaving}, set(map(month_of, leaving))
        stored = self.read("flights", ingested.COLUMNS, months)
        times = IngestedTimes(
            stored.filter(among(stored, "flight_id", ids)), whole.get("duplicates")
        )
        overlay = Overlay(self)
        same_traffic = _keeping_proximity(added, overlay)
        partners = self._partners(ids - same_traffic, months)
        pending = self._pending(added, same_traffic, partners, times)
        pending.files |= "files" in whole

        moves = {
            table_file(table, month_of(flight.row), flight.row["flight_id"]): staged
            for flight in added
            for table, staged in flight.staged.items()
        }
        monthly = self._monthly(added, ids, same_traffic, months, set(partners.values()), times)
        overlay.carry_over(added, leaving, whole.get("duplicates"))
        # Last, so that a file shows as done only once its flights are there.
        wholes = ((table, UNDATED_MONTH, content) for table, content in whole.items())
        moves |= self._staged(
            chain(overlay.over(monthly), wholes), {**pending.note(), **(notes or {})}
        )
        spared = {(each.row["flight_id"], table) for each in added for table in each.spared}
        gone = {
            table_file(table, month_of(flight), flight["flight_id"])
            for flight in leaving
            for table in KEPT_BY_FLIGHT
            if (flight["flight_id"], table) not in spared
        }
        self.store.publish(moves, gone - moves.keys())

    def replace(self, contents: Iterable[Content], notes: Mapping[str, bytes]) -> None:
        """Replace these files of tables, and these notes. Call it under the lock."""
        self.store.publish(self._staged(contents, notes))

    def _staged(self, contents: Iterable[Content], notes: Mapping[str, bytes]) -> dict[str, str]:
        files = ((table_file(name, month), _in_order(name, each)) for name, month, each in contents)
        return self.store.stage_all(self.folder, chain(notes.items(), files))

    def _partners(self, ids: set[str], months: set[str]) -> dict[str, str]:
        """The month of each flight that has a proximity event with one of these."""
        partners: dict[str, str] = {}
        for month in {near for each in months for near in months_around(each)} if ids else ():
            events = self.read("events", ["flight_id", "other_flight_id"], [month])
            theirs = events.filter(among(events, "other_flight_id", ids))
            partners |= dict.fromkeys(theirs["flight_id"].to_pylist(), month)
        return partners

    def _pending(
        self,
        added: Sequence[StagedFlight],
        same_traffic: set[str],
        partners: Mapping[str, str],
        times: IngestedTimes,
    ) -> Pending:
        pending = Pending.load(self.store)
        pending.proximity |= partners
        for flight in added:
            entry = {flight.row["flight_id"]: month_of(flight.row)}
            pending.notices |= entry
            if flight.row["bounds"] and flight.row["flight_id"] not in same_traffic:
                pending.proximity |= entry
            if times.replaces_format1(flight.row["flight_id"]):
                pending.upgraded |= entry
        return pending

    def _monthly(
        self,
        added: Sequence[StagedFlight],
        leaving: set[str],
        same_traffic: set[str],
        their_months: set[str],
        partners_months: set[str],
        times: IngestedTimes,
    ) -> Iterator[Content]:
        """The new content of each file that changes, one at a time to bound the memory."""
        arriving = defaultdict(list)
        for flight in added:
            arriving[month_of(flight.row)].append(flight)
        months = arriving.keys() | their_months
        for table in KEPT_BY_MONTH:
            for month in months | partners_months if table == "events" else months:
                stored = self.read(table, months=[month])
                staying = without(stored, "flight_id", leaving)
                new = pa.concat_tables([stored[:0], *(f.small(table) for f in arriving[month])])
                if table == "events":
                    met = stored.filter(stored["other_flight_id"].is_valid())
                    still_true = met.filter(among(met, "flight_id", same_traffic))
                    staying = pa.concat_tables([staying, still_true])
                    staying = without(staying, "other_flight_id", leaving - same_traffic)
                if table == "flights":
                    new = times.stamped(new)
                if len(new) or len(staying) < len(stored):
                    yield table, month, pa.concat_tables([staying, new])


def _keeping_proximity(added: Sequence[StagedFlight], overlay: Overlay) -> set[str]:
    """A flight with decisions cannot, since they are laid over its staged events alone."""
    ids = {each.row["flight_id"] for each in added if each.rules_only}
    return ids - set(overlay.decisions["flight_id"].to_pylist()) if ids else ids


def _in_order(table: str, content: pa.Table) -> pa.Buffer:
    return rows.to_parquet(content.sort_by([(name, "ascending") for name in TABLES[table].order]))
