"""Avidyne Entegra engine logs: a title, the start's date and time, then a row about every 6 s."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from flightlake.errors import EmptyRecordingError, RecordingError
from flightlake.formats import known_columns, times
from flightlake.formats.dates import parse_date
from flightlake.formats.recording import Recording
from flightlake.formats.source import Source
from flightlake.formats.times import DAY_S
from flightlake.numerics.arrays import Floats, Mask
from flightlake.numerics.geodesy import offset_ft

_COLUMNS = {
    "time": ("TIME",),
    "latitude_deg": ("LAT",),
    "longitude_deg": ("LON",),
    "altitude_ft": ("PALT",),
    "air_temp_degc": ("OAT",),
    "volts": ("MBUS",),
    "engine1_rpm": ("RPM",),
    "engine1_manifold_inhg": ("MAP",),
    "engine1_fuel_flow_gph": ("FF",),
    "engine1_oil_pressure_psi": ("OILP",),
    "engine1_oil_temp_degf": ("OILT",),
    "engine1_cht_degf": ("C#",),
    "engine1_egt_degf": ("E#",),
}
_START = re.compile(r"(?i)(\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4})[ T]+(\d\d?):(\d\d)[:\d]* ?([ap]m)?")
# Two minutes at this power are more than a run-up.
_FLYING_RPM, _FLYING_ROWS = 2000, 20
# A step in time with this many times its neighbours' distance is a lost row, not a skipped tick.
_LOST_ROW_RATIO, _MOVING_FT = 1.5, 200


def recognises(source: Source) -> bool:
    return any("avidyne engine data log" in line[:100].lower() for line in source.head[:10])


def decode(source: Source) -> Iterator[Recording]:
    header = known_columns.header_with(source, "TIME")
    if header is None and len(source.head) <= 3:
        raise EmptyRecordingError("the power went off before the log's first sample")
    if header is None:
        raise RecordingError("the Avidyne log has lost its row of column names; copy it again")
    read = known_columns.read_rows(source, header, _COLUMNS)
    channels, column = read.channels(), read.column("time")
    if column is None:
        raise RecordingError("the profile ignores the column that times the log's rows")
    clock, _ = times.timestamps(column, None, times.Calendar.of(source))
    if np.isnan(clock).all():
        raise RecordingError(
            "the Avidyne log's times are not hours, minutes and seconds, as when a spreadsheet "
            "saves them; use the file as the recorder wrote it"
        )
    first = np.argmax(np.isfinite(clock))
    if "volts" in channels and not channels["volts"][first].any():
        for values in channels.values():
            values[first] = np.nan  # These are defaults, such as -40 °C, and not readings.
    _require_position(channels)

    stamps, origin = _without_skips(clock, channels), None
    if (start := _start("".join(source.head[: header.line]))) is not None:
        # The first row may be from just before the start, and so from the day before.
        days = round((start - clock[first]) / DAY_S)
        stamps, origin = times.from_origin(stamps + days * DAY_S)
    else:
        read.warnings.append("The log's second line holds no date, so the flight is undated.")
    yield replace(read.recording("avidyne", stamps, channels), origin=origin)


def _require_position(channels: dict[str, Floats]) -> None:
    """The log has no speed, so only its positions show a flight. In a hangar it has none."""
    if any(np.nan_to_num(channels.get(name, 0)).any() for name in ("latitude_deg", "airspeed_kt")):
        return
    if np.sum(channels.get("engine1_rpm", 0) > _FLYING_RPM) < _FLYING_ROWS:
        raise EmptyRecordingError("the log has no position, and the engine never ran as in flight")
    raise RecordingError(
        "the engine ran as in flight, but the log has no position to show a flight by; "
        "check that the display receives GPS"
    )


def _start(preamble: str) -> float | None:
    """Seconds since 1970, to the minute. Avidyne writes the month first."""
    found = _START.search(preamble)
    day = found and (parse_date(found[1], "mdy") or parse_date(found[1], "dmy"))
    if not found or not day:
        return None
    hour = int(found[2]) % 12 + 12 * (found[4].lower() == "pm") if found[4] else int(found[2])
    return times.midnight_s(day) + hour * 3600 + int(found[3]) * 60


def _without_skips(clock: Floats, channels: dict[str, Floats]) -> Floats:
    """Rows come a little over a tick apart, and their times are cut down to a whole tick.

    So now and then a tick is skipped though no row is lost, and the aircraft would seem to slow
    to half its speed. Each skipped tick is shared among the rows that led up to it.
    """
    steps = np.diff(clock)
    if not (steps > 0).any():
        return clock
    tick = np.median(steps[steps > 0])
    skips = (steps == 2 * tick) & ~_lost_rows(channels, len(steps))
    breaks = np.flatnonzero((steps != tick) & (steps != 0) & ~skips) + 1
    stamps = clock.copy()
    for first, last in pairwise([0, *breaks.tolist(), len(clock)]):
        # A repeated row keeps the time of the one before it.
        rows = np.cumsum(np.append(0, steps[first : last - 1] != 0))
        skipped = rows[1:][skips[first : last - 1]]
        if len(skipped):
            usual = np.median(np.diff(skipped)) if len(skipped) > 1 else rows[-1]
            knots = [min(0, skipped[0] - usual), *skipped, max(rows[-1], skipped[-1] + usual)]
            ticks = rows + np.interp(rows, knots, np.arange(len(knots)))
            stamps[first:last] = clock[first] + tick * ticks
    return stamps


def _lost_rows(channels: dict[str, Floats], steps: int) -> Mask:
    """The steps over which the aircraft moved too far for one row."""
    latitude, longitude = (channels.get(name) for name in ("latitude_deg", "longitude_deg"))
    if latitude is None or longitude is None or latitude.ndim + longitude.ndim > 2:
        return np.zeros(steps, bool)
    moved = np.abs(offset_ft(latitude[1:], longitude[1:], latitude[:-1], longitude[:-1]))
    around = np.pad(moved, 1)
    return moved > np.maximum(_LOST_ROW_RATIO * np.maximum(around[:-2], around[2:]), _MOVING_FT)
