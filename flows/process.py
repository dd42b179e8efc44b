"""The `process` flow."""

from pathlib import Path

from flightlake.flows.runtime.lake_flow import lake_flow
from flightlake.flows.runtime.options import RunOptions
from flightlake.flows.runtime.run_context import open_run
from flightlake.flows.steps import analyze, commit, notify, plan, proximity, summarize
from flightlake.lake.summary import Summary
from flightlake.models.devices import CPU
from flightlake.profile import Profile
from flightlake.settings import TIME_LIMIT_S
from flightlake.tasks.planning.decide import PROCESS
from flightlake.tasks.planning.files import Paths, as_list, file_of, find_jobs
from flightlake.tasks.planning.history import LakeHistory
from flightlake.tasks.planning.plan import Plan, plan_files
from flightlake.tasks.planning.staleness import StalenessCheck


@lake_flow
def process(
    paths: Paths,
    lake: str | Path = "lake",
    profile: str | Path | Profile | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    *,
    layout: str | Path | None = None,
    time_limit_s: float = TIME_LIMIT_S,
    device: str = CPU,
) -> Summary:
    """Bring the lake up to date with every file at or below `paths`, and sum all of them up.

    A file is read if it is new, changed or rejected, or if its results are stale.
    """
    options = RunOptions(workers, scheduler, device, time_limit_s)
    found = find_jobs(as_list(paths), profile, layout)
    with open_run("process", lake, options) as run:
        run.tally.paths |= {file_of(each).path for each in found}

        def due() -> Plan:
            check = StalenessCheck(run.pins, profile, layout, set(run.tally.paths), offline=True)
            return plan_files(found, LakeHistory(run.writer, check), PROCESS)

        for files in plan(run, due):
            for staged in analyze(run, files):
                commit(run, staged)
        proximity(run)
        notify(run)
        return summarize(run)
