"""What a backfill would do, without doing it."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from flightlake.lake.dates import Dates
from flightlake.lake.model_store import ModelStore
from flightlake.lake.store import Store
from flightlake.lake.tables import Tables
from flightlake.profile import Profile
from flightlake.tasks.planning.backfill import BackfillPlanner
from flightlake.tasks.planning.copying import without_files_being_copied
from flightlake.tasks.planning.decide import CHANGED
from flightlake.tasks.planning.files import Paths


@dataclass(frozen=True)
class BackfillPlan:
    """What a backfill would do. Each is by path or flight id, with the reason."""

    read: dict[str, str]
    refresh: dict[str, str]
    deferred: dict[str, str]
    need_source: Counter[str]
    unchanged: int


def plan_backfill(
    archive: Paths = (),
    lake: str | Path = "lake",
    *,
    first: date | None = None,
    last: date | None = None,
    profile: str | Path | Profile | None = None,
    layout: str | Path | None = None,
) -> BackfillPlan:
    """A dry run. It writes nothing, and neither makes nor upgrades a lake."""
    planner = BackfillPlanner(archive, lake, Dates(first, last), profile, layout)
    tables, pins = Tables(Store(lake), folder=""), ModelStore(lake).pins()
    tables.store.exists()  # One of a newer format is refused.
    plan = without_files_being_copied(planner.files(tables, pins), settle_s=0)
    deferred = {row.path: row.reason or "" for row in plan.left_for_later}
    # An overwritten file no longer has its old flights, and a grown one does.
    changed = (job for job in plan.jobs if plan.reasons[job.file.path] == CHANGED)
    overwritten = {job.file.path for job in changed if not job.grown_from}
    refreshes = planner.refreshes(tables, pins, (plan.reasons.keys() - overwritten) | set(deferred))
    causes = {job.flight["flight_id"]: " and ".join(job.causes) for job in refreshes.jobs}
    return BackfillPlan(
        plan.reasons, causes, deferred | refreshes.deferred, refreshes.need_source, plan.unchanged
    )
