"""What a worker hands to a commit: small tables in memory, bulky ones already written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from flightlake.lake import rows
from flightlake.lake.dates import Dates
from flightlake.lake.file_row import FileRow
from flightlake.lake.rows import Row
from flightlake.lake.schema import KEPT_BY_FLIGHT, KEPT_BY_MONTH
from flightlake.lake.store import Store


@dataclass(frozen=True)
class StagedFlight:
    row: Row
    # By table name. Pickling a table takes it column by column, so these travel as Arrow's bytes.
    packed: dict[str, bytes]
    staged: dict[str, str]
    # The tables kept by flight that a refresh has not made again. Their files stay as they are.
    spared: frozenset[str] = frozenset()
    # Only its rules were evaluated again, so its stored proximity events still hold.
    rules_only: bool = False

    def small(self, table: str) -> pa.Table:
        if not self.packed[table]:
            return rows.from_rows(table, [])
        batch = pa.ipc.read_record_batch(self.packed[table], rows.arrow_schema(table))
        return pa.Table.from_batches([batch])


@dataclass(frozen=True)
class StagedFile:
    row: FileRow
    flights: Sequence[StagedFlight] = ()
    # Its flights on other dates were not analysed.
    dates: Dates = field(default_factory=Dates)
    # The hash of an earlier, shorter state of the same file.
    grown_from: str | None = None
    # Of a bug that the file met, for the run's log.
    traceback: str | None = None


def stage_flight(store: Store, folder: str, tables: Mapping[str, pa.Table]) -> StagedFlight:
    bulky = [name for name, each in tables.items() if name in KEPT_BY_FLIGHT and len(each)]
    return StagedFlight(
        spared=frozenset(KEPT_BY_FLIGHT).difference(tables),
        row=tables["flights"].to_pylist()[0],
        packed={name: _packed(each) for name, each in tables.items() if name in KEPT_BY_MONTH},
        staged={name: store.stage(folder, rows.to_parquet(tables[name])) for name in bulky},
    )


def _packed(table: pa.Table) -> bytes:
    return table.combine_chunks().to_batches()[0].serialize().to_pybytes() if table else b""
