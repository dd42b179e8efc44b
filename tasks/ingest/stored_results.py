"""One flight's rows of the tables that are kept by month."""

import errno

import pyarrow as pa
import pyarrow.compute as pc

from flightlake.lake.dates import month_of
from flightlake.lake.decisions.flight import DECIDED_TABLES, DecidedFlight
from flightlake.lake.rows import Row, from_rows
from flightlake.lake.schema import KEPT_BY_MONTH
from flightlake.lake.store import Store
from flightlake.lake.tables import Tables


class _ByFlight:
    def __init__(self, table: pa.Table) -> None:
        self._table = table.take(pc.sort_indices(table["flight_id"]))
        runs = pc.run_end_encode(self._table["flight_id"].combine_chunks())
        ends = runs.run_ends.to_pylist()
        self._rows = dict(zip(runs.values.to_pylist(), map(slice, [0, *ends], ends), strict=True))

    def of(self, flight_id: str) -> pa.Table:
        return self._table[self._rows.get(flight_id, slice(0))]


# A month's flights are refreshed one after another. By lake, month and generation.
_LAST_MONTH: dict[tuple[str, str, bytes | None], dict[str, _ByFlight]] = {}


def stored_results(store: Store, flight: Row) -> dict[str, pa.Table]:
    """All from one state of the lake, and without the decisions that a commit lays over them."""
    stored = {name: each.of(flight["flight_id"]) for name, each in _month(store, flight).items()}
    if not stored["flights"]:
        raise FileNotFoundError(errno.ENOENT, "it is no longer in the lake")
    if decisions := stored.pop("decisions").to_pylist():
        decided = {name: stored[name].to_pylist() for name in DECIDED_TABLES}
        found = DecidedFlight.from_stored(flight, decisions, decided).found
        stored |= {name: from_rows(name, rows) for name, rows in found.items()}
        stored["maneuvers"] = stored["maneuvers"].sort_by("start_s")
    return stored


def _month(store: Store, flight: Row) -> dict[str, _ByFlight]:
    month, tables = month_of(flight), Tables(store, folder="")
    if found := _LAST_MONTH.get((str(store.root), month, store.generation())):
        return found
    _LAST_MONTH.clear()
    with store.locked():
        key = str(store.root), month, store.generation()
        read = {name: tables.read(name, months=[month]) for name in (*KEPT_BY_MONTH, "decisions")}
    return _LAST_MONTH.setdefault(key, {name: _ByFlight(each) for name, each in read.items()})
