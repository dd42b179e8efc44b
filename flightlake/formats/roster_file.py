"""Reading a roster's rows from a CSV file or a workbook."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from flightlake.errors import RecordingError, UsageError
from flightlake.formats import dates, delimited, workbook
from flightlake.formats.column_words import UTC_WORDS, words
from flightlake.formats.columns import name_and_unit, plain
from flightlake.formats.source import Source
from flightlake.profile.decoding import AttachedFile, DecodingSettings
from flightlake.wording import counted

# What each column may be called. Where a roster has several, the earliest wins.
_COLUMNS = {
    "file": "file filename log logfile path",
    "aircraft": "aircraft registration reg tail tailnumber aircraftid",
    "pilot": "pilot pilotname student pic name",
    "date": "date flightdate day",
    "start": "start starttime startutc begin outtime timeout out blockout offblock from time",
    "end": "end endtime endutc finish stop intime timein in blockin onblock to until",
}
# In a logbook these hold airports or a duration, so they count only where they hold times.
_MAYBE_TIMES = ("from", "to", "time")
_MOST_REPORTED = 5
_DAY = timedelta(days=1)


@dataclass(frozen=True)
class RosterRow:
    line: int
    file: str
    aircraft: str | None
    pilot: str | None
    day: date | None
    # These two are None where the row gives no time of day.
    start: datetime | None
    end: datetime | None


def file_key(path: str) -> str:
    parts = unicodedata.normalize("NFC", path).replace("\\", "/").casefold().split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))


def read_rows(
    file: AttachedFile, zone: tzinfo, order: str | None, encoding: str
) -> list[RosterRow]:
    """Raises `UsageError`, with the line of each bad row."""
    try:
        cells = list(_cells(file, encoding))
        written = [_split(row[name])[0] for _, row in cells for name in ("date", "start", "end")]
        order = order or dates.certain_order(filter(None, written))
    except (RecordingError, csv.Error) as error:
        raise UsageError(f"the roster {file.name} cannot be read: {error}") from None
    rows, problems, files = [], [], dict[str, RosterRow]()
    for line, row in cells:
        try:
            rows.append(found := _row(line, row, zone, order))
            first = files.setdefault(found.file, found)
            if found.file and {**vars(first), "line": line} != vars(found):
                raise ValueError(f"line {first.line} says something else of {row['file']}")
        except (ValueError, OverflowError) as error:
            problems.append(f"line {line}: {error}")
    if problems:
        listed = "; ".join(problems[:_MOST_REPORTED])
        raise UsageError(
            f"the roster {file.name} has {counted(len(problems), 'bad row')}: {listed}"
        )
    return rows


def _cells(file: AttachedFile, encoding: str) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number of each row that holds anything, and its cells by our column names."""
    source = Source(file.name, file.data, DecodingSettings())
    if workbook.recognises(source):
        source = workbook.sheets(source, fewest_rows=1)[0]
    elif "\ufffd" in source.text():
        source = Source(file.name, file.data, DecodingSettings(encoding=encoding))
    header = delimited.find_header(source, _is_header)
    if header is None:
        raise RecordingError(
            "it needs a header with file, or with aircraft, start and end, and with pilot or date; "
            "save it as UTF-8 CSV"
        )
    rows, width = dict(_rows_below(source, header)), len(header.names)
    places = _places(header.names, list(rows.values()))
    if "pilot" not in places and not all(
        "file" in places and r[places["file"]] for r in rows.values()
    ):
        raise RecordingError("it has rows that name no file, and no column named pilot")
    in_utc = {name for name, at in places.items() if UTC_WORDS & set(words(header.names[at]))}
    for line, cells in rows.items():
        row = {name: cells[places[name]] if name in places else "" for name in _COLUMNS}
        for name in in_utc & {"start", "end"}:
            row[name] += "Z" * bool(re.fullmatch(r"\d{3,4}|[^+]*\d:\d\d", row[name]))
        yield line, row | {"extra": "".join(cells[width:])}


def _rows_below(source: Source, header: delimited.Header) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number, at least as wide as the header."""
    text = io.StringIO(source.text().rstrip("\0\x1a"), newline="")
    above = text.read(sum(map(len, source.head[: header.line + 1])))
    first_line = line = len(io.StringIO(above, newline="").readlines()) + 1
    reader = csv.reader(text, delimiter=header.separator, skipinitialspace=True)
    for written in reader:
        cells = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in written]
        if any(cell.count(header.separator) > 1 and "\n" in cell for cell in written):
            raise RecordingError(f"line {line} has a quotation mark that is never closed")
        if any(cells) and cells != header.names:
            yield line, cells + [""] * (len(header.names) - len(cells))
        line = first_line + reader.line_num


def _places(names: list[str], rows: Sequence[list[str]] = ()) -> dict[str, int]:
    """Where each of our columns is among a header's names."""
    spelled = [plain(name_and_unit(name)[0]) for name in names]
    for at, name in enumerate(spelled):
        if name in _MAYBE_TIMES and not any(_split(row[at])[1] for row in rows):
            spelled[at] = ""
    found = {name: [n for n in known.split() if n in spelled] for name, known in _COLUMNS.items()}
    return {name: spelled.index(present[0]) for name, present in found.items() if present}


def _is_header(names: list[str]) -> bool:
    places = _places(names)
    return len(places) >= 2 and bool(places.keys() & {"file", "aircraft"})


def _split(cell: str) -> tuple[str, re.Match[str] | None]:
    """A cell's date, and its time of day if it has one."""
    if re.fullmatch(r"\d{3,4}[Zz]?", cell):  # 0930, whose zero a spreadsheet drops.
        cell = re.sub(r"(\d\d[Zz]?)$", r":\1", cell)
    elif serial := re.fullmatch(r"(\d{5}|0)[.,](\d+)", cell):  # A spreadsheet's count of days.
        clock = timedelta(seconds=min(round(float(f"0.{serial[2]}") * 86_400), 86_399))
        cell = f"{serial[1].lstrip('0')} {clock}".strip()
    found = re.fullmatch(dates.TIMESTAMP, cell[:80])
    return (found["date"] or "", found) if found else (cell, None)


def _moment(
    name: str, cell: str, day: date | None, zone: tzinfo, order: str
) -> tuple[date | None, datetime | None]:
    """The date in a cell, or else `day`; and the instant, if the cell has a time of day."""
    written, clock = _split(cell)
    if written and (day := dates.parse_date(written, order)) is None:
        example = "2024-05-31" if name == "date" else "14:30 or 2024-05-31 14:30"
        raise ValueError(f"the {name} '{cell[:40]}' cannot be read; write it as {example}")
    if clock is None:
        return day, None
    if day is None:
        raise ValueError(f"the {name} '{cell}' has no date")
    hour, minute = int(clock["h"]), int(clock["m"])
    second = float((clock["s"] or "0").replace(",", "."))
    if (
        minute > 59
        or second >= 60
        or hour * 60 + minute > (13 * 60 - 1 if clock["half"] else 24 * 60)
    ):
        raise ValueError(f"the {name} '{cell}' is not a time of day")
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"].lower() == "pm")
    stated = clock["zone"] or clock["utc"]
    offset = timedelta(seconds=dates.zone_offset_s(clock["zone"]) if clock["zone"] else 0)
    midnight = datetime.combine(day, time(), UTC if stated else zone)
    instant = midnight + timedelta(hours=hour, minutes=minute, seconds=second)
    return day, instant.astimezone(UTC) - offset


def _row(line: int, cells: dict[str, str], zone: tzinfo, order: str) -> RosterRow:
    if cells["extra"]:
        raise ValueError("there are more cells than the header has; put quotes round a comma")
    if "\ufffd" in "".join(cells.values()):
        raise ValueError("it is not UTF-8 text; save the roster as UTF-8 CSV")
    day, start = _moment("date", cells["date"], None, zone, order)
    # A workbook writes a date as its midnight.
    start = None if re.search(r"\D0?0:00(:00)?$", cells["date"]) else start
    if cells["start"]:
        day, start = _moment("start", cells["start"], day, zone, order)
    last_day, end = _moment("end", cells["end"], day, zone, order)
    if cells["end"] and last_day and end is None:
        end = datetime.combine(last_day + _DAY, time(), zone)
    if start and end and end < start and not _split(cells["end"])[0]:
        end += _DAY
    if day and end and end <= (start or datetime.combine(day, time(), zone)):
        raise ValueError(f"the end '{cells['end']}' is not after the start")
    if not cells["file"]:
        if not cells["aircraft"]:
            raise ValueError("it names no file and no aircraft")
        if not day:
            raise ValueError("it names no file and no date")
        if start and not end:
            raise ValueError("it has a start and no end")
        if end and (end.date() - day).days > 3660:
            raise ValueError(f"the end '{cells['end']}' is over ten years after the start")
    aircraft, pilot = cells["aircraft"].upper() or None, cells["pilot"] or None
    return RosterRow(line, file_key(cells["file"]), aircraft, pilot, day, start, end)
