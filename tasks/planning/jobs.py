"""The work that a run gives its workers, and what comes back."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from flightlake.formats.archives import Member
from flightlake.lake.dates import Dates
from flightlake.lake.file_row import IN_GLACIER, FileInfo, FileRow, Status
from flightlake.lake.rows import Row
from flightlake.lake.staging import StagedFile, StagedFlight
from flightlake.profile import Overrides, Profile
from flightlake.storage.locations import is_permanent
from flightlake.storage.s3 import ARCHIVED
from flightlake.tasks.planning.profiles import AppliedProfile
from flightlake.tasks.planning.staleness import RULES

# Decompressing a byte, only to skip it, takes at most a tenth as long as analysing it.
_SKIPPING_IS_FASTER = 10


@dataclass(frozen=True, slots=True)
class ReadJob:
    """A file to read, or some members of a large archive."""

    # Where it is opened. `file.path` is the same, as the lake spells it.
    location: str
    file: FileInfo
    profile: Profile
    overrides: Overrides
    dates: Dates
    members: tuple[Member, ...] = ()
    # Of a compressed tar, how much may have to be decompressed to reach those members.
    skipped_bytes: int = 0
    # The places nearer to the file than its profile, where a bucket refused to say if there is one.
    denied_profiles: tuple[str, ...] = ()
    # The hash of the bytes that were read at this path before, if the file still begins with them.
    grown_from: str | None = None
    # The profile that a moved or copied file takes from its original, by its path and hash.
    inherited: Mapping[tuple[str, str | None], AppliedProfile] = field(default_factory=dict)
    # The flights that the lake has from this file. They keep their ids.
    stored_flights: Sequence[Row] = ()

    @property
    def size_bytes(self) -> int:
        """The size of a plain file that would take as long."""
        sizes = [each.size_bytes for each in self.members] or [self.file.size_bytes]
        return sum(filter(None, sizes)) + self.skipped_bytes // _SKIPPING_IS_FASTER

    @property
    def files(self) -> list[FileInfo]:
        """Its members, or else the file itself."""
        members = (self.file.member(m.path, m.size_bytes, m.modified_time) for m in self.members)
        return list(members) or [self.file]

    @property
    def parts(self) -> int:
        return len(self.members) or 1

    def split(self) -> "list[ReadJob]":
        """As the smallest jobs that it can be done in."""
        return [replace(self, members=(each,)) for each in self.members] or [self]

    def failed(self, reason: str, traceback: str | None = None) -> StagedFile:
        """The result for a job from `split` that crashed, hung or met a bug."""
        return StagedFile(self.files[0].mark(Status.REJECTED, reason), traceback=traceback)


@dataclass(frozen=True)
class Refreshed:
    """A flight analysed again, or else why it could not be."""

    flight_id: str
    flight: StagedFlight | None = None
    reason: str = ""
    traceback: str | None = None
    # The stored flights that it was joined from, if it was.
    parts: tuple[Row, ...] = ()


@dataclass(frozen=True)
class RefreshJob:
    """A flight to analyse again from the lake's own signals."""

    flight: Row
    causes: tuple[str, ...]
    # The rest of a log that was split in the air, to be joined to it.
    later_parts: tuple[Row, ...] = ()
    parts = 1

    @property
    def rules_only(self) -> bool:
        return self.causes == (RULES,)

    @property
    def size_bytes(self) -> int:
        """The size of a log that would take about as long."""
        return 2**18 if self.rules_only else 2**21

    def split(self) -> "list[RefreshJob]":
        return [self]

    def failed(self, reason: str, traceback: str | None = None) -> Refreshed:
        return Refreshed(self.flight["flight_id"], None, reason, traceback)


@dataclass
class RefreshPlan:
    jobs: list[RefreshJob] = field(default_factory=list)
    # How many flights need each vanished file, to be decoded again.
    need_source: Counter[str] = field(default_factory=Counter)
    # Why a path's profile cannot be read.
    deferred: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class OutOfMemory:
    """The job's neighbours may have used the memory, so it is to be tried again alone."""

    job: ReadJob | RefreshJob


Job = ReadJob | RefreshJob
Result = StagedFile | Refreshed


def why_unreadable(error: OSError, subject: str = "it") -> str:
    cause = error.strerror or str(error)
    if error.errno == ARCHIVED:
        return f"{subject} {IN_GLACIER}"
    if is_permanent(error):
        return f"{subject} cannot be opened ({cause}); check its permissions"
    return f"{subject} could not be read ({cause})"


def mark_unreadable(file: FileInfo, error: OSError, subject: str = "it") -> FileRow:
    """`subject` is what could not be read: the file, or its profile."""
    reason = why_unreadable(error, subject)
    if not is_permanent(error):
        return file.mark(Status.DEFERRED, reason)
    # With no profile in its row, every run tries it again: neither a `chmod` above it nor a
    # restore from Glacier changes its times.
    return replace(file, profile_hash=None).mark(Status.REJECTED, reason)
