"""The settings that act on a file's bytes."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_serializer, field_validator

from flightlake.channels import CHANNELS
from flightlake.limits import FASTEST_HZ, SLOWEST_HZ
from flightlake.numerics import units
from flightlake.profile.fleet import AnyCase, FleetSettings, Names, Text
from flightlake.reference.airports.strips import Strip, parse_strips
from flightlake.settings import hint, read_settings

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


class AttachedFile(BaseModel):
    """A layout or a roster. Its bytes travel with the profile, to workers and out of archives."""

    model_config = ConfigDict(frozen=True)

    # A profile read back from the lake has the digest alone, which is enough to analyse again.
    name: str = Field(default="", exclude=True)
    data: bytes = Field(default=b"", exclude=True, repr=False)
    digest: str

    @classmethod
    def of(cls, name: str, data: bytes) -> Self:
        return cls(name=name, data=data, digest=hashlib.sha256(data).hexdigest())


@cache
def _zones() -> dict[str, str]:
    """Each zone's name, by its lower case."""
    return {name.casefold(): name for name in available_timezones()}


def aircraft_key(name: str) -> str:
    """A registration or serial number without its case, dashes, or the zeros that lead it."""
    return re.sub(r"[\W_]+", "", name.upper()).lstrip("0") or name


def with_slashes(name: str | Path) -> str:
    """A profile may have been written on Windows."""
    return str(name).replace("\\", "/")


def _read_beside(name: str | Path, info: ValidationInfo) -> bytes:
    """A file that a profile names."""
    read = info.context or (lambda name: read_settings(str(info.field_name), Path(name)))
    return read(with_slashes(name))


class DecodingSettings(FleetSettings):
    """All that a decoder is given. Changing one means reading the file again."""

    aircraft: Text | None = None
    encoding: Text = "utf-8-sig"
    date_order: Annotated[Literal["dmy", "mdy"] | None, AnyCase] = None
    decimal: Literal[".", ","] | None = None
    rate_hz: float | None = Field(default=None, ge=SLOWEST_HZ, le=FASTEST_HZ)
    # The rows of a CSV file of the fleet's own runways.
    strips: tuple[Strip, ...] = ()
    layout: AttachedFile | None = None
    # For times that state no zone, in a recording or in the roster.
    timezone: Text | None = None
    roster: AttachedFile | None = None
    # Registrations by the `aircraft_key` of a recorder's serial number.
    registrations: dict[str, Text] = {}
    # For recordings that give a month and a day only.
    year: int | None = Field(default=None, ge=1950, lt=2100)
    # Further parameters for the `parameters` table, and columns that are not what they seem.
    keep: Names = ()
    ignore: Names = ()
    # The number that each word of a discrete stands for.
    words: dict[str, float] = {}
    channels: dict[str, Column] = {}

    @property
    def keep_if_present(self) -> list[str]:
        """The parameters that a profile's rules name. A file may lack them."""
        return []

    @property
    def zone(self) -> ZoneInfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None

    @field_serializer("roster")
    def _without_content(self, roster: AttachedFile | None) -> dict[str, str] | None:
        """Rosters grow daily, so each flight is compared with its own rows, and no digest."""
        return {"digest": ""} if roster else None

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        if name is None or name.casefold() in _zones():
            return name and _zones()[name.casefold()]
        raise ValueError(
            f"'{name}' is not a time zone such as America/Chicago{hint(name, _zones())}"
        )

    @field_validator("registrations")
    @classmethod
    def _by_key(cls, written: dict[str, str]) -> dict[str, str]:
        if misplaced := written.keys() & cls.model_fields.keys():
            raise ValueError(f"move {min(misplaced)} above the [registrations] line")
        return {aircraft_key(serial): name for serial, name in written.items()}

    @field_validator("layout", "roster", mode="before")
    @classmethod
    def _read_file(cls, name: Any, info: ValidationInfo) -> Any:
        if not isinstance(name, str | Path):
            return name
        return AttachedFile.of(str(name), _read_beside(name, info))

    @field_validator("strips", mode="before")
    @classmethod
    def _read_strips(cls, name: Any, info: ValidationInfo) -> Any:
        if not isinstance(name, str | Path):
            return name
        return parse_strips(str(name), _read_beside(name, info))

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            b"\xff".decode(encoding, errors="replace")
        except (LookupError, ValueError):
            raise ValueError(f"'{encoding}' is not a text encoding") from None
        return encoding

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
