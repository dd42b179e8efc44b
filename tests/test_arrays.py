import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flightlake.flight import Signals
from flightlake.numerics.arrays import fill_gaps, moving_mean, slope, unwrap
from flightlake.numerics.nulls import with_nulls
from flightlake.numerics.spans import runs, selection
from flightlake.numerics.statistics import median, percentiles
from flightlake.numerics.windows import medians_at, moving_max, moving_min

SERIES = st.lists(
    st.one_of(st.integers(0, 51).map(lambda n: 7.0 * n), st.sampled_from([np.nan, np.inf])),
    min_size=1,
).map(np.array)
NONE_MISSING = st.lists(st.floats(-1e3, 1e3), min_size=1).map(np.array)


def known_only(values):
    return pd.Series(values).where(np.isfinite(values))


@given(SERIES)
def test_unwrap_agrees_with_numpy_on_the_known_samples(values):
    known, expected = np.isfinite(values), np.full(len(values), np.nan)
    expected[known] = np.unwrap(values[known], period=360)
    np.testing.assert_allclose(unwrap(values), expected)


@pytest.mark.parametrize("rate_hz", [0.5, 2, 3])
@given(SERIES)
def test_resampling_agrees_with_numpy(rate_hz, values):
    values = known_only(values).to_numpy()
    found = Signals(1, 0, {"any": values}).resampled(rate_hz)
    expected = np.interp(np.arange(len(found)) * (1 / rate_hz), np.arange(len(values)), values)
    np.testing.assert_allclose(found["any"], expected)


@given(SERIES)
def test_fill_gaps_agrees_with_pandas(values):
    expected = known_only(values).interpolate(limit_direction="both").fillna(0)
    np.testing.assert_allclose(fill_gaps(values), expected)


@pytest.mark.parametrize("samples", [3, 9, 301])
@given(SERIES)
def test_moving_mean_agrees_with_pandas(samples, values):
    means = known_only(values).rolling(samples, min_periods=1, center=True).mean()
    np.testing.assert_allclose(moving_mean(values, samples), means.where(np.isfinite(values)))


@pytest.mark.parametrize("kind", [np.float32, np.float64, int])
@given(NONE_MISSING.filter(lambda values: len(values) > 1))
def test_slope_agrees_with_numpy(kind, values):
    expected = np.gradient(values.astype(kind)) * 0.3
    np.testing.assert_array_equal(slope(values.astype(kind), 0.3), expected, strict=True)


@given(NONE_MISSING, st.floats(0, 100))
def test_medians_and_percentiles_are_exactly_numpys(values, percent):
    assert median(values) == np.median(values)
    assert percentiles(values, percent, 50) == list(np.percentile(values, [percent, 50]))
    assert np.isnan([median(np.append(np.nan, values)), median(values[:0])]).all()


@given(NONE_MISSING, st.integers(0, 40), st.integers(0, 40))
def test_moving_extremes_are_those_of_each_window(values, before, after):
    windows = [values[max(at - before, 0) : at + after + 1] for at in range(len(values))]
    assert list(moving_max(values, before, after)) == list(map(max, windows))
    assert list(moving_min(values, before, after)) == list(map(min, windows))


@given(NONE_MISSING, st.integers(0, 12))
def test_moving_medians_are_mirrored_at_the_ends(values, half):
    padded, width = np.pad(values, half, mode="reflect"), 2 * half + 1
    expected = [np.median(padded[at : at + width]) for at in range(len(values))]
    assert list(medians_at(values, np.arange(len(values)), width)) == expected


@given(st.lists(st.booleans()), st.floats(0, 4))
def test_runs_and_selections_of_a_mask(flags, shortest):
    mask, found = np.array(flags, bool), re.finditer(b"\1+", bytes(flags))
    assert runs(mask, shortest) == [each.span() for each in found if len(each[0]) >= shortest]
    assert list(np.arange(len(mask))[selection(mask)]) == list(np.flatnonzero(mask))


@pytest.mark.parametrize("kind", [pa.float32(), pa.float64()])
@given(st.lists(st.floats()).map(np.array))
def test_missing_values_become_nulls_as_arrow_makes_them(kind, values):
    expected = pa.array(values[::2], kind, from_pandas=True, safe=False)
    assert with_nulls(values[::2], kind).equals(expected)
