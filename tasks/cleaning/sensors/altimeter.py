"""Steps in barometric altitude, as when the pilot sets the altimeter."""

from collections.abc import Iterator

import numpy as np

from flightlake.numerics.arrays import Floats, Mask, nan_to
from flightlake.numerics.spans import close_gaps, runs
from flightlake.numerics.statistics import median, spread
from flightlake.numerics.windows import medians_at, moving_max, moving_min
from flightlake.tasks.cleaning.sensors.readings import Readings

_STEP = "The altimeter stepped {when}; the step is taken out of the altitude."
_FEET_PER_INHG = 930
# No setting is further out than the greatest step, and noise reaches the least. A sideslip moves
# the altimeter nearly twice as far, but takes two seconds or more.
_LEAST_STEP_FT, _LEAST_SLOW_STEP_FT, _GREATEST_STEP_FT = 50, 100, 2500
# One click of the knob.
_LEAST_SET_FT = 8
# A sample that is this far off the trend may be part of a step.
_SUSPECT_FT, _MEDIAN_SAMPLES = 12, 9
# A sharp maneuver can move the altimeter as fast as a slow step does.
_SHARP_CHANGE_DEG = {"pitch_deg": 10, "roll_deg": 40}
# In samples: the longest step, the longest turning of the knob, and what is read on either side.
_STEP_SAMPLES, _SETTING_SAMPLES, _TREND_SAMPLES, _STAIR_SAMPLES = 4, 30, 3, 30
# The error that a setting corrects built up slowly, so the step is spread back at this rate.
# Altitudes after it, and long before it, stay as recorded.
_SPREAD_FT_PER_S = 0.1
# Between samples that are further apart, a short climb looks like a step.
_SLOWEST_HZ = 0.25

# The samples before and after a step, and its size in feet.
_Step = tuple[int, int, float]


def remove_altimeter_steps(readings: Readings) -> None:
    """A step that the recorded setting explains is routine, and gets no warning."""
    if readings.has("altitude_ft") and len(readings["altitude_ft"]) > _MEDIAN_SAMPLES:
        for step in _settings(readings):
            _remove(readings, *step)
        for step in _unexplained_steps(readings) if readings.rate_hz >= _SLOWEST_HZ else ():
            readings.report(_STEP, _remove(readings, *step))


def _settings(readings: Readings) -> Iterator[_Step]:
    if not spread(readings["altimeter_setting_inhg"]) > 0:
        return
    changes = np.diff(readings["altitude_ft"])
    set_ft = _FEET_PER_INHG * nan_to(0, np.diff(readings["altimeter_setting_inhg"]))
    for first, last in runs(close_gaps(_widened(set_ft != 0), _TREND_SAMPLES)):
        size_ft = set_ft[first:last].sum()
        # Pressure altitude does not move with the setting.
        moved = abs(_step_ft(changes, first, last) - size_ft) < abs(size_ft) / 2
        if moved and abs(size_ft) > _LEAST_SET_FT and last - first <= _SETTING_SAMPLES:
            yield first, last, size_ft


def _unexplained_steps(readings: Readings) -> Iterator[_Step]:
    changes, gps_changes = np.diff(readings["altitude_ft"]), np.diff(readings["gps_altitude_ft"])
    off_trend = _off_trend(np.where(np.isnan(changes), 0, changes))
    # A faster recording is read once a second, which may catch a step half way.
    abrupt = 1 if readings.stride == 1 else 2
    for first, last in runs(np.abs(off_trend) > _SUSPECT_FT):
        least_ft = _LEAST_STEP_FT if last - first <= abrupt else _LEAST_SLOW_STEP_FT
        if last - first > _STEP_SAMPLES or abs(off_trend[first:last].sum()) < least_ft / 2:
            continue
        size_ft = _step_ft(changes, first, last)
        if not least_ft < abs(size_ft) < _GREATEST_STEP_FT:
            continue
        around = slice(max(first - 2, 0), last + 3)
        flown = last - first > 1 and any(
            spread(readings[name][around]) > change for name, change in _SHARP_CHANGE_DEG.items()
        )
        # Where rows were lost, the GPS altitude has the same step.
        also_in_gps = _step_ft(gps_changes, first, last) / size_ft > 0.5
        if not flown and not also_in_gps and _stands_out(changes, first, last, size_ft):
            yield first, last, size_ft


def _off_trend(changes: Floats) -> Floats:
    """Each change less the median of those around it, or 0 where that cannot be suspect."""
    half, off_trend = _MEDIAN_SAMPLES // 2, np.zeros(len(changes))
    highest, lowest = moving_max(changes, half, half), moving_min(changes, half, half)
    uneven = np.flatnonzero(np.maximum(highest - changes, changes - lowest) > _SUSPECT_FT)
    off_trend[uneven] = changes[uneven] - medians_at(changes, uneven, _MEDIAN_SAMPLES)
    return off_trend


def _widened(mask: Mask) -> Mask:
    """The setting and the altitude may be recorded a sample apart."""
    return np.convolve(mask, np.ones(3), "same") > 0


def _beside(changes: Floats, first: int, last: int, count: int) -> tuple[Floats, Floats]:
    return changes[max(first - count, 0) : first], changes[last : last + count]


def _step_ft(changes: Floats, first: int, last: int) -> float:
    """The change over a stretch, less the climb that went on through it. NaN if unknown."""
    sides = _beside(changes, first, last, _TREND_SAMPLES)
    trends = [np.sort(side)[len(side) // 2] for side in sides if np.isfinite(side).any()]
    climb_ft = (last - first) * sum(trends) / len(trends) if trends else np.nan
    return float(changes[first:last].sum() - climb_ft)


def _stands_out(changes: Floats, first: int, last: int, size_ft: float) -> bool:
    """Whether a step is larger than each thing that can look like one."""
    near = np.concatenate(_beside(changes, first, last, _TREND_SAMPLES))
    if not spread(near) * (2 + last - first) < abs(size_ft):
        return False  # A maneuver, or turbulence.
    if not 1.5 * np.nanmax(np.abs(near)) < abs(size_ft):
        return False  # An uneven clock, which puts two seconds of climb into one.
    jumps = np.abs(np.diff(np.concatenate(_beside(changes, first, last, _STAIR_SAMPLES))))
    moves = np.abs(changes[np.abs(changes) > 0])
    # The stairs of a coarse or slow altimeter have their like nearby, or all through the flight.
    stairs = np.count_nonzero(jumps > abs(size_ft) / 2) > 2 or median(moves) > abs(size_ft) / 2
    return not stairs


def _remove(readings: Readings, first: int, last: int, size_ft: float) -> slice:
    """Takes out the step between two samples, and returns where it was."""
    altitude = readings.to_edit("altitude_ft")
    start, end = first * readings.stride, last * readings.stride
    seconds_before = np.arange(start, -1, -1) / readings.signals.rate_hz
    left_ft = np.maximum(abs(size_ft) - _SPREAD_FT_PER_S * seconds_before, 0)
    altitude[: start + 1] += np.sign(size_ft) * left_ft
    altitude[start : end + 1] = np.linspace(altitude[start], altitude[end], end - start + 1)
    return slice(start + 1, end + 1)
