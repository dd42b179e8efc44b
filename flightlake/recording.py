"""What a decoder makes of one file, before any cleaning."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from flightlake.arrays import Floats
from flightlake.profile import Category


@dataclass(frozen=True)
class Track:
    """Channels that share a clock, in the channels' units. Any stamp or value may be NaN."""

    stamps_s: Floats
    channels: dict[str, Floats]


@dataclass(frozen=True)
class Recording:
    format: str
    tracks: list[Track]
    # The instant at which the stamps are zero, where the file has a date.
    origin: datetime | None = None
    aircraft: str | None = None
    fleet: str | None = None
    category: Category = "trainer"
    # The column that each channel came from.
    sources: dict[str, str] = field(default_factory=dict)
    # Every column of a plain table, which a profile could map.
    headings: list[str] = field(default_factory=list)
    repairs: Counter[str] = field(default_factory=Counter)
