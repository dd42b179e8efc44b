"""Rows and columns as Arrow tables of the declared schema, and their Parquet bytes."""

from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from flightlake.lake.schema import TABLES

Row = dict[str, Any]

_TYPES = {
    "text": pa.string(),
    "int": pa.int64(),
    "float": pa.float64(),
    "float32": pa.float32(),
    "bool": pa.bool_(),
    "time": pa.timestamp("us", "UTC"),
}


@cache
def arrow_schema(table: str) -> pa.Schema:
    return pa.schema([(column.name, _TYPES[column.kind]) for column in TABLES[table].columns])


def from_columns(table: str, columns: Mapping[str, Any], **same: str) -> pa.Table:
    """NaN becomes null, as does each column not given. `same` columns hold one text throughout."""
    schema = arrow_schema(table)
    if undeclared := (columns.keys() | same.keys()) - set(schema.names):
        raise KeyError(f"{table} declares no column {min(undeclared)}")
    length = len(next(iter(columns.values()), ()))

    def array(name: str, kind: pa.DataType) -> pa.Array:
        if name in columns:
            return pa.array(columns[name], kind, from_pandas=True, safe=False)
        if name in same:
            return pa.repeat(pa.scalar(same[name], kind), length)
        return pa.nulls(length, kind)

    return pa.Table.from_arrays(list(map(array, schema.names, schema.types)), schema=schema)


def from_rows(table: str, rows: Sequence[Row], **same: str) -> pa.Table:
    names = {name for row in rows for name in row}
    return from_columns(table, {name: [row.get(name) for row in rows] for name in names}, **same)


def to_parquet(rows: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    text = [field.name for field in rows.schema if field.type == pa.string()]
    pq.write_table(rows, sink, compression="zstd", use_dictionary=text)
    return sink.getvalue()


def from_parquet(table: str, data: bytes | None, columns: list[str] | None = None) -> pa.Table:
    """The rows in a file's bytes; none where there is no file."""
    if data is None:
        empty = arrow_schema(table).empty_table()
        return empty.select(columns) if columns else empty
    return pq.ParquetFile(pa.BufferReader(data)).read(columns, use_threads=False)


def among(table: pa.Table, column: str, values: Collection[str | None]) -> pa.Array:
    return pc.is_in(table[column], pa.array(list(values), pa.string()), skip_nulls=True)


def without(table: pa.Table, column: str, values: Collection[str]) -> pa.Table:
    return table.filter(pc.invert(among(table, column, values)))
