"""What a run would make of one file, by the run's own code."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from flightlake.channels import CHANNELS
from flightlake.lake import Lake
from flightlake.lake.file_row import FileRow, Status
from flightlake.lake.model_store import Pins
from flightlake.lake.rows import Row
from flightlake.lake.store import Store
from flightlake.profile import Profile
from flightlake.tasks.analysis.pipeline import Tables
from flightlake.tasks.ingest.read_file import FileOutcome, read_file
from flightlake.tasks.planning.files import find_jobs, require_one_file


@dataclass(frozen=True)
class FlightSummary:
    # Its row in `flights`.
    row: Row
    maneuvers: Counter[str]
    alerts: Counter[str]
    # The least and the greatest value of each channel that it has.
    ranges: dict[str, tuple[float, float]]

    @property
    def repairs(self) -> Counter[str]:
        return Counter(json.loads(self.row["repairs"]))


Inspection = FileOutcome[FlightSummary]


def inspect_file(
    file: Path, profile: Path | Profile | None, layout: Path | None, lake: str | Path
) -> Iterator[Inspection]:
    """The file, after each of its members if it is an archive. `lake` need not exist."""
    require_one_file(file)
    pins = Lake(lake).models.pins() if Store(lake).exists() else Pins({})
    (job,) = find_jobs([file], profile, layout)
    if isinstance(job, FileRow):
        yield FileOutcome(job, [])
    else:
        yield from read_file(job, pins, _summarize)


def is_rejected(found: Inspection) -> bool:
    return found.row.status == Status.REJECTED


def _summarize(tables: Tables) -> FlightSummary:
    def alerting(rows: pa.Table, column: str) -> list[str]:
        return list(rows.filter(rows["alert"])[column].to_pylist())

    extremes = {name: pc.min_max(tables["signals"][name]).as_py() for name in CHANNELS}
    return FlightSummary(
        tables["flights"].to_pylist()[0],
        Counter(tables["maneuvers"]["maneuver"].to_pylist()),
        Counter(alerting(tables["events"], "event") + alerting(tables["states"], "state")),
        {name: (e["min"], e["max"]) for name, e in extremes.items() if e["min"] is not None},
    )
