"""The mean, variance and peak of each of many short series."""

import numpy as np

from flightlake.models.kernels import kernel
from flightlake.numerics.arrays import Floats


def moments(rows: Floats, origin: float) -> Floats:
    """A column for each row: its mean, its variance and its greatest distance from `origin`.

    All three are NaN for a row with a gap.
    """
    found = np.empty((3, len(rows)))
    _moments(np.ascontiguousarray(rows, np.float64), float(origin), found)
    return found


@kernel(fastmath={"reassoc", "contract"})
def _moments(rows: Floats, origin: float, found: Floats) -> None:
    count, length = rows.shape
    for n in range(count):
        total = squares = peak = 0.0
        for t in range(length):
            total += rows[n, t]
        mean = total / length
        for t in range(length):
            squares += (rows[n, t] - mean) * (rows[n, t] - mean)
        for t in range(length):
            size = abs(rows[n, t] - origin)
            peak = size if size > peak else peak
        found[0, n], found[1, n] = mean, squares / length
        found[2, n] = np.nan if np.isnan(mean) else peak
