"""Batches of files out to the workers, and their results into the lake."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from distributed import KilledWorker
from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture

from flightlake.flows.flow_run import Sealed
from flightlake.lake.commit import Writer
from flightlake.lake.model_store import ModelStore, Pins
from flightlake.lake.staging import StagedFile
from flightlake.tasks.files import Job

# A Prefect task costs about 60 ms, which a batch shares; a small one keeps progress moving.
_BATCH_FILES, _BATCH_BYTES = 16, 64 * 2**20
_COMMIT_EVERY_S = 10


@task(name="analyze files", cache_policy=NO_CACHE, persist_result=False)
def analyze_batch(
    jobs: Sealed[list[Job]], lake: Path, folder: str, pins: Sealed[Pins]
) -> list[StagedFile]:
    """From bytes to tables on one worker, so that arrays never cross the network."""
    from flightlake.tasks.staging import stage_jobs  # Here, so that the driver never loads torch.

    return stage_jobs(jobs.content, lake, folder, pins.content)


def ingest(
    jobs: Sequence[Job], writer: Writer, workers: int, progress: Callable[[int], None]
) -> None:
    """Analyse every job and commit as results come. Call it inside a flow."""
    staged: list[StagedFile] = []
    done, committed = 0, time.monotonic()
    for results in _results(jobs, writer, workers):
        staged += results
        done += len(results)
        progress(done)
        if time.monotonic() - committed > _COMMIT_EVERY_S:
            writer.commit(staged)
            staged, committed = [], time.monotonic()
    if staged:
        writer.commit(staged)


def _results(jobs: Sequence[Job], writer: Writer, workers: int) -> Iterator[list[StagedFile]]:
    pins = Sealed(ModelStore(writer.store.root).pins())

    def submit(batch: list[Job]) -> PrefectFuture[list[StagedFile]]:
        return analyze_batch.submit(Sealed(batch), writer.store.root, writer.folder, pins)

    waiting = deque(_batches(jobs, workers))
    in_flight: deque[tuple[list[Job], PrefectFuture[list[StagedFile]]]] = deque()
    suspects: list[Job] = []
    while waiting or in_flight:
        while waiting and len(in_flight) < 3 * workers:
            in_flight.append((waiting[0], submit(waiting.popleft())))
        # Popping releases the future; a held one is run again if its worker dies later.
        batch, future = in_flight.popleft()
        try:
            yield future.result()
        except KilledWorker:
            suspects += batch

    # A dying worker takes innocent files with it, so each is tried alone before it is blamed.
    for job in suspects:
        try:
            yield submit([job]).result()
        except KilledWorker:
            reason = "reading it crashed the worker, perhaps for lack of memory; split the file"
            yield [StagedFile(job.ended("rejected", reason).row, [])]


def _batches(jobs: Sequence[Job], workers: int) -> Iterator[list[Job]]:
    most = min(_BATCH_FILES, -(-len(jobs) // (2 * workers)))
    batch: list[Job] = []
    size = 0
    for job in jobs:
        batch.append(job)
        size += job.row.get("size_bytes", 0)
        if len(batch) >= most or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
