"""Queries over a lake's tables."""

import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

from flightlake.errors import UsageError
from flightlake.lake.model_store import ModelStore
from flightlake.lake.schema import TABLES
from flightlake.lake.store import Store, table_file

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Result = TypeVar("Result")

_OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
_ATTEMPTS = 6


class Lake:
    def __init__(self, path: str | Path = "lake") -> None:
        self._store = Store(Path(path))
        if not self._store.exists():
            self._store.settle()
        if not self._store.exists():
            raise UsageError(f"there is no lake at {path}; `flightlake process` makes one")
        self.models = ModelStore(Path(path))

    def query(self, sql: str) -> "pd.DataFrame":
        """DuckDB SQL over the tables by name."""
        # Through Arrow, so that the types are those of `pandas.read_parquet`.
        return self.run(sql, lambda result: result.to_arrow_table()).to_pandas()

    def signals(self, flight_id: str) -> "pd.DataFrame":
        """One flight's samples. The id of a superseded copy leads to the flight that was kept."""
        return self.rows_of(self.flight(flight_id), "signals").to_pandas()

    def rows_of(self, flight: dict[str, Any], table: str) -> "pa.Table":
        """One flight's part of a table that is kept by flight, read without listing a folder."""
        from flightlake.lake.rows import from_parquet

        name = table_file(table, flight["month"], flight["flight_id"])
        return from_parquet(table, self._store.read(name))

    def flight(self, flight_id: str) -> dict[str, Any]:
        """One flight's row, by its id or that of a superseded copy."""
        wanted = literal(flight_id)
        found = self.run(
            f"select * from flights where flight_id = {wanted} or flight_id in "
            f"(select kept_flight_id from duplicates where flight_id = {wanted})",
            lambda result: result.to_arrow_table().to_pylist(),
        )
        if not found:
            raise UsageError(f"the lake has no flight {flight_id}")
        return found[0]

    def require_fleet(self, fleet: str) -> None:
        found = self.run(
            "select distinct coalesce(fleet, '') from flights order by 1",
            lambda result: result.fetchall(),
        )
        if (fleet,) not in found:
            known = ", ".join(name for (name,) in found if name) or "none"
            raise UsageError(f"the lake has no fleet '{fleet}'; it has {known}")

    def run(self, sql: str, fetch: Callable[[duckdb.DuckDBPyRelation], Result]) -> Result:
        """What `fetch` makes of the query's result."""
        attempt = 0
        while True:
            self._store.settle()
            before = self._store.generation()
            try:
                with self._connect(sql) as connection:
                    result = connection.sql(sql)
                    if result is None:
                        raise UsageError("the statement gives no rows; a query starts with SELECT")
                    fetched = fetch(result)
                if self._store.generation() == before or attempt == _ATTEMPTS:
                    return fetched
            except duckdb.Error as error:
                # DuckDB can fail on a file that a commit replaces under it.
                if self._store.generation() == before or attempt == _ATTEMPTS:
                    raise UsageError(_one_line(error)) from None
            attempt += 1
            time.sleep(0.02 * 2**attempt)

    def _connect(self, sql: str) -> duckdb.DuckDBPyConnection:
        connection = duckdb.connect(config={**_OFFLINE, "python_enable_replacements": False})
        connection.execute("set timezone = 'UTC'; set enable_progress_bar = false")
        words = set(re.findall(r"\w+", sql.lower()))
        # A view lists its table's files, so make only those that the query could use.
        for name in words & TABLES.keys() or TABLES:
            table = TABLES[name]
            columns = [column.name for column in table.columns]
            columns += [] if table.layout == "whole" else ["month"]
            connection.execute(
                f"create view {name} as select {', '.join(map(identifier, columns))} from "
                f"read_parquet({literal(self._store.pattern(name))}, "
                "hive_partitioning = true, hive_types_autocast = false)"
            )
        return connection


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _one_line(error: duckdb.Error) -> str:
    message = " ".join(str(error).split("\n\nLINE ")[0].split())
    if missing := re.search(r"Table with name (.+?) does not exist", message):
        return f"there is no table {missing[1]}; the lake has {', '.join(TABLES)}"
    return message
