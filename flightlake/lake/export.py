"""Maneuvers' own signals, fit to hand to someone who must not learn whose they are."""

import math
import re
from collections.abc import Collection, Iterator
from itertools import count, groupby, islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from flightlake.channels import CHANNELS
from flightlake.errors import UsageError
from flightlake.flight import Signals
from flightlake.lake.export_files import draft_of, is_one_file, prepare
from flightlake.lake.output import inert
from flightlake.lake.reader import Lake
from flightlake.lake.rows import Row, among, arrow_schema
from flightlake.reference.catalogue import CATALOGUE
from flightlake.settings import hint

if TYPE_CHECKING:
    import pandas as pd

# The columns that are left out unless asked for.
IDENTIFYING = {
    # Height above the ground, beside altitude, draws the terrain; two norths give the variation.
    "position": (
        *("latitude_deg", "longitude_deg", "radio_altitude_ft", "height_ft", "terrain_height_ft"),
        *("true_heading_deg", "magnetic_heading_deg"),
    ),
    "date": ("time",),
    # A flight's id is a digest of its aircraft and date, and leads back to the lake.
    "path": ("path", "flight_id", "start_s"),
    "aircraft": ("aircraft", "fleet"),
}
_WRITERS = {"csv": pyarrow.csv.CSVWriter, "parquet": pq.ParquetWriter}
_MANEUVERS_A_ROW_GROUP = 200
_SPAN = ("flight_id", "start_s", "end_s")
_DESCRIBING = ("maneuver", "direction", "grade")
_SCHEMA = pa.schema(
    [
        ("number", pa.int64()),
        ("flight_number", pa.int64()),
        *((name, pa.string()) for name in (*_DESCRIBING, "aircraft", "fleet", "path", "flight_id")),
        ("start_s", pa.float64()),
        ("time", pa.timestamp("us", "UTC")),
        *map(arrow_schema("signals").field, ("time_s", *CHANNELS, "height_ft", "bridged")),
    ]
)


class Export:
    """The named maneuvers, or else all, of those that `sql` gives.

    `sql` gives `flight_id`, `start_s` and `end_s`, so it can choose any other stretch too.
    """

    def __init__(
        self,
        lake: Lake,
        *maneuvers: str,
        sql: str | None = None,
        include: Collection[str] = (),
        margin_s: float = 0,
    ) -> None:
        asked = included(include, IDENTIFYING)
        if not 0 <= margin_s < math.inf:
            raise UsageError("the margin is a number of seconds, 0 or more")
        hidden = {name for kind in IDENTIFYING.keys() - asked for name in IDENTIFYING[kind]}
        self._schema = pa.schema([field for field in _SCHEMA if field.name not in hidden])
        self._lake, self._margin_s = lake, margin_s
        stretches = lake.run("select * from maneuvers" if sql is None else sql, _stretches)
        self._chosen = _named(lake, stretches, maneuvers)
        self._flights = _flights(lake, {row["flight_id"] for row in self._chosen})
        for row in self._chosen:
            flight = self._flights[row["flight_id"]]
            if row["end_s"] < flight["start_s"] or row["start_s"] > flight["end_s"]:
                raise UsageError(f"flight {row['flight_id']} has no sample at {row['start_s']:g} s")

    def __len__(self) -> int:
        return len(self._chosen)

    def to_pandas(self) -> "pd.DataFrame":
        return pa.concat_tables([self._schema.empty_table(), *self._tables()]).to_pandas()

    def write(self, out: str | Path, form: str | None = None) -> None:
        """One `.csv` or `.parquet` file for all, or a folder with a file for each."""
        form = prepare(out := Path(out), form, self._lake.path)
        tables = self._tables(for_spreadsheet=form == "csv")
        if is_one_file(out):
            self._write_file(out, form, tables)
            return
        for number, (row, table) in enumerate(zip(self._chosen, tables, strict=True), 1):
            name = re.sub(r"\W", "_", row["maneuver"] or "stretch")[:50]
            self._write_file(out / f"{number:05}-{name}.{form}", form, iter([table]))

    def _write_file(self, path: Path, form: str, tables: Iterator[pa.Table]) -> None:
        with draft_of(path) as draft, _WRITERS[form](draft, self._schema) as writer:
            while batch := list(islice(tables, _MANEUVERS_A_ROW_GROUP)):
                writer.write_table(pa.concat_tables(batch).combine_chunks())

    def _tables(self, for_spreadsheet: bool = False) -> Iterator[pa.Table]:
        """One for each maneuver. Only one flight is in memory at a time."""
        numbers, by_flight = count(1), groupby(self._chosen, itemgetter("flight_id"))
        for flight_number, (flight_id, rows) in enumerate(by_flight, 1):
            flight = self._flights[flight_id]
            samples = self._lake.signals_of(flight)
            for row in rows:
                facts = flight | row | {"number": next(numbers), "flight_number": flight_number}
                if for_spreadsheet:
                    facts |= {name: inert(v) for name, v in facts.items() if isinstance(v, str)}
                yield self._table(_cut(samples, flight, row, self._margin_s), facts)

    def _table(self, series: dict[str, pa.Array], facts: Row) -> pa.Table:
        columns = [
            series[field.name]
            if field.name in series
            else pa.repeat(pa.scalar(facts[field.name], field.type), len(series["time_s"]))
            for field in self._schema
        ]
        return pa.Table.from_arrays(columns, schema=self._schema)


def included(include: Collection[str], kinds: Collection[str]) -> set[str]:
    asked = {include} if isinstance(include, str) else set(include)
    if unknown := asked - set(kinds):
        raise UsageError(f"cannot include '{min(unknown)}'; there are {', '.join(kinds)}")
    return asked


def _stretches(result: duckdb.DuckDBPyRelation) -> list[Row]:
    """Only these columns of the query are used, so no other can leak."""
    if not set(_SPAN) <= set(result.columns):
        raise UsageError("the query must give flight_id, start_s and end_s")
    described = (f"{n if n in result.columns else 'null'}::varchar as {n}" for n in _DESCRIBING)
    span = "flight_id::varchar as flight_id, start_s::double as start_s, end_s::double as end_s"
    chosen = result.project(", ".join([span, *described])).distinct()
    # Ids are digests, so this order tells nothing of dates.
    rows: list[Row] = chosen.order("all").to_arrow_table().to_pylist()
    for flight_id, start_s, end_s in map(itemgetter(*_SPAN), rows):
        if None in (flight_id, start_s, end_s) or not 0 <= end_s - start_s < math.inf:
            raise UsageError(
                "each row of the query needs a flight_id, a start_s and a later end_s; "
                "for an instant, give `time_s as start_s, time_s as end_s` and --margin"
            )
    return rows


def _named(lake: Lake, rows: list[Row], maneuvers: Collection[str]) -> list[Row]:
    if not maneuvers:
        return rows
    found = lake.tuples("select distinct maneuver from maneuvers")
    known = {*CATALOGUE, *(name for (name,) in found)}
    for name in maneuvers:
        if name not in known:
            raise UsageError(f"'{name}' is not a maneuver{hint(name, known)}")
    return [row for row in rows if row["maneuver"] in maneuvers]


def _flights(lake: Lake, ids: set[str]) -> dict[str, Row]:
    every = lake.run(
        "select flight_id, month, path, aircraft, fleet, rate_hz, start_s, end_s, start_time "
        "from flights",
        lambda result: result.to_arrow_table(),
    )
    flights = {r["flight_id"]: r for r in every.filter(among(every, "flight_id", ids)).to_pylist()}
    if absent := ids - flights.keys():
        raise UsageError(f"the lake has no flight {min(absent)}")
    return flights


def _cut(samples: pa.Table, flight: Row, row: Row, margin_s: float) -> dict[str, pa.Array]:
    """The samples that the maneuver was measured on, timed from the first of them."""
    time_s = samples["time_s"].to_numpy()
    clock = Signals(flight["rate_hz"], flight["start_s"], {"time_s": time_s})
    first, last = clock.index(row["start_s"] - margin_s), clock.index(row["end_s"] + margin_s) + 1
    # A slice would keep the whole flight in memory.
    cut = samples.take(np.arange(first, last))
    elapsed = np.rint(1e6 * (time_s[first:last] - flight["start_s"])).astype("timedelta64[us]")
    return {
        **dict(zip(cut.column_names, cut.columns, strict=True)),
        "time_s": np.round(time_s[first:last] - time_s[clock.index(row["start_s"])], 6),
        "time": pc.add(pa.scalar(flight["start_time"], _SCHEMA.field("time").type), elapsed),
    }
