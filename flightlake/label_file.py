"""Reading a labels CSV, with every bad row reported by its line number."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from flightlake.errors import UsageError
from flightlake.formats import Source, columns, delimited
from flightlake.profile import Profile

_COLUMNS = ("file", "start_s", "end_s", "label")
_MOST_BYTES = 64 * 2**20


@dataclass(frozen=True)
class LabelRow:
    line: int
    file: str
    label: str
    # None stands for the whole flight.
    span: tuple[float, float] | None


class LabelsError(UsageError):
    def __init__(self, path: Path, problems: list[tuple[int, str]]) -> None:
        super().__init__(
            f"{path} has {len(problems)} bad row{'s' * (len(problems) > 1)}; nothing was done"
        )
        self.details = [f"line {line}: {problem}" for line, problem in sorted(problems)]


def read_label_rows(path: Path) -> tuple[list[LabelRow], list[tuple[int, str]]]:
    """The sound rows, and the line number and fault of each of the others."""
    if not path.is_file():
        raise UsageError(f"there is no labels file {path}")
    if path.stat().st_size > _MOST_BYTES:
        raise UsageError(f"{path} is over the limit of {_MOST_BYTES >> 20} MiB for labels")
    source, wanted = Source.read(path, Profile()), list(map(columns.plain, _COLUMNS))
    header = delimited.find_header(
        source, lambda names: set(wanted) <= set(map(columns.plain, names))
    )
    if header is None:
        raise UsageError(f"{path} needs a header of {','.join(_COLUMNS)}, saved as UTF-8 CSV")
    places = [list(map(columns.plain, header.names)).index(name) for name in wanted]
    rows, problems = [], []
    for line, text in enumerate(source.text().splitlines()[header.line + 1 :], header.line + 2):
        cells = delimited.split(text, header.separator)
        try:
            if any(cells[len(header.names) :]):
                raise ValueError("there are more cells than the header has")
            if any(cells):
                rows.append(_row(line, *((cells + [""] * len(header.names))[at] for at in places)))
        except ValueError as error:
            problems.append((line, str(error)))
    return rows, problems


def _row(line: int, file: str, start: str, end: str, label: str) -> LabelRow:
    name = re.sub(r"\s+", "_", label.lower())
    if not file or not name:
        raise ValueError(f"the {'label' if file else 'file'} is empty")
    if "\ufffd" in name:
        raise ValueError("the label is not UTF-8 text; save the file as UTF-8 CSV")
    if not start and not end:
        return LabelRow(line, file, name, None)
    span = _seconds("start_s", start), _seconds("end_s", end)
    if span[1] <= span[0]:
        raise ValueError(f"end_s ({end}) is not after start_s ({start})")
    return LabelRow(line, file, name, span)


def _seconds(column: str, text: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError(
            f"{column} '{text}' could have a decimal or a thousands comma; use a point"
        )
    plain = re.sub(r"[ '\u00a0\u202f]", "", text)
    if plain.rfind(",") > plain.rfind("."):
        plain = plain.replace(".", "").replace(",", ".")
    try:
        seconds = float(plain.replace(",", ""))
    except ValueError:
        seconds = math.nan
    if not 0 <= seconds < math.inf:
        raise ValueError(f"{column} '{text}' is not a number of seconds from the recording's start")
    return seconds
