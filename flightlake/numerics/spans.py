"""Stretches of consecutive samples."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flightlake.numerics.arrays import Ints, Mask


def run_edges(mask: Mask) -> tuple[Ints, Ints]:
    """The first indices of the stretches of True, and those one past their last."""
    padded = np.zeros(len(mask) + 2, bool)
    padded[1:-1] = mask
    edges = (padded[1:] != padded[:-1]).nonzero()[0]
    return edges[::2], edges[1::2]


def runs(mask: Mask, shortest: float = 0) -> list[tuple[int, int]]:
    """The (first, one past last) index of each stretch of True, of at least `shortest` samples."""
    firsts, lasts = run_edges(mask)
    if shortest > 1:
        long = lasts - firsts >= shortest
        firsts, lasts = firsts[long], lasts[long]
    return list(zip(firsts.tolist(), lasts.tolist(), strict=True))


def selection(mask: Mask) -> Mask | slice:
    """An index for where the mask is True. If that is one stretch it is a slice, to save a copy."""
    first, count = int(mask.argmax()) if len(mask) else 0, np.count_nonzero(mask)
    return slice(first, first + count) if mask[first : first + count].all() else mask


def stretches(values: NDArray[Any]) -> list[tuple[int, int]]:
    """The (first, one past last) index of each stretch of one value."""
    edges = [0, *(np.flatnonzero(values[1:] != values[:-1]) + 1).tolist(), len(values)]
    return list(pairwise(edges)) if len(values) else []


def drop_short(mask: Mask, samples: float) -> Mask:
    """The mask without its stretches of True shorter than `samples`."""
    kept = np.zeros(len(mask), bool)
    for first, last in runs(mask, samples):
        kept[first:last] = True
    return kept


def close_gaps(mask: Mask, samples: float) -> Mask:
    """The mask with inner stretches of False shorter than `samples` filled."""
    closed = mask.copy()
    for first, last in runs(~mask):
        if last - first < samples and first > 0 and last < len(mask):
            closed[first:last] = True
    return closed


def shared_s(a: tuple[float, float], b: tuple[float, float]) -> float:
    """How long two (start, end) stretches overlap."""
    return max(0.0, min(a[1], b[1]) - max(a[0], b[0]))


def overlap(a: tuple[float, float], b: tuple[float, float]) -> float:
    """Intersection over union of two (start, end) stretches."""
    shared = shared_s(a, b)
    return shared / (a[1] - a[0] + b[1] - b[0] - shared) if shared else 0.0
