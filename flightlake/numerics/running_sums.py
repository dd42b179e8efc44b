"""The loop behind `arrays.moving_mean`, which is called a hundred times for each flight."""

import math

from flightlake.numerics.arrays import Floats
from flightlake.numerics.compiled import compiled


@compiled
def write_moving_mean(values: Floats, half: int, means: Floats) -> None:
    """A window's sum is that of all up to its end, less that of all before its start."""
    entered, left, count = 0.0, 0.0, 0
    for at in range(-half, len(values)):
        if at + half < len(values) and math.isfinite(values[at + half]):
            entered, count = entered + values[at + half], count + 1
        if at > half and math.isfinite(values[at - half - 1]):
            left, count = left + values[at - half - 1], count - 1
        if at >= 0:
            means[at] = (entered - left) / count if math.isfinite(values[at]) else math.nan
