"""Dynamic time warping with squared cost (Li et al. 2023, algorithm 1).

One alignment is a chain of dependent steps, so the kernel runs many candidates side by side.
"""

import numpy as np
from numpy.typing import ArrayLike

from flightlake.models.kernels import kernel, subroutine
from flightlake.numerics.arrays import Floats

_LANES = 64
_FAR = np.float32(3e38)


def distances(query: ArrayLike, candidates: ArrayLike) -> Floats:
    """The accumulated squared cost of one series, (m,), against each row of (n, k).

    Series of d channels have shapes (m, d) and (n, k, d). The sums are in float32, good to
    about six digits. A NaN or infinity in either series makes its cost NaN.
    """
    query, candidates = np.asarray(query, np.float64), np.asarray(candidates)
    if query.ndim == 1 and candidates.ndim == 2:
        query, candidates = query[:, None], candidates[:, :, None]
    if (query.ndim, candidates.ndim) != (2, 3) or query.shape[1] != candidates.shape[2]:
        raise ValueError("expected shapes (m,) and (n, k), or (m, d) and (n, k, d)")
    if query.size == 0 or candidates.shape[1] == 0:
        raise ValueError("a series cannot be empty")
    return pairwise(query[None], candidates)[0]


def pairwise(queries: Floats, candidates: Floats) -> Floats:
    """`distances` of each of (q, m, d) queries against each of (n, k, d) candidates: (q, n)."""
    count, steps, width = queries.shape
    finite = np.isfinite(queries).all(axis=(1, 2))
    costs = np.full((count, len(candidates)), np.nan)
    if finite.any():
        # Taking out the offset first keeps float32's digits for the differences.
        centre = queries[finite].mean(axis=(0, 1), dtype=np.float64)
        rows = np.zeros((finite.sum(), steps + 3, width), np.float32)
        rows[:, :steps] = queries[finite] - centre
        costs[finite] = _in_blocks(rows, candidates, centre)
    return costs


def _in_blocks(queries: Floats, candidates: Floats, centre: Floats) -> Floats:
    _, length, width = candidates.shape
    costs = np.empty((len(queries), len(candidates)))
    block = np.zeros((length, width * _LANES), np.float32)
    above, left = np.empty((length, _LANES), np.float32), np.empty(5 * _LANES, np.float32)
    # As a tuple the width is part of the type, so numba compiles the loop over channels away.
    work = block, above, left, tuple(centre)
    _pairwise(queries, np.ascontiguousarray(candidates, np.float64), *work, costs)
    return costs


@kernel()
def _pairwise(
    queries: Floats,
    candidates: Floats,
    block: Floats,
    above: Floats,
    left: Floats,
    centre: tuple[float, ...],
    costs: Floats,
) -> None:
    count, length, _ = candidates.shape
    for first in range(0, count, _LANES):
        lanes = min(_LANES, count - first)
        for lane in range(lanes):
            for j in range(length):
                for c in range(len(centre)):
                    block[j, c * _LANES + lane] = candidates[first + lane, j, c] - centre[c]
        for n in range(len(queries)):
            _sweep(queries[n], block, above, left, centre)
            for lane in range(lanes):
                costs[n, first + lane] = above[length - 1, lane]
        # The sweep takes minimums, which can drop a NaN. Zero times anything not finite is NaN.
        for lane in range(_LANES):
            left[lane] = 0
        for j in range(length):
            for c in range(len(centre)):
                for lane in range(_LANES):
                    left[lane] += block[j, c * _LANES + lane] * np.float32(0)
        for n in range(len(queries)):
            for lane in range(lanes):
                costs[n, first + lane] += left[lane]


@subroutine(fastmath=True)
def _sweep(
    rows: Floats, block: Floats, above: Floats, left: Floats, centre: tuple[float, ...]
) -> None:
    """Leave in `above` the last row of accumulated cost, for one block of candidates.

    Four rows advance together, which halves the time; `rows` has three spare ones for that.
    `left` holds the previous column: the row above, then these four.
    """
    steps = len(rows) - 3
    for j in range(len(block)):
        for lane in range(_LANES):
            above[j, lane] = _FAR
    for i in range(0, steps, 4):
        for k in range(5 * _LANES):
            left[k] = np.float32(0) if i == 0 and k < _LANES else _FAR
        q1, q2, q3, q4, real = rows[i], rows[i + 1], rows[i + 2], rows[i + 3], steps - i
        for j in range(len(block)):
            values, totals = block[j], above[j]
            for lane in range(_LANES):
                c1 = c2 = c3 = c4 = np.float32(0)
                for c in range(len(centre)):
                    value = values[c * _LANES + lane]
                    c1 += (value - q1[c]) ** 2
                    c2 += (value - q2[c]) ** 2
                    c3 += (value - q3[c]) ** 2
                    c4 += (value - q4[c]) ** 2
                l0, l1, l2 = left[lane], left[_LANES + lane], left[2 * _LANES + lane]
                l3, l4 = left[3 * _LANES + lane], left[4 * _LANES + lane]
                t0 = totals[lane]
                t1 = c1 + min(min(l0, l1), t0)
                t2 = c2 + min(min(l1, l2), t1)
                t3 = c3 + min(min(l2, l3), t2)
                t4 = c4 + min(min(l3, l4), t3)
                left[lane], left[_LANES + lane], left[2 * _LANES + lane] = t0, t1, t2
                left[3 * _LANES + lane], left[4 * _LANES + lane] = t3, t4
                totals[lane] = t4 if real > 3 else t3 if real == 3 else t2 if real == 2 else t1


def path_costs(queries: Floats, candidates: Floats) -> Floats:
    """For each pair of (m, d) and (k, d) series, the best path's cost at each step of the query."""
    along = np.zeros(queries.shape[:2], np.float32)
    total = np.full((queries.shape[1] + 1, candidates.shape[1] + 1), _FAR)
    total[0, 0] = 0
    _path_costs(queries, candidates, np.empty_like(total), total, along)
    return along


@kernel()
def _path_costs(
    queries: Floats, candidates: Floats, cost: Floats, total: Floats, along: Floats
) -> None:
    count, steps, width = queries.shape
    length = candidates.shape[1]
    for n in range(count):
        for i in range(steps):
            left = _FAR
            for j in range(length):
                here = np.float32(0)
                for c in range(width):
                    apart = queries[n, i, c] - candidates[n, j, c]
                    here += apart * apart
                left = here + min(min(total[i, j], total[i, j + 1]), left)
                cost[i, j], total[i + 1, j + 1] = here, left
        i, j = steps, length
        while i > 0 and j > 0:
            along[n, i - 1] += cost[i - 1, j - 1]
            corner, up, left = total[i - 1, j - 1], total[i - 1, j], total[i, j - 1]
            i, j = i - (corner <= left or up <= left), j - (corner <= up or left < up)
