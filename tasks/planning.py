"""Which files a run reads, told from their listings and the lake's rows alone."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from flightlake.dates import Dates
from flightlake.lake.archives import with_archives
from flightlake.lake.rows import Row
from flightlake.lake.staging import DEFERRED
from flightlake.lake.tables import Tables
from flightlake.locations import STAMP, is_url
from flightlake.tasks.files import Job

# A command's own reasons to read again a file that has not changed, from its job and its row.
Reason = Callable[[Job, Row], str | None]
NEW, CHANGED = "new", "changed"


@dataclass
class Plan:
    due: list[Job] = field(default_factory=list)
    # Why each due path is.
    reasons: dict[str, str] = field(default_factory=dict)
    # Left for the next run, each with a status and a reason.
    held: list[Job] = field(default_factory=list)
    # The new times of files whose bytes have not changed.
    touched: list[Row] = field(default_factory=list)
    unchanged: int = 0


class Known:
    """The rows of `files`."""

    def __init__(self, tables: Tables) -> None:
        columns = ["path", "status", "hash", "profile_hash", "profile_from", "code_version"]
        files = tables.read("files", [*columns, "left_out", *STAMP]).to_pylist()
        self.rows: dict[str, Row] = {row["path"]: row for row in files}
        # These count for the archive that holds them too.
        self.rejected = with_archives(r["path"] for r in files if r["status"] == "rejected")
        self._left_out = [row for row in files if row["left_out"]]

    def awaited(self, dates: Dates) -> set[str]:
        """Files with a flight on these dates that an earlier backfill left out."""
        return with_archives(
            row["path"]
            for row in self._left_out
            if any(day in dates for day in row["left_out"].split(","))
        )

    def retried(self, job: Job, row: Row) -> str | None:
        other = row["profile_hash"] != job.row.get("profile_hash")
        return "rejected under another profile" if other and row["path"] in self.rejected else None


def plan_files(jobs: Iterable[Job], known: Known, reason: Reason, dates: Dates) -> Plan:
    plan, awaited = Plan(), known.awaited(dates)

    def why(job: Job, row: Row) -> str | None:
        if row["profile_hash"] is None:
            return "to be read again"
        return "left out before" if row["path"] in awaited else reason(job, row)

    for job in jobs:
        path = job.row["path"]
        row = known.rows.get(path)
        changed = row is not None and any(row[name] != job.row[name] for name in STAMP)
        if job.row.get("status") == DEFERRED:
            plan.held.append(job)
        elif row and job.row.get("status") == "rejected" and row["hash"] and not changed:
            # Its profile has been broken since, which must not undo a good reading.
            plan.held.append(job.ended(DEFERRED, job.row["reason"]))
        elif cause := NEW if row is None else why(job, row) or (changed and _change(job, row)):
            plan.due.append(job)
            plan.reasons[path] = CHANGED if changed else cause
        else:
            plan.unchanged += 1
            if row and changed:
                plan.touched.append(
                    {n: job.row[n] for n in ("path", *STAMP)} | {"hash": row["hash"]}
                )
    return plan


def stale_reading(stale_paths: Sequence[str]) -> Reason:
    """For files that another profile or other code read, or that hold one of `stale_paths`."""
    stale = with_archives(stale_paths)

    def reason(job: Job, row: Row) -> str | None:
        if row["profile_hash"] != job.row.get("profile_hash"):
            return "read under another profile"
        if row["code_version"] != job.row["code_version"]:
            return "read by other code"
        return "analysed by other models or settings" if row["path"] in stale else None

    return reason


def _change(job: Job, row: Row) -> str | None:
    """A `chmod`, or a second copy of a card, moves a file's times and none of its bytes."""
    if "status" in job.row or is_url(job.path) or row["size_bytes"] != job.row["size_bytes"]:
        return CHANGED
    try:
        with Path(job.path).open("rb") as file:
            same = hashlib.file_digest(file, "sha256").hexdigest() == row["hash"]
    except OSError:
        return CHANGED  # The worker will say what is wrong.
    return None if same else CHANGED
