"""Array types, and the few array operations that every layer needs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def unwrap(degrees: Floats) -> Floats:
    """Angles without their 360° jumps. Missing samples stay missing."""
    known = np.isfinite(degrees)
    values = degrees[known].astype(np.float64)
    values[1:] -= 360 * np.cumsum(np.rint(np.diff(values) / 360))
    unwrapped = np.full(len(degrees), np.nan)
    unwrapped[known] = values
    return unwrapped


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
    index = np.arange(len(values))
    return np.interp(index, index[known], values[known])


def moving_mean(values: Floats, samples: float) -> Floats:
    """The centred mean of the known values in a window; missing where the centre is."""
    half = int(samples // 2)
    if half == 0:
        return values
    known = np.isfinite(values)
    width = 2 * half + 1
    sums = np.cumsum(np.pad(np.where(known, values, 0.0), (half + 1, half)))
    counts = np.cumsum(np.pad(known, (half + 1, half)))
    means = (sums[width:] - sums[:-width]) / np.maximum(counts[width:] - counts[:-width], 1)
    return np.where(known, means, np.nan)


def slope(values: Floats, rate_hz: float, over_s: float = 0) -> Floats:
    """Change per second, averaged over a centred window."""
    if len(values) < 2:
        return np.full(len(values), np.nan)
    return moving_mean(np.gradient(values) * rate_hz, over_s * rate_hz)
