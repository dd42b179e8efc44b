"""Which occurrences are new. Every alert that a run has seen is kept in a small file."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import groupby
from operator import itemgetter

import pyarrow as pa
from pyarrow import feather

from flightlake.lake.damage import parsing
from flightlake.lake.rows import Row, among
from flightlake.lake.tables import Tables

_SEEN = "_notices/alerts.arrow"
_SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("flight_id", "event")),
        # `utc_s` is `time_s` in seconds since 1970, which another copy of the flight shares.
        *((name, pa.float64()) for name in ("time_s", "utc_s", "length_s")),
        ("severity", pa.int64()),
    ]
)
_TOLD = ["event_id", "flight_id", "event", "severity", "value", "unit", "summary"]
_READ = [*_TOLD, "occurrence_id", "alert", "time_s", "end_s", "utc_time", "other_flight_id"]
# A new model or a fuller copy can move an event by this much.
_SHIFT_S = 15


def new_alerts(
    tables: Tables, due: Mapping[str, str], silent: Collection[str], least_severity: int
) -> tuple[list[Row], dict[str, bytes]]:
    """The new occurrences on the `due` flights, and the note that records them as seen.

    `due` has the month of each flight, by its id. Those of the `silent` flights are only recorded.
    """
    alerts = _alerts(tables, due)
    if not alerts:
        return [], {}
    stored = _stored(tables)
    seen, added, new = _by_kept_flight(tables, stored, due), [], []
    occurrence_of = itemgetter("occurrence_id")
    for occurrence_id, group in groupby(sorted(alerts, key=occurrence_of), occurrence_of):
        events = list(group)
        worst = max(events, key=lambda each: (each["event_id"] == occurrence_id, each["severity"]))
        marks = [mark for each in events for mark in _marks(each)]
        own = [mark for mark in marks if mark["flight_id"] == worst["flight_id"]]
        before = max(_severity_seen(mark, seen) for mark in own)
        if before < least_severity <= worst["severity"] and worst["flight_id"] not in silent:
            new.append(worst)
        for mark in [each for each in marks if _severity_seen(each, seen) < each["severity"]]:
            seen[mark["flight_id"]].append(mark)
            added.append(mark)
    return _as_told(tables, new, due), _note(stored, added) if added else {}


def _stored(tables: Tables) -> pa.Table:
    if (data := tables.store.read(_SEEN)) is None:
        return _SCHEMA.empty_table()
    with parsing(tables.store, _SEEN, "restore or delete it"):
        return feather.read_table(pa.BufferReader(data))


def _alerts(tables: Tables, due: Mapping[str, str]) -> list[Row]:
    alerts = []
    for month in set(due.values()):
        events = tables.read("events", _READ, [month])
        events = events.filter(events["alert"])
        alerts += events.filter(among(events, "flight_id", due)).to_pylist()
    return alerts


def _by_kept_flight(
    tables: Tables, stored: pa.Table, ids: Collection[str]
) -> defaultdict[str, list[Row]]:
    """What has been seen on these flights, and on the copies that they have replaced."""
    copies = tables.read("duplicates", ["flight_id", "kept_flight_id"])
    copies = copies.filter(among(copies, "kept_flight_id", ids))
    kept = {each["flight_id"]: each["kept_flight_id"] for each in copies.to_pylist()}
    seen = defaultdict(list)
    for mark in stored.filter(among(stored, "flight_id", {*ids, *kept})).to_pylist():
        seen[kept.get(mark["flight_id"], mark["flight_id"])].append(mark)
    return seen


def _marks(event: Row) -> list[Row]:
    """What is recorded of an event. An encounter is told once, so it is marked on both flights."""
    mark = {name: event.get(name) for name in _SCHEMA.names}
    mark["utc_s"] = event["utc_time"] and event["utc_time"].timestamp()
    mark["length_s"] = (event["end_s"] or event["time_s"]) - event["time_s"]
    other = event["other_flight_id"]
    return [mark, mark | {"flight_id": other, "time_s": None}] if other else [mark]


def _severity_seen(mark: Row, seen: defaultdict[str, list[Row]]) -> int:
    """The highest with which the same thing has been seen, or 0."""

    def overlaps(old: Row, clock: str) -> bool:
        if None in (old[clock], mark[clock]):
            return False
        later_s = mark[clock] - old[clock]
        return bool(-mark["length_s"] - _SHIFT_S <= later_s <= old["length_s"] + _SHIFT_S)

    # A corrected time zone moves `utc_s` and not `time_s`; a longer copy does the opposite.
    alike = (old for old in seen[mark["flight_id"]] if old["event"] == mark["event"])
    same = (old for old in alike if overlaps(old, "time_s") or overlaps(old, "utc_s"))
    return max((old["severity"] for old in same), default=0)


def _as_told(tables: Tables, alerts: list[Row], months: Mapping[str, str]) -> list[Row]:
    ids = {each["flight_id"] for each in alerts}
    flights = tables.read(
        "flights", ["flight_id", "aircraft", "date_only"], {months[i] for i in ids}
    )
    flights = flights.filter(among(flights, "flight_id", ids))
    by_id = {each["flight_id"]: each for each in flights.to_pylist()}

    def told(alert: Row) -> Row:
        flight, instant = by_id[alert["flight_id"]], alert["utc_time"]
        form = "%Y-%m-%d" if flight["date_only"] else "%Y-%m-%d %H:%M:%S"
        facts = {"aircraft": flight["aircraft"], "utc_time": instant and instant.strftime(form)}
        return {name: alert[name] for name in _TOLD} | facts

    return list(map(told, alerts))


def _note(stored: pa.Table, added: list[Row]) -> dict[str, bytes]:
    sink, table = pa.BufferOutputStream(), pa.Table.from_pylist(added, _SCHEMA)
    feather.write_feather(pa.concat_tables([stored, table]).combine_chunks(), sink)
    return {_SEEN: sink.getvalue().to_pybytes()}
