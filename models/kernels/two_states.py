"""Viterbi over two states, where the cost of changing state differs from step to step."""

import numpy as np

from flightlake.models.kernels import kernel
from flightlake.numerics.arrays import Floats, Mask


def two_state_viterbi(evidence: Floats, entry_cost: Floats, exit_cost: Floats) -> Mask:
    """The steps to call True, for the greatest sum of their evidence less the costs of changing.

    A change's cost is read at the first step of the new state. Either state may come first.
    """
    lead, path = evidence.astype(np.float64), np.empty(len(evidence), bool)
    _best_path(lead, entry_cost, exit_cost, path)
    return path


@kernel()
def _best_path(lead: Floats, entry_cost: Floats, exit_cost: Floats, path: Mask) -> None:
    # The evidence becomes the lead of the best path that is True at a step over the best False one.
    for t in range(1, len(lead)):
        lead[t] += min(max(lead[t - 1], -entry_cost[t]), exit_cost[t])
    needed = 0.0
    for t in range(len(lead) - 1, -1, -1):
        path[t] = lead[t] > needed
        needed = -entry_cost[t] if path[t] else exit_cost[t]
