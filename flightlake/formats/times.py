"""Dates, times of day and timestamps, however they are spelled, as seconds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta, tzinfo
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flightlake.errors import RecordingError
from flightlake.formats import cells
from flightlake.formats.dates import TIMESTAMP, YEARS, parse_date, unclear_order, zone_offset_s
from flightlake.formats.roster import roster_of
from flightlake.formats.source import Source, dates_named
from flightlake.numerics.arrays import Floats, nan_to
from flightlake.numerics.units import EPOCH

DAY_S = 86_400
# A step this long is a power-off or a clock being changed.
_BREAK_S = 1800
_ELAPSED_WITHIN_S = 10
# A date and a time that should change together do so within this long.
_ROLLOVER_S = 60
_ISO = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,6})?Z?"


@dataclass(frozen=True)
class Calendar:
    """What is known of a file's dates from outside its rows."""

    order: str | None
    year: int | None
    # Dates in its path or preamble.
    near: Sequence[date]
    # The roster's date for the file, and the profile's time zone.
    day: date | None = None
    zone: tzinfo | None = None

    @classmethod
    def of(cls, source: Source, preamble: str = "") -> "Calendar":
        profile, roster = source.profile, roster_of(source.profile)
        day = row.day if roster and (row := roster.row_for(source.name)) else None
        near = dates_named(f"{source.name} {preamble}") + ([day] if day else [])
        return cls(profile.date_order, profile.year, near, day, profile.zone)

    def on_its_day(self, clock: Floats) -> tuple[Floats, bool]:
        """Times of day on the roster's date, and whether there is one."""
        known = clock[np.isfinite(clock)]
        # A clock that starts from zero counts elapsed time.
        if self.day is None or len(known) == 0 or known[0] < _ELAPSED_WITHIN_S:
            return clock, False
        return clock + midnight_s(self.day), True

    def to_utc(self, local: Floats) -> Floats:
        """Local times less the zone's offset. Each unbroken stretch keeps that of its start.

        So a flight through a change of daylight saving is whole, whether its clock changed or not.
        """
        known = np.flatnonzero(np.isfinite(local))
        if self.zone is None or len(known) == 0:
            return local
        steps = np.diff(local[known])
        firsts = np.flatnonzero(np.abs(steps) > _BREAK_S) + 1
        utc = local.copy()
        for first, last in pairwise([0, *firsts.tolist(), len(known)]):
            if start := instant(local[known[first]]):
                # The hour that comes twice is the second one if the clock has just stepped back.
                again = int(first > 0 and steps[first - 1] < 0)
                offset = start.replace(tzinfo=self.zone, fold=again).utcoffset() or timedelta()
                utc[known[first:last]] -= offset.total_seconds()
        return utc

    def read(self, dates: pa.Array) -> Floats:
        """The midnight that opens each date, as seconds since 1970."""
        return cells.by_distinct(dates, self._read)

    def _read(self, dates: list[str]) -> Floats:
        texts = [text[:60] for text in dates]
        yearless = all(len(re.findall(r"\d+|[a-z]{3,}", text.lower())) == 2 for text in texts)
        if yearless and not (self.year or self.near):
            return np.full(len(dates), np.nan)
        # Until its own year is known, a date is put in a leap year.
        suffix = " 2000" if yearless else ""
        readings = [[parse_date(text + suffix, each) for text in texts] for each in ("dmy", "mdy")]
        near = [day.replace(year=2000) for day in self.near] if yearless else self.near
        order = self.order
        chosen = readings[order == "mdy"] if order else _infer_date_order(texts, readings, near)
        if texts and not any(chosen):
            raise RecordingError(f"the date '{texts[0]}' cannot be read; write it as 2024-05-31")
        years, months, days = (
            np.array([getattr(day, name, np.nan) for day in chosen], float)
            for name in ("year", "month", "day")
        )
        return self.midnights(None if yearless else years, months, days)

    def midnights(self, years: Floats | None, months: Floats, days: Floats) -> Floats:
        """Seconds since 1970, NaN where the fields make no date."""
        if years is None or np.isnan(years).all():
            years = self._years(months, days)
        years = np.where(years < 70, years + 2000, np.where(years < 100, years + 1900, years))
        real = (years >= YEARS.start) & (years < YEARS.stop) & (months >= 1) & (months <= 12)
        month = np.where(real, (years - 1970) * 12 + months - 1, 0).astype(np.int64)
        first, following = (
            (month + n).astype("datetime64[M]").astype("datetime64[D]").astype(float)
            for n in (0, 1)
        )
        real &= (days >= 1) & (days <= following - first)
        return np.where(real, (first + days - 1) * DAY_S, np.nan)

    def _years(self, months: Floats, days: Floats) -> Floats:
        """From a date in the file's path, if the flight was just before it; else the profile's."""
        years = np.full(len(months), np.nan)
        known = (months >= 1) & (months <= 12)
        if self.year:
            years[known] = self.year + np.cumsum(np.diff(months[known], prepend=0) == -11)
        for named in self.near if known.any() else ():
            for year in (named.year - 1, named.year, named.year + 1):
                flown = self.midnights(np.full(len(months), float(year)), months, days) / DAY_S
                before = midnight_s(named) / DAY_S - flown
                years[(before >= -2) & (before <= 60)] = year
        return years


def timestamps(
    times: pa.Array, midnights: Floats | None, calendar: Calendar
) -> tuple[Floats, bool]:
    """Seconds, and whether they count from 1970 (UTC unless a zone is given) or from midnight."""
    text = cells.trimmed(times)
    if not cells.may_contain(text, b":"):
        return np.full(len(text), np.nan), False
    if (clock := _plain_clock(text)) is not None:
        return on_days(clock, midnights)
    if midnights is None and (iso := _plain_iso(text)) is not None:
        return on_days(*iso)
    day, hour, minute, second, half, _, zone = pc.extract_regex(text, TIMESTAMP).flatten()
    hours = cells.numbers(hour)
    if pc.any(pc.not_equal(half, "")).as_py():
        hours = hours % 12 + 12 * cells.floats(pc.equal(pc.ascii_lower(half), "pm"))
    seconds = cells.numbers(pc.replace_substring(second, ",", "."))
    if np.isfinite(seconds).any():
        # A workbook leaves off the seconds when they are zero.
        seconds = nan_to(0, seconds)
    clock = hours * 3600 + cells.numbers(minute) * 60 + seconds
    if np.isnan(clock).all():
        return clock, False
    stamps, dated = on_days(clock, calendar.read(day) if midnights is None else midnights)
    return stamps - nan_to(0, zone_offsets(zone)) if dated else stamps, dated


def _plain_clock(text: pa.Array) -> Floats | None:
    """Times that are all hh:mm:ss, by arithmetic on their bytes: ten times as fast as a pattern."""
    known = text.drop_null()
    if len(known) == 0 or (pc.binary_length(known).to_numpy() != 8).any():
        return None
    letters = np.frombuffer(known.cast(pa.binary(8)).buffers()[1], np.uint8, 8 * len(known))
    digits = letters.reshape(-1, 8) - ord("0")
    if (digits[:, [0, 1, 3, 4, 6, 7]] > 9).any() or (digits[:, [2, 5]] != 10).any():
        return None
    clock = np.full(len(text), np.nan)
    clock[np.asarray(text.is_valid())] = digits @ np.array([36_000, 3600, 0, 600, 60, 0, 10, 1])
    return clock


def _plain_iso(text: pa.Array) -> tuple[Floats, Floats] | None:
    """Times of day and midnights, if all are ISO 8601 with no offset, which Arrow reads itself."""
    known = text.drop_null()
    # Arrow is slow to fail, and would take a date alone for its midnight.
    if len(known) == 0 or not re.fullmatch(_ISO, known[0].as_py()):
        return None
    bare = pc.ascii_rtrim(text, "Z")
    if pc.min(pc.binary_length(bare)).as_py() < len("2024-05-31 14:59:59"):
        return None
    try:
        microseconds = cells.floats(bare.cast(pa.timestamp("us")).cast(pa.int64()))
    except pa.ArrowInvalid:
        return None
    midnights = np.floor(microseconds / (DAY_S * 1e6)) * DAY_S
    real = instant(np.nanmin(midnights)) and instant(np.nanmax(midnights))
    return ((microseconds - midnights * 1e6) / 1e6, midnights) if real else None


def on_days(clock: Floats, midnights: Floats | None) -> tuple[Floats, bool]:
    """Times of day plus their dates. If the date is absent or constant, midnight is inferred."""
    dates = midnights[np.isfinite(midnights)] if midnights is not None else np.empty(0)
    if midnights is not None and len(dates) and np.ptp(dates):
        return _without_wrong_days(midnights + clock, clock), True
    if midnights is not None and len(dates):
        clock = _without_unset_clock(clock, midnights)
    known = np.isfinite(clock)
    steps = np.diff(clock[known], prepend=clock[known][:1])
    # Rows sorted by another column step both ways, and keep their day.
    back = steps < -DAY_S * (0.96 if len(dates) or (steps < 0).mean() > 0.1 else 0.25)
    unwrapped = clock.copy()
    unwrapped[known] += DAY_S * np.cumsum(back.astype(int) - (steps > 0.96 * DAY_S))
    return (unwrapped + dates[0], True) if len(dates) else (unwrapped, False)


def _without_wrong_days(stamps: Floats, clock: Floats) -> Floats:
    """The date may change a few rows before or after the time of day passes midnight."""
    known = np.flatnonzero(np.isfinite(stamps))
    steps = np.diff(stamps[known])
    leaps = np.flatnonzero(np.abs(np.abs(steps) - DAY_S) < _ROLLOVER_S).tolist()
    while leaps:
        first = leaps.pop(0)
        late = steps[first] < 0
        undone = bool(leaps) and (steps[leaps[0]] < 0) != late
        if undone or (late and clock[known[first + 1]] < _ROLLOVER_S):
            last = leaps.pop(0) + 1 if undone else len(known)
            stamps[known[first + 1 : last]] += DAY_S if late else -DAY_S
    return stamps


def _without_unset_clock(clock: Floats, midnights: Floats) -> Floats:
    """Times before the first date count only if they run on into the dated ones."""
    first = int(np.argmax(np.isfinite(clock + midnights)))
    earlier = clock[:first][np.isfinite(clock[:first])]
    if (
        len(earlier) == 0
        or abs((clock[first] - earlier[-1] + DAY_S / 2) % DAY_S - DAY_S / 2) < _BREAK_S
    ):
        return clock
    return np.where(np.arange(len(clock)) < first, np.nan, clock)


def zone_offsets(zones: pa.Array) -> Floats:
    """Seconds ahead of UTC, from text such as -05:00."""
    return cells.by_distinct(zones, lambda texts: np.fromiter(map(zone_offset_s, texts), float))


def midnight_s(day: date) -> int:
    """The start of a UTC day, as seconds since 1970."""
    return (day - EPOCH.date()).days * DAY_S


def instant(posix_s: float) -> datetime | None:
    real = YEARS.start <= 1970 + posix_s / (365.25 * DAY_S) < YEARS.stop
    return EPOCH + timedelta(seconds=posix_s) if real else None


def from_origin(posix_s: Floats) -> tuple[Floats, datetime | None]:
    """Stamps counted from an instant among them, and that instant, if it is a real date."""
    known = posix_s[np.isfinite(posix_s)]
    middle = float(np.floor(known[len(known) // 2])) if len(known) else np.nan
    origin = instant(middle)
    # Seconds since 1970 leave a float only a microsecond's precision, so drop the noise below it.
    return (np.round(posix_s - middle, 6), origin) if origin else (posix_s, None)


def _infer_date_order(
    texts: list[str], readings: list[list[date | None]], near: Sequence[date]
) -> list[date | None]:
    """Day first or month first: the one that is possible, consecutive, or near a known date."""

    def doubts(days: list[date | None]) -> tuple[int, bool, bool]:
        real = [day for day in days if day]
        scattered = bool(real) and (max(real) - min(real)).days > len(real) + 7
        far = not any(abs((day - hint).days) <= 1 for day in real[:1] for hint in near)
        return len(days) - len(real), far, scattered

    day_first, month_first = readings
    if day_first != month_first and doubts(day_first) == doubts(month_first):
        raise unclear_order(next(t for t, a, b in zip(texts, *readings, strict=True) if a != b))
    return min(readings, key=doubts)
