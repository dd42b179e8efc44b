import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flightlake.models import dtw


@given(st.integers(1, 14), st.integers(1, 14), st.sampled_from([1, 3, 64, 65]), st.integers(0, 99))
def test_matches_the_obvious_version(m, k, count, seed):
    rng = np.random.default_rng(seed)
    query, candidates = rng.normal(size=m), rng.normal(size=(count, k))
    expected = [naive.dtw_matrix(query, each)[-1, -1] for each in candidates]
    np.testing.assert_allclose(dtw.distances(query, candidates), expected, rtol=1e-4, atol=1e-6)


def test_several_channels():
    rng = np.random.default_rng(0)
    query, candidates = rng.normal(size=(11, 3)), rng.normal(size=(70, 9, 3))
    expected = [naive.dtw_matrix(query, each)[-1, -1] for each in candidates]
    np.testing.assert_allclose(dtw.distances(query, candidates), expected, rtol=1e-5)


def test_pairwise_is_each_query_in_turn():
    rng = np.random.default_rng(0)
    queries, candidates = rng.normal(size=(4, 6, 3)), rng.normal(size=(70, 5, 3))
    expected = np.array([[naive.dtw_matrix(q, c)[-1, -1] for c in candidates] for q in queries])
    queries[1, 2, 0], candidates[66, 4, 2] = np.inf, np.nan
    expected[1], expected[:, 66] = np.nan, np.nan
    np.testing.assert_allclose(dtw.pairwise(queries, candidates), expected, rtol=1e-5)


def test_a_large_offset_costs_no_precision():
    query, candidates = np.array([0.0, 0.01, 0.03]), np.array([[0.0, 0.02, 0.02]])
    assert dtw.distances(query + 35_000, candidates + 35_000) == pytest.approx(2e-4, rel=1e-4)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_bad_value_spoils_only_its_own_row(bad):
    candidates = np.ones((3, 5))
    candidates[1, 2] = bad
    np.testing.assert_array_equal(dtw.distances(np.zeros(5), candidates), [5, np.nan, 5])
    assert np.isnan(dtw.distances([0, bad], candidates)).all()


def test_no_candidates_and_wrong_shapes():
    assert dtw.distances([1, 2], np.empty((0, 4))).shape == (0,)
    with pytest.raises(ValueError, match="shapes"):
        dtw.distances([1, 2], [1, 2])
    with pytest.raises(ValueError, match="empty"):
        dtw.distances([], [[1, 2]])


def test_path_costs_add_up_to_the_distance():
    rng = np.random.default_rng(1)
    queries, candidates = (rng.normal(size=(20, n, 2)).astype(np.float32) for n in (8, 11))
    expected = [naive.dtw_matrix(q, c)[-1, -1] for q, c in zip(queries, candidates, strict=True)]
    np.testing.assert_allclose(dtw.path_costs(queries, candidates).sum(axis=1), expected, rtol=1e-5)
