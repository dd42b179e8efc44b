"""Columns of text, or of any Arrow type, as numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flightlake.arrays import Floats

_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_SWITCH_WORDS = {
    **dict.fromkeys(["1", "true", "yes", "on", "gnd", "grnd", "ground"], 1.0),
    **dict.fromkeys(["0", "false", "no", "off", "air", "flight", "airborne"], 0.0),
}


def is_text(column: pa.Array) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def trimmed(column: pa.Array) -> pa.Array:
    """Text without its padding, null where the cell is blank."""
    text = pc.ascii_trim_whitespace(column.cast(pa.string()))
    return pc.if_else(pc.equal(text, ""), None, text)


def floats(column: pa.Array) -> Floats:
    values = column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)


def numbers(column: pa.Array) -> Floats:
    """Each cell's value, NaN where it holds no number."""
    if not is_text(column):
        return floats(column)
    text = trimmed(column)
    try:
        return floats(text)
    except pa.ArrowInvalid:
        text = _plain_spelling(text)
        return floats(pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None))


def _plain_spelling(text: pa.Array) -> pa.Array:
    # A G5 writes negatives as "+-0.61"; a word processor writes a typographic minus.
    text = pc.replace_substring(pc.replace_substring(text, "+-", "-"), "\u2212", "-")
    if not pc.any(pc.match_substring(text, ",")).as_py():
        return text
    text = pc.replace_substring_regex(text, "[ '\u00a0\u202f]", "")

    def everywhere(pattern: str) -> bool:
        with_comma = text.filter(pc.match_substring(text, ","))
        return bool(pc.all(pc.match_substring_regex(with_comma, pattern)).as_py())

    # "3,534.5" and "3,534" beside "987" group thousands; "3,5" and "0,125" have a decimal comma.
    grouped = everywhere(r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$")
    if grouped and (pc.any(pc.match_substring(text, ".")).as_py() or _reaches_1000(text)):
        return pc.replace_substring(text, ",", "")
    return pc.replace_substring(pc.replace_substring(text, ".", ""), ",", ".")


def _reaches_1000(text: pa.Array) -> bool:
    """Whether "1,020" is a thousand and twenty, by its neighbours without a comma."""
    return bool(pc.any(pc.match_substring_regex(text, r"^[+-]?\d{3}$")).as_py())


def switches(column: pa.Array) -> Floats:
    """A discrete, recorded as numbers or as words such as AIR and GND."""
    values = numbers(column)
    if not is_text(column):
        return values
    known = pc.index_in(pc.utf8_lower(trimmed(column)), pa.array(list(_SWITCH_WORDS)))
    worded = floats(pa.array(list(_SWITCH_WORDS.values())).take(known))
    return np.where(np.isnan(values), worded, values)
