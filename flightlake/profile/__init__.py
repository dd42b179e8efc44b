"""A profile describes a fleet: what it flies, and how its recorder names things."""

import hashlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from flightlake.errors import UsageError
from flightlake.profile.analysis import AnalysisSettings
from flightlake.profile.decoding import AttachedFile, DecodingSettings, with_slashes
from flightlake.reference.aircraft import AircraftType
from flightlake.reference.envelope import LIMITS
from flightlake.reference.rule_parsing import parameters_named
from flightlake.settings import hint, parse_toml, read_settings

PROFILE_NAME = "profile.toml"


class Profile(AnalysisSettings, DecodingSettings):
    """Both kinds of setting, side by side as in a `profile.toml`."""

    @property
    def keep_if_present(self) -> list[str]:
        return parameters_named(self.rules)

    @property
    def settings(self) -> str:
        """JSON of those that are not the defaults, as `flights.profile` holds them."""
        return self.model_dump_json(exclude_defaults=True)

    @property
    def digest(self) -> str:
        """Changes when a setting does, so that files are read again. Rules seldom need that."""
        settings = self.model_dump_json(exclude_defaults=True, exclude={"rules"})
        return hashlib.sha256(settings.encode()).hexdigest()[:12]


@lru_cache(maxsize=64)
def stored_profile(settings: str) -> Profile:
    """From `Profile.settings`, which a fleet's flights share."""
    return Profile.model_validate_json(settings)


def load_profile(path: Path) -> Profile:
    return parse_profile(
        str(path),
        read_settings("profile", path),
        lambda name: read_settings("profile's file", path.parent / name),
    )


def parse_profile(name: str, data: bytes, read_beside: Callable[[str], bytes]) -> Profile:
    what = f"the profile {name}"
    return profile_from_dict(parse_toml(what, data), what, read_beside)


def files_named(data: bytes) -> list[str]:
    """The names that `parse_profile` would give to `read_beside`."""
    try:
        settings = parse_toml("the profile", data)
    except UsageError:
        return []
    names = map(settings.get, ("layout", "roster", "strips"))
    return [with_slashes(name) for name in names if isinstance(name, str)]


def profile_from_dict(
    settings: Mapping[str, Any],
    what: str = "the profile",
    read_beside: Callable[[str], bytes] | None = None,
) -> Profile:
    try:
        return Profile.model_validate(settings, context=read_beside)
    except ValidationError as error:
        raise mistake(what, error, Profile.model_fields) from None


def mistake(what: str, error: ValidationError, keys: Collection[str]) -> UsageError:
    """The first thing wrong with a file of settings, in one line."""
    first = error.errors()[0]
    problem = first["msg"].removeprefix("Value error, ")
    if first["type"] == "extra_forbidden":
        name = str(first["loc"][-1])
        keys = AircraftType.model_fields if first["loc"][0] == "types" else keys
        problem = (
            "put it under [limits]" if name in LIMITS else f"no such setting{hint(name, keys)}"
        )
    return UsageError(f"{what} is wrong at {'.'.join(map(str, first['loc']))}: {problem}")


@dataclass(frozen=True)
class Overrides:
    """What `--profile` and `--layout` put in place of a file's nearest profile."""

    profile: Profile | None = None
    layout: AttachedFile | None = None

    @classmethod
    def load(
        cls, profile: str | Path | Profile | None, layout: str | Path | None = None
    ) -> "Overrides":
        chosen = load_profile(Path(profile)) if isinstance(profile, str | Path) else profile
        return cls(chosen, Profile.model_validate({"layout": layout}).layout)

    def over(self, nearest: Callable[[], Profile]) -> Profile:
        profile = self.profile or nearest()
        return profile.model_copy(update={"layout": self.layout}) if self.layout else profile
