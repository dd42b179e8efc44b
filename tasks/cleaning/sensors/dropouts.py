"""A speed or an altitude that leaps to a false value, stays a while, and leaps back."""

import numpy as np

from flightlake.numerics.arrays import Floats
from flightlake.numerics.spans import run_edges
from flightlake.tasks.cleaning.sensors.readings import Readings

# The least leap of each channel. An airspeed that drops to zero in a stall leaps less.
_LEAPS = {
    "airspeed_kt": ("Airspeed", 50),
    "true_airspeed_kt": ("Airspeed", 50),
    "ground_speed_kt": ("Ground speed", 40),
    "altitude_ft": ("Altitude", 300),
    "gps_altitude_ft": ("GPS altitude", 300),
    "msl_altitude_ft": ("GPS altitude", 300),
}
# The grid draws a straight line across a short gap, so a leap may take this long.
_LEAP_S = 4
_LONGEST_DROPOUT_S = 120


def blank_dropouts(readings: Readings) -> None:
    rate_hz, reported = readings.signals.rate_hz, set()
    for name, (label, least) in _LEAPS.items():
        leaps = _leaps(readings.signals[name], rate_hz, least) if readings.has(name) else []
        while len(leaps) > 1:
            (start, _, away), (_, end, back) = leaps[:2]
            if 0.5 < -back / away < 2 and end - start < _LONGEST_DROPOUT_S * rate_hz:
                samples = slice(start + 1, end)
                readings.blank(name, samples)
                if (label, start) not in reported:
                    message = " leapt to a false value and back {when}, and is left out there."
                    readings.report(label + message, samples)
                reported.add((label, start))
                del leaps[0]
            del leaps[0]


def _leaps(values: Floats, rate_hz: float, least: float) -> list[tuple[int, int, float]]:
    """The samples before and after each abrupt change, and its size."""
    changes = np.diff(values)
    firsts, lasts = run_edges(np.abs(changes) * rate_hz > least / _LEAP_S)
    large, leaps = np.abs(values[lasts] - values[firsts]) >= least, []
    for first, last in zip(firsts[large], lasts[large], strict=True):
        # The leap itself, without any brisk flying that adjoins it.
        steps = np.abs(changes[first:last])
        steep = first + np.flatnonzero(steps > steps.max() / 2)
        first, last = int(steep[0]), int(steep[-1]) + 1
        size = float(values[last] - values[first])
        # A real dive or acceleration builds up, so the changes beside it are nearly as large.
        beside = np.append(changes[max(first - 1, 0) : first], changes[last : last + 1])
        abrupt = not np.any(np.abs(beside) > abs(size) / (last - first) / 4)
        if abrupt and abs(size) >= least and last - first <= max(_LEAP_S * rate_hz, 2):
            leaps.append((first, last, size))
    return leaps
