"""Rows and columns as Arrow tables of the declared schema, and their Parquet bytes."""

import io
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from flightlake.lake import format1
from flightlake.lake.schema import TABLES, Column
from flightlake.numerics.nulls import with_nulls

Row = dict[str, Any]

_CHUNK_ROWS = 2**16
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


@cache
def _empty(table: str) -> pa.Table:
    return arrow_schema(table).empty_table()


@cache
def _row_type(table: str) -> pa.StructType:
    return pa.struct(arrow_schema(table))


@cache
def _names(table: str) -> frozenset[str]:
    return frozenset(arrow_schema(table).names)


def _require_declared(table: str, names: set[str]) -> None:
    if undeclared := names - _names(table):
        raise KeyError(f"{table} declares no column {min(undeclared)}")


def from_columns(table: str, columns: Mapping[str, Any], **same: str) -> pa.Table:
    """NaN becomes null, as does each column not given. `same` columns hold one text throughout."""
    _require_declared(table, {*columns, *same})
    if not (length := len(next(iter(columns.values()), ()))):
        return _empty(table)
    schema, repeated = arrow_schema(table), dict[Any, pa.Array | pa.ChunkedArray]()

    def array(column: Column) -> pa.Array | pa.ChunkedArray:
        values, kind = columns.get(column.name), _TYPES[column.kind]
        if isinstance(values, np.ndarray) and column.kind.startswith("float"):
            return with_nulls(values, kind)
        if values is not None:
            return pa.array(values, kind, from_pandas=True, safe=False)
        if (key := (same.get(column.name), column.kind)) not in repeated:
            repeated[key] = _repeated(key[0], kind, length)
        return repeated[key]

    return pa.Table.from_arrays(list(map(array, TABLES[table].columns)), schema=schema)


def _repeated(text: str | None, kind: pa.DataType, length: int) -> pa.Array | pa.ChunkedArray:
    """A long column is one short array over and over, and so takes no memory of its own."""
    rows = min(length, _CHUNK_ROWS)
    chunk = pa.nulls(rows, kind) if text is None else pa.repeat(pa.scalar(text, kind), rows)
    if length <= _CHUNK_ROWS:
        return chunk
    return pa.chunked_array(chunk[: length - at] for at in range(0, length, _CHUNK_ROWS))


def from_rows(table: str, rows: Sequence[Row], **same: str) -> pa.Table:
    """As `from_columns`."""
    _require_declared(table, set(same).union(*rows))
    if not rows:
        return _empty(table)
    whole = pa.array([same | row for row in rows], _row_type(table), from_pandas=True)
    return pa.Table.from_batches([pa.RecordBatch.from_struct_array(whole)])


def empty_row(table: str) -> Row:
    return dict.fromkeys(arrow_schema(table).names)


def to_parquet(rows: pa.Table) -> pa.Buffer:
    # Arrow's own buffer grows by copying itself, and so takes three times the file's size.
    sink = io.BytesIO()
    text = [field.name for field in rows.schema if field.type == pa.string()]
    # Zstandard's files are a fifth smaller, and take twice as long to write.
    pq.write_table(rows, sink, compression="snappy", use_dictionary=text, store_schema=False)
    return pa.py_buffer(sink.getbuffer())


def from_parquet(table: str, data: bytes | None, columns: list[str] | None = None) -> pa.Table:
    """The rows in a file's bytes; none where there is no file."""
    if data is None:
        return _empty(table).select(columns) if columns else _empty(table)
    return pq.ParquetFile(pa.BufferReader(data)).read(columns, use_threads=False)


def from_format1(table: str, old: pa.Table, columns: list[str] | None = None) -> pa.Table:
    """Rows of a format 1 lake, with today's columns."""
    fields = [arrow_schema(table).field(name) for name in columns or arrow_schema(table).names]
    arrays = [
        old[field.name]
        if field.name in old.column_names
        else pa.repeat(pa.scalar(format1.FILLED.get(field.name), field.type), len(old))
        for field in fields
    ]
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def zero_times(flights: pa.Table) -> pa.Table:
    """Each flight's id, and the instant at which its `time_s` is zero."""
    zero = pc.subtract(flights["start_time"], _microseconds(flights["start_s"]))
    return pa.table({"flight_id": flights["flight_id"], "zero": zero})


def with_utc_time(table: str, rows: pa.Table, zeros: pa.Table) -> pa.Table:
    """The rows with `utc_time` filled in, if the table has it. `zeros` is from `zero_times`."""
    if (at := rows.schema.get_field_index("utc_time")) < 0 or not len(rows):
        return rows
    if len(zeros) == 1:
        zero = zeros["zero"][0]
    else:
        flights = pc.index_in(rows["flight_id"], zeros["flight_id"].combine_chunks())
        zero = zeros["zero"].take(flights)
    instants = pc.add(zero, _microseconds(rows[TABLES[table].order[-1]]))
    return rows.set_column(at, "utc_time", instants)


def with_utc_times(tables: Mapping[str, pa.Table]) -> dict[str, pa.Table]:
    """One flight's tables, with `utc_time` filled in."""
    zeros = zero_times(tables["flights"])
    return {name: with_utc_time(name, rows, zeros) for name, rows in tables.items()}


def _microseconds(seconds: pa.ChunkedArray) -> pa.Array:
    return pa.array(np.rint(seconds.to_numpy() * 1e6).astype("m8[us]"))


def among(table: pa.Table, column: str, values: Collection[str | None]) -> pa.Array:
    return pc.is_in(table[column], pa.array(list(values), pa.string()), skip_nulls=True)


def without(table: pa.Table, column: str, values: Collection[str]) -> pa.Table:
    return table.filter(pc.invert(among(table, column, values))) if values else table
