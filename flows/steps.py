"""The steps of the flows that fill the lake: plan, analyze, commit, proximity and notify."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import cast

from prefect.artifacts import create_markdown_artifact
from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.states import Failed

from flightlake.flows.runtime.events import emit_news
from flightlake.flows.runtime.fan_out import BatchConfig, FanOut
from flightlake.flows.runtime.interrupts import ctrl_c_deferred
from flightlake.flows.runtime.lake_flow import IncompleteRunError
from flightlake.flows.runtime.run_context import RunContext
from flightlake.flows.runtime.task_calls import Opaque, lake_task
from flightlake.flows.runtime.workers import Needs, Workers
from flightlake.imports import import_and_freeze
from flightlake.lake.file_row import FileRow, Status
from flightlake.lake.file_table import marked_to_read_again
from flightlake.lake.staging import StagedFile
from flightlake.lake.summary import Summary
from flightlake.storage.locations import is_url
from flightlake.tasks.fleet.notices import send_notices
from flightlake.tasks.planning.archives import completed_row
from flightlake.tasks.planning.copying import without_files_being_copied
from flightlake.tasks.planning.jobs import Job, ReadJob, Refreshed, RefreshPlan, Result
from flightlake.tasks.planning.joins import plan_joins
from flightlake.tasks.planning.plan import Plan
from flightlake.wording import by_reason, counted, grouped

logger = logging.getLogger(__name__)

# A worker takes seconds to start, which fewer bytes than this do not repay.
_BYTES_PER_WORKER = 100 * 2**20
_COMMIT_EVERY_S = 10
# A commit can mark a copy to be read again, and reading that can mark one more.
_FURTHER_PASSES = 2


@dataclass
class Staged:
    """Results that are ready to commit, and the tasks that made them."""

    results: list[Result] = field(default_factory=list)
    tasks: list[State] = field(default_factory=list)
    touched: Sequence[FileRow] = ()


def plan(run: RunContext, planner: Callable[[], Plan]) -> Iterator[Plan | RefreshPlan]:
    """The files that are due, and then whatever work committing those has turned up.

    That is any copy marked to be read again, and any log that was split in the air.
    """
    first: Plan = run.call(_plan, run, planner)
    run.tally.unchanged = first.unchanged
    yield first
    for _ in range(_FURTHER_PASSES if first.jobs else 0):
        if not (marked := marked_to_read_again(run.writer) - run.tally.left_for_later):
            break
        yield run.call(_plan, run, lambda marked=marked: planner().only(marked))
    if (joins := plan_joins(run.writer)).jobs:
        yield plan_refreshes(run, lambda: joins)


def plan_refreshes(run: RunContext, planner: Callable[[], RefreshPlan]) -> RefreshPlan:
    """The flights to analyse again from the lake's own signals."""
    return run.call(_plan_refreshes, run, planner)


def analyze(run: RunContext, planned: Plan | RefreshPlan) -> Iterator[Staged]:
    """A task for each batch of jobs. What they stage comes back every few seconds."""
    files = planned if isinstance(planned, Plan) else Plan()
    if not (planned.jobs or files.split_archives or files.unreadable or files.touched):
        return
    workers, plan_task = _workers_for(run, planned.jobs), run.last_tasks
    lake, options = run.writer.store.root, run.options
    config = BatchConfig(lake, run.writer.folder, run.pins, options.time_limit_s, options.device)
    ready = Staged([StagedFile(row) for row in files.unreadable], [], files.touched)
    if ready.results or ready.touched:
        ready.tasks += plan_task
    run.last_tasks, failed = [], set[str]()
    done, total, last_commit = 0, sum(job.parts for job in planned.jobs), time.monotonic()
    _log_progress(done, total)
    try:
        for batch in FanOut(workers, config, plan_task).run(planned.jobs, _import_later_steps):
            ready.results += batch.results
            ready.tasks += batch.tasks
            failed |= {each.row.path for each in batch.results if isinstance(each, StagedFile)}
            _log_progress(done := done + batch.parts, total)
            if ready.results and time.monotonic() - last_commit > _COMMIT_EVERY_S:
                due, ready = ready, Staged()
                yield due
                last_commit = time.monotonic()
    except (Exception, KeyboardInterrupt):
        if ready.results:  # What is finished is kept.
            yield ready
        raise
    if ready.results or ready.touched:
        yield ready
    # A split archive has a row among the results only if the archive itself is at fault.
    if whole := [job for job in files.split_archives if job.file.path not in failed]:
        stored = run.writer.read("files")
        yield Staged([StagedFile(completed_row(job, stored)) for job in whole])


def commit(run: RunContext, staged: Staged) -> None:
    with ctrl_c_deferred():
        run.call(_commit, run, Opaque(staged), after=staged.tasks)


def proximity(run: RunContext) -> None:
    run.call(_proximity, run)


def notify(run: RunContext) -> None:
    run.call(_notify, run)


def summarize(run: RunContext) -> Summary:
    """In a flow run that left some file, this is a failed state, so that automations hear of it."""
    summary: Summary = run.call(_summarize, run)
    if (problems := summary.problems()) and FlowRunContext.get():
        state: State = Failed(
            name="Incomplete", message=problems[0], data=IncompleteRunError(summary)
        )
        return cast(Summary, state)
    return summary


@lake_task("plan")
def _plan(run: RunContext, planner: Callable[[], Plan]) -> Plan:
    planned = planner()
    if run.options.settle_s is not None:
        planned = without_files_being_copied(planned, run.options.settle_s)
    run.tally.paths |= planned.reasons.keys()
    run.tally.add(planned.left_for_later)
    for reason, paths in by_reason(planned.reasons).items():
        logger.info("To read, %s (%s): %s", counted(len(paths), "file"), reason, grouped(paths))
    return planned


@lake_task("plan refreshes")
def _plan_refreshes(run: RunContext, planner: Callable[[], RefreshPlan]) -> RefreshPlan:
    planned = planner()
    run.tally.deferred |= planned.deferred
    run.tally.need_source = planned.need_source
    logger.info("To refresh from the lake's own signals: %s", counted(len(planned.jobs), "flight"))
    return planned


@lake_task("commit")
def _commit(run: RunContext, staged: Opaque[Staged]) -> int:
    """Returns how many flights were staged."""
    results = staged.content.results
    files = [each for each in results if isinstance(each, StagedFile)]
    refreshes = [each for each in results if isinstance(each, Refreshed)]
    refreshed = [each.flight for each in refreshes if each.flight and not each.parts]
    if staged.content.touched:
        run.writer.commit_touched(staged.content.touched)
    run.writer.commit(files)
    run.tally.add(each.row for each in files)
    run.tally.refreshed += run.writer.commit_refreshed(refreshed) if refreshed else []
    for each in refreshes:
        if each.flight and each.parts:
            run.writer.commit_joined(each.flight, each.parts)
            run.tally.joined.add(each.flight_id)
    run.tally.deferred |= {f"flight {r.flight_id}": r.reason for r in refreshes if not r.flight}
    for result in results:
        _log_failure(result)
    flights = sum(len(each.flights) for each in files)
    flights += sum(bool(each.flight) for each in refreshes)
    logger.info("Committed %s and %s", counted(len(files), "file"), counted(flights, "flight"))
    return flights


@lake_task("proximity")
def _proximity(run: RunContext) -> int:
    from flightlake.tasks.fleet.proximity import find_proximity

    if flights := find_proximity(run.writer):
        logger.info("Compared %s with the other aircraft", counted(flights, "flight"))
    return flights


@lake_task("notify")
def _notify(run: RunContext) -> dict[str, bool]:
    command, lake = run.record.run.command, run.writer.store.root
    left = [
        f"The {command} run left {grouped(paths)} for now: {reason}"
        for reason, paths in by_reason(run.tally.deferred).items()
    ]
    run.tally.notices = send_notices(
        run.writer, run.recipients, command, left, partial(emit_news, lake)
    )
    return run.tally.notices


@lake_task("summarize")
def _summarize(run: RunContext) -> Summary:
    summary, record = run.tally.summary(run.writer), run.record.run
    record.summary, record.problems = summary.lines(), summary.problems()
    lines = [f"{name}: {text}" for name, text in record.summary.items()]
    lines += [*summary.notes(), *record.problems]
    logger.info("Summary\n%s", "\n".join(lines))
    if FlowRunContext.get():
        # Indented, it is a block of code, in which no file's name can be markup.
        markdown = "\n".join("    " + " ".join(line.splitlines()) for line in lines)
        create_markdown_artifact(
            markdown, f"flightlake-{record.command}", f"What {record.command} did"
        )
    return summary


def _workers_for(run: RunContext, jobs: Sequence[Job]) -> Workers:
    size = sum(job.size_bytes for job in jobs)
    workers = run.workers(max(1, min(len(jobs), 1 + size // _BYTES_PER_WORKER)))
    local = [job.location for job in jobs if isinstance(job, ReadJob) and not is_url(job.location)]
    some_folders = sorted({str(Path(each).parent) for each in local[:: len(local) // 20 + 1]})
    workers.check(Needs(run.writer.store.root, run.writer.folder, some_folders))
    return workers


def _import_later_steps() -> None:
    """While the workers are busy, rather than before they start or after they finish."""
    import_and_freeze("pandas", "flightlake.tasks.fleet.proximity")


def _log_progress(done: int, total: int) -> None:
    logger.debug("Analysed %d of %d", done, total, extra={"progress": (done, total)})


def _log_failure(result: Result) -> None:
    traceback = f"\n{result.traceback}" if result.traceback else ""
    if isinstance(result, Refreshed) and not result.flight:
        logger.warning("Left flight %s: %s%s", result.flight_id, result.reason, traceback)
    elif isinstance(result, StagedFile) and result.row.status in (Status.REJECTED, Status.DEFERRED):
        row = result.row
        logger.warning("%s %s: %s%s", row.status.capitalize(), row.path, row.reason, traceback)
