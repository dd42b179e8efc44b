import numpy as np
from numba import njit

from flightlake.models.kernels import lanes
from flightlake.models.kernels.lanes import LANES, filled, sqrt, where
from flightlake.models.states.entropy import arma_entropy, wavelet_singular_entropy


def arithmetic(a, b):
    return where(a < b, sqrt(abs(a)) / b, 2 - a * b) + where(a <= 0, 1.5, b) - (a > 1)


compiled_arithmetic = njit(arithmetic)


@njit
def in_lanes(rows, found):
    pair, results = lanes.zeros(2), lanes.zeros(2)
    for first in range(0, len(rows), LANES):
        lanes.load(rows, first, pair)
        results[0], results[1] = compiled_arithmetic(pair[0], pair[1]), filled(any(pair[0] > 9))
        lanes.store(results, found, first)


def test_each_lane_computes_what_numpy_does():
    rows = np.random.default_rng(0).normal(size=(LANES + 5, 2))
    rows[0, 0], rows[1, 1], rows[2], rows[-2, 0] = np.nan, np.nan, 0, np.inf
    found = np.empty((2, len(rows)))
    in_lanes(rows, found)
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(found[0], arithmetic(*rows.T))
    assert found[1].tolist() == [0] * LANES + [1] * 5


def test_blocks_do_not_pile_up_on_the_stack():
    windows = np.tile(np.random.default_rng(0).normal(size=50), (100_000, 1))
    for entropy in (arma_entropy, wavelet_singular_entropy):
        np.testing.assert_allclose(entropy(windows), entropy(windows[:1])[0])
