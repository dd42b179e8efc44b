"""The Euclidean prefilter (Li et al. 2023, section 2.1.1): rough candidates, by sliding."""

import numpy as np

from flightlake.models.kernels import kernel
from flightlake.numerics.arrays import Floats, Ints, Mask


def nearest_profile(strip: Floats, templates: Floats, firsts: Ints) -> Floats:
    """The mean squared distance to the nearest template, of the windows that start at `firsts`.

    `strip` is (n, d) and templates are (count, steps, d). NaN is infinitely far from anything.
    """
    nearest = np.empty(len(firsts), np.float32)
    flat = templates.reshape(len(templates), -1)
    _nearest_squares(strip.reshape(-1), flat, firsts, strip.shape[1], nearest)
    return nearest / np.float32(templates.shape[1])


@kernel(fastmath={"reassoc", "contract"})
def _nearest_squares(
    values: Floats, templates: Floats, firsts: Ints, width: int, nearest: Floats
) -> None:
    """Four windows at a time, which share each load of the template and keep four sums going."""
    last = len(firsts) - 1
    for n in range(0, len(firsts), 4):
        p, q, r, s = n, min(n + 1, last), min(n + 2, last), min(n + 3, last)
        a, b = values[firsts[p] * width :], values[firsts[q] * width :]
        c, d = values[firsts[r] * width :], values[firsts[s] * width :]
        least_a = least_b = least_c = least_d = np.float32(np.inf)
        for template in range(len(templates)):
            sum_a = sum_b = sum_c = sum_d = np.float32(0)
            for k in range(templates.shape[1]):
                value = templates[template, k]
                sum_a += (a[k] - value) * (a[k] - value)
                sum_b += (b[k] - value) * (b[k] - value)
                sum_c += (c[k] - value) * (c[k] - value)
                sum_d += (d[k] - value) * (d[k] - value)
            least_a = sum_a if sum_a < least_a else least_a
            least_b = sum_b if sum_b < least_b else least_b
            least_c = sum_c if sum_c < least_c else least_c
            least_d = sum_d if sum_d < least_d else least_d
        nearest[p], nearest[q], nearest[r], nearest[s] = least_a, least_b, least_c, least_d


def suppress_overlaps(spans: Floats, costs: Floats, most_overlap: float) -> Ints:
    """Non-maximum suppression: the cheapest spans' indexes, none overlapping past the limit."""
    by_start, by_cost = spans[:, 0].argsort(), costs.argsort(kind="stable")
    starts, ends = np.ascontiguousarray(spans[by_start].T, np.float64)
    places, kept = np.empty_like(by_start), np.ones(len(spans), bool)
    places[by_start] = np.arange(len(spans))
    _suppress(starts, ends, places[by_cost], most_overlap, kept)
    return by_cost[kept[places[by_cost]]]


@kernel()
def _suppress(starts: Floats, ends: Floats, order: Ints, most_overlap: float, kept: Mask) -> None:
    """The spans are sorted by start. In `order`, each that is still kept drops its rivals."""
    for rank in range(len(order)):
        n = order[rank]
        if not kept[n]:
            continue
        # A span that starts any earlier cannot overlap this one by that much.
        other, earliest = n, ends[n] - (ends[n] - starts[n]) / most_overlap
        while other > 0 and starts[other - 1] >= earliest:
            other -= 1
        while other < len(starts) and starts[other] < ends[n]:
            shared = min(ends[n], ends[other]) - max(starts[n], starts[other])
            union = max(ends[n], ends[other]) - min(starts[n], starts[other])
            if other != n and shared > most_overlap * union:
                kept[other] = False
            other += 1
