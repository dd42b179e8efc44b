"""A worker's share of a run: a batch of files, from bytes to staged tables."""

from collections.abc import Iterable
from pathlib import Path

from flightlake.lake.model_store import Pins
from flightlake.lake.staging import StagedFile, stage_flight
from flightlake.lake.store import Store
from flightlake.tasks.files import Job
from flightlake.tasks.intake import analyze_file


def stage_jobs(jobs: Iterable[Job], lake: Path, folder: str, pins: Pins) -> list[StagedFile]:
    store = Store(lake)
    outcomes = (analyze_file(job, pins) for job in jobs)
    return [
        StagedFile(outcome.row, [stage_flight(store, folder, each) for each in outcome.flights])
        for outcome in outcomes
    ]
