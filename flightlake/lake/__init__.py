"""The Parquet lake. Reading it needs only DuckDB; `commit` writes it."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from flightlake.lake.reader import Lake

__all__ = ["Lake"]


def __getattr__(name: str) -> Any:
    # Writing needs no DuckDB, so a worker or `--help` does not wait for it.
    if name == "Lake":
        from flightlake.lake.reader import Lake

        return Lake
    raise AttributeError(name)
