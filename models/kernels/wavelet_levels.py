"""The singular values of each of many series' wavelet levels.

The matrices are so small that LAPACK would spend its time on set-up.
"""

import numpy as np

from flightlake.models.kernels import kernel, subroutine
from flightlake.models.kernels.lanes import (
    LANES,
    Block,
    centre,
    dot,
    filled,
    load,
    sqrt,
    store,
    where,
    zeros,
)
from flightlake.models.kernels.wavelets import DB2, deepest_level, mirrored
from flightlake.numerics.arrays import Floats

# Each sweep squares what is left off the diagonal, so four or five usually end it.
_MOST_SWEEPS = 12


def level_singular_values(rows: Floats, levels: int) -> Floats:
    """A column for each row: those of its details at each level, and its trend, by db2."""
    values = np.empty((min(levels, deepest_level(rows.shape[1], DB2)) + 1, len(rows)))
    _level_singular_values(rows, values)
    return values


@kernel()
def _level_singular_values(rows: Floats, values: Floats) -> None:
    levels, found = zeros(len(values), rows.shape[1]), zeros(len(values))
    for first in range(0, len(rows), LANES):
        load(rows, first, levels[0])
        centre(levels[0])
        _split_into_levels(levels)
        singular_values(levels, found)
        store(found, values, first)


@subroutine()
def _split_into_levels(levels: Block) -> None:
    """Turn the series in the first row into its details, finest first, and last its trend.

    Each level's details are what its smoothing takes away, so only the low-pass filter is needed.
    """
    count, length = levels.shape
    # Each row of `halved` has about half the samples of the one before.
    halved, doubled = zeros(count, length), zeros(count, length)
    for level in range(1, count):
        finer = halved[level - 1, : _size(length, level - 1)] if level > 1 else levels[0]
        for k in range(_size(length, level)):
            total = filled(0)
            for tap in range(len(DB2)):
                total += DB2[tap] * finer[mirrored(2 * k + 1 - tap, len(finer))]
            halved[level, k] = total
        coarser = halved[level]
        for step in range(level - 1, -1, -1):
            smooth = doubled[step] if step else levels[level]
            for t in range(_size(length, step)):
                k, tap = t // 2, 1 - t % 2
                smooth[t] = DB2[tap] * coarser[k] + DB2[tap + 2] * coarser[k + 1]
            coarser = smooth
        for t in range(length):
            levels[level - 1, t] -= levels[level, t]


@subroutine()
def _size(length: int, level: int) -> int:
    """The number of coefficients at a level. Each halving adds some for the filter's overhang."""
    return ((length - len(DB2) + 1) >> level) + len(DB2) - 1


@subroutine()
def singular_values(matrix: Block, values: Block) -> None:
    """One for each row, in no order. Good to 1e-8 of the largest."""
    size = len(matrix)
    # The eigenvalues of the Gram matrix are the squares.
    gram = zeros(size, size)
    for a in range(size):
        for b in range(a + 1):
            gram[a, b] = gram[b, a] = dot(matrix[a], matrix[b])
    for _ in range(_MOST_SWEEPS):
        rotated = False
        for a in range(size):
            for b in range(a):
                rotated |= _rotate(gram, a, b)
        if not rotated:
            break
    for a in range(size):
        values[a] = sqrt(where(gram[a, a] < 0, 0, gram[a, a]))


@subroutine()
def _rotate(gram: Block, a: int, b: int) -> bool:
    """Zero one entry by a Jacobi rotation. Says whether it mattered in any lane."""
    one, other, off = gram[a, a], gram[b, b], gram[a, b]
    half = (other - one) * 0.5
    radius = sqrt(half * half + off * off) + 1e-300
    tangent = off / where(half < 0, half - radius, half + radius)
    cosine = 1 / sqrt(1 + tangent * tangent)
    sine = tangent * cosine
    for k in range(len(gram)):
        if k != a and k != b:
            with_a, with_b = gram[a, k], gram[b, k]
            gram[a, k] = gram[k, a] = cosine * with_a - sine * with_b
            gram[b, k] = gram[k, b] = sine * with_a + cosine * with_b
    gram[a, a], gram[b, b] = one - tangent * off, other + tangent * off
    gram[a, b] = gram[b, a] = filled(0)
    return any(off * off > 1e-12 * abs(one * other))
