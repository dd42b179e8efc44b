"""Measures, approaches and events, fit to share outside the operator."""

import json
import re
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb

from flightlake.channels import CHANNELS, CLOCK_ALIASES
from flightlake.errors import UsageError
from flightlake.lake.export import included
from flightlake.lake.export_files import draft_of, is_one_file, prepare
from flightlake.lake.output import write_result
from flightlake.lake.reader import Lake, Result
from flightlake.lake.schema import TABLES
from flightlake.settings import hint

if TYPE_CHECKING:
    import pandas as pd

# The columns that are written. One that a table gains later stays out until it is named here.
_OF_EVERY_FLIGHT = ("month", "aircraft_type", "category")
_APPROACH_FIGURES = (
    column.name
    for column in TABLES["approaches"].columns
    if column.kind in ("float", "bool") and column.name != "runway_remaining_ft"
)
SHARED = {
    "flights": ("airborne_s", "landings", "checks"),
    "measures": ("measure", "start_s", "end_s", "value", "unit"),
    "approaches": ("outcome", "unstable_reasons", "not_assessed", *_APPROACH_FIGURES),
    "events": (
        *("event", "time_s", "end_s", "value", "unit", "threshold", "limit_name", "severity"),
        *(
            "alert",
            "dismissed",
            "during_maneuver",
            "flight_phase",
            "height_ft",
            "occurrence_number",
        ),
    ),
}
# Those that are written only when asked for, of the table's own or else its flight's.
IDENTIFYING = {
    "position": ("latitude_deg", "longitude_deg"),
    # The runway ahead, with the distance past the threshold, gives its length.
    "airport": ("airport", "runway", "runway_remaining_ft", "departure", "arrival"),
    "date": ("utc_time", "takeoff_time"),
    # A flight's id is a digest of its aircraft and date, and the other ids hold it.
    "path": ("path", "flight_id", "event_id", "occurrence_id", "other_flight_id"),
    "aircraft": ("aircraft", "fleet"),
    "pilot": ("pilot",),
    # A sentence can name a runway, a time or another aircraft.
    "summary": ("summary",),
}
# A user's own rule can measure any recorded parameter, and so one of these.
_IDENTIFYING_SIGNALS = {
    "position": ",".join(f"{name},{CHANNELS[name].aliases}" for name in IDENTIFYING["position"]),
    "date": ",".join(["time", "date", "day", *map(CLOCK_ALIASES.__getitem__, ("time", "day"))]),
    "aircraft": CLOCK_ALIASES["aircraft"] + ",aircraft,serial,serial number,flight number",
}
_NUMBERED = """(
    select unnest($ids::text[]) flight_id, generate_subscripts($ids::text[], 1) flight_number
)"""
_EVENTS = """(
    select *, dense_rank() over (partition by flight_id order by first_s, occurrence_id)
              occurrence_number
    from (select *, min(time_s) over (partition by coalesce(occurrence_id, flight_id || time_s))
                    first_s from events)
)"""


class TableExport:
    """These tables' rows, of every flight or of those whose `flight_id` the query gives."""

    def __init__(
        self, lake: Lake, *tables: str, sql: str | None = None, include: Collection[str] = ()
    ) -> None:
        for name in tables or [""]:
            if name not in SHARED:
                raise UsageError(f"'{name}' is not one of {', '.join(SHARED)}{hint(name, SHARED)}")
        self._lake, self.tables = lake, list(dict.fromkeys(tables))
        self._asked = included(include, IDENTIFYING)
        # Ids are digests, so their order tells nothing of dates.
        self._ids = sorted(lake.run("from flights" if sql is None else sql, _flight_ids))
        self._withheld = _identifying_rules(lake, self._asked)

    def to_pandas(self, table: str | None = None) -> "pd.DataFrame":
        """One of the tables; by default the first."""
        return self._run(table or self.tables[0], lambda rows: rows.to_arrow_table()).to_pandas()

    def write(self, out: str | Path, form: str | None = None) -> None:
        """A `.csv` or `.parquet` file for one table, or a folder with a file for each."""
        if is_one_file(out := Path(out)) and len(self.tables) > 1:
            raise UsageError(f"cannot write several tables to {out}; give a folder")
        form = prepare(out, form, self._lake.path)
        for table in self.tables:
            with draft_of(out if is_one_file(out) else out / f"{table}.{form}") as draft:
                self._run(table, partial(write_result, form=form, path=draft))

    def _run(self, table: str, fetch: Callable[[duckdb.DuckDBPyRelation], Result]) -> Result:
        source = _EVENTS if table == "events" else table
        name = {"measures": "t.measure", "events": "t.event"}.get(table, "f.flight_id")
        sql = f"""
            select {", ".join(self._columns(table))}
            from {source} t join flights f using (flight_id) join {_NUMBERED} using (flight_id)
            where not list_contains($withheld::text[], {name})
            order by flight_number, t.{TABLES[table].order[-1]}, {name}
        """
        return self._lake.run(sql, fetch, {"ids": self._ids, "withheld": self._withheld})

    def _columns(self, table: str) -> list[str]:
        """`t` is the table, and `f` is `flights`."""
        source = {each.name: f"f.{each.name}" for each in TABLES["flights"].columns}
        source |= {each.name: f"t.{each.name}" for each in TABLES[table].columns}
        asked = (name for kind in IDENTIFYING if kind in self._asked for name in IDENTIFYING[kind])
        return [
            "flight_number",
            *(f"f.{name}" for name in _OF_EVERY_FLIGHT),
            *(f"t.{name}" for name in SHARED[table]),
            *filter(None, map(source.get, asked)),
        ]


def _flight_ids(result: duckdb.DuckDBPyRelation) -> set[str]:
    """No other column of the query is used, so none can leak."""
    if "flight_id" not in result.columns:
        raise UsageError("the query must give flight_id")
    return {each for (each,) in result.project("flight_id::text").distinct().fetchall() if each}


def _identifying_rules(lake: Lake, asked: Collection[str]) -> list[str]:
    """The names of the measures and events of users' rules that measure what is left out."""
    hidden = (names for kind, names in _IDENTIFYING_SIGNALS.items() if kind not in asked)
    signals = set(map(_letters, ",".join(hidden).split(",")))
    return [
        each
        for (profile,) in lake.tuples("select distinct profile from flights")
        for name, rule in json.loads(profile).get("rules", {}).items()
        if isinstance(rule, dict) and _letters(str(rule.get("signal"))) in signals
        for each in (name, rule.get("event") or name)
    ]


def _letters(name: str) -> str:
    """Without a unit in brackets."""
    return re.sub(r"[(\[].*|[\W_]", "", name.lower())
