"""Band-limited random signals, for gusts, pilots' errors and sensors."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.signal import lfilter

from flightlake.numerics.arrays import Floats
from flightlake.simulator.airframe import RATE_HZ


def lagged(values: Floats, lag_samples: float) -> Floats:
    """A first-order lag that starts settled on the first value."""
    keep = math.exp(-1 / lag_samples)
    return np.asarray(values[0] + lfilter([1 - keep], [1, -keep], values - values[0]))


def drift(rng: np.random.Generator, count: int, slow_s: float, fast_s: float) -> Floats:
    """Unit-variance noise, correlated over `slow_s` and smooth within `fast_s`."""
    settling = int(5 * slow_s * RATE_HZ)
    white = rng.standard_normal(count + settling)
    white[0] = 0
    smooth = lagged(lagged(white, slow_s * RATE_HZ), fast_s * RATE_HZ)
    return smooth[settling:] * math.sqrt(2 * (slow_s + fast_s) * RATE_HZ)


def endless_drift(rng: np.random.Generator, slow_s: float, fast_s: float) -> Iterator[float]:
    """`drift` one step at a time."""
    while True:
        yield from drift(rng, 2400 * RATE_HZ, slow_s, fast_s).tolist()
