"""Delimited text: finding the header among title rows, and reading chosen columns below it."""

import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from flightlake import limits
from flightlake.errors import EmptyRecordingError, RecordingError
from flightlake.formats.cells import has_decimal_point, require_clear_dots
from flightlake.formats.source import Source, whole_rows
from flightlake.memory import release_arrow_memory

SEPARATORS = ",;\t|"
_BINARY = re.compile("[\0-\x08\x0e-\x1f]|\ufffd[^,;\t|]*\ufffd[^,;\t|]*\ufffd")
_TOTALS = re.compile(rb'(?i)([\r\n])"?(?:total|sum|average)\b[^\r\n]*\s*\Z')
_LAST_ROW_BYTES = 2**13
_BLANKS = [" " * width for width in range(24)]


def split(line: str, separator: str) -> list[str]:
    try:
        rows = csv.reader([line], delimiter=separator, skipinitialspace=True)
        cells = list(map(str.strip, next(rows, [])))
    except csv.Error:
        return []
    # Only a quoted cell can hold a line break.
    return [cell.replace("\r", "").replace("\n", " ") for cell in cells] if '"' in line else cells


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: list[str]

    def rows_below(self, source: Source) -> list[tuple[int, list[str]]]:
        """The line number and cells of the next few rows that hold anything."""
        lines = enumerate(source.head[self.line + 1 :], self.line + 1)
        rows = ((number, split(line, self.separator)) for number, line in lines)
        return list(islice(((number, row) for number, row in rows if any(row)), 11))


def find_header(
    source: Source, fits: Callable[[list[str]], bool], lines: int | None = None
) -> Header | None:
    """The first line whose cells satisfy `fits`."""
    for number, line in enumerate([] if source.markup else source.head[:lines]):
        if "\0" in line:
            break
        separator = max(SEPARATORS, key=line.count)
        names = split(line, separator)
        if len(names) > 1 and fits(names[: limits.COLUMNS]):
            limits.check_columns(len(names))
            return Header(number, separator, names)
    return None


def read_columns(
    source: Source,
    header: Header,
    wanted: Mapping[int, bool],
    first_line: int,
    repairs: Counter[str],
) -> dict[int, pa.Array]:
    """The wanted columns by position, from `first_line` on.

    Those marked True come as numbers if all of their cells are plain ones, and the rest as text.
    """
    body = source.utf8_below(first_line)
    end = _before_cut_row(body, _before_totals(body), header, repairs)
    text = dict.fromkeys(wanted, False)
    dots_unclear = _may_group_with_dots(source, header, first_line)
    wanted = text if source.profile.decimal == "," or dots_unclear else wanted
    # Most logs end in a cut row, and a view leaves it out without a copy.
    table = _parse(memoryview(body)[:end], header, wanted)
    if table is None or b'"' in body:
        body = body[:end]
        if table is None and b"+-" in body:  # A G5 writes negatives as "+-0.61".
            body = body.replace(b"+-", b" -")
            table = _parse(body, header, wanted)
        table = _parse(body, header, text) if table is None else table
        if table is None or _swallowed_rows(body, len(table)):
            table, body = None, _pad_or_drop_rows(body, header, repairs)
            table = _parse(body, header, wanted) or _parse(body, header, text)
    if table is None:
        raise RecordingError("the table's rows are damaged; copy it again")
    # Joining the chunks copies them, and a long table has no memory to spare.
    columns = dict(zip(wanted, table.columns, strict=True))
    body_bytes = len(body)
    del body, table
    for at in wanted:
        columns[at] = columns[at].combine_chunks()
    release_arrow_memory(body_bytes)
    if dots_unclear:
        require_clear_dots(columns.values())
    return columns


def _may_group_with_dots(source: Source, header: Header, first_line: int) -> bool:
    """Where commas separate no cells, 4.527 may be thousands, until a number such as 0.5 is met."""
    if header.separator == "," or source.profile.decimal or source.sheet:
        return False
    rows = (split(line, header.separator) for line in source.head[first_line:])
    return not any(has_decimal_point(cell) for row in rows for cell in row)


def _swallowed_rows(body: bytes, rows: int) -> bool:
    """Whether a stray quote has merged rows, which the parser does not report."""
    return b'"' in body and rows < sum(map(bool, body.splitlines()))


def _parse(body: bytes | memoryview, header: Header, wanted: Mapping[int, bool]) -> pa.Table | None:
    if not re.search(rb"\S", body):
        raise EmptyRecordingError("the log has a header and no samples")
    types = {str(at): pa.float64() if number else pa.string() for at, number in wanted.items()}
    width = len(header.names)
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(
                column_names=list(map(str, range(width))),
                use_threads=False,
                # Small enough for the processor's cache, and far longer than a row.
                block_size=max(2**18, 500 * width),
            ),
            pyarrow.csv.ParseOptions(delimiter=header.separator),
            pyarrow.csv.ConvertOptions(
                include_columns=list(types), column_types=types, null_values=_BLANKS
            ),
        )
    except pa.ArrowInvalid:
        return None


def _before_cut_row(body: bytes, end: int, header: Header, repairs: Counter[str]) -> int:
    """`end`, less a last row that a power cut left half written, since its last number is wrong."""
    start = body.rfind(b"\n", 0, end) + 1
    start = max(start, body.rfind(b"\r", start, end) + 1)
    if 0 < len(split(body[start:end].decode(), header.separator)) < len(header.names):
        repairs["cut_rows"] = 1
        return start
    return end


def _before_totals(body: bytes) -> int:
    """Where the rows end, without a last row of sums that was added in a spreadsheet."""
    found = _TOTALS.search(body, max(len(body) - _LAST_ROW_BYTES, 0))
    return found.end(1) if found else len(body)


def _pad_or_drop_rows(body: bytes, header: Header, repairs: Counter[str]) -> bytes:
    """The rows padded to the header's width, without the damaged ones."""
    width, padded = len(header.names), io.BytesIO()
    # Where each row that had too few cells starts and ends in `padded`.
    short, rows, too_wide = array("q"), 0, 0
    wrong_width = RecordingError(
        f"most rows do not have the header's {width} cells; "
        f"check that '{header.separator}' separates the columns and nothing else"
    )
    for line in whole_rows(_text_lines(body, header, repairs)):
        text, cells, filled = _trim_row(line.rstrip("\r\n"), header.separator)
        rows, too_wide, start = rows + bool(filled), too_wide + (filled > width), padded.tell()
        if 0 < filled <= width:
            padded.write(f"{text}{header.separator * (width - filled)}\n".encode())
            short.extend((start, padded.tell()) if cells < width else ())
        if start > 20 * len(body) + 10**6:
            raise wrong_width
    # Many short rows mean a writer that leaves off empty cells; a few mean damage.
    cuts = [] if len(short) / 2 > max(5, rows / 20) else short.tolist()
    if (damaged := too_wide + len(cuts) // 2) > rows / 2:
        raise wrong_width
    repairs["damaged_rows"] += damaged
    edges, whole = [0, *cuts, padded.tell()], padded.getbuffer()
    return b"".join(whole[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _text_lines(body: bytes, header: Header, repairs: Counter[str]) -> Iterator[str]:
    for line in io.TextIOWrapper(io.BytesIO(body), "utf-8", newline=""):
        if _is_binary(line, header):
            repairs["damaged_rows"] += 1
        else:
            yield line


def _is_binary(line: str, header: Header) -> bool:
    """Whether a line is from a damaged stretch of the card, and not a row with one stray byte."""
    return bool(_BINARY.search(line)) and len(split(line, header.separator)) != len(header.names)


def _trim_row(line: str, separator: str) -> tuple[str, int, int]:
    """The row without its empty last cells, how many cells it had, and how many are left."""
    if '"' not in line:
        text = line.rstrip(f" {separator}")
        return text, line.count(separator) + 1, text.count(separator) + 1 if text else 0
    cells = split(line, separator)
    filled = max((n for n, cell in enumerate(cells, 1) if cell), default=0)
    quoted = ('"' + cell.replace('"', '""') + '"' for cell in cells[:filled])
    return separator.join(quoted), len(cells), filled
