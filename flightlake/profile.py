"""A profile describes a fleet: what it flies, and how its recorder names things."""

import difflib
import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from flightlake import limits, units
from flightlake.catalogue import CATALOGUE
from flightlake.channels import CHANNELS
from flightlake.errors import UsageError
from flightlake.settings import hint, parse_toml, read_settings

PROFILE_NAME = "profile.toml"
Category = Literal["trainer", "transport"]

CLOCK_FIELDS = ("year", "month", "day", "hour", "minute", "second")
# Everything that a profile can map to a column, with the unit that it is kept in.
MAPPABLE = {
    "time_s": "s",
    "time": "",
    "date": "",
    **dict.fromkeys(CLOCK_FIELDS, ""),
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


class LayoutFile(BaseModel):
    """An ARINC 717 layout. Its bytes travel with the profile, to workers and out of archives."""

    model_config = ConfigDict(frozen=True)

    name: str = Field(exclude=True)
    data: bytes = Field(exclude=True, repr=False)
    digest: str

    @classmethod
    def of(cls, name: str, data: bytes) -> "LayoutFile":
        return cls(name=name, data=data, digest=hashlib.sha256(data).hexdigest())


class Profile(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    fleet: str | None = None
    category: Category | None = None
    aircraft: str | None = None
    encoding: str = "utf-8-sig"
    date_order: Literal["dmy", "mdy"] | None = None
    decimal: Literal[".", ","] | None = None
    rate_hz: float | None = Field(default=None, ge=limits.SLOWEST_HZ, le=limits.FASTEST_HZ)
    intended: tuple[str, ...] = ()
    intended_floor_ft: float = 1500
    # What a transport is searched for beyond turns and `intended`, and by which method.
    maneuvers: tuple[str, ...] = ()
    recogniser: Literal["best", "sdnn", "lstm", "uadtw"] = "best"
    layout: LayoutFile | None = None
    # For recordings that give a month and a day only.
    year: int | None = Field(default=None, ge=1950, lt=2100)
    # Further parameters for the `parameters` table, and columns that are not what they seem.
    keep: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    # The number that each word of a discrete stands for.
    words: dict[str, float] = {}
    channels: dict[str, Column] = {}

    @field_validator("layout", mode="before")
    @classmethod
    def _read_layout(cls, name: Any, info: ValidationInfo) -> Any:
        if not isinstance(name, str | Path):
            return name
        read = info.context or (lambda name: read_settings("layout", Path(name)))
        return LayoutFile.of(str(name), read(str(name).replace("\\", "/")))

    @field_validator("intended", "maneuvers", "keep", "ignore", mode="before")
    @classmethod
    def _one_or_more(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names

    @field_validator("fleet", "aircraft", "encoding")
    @classmethod
    def _unpadded(cls, text: str | None) -> str | None:
        return text and text.strip()

    @field_validator("category", "date_order", "recogniser", mode="before")
    @classmethod
    def _any_case(cls, word: Any) -> Any:
        return word.strip().lower() if isinstance(word, str) else word

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            b"\xff".decode(encoding, errors="replace")
        except (LookupError, ValueError):
            raise ValueError(f"'{encoding}' is not a text encoding") from None
        return encoding

    @field_validator("intended", "maneuvers")
    @classmethod
    def _maneuver_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        # Names outside the catalogue are allowed, since users can teach their own.
        spelled = ("_".join(name.lower().replace("-", " ").split()) for name in names)
        return tuple(_not_misspelt(name, CATALOGUE) for name in spelled)

    @field_validator("channels", mode="before")
    @classmethod
    def _bare_columns(cls, channels: Any) -> Any:
        if not isinstance(channels, dict):
            return channels
        if misplaced := channels.keys() & (cls.model_fields.keys() - MAPPABLE.keys()):
            raise ValueError(f"move {min(misplaced)} above the [channels] line")
        return {
            name.strip().lower(): {"column": source} if isinstance(source, str) else source
            for name, source in channels.items()
        }

    @field_validator("channels")
    @classmethod
    def _known_channels(cls, channels: dict[str, Column]) -> dict[str, Column]:
        for name, source in channels.items():
            if name not in MAPPABLE:
                raise ValueError(f"'{name}' is not a channel{hint(name, MAPPABLE)}")
            if source.unit and units.factor(source.unit, MAPPABLE[name]) is None:
                known = ", ".join(units.spellings(MAPPABLE[name]))
                raise ValueError(f"'{source.unit}' is not a unit of {name}; use one of {known}")
        return channels

    @property
    def digest(self) -> str:
        """Changes when a setting does, so that files are read again."""
        settings = self.model_dump_json(exclude_defaults=True)
        return hashlib.sha256(settings.encode()).hexdigest()[:12]


def _not_misspelt(name: str, choices: Collection[str]) -> str:
    if name not in choices and difflib.get_close_matches(name, choices, cutoff=0.85):
        raise ValueError(f"'{name}' is not a maneuver{hint(name, choices)}")
    return name


def load_profile(path: Path) -> Profile:
    return parse_profile(
        str(path),
        read_settings("profile", path),
        lambda layout: read_settings("layout", path.parent / layout),
    )


def parse_profile(name: str, data: bytes, read_beside: Callable[[str], bytes]) -> Profile:
    what = f"the profile {name}"
    try:
        return Profile.model_validate(parse_toml(what, data), context=read_beside)
    except ValidationError as error:
        raise mistake(what, error, Profile.model_fields) from None


def mistake(what: str, error: ValidationError, keys: Collection[str]) -> UsageError:
    """The first thing wrong with a file of settings, in one line."""
    first = error.errors()[0]
    problem = first["msg"].removeprefix("Value error, ")
    if first["type"] == "extra_forbidden":
        problem = f"no such setting{hint(str(first['loc'][-1]), keys)}"
    return UsageError(f"{what} is wrong at {'.'.join(map(str, first['loc']))}: {problem}")


def nearest_profile(folder: Path) -> Profile:
    """The profile in this folder or the closest one above it, or the defaults."""
    folder = folder.resolve()
    for above in (folder, *folder.parents):
        if (above / PROFILE_NAME).is_file():
            return load_profile(above / PROFILE_NAME)
    return Profile()


@dataclass(frozen=True)
class Overrides:
    """What `--profile` and `--layout` put in place of a file's nearest profile."""

    profile: Profile | None = None
    layout: LayoutFile | None = None

    @classmethod
    def load(
        cls, profile: str | Path | Profile | None, layout: str | Path | None = None
    ) -> "Overrides":
        chosen = load_profile(Path(profile)) if isinstance(profile, str | Path) else profile
        return cls(chosen, Profile.model_validate({"layout": layout}).layout)

    def over(self, nearest: Callable[[], Profile]) -> Profile:
        profile = self.profile or nearest()
        return profile.model_copy(update={"layout": self.layout}) if self.layout else profile
