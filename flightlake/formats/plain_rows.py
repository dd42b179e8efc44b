"""Rows as a recorder writes them, read in one pass at over twice Arrow's speed.

Plain rows are ASCII without quotes, all of one width, with short decimal numbers. Any others are
left to Arrow, which gives the same columns for plain ones.
"""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from flightlake.numerics.arrays import Floats, Ints, Mask
from flightlake.numerics.compiled import compiled
from flightlake.numerics.nulls import with_nulls

_LF, _CR, _QUOTE, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _E = b'\n\r" +-.09e'
# A float holds these digits and these powers of ten exactly, so their quotient is rightly rounded.
_MOST_DIGITS = 15
_POWERS = np.array([float(10**n) for n in range(23)])
_BLOCK_BYTES = 2**18


def read(
    body: memoryview, separator: str, width: int, wanted: Mapping[int, bool]
) -> dict[int, pa.Array] | None:
    """The wanted columns by position, as numbers where marked True. None unless all is plain."""
    ended = len(body) > 0 and body[-1] == _LF
    text = np.frombuffer(body if ended else b"".join((body, b"\n")), np.uint8)
    # Counted a block at a time, which stays in the processor's cache.
    blocks = (text[at : at + _BLOCK_BYTES] for at in range(0, len(text), _BLOCK_BYTES))
    most_rows = min(sum(np.count_nonzero(each == _LF) for each in blocks), len(text) // width)
    numeric, textual = ([at for at in wanted if wanted[at] == kind] for kind in (True, False))
    slots = np.zeros(width, np.int64)
    slots[numeric], slots[textual] = range(1, len(numeric) + 1), range(-1, -len(textual) - 1, -1)
    stops = np.arange(256) > 127
    stops[[_LF, _CR, _QUOTE, ord(separator)]] = True

    numbers = np.empty((len(numeric), most_rows))
    edges = np.empty((len(textual), 2 * most_rows), np.int64)
    rows, two_signs = _scan(text, ord(separator), stops, slots, numbers, edges)
    if rows == 0:
        return None
    columns = {at: with_nulls(numbers[n, :rows], pa.float64()) for n, at in enumerate(numeric)}
    for at, each in zip(textual, edges, strict=True):
        cells = _between(text, each[: 2 * rows])
        # A G5 writes negatives as "+-0.61", in its text columns too.
        columns[at] = pc.replace_substring(cells, "+-", " -") if two_signs else cells
    return {at: columns[at] for at in wanted}


def _between(text: NDArray[np.uint8], edges: Ints) -> pa.Array:
    """Cut at every edge, the text is a cell, then what lies before the next cell, and so on."""
    buffers = [None, pa.py_buffer(edges), pa.py_buffer(text)]
    pieces = pa.Array.from_buffers(pa.large_string(), len(edges) - 1, buffers)
    return pieces.take(np.arange(0, len(edges), 2)).cast(pa.string())


@compiled
def _scan(
    text: NDArray[np.uint8], separator: int, stops: Mask, slots: Ints, numbers: Floats, edges: Ints
) -> tuple[int, bool]:
    """Returns the count of rows, or 0 at anything that is not plain, and whether "+-" was met.

    A column's slot is n for the nth row of `numbers`, -n for that of `edges`, and 0 to skip it.
    No index is checked: `text` ends with a line feed, at which every inner loop stops.
    """
    one = np.uint64(1)  # With a signed index, numba would test each for being negative.
    at, row, two_signs = np.uint64(0), 0, False
    while at < len(text):
        if text[at] == _LF or text[at] == _CR:
            at += one
            continue
        if row == numbers.shape[1]:
            return 0, False
        for column in range(len(slots)):
            slot, start = slots[column], at
            if slot > 0:
                while text[at] == _SPACE:
                    at += one
                value, sign = np.nan, 1.0
                if not stops[text[at]]:
                    if text[at] == _PLUS:
                        at += one
                        two_signs |= text[at] == _MINUS
                    if text[at] == _MINUS:
                        at, sign = at + one, -1.0
                    whole = digits = places = exponent = 0
                    while _ZERO <= text[at] <= _NINE:
                        whole, digits, at = 10 * whole + text[at] - _ZERO, digits + 1, at + one
                    if text[at] == _POINT:
                        at += one
                        while _ZERO <= text[at] <= _NINE:
                            whole, places, at = 10 * whole + text[at] - _ZERO, places + 1, at + one
                    digits += places
                    if text[at] == _E and text[at + one] == _MINUS:
                        at += one + one
                        while _ZERO <= text[at] <= _NINE and exponent < len(_POWERS):
                            exponent, at = 10 * exponent + text[at] - _ZERO, at + one
                        places = places + exponent if exponent else len(_POWERS)
                    if not (0 < digits <= _MOST_DIGITS and places < len(_POWERS)):
                        return 0, False
                    value = sign * whole / _POWERS[places]
                numbers[slot - 1, row] = value
            else:
                while not stops[text[at]]:
                    at += one
                if slot < 0:
                    edges[-slot - 1, 2 * row], edges[-slot - 1, 2 * row + 1] = start, at
            if column < len(slots) - 1:
                if text[at] != separator:
                    return 0, False
            elif text[at] != _LF and text[at] != _CR:
                return 0, False
            at += one
        row += 1
    return row, two_signs
