"""What a backfill reads from source, and what it analyses again from the lake's own signals."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from flightlake.errors import UsageError
from flightlake.lake.archives import ARCHIVES
from flightlake.lake.dates import Dates, month_of
from flightlake.lake.file_row import FileInfo, FileRow, Status
from flightlake.lake.model_store import Pins
from flightlake.lake.rows import among
from flightlake.lake.store import Store
from flightlake.lake.tables import Tables
from flightlake.profile import Profile
from flightlake.storage.locations import Listed, absolute, lineage, look_at, on_disk, shown
from flightlake.tasks.planning.decide import BACKFILL, Action, decide
from flightlake.tasks.planning.files import Found, Paths, as_list, file_of, find_jobs, job_for
from flightlake.tasks.planning.history import LakeHistory
from flightlake.tasks.planning.jobs import ReadJob, RefreshJob, RefreshPlan
from flightlake.tasks.planning.plan import Plan, plan_files
from flightlake.tasks.planning.profiles import Profiles
from flightlake.tasks.planning.stale_flights import stale_flights
from flightlake.tasks.planning.staleness import StalenessCheck


class BackfillPlanner:
    """`profile` and `layout` apply to the archive, or to the whole lake if none is named."""

    def __init__(
        self,
        archive: Paths,
        lake: str | Path,
        dates: Dates,
        profile: str | Path | Profile | None,
        layout: str | Path | None,
    ) -> None:
        if not (given := as_list(archive)):
            Store(lake).require()  # With nothing to read, a missing lake is a mistake.
        self._found, self._dates = find_jobs(given, profile, layout), dates
        self._given = profile, layout, {shown(absolute(each)) for each in given} or None

    def files(self, tables: Tables, pins: Pins) -> Plan:
        """The archive's files, and those elsewhere that are due and are still there."""
        check = StalenessCheck(pins, *self._given)
        history = LakeHistory(tables, check, self._dates, refreshes_rules=True)
        named = {file_of(each).path: _as_before(each, history, check) for each in self._found}
        others = (row for path, row in history.rows.items() if path not in named)
        elsewhere = filter(None, (_if_due(row, history, check) for row in others))
        return plan_files([*named.values(), *elsewhere], history, BACKFILL)

    def refreshes(self, tables: Tables, pins: Pins, awaited: Collection[str]) -> RefreshPlan:
        """The stale flights, but for those whose own bytes are in a file yet to be read."""
        files = tables.read("files", ["path", "hash", "status", "format"]).to_pylist()
        statuses = {(row["path"], row["hash"]): row["status"] for row in files}
        plan, stale, months, awaited = RefreshPlan(), {}, set(), set(awaited)
        # In a bucket, what lies below a plain file's path has nothing to do with that file.
        holders = awaited - {row["path"] for row in files if row["format"] not in ARCHIVES}
        check = StalenessCheck(pins, *self._given)
        for flight, staleness in stale_flights(tables, check, self._dates):
            path = flight["path"]
            status = statuses.get((path, flight["file_hash"]))
            if status and (path in awaited or (holders and not holders.isdisjoint(lineage(path)))):
                continue
            if isinstance(staleness, str):
                plan.deferred[path] = staleness
                continue
            if staleness.for_source and status != Status.REJECTED:  # That one says why not.
                plan.need_source[path] += 1
            if staleness.for_signals:
                stale[flight["flight_id"]] = staleness
                months.add(month_of(flight))
        flights = tables.read("flights", months=months)
        for flight in flights.filter(among(flights, "flight_id", stale)).to_pylist():
            staleness = stale[flight["flight_id"]]
            plan.jobs.append(RefreshJob(flight | staleness.changes, staleness.for_signals))
        return plan


def _as_before(found: Found, history: LakeHistory, check: StalenessCheck) -> Found:
    """A file that was read with `--profile` keeps to it, until another is named."""
    row = history.rows.get(file_of(found).path)
    if isinstance(found, ReadJob) and row and row.hash and row.status != Status.REJECTED:
        if (profiles := _profiles(row, check)) is None:
            history.without_profile.add(row.path)
        elif profiles.origin.named or profiles.origin.layout:
            found = job_for(_as_listed(found.file), profiles)
    return replace(found, dates=history.dates) if isinstance(found, ReadJob) else found


def _if_due(row: FileRow, history: LakeHistory, check: StalenessCheck) -> Found | None:
    """A file outside the archive. It is looked at only if its row shows a reason to read it."""
    member = history.archives.holding(row.path)
    unwanted = row.left_out and row.status == Status.IGNORED
    if member or unwanted or (profiles := _profiles(row, check)) is None:
        return None
    # Nobody asked for the dates that were left out of such a file, so they stay out.
    left_out = history.left_out.get(row.path, frozenset()) - history.days.get(row.path, frozenset())
    dates = replace(history.dates, but=left_out) if left_out else history.dates
    as_stored = file_of(job_for(_as_listed(row), profiles))
    decision = decide(as_stored, history.of(row.path), BACKFILL, dates, same_bytes=True)
    if decision.action is not Action.READ:
        return None
    try:
        listed = look_at(on_disk(row.path))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        listed = Listed(row.path, error=error)
    found = job_for(listed, profiles) if listed.kind == "file" else None
    return replace(found, dates=dates) if isinstance(found, ReadJob) else found


def _profiles(row: FileRow, check: StalenessCheck) -> Profiles | None:
    with suppress(UsageError):  # Its flights say what is wrong.
        return check.profiles(row.path, row.profile_from)
    return None


def _as_listed(file: FileInfo) -> Listed:
    return Listed(on_disk(file.path), *file.stamp)
