"""Values as a pilot reads them. The templates use these as filters."""

import math
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath

from flightlake.lake.rows import Row

UNKNOWN = "\N{EN DASH}"
# The units that end a name: how each is written, and with how many decimals.
UNITS = {
    "ft": ("ft", 0),
    "fpm": ("ft/min", 0),
    "kt": ("kt", 1),
    "deg": ("°", 1),
    "dps": ("°/s", 1),
    "g": ("g", 2),
    "s": ("s", 0),
    "degf": ("°F", 0),
    "degc": ("°C", 0),
    "pct": ("%", 1),
}
_FOLDERS = re.compile(r"(?<![^\s'\"(])(?:\w+:/)?/(?:[^/:\n]+/)+")


@dataclass(frozen=True)
class Clock:
    """A flight's times: the UTC time of day, or the time into the recording if that is unknown."""

    # The second of the UTC day at which `time_s` is zero.
    zero_s: float | None

    @classmethod
    def of(cls, flight: Row) -> "Clock":
        if flight["start_time"] is None or flight["date_only"]:
            return cls(None)
        return cls(round((flight["start_time"].timestamp() - flight["start_s"]) % 86400, 3))

    @property
    def heading(self) -> str:
        return "At" if self.zero_s is None else "UTC"

    def __call__(self, time_s: float) -> str:
        if self.zero_s is None:
            return elapsed(time_s)
        return elapsed((time_s + self.zero_s + 1e-6) % 86400).zfill(8)


def elapsed(seconds: float) -> str:
    """As 1:02:03."""
    minutes, second = divmod(math.floor(seconds + 1e-6), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}"


def utc(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC" if time else "undated"


def flown_at(flight: Row) -> str:
    time = flight["takeoff_time"] or flight["start_time"]
    return f"{time:%Y-%m-%d}" if time and flight["date_only"] else utc(time)


def words(name: str | None) -> str:
    return (name or "").replace("_", " ").replace(",", ", ")


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + "." * (text[-1:] not in ".?")


def without_unit(name: str) -> str:
    """`exit_altitude_ft` as "exit altitude"."""
    stem, _, unit = name.rpartition("_")
    return words(stem if stem and unit in UNITS else name)


def tolerances(names: str | None) -> str:
    return ", ".join(map(without_unit, (names or "").split(",")))


def number(value: float | None, decimals: int = 0, unit: str = "") -> str:
    if value is None:
        return UNKNOWN
    # Adding zero turns -0 into 0.
    return f"{round(value, decimals) + 0.0:,.{decimals}f}{unit}"


def written(unit: str | None) -> str:
    """A unit as it is printed: `fpm` as "ft/min"."""
    return UNITS.get((unit or "").lower(), (unit or "", 0))[0]


def _after_number(unit: str | None) -> str:
    return written(unit) if written(unit)[:1] in "°%" else f" {written(unit)}"


def measured(value: float | None, unit: str) -> str:
    """A value with the unit that ends a column's name."""
    return number(value, UNITS[unit][1], _after_number(unit))


def amount(value: float, unit: str | None = None) -> str:
    """A value of any size and unit, to about three figures."""
    digits = number(value, 0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2)
    return (digits.rstrip("0").rstrip(".") if "." in digits else digits) + _after_number(unit)


def measure_title(name: str, unit: str | None) -> str:
    """Without its unit, which stands beside each value."""
    title = words(name.removesuffix(f"_{(unit or '').lower()}"))
    return title[:1].upper() + title[1:]


def sided(value: float | None, unit: str, negative: str, positive: str) -> str:
    """With a word in place of the sign, as "5 kt tailwind"."""
    side = f" {negative if value < 0 else positive}" if value else ""
    return number(value and abs(value), 0, unit) + side


def route(flight: Row) -> str:
    ends = flight["departure"], flight["arrival"]
    return " to ".join(each or "?" for each in ends) if any(ends) else ""


def runway(row: Row) -> str:
    return " ".join(filter(None, (row["airport"], row["runway"] and f"runway {row['runway']}")))


def file_name(path: str, parts: int = 1) -> str:
    """A page may be passed on, so it does not say where the files are kept."""
    return "/".join(PurePath(path).parts[-parts:])


def without_folders(message: str) -> str:
    return _FOLDERS.sub("", message)


def at_clock(text: str, clock: Clock) -> str:
    """Each "at 221 s" as the page's clock has it."""
    return re.sub(r"\bat (\d+) s\b", lambda found: f"at {clock(int(found[1]))}", text)
