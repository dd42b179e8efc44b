"""Finding the files to process, and their rows in `files`."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path

from flightlake.errors import UsageError
from flightlake.formats.arinc717.layouts import load_layout
from flightlake.formats.containers import Entry, entries
from flightlake.formats.source import Source
from flightlake.lake.rows import Row
from flightlake.lake.store import MARKER
from flightlake.profile import Overrides, Profile, nearest_profile


@dataclass(frozen=True)
class Job:
    path: Path
    profile: Profile
    # The file's row so far. It has a status already if the file cannot be read.
    row: Row
    overrides: Overrides = field(default_factory=Overrides)

    def ended(self, status: str, reason: str) -> "Job":
        return replace(self, row=self.row | {"status": status, "reason": reason})


def find_jobs(
    paths: Iterable[Path],
    profile: str | Path | Profile | None = None,
    layout: str | Path | None = None,
) -> list[Job]:
    """One job for each file at or below these paths, under `profile` or else its nearest."""
    paths, overrides = list(paths), Overrides.load(profile, layout)
    if overrides.layout:
        load_layout(overrides.layout)  # A wrong one is a mistake in the command, not in each file.
    for path in paths:
        if not path.exists():
            raise UsageError(f"there is no file or folder {path}")
    nearest = cache(nearest_profile)
    jobs = {}
    for file in (file for path in paths for file in _walk(_absolute(path), set())):
        name = os.fsencode(file).decode(errors="backslashreplace")
        job = Job(file, Profile(), {"path": name})
        try:
            job.row.update(_size_and_time(file))
            job = Job(file, overrides.over(partial(nearest, file.parent)), job.row, overrides)
            job.row["profile_hash"] = job.profile.digest
        except OSError as error:
            job = job.ended("rejected", unreadable(error))
        except UsageError as error:
            job = job.ended("rejected", str(error))
        else:
            job = (
                job
                if file.is_file()
                else job.ended("ignored", "it is a device or pipe, not a file")
            )
        jobs[name] = job
    return list(jobs.values())


def unreadable(error: OSError) -> str:
    return f"it cannot be opened ({error.strerror}); check the card and its permissions"


def _absolute(path: Path) -> Path:
    # A linked file keeps its own name, and with it the profile of the folder that it was put in.
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _walk(path: Path, seen: set[Path]) -> Iterator[Path]:
    """Files in name order. A folder that cannot be listed is given too, so that it gets a row."""
    if not path.is_dir():
        yield path
    elif path.resolve() not in seen:
        seen.add(path.resolve())
        try:
            children = sorted(path.iterdir())
        except OSError:
            yield path
        else:
            if path / MARKER not in children:  # A lake's own files are not recordings.
                for child in children:
                    yield from _walk(child, seen)


def _size_and_time(file: Path) -> Row:
    if file.is_dir():
        os.scandir(file).close()  # Raises again whatever stopped the listing.
    status = file.stat()
    return {
        "size_bytes": status.st_size,
        "modified_time": datetime.fromtimestamp(status.st_mtime, UTC),
    }


def file_entries(file: Path, profile: Path | None, layout: Path | None) -> Iterator[Entry]:
    """One file that a user named, or its members, for a command that writes to no lake."""
    if not file.is_file():
        raise UsageError(
            f"{file} is a folder; name one file" if file.is_dir() else f"there is no file {file}"
        )
    overrides, path = Overrides.load(profile, layout), _absolute(file)
    settings = overrides.over(partial(nearest_profile, path.parent))
    with path.open("rb") as stream:
        for entry in entries(Source(str(path), stream, settings), overrides):
            yield replace(entry, path=entry.path.removeprefix(str(path.parent)).lstrip("/"))
