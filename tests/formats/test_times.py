import numpy as np
import pyarrow as pa
import pytest

from flightlake.formats import times

FIRST = "2024-05-31T23:59:58.25Z"


@pytest.mark.parametrize(
    ("later", "quick"),
    [
        (["2024-06-01T00:00:00Z", None, " ", "2024-06-01 00:00:01.000001"], True),
        (["2024-05-31T00:00:01Z"], True),  # The date never turns.
        (["2024-06-01"], False),
        (["2024-06-01T02:00:00+02:00"], False),
        (["1899-12-30T00:00:00"], False),
        (["2024-05-31T23:59:60Z"], False),
        (["NaN", "inf"], False),
    ],
)
def test_iso_times_are_read_as_the_general_pattern_reads_them(later, quick, monkeypatch):
    column, calendar = pa.array([FIRST, *later]), times.Calendar(None, None, ())
    assert (times._plain_iso(times.cells.trimmed(column)) is not None) == quick
    found, dated = times.timestamps(column, None, calendar)
    monkeypatch.setattr(times, "_plain_iso", lambda text: None)
    np.testing.assert_array_equal(found, times.timestamps(column, None, calendar)[0])
    assert dated
    assert found[0] == 1_717_199_998.25
