"""A file as a run knows it, and its row in `files` once the run has dealt with it."""

from dataclasses import dataclass, fields, replace
from datetime import datetime
from enum import StrEnum
from typing import Any

IN_GLACIER = "is archived in Glacier; restore it, and the next run will read it"


class Status(StrEnum):
    PROCESSED = "processed"
    GROUND_ONLY = "ground_only"
    DUPLICATE = "duplicate"
    IGNORED = "ignored"
    REJECTED = "rejected"
    # These two leave a file for the next run. Neither is the file's fault, so neither is stored.
    DEFERRED = "deferred"
    STILL_COPYING = "still_copying"


@dataclass(frozen=True, slots=True)
class FileInfo:
    """The columns of `files` that are known before a file's outcome is."""

    path: str
    size_bytes: int | None = None
    modified_time: datetime | None = None
    changed_time: datetime | None = None
    profile_hash: str | None = None
    profile_from: str | None = None
    decoder_version: int | None = None
    hash: str | None = None
    format: str | None = None

    @property
    def stamp(self) -> tuple[int | None, datetime | None, datetime | None]:
        """What differs once the file has been written to."""
        return self.size_bytes, self.modified_time, self.changed_time

    @property
    def version(self) -> datetime | None:
        """Tells one copy of an archive from the next. An object has no change time."""
        return self.changed_time or self.modified_time

    def member(self, path: str, size_bytes: int | None, modified: datetime | None) -> "FileInfo":
        """A file inside this archive. Its change time is the archive's `version`."""
        return replace(
            self,
            path=path,
            size_bytes=size_bytes,
            modified_time=modified,
            changed_time=self.version,
        )

    def mark(self, status: Status, reason: str | None = None) -> "FileRow":
        known = {name: getattr(self, name) for name in _INFO_COLUMNS}
        return FileRow(**known, status=status, reason=reason)

    def mark_still_copying(self) -> "FileRow":
        return self.mark(Status.STILL_COPYING, "it is still being copied")


@dataclass(frozen=True, slots=True, kw_only=True)
class FileRow(FileInfo):
    status: Status
    reason: str | None = None
    # The dates of its flights that a backfill's range left out, between commas.
    left_out: str | None = None

    @property
    def is_left_for_later(self) -> bool:
        return self.status in (Status.DEFERRED, Status.STILL_COPYING)

    def columns(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


_INFO_COLUMNS = [field.name for field in fields(FileInfo)]
