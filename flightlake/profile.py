"""A profile describes a fleet: what it flies, and how its recorder names things."""

import difflib
import hashlib
import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from flightlake import limits, units
from flightlake.catalogue import CATALOGUE
from flightlake.channels import CHANNELS
from flightlake.errors import UsageError

PROFILE_NAME = "profile.toml"
Category = Literal["trainer", "transport"]

# Everything that a profile can map to a column, with the unit that it is kept in.
MAPPABLE = {
    "time_s": "s",
    "time": "",
    "date": "",
    "aircraft": "",
    **{name: channel.unit for name, channel in CHANNELS.items()},
}


class Column(BaseModel):
    """Where a channel is recorded: channel = column, converted from `unit`, * scale + offset."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    column: str
    unit: str | None = None
    scale: float = 1.0
    offset: float = 0.0


class Profile(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    fleet: str | None = None
    category: Category | None = None
    aircraft: str | None = None
    encoding: str = "utf-8-sig"
    date_order: Literal["dmy", "mdy"] | None = None
    rate_hz: float | None = Field(default=None, ge=limits.SLOWEST_HZ, le=limits.FASTEST_HZ)
    intended: tuple[str, ...] = ()
    intended_floor_ft: float = 1500
    channels: dict[str, Column] = {}

    @field_validator("category", "date_order", mode="before")
    @classmethod
    def _any_case(cls, word: Any) -> Any:
        return word.strip().lower() if isinstance(word, str) else word

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "".encode(encoding)
        except LookupError:
            raise ValueError(f"'{encoding}' is not a text encoding") from None
        return encoding

    @field_validator("intended")
    @classmethod
    def _maneuver_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        # Names outside the catalogue are allowed, since they can only leave an alert standing.
        spelled = ("_".join(name.lower().replace("-", " ").split()) for name in names)
        return tuple(_not_misspelt(name, CATALOGUE) for name in spelled)

    @field_validator("channels", mode="before")
    @classmethod
    def _bare_columns(cls, channels: Any) -> Any:
        if not isinstance(channels, dict):
            return channels
        return {
            name.lower(): {"column": source} if isinstance(source, str) else source
            for name, source in channels.items()
        }

    @field_validator("channels")
    @classmethod
    def _known_channels(cls, channels: dict[str, Column]) -> dict[str, Column]:
        for name, source in channels.items():
            if name not in MAPPABLE:
                raise ValueError(f"'{name}' is not a channel{_hint(name, MAPPABLE)}")
            if source.unit and units.factor(source.unit, MAPPABLE[name]) is None:
                known = ", ".join(units.spellings(MAPPABLE[name]))
                raise ValueError(f"'{source.unit}' is not a unit of {name}; use one of {known}")
        return channels

    @property
    def digest(self) -> str:
        """Changes when a setting does, so that files are read again."""
        settings = self.model_dump_json(exclude_defaults=True)
        return hashlib.sha256(settings.encode()).hexdigest()[:12]


def _hint(word: str, choices: Collection[str]) -> str:
    close = difflib.get_close_matches(word, choices, n=1)
    return f" (did you mean '{close[0]}'?)" if close else ""


def _not_misspelt(name: str, choices: Collection[str]) -> str:
    if name not in choices and difflib.get_close_matches(name, choices, cutoff=0.85):
        raise ValueError(f"'{name}' is not a maneuver{_hint(name, choices)}")
    return name


def load_profile(path: Path) -> Profile:
    try:
        return Profile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise UsageError(f"cannot read the profile {path}: {error.strerror}") from None
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"the profile {path} is not valid UTF-8 TOML: {error}") from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            problem = f"no such setting{_hint(key, Profile.model_fields)}"
        raise UsageError(f"the profile {path} is wrong at {key}: {problem}") from None


def nearest_profile(folder: Path) -> Profile:
    """The profile in this folder or the closest one above it, or the defaults."""
    folder = folder.resolve()
    for above in (folder, *folder.parents):
        if (above / PROFILE_NAME).is_file():
            return load_profile(above / PROFILE_NAME)
    return Profile()
