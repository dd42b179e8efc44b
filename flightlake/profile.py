"""A profile describes a fleet: what it flies, and how its recorder names things."""

import difflib
import hashlib
import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from flightlake import units
from flightlake.catalogue import CATALOGUE
from flightlake.catalogue.standards import JUDGED, ROLL_OUT_DEG, Allowance, Tolerance, standard
from flightlake.channels import CHANNELS
from flightlake.envelope import LIMITS, SENSIBLE
from flightlake.errors import UsageError
from flightlake.limits import FASTEST_HZ, SLOWEST_HZ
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

    # A profile read back from the lake has the digest alone, which is enough to analyse again.
    name: str = Field(default="", exclude=True)
    data: bytes = Field(default=b"", exclude=True, repr=False)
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
    rate_hz: float | None = Field(default=None, ge=SLOWEST_HZ, le=FASTEST_HZ)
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
    # Edits to the default tolerances of each maneuver, and to the category's default limits.
    standards: dict[str, dict[str, Allowance]] = {}
    limits: dict[str, float | bool] = {}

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
        return tuple(map(_maneuver_name, names))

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

    @field_validator("standards", mode="before")
    @classmethod
    def _sound_standards(cls, standards: Any) -> Any:
        if not isinstance(standards, dict):
            return standards
        named = {_maneuver_name(name): edits for name, edits in standards.items()}
        for maneuver, edits in named.items():
            if not isinstance(edits, dict):
                raise ValueError("put tolerances under their maneuver, as in [standards.stall]")
            for name, allowed in edits.items():
                _check_tolerance(maneuver, name, allowed)
        return named

    @field_validator("limits", mode="before")
    @classmethod
    def _sound_limits(cls, limits: Any) -> Any:
        for name, limit in limits.items() if isinstance(limits, dict) else ():
            if name not in LIMITS:
                raise ValueError(f"'{name}' is not a limit{hint(name, LIMITS)}")
            if limit is not False and not _is_number(limit):
                raise ValueError(f"{name} takes a number, or false for no check")
            least, most = SENSIBLE.get(name, (0, math.inf))
            if limit is not False and not least < limit < most:
                raise ValueError(
                    f"{name} must be {f'above {least}' if limit <= least else f'below {most}'}"
                )
        return limits

    def standard(self, maneuver: str) -> list[Tolerance]:
        """The tolerances that this fleet holds a maneuver to."""
        return standard(maneuver, self.standards.get(maneuver, {}))

    def limits_for(self, category: Category) -> dict[str, float]:
        """The limits in force, without those that are switched off."""
        limits = {name: getattr(limit, category) for name, limit in LIMITS.items()} | self.limits
        return {name: limit for name, limit in limits.items() if limit is not False}

    @property
    def settings(self) -> str:
        """JSON of those that are not the defaults, as `flights.profile` holds them."""
        return self.model_dump_json(exclude_defaults=True)

    @property
    def digest(self) -> str:
        """Changes when a setting does, so that files are read again."""
        return hashlib.sha256(self.settings.encode()).hexdigest()[:12]


def _maneuver_name(written: str) -> str:
    """Names outside the catalogue are allowed, since users can teach their own."""
    name = "_".join(written.lower().replace("-", " ").split())
    if name not in CATALOGUE and difflib.get_close_matches(name, CATALOGUE, cutoff=0.85):
        raise ValueError(f"'{name}' is not a maneuver{hint(name, CATALOGUE)}")
    return name


def _check_tolerance(maneuver: str, name: str, allowed: Any) -> None:
    if name not in JUDGED:
        raise ValueError(f"'{name}' is not a tolerance{hint(name, JUDGED)}")
    if allowed is False:
        return
    if name == "roll_out_deg" and maneuver not in ROLL_OUT_DEG:
        raise ValueError(f"{maneuver} has no set heading to roll out on; use turn_deg")
    pair = isinstance(allowed, list | tuple) and len(allowed) == 2 and all(map(_is_number, allowed))
    if pair and allowed[0] <= allowed[1]:
        return
    # A lone 45 could mean "about 45" or "at most 45".
    if name in ("bank_deg", "turn_deg"):
        raise ValueError(f"{maneuver}'s {name} takes [least, most], or false")
    if not (_is_number(allowed) and allowed > 0):
        raise ValueError(f"{maneuver}'s {name} takes a number above 0, [least, most], or false")


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and -math.inf < value < math.inf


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
        name = str(first["loc"][-1])
        problem = (
            "put it under [limits]" if name in LIMITS else f"no such setting{hint(name, keys)}"
        )
    return UsageError(f"{what} is wrong at {'.'.join(map(str, first['loc']))}: {problem}")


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
