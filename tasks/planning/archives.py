"""Splitting a large archive into jobs, so that it takes many workers and can be resumed.

The archive is listed once, here. Each job carries its members' headers and profiles.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from flightlake.formats.archives import DAMAGED, Member, is_compressed
from flightlake.formats.containers import ProfiledSource, index
from flightlake.lake.archives import archive_row
from flightlake.lake.file_row import FileInfo, FileRow, Status
from flightlake.lake.file_table import file_rows
from flightlake.storage.locations import digest_of, is_url, look_at, open_in_parts
from flightlake.storage.read_errors import raising_read_errors
from flightlake.storage.retry import retry
from flightlake.tasks.planning.jobs import ReadJob, mark_unreadable

# An archive that is within both of these is not split.
MEMBERS_A_JOB, _BYTES_A_JOB = 32, 128 * 2**20
# To list a compressed tar, or an archive in a bucket, is slow. A smaller one does not repay it.
WORTH_LISTING_BYTES = 8 * 2**20
_NAMED_AS_ARCHIVE = re.compile(r"\.(?:(?P<plain>zip|tar)|tgz|tbz2?|txz|tar\.\w+)$", re.I)


@dataclass(frozen=True)
class SplitArchive:
    # With every member.
    whole: ReadJob
    damaged: bool

    @property
    def file(self) -> FileInfo:
        return self.whole.file

    def jobs(self, members: Iterable[Member]) -> Iterator[ReadJob]:
        """For those of its members that are due."""
        for group in _groups(members):
            skipped = getattr(group[-1].header, "offset", 0) * is_compressed(self.file.format)
            yield replace(self.whole, members=tuple(group), skipped_bytes=skipped)


def split_archive(job: ReadJob) -> SplitArchive | None:
    """None unless the file is a large archive."""
    if _is_worth_listing(job):
        with suppress(OSError):  # A worker will say why not.
            kind, members, damaged = retry(_index, job)
            if len(list(_groups(members))) > 1:
                whole = replace(job, file=replace(job.file, format=kind), members=tuple(members))
                return SplitArchive(whole, damaged)
    return None


def _is_worth_listing(job: ReadJob) -> bool:
    if not (named := _NAMED_AS_ARCHIVE.search(job.location)):
        return job.size_bytes > _BYTES_A_JOB
    quick = named["plain"] is not None and not is_url(job.location)
    return quick or job.size_bytes > WORTH_LISTING_BYTES


def _index(job: ReadJob) -> tuple[str | None, list[Member], bool]:
    with raising_read_errors(open_in_parts(job.location, job.size_bytes)) as file:
        return index(ProfiledSource(job.file.path, file, job.profile), job.overrides)


def _groups(members: Iterable[Member]) -> Iterator[list[Member]]:
    group, size = list[Member](), 0
    for member in members:
        group.append(member)
        size += member.size_bytes or 0
        if len(group) >= MEMBERS_A_JOB or size >= _BYTES_A_JOB:
            yield group
            group, size = [], 0
    if group:
        yield group


def completed_row(archive: SplitArchive, files: pa.Table) -> FileRow:
    """The row that says that all of a split archive's members are in `files`."""
    file, location = archive.file, archive.whole.location
    try:
        digest = retry(lambda path: digest_of(path, file.size_bytes or 0), location)
        if look_at(location).stamp[:2] != file.stamp[:2]:
            return file.mark_still_copying()
    except OSError as error:
        return mark_unreadable(file, error)
    if archive.damaged:
        return replace(file, hash=digest).mark(Status.REJECTED, DAMAGED)
    below = file_rows(files.filter(pc.starts_with(files["path"], f"{file.path}/")))
    members = [row for row in below if row.changed_time == file.version]
    return archive_row(replace(file, hash=digest), members)
