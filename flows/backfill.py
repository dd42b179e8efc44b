"""The `backfill` flow."""

from datetime import date
from pathlib import Path

from flightlake.flows.runtime.lake_flow import lake_flow
from flightlake.flows.runtime.options import RunOptions
from flightlake.flows.runtime.run_context import open_run
from flightlake.flows.steps import (
    analyze,
    commit,
    notify,
    plan,
    plan_refreshes,
    proximity,
    summarize,
)
from flightlake.lake.dates import Dates
from flightlake.lake.summary import Summary
from flightlake.models.devices import CPU
from flightlake.profile import Profile
from flightlake.settings import SETTLE_S, TIME_LIMIT_S
from flightlake.tasks.planning.backfill import BackfillPlanner
from flightlake.tasks.planning.files import Paths


@lake_flow
def backfill(
    archive: Paths = (),
    lake: str | Path = "lake",
    *,
    first: date | None = None,
    last: date | None = None,
    profile: str | Path | Profile | None = None,
    layout: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    settle_s: float = SETTLE_S,
    time_limit_s: float = TIME_LIMIT_S,
    device: str = CPU,
) -> Summary:
    """Read the archive's flights from `first` to `last`, and refresh the lake's stale ones.

    `profile` and `layout` apply to the archive, or to the whole lake if none is named.
    """
    options = RunOptions(workers, scheduler, device, time_limit_s, settle_s)
    planner = BackfillPlanner(archive, lake, Dates(first, last), profile, layout)
    with open_run("backfill", lake, options) as run:
        for files in plan(run, lambda: planner.files(run.writer, run.pins)):
            for staged in analyze(run, files):
                commit(run, staged)

        # What is still stale has no source file left to read.
        awaited = run.tally.left_for_later
        flights = plan_refreshes(run, lambda: planner.refreshes(run.writer, run.pins, awaited))
        for staged in analyze(run, flights):
            commit(run, staged)
        proximity(run)
        notify(run)
        return summarize(run)
