import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flightlake.formats import plain_rows

WANTED = {2: True, 0: False, 3: True}
DIGITS = r"([0-9]{1,8}\.?|\.[0-9])[0-9]{0,6}"
NUMBER = st.from_regex(rf" {{0,3}}([+-]?{DIGITS}(e-0?[1-7])?)?", fullmatch=True)
TEXT = st.text("ab: 1.-\0", max_size=5)
ROW = st.tuples(TEXT, TEXT, NUMBER, NUMBER).map(",".join)
ENDING = st.sampled_from(["\n", "\r\n", "\n\n"])


def read(text):
    columns = plain_rows.read(memoryview(text.encode()), ",", 4, WANTED)
    return columns and {at: each.to_pylist() for at, each in columns.items()}


def by_splitting(text):
    text = text.replace("+-", " -") if re.search(r"(?m)(^|\r)([^,]*,){2,} *\+-", text) else text
    rows = [line.split(",") for line in re.split("[\r\n]", text) if line]
    assert {len(row) for row in rows} == {4}
    return {
        at: [(float(row[at]) if row[at].strip() else None) if number else row[at] for row in rows]
        for at, number in WANTED.items()
    }


@given(st.lists(ROW, min_size=1), ENDING, st.booleans())
def test_plain_rows_give_exactly_what_python_reads(rows, ending, ended):
    text = ending.join(rows) + ending * ended
    assert repr(read(text)) == repr(by_splitting(text))


@given(st.lists(ROW, min_size=1, max_size=3), st.data())
def test_damaged_rows_are_read_rightly_or_not_at_all_and_never_past_their_end(rows, data):
    text = "\n".join(rows)
    at, lost = data.draw(st.integers(0, len(text))), data.draw(st.sampled_from([0, 1, 99]))
    text = text[:at] + data.draw(st.text('\r\n", +-.e09é', max_size=4)) + text[at + lost :]
    with pytest.MonkeyPatch.context() as patch:
        # Uncompiled, every index is checked. The bytes are widened, as numba widens them.
        scan = plain_rows._scan.py_func
        patch.setattr(plain_rows, "_scan", lambda text, *rest: scan(text.astype(np.int64), *rest))
        checked = read(text)
    assert read(text) == checked
    assert checked is None or checked == by_splitting(text)


@pytest.mark.parametrize(
    "cell",
    [
        "-",
        ".",
        "1 ",
        "1.2.3",
        "1e5",
        "1e-",
        "1e-23",
        "1e-" + "9" * 30,
        "1" * 16,
        "nan",
        '"1"',
        "1,2",
    ],
)
def test_any_other_number_is_left_to_arrow(cell):
    assert read(f"a,b,1,2\na,b,{cell},2\n") is None


def test_a_g5s_negatives_are_read_in_every_column():
    assert read("+-1,b,+-0.61,+2\n") == {2: [-0.61], 0: [" -1"], 3: [2]}
