import naive
import numpy as np
import pytest
from numba import njit

from flightlake.models.kernels import lanes
from flightlake.models.kernels.lanes import LANES, MOST_SAMPLES
from flightlake.models.kernels.moments import moments
from flightlake.models.kernels.wavelet_levels import singular_values
from flightlake.models.states.entropy import arma_entropy, wavelet_singular_entropy

RNG = np.random.default_rng(0)
WINDOWS = np.concatenate(
    [
        RNG.normal(size=(15, 50)),
        RNG.normal(size=(15, 50)).cumsum(axis=1) + 3000,
        np.sin(np.arange(50) * RNG.uniform(0.2, 2, (15, 1))) + RNG.normal(0, 0.1, (15, 50)),
    ]
)


@pytest.mark.parametrize("length", [50, 33])
def test_arma_entropy_agrees_with_statsmodels(length):
    expected = [naive.arma_entropy(each) for each in WINDOWS[:, :length]]
    np.testing.assert_allclose(arma_entropy(WINDOWS[:, :length]), expected, atol=1e-6)


@pytest.mark.parametrize("length", [50, 49, 33, 24])
def test_wavelet_singular_entropy_agrees_with_a_plain_svd(length):
    expected = [naive.wavelet_singular_entropy(each) for each in WINDOWS[:, :length]]
    np.testing.assert_allclose(wavelet_singular_entropy(WINDOWS[:, :length]), expected, atol=1e-6)


def test_moments_agree_with_numpy():
    rows = WINDOWS.copy()
    rows[3, 7] = np.nan
    expected = rows.mean(axis=1), rows.var(axis=1), np.abs(rows - 1).max(axis=1)
    np.testing.assert_allclose(moments(rows, 1), expected, rtol=1e-9)


@njit
def singular_values_of(matrices, found):
    """(rows, LANES, columns) as (rows, LANES)."""
    block, values = lanes.zeros(len(matrices), matrices.shape[2]), lanes.zeros(len(matrices))
    for row in range(len(matrices)):
        lanes.load(matrices[row], 0, block[row])
    singular_values(block, values)
    lanes.store(values, found, 0)


@pytest.mark.parametrize("rows", [1, 2, 4])
def test_singular_values_agree_with_lapack(rows):
    matrices = RNG.normal(size=(LANES, rows, 9)) * 10 ** RNG.uniform(-4, 4, (LANES, rows, 1))
    matrices[0], matrices[1], matrices[2] = 0, matrices[1, 0], np.eye(rows, 9)
    expected = np.linalg.svd(matrices, compute_uv=False)
    matrices[-1, 0, 0], matrices[-2, 0, 0] = np.nan, np.inf
    found = np.empty((rows, LANES))
    singular_values_of(matrices.transpose(1, 0, 2).copy(), found)
    found = np.sort(found.T)[:, ::-1]
    assert (np.abs(found - expected) <= 1e-7 * expected[:, :1])[:-2].all()
    assert not np.isfinite(found[-2:]).all(axis=1).any()


@pytest.mark.parametrize("entropy", [arma_entropy, wavelet_singular_entropy])
def test_a_window_does_not_depend_on_its_neighbours(entropy):
    many = np.tile(WINDOWS, (3, 1))
    many[1, 7], many[2], many[3] = np.inf, np.nan, 1
    np.testing.assert_allclose(entropy(many)[4:], np.tile(entropy(WINDOWS), 3)[4:], atol=1e-9)
    assert entropy(many[:0]).shape == (0,)


@pytest.mark.parametrize("entropy", [arma_entropy, wavelet_singular_entropy])
@pytest.mark.parametrize("length", [1, 2, 5, 19, 20, 21, 50])
def test_finite_on_constant_short_and_gappy_windows(entropy, length):
    gappy = WINDOWS[0].copy()
    gappy[::3], gappy[10:30], gappy[4] = np.nan, np.nan, np.inf
    odd = [
        np.full(50, 0.1),
        np.full(50, np.nan),
        gappy,
        np.arange(50.0),
        np.arange(50) % 2,
        WINDOWS[1],
    ]
    found = entropy(np.array(odd)[:, :length])
    assert np.isfinite(found).all()
    assert found[0] == found[1] == 0


@pytest.mark.parametrize("entropy", [arma_entropy, wavelet_singular_entropy])
def test_a_window_too_long_for_the_stack_is_refused(entropy):
    assert entropy(RNG.normal(size=(1, MOST_SAMPLES))) > 0
    with pytest.raises(ValueError, match="at most"):
        entropy(np.zeros((1, MOST_SAMPLES + 1)))
