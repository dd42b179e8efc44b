"""A worker's share of a run: a batch of files, from bytes to staged tables."""

from collections.abc import Iterable
from pathlib import Path

from flightlake.lake.staging import StagedFile, stage_flight
from flightlake.lake.store import Store
from flightlake.tasks.analysis import analyze_file
from flightlake.tasks.files import Job
from flightlake.tasks.pinned import load_models


def stage_jobs(jobs: Iterable[Job], lake: Path, folder: str) -> list[StagedFile]:
    store, models = Store(lake), load_models()
    outcomes = (analyze_file(job, models) for job in jobs)
    return [
        StagedFile(outcome.row, [stage_flight(store, folder, each) for each in outcome.flights])
        for outcome in outcomes
    ]
