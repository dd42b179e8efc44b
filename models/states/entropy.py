"""The two entropies of a window (Wu and Chu 2017). Both depend on the sample rate."""

import numpy as np

from flightlake.models.kernels import arma
from flightlake.models.kernels.lanes import MOST_SAMPLES
from flightlake.models.kernels.wavelet_levels import level_singular_values
from flightlake.numerics.arrays import Floats, fill_gaps

_LEVELS = 3


def arma_entropy(windows: Floats) -> Floats:
    """For each row, the Shannon entropy of the best ARMA model's absolute coefficients.

    A row that is constant or too short has entropy zero.
    """
    if windows.shape[1] < arma.FEWEST_SAMPLES:
        return np.zeros(len(windows))
    return _shannon(np.abs(arma.best_coefficients(_without_gaps(windows))))


def wavelet_singular_entropy(windows: Floats) -> Floats:
    """For each row, the Shannon entropy of the singular values of its wavelet levels."""
    if windows.shape[1] < 2:
        return np.zeros(len(windows))
    return _shannon(level_singular_values(_without_gaps(windows), _LEVELS))


def _without_gaps(windows: Floats) -> Floats:
    if windows.shape[1] > MOST_SAMPLES:
        raise ValueError(f"a window can have at most {MOST_SAMPLES} samples")
    if not np.isfinite(windows).all():
        windows = np.array([fill_gaps(each) for each in windows])
    return np.ascontiguousarray(windows, np.float64)


def _shannon(weights: Floats) -> Floats:
    """The Shannon entropy of each column."""
    shares = weights / np.maximum(weights.sum(axis=0), 1e-300)
    return -(shares * np.log(np.maximum(shares, 1e-300))).sum(axis=0)
