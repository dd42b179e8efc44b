"""The Euclidean prefilter (Li et al. 2023, section 2.1.1): rough candidates, by sliding."""

import numpy as np

from flightlake.arrays import Floats, Ints
from flightlake.models.kernels import kernel

_BLOCK = 256


@kernel(fastmath=True)
def nearest_profile(strip: Floats, templates: Floats) -> Floats:
    """For each window of `strip`, (d, n), the mean squared distance to its nearest template.

    Templates are (count, steps, d). Windows run side by side, a block at a time.
    """
    count, steps, width = templates.shape
    windows = max(strip.shape[1] - steps + 1, 0)
    nearest = np.full(windows, 3e38, np.float32)
    total = np.empty(_BLOCK, np.float32)
    for first in range(0, windows, _BLOCK):
        size = min(_BLOCK, windows - first)
        for template in range(count):
            total[:] = 0
            for step in range(steps):
                for c in range(width):
                    values, wanted = strip[c, first + step :], templates[template, step, c]
                    for n in range(size):
                        total[n] += (values[n] - wanted) ** 2
            for n in range(size):
                nearest[first + n] = min(nearest[first + n], total[n] / steps)
    return nearest


@kernel()
def best_apart(spans: Floats, costs: Floats, most_overlap: float) -> Ints:
    """Indexes of the cheapest spans, no two of which share over `most_overlap` of their union."""
    by_start = np.argsort(spans[:, 0])
    starts = spans[by_start, 0]
    beaten = np.zeros(len(spans), np.bool_)
    kept = []
    for n in np.argsort(costs, kind="mergesort"):
        if beaten[n]:
            continue
        kept.append(n)
        start, end = spans[n]
        # A span that starts any earlier cannot overlap this one by that much.
        earliest = np.searchsorted(starts, end - (end - start) / most_overlap)
        for other in by_start[earliest : np.searchsorted(starts, end)]:
            shared = min(end, spans[other, 1]) - max(start, spans[other, 0])
            union = max(end, spans[other, 1]) - min(start, spans[other, 0])
            beaten[other] |= shared > most_overlap * union
    return np.array(kept, np.int64)
