"""Telling files that are plainly something else from recordings that we cannot read."""

from pathlib import PurePath

from flightlake.errors import NotARecordingError, RecordingError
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
    "a document": ".md .pdf .doc .docx .rtf .odt .html .htm",
    "a picture": ".jpg .jpeg .png .gif .bmp .heic .svg",
    "a video": ".mp4 .mov .avi",
    "a program": ".exe .dll .py .sh",
    "a database": ".db .sqlite",
    "a flight plan": ".fpl .gfp",
}
_ARCHIVES = (b"PK\3\4", b"\x1f\x8b", b"\xd0\xcf\x11\xe0")
_LABELS_HEADER = "file,start_s,end_s,label"


def kind_of(source: Source) -> str | None:
    """What the file plainly is by its content, if that is not a recording."""
    if not source.data:
        return "empty"
    if source.head and source.head[0].lower().startswith(_LABELS_HEADER):
        return "a file of labels"
    return next((kind for mark, kind in _SIGNATURES.items() if source.data.startswith(mark)), None)


def refusal(source: Source) -> RecordingError:
    """Why no decoder took the file. Whatever could be a recording is rejected, not ignored."""
    suffix = PurePath(source.name).suffix.lower()
    for kind, suffixes in _SUFFIXES.items():
        if suffix in suffixes.split():
            return NotARecordingError(f"the file is {kind}, not a recording")
    if not source.data.strip(b"\0"):
        return RecordingError(
            "the file holds only zero bytes: the card was pulled while writing, or is failing"
        )
    if source.data.startswith(_ARCHIVES):
        return RecordingError("the file is an archive or workbook; unpack it, or save it as CSV")
    text = "".join(source.head)
    if not text.strip():
        return NotARecordingError("the file is empty, not a recording")
    if "\0" in text or "\ufffd" in text:
        return RecordingError(
            "the file is in no format that flightlake reads; if it is a table that is not UTF-8, "
            'name its encoding in the profile, as in encoding = "utf-16"'
        )
    if suffix not in (".csv", ".tsv") and sum(map(str.isdigit, text)) < len(text) / 5:
        return NotARecordingError("the file is plain text, not a recording")
    return RecordingError(
        "the file is not a Garmin, DASHlink or NTSB recording, "
        "nor a table with a row of column names above rows of numbers"
    )
