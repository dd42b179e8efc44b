"""What a worker hands to a commit: small tables in memory, bulky ones already on disk."""

from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa

from flightlake.lake import rows
from flightlake.lake.rows import Row
from flightlake.lake.schema import TABLES
from flightlake.lake.store import UNDATED, Store


@dataclass(frozen=True)
class StagedFlight:
    row: Row
    # By table name.
    small: dict[str, pa.Table]
    staged: dict[str, str]


@dataclass(frozen=True)
class StagedFile:
    row: Row
    flights: list[StagedFlight]


def month_of(flight: Row) -> str:
    instant = flight["takeoff_time"] or flight["start_time"]
    return f"{instant:%Y-%m}" if instant else UNDATED


def stage_flight(store: Store, folder: str, tables: Mapping[str, pa.Table]) -> StagedFlight:
    return StagedFlight(
        row=tables["flights"].to_pylist()[0],
        small={name: each for name, each in tables.items() if TABLES[name].layout == "month"},
        staged={
            name: store.stage(folder, rows.to_parquet(each))
            for name, each in tables.items()
            if TABLES[name].layout == "flight" and len(each)
        },
    )
