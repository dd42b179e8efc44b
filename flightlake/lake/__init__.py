"""The Parquet lake. Reading it needs only DuckDB; `commit` writes it."""

from flightlake.lake.reader import Lake

__all__ = ["Lake"]
