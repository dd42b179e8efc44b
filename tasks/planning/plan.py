"""A run's plan: `decide`'s answer for each file, turned into jobs."""

from collections.abc import Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from flightlake.lake.file_row import FileRow, Status
from flightlake.storage.locations import digest_of, is_url
from flightlake.tasks.planning.archives import SplitArchive, split_archive
from flightlake.tasks.planning.decide import Action, Policy, decide
from flightlake.tasks.planning.files import Found, file_of
from flightlake.tasks.planning.history import LakeHistory
from flightlake.tasks.planning.jobs import ReadJob


@dataclass
class Plan:
    jobs: list[ReadJob] = field(default_factory=list)
    # Large archives whose members are among `jobs`. Each gets its own row once they are all in.
    split_archives: list[SplitArchive] = field(default_factory=list)
    # The rows of files that need no worker, since they cannot be opened.
    unreadable: list[FileRow] = field(default_factory=list)
    # Why each of the above is due, by path.
    reasons: dict[str, str] = field(default_factory=dict)
    left_for_later: list[FileRow] = field(default_factory=list)
    # With the new times of files whose bytes have not changed.
    touched: list[FileRow] = field(default_factory=list)
    unchanged: int = 0

    def only(self, paths: Container[str]) -> "Plan":
        return Plan(
            [job for job in self.jobs if job.file.path in paths],
            [each for each in self.split_archives if each.file.path in paths],
            reasons={path: reason for path, reason in self.reasons.items() if path in paths},
        )


def plan_files(found: Iterable[Found], history: LakeHistory, policy: Policy) -> Plan:
    plan, due = Plan(), list[ReadJob]()
    for each in (_unless_profile_is_denied(each, history) for each in found):
        file, dates = file_of(each), each.dates if isinstance(each, ReadJob) else history.dates
        row = history.rows.get(file.path)
        if isinstance(each, ReadJob) and row and row.stamp != file.stamp and _begins_as(each, row):
            each = replace(each, grown_from=row.hash)
        intact = isinstance(each, ReadJob) and each.grown_from is not None
        same_bytes = intact and row is not None and row.size_bytes == file.size_bytes
        decision = decide(file, history.of(file.path), policy, dates, same_bytes)
        if decision.action is Action.READ:
            plan.reasons[file.path] = decision.reason
            if isinstance(each, ReadJob):
                due.append(each)
            else:
                plan.unreadable.append(each)
        elif decision.action is Action.DEFER:
            plan.left_for_later.append(file.mark(Status.DEFERRED, decision.reason))
        else:
            plan.unchanged += 1
            if decision.action is Action.TOUCH and row:
                plan.touched.append(replace(file, hash=row.hash).mark(row.status))
    plan.split_archives, jobs = _with_archives_split(due, history, policy)
    plan.jobs = history.with_earlier_readings(jobs)
    return plan


def _unless_profile_is_denied(found: Found, history: LakeHistory) -> Found:
    """A profile that may not be asked about counts as absent, unless the lake knows of it."""
    for path in found.denied_profiles if isinstance(found, ReadJob) else ():
        if path in history.known_profiles:
            reason = (
                f"access to its profile {path} is now denied; allow it, or put a profile nearer "
                "to the file"
            )
            return file_of(found).mark(Status.DEFERRED, reason)
    return found


def _with_archives_split(
    due: Iterable[ReadJob], history: LakeHistory, policy: Policy
) -> tuple[list[SplitArchive], list[ReadJob]]:
    """Of a large archive, only the members that are due get a job."""
    archives, jobs = [], []
    for job in due:
        if (archive := split_archive(job)) is None:
            jobs.append(job)
            continue
        archives.append(archive)
        jobs += archive.jobs(
            member
            for member, file in zip(archive.whole.members, archive.whole.files, strict=True)
            if decide(file, history.of(file.path), policy, job.dates, False).action is Action.READ
        )
    return archives, jobs


def _begins_as(job: ReadJob, earlier: FileRow) -> bool:
    """Whether the bytes that were read before are all still there, at the file's start.

    An object is not downloaded to see.
    """
    size_bytes = earlier.size_bytes or 0
    if earlier.hash and size_bytes <= job.size_bytes and not is_url(job.location):
        with suppress(OSError):  # A worker will say why not.
            return digest_of(job.location, size_bytes) == earlier.hash
    return False
