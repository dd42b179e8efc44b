"""Dates, times of day and timestamps, however they are spelled, as seconds."""

import re
from collections.abc import Collection
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flightlake.arrays import Floats
from flightlake.errors import RecordingError
from flightlake.formats import cells

DAY_S = 86_400
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_YEARS = range(1950, 2100)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_TIMESTAMP = (
    r"(?i)^(?:(?P<date>.*?),?[T ]+)??(?P<h>\d{1,2}): ?(?P<m>\d{1,2})"
    r"(?:: ?(?P<s>\d{1,2}(?:[.,]\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:Z|UTC|GMT)?(?P<zone>[+-]\d\d(?::?\d\d)?)?$"
)


def timestamps(
    times: pa.Array,
    dates: pa.Array | None = None,
    order: str | None = None,
    near: Collection[date] = (),
) -> tuple[Floats, bool]:
    """Seconds, and whether they count from 1970 (UTC unless a zone is given) or from midnight."""
    parts = pc.extract_regex(cells.trimmed(times), _TIMESTAMP)
    day, hour, minute, second, half, zone = parts.flatten()
    hours = cells.numbers(hour)
    if pc.any(pc.not_equal(half, "")).as_py():
        hours = hours % 12 + 12 * cells.floats(pc.equal(pc.ascii_lower(half), "pm"))
    seconds = cells.numbers(pc.replace_substring(second, ",", "."))
    if np.isfinite(hours).any() and np.isnan(seconds).all():
        raise RecordingError(
            "the times have lost their seconds, as when a spreadsheet saves them; "
            "use the file as the recorder wrote it"
        )
    clock = hours * 3600 + cells.numbers(minute) * 60 + seconds
    midnights = _midnights(day if dates is None else dates, order, near)
    if np.isnan(midnights).all():
        return _across_midnight(clock), False
    return midnights + clock - np.nan_to_num(zone_offsets(zone)), True


def zone_offsets(zones: pa.Array) -> Floats:
    """Seconds ahead of UTC, from text such as -05:00."""

    def offset(text: str) -> float:
        found = re.fullmatch(r"([+-]?)(\d{1,2}):?(\d\d)?(:00)?", text)
        if not found:
            return np.nan
        return (int(found[2]) * 3600 + int(found[3] or 0) * 60) * (-1 if found[1] == "-" else 1)

    encoded = cells.trimmed(zones).dictionary_encode()
    offsets = pa.array(map(offset, encoded.dictionary.to_pylist()), pa.float64())
    return cells.floats(offsets.take(encoded.indices))


def from_origin(posix_s: Floats) -> tuple[Floats, datetime | None]:
    """Stamps counted from an instant among them, and that instant, if it is a real date."""
    known = posix_s[np.isfinite(posix_s)]
    middle = float(np.floor(known[len(known) // 2])) if len(known) else np.nan
    if not _YEARS.start <= 1970 + middle / (365.25 * DAY_S) < _YEARS.stop:
        return posix_s, None
    # Seconds since 1970 leave a float only a microsecond's precision, so drop the noise below it.
    return np.round(posix_s - middle, 6), EPOCH + timedelta(seconds=middle)


def _across_midnight(clock: Floats) -> Floats:
    known = np.isfinite(clock)
    unwrapped = clock.copy()
    unwrapped[known] = np.unwrap(clock[known], period=DAY_S)
    return unwrapped


def _midnights(dates: pa.Array, order: str | None, near: Collection[date]) -> Floats:
    encoded = cells.trimmed(dates).dictionary_encode()
    texts = encoded.dictionary.to_pylist()
    readings = [[_date(text, each) for text in texts] for each in ("dmy", "mdy")]
    chosen = readings[order == "mdy"] if order else _settle_order(texts, readings, near)
    if texts and not any(chosen):
        raise RecordingError(f"the date '{texts[0][:40]}' cannot be read; write it as 2024-05-31")
    seconds = [(day - EPOCH.date()).total_seconds() if day else None for day in chosen]
    return cells.floats(pa.array(seconds, pa.float64()).take(encoded.indices))


def _settle_order(
    texts: list[str], readings: list[list[date | None]], near: Collection[date]
) -> list[date | None]:
    """Day first or month first: the one that is possible, consecutive, or near a known date."""

    def doubts(days: list[date | None]) -> tuple[int, bool, bool]:
        real = [day for day in days if day]
        scattered = bool(real) and (max(real) - min(real)).days > len(real) + 7
        far = not any(abs((day - hint).days) <= 1 for day in real[:1] for hint in near)
        return len(days) - len(real), far, scattered

    day_first, month_first = readings
    if day_first != month_first and doubts(day_first) == doubts(month_first):
        raise RecordingError(
            f"the date {texts[0]} could be day first or month first; "
            'add date_order = "dmy" or "mdy" to the profile'
        )
    return min(readings, key=doubts)


def _date(text: str, order: str) -> date | None:
    words = re.findall(r"[a-z]+", text.lower())
    month = next((_MONTHS.index(word[:3]) + 1 for word in words if word[:3] in _MONTHS), None)
    fields = re.findall(r"\d+", text)[:3]
    if len(fields) == 1 and len(fields[0]) == 8:
        fields = [fields[0][:4], fields[0][4:6], fields[0][6:]]
    try:
        if month:
            day, year = map(int, fields[:2] if len(fields[0]) <= 2 else fields[1::-1])
        elif len(fields[0]) == 4:
            year, month, day = map(int, fields)
        elif order == "dmy" or "." in text:
            day, month, year = map(int, fields)
        else:
            month, day, year = map(int, fields)
        year += 0 if year >= 100 else 2000 if year < 70 else 1900
        return date(year, month, day) if year in _YEARS else None
    except (ValueError, IndexError, OverflowError):
        return None
