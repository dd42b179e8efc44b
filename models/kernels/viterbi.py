"""Viterbi smoothing: the likeliest sequence of classes, with a penalty on each change."""

import numpy as np

from flightlake.models.kernels import kernel
from flightlake.numerics.arrays import Floats, Ints, Mask


def viterbi(costs: Floats, change: float) -> Ints:
    """A class for each row of `costs`, of least total cost with `change` paid at each switch."""
    costs = np.ascontiguousarray(costs, np.float64)
    path, stayed = np.empty(len(costs), np.int64), np.empty(costs.shape, bool)
    _best_path(costs, float(change), np.zeros(costs.shape[1]), stayed, path)
    return path


@kernel()
def _best_path(costs: Floats, change: float, total: Floats, stayed: Mask, path: Ints) -> None:
    steps, classes = costs.shape
    best = 0
    # On the way out, `path` holds the class that a switch at each step would come from.
    for t in range(steps):
        path[t], switching, least = best, total[best] + change, np.inf
        for c in range(classes):
            stayed[t, c] = total[c] <= switching
            total[c] = (total[c] if stayed[t, c] else switching) + costs[t, c]
            if total[c] < least:
                best, least = c, total[c]
    for t in range(steps - 1, -1, -1):
        path[t], best = best, best if stayed[t, best] else path[t]
