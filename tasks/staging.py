"""A worker's share of a run: a batch of files, from bytes to staged tables."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from flightlake.lake.model_store import Pins
from flightlake.lake.staging import StagedFile, stage_flight
from flightlake.lake.store import Store
from flightlake.tasks.files import Job
from flightlake.tasks.intake import analyze_file


def stage_jobs(jobs: Iterable[Job], lake: Path, folder: str, pins: Pins) -> list[StagedFile]:
    stage = partial(stage_flight, Store(lake), folder)
    return [
        StagedFile(outcome.row, outcome.flights)
        for job in jobs
        for outcome in analyze_file(job, pins, stage)
    ]
