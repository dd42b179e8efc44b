"""Queries over a lake's tables."""

import re
import time
from collections.abc import Callable
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

from flightlake.errors import RunError, UsageError
from flightlake.lake.model_store import ModelStore
from flightlake.lake.schema import TABLES
from flightlake.lake.store import Store, table_file

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Result = TypeVar("Result")

_OFFLINE = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
_ATTEMPTS = 8
_LIST_THEM = '`flightlake query "select flight_id, path from flights"` lists them'


class Lake:
    def __init__(self, path: str | Path = "lake") -> None:
        self._store = Store(Path(path))
        if not self._store.exists():
            self._store.settle()
        if not self._store.exists():
            raise UsageError(f"there is no lake at {path}; `flightlake process` makes one")
        self.path, self.models = self._store.root, ModelStore(Path(path))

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
        found = self.records(
            f"select * from flights where flight_id = {wanted} or flight_id in "
            f"(select kept_flight_id from duplicates where flight_id = {wanted})"
        )
        if not found:
            raise UsageError(f"the lake has no flight {flight_id}; {_LIST_THEM}")
        return found[0]

    def require_fleet(self, fleet: str) -> None:
        found = self.tuples("select distinct coalesce(fleet, '') from flights order by 1")
        if (fleet,) not in found:
            known = ", ".join(name for (name,) in found if name) or "none"
            raise UsageError(f"the lake has no fleet '{fleet}'; it has {known}")

    def run(self, sql: str, fetch: Callable[[duckdb.DuckDBPyRelation], Result]) -> Result:
        """What `fetch` makes of the query's result."""

        def ask(connection: duckdb.DuckDBPyConnection) -> Result:
            if (result := connection.sql(_without_last_comment(sql))) is None:
                raise UsageError("the statement gives no rows; a query starts with SELECT")
            return fetch(result)

        return self._between_commits(sql, ask)

    def tuples(self, sql: str) -> list[Any]:
        return self.run(sql, lambda result: result.fetchall())

    def records(self, sql: str) -> list[dict[str, Any]]:
        """Each row by its columns' names."""
        return self.run(sql, lambda result: result.to_arrow_table().to_pylist())

    def fetch_all(self, *queries: str) -> list[list[Any]]:
        """The rows of each query, all from one state of the lake."""
        return self._between_commits(
            " ".join(queries), lambda connection: [connection.sql(q).fetchall() for q in queries]
        )

    def _between_commits(
        self, sql: str, ask: Callable[[duckdb.DuckDBPyConnection], Result]
    ) -> Result:
        for attempt in count():
            self._store.settle()
            # A long query would lose to every commit of a backfill, so they then wait for it.
            with self._store.held_still() if attempt else nullcontext():
                before = self._store.generation()
                try:
                    with self._connect(sql) as connection:
                        fetched, failure = ask(connection), None
                except duckdb.Error as error:  # As it can on a file replaced under it.
                    failure = UsageError(_one_line(error))
                if not before[1] and self._store.generation() == before:
                    break
            if attempt == _ATTEMPTS:
                raise RunError("commits kept changing the lake under the query; try it again")
            time.sleep(0.02 * 2**attempt)
        if failure:
            raise failure
        return fetched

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


def _without_last_comment(sql: str) -> str:
    """DuckDB nests the query in another, where a semicolon before a comment is an error."""
    last = duckdb.tokenize(sql)[-1:]
    text = sql.encode()
    return text[: last[0][0]].decode() if last and text[last[0][0] :].startswith(b";") else sql


def _one_line(error: duckdb.Error) -> str:
    message = " ".join(str(error).split("\n\nLINE ")[0].split())
    if missing := re.search(r"Table with name (.+?) does not exist", message):
        return f"there is no table {missing[1]}; the lake has {', '.join(TABLES)}"
    return message
