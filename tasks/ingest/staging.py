"""A worker's part in a run: each job, from bytes to staged tables."""

import traceback
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from flightlake.errors import RunError, bug_report, is_out_of_memory
from flightlake.lake.damage import DamagedFileError
from flightlake.lake.file_row import FileRow
from flightlake.lake.model_store import Pins
from flightlake.lake.staging import StagedFile, StagedFlight, stage_flight
from flightlake.lake.store import Store
from flightlake.storage.locations import look_at
from flightlake.storage.retry import retry
from flightlake.tasks.analysis.pipeline import Tables
from flightlake.tasks.ingest.read_file import read_file
from flightlake.tasks.ingest.refresh import refresh_flight
from flightlake.tasks.planning.jobs import (
    Job,
    OutOfMemory,
    ReadJob,
    Refreshed,
    RefreshJob,
    Result,
    mark_unreadable,
)


def stage_jobs(
    jobs: Iterable[Job | FileRow],
    lake: str | Path | Store,
    folder: str,
    pins: Pins,
    starting: Callable[[int, Job], None] = lambda number, job: None,
    alive: Callable[[], None] = lambda: None,
) -> list[Result | OutOfMemory]:
    """`alive` is called after each flight and each member, to show that nothing has hung."""
    store = lake if isinstance(lake, Store) else Store(lake)

    def stage(tables: Tables) -> StagedFlight:
        alive()
        return stage_flight(store, folder, tables)

    def read(job: ReadJob) -> list[Result | OutOfMemory]:
        staged: list[Result | OutOfMemory] = []
        for each in read_file(job, pins, stage):
            alive()
            staged.append(
                StagedFile(each.row, each.flights, job.dates, job.grown_from, each.traceback)
            )
        if look_at(job.location).stamp[:2] != job.file.stamp[:2]:
            return [StagedFile(job.file.mark_still_copying())]
        return staged

    def refresh(job: RefreshJob) -> list[Result | OutOfMemory]:
        flight = replace(stage(refresh_flight(job, store, pins)), rules_only=job.rules_only)
        parts = (job.flight, *job.later_parts) if job.later_parts else ()
        return [Refreshed(job.flight["flight_id"], flight, parts=parts)]

    def results(number: int, job: Job | FileRow) -> list[Result | OutOfMemory]:
        if isinstance(job, FileRow):
            return [StagedFile(job)]
        starting(number, job)
        try:
            return retry(read, job) if isinstance(job, ReadJob) else retry(refresh, job)
        except DamagedFileError as error:  # As of one flight's signals, which stops no other.
            if isinstance(job, ReadJob):
                raise
            return [job.failed(str(error))]
        except RunError:
            raise
        except Exception as error:  # One job must not stop the others.
            return [_failure(job, error)]

    with store.writing_in_background():
        return [each for number, job in enumerate(jobs) for each in results(number, job)]


def _failure(job: Job, error: Exception) -> Result | OutOfMemory:
    if is_out_of_memory(error):
        return OutOfMemory(job)
    if not isinstance(error, OSError):
        return job.failed(bug_report(error), "".join(traceback.format_exception(error)))
    if isinstance(job, ReadJob):
        return StagedFile(mark_unreadable(job.file, error))
    return job.failed(f"it could not be refreshed ({error.strerror or error})")
