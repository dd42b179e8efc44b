"""The `nightly` flow."""

from pathlib import Path

from flightlake.errors import UsageError
from flightlake.flows.runtime.lake_flow import lake_flow
from flightlake.flows.runtime.options import RunOptions
from flightlake.flows.runtime.run_context import open_run
from flightlake.flows.steps import analyze, commit, notify, plan, proximity, summarize
from flightlake.lake.summary import Summary
from flightlake.models.devices import CPU
from flightlake.profile import Profile
from flightlake.settings import SETTLE_S, TIME_LIMIT_S
from flightlake.storage.locations import absolute
from flightlake.tasks.planning.decide import NIGHTLY
from flightlake.tasks.planning.files import Paths, as_list, find_jobs
from flightlake.tasks.planning.history import LakeHistory
from flightlake.tasks.planning.plan import Plan, plan_files


@lake_flow
def nightly(
    inboxes: Paths,
    lake: str | Path = "lake",
    *,
    profile: str | Path | Profile | None = None,
    layout: str | Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    settle_s: float = SETTLE_S,
    time_limit_s: float = TIME_LIMIT_S,
    device: str = CPU,
) -> Summary:
    """Read what is new or changed in the inboxes, whatever its date, and sum that up."""
    options = RunOptions(workers, scheduler, device, time_limit_s, settle_s)
    given = require_inboxes(inboxes)
    with open_run("nightly", lake, options) as run:

        def due() -> Plan:
            # One unmounted inbox must not hold up the others.
            found = find_jobs(given, profile, layout, missing_ok=True)
            return plan_files(found, LakeHistory(run.writer), NIGHTLY)

        for files in plan(run, due):
            for staged in analyze(run, files):
                commit(run, staged)
        proximity(run)
        notify(run)
        return summarize(run)


def require_inboxes(inboxes: Paths) -> list[str]:
    if not (given := as_list(inboxes)):
        raise UsageError('name an inbox, or put inboxes = ["/path/to/logs"] in flightlake.toml')
    return list(map(absolute, given))
