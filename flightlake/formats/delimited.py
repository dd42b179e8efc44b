"""Delimited text: finding the header among title rows, and reading chosen columns below it."""

import csv
import io
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from flightlake import limits
from flightlake.errors import EmptyRecordingError, RecordingError
from flightlake.formats.source import Source

SEPARATORS = ",;\t|"


def split(line: str, separator: str) -> list[str]:
    try:
        rows = csv.reader([line], delimiter=separator, skipinitialspace=True)
        return [cell.strip() for cell in next(rows, [])]
    except csv.Error:
        return []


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
    for number, line in enumerate(source.head[:lines]):
        if "\0" in line:
            break
        separator = max(SEPARATORS, key=line.count)
        names = split(line, separator)
        if len(names) > 1 and fits(names[: limits.COLUMNS]):
            limits.check_columns(len(names))
            return Header(number, separator, names)
    return None


def read_columns(
    source: Source, header: Header, wanted: Collection[int], first_line: int, repairs: Counter[str]
) -> dict[int, pa.Array]:
    """The wanted columns as text, by position, from `first_line` on."""
    body = source.text()[sum(map(len, source.head[:first_line])) :].rstrip("\0\x1a")
    width = len(header.names)
    try:
        table = _parse(_without_cut_row(body, header, repairs), header.separator, width, wanted)
    except pa.ArrowInvalid:
        table = None
    # A stray quote swallows the rows up to the next one, and the rest still parse.
    if table is None or ('"' in body and len(table) < _filled_lines(body) - 1):
        squared = _squared(body, header, repairs)
        try:
            table = _parse(squared, header.separator, width, wanted)
        except pa.ArrowInvalid:
            raise RecordingError("the table's rows are damaged; copy it again") from None
    return {index: table[str(index)].combine_chunks() for index in wanted}


def _filled_lines(body: str) -> int:
    return len(body.splitlines()) - body.count("\n\n") - body.count("\n\r\n")


def _parse(body: str, separator: str, width: int, wanted: Collection[int]) -> pa.Table:
    if not body or body.isspace():
        raise EmptyRecordingError("the log has a header and no samples")
    names = list(map(str, wanted))
    return pyarrow.csv.read_csv(
        pa.BufferReader(body.encode()),
        pyarrow.csv.ReadOptions(
            column_names=list(map(str, range(width))), use_threads=False, block_size=2**24
        ),
        pyarrow.csv.ParseOptions(delimiter=separator),
        pyarrow.csv.ConvertOptions(
            include_columns=names, column_types=dict.fromkeys(names, pa.string())
        ),
    )


def _without_cut_row(body: str, header: Header, repairs: Counter[str]) -> str:
    """Power goes off in mid-row, and the half-written number must not be believed."""
    start = max(body.rfind("\n"), body.rfind("\r")) + 1
    if 0 < len(split(body[start:], header.separator)) < len(header.names):
        repairs["cut_rows"] = 1
        return body[:start]
    return body


def _squared(body: str, header: Header, repairs: Counter[str]) -> str:
    """The rows at the header's width, without those that damage has left another width."""
    width = len(header.names)
    lines = io.StringIO(_without_cut_row(body, header, repairs), newline="")
    rows = [row for line in lines if any(row := split(line.rstrip("\r\n"), header.separator))]
    # Many short rows mean a writer that leaves off empty cells; a few mean damage.
    fewest = 1 if sum(len(row) < width for row in rows) > max(5, len(rows) / 20) else width
    sound = [row for row in rows if len(row) >= fewest and not any(row[width:])]
    if len(sound) < len(rows) / 2:
        raise RecordingError(
            f"most rows do not have the header's {width} cells; "
            f"check that '{header.separator}' separates the columns and nothing else"
        )
    if len(sound) * width > 20 * len(body) + 10**6:
        raise RecordingError(f"most rows have far fewer than the header's {width} cells")
    repairs["damaged_rows"] += len(rows) - len(sound)
    return _joined(((row + [""] * width)[:width] for row in sound), header.separator)


def _joined(rows: Iterable[list[str]], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()
