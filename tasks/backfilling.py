"""What a backfill reads from source, and what it analyses again from the lake's own signals."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from flightlake.dates import Dates, day_of
from flightlake.errors import UsageError
from flightlake.lake.archives import with_archives
from flightlake.lake.rows import Row, among
from flightlake.lake.staging import DEFERRED
from flightlake.lake.tables import Tables
from flightlake.locations import STAMP, Listed, lineage, look_at
from flightlake.tasks.files import Job, job_for
from flightlake.tasks.planning import Known, Plan, plan_files, stale_reading
from flightlake.tasks.profiles import Profiles
from flightlake.tasks.staleness import JUDGED_BY, Verdict, Yardstick


@dataclass(frozen=True)
class Refresh:
    """A flight to analyse again. Like a file's job, it ends with a status."""

    flight: Row
    causes: tuple[str, ...]
    row: Row

    def ended(self, status: str, reason: str) -> "Refresh":
        return replace(self, row=self.row | {"status": status, "reason": reason})

    def unreadable(self, error: OSError) -> "Refresh":
        return self.ended(DEFERRED, f"it could not be refreshed ({error.strerror or error})")


@dataclass
class Refreshes:
    due: list[Refresh] = field(default_factory=list)
    # Flights by the path that a changed channel mapping needs.
    need_source: Counter[str] = field(default_factory=Counter)
    # Why a path's profile cannot be read.
    deferred: dict[str, str] = field(default_factory=dict)


def stale_flights(
    tables: Tables, yardstick: Yardstick, dates: Dates
) -> Iterator[tuple[Row, Verdict | str]]:
    """Each stale flight on these dates, with its verdict or why there can be none."""
    columns = ["flight_id", "file_hash", "takeoff_time", "start_time", *JUDGED_BY]
    for flight in tables.read("flights", columns).to_pylist():
        if day_of(flight) in dates:
            try:
                verdict = yardstick.verdict(flight)
            except (UsageError, OSError) as error:
                yield flight, str(error)
            else:
                if verdict.causes or verdict.needs_source:
                    yield flight, verdict


def holding_stale(tables: Tables, known: Known, yardstick: Yardstick, dates: Dates) -> list[str]:
    """Paths that still have the bytes from which a stale flight came."""
    return [
        flight["path"]
        for flight, _ in stale_flights(tables, yardstick, dates)
        if known.rows.get(flight["path"], {}).get("hash") == flight["file_hash"]
    ]


def plan_sources(
    archive: Sequence[Job], tables: Tables, yardstick: Yardstick, dates: Dates
) -> Plan:
    """The archive's files, and those elsewhere whose reading is out of date and that are there."""
    known = Known(tables)
    stale, elsewhen = stale_reading(holding_stale(tables, known, yardstick, dates)), set[str]()
    if dates != Dates():
        flights = tables.read("flights", ["path", "takeoff_time", "start_time"]).to_pylist()
        elsewhen = with_archives(each["path"] for each in flights)
        elsewhen -= with_archives(each["path"] for each in flights if day_of(each) in dates)

    def reason(job: Job, row: Row) -> str | None:
        if "profile_hash" not in job.row or row["path"] in elsewhen:
            return None
        return known.retried(job, row) or stale(job, row)

    def profiles_of(row: Row) -> Profiles | None:
        with suppress(UsageError):  # Its flights say what is wrong.
            return yardstick.profiles(row)
        return None

    jobs, lost = {}, set[str]()
    for job in archive:
        row = known.rows.get(job.row["path"])
        # A file that was read with `--profile` keeps to it, until another is named.
        if row and row["hash"] and row["status"] != "rejected" and "status" not in job.row:
            if (profiles := profiles_of(row)) is None:
                lost.add(row["path"])
            elif profiles.origin.named or profiles.origin.layout:
                job = job_for(_as_listed(job.path, job.row), profiles)
        jobs[job.row["path"]] = job
    for path, row in known.rows.items():
        member = any(each in known.rows for each in lineage(path)[:-1])
        unwanted = row["left_out"] and row["status"] == "ignored"
        if path not in jobs and not member and not unwanted and (profiles := profiles_of(row)):
            assumed = job_for(_as_listed(path, row), profiles)
            if row["profile_hash"] is None or reason(assumed, row):
                jobs |= _if_there(path, profiles)

    def kept_to(job: Job, row: Row) -> str | None:
        return None if row["path"] in lost else reason(job, row)

    return plan_files((replace(job, dates=dates) for job in jobs.values()), known, kept_to, dates)


def plan_refreshes(
    tables: Tables, yardstick: Yardstick, dates: Dates, awaited: Collection[str]
) -> Refreshes:
    """The stale flights, but for those whose own bytes are in an `awaited` file."""
    files = tables.read("files", ["path", "hash"]).to_pydict()
    hashes = dict(zip(files["path"], files["hash"], strict=True))
    refreshes, verdicts, awaited = Refreshes(), {}, set(awaited)
    for flight, verdict in stale_flights(tables, yardstick, dates):
        path = flight["path"]
        if hashes.get(path) == flight["file_hash"] and not awaited.isdisjoint(lineage(path)):
            continue
        if isinstance(verdict, str):
            refreshes.deferred[path] = verdict
            continue
        if verdict.needs_source:
            refreshes.need_source[path] += 1
        if verdict.causes:
            verdicts[flight["flight_id"]] = verdict
    flights = tables.read("flights", months=None if verdicts else ())
    for flight in flights.filter(among(flights, "flight_id", verdicts)).to_pylist():
        verdict = verdicts[flight["flight_id"]]
        row = {"path": f"flight {flight['flight_id']}"}
        refreshes.due.append(Refresh(flight | verdict.changes, verdict.causes, row))
    return refreshes


def _as_listed(path: str, row: Row) -> Listed:
    return Listed(path, **{name: row[name] for name in STAMP})


def _if_there(path: str, profiles: Profiles) -> dict[str, Job]:
    try:
        found = look_at(path)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        found = Listed(path, error=error)
    return {path: job_for(found, profiles)} if found.kind == "file" else {}
