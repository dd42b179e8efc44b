"""Batches of jobs out to the workers, and their results back, whatever happens to a worker."""

import logging
import queue
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from prefect.client.schemas.objects import State

from flightlake.errors import RunError
from flightlake.flows.runtime.task_calls import Opaque, edge_from, lake_task, result_of
from flightlake.flows.runtime.watchdog import WorkerLostError, last_job, watchdog
from flightlake.flows.runtime.workers import InThisProcess, Workers
from flightlake.lake.model_store import Pins
from flightlake.lake.store import Store
from flightlake.models.devices import CPU, on_device
from flightlake.tasks.planning.jobs import Job, OutOfMemory, Result

logger = logging.getLogger(__name__)

# A Prefect task costs about 60 ms, which a batch shares; a small one keeps progress moving.
_BATCH_JOBS, _BATCH_BYTES = 128, 256 * 2**20
# On top of the time limit, a job has as long as the slowest disk would take to deliver it.
_SLOWEST_BYTES_A_SECOND = 2**20
# Other programs can also kill a worker or use its memory, so one failure alone proves nothing.
_FAILURES_ALONE = 2
_DEATHS_BETWEEN_JOBS = 10
_POLL_S = 2


@dataclass(frozen=True)
class BatchConfig:
    """What every batch of a run shares."""

    lake: str | Path
    folder: str
    pins: Pins
    time_limit_s: float
    device: str = CPU
    # The watchdog ends the process of a job that hangs, which must never be the flow's own.
    watched: bool = True


@lake_task("analyze")
def analyze_batch(
    jobs: Opaque[list[Job]], config: Opaque[BatchConfig], trace: str
) -> Opaque[list[Result | OutOfMemory]]:
    """From bytes to tables on one worker, so that arrays never cross the network."""
    from flightlake.tasks.ingest.staging import stage_jobs  # So that the flow never loads torch.

    run, store = config.content, Store(config.content.lake)
    stage = partial(stage_jobs, jobs.content, store, run.folder, run.pins)
    with on_device(run.device):
        if not run.watched:
            return Opaque(stage())
        with watchdog(store, trace) as dog:

            def starting(number: int, job: Job) -> None:
                dog.starting(number, run.time_limit_s + job.size_bytes / _SLOWEST_BYTES_A_SECOND)

            return Opaque(stage(starting, dog.heartbeat))


@dataclass(frozen=True)
class Finished:
    """Some jobs' results, the task that made them, and how many files or flights they were."""

    results: list[Result] = field(default_factory=list)
    tasks: list[State] = field(default_factory=list)
    parts: int = 0


@dataclass(frozen=True)
class _BatchOutcome:
    finished: Finished = field(default_factory=Finished)
    # Jobs that were lost with their worker through no fault of their own.
    lost: list[Job] = field(default_factory=list)
    # Jobs that failed in a way that may or may not be their fault, and how.
    suspects: list[Job] = field(default_factory=list)
    failure: str = ""
    hung: bool = False


class FanOut:
    def __init__(self, workers: Workers, config: BatchConfig, after: Sequence[State] = ()) -> None:
        self._workers, self._after = workers, after
        self._config = replace(config, watched=not isinstance(workers, InThisProcess))
        # By the name of each batch's trace file.
        self._in_flight: dict[str, tuple[list[Job], Any]] = {}
        # The trace of each batch that has ended, and when it did.
        self._ended = queue.SimpleQueue[tuple[str, float]]()
        self._deaths_between_jobs = 0

    def run(
        self, jobs: Sequence[Job], meanwhile: Callable[[], None] = lambda: None
    ) -> Iterator[Finished]:
        """Each batch as it ends. While none does, empty ones let the caller keep time.

        `meanwhile` is called each time that the workers have all the work they can take.
        """
        slots = self._workers.slots()
        waiting, suspects = deque(_batches(jobs, slots)), list[Job]()
        while waiting or self._in_flight:
            while waiting and len(self._in_flight) < 2 * slots and self._ended.empty():
                self._submit(waiting.popleft())
            meanwhile()
            outcome = self._next_outcome() or _BatchOutcome()
            if not outcome.finished.tasks:
                slots = self._workers.slots()
            waiting.extend([outcome.lost] if outcome.lost else [])
            for parts in (job.split() for job in outcome.suspects):
                logger.warning("A job will be tried again: %s", outcome.failure)
                # An archive's members go round again one by one, to find the one at fault.
                if len(parts) > 1:
                    waiting.append(list(parts))
                else:
                    suspects += parts
            yield outcome.finished
        for job in suspects:
            yield Finished()
            yield self._alone(job)

    def _alone(self, job: Job) -> Finished:
        """With nothing else running. Only a job that fails now is held to be at fault."""
        failures = 0
        while True:
            self._submit([job])
            while (outcome := self._next_outcome()) is None:
                self._workers.slots()
            if not (outcome.lost or outcome.suspects):
                return outcome.finished
            failures += len(outcome.suspects)
            if outcome.hung or failures == _FAILURES_ALONE:
                return Finished([job.failed(outcome.failure)], list(self._after), job.parts)

    def _submit(self, batch: list[Job]) -> None:
        trace = f"{self._config.folder}/{uuid.uuid4().hex}.trace"
        arguments = Opaque(batch), Opaque(self._config), trace
        future = self._workers.submit(analyze_batch, *arguments, after=self._after)
        self._in_flight[trace] = batch, future
        future.add_done_callback(lambda _: self._ended.put((trace, time.time())))

    def _next_outcome(self) -> _BatchOutcome | None:
        """That of a batch that has ended, if one does soon."""
        try:
            trace, ended_at = self._ended.get(timeout=_POLL_S)
        except queue.Empty:
            return None
        # Dropping the future releases it. Dask runs a held one again if its worker dies later.
        batch, future = self._in_flight.pop(trace)
        try:
            state = self._workers.state_of(future)
            staged: list[Result | OutOfMemory] = result_of(state).content
        except WorkerLostError:
            return self._after_death(batch, trace, ended_at)
        except CancelledError:
            raise RunError("the Dask scheduler dropped the work; run it again") from None
        self._deaths_between_jobs = 0
        suspects = [each.job for each in staged if isinstance(each, OutOfMemory)]
        results = [each for each in staged if not isinstance(each, OutOfMemory)]
        parts = sum(job.parts for job in batch) - sum(job.parts for job in suspects)
        failure = "it ran out of memory; backfill it with more, or split the file"
        return _BatchOutcome(Finished(results, [edge_from(state)], parts), [], suspects, failure)

    def _after_death(self, batch: list[Job], trace: str, died_at: float) -> _BatchOutcome:
        at, hung = last_job(Store(self._config.lake), trace, died_at)
        if at is None:
            self._deaths_between_jobs += 1
            if self._deaths_between_jobs > _DEATHS_BETWEEN_JOBS * max(len(self._in_flight), 1):
                raise RunError("workers keep dying before they read a file; give them more memory")
            return _BatchOutcome(lost=batch)
        failure = "it crashed the worker, perhaps for lack of memory; split the file"
        if hung:
            limit = f"{self._config.time_limit_s:g} s"
            failure = f"it hung its worker for {limit}; backfill it with a longer --time-limit"
        return _BatchOutcome(Finished(), batch[:at] + batch[at + 1 :], [batch[at]], failure, hung)


def _batches(jobs: Sequence[Job], slots: int) -> Iterator[list[Job]]:
    """Smaller towards the end, so that the workers finish together."""
    batch: list[Job] = []
    size, left, fewest = 0, len(jobs), min(4, len(jobs) / slots)
    for job in jobs:
        batch.append(job)
        size += job.size_bytes
        most = min(_BATCH_JOBS, max(left / (2 * slots), fewest))
        if len(batch) >= most or size >= _BATCH_BYTES or job.parts > 1:
            yield batch
            batch, size, left = [], 0, left - len(batch)
    if batch:
        yield batch
