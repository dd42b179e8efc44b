import naive
import numpy as np
import pytest

from flightlake.channels import CHANNELS
from flightlake.flight import Signals
from flightlake.tasks.analysis.denoise import denoise

STEPS = np.arange(600)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "values",
    [0.0 * STEPS, 0 * STEPS + 12.5, 5.0 * (STEPS > 99), 1e-170 * np.sin(STEPS)],
    ids=["zero", "constant", "a step", "tiny"],
)
def test_a_signal_without_noise_comes_back_unchanged(values):
    smooth = denoise(Signals(1.0, 0.0, {"pitch_deg": values}))
    assert smooth["pitch_deg"] == pytest.approx(values, abs=1e-9)


@pytest.mark.parametrize("noise", [0.05, 2])
@pytest.mark.parametrize("length", [1, 13, 14, 15, 27, 28, 55, 56, 57, 599, 600])
def test_it_agrees_with_pywavelets(length, noise):
    values = 9 * np.sin(STEPS[:length] / 5) + np.random.default_rng(0).normal(0, noise, length)
    expected = naive.wavelet_shrinkage(values, CHANNELS["pitch_deg"].noise)
    smooth = denoise(Signals(1.0, 0.0, {"pitch_deg": values}))
    np.testing.assert_allclose(smooth["pitch_deg"], expected, atol=1e-12)
