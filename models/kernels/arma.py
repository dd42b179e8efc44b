"""The ARMA model of least AIC for each of many series, fitted by Hannan-Rissanen."""

import math

import numpy as np

from flightlake.models.kernels import kernel, subroutine
from flightlake.models.kernels.lanes import (
    LANES,
    Block,
    Lanes,
    centre,
    dot,
    filled,
    load,
    store,
    where,
    zeros,
)
from flightlake.numerics.arrays import Floats

_MAX_AR, _MAX_MA = 3, 2
# A model's terms are numbered: the past shocks, then the past samples, then the target.
_TARGET = _MAX_MA + _MAX_AR
# Fewer samples leave the fits no degrees of freedom.
FEWEST_SAMPLES = 20


def best_coefficients(rows: Floats) -> Floats:
    """A column for each row: those of the best of p 1..3 and q 0..2, padded with zeros.

    A row that no model fits, such as a constant one, has only zeros.
    """
    coefficients = np.empty((_TARGET, len(rows)))
    _fit(rows, max(int(math.log(rows.shape[1]) ** 2), 2 * _MAX_AR), coefficients)
    return coefficients


@kernel()
def _fit(rows: Floats, long_order: int, coefficients: Floats) -> None:
    length = rows.shape[1]
    history, best = zeros(2 * length), zeros(_TARGET)
    shocks, series = history[:length], history[length:]
    for first in range(0, len(rows), LANES):
        load(rows, first, series)
        centre(series)
        _long_residuals(series, long_order, shocks)
        _best_model(history, long_order, best)
        store(best, coefficients, first)


@subroutine()
def _long_residuals(series: Block, order: int, shocks: Block) -> None:
    """The innovations left by a long Yule-Walker autoregression, by Levinson's recursion."""
    covariance, weights = zeros(order + 1), zeros(order + 1)
    for lag in range(order + 1):
        covariance[lag] = dot(series[lag:], series)
    # The error filter, oldest sample first, grows backwards from its last weight, which is 1.
    weights[order] = filled(1)
    error = covariance[0]
    for k in range(1, order + 1):
        reflection = dot(weights[order - k + 1 :], covariance[1:]) / error
        error *= 1 - reflection * reflection
        for j in range(k // 2 + 1):
            older, newer = weights[order - k + j], weights[order - j]
            weights[order - k + j] = older - reflection * newer
            weights[order - j] = newer - reflection * older
    for t in range(order, len(series)):
        shocks[t] = dot(weights, series[t - order :])


@subroutine()
def _best_model(history: Block, long_order: int, best: Block) -> None:
    """`history` holds the shocks, and after them the samples."""
    length = last = len(history) // 2
    gram, solution = zeros(_TARGET + 1, _TARGET + 1), zeros(_TARGET)
    least = filled(math.inf)
    for k in range(_TARGET):
        best[k] = filled(0)
    # Smaller models fit earlier samples too, so in this order the sums only ever grow.
    for q in range(_MAX_MA, -1, -1):
        for p in range(_MAX_AR, 0, -1):
            first = long_order + q if q else p
            if first < last:
                _add_products(gram, history, p, q, first, last)
            last = first
            # exp(AIC / length) ranks as AIC does, and takes no logarithm.
            penalty = math.exp(2 * (p + q) / length) / (length - first - p - q)
            score = penalty * _least_squares(gram, p, q, solution)
            for k in range(_TARGET):
                best[k] = where(score <= least, solution[k], best[k])
            least = where(score <= least, score, least)


@subroutine()
def _add_products(gram: Block, history: Block, p: int, q: int, first: int, last: int) -> None:
    """Add the targets from `first` to `last` to the lower triangle of one model's terms."""
    length = len(history) // 2
    for a in range(p + q + 1):
        row = _term(a, p, q)
        one = history[_offset(row, length) + first : _offset(row, length) + last]
        for b in range(a + 1):
            column = _term(b, p, q)
            gram[row, column] += dot(one, history[_offset(column, length) + first :])


@subroutine()
def _term(index: int, p: int, q: int) -> int:
    """The number of one of a model's q shocks, p samples and target, which come in that order."""
    return index if index < q else index - q + _MAX_MA if index < p + q else _TARGET


@subroutine()
def _offset(term: int, length: int) -> int:
    """Where a term lies in the history, counted from its target's step."""
    if term < _MAX_MA:
        return -1 - term
    return length if term == _TARGET else length - 1 - (term - _MAX_MA)


@subroutine()
def _least_squares(gram: Block, p: int, q: int, solution: Block) -> Lanes:
    """One model's coefficients by elimination. Gives its squared error, NaN where singular."""
    size = p + q
    left, inverse, ratio = zeros(size + 1), zeros(size + 1), zeros(size + 1, size + 1)
    for a in range(size + 1):
        row = _term(a, p, q)
        for b in range(a + 1):
            left[b] = gram[row, _term(b, p, q)] - dot(left[:b], ratio[b])
            ratio[a, b] = left[b] * inverse[b]
        inverse[a] = where(left[a] > 1e-12 * gram[row, row], 1 / left[a], math.nan)
    for a in range(_TARGET - 1, -1, -1):
        solution[a] = ratio[size, a] if a < size else filled(0)
        for k in range(a + 1, size):
            solution[a] -= ratio[k, a] * solution[k]
    floor = 1e-14 * gram[_TARGET, _TARGET]
    return where(left[size] < floor, floor, left[size])
