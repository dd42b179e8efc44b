"""Each kernel beside its peers on one core, with the answers checked against theirs."""

import timing  # isort: skip

import sys
from pathlib import Path

import numpy as np
import pywt
import stumpy
from aeon.distances import dtw_pairwise_distance
from dtaidistance import dtw as dtai
from networks import MODELS
from numpy.testing import assert_allclose
from scipy.stats import entropy
from skimage.restoration import denoise_wavelet

from flightlake.flight import Signals
from flightlake.models import dtw
from flightlake.models.kernels.prefilter import nearest_profile
from flightlake.models.maneuvers.motion import WIDTH
from flightlake.models.maneuvers.standard import ROUGH_STEPS
from flightlake.models.states.entropy import arma_entropy, wavelet_singular_entropy
from flightlake.tasks.analysis.denoise import denoise
from flightlake.tasks.analysis.features import SAMPLES

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
import naive

HEADER = ["what", "against", "µs for", "ours", "the peer's", "times as fast", "target"]
rng = np.random.default_rng(0)


def walks(*shape):
    return rng.normal(size=shape).cumsum(axis=-1)


def row(what, peer, unit, ours_s, theirs_s, target):
    ratio = theirs_s / ours_s
    return what, peer, unit, 1e6 * ours_s, 1e6 * theirs_s, ratio, timing.at_least(ratio, target)


def dtw_row(length, count):
    query, candidates = walks(length), walks(count, length)
    stacked, block = np.vstack([query, candidates]), ((0, 1), (1, count + 1))
    peers = {
        "dtaidistance's C": lambda: np.square(
            dtai.distance_matrix_fast(stacked, block=block, compact=True, parallel=False)
        ),
        "aeon": lambda: dtw_pairwise_distance(query[None], candidates)[0],
    }
    for peer in peers.values():
        assert_allclose(dtw.distances(query, candidates), peer(), rtol=1e-4)
    ours, *theirs = timing.interleaved_best_s(
        lambda: dtw.distances(query, candidates), *peers.values()
    )
    faster_s, faster = min(zip(theirs, peers, strict=True))
    return row(f"DTW, length {length}", faster, "a pair", ours / count, faster_s / count, 30)


def prefilter_row(steps, channels, length=40_000):
    """Neither normalises a window: a maneuver's size is part of what it is."""
    series, template = walks(channels, length), walks(channels, steps)
    windows = length - steps + 1

    def ours():
        strip, templates = (np.ascontiguousarray(a.T, np.float32) for a in (series, template))
        return nearest_profile(strip, templates[None], np.arange(windows))

    def theirs():
        pairs = zip(template, series, strict=True)
        return sum(stumpy.mass(*pair, normalize=False) ** 2 for pair in pairs) / steps

    assert_allclose(ours(), theirs(), rtol=1e-3)
    times = (each / windows for each in timing.interleaved_best_s(ours, theirs))
    what = f"Euclidean prefilter, {steps} steps by {channels}"
    return row(what, "`stumpy.mass`", "a window", *times, 2)


def arma_row(count=1000, checked=30):
    windows = walks(count, SAMPLES)

    def theirs():
        return [naive.arma_entropy(each) for each in windows[:checked]]

    assert_allclose(arma_entropy(windows)[:checked], theirs(), atol=1e-6)
    ours_s, theirs_s = timing.interleaved_best_s(lambda: arma_entropy(windows), theirs)
    peer = "statsmodels' Hannan-Rissanen"
    return row("ARMA entropy", peer, "a window", ours_s / count, theirs_s / checked, 100)


def wavelet_row(count=1000):
    windows = walks(count, SAMPLES)

    def theirs():
        centred = windows - windows.mean(axis=1, keepdims=True)
        levels = np.stack(pywt.mra(centred, "db2", 3, transform="dwt", mode="symmetric"), axis=1)
        return entropy(np.linalg.svd(levels, compute_uv=False), axis=1)

    assert_allclose(wavelet_singular_entropy(windows), theirs(), atol=1e-6)
    times = (
        each / count
        for each in timing.interleaved_best_s(lambda: wavelet_singular_entropy(windows), theirs)
    )
    return row("wavelet singular entropy", "batched PyWavelets and NumPy", "a window", *times, 2)


def denoise_row(length):
    """The two shrink by different rules, so ours must come as near to the noiseless signal."""
    truth = 5 * np.sin(np.arange(length) / 30)
    noisy = truth + rng.normal(0, 0.05, length)
    works = (
        lambda: denoise(Signals(1, 0, {"pitch_deg": noisy}))["pitch_deg"],
        lambda: denoise_wavelet(noisy, wavelet="sym4", wavelet_levels=3),
    )
    ours, theirs = (np.std(work() - truth) for work in works)
    if ours > 1.1 * theirs:
        sys.exit(f"Denoising leaves an error of {ours:.3f}, and scikit-image's {theirs:.3f}")
    what, peer = f"denoising, {length:,} samples", "scikit-image's `denoise_wavelet`"
    return row(what, peer, "a channel", *timing.interleaved_best_s(*works, turns=10), 2)


def network_row(model, checked=64):
    network, examples = model.network(), model.examples(2 * model.batch)

    def singly():
        return [model.run(network, [a[n : n + 1] for a in examples]) for n in range(checked)]

    assert_allclose(model.run(network, examples)[:checked], np.vstack(singly()), atol=1e-4)
    ours_s, theirs_s = timing.interleaved_best_s(lambda: model.run(network, examples), singly)
    times = ours_s / len(examples[0]), theirs_s / checked
    return row(f"{model.name}, in batches", "one call a sample", "a sample", *times, 10)


def rows():
    for length, count in ((32, 4000), (100, 1000), (250, 256), (600, 128)):
        yield dtw_row(length, count)
    # As the search runs it, and on one long query, where the peer's FFT pays.
    for steps, channels in ((ROUGH_STEPS, WIDTH), (32, 1), (600, 1)):
        yield prefilter_row(steps, channels)
    yield arma_row()
    yield wavelet_row()
    yield from map(denoise_row, (3600, 90_000))
    yield from map(network_row, MODELS)


if __name__ == "__main__":
    timing.heading("Kernels, from float64")
    timing.table(HEADER, rows())
