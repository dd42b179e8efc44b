"""The two entropies of a window (Wu and Chu 2017). Both depend on the sample rate."""

from functools import cache

import numpy as np
import pywt

from flightlake.arrays import Floats, fill_gaps
from flightlake.models.kernels import kernel

_MAX_AR, _MAX_MA = 3, 2
# Fewer samples leave the fits no degrees of freedom.
_FEWEST = 20
_WAVELET, _LEVELS = "db2", 3


def arma_entropy(windows: Floats) -> Floats:
    """For each row, the Shannon entropy of the best ARMA model's absolute coefficients.

    The orders are those of least AIC among p 1..3 and q 0..2, fitted by Hannan-Rissanen.
    A row that is constant or too short has entropy zero.
    """
    if windows.shape[1] < _FEWEST:
        return np.zeros(len(windows))
    return _shannon(np.abs(_best_coefficients(_centred(windows))))


def wavelet_singular_entropy(windows: Floats) -> Floats:
    """For each row, the Shannon entropy of the singular values of its wavelet levels."""
    count, length = windows.shape
    if length < 2:
        return np.zeros(count)
    levels = (_centred(windows) @ _level_filters(length)).reshape(count, -1, length)
    # The eigenvalues of the small Gram matrix are the squared singular values.
    squares = np.linalg.eigvalsh(levels @ levels.transpose(0, 2, 1))
    return _shannon(np.sqrt(np.maximum(squares, 0)))


def _centred(windows: Floats) -> Floats:
    whole = np.array(windows, np.float64)
    for row in np.flatnonzero(~np.isfinite(whole).all(axis=1)):
        whole[row] = fill_gaps(whole[row])
    whole -= whole[:, :1].copy()  # Makes a constant row exactly zero.
    return whole - whole.mean(axis=1, keepdims=True)


def _shannon(weights: Floats) -> Floats:
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    return -(shares * np.log(np.maximum(shares, 1e-300))).sum(axis=1)


@cache
def _level_filters(length: int) -> Floats:
    """The transform is linear, so one matrix takes a window to all its levels, side by side."""
    depth = min(_LEVELS, pywt.dwt_max_level(length, _WAVELET))
    if depth == 0:
        return np.eye(length)
    return np.hstack(pywt.mra(np.eye(length), _WAVELET, depth, transform="dwt", mode="symmetric"))


@kernel(error_model="numpy", fastmath={"reassoc", "contract"})
def _best_coefficients(windows: Floats) -> Floats:
    count, length = windows.shape
    long_order = max(int(np.log(length) ** 2), 2 * _MAX_AR)
    best = np.zeros((count, _MAX_AR + _MAX_MA))
    shocks, scratch = np.zeros(length), np.empty((3, long_order + 1))
    size = _MAX_AR + _MAX_MA + 1
    lagged, gram = np.zeros((size, length)), np.empty((size, size))
    lower, solution = np.empty((size, size)), np.empty(size)
    for n in range(count):
        series = windows[n]
        _long_residuals(series, long_order, shocks, scratch)
        least = np.inf
        for q in range(_MAX_MA + 1):
            # Regressors: q shocks, then the lags, then the target. Each p is a leading block.
            for k in range(q + _MAX_AR):
                source, lag = (shocks, k + 1) if k < q else (series, k - q + 1)
                for t in range(lag, length):
                    lagged[k, t] = source[t - lag]
            lagged[q + _MAX_AR] = series
            for p in range(1, _MAX_AR + 1):
                first = long_order + q if q else p
                if p == 1 or q == 0:
                    _products(lagged, q + _MAX_AR + 1, first, gram)
                error = _least_squares(gram, p + q, q + _MAX_AR, lower, solution)
                aic = length * np.log(error / (length - first - p - q)) + 2 * (p + q)
                if aic < least:
                    least = aic
                    best[n] = 0
                    best[n, : p + q] = solution[: p + q]
    return best


@kernel(error_model="numpy", fastmath={"reassoc", "contract"})
def _long_residuals(series: Floats, order: int, shocks: Floats, scratch: Floats) -> None:
    """The innovations left by a long Yule-Walker autoregression, by Levinson's recursion."""
    length = len(series)
    covariance, weights, previous = scratch[0], scratch[1], scratch[2]
    for lag in range(order + 1):
        covariance[lag] = _dot(series[lag:], series[: length - lag])
    error = covariance[0]
    for k in range(1, order + 1):
        reflection = covariance[k]
        for j in range(1, k):
            reflection -= weights[j] * covariance[k - j]
            previous[j] = weights[j]
        weights[k] = reflection / error
        for j in range(1, k):
            weights[j] = previous[j] - weights[k] * previous[k - j]
        error *= 1 - weights[k] ** 2
    for t in range(order, length):
        shock = series[t]
        for j in range(1, order + 1):
            shock -= weights[j] * series[t - j]
        shocks[t] = shock


@kernel(fastmath={"reassoc", "contract"}, inline="always")
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for t in range(len(a)):
        total += a[t] * b[t]
    return total


@kernel(fastmath={"reassoc", "contract"})
def _products(lagged: Floats, rows: int, first: int, gram: Floats) -> None:
    for a in range(rows):
        for b in range(a + 1):
            gram[a, b] = _dot(lagged[a, first:], lagged[b, first:])


@kernel(error_model="numpy")
def _least_squares(gram: Floats, size: int, target: int, lower: Floats, solution: Floats) -> float:
    """Regress `target` on the first `size` rows by Cholesky; the squared error, NaN if singular."""
    error = gram[target, target]
    for a in range(size):
        for b in range(a + 1):
            value = gram[a, b]
            for k in range(b):
                value -= lower[a, k] * lower[b, k]
            if a == b and not value > 1e-12 * gram[a, a]:
                return np.nan
            lower[a, b] = np.sqrt(value) if a == b else value / lower[b, b]
        value = gram[target, a]
        for k in range(a):
            value -= lower[a, k] * solution[k]
        solution[a] = value / lower[a, a]
        error -= solution[a] ** 2
    for a in range(size - 1, -1, -1):
        for k in range(a + 1, size):
            solution[a] -= lower[k, a] * solution[k]
        solution[a] /= lower[a, a]
    return float(max(error, 1e-14 * gram[target, target]))
