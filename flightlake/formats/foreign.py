"""Telling files that are plainly something else from recordings that we cannot read."""

import re
from functools import partial
from pathlib import PurePath

from flightlake.errors import NotARecordingError, RecordingError
from flightlake.formats.columns import plain
from flightlake.formats.delimited import find_header
from flightlake.formats.roster import is_roster
from flightlake.formats.source import Source

_SIGNATURES = {
    b"\xff\xd8\xff": "a picture",
    b"\x89PNG": "a picture",
    b"GIF8": "a picture",
    b"%PDF": "a PDF document",
    b"SQLite format": "a database",
    b"\0\5\x16\7": "a macOS companion file",
    b"\0\0\0\1Bud1": "a macOS folder setting",
}
_SUFFIXES = {
    "a setting": ".toml .ini .cfg .yaml .yml .plist .lnk",
    "a layout": ".prm .vec .fra .par",
    "a document": ".md .pdf .doc .docx .rtf .odt .html .htm .xml",
    "a picture": ".jpg .jpeg .png .gif .bmp .heic .svg",
    "a video": ".mp4 .mov .avi",
    "a program": ".exe .dll .py .sh",
    "a database": ".db .sqlite",
    "a flight plan": ".fpl .gfp",
}
# What a quick access recorder's download holds beside its dump.
_SIDE_FILE = re.compile(r"(?i)(\.tag|(^|/)(message\.dat|eoflocat\.qar))\Z")
_ARCHIVES = (b"7z\xbc\xaf", b"Rar!", b"\x28\xb5\x2f\xfd")
# JSON or XML that is smaller than this, and has few digits, holds no flight.
_SETTINGS_BYTES = 2**16
_LABELS_HEADER = {"file", "starts", "ends", "label"}


def kind_of(source: Source) -> str | None:
    """What the file plainly is by its content, if that is not a recording."""
    if not source.start:
        return "empty"
    if is_roster(source):
        return "the profile's roster"
    if _holds_labels(source):
        return "a file of labels"
    if _SIDE_FILE.search(source.name):
        return "a recorder's side file"
    if source.head and "far_latitude_deg" in source.head[0].lower():
        return "a list of airstrips"
    return next((kind for mark, kind in _SIGNATURES.items() if source.start.startswith(mark)), None)


def _holds_labels(source: Source) -> bool:
    def fits(names: list[str]) -> bool:
        return set(map(plain, names[:20])) >= _LABELS_HEADER

    # Every file comes this way, and few are worth splitting into cells.
    return "label" in "".join(source.head[:5]).lower() and bool(find_header(source, fits, 5))


def kind_by_name(source: Source) -> str | None:
    """What the name says, which counts only where the content is no table."""
    path = PurePath(source.name)
    if path.name.startswith("~$"):
        return "a spreadsheet's lock"
    suffix = path.suffix.lower()
    return next((kind for kind, known in _SUFFIXES.items() if suffix in known.split()), None)


def refusal(source: Source) -> RecordingError:
    """Why no decoder took the file. Whatever could be a recording is rejected, not ignored."""
    if kind := kind_by_name(source):
        return NotARecordingError(f"the file is {kind}, not a recording")
    if not any(block.strip(b"\0") for block in iter(partial(source.stream().read, 2**20), b"")):
        return RecordingError(
            "the file holds only zero bytes: the card was pulled while writing, or is failing"
        )
    if source.start.startswith(_ARCHIVES):
        return RecordingError("the archive is not a zip, tar or gzip; unpack it first")
    text = "".join(source.head)
    if not text.strip():
        return NotARecordingError("the file is empty, not a recording")
    if "\0" in text or "\ufffd" in text:
        return RecordingError(
            "the file is in no format that flightlake reads; if it is a table that is not UTF-8, "
            'name its encoding in the profile, as in encoding = "utf-16"; '
            "if it is a raw ARINC 717 dump, give --layout"
        )
    table = source.sheet is None and source.name.lower().endswith((".csv", ".tsv"))
    digits = sum(map(str.isdigit, text)) / len(text)
    if source.markup:
        if digits < 0.1 and source.size < _SETTINGS_BYTES:
            return NotARecordingError(f"the file is {source.markup} text, not a recording")
        return RecordingError(
            f"the file is {source.markup} of a kind that flightlake does not read; "
            "if it is a recording, export it as CSV"
        )
    if not table and digits < 0.2:
        return NotARecordingError("the file is plain text, not a recording")
    return RecordingError(
        "the file is not from a recorder that flightlake knows, "
        "nor a table with a row of column names above rows of numbers"
    )
