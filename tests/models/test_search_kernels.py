from itertools import product

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flightlake.flight import Signals
from flightlake.lake.model_store import Pins
from flightlake.models.kernels.prefilter import nearest_profile, suppress_overlaps
from flightlake.models.kernels.viterbi import viterbi
from flightlake.models.maneuvers import motion as motion_module
from flightlake.models.maneuvers.model import lstm_series
from flightlake.models.maneuvers.motion import NEEDS, WIDTH, Motion
from flightlake.models.maneuvers.rough_search import rough_candidates
from flightlake.numerics.spans import overlap
from flightlake.simulator import fly_sortie
from flightlake.tasks.analysis.model_set import load_models


@pytest.mark.parametrize(("steps", "width"), [(1, 1), (8, 13), (37, 2)])
def test_nearest_profile_matches_the_obvious_version(steps, width):
    rng = np.random.default_rng(0)
    strip, templates = (
        rng.normal(size=s).astype(np.float32) for s in ((300, width), (3, steps, width))
    )
    strip[[50, 150, 250], 0] = np.nan, np.inf, -np.inf
    for firsts in (np.arange(301 - steps), np.array([90, 7]), np.arange(0)):
        expected = naive.nearest_profile(strip, templates, firsts)
        np.testing.assert_allclose(nearest_profile(strip, templates, firsts), expected, rtol=1e-5)


@pytest.fixture(scope="module")
def motion():
    sortie = fly_sortie("T37", 1, ("loop", "aileron_roll", "chandelle", "stall"), ())
    signals = sortie.signals.resampled(2)
    return Motion.of(signals, signals["on_ground"] < 0.5)


def test_the_rough_search_skips_no_window_that_a_full_one_keeps(motion):
    standards = load_models(Pins({}), None).maneuvers.catalogued.uadtw.standards.values()
    found = rough_candidates(motion, standards)
    assert sum(map(len, found)) > 20
    for spans, standard in zip(found, standards, strict=True):
        np.testing.assert_allclose(spans, naive.rough_candidates(motion, standard))


def test_a_search_near_some_seconds_finds_all_that_holds_them(motion):
    recogniser = load_models(Pins({}), None).maneuvers.catalogued
    everywhere = recogniser.find(motion, recogniser.names)
    assert len(everywhere) > 3
    for each in everywhere:
        seconds = np.arange(motion.end_s - motion.start_s + 1) == int(each.end_s - motion.start_s)
        near = recogniser.find(motion, recogniser.names, seconds=seconds)
        assert pytest.approx(each.span) in [e.span for e in near if e.label == each.label]
        assert len(near) < len(everywhere)


@pytest.mark.parametrize("seed", range(5))
def test_the_lstms_segments_are_those_of_smoothing_every_step(motion, seed):
    lstm, (series, _) = load_models(Pins({}), None).maneuvers.lstm, lstm_series(motion)
    wanted = np.random.default_rng(seed).random(len(series)) < 0.005
    probabilities = lstm.probabilities(series, wanted)
    expected = viterbi(-np.log(probabilities + 1e-4), 3)
    assert expected.any()
    assert (probabilities[:, 0] == 1).any()
    found = np.zeros(len(series), int)
    for index, first, last, _ in lstm.segments(series, wanted):
        found[first:last] = index
    np.testing.assert_array_equal(found, expected)


def test_the_parts_of_a_stretch_are_its_means():
    steps = np.random.default_rng(0).normal(size=(40, WIDTH))
    steps[30, 0], steps[35, 1] = np.nan, np.inf
    integrals = np.vstack([np.zeros(WIDTH), steps.cumsum(axis=0)])
    motion = Motion(10.0, 2.0, integrals, *np.zeros((4, 41)))
    # Six parts of two and a half samples each.
    expected = np.repeat(steps, 2, axis=0)[6:36].reshape(6, 5, WIDTH).mean(axis=1)
    expected[:, 3:7] = np.arcsinh(7.5 * expected[:, 3:7])
    found = motion.sequences(np.array([[11.5, 19], [22, 29.5]]), 6)
    np.testing.assert_allclose(found[0], expected, atol=1e-5)
    assert np.flatnonzero(~np.isfinite(found[1]).all(axis=0)).tolist() == [0, 1]


@pytest.mark.parametrize("rate_hz", [0.2, 1, 4.61])
@pytest.mark.parametrize("length", [1, 2, 8, 9, 100])
def test_motion_has_no_seam_between_blocks(monkeypatch, rate_hz, length):
    angles = np.random.default_rng(0).uniform(-80, 80, (4, length))
    signals = Signals(rate_hz, 0.0, dict(zip(NEEDS, angles, strict=True)))
    whole = Motion.of(signals, np.ones(length, bool))
    monkeypatch.setattr(motion_module, "_BLOCK", 7)
    in_blocks = Motion.of(signals, np.ones(length, bool))
    np.testing.assert_allclose(in_blocks.integrals, whole.integrals, atol=1e-11)


@given(st.integers(0, 60), st.floats(0.1, 0.9), st.integers(0, 99))
def test_suppress_overlaps_matches_the_obvious_version(count, most, seed):
    rng = np.random.default_rng(seed)
    spans, costs = rng.uniform(1, [100, 40], (count, 2)).cumsum(axis=1), rng.random(count)
    expected = []
    for n in np.argsort(costs):
        if all(overlap(spans[n], spans[kept]) <= most for kept in expected):
            expected.append(n)
    assert suppress_overlaps(spans, costs, most).tolist() == expected


@given(st.floats(0, 2), st.integers(0, 99))
def test_viterbi_finds_the_cheapest_of_all_paths(change, seed):
    costs = np.random.default_rng(seed).random((5, 3))

    def total(path):
        return costs[range(5), path].sum() + change * np.count_nonzero(np.diff(path))

    least = min(map(total, product(range(3), repeat=5)))
    assert total(viterbi(costs, change)) == pytest.approx(least)
