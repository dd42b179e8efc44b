"""The lake's tables as DuckDB views."""

import re
from collections.abc import Iterable
from pathlib import Path

import duckdb

from flightlake.lake import format1
from flightlake.lake.schema import TABLES, Table
from flightlake.lake.store import Store, table_file

_TYPES = {
    "text": "varchar",
    "int": "bigint",
    "float": "double",
    "float32": "float",
    "bool": "boolean",
    "time": "timestamptz",
}
# Null for undated flights, so that they are in no range of months. DuckDB still skips the files
# of other months. Its own hive partitioning would also take columns from folders above the lake.
_MONTH = r"nullif(regexp_extract(filename, 'month=(\d{4}-\d\d)/[^/]*$', 1), '') as month"


def create_views(connection: duckdb.DuckDBPyConnection, store: Store, names: Iterable[str]) -> None:
    root, is_outdated = _root(connection, store), store.is_outdated()
    for table in map(TABLES.__getitem__, names):
        pattern = literal(root + table_file(table.name, "*", "*"))
        files = f"{pattern}, hive_partitioning = false"
        source = f"read_parquet({files})"
        if is_outdated:
            source = _as_if_upgraded(connection, store, table, files)
        columns = [identifier(column.name) for column in table.columns]
        columns += [] if table.layout == "whole" else [_MONTH]
        connection.execute(f"create view {table.name} as select {', '.join(columns)} from {source}")


def file_named_in(message: str, store: Store) -> str | None:
    """The file of a table that a message of DuckDB's quotes, by its name in the lake."""
    root = re.escape(f"{store.root}/") if isinstance(store.root, Path) else r"(?:\w+://)?"
    quoted = re.search(rf"'{root}((?:{'|'.join(TABLES)})/[^']*\.parquet)'", message)
    return quoted[1] if quoted else None


def _root(connection: duckdb.DuckDBPyConnection, store: Store) -> str:
    """The start of a glob for the lake's files, in which its own path stays plain text."""
    if isinstance(store.root, Path):
        return "".join(f"[{c}]" if c in "[*?" else c for c in f"{store.root}/")
    from flightlake.lake.bucket_files import PREFIX, BucketFiles

    connection.register_filesystem(BucketFiles(store))
    return PREFIX


def _as_if_upgraded(
    connection: duckdb.DuckDBPyConnection, store: Store, table: Table, files: str
) -> str:
    """For a format 1 lake that this user cannot write to. An upgrade may be half done."""
    source = f"read_parquet({files}, union_by_name = true, filename = true)"
    if not store.has_table(table.name):
        source = "(select '' as filename limit 0)"
    stored = connection.sql(f"from {source}").columns
    added = (
        f"{format1.FILLED.get(column.name, 'null')}::{_TYPES[column.kind]} "
        f"as {identifier(column.name)}"
        for column in table.columns
        if column.name not in stored
    )
    return f"(select {', '.join(['*', *added])} from {source})"


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
