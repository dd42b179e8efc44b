"""Queries over a lake's tables."""

import logging
import re
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import duckdb

from flightlake.errors import FlightlakeError, RunError, UsageError
from flightlake.lake.damage import DamagedFileError, parsing
from flightlake.lake.dates import UNDATED_MONTH
from flightlake.lake.model_store import ModelStore
from flightlake.lake.read_only_sql import lock_settings, require_read_only
from flightlake.lake.schema import TABLES
from flightlake.lake.store import Store, table_file
from flightlake.lake.views import create_views, file_named_in

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Result = TypeVar("Result")
Parameters = Sequence[Any] | Mapping[str, Any] | None

_CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    # CREATE PERSISTENT SECRET would write a file in the user's home.
    "allow_persistent_secrets": False,
}
_ATTEMPTS = 8
_LIST_THEM = '`flightlake query "select flight_id, path from flights"` lists them'
# How DuckDB words a file that is empty or cut short, and one that is damaged further in.
_NOT_PARQUET = re.compile("too small to be a Parquet file|No magic bytes found|Footer length error")
_BAD_PARQUET = "TProtocolException"


class Lake:
    def __init__(self, path: str | Path = "lake") -> None:
        self._store = Store(path)
        self._store.require()
        self.path, self.models = self._store.root, ModelStore(path)
        if self._store.is_outdated() and self._store.is_writable():
            from flightlake.lake.upgrade import upgrade

            try:
                upgrade(self._store)
            except (RunError, OSError) as error:  # It can be read as it is.
                logging.getLogger(__name__).warning("%s", error)

    def query(self, sql: str, parameters: Parameters = None) -> "pd.DataFrame":
        """DuckDB SQL over the tables by name. `parameters` fills in each `?` or `$name`."""
        # Through Arrow, so that the types are those of `pandas.read_parquet`.
        return self.run(sql, lambda result: result.to_arrow_table(), parameters).to_pandas()

    def signals(self, flight_id: str) -> "pd.DataFrame":
        """One flight's samples. The id of a superseded copy leads to the flight that was kept."""
        return self.signals_of(self.flight(flight_id)).to_pandas()

    def signals_of(self, flight: dict[str, Any]) -> "pa.Table":
        """As `rows_of`, for a caller that cannot go on without them."""
        if samples := self.rows_of(flight, "signals"):
            return samples
        name = table_file("signals", flight["month"] or UNDATED_MONTH, flight["flight_id"])
        raise RunError(
            f"{self.path / name} is missing; restore it, unless the flight has just been removed"
        )

    def rows_of(
        self, flight: dict[str, Any], table: str, columns: list[str] | None = None
    ) -> "pa.Table":
        """One flight's part of a table that is kept by flight, read without listing a folder.

        It has no rows if there is no such file, as when the flight has just been removed.
        """
        from flightlake.lake.rows import from_format1, from_parquet

        flight_id, month = flight["flight_id"], flight["month"] or UNDATED_MONTH
        data = self._store.read_table_file(table, month, flight_id)
        with parsing(self._store, table_file(table, month, flight_id)):
            stored = from_parquet(table, data, columns)
        return from_format1(table, stored, columns) if self._store.is_outdated() else stored

    def flight(self, flight_id: str) -> dict[str, Any]:
        """One flight's row, by its id or that of a superseded copy."""
        found = self.records(
            "select * from flights where flight_id = $1 or flight_id in "
            "(select kept_flight_id from duplicates where flight_id = $1)",
            [flight_id],
        )
        if not found:
            raise UsageError(f"the lake has no flight {flight_id}; {_LIST_THEM}")
        return found[0]

    def require_fleet(self, fleet: str) -> None:
        found = self.tuples("select distinct coalesce(fleet, '') from flights order by 1")
        if (fleet,) not in found:
            known = ", ".join(name for (name,) in found if name) or "none"
            raise UsageError(f"the lake has no fleet '{fleet}'; it has {known}")

    def run(
        self,
        sql: str,
        fetch: Callable[[duckdb.DuckDBPyRelation], Result],
        parameters: Parameters = None,
    ) -> Result:
        """What `fetch` makes of the query's result."""

        def ask(connection: duckdb.DuckDBPyConnection) -> Result:
            require_read_only(connection, sql)
            if (result := connection.sql(_without_last_comment(sql), params=parameters)) is None:
                raise UsageError("the statement gives no rows; a query starts with SELECT")
            return fetch(result)

        return self._between_commits(sql, ask)

    def tuples(self, sql: str, parameters: Parameters = None) -> list[Any]:
        return self.run(sql, lambda result: result.fetchall(), parameters)

    def records(self, sql: str, parameters: Parameters = None) -> list[dict[str, Any]]:
        """Each row by its columns' names."""
        return self.run(sql, lambda result: result.to_arrow_table().to_pylist(), parameters)

    def fetch_all(self, *queries: str) -> list[list[Any]]:
        """The rows of each query, all from one state of the lake."""
        return self._between_commits(
            " ".join(queries), lambda connection: [connection.sql(q).fetchall() for q in queries]
        )

    def _between_commits(
        self, sql: str, ask: Callable[[duckdb.DuckDBPyConnection], Result]
    ) -> Result:
        for attempt in count():
            before = self._store.recover()
            # A long query would lose to every commit of a backfill, so they then wait for it.
            with self._store.locked_if_writable() if attempt else nullcontext():
                before = self._store.generation() if attempt else before
                try:
                    with self._connect(sql) as connection:
                        fetched, failure = ask(connection), None
                except duckdb.Error as error:  # As it can on a file replaced under it.
                    failure = self._explained(error)
                if before is not None and self._store.generation() == before:
                    break
            if attempt == _ATTEMPTS:
                raise RunError("commits kept changing the lake under the query; try it again")
            time.sleep(0.02 * 2**attempt)
        if failure:
            raise failure
        return fetched

    def _explained(self, error: duckdb.Error) -> FlightlakeError:
        message = " ".join(str(error).split("\n\nLINE ")[0].split())
        if missing := re.search(r"Table with name (.+?) does not exist", message):
            return UsageError(f"there is no table {missing[1]}; the lake has {', '.join(TABLES)}")
        if _NOT_PARQUET.search(message) and (name := file_named_in(str(error), self._store)):
            return DamagedFileError(self._store, name)
        if message.startswith(_BAD_PARQUET):  # DuckDB does not say which.
            return RunError(f"a Parquet file that the query reads is damaged: {message}")
        return UsageError(message)

    def _connect(self, sql: str) -> duckdb.DuckDBPyConnection:
        connection = duckdb.connect(config=_CONFIG)
        connection.execute("set timezone = 'UTC'; set enable_progress_bar = false")
        words = set(re.findall(r"\w+", sql.lower()))
        # A view lists its table's files, so make only those that the query could use.
        create_views(connection, self._store, words & TABLES.keys() or TABLES)
        lock_settings(connection)
        return connection


def _without_last_comment(sql: str) -> str:
    """DuckDB nests the query in another, where a semicolon before a comment is an error."""
    last = duckdb.tokenize(sql)[-1:]
    text = sql.encode()
    return text[: last[0][0]].decode() if last and text[last[0][0] :].startswith(b";") else sql
