"""Which profile applies to a file, and finding it again at a later backfill."""

import posixpath
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from flightlake import limits
from flightlake.errors import UsageError
from flightlake.lake.profile_origin import FROM_PYTHON, ProfileOrigin
from flightlake.profile import (
    PROFILE_NAME,
    Overrides,
    Profile,
    load_profile,
    parse_profile,
    stored_profile,
)
from flightlake.storage.locations import absolute, folder_of, is_file, is_url, lineage, open_file


@dataclass(frozen=True)
class AppliedProfile:
    profile: Profile
    # The profile's own, worked out once and not for each file.
    digest: str
    settings: str
    origin: ProfileOrigin
    # The places nearer to the file, where a bucket refused to say whether there is a profile.
    denied: tuple[str, ...] = ()


_Outcome = AppliedProfile | UsageError | OSError


class Profiles:
    """Each folder's profile is looked for and read once."""

    def __init__(
        self, profile: str | Path | Profile | None = None, layout: str | Path | None = None
    ) -> None:
        self.overrides = Overrides.load(profile, layout)
        named = FROM_PYTHON if isinstance(profile, Profile) else profile and absolute(profile)
        self.origin = ProfileOrigin(named or None, None, absolute(layout) if layout else None)
        self._listed_prefixes, self._listed_profiles = set[str](), set[str]()
        # Errors are kept too, or a failing bucket would be asked again for every file.
        self._in_folder, self._applied = cache(self._find), cache(self._apply)

    def of(self, path: str) -> AppliedProfile:
        """Raises `UsageError` if the profile is wrong, and `OSError` if it cannot be read."""
        found = self._applied(None) if self.origin.named else self._in_folder(folder_of(path))
        if isinstance(found, Exception):
            raise found.with_traceback(None)
        return found

    def add_listing(self, prefix: str, paths: Iterable[str]) -> None:
        """Take a bucket's profiles from its listing, which spares a request for each folder."""
        self._listed_prefixes.add(prefix)
        self._listed_profiles.update(each for each in paths if each.endswith(f"/{PROFILE_NAME}"))

    def _find(self, folder: str) -> _Outcome:
        """The profile in a folder, or else the nearest above it."""
        folder = folder if is_url(folder) else str(Path(folder).resolve())
        beside = f"/{PROFILE_NAME}" if folder == "/" else f"{folder}/{PROFILE_NAME}"
        denied: tuple[str, ...] = ()
        try:
            if self._is_there(beside):
                return self._applied(beside)
        except OSError as error:
            # Credentials may be limited to a prefix, and S3 then denies even what is not there.
            if not (is_url(folder) and isinstance(error, PermissionError)):
                return error
            denied = (beside,)
        top = folder == "/" or len(lineage(folder)) == 1
        above = self._applied(None) if top else self._in_folder(folder_of(folder))
        if denied and isinstance(above, AppliedProfile):
            return replace(above, denied=denied + above.denied)
        return above

    def _is_there(self, path: str) -> bool:
        if self._listed_prefixes.isdisjoint(lineage(path)[:-1]):
            return is_file(path)
        return path in self._listed_profiles

    def _apply(self, nearest: str | None) -> _Outcome:
        try:
            profile = self.overrides.over(lambda: _load(nearest) if nearest else Profile())
            if profile.roster:  # A bad row is a mistake in the profile, and no file's fault.
                from flightlake.formats.roster import roster_of  # It brings every decoder.

                roster_of(profile)
        except (UsageError, OSError) as error:
            return error
        return AppliedProfile(
            profile, profile.digest, profile.settings, replace(self.origin, nearest=nearest)
        )


def inherited_profile(origin: ProfileOrigin) -> AppliedProfile:
    """The original's profile as its file now stands, or else as the lake stored it."""
    stored = stored_profile(origin.inherited or "{}")
    # Of an attached file the lake has only the digest.
    profile = stored.model_copy(update={"layout": None, "roster": None})
    with suppress(UsageError, OSError):
        source = origin.named or origin.nearest
        overrides = Overrides.load(None, origin.layout)
        profile = overrides.over(lambda: _load(source) if source else Profile())
    origin = replace(origin, inherited=profile.settings)
    return AppliedProfile(profile, profile.digest, profile.settings, origin)


def _load(path: str) -> Profile:
    if not is_url(path):
        return load_profile(Path(path))

    def read(name: str) -> bytes:
        url = _beside(path, name)
        if not is_file(url):
            raise UsageError(f"there is no {url}")
        with open_file(url) as file:
            if len(data := file.read(limits.SETTINGS_BYTES + 1)) > limits.SETTINGS_BYTES:
                raise UsageError(f"{url} is over the limit of {limits.SETTINGS_BYTES >> 20} MiB")
        return data

    return parse_profile(path, read(PROFILE_NAME), read)


def _beside(url: str, name: str) -> str:
    """The object that a profile names. A bucket has no `..`, and every slash of a key counts."""
    place = lineage(folder_of(url))
    for part in posixpath.normpath(name).split("/"):
        place = (place[:-1] or place) if part == ".." else [*place, f"{place[-1]}/{part}"]
    return place[-1]
