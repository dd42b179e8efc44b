from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flightlake.models.prefilter import best_apart, nearest_profile
from flightlake.models.viterbi import steadiest
from flightlake.spans import overlap


@pytest.mark.parametrize("length", [3, 8, 263, 600])
def test_nearest_profile_matches_the_obvious_version(length):
    rng = np.random.default_rng(0)
    strip, templates = (rng.normal(size=s).astype(np.float32) for s in ((4, length), (3, 8, 4)))
    expected = [
        min(((strip[:, at : at + 8].T - each) ** 2).sum() / 8 for each in templates)
        for at in range(length - 7)
    ]
    np.testing.assert_allclose(nearest_profile(strip, templates), expected, rtol=1e-5)


@given(st.integers(0, 60), st.floats(0.1, 0.9), st.integers(0, 99))
def test_best_apart_matches_the_obvious_version(count, most, seed):
    rng = np.random.default_rng(seed)
    spans, costs = rng.uniform(1, [100, 40], (count, 2)).cumsum(axis=1), rng.random(count)
    expected = []
    for n in np.argsort(costs):
        if all(overlap(spans[n], spans[kept]) <= most for kept in expected):
            expected.append(n)
    assert best_apart(spans, costs, most).tolist() == expected


@given(st.floats(0, 2), st.integers(0, 99))
def test_steadiest_is_the_cheapest_of_all_paths(change, seed):
    costs = np.random.default_rng(seed).random((5, 3))

    def total(path):
        return costs[range(5), path].sum() + change * np.count_nonzero(np.diff(path))

    least = min(map(total, product(range(3), repeat=5)))
    assert total(steadiest(costs, change)) == pytest.approx(least)
