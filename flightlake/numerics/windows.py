"""Extremes and medians in a moving window."""

import numpy as np

from flightlake.numerics.arrays import Floats, Ints, fill_gaps


def moving_max(values: Floats, before: int, after: int) -> Floats:
    """The greatest from `before` samples earlier to `after` later. None may be missing."""
    return _moving_extreme(np.maximum, values, before, after)


def moving_min(values: Floats, before: int, after: int) -> Floats:
    return _moving_extreme(np.minimum, values, before, after)


def _moving_extreme(extreme: np.ufunc, values: Floats, before: int, after: int) -> Floats:
    """Two windows make one of twice the width, so a few passes reach any."""
    found = np.concatenate([values[:1].repeat(before), values, values[-1:].repeat(after)])
    width = 1
    while step := min(width, before + after + 1 - width):
        found, width = extreme(found[:-step], found[step:]), width + step
    return found


def moving_spread(values: Floats, samples: int) -> Floats:
    """The greatest less the least in a centred window; NaN where the centre is."""
    filled, half = fill_gaps(values), samples // 2
    spreads = moving_max(filled, half, half) - moving_min(filled, half, half)
    spreads[np.isnan(values)] = np.nan
    return spreads


def windows_at(count: int, centres: Ints, samples: int) -> Ints:
    """A row of indices about each centre, mirrored at the ends of `count` values."""
    period = max(2 * (count - 1), 1)
    indices = (centres[:, None] + np.arange(-(samples // 2), samples // 2 + 1)) % period
    return np.minimum(indices, period - indices)


def medians_at(values: Floats, centres: Ints, samples: int) -> Floats:
    """Of an odd number of samples about each centre. None may be missing."""
    return np.sort(values[windows_at(len(values), centres, samples)])[:, samples // 2]
