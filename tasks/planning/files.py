"""Finding the files at the paths that a user names, each with its profile."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from flightlake.errors import UsageError
from flightlake.formats.arinc717.layouts import load_layout
from flightlake.formats.containers import Entry, ProfiledSource, entries
from flightlake.lake.dates import Dates
from flightlake.lake.file_row import FileInfo, FileRow, Status
from flightlake.profile import Profile
from flightlake.storage.locations import Listed, absolute, is_url, look_at, shown, walk
from flightlake.storage.retry import retry
from flightlake.tasks.planning.jobs import ReadJob, mark_unreadable
from flightlake.tasks.planning.profiles import Profiles
from flightlake.versions import DECODER_VERSION

Paths = str | Path | Sequence[str | Path]
# A file to read, or the row of one that listing has shown cannot be read.
Found = ReadJob | FileRow

_ALL_DATES = Dates()


def as_list(paths: Paths | None) -> list[str | Path]:
    return [paths] if isinstance(paths, str | Path) else list(paths or ())


def file_of(found: Found) -> FileInfo:
    return found.file if isinstance(found, ReadJob) else found


def find_jobs(
    paths: Iterable[str | Path],
    profile: str | Path | Profile | None = None,
    layout: str | Path | None = None,
    missing_ok: bool = False,
) -> list[Found]:
    """One job for each file at or below these paths, under `profile` or else its nearest."""
    profiles, found = Profiles(profile, layout), dict[str, Listed]()
    if profiles.overrides.layout:
        load_layout(profiles.overrides.layout)  # A wrong one is the command's fault, not a file's.
    for path in paths:
        top = absolute(path)
        try:
            listing = retry(_listing, top)
        except OSError as error:
            if isinstance(error, FileNotFoundError | NotADirectoryError) and not missing_ok:
                raise UsageError(f"there is no file or folder {path}") from None
            listing = [Listed(top, kind="folder", error=error)]
        else:
            if is_url(top):
                profiles.add_listing(top, (each.path for each in listing))
        found |= {each.path: each for each in listing}
    return [job_for(each, profiles) for each in found.values()]


def _listing(top: str) -> list[Listed]:
    return list(walk(top))


def job_for(listed: Listed, profiles: Profiles) -> Found:
    if listed.error:
        return _not_listed(listed, listed.error)
    try:
        applied = profiles.of(listed.path)
    except UsageError as error:
        return _info(listed).mark(Status.REJECTED, str(error))
    except OSError as error:
        return mark_unreadable(_info(listed), error, f"its profile's file {error.filename}")
    file = _info(listed, applied.digest, applied.origin.text)
    if listed.kind != "file":
        return file.mark(Status.IGNORED, "it is a device or pipe, not a file")
    settings = applied.profile, profiles.overrides
    return ReadJob(listed.path, file, *settings, _ALL_DATES, denied_profiles=applied.denied)


def _info(listed: Listed, digest: str | None = None, origin: str | None = None) -> FileInfo:
    return FileInfo(shown(listed.path), *listed.stamp, digest, origin, DECODER_VERSION)


def _not_listed(listed: Listed, error: OSError) -> FileRow:
    file = _info(listed)
    if listed.kind == "folder":
        return file.mark(Status.DEFERRED, f"it could not be listed ({error.strerror or error})")
    if isinstance(error, FileNotFoundError):
        return file.mark(Status.REJECTED, "it is a link to a file that is not there")
    return mark_unreadable(file, error)


def is_folder(path: str | Path) -> bool:
    """In a bucket, whether it is only a prefix of objects. What cannot be looked at is not one."""
    with suppress(OSError):
        if is_url(top := absolute(path)):
            return top not in [each.path for each in walk(top)]
        return look_at(top).kind == "folder"
    return False


def require_one_file(file: Path) -> None:
    if not file.is_file():
        raise UsageError(
            f"{file} is a folder; name one file" if file.is_dir() else f"there is no file {file}"
        )


def file_entries(
    file: Path, profile: Path | Profile | None, layout: Path | None
) -> Iterator[Entry]:
    """One file that a user named, or its members, for a command that writes to no lake."""
    require_one_file(file)
    profiles, path = Profiles(profile, layout), absolute(file)
    settings, folder = profiles.of(path).profile, posixpath.dirname(path)
    with file.open("rb") as stream:
        for entry in entries(ProfiledSource(path, stream, settings), profiles.overrides):
            yield replace(entry, path=entry.path.removeprefix(folder).lstrip("/"))
