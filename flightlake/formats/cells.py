"""Columns of text, or of any Arrow type, as numbers."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flightlake.errors import RecordingError
from flightlake.numerics.arrays import Floats

_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_GROUPING = "[ '\u2019]"
_NO_VALUE = {"*", "-", "--", "---", "n/a", "na", "nan", "null", "none", "#n/a", "ncd", "?"}
_NOTHING = pa.nulls(0, pa.string())
_SWITCH_WORDS = {
    **dict.fromkeys(["1", "true", "yes", "on", "gnd", "grnd", "ground", "地", "地面"], 1.0),
    **dict.fromkeys(["0", "false", "no", "off", "air", "flight", "airborne", "空", "空中"], 0.0),
    "down": 1.0,
    "up": 0.0,
}


def is_text(column: pa.Array) -> bool:
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def trimmed(column: pa.Array) -> pa.Array:
    """Text without its padding, null where the cell is blank."""
    text = column if column.type == pa.string() else column.cast(pa.string())
    text = pc.ascii_trim_whitespace(text)
    if len(text) == 0:
        return text
    # The blanks are marked in place, which saves copying the text.
    _, offsets, letters = text.buffers()
    ends = np.frombuffer(offsets, np.int32, len(text) + 1)
    filled = pa.py_buffer(np.packbits(ends[1:] > ends[:-1], bitorder="little"))
    return pa.Array.from_buffers(pa.string(), len(text), [filled, offsets, letters])


def floats(column: pa.Array) -> Floats:
    column = column if column.type == pa.float64() else column.cast(pa.float64(), safe=False)
    values = column.to_numpy(zero_copy_only=False, writable=True)
    values[np.isinf(values)] = np.nan
    return values


def by_distinct(column: pa.Array, read: Callable[[list[str]], Floats]) -> Floats:
    """Each cell's value, where `read` is given each different text once. Blanks are NaN."""
    encoded = trimmed(column).dictionary_encode()
    values = read(encoded.dictionary.to_pylist())
    return floats(pa.array(values).take(encoded.indices))


def numbers(column: pa.Array, decimal: str = ".") -> Floats:
    """Each cell's value, NaN where it holds no number."""
    if not is_text(column):
        return floats(column)
    text = trimmed(column)
    # Arrow is slow to fail on a column full of strange cells, so commas are looked for first.
    if decimal == "." and not may_contain(text, b","):
        try:
            return floats(text)
        except pa.ArrowInvalid:
            pass
    # A column's values repeat, so only the distinct ones are normalised.
    encoded = text.dictionary_encode()
    text = _normalise_numbers(encoded.dictionary, decimal)
    return floats(
        pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None)
        .cast(pa.float64())
        .take(encoded.indices)
    )


def _normalise_numbers(text: pa.Array, decimal: str) -> pa.Array:
    text = pc.replace_substring(text, "\u2212", "-")  # A typographic minus.
    if not _any(text, r"[^\w.+-]|\d-$") and decimal == ".":
        return text
    text = pc.utf8_normalize(text, "NFKC")
    # A spreadsheet's formats write a negative as (12.5) or 12.5-.
    text = pc.replace_substring_regex(text, r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2")
    text = pc.replace_substring_regex(text, rf"^{_GROUPING}+|{_GROUPING}+$", "")
    text = pc.replace_substring_regex(text, rf"{_GROUPING}(\d{{3}})", r"\1")
    if decimal == ".":
        return pc.replace_substring_regex(text, r",(\d{3})", r"\1")
    if not _shows_decimal(text, "."):
        text = pc.replace_substring(text, ".", "")
    return pc.replace_substring(text, ",", ".")


def may_contain(text: pa.Array, mark: bytes) -> bool:
    """Whether any cell may have this character: a quick check before a slow pattern."""
    return mark in (text.buffers()[2] or pa.py_buffer(b"")).to_pybytes()


def _any(text: pa.Array, pattern: str) -> bool:
    return bool(pc.match_substring_regex(text, pattern).true_count)


def _with_decimal(mark: str) -> str:
    """A pattern for a number that has `mark` where it could not be grouping thousands."""
    m = rf"\{mark}"
    grouped = rf"[\d.,]*[^\d{m}]\d{{3}}"
    fraction = rf"(\d*|{grouped}){m}(\d{{1,2}}|\d{{4,}})|(0?|\d{{4,}}|{grouped}){m}\d{{3}}"
    return rf"^\s*[+-]?({fraction})([eE][+-]?\d+)?\s*$"


def _shows_decimal(text: pa.Array, mark: str) -> bool:
    return may_contain(text, mark.encode()) and _any(text, _with_decimal(mark))


def has_decimal_point(cell: str) -> bool:
    return "." in cell and re.match(_with_decimal("."), cell[:40]) is not None


def decimal_mark(columns: Iterable[pa.Array]) -> str:
    """The table's decimal mark. Any column can show what "3,534" means in the others."""
    texts = [each for each in columns if is_text(each)]
    if any(_shows_decimal(each, ",") for each in texts):
        return ","
    _require_clear(texts, ",", r"\d+,\d{3}")
    return "."


def require_clear_dots(texts: Collection[pa.Array]) -> None:
    """Reject whole numbers beside ones such as 4.527, unless some number shows the decimal mark."""
    if not any(_shows_decimal(each, ",") for each in texts):
        _require_clear(texts, ".", r"\d{1,3}(\.\d{3})+")


def _require_clear(texts: Collection[pa.Array], mark: str, unclear: str) -> None:
    marked = (each for each in texts if may_contain(each, mark.encode()))
    found = (each.filter(pc.match_substring_regex(each, f"^[ +-]*{unclear} *$")) for each in marked)
    example = next((each[0].as_py().strip() for each in found if len(each)), None)
    if example and not any(_shows_decimal(each, ".") for each in texts):
        raise RecordingError(
            f"the {'comma' if mark == ',' else 'dot'} in {example} could mark thousands or "
            'decimals; add decimal = "." or "," to the profile'
        )


def unparsed_cells(column: pa.Array, values: Floats) -> pa.Array:
    """The cells that hold something, and gave no number."""
    if not is_text(column) or not (missing := np.isnan(values)).any():
        return _NOTHING
    text = trimmed(column.filter(pa.array(missing))).drop_null()
    if len(text) == 0:
        return text
    return text.filter(pc.invert(pc.is_in(pc.utf8_lower(text), pa.array(list(_NO_VALUE)))))


def words_to_numbers(column: pa.Array, values: Floats, words: Mapping[str, float]) -> Floats:
    """`values`, with the number for each of a discrete's words, such as AIR and GND."""
    text = pc.utf8_lower(trimmed(column))
    found = pc.unique(pc.utf8_lower(unparsed_cells(column, values))).to_pylist()
    known = _SWITCH_WORDS | {word.lower(): value for word, value in words.items()}
    filled = np.flatnonzero(text.is_valid())
    # One word in consecutive rows, and otherwise blanks, is an annunciator: blank means off.
    annunciator = len(found) == 1 and np.isnan(values).all() and 1 < len(filled) < len(text)
    if annunciator and np.median(np.diff(filled)) == 1:
        lit = known.get(found[0], 1.0)
        return np.where(text.is_valid(), lit, float(lit == 0))
    spelled = pc.index_in(text, pa.array(list(known)))
    return np.where(np.isnan(values), floats(pa.array(list(known.values())).take(spelled)), values)


def words_by_number(column: pa.Array, values: Floats, decimal: str) -> dict[float, str]:
    """The word that each of `values` was read from, where it was read from one."""
    if not is_text(column):
        return {}
    worded = np.flatnonzero(np.isfinite(values) & np.isnan(numbers(column, decimal)))
    found, first = np.unique(values[worded], return_index=True)
    spelled = trimmed(column.take(worded[first])).to_pylist()
    return {number: word for number, word in zip(found.tolist(), spelled, strict=True) if word}


def unknown_words(label: str, words: Iterable[str]) -> RecordingError:
    pairs = (f"{json.dumps(word[:40], ensure_ascii=False)} = {n}" for n, word in enumerate(words))
    return RecordingError(
        f"{label} holds words with no known number; give them in the profile, as in "
        f"words = {{ {', '.join(list(pairs)[:8])} }}"
    )
