"""Array types, and the few array operations that every layer needs."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def any_known(values: Floats) -> bool:
    # The middle sample nearly always settles it, however long the flight.
    middle_known = len(values) > 0 and math.isfinite(values[len(values) // 2])
    return middle_known or bool(np.isfinite(values).any())


def nan_to(number: float, values: Floats) -> Floats:
    """As `np.nan_to_num`, which takes several times as long because it also seeks infinities."""
    return np.where(values == values, values, number)


def unwrap(degrees: Floats) -> Floats:
    """Angles without their 360° jumps. Missing samples stay missing."""
    known = np.isfinite(degrees)
    if not known.all():
        unwrapped = np.full(len(degrees), np.nan)
        unwrapped[known] = unwrap(degrees[known])
        return unwrapped
    values = degrees.astype(np.float64)
    steps = values[1:] - values[:-1]
    jumps = (np.abs(steps) > 180).nonzero()[0]
    if len(jumps):
        turns = np.rint(steps[jumps] / 360).cumsum()
        values[jumps[0] + 1 :] -= np.repeat(360 * turns, np.append(jumps[1:], len(steps)) - jumps)
    return values


def wrap(degrees: Floats, lowest: float = -180) -> Floats:
    """Angles brought into the circle that starts at `lowest`."""
    return degrees - 360 * np.floor((degrees - lowest) / 360)


def fill_gaps(values: Floats) -> Floats:
    """Straight lines across missing samples, for arithmetic that cannot skip them."""
    known = np.isfinite(values)
    if known.all():
        return values
    if not known.any():
        return np.zeros_like(values)
    filled, gaps = values.astype(np.float64), np.flatnonzero(~known)
    filled[gaps] = np.interp(gaps, np.flatnonzero(known), values[known])
    return filled


def moving_mean(values: Floats, samples: float) -> Floats:
    """The centred mean of the known values in a window; missing where the centre is."""
    half = int(samples // 2)
    if half == 0:
        return values
    # It needs numba, which is slow to import.
    from flightlake.numerics.running_sums import write_moving_mean

    # One kind of array, so that the loop is compiled only once.
    fixed, means = np.ascontiguousarray(values, np.float64).view(), np.empty(len(values))
    fixed.flags.writeable = False
    write_moving_mean(fixed, min(half, len(values)), means)
    return means


def slope(values: Floats, rate_hz: float, over_s: float = 0) -> Floats:
    """Change per second, averaged over a centred window."""
    if len(values) < 2:
        return np.full(len(values), np.nan)
    # As np.gradient, which takes longer over its arguments than over an hour's samples.
    values = np.asarray(values)
    changes = np.empty(len(values), np.result_type(values, 1.0))
    changes[1:-1] = (values[2:] - values[:-2]) / 2
    changes[0], changes[-1] = values[1] - values[0], values[-1] - values[-2]
    changes *= rate_hz
    return moving_mean(changes, over_s * rate_hz)
