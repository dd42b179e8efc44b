"""Medians and percentiles as NumPy gives them, without its cost of up to 100 µs a call."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flightlake.numerics.arrays import Floats


def median(values: NDArray[Any]) -> float:
    """NaN if any value is, or if there are none."""
    if len(values) == 0:
        return math.nan
    ordered = np.sort(values)
    below, above = ordered.item((len(values) - 1) // 2), ordered.item(len(values) // 2)
    return math.nan if math.isnan(ordered[-1]) else (below + above) / 2


def percentiles(values: Floats, *percents: float) -> list[float]:
    """Of at least one value, and none missing."""
    ordered, found = np.sort(values), []
    for percent in percents:
        share, at = math.modf((len(values) - 1) * (percent / 100))
        below, above = ordered.item(int(at)), ordered.item(min(int(at) + 1, len(values) - 1))
        step = above - below
        found.append(below + step * share if share < 0.5 else above - step * (1 - share))
    return found


def known(values: Floats) -> Floats:
    """The values that are not missing."""
    return values[np.isfinite(values)]


def spread(values: Floats) -> float:
    """The greatest known value less the least; NaN if none is known."""
    return float(np.fmax.reduce(values, initial=np.nan) - np.fmin.reduce(values, initial=np.nan))
