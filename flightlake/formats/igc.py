"""IGC files, from gliders' flight recorders: H records of facts, then a B record for each fix."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flightlake import limits
from flightlake.errors import EmptyRecordingError, RecordingError
from flightlake.formats import cells, gps_tracks, known_columns, times
from flightlake.formats.dates import parse_date
from flightlake.formats.recording import Recording
from flightlake.formats.source import Source
from flightlake.numerics.arrays import Floats

# Makers scale the extensions, such as IAS, each in their own way, so only a profile maps them.
_COLUMNS = {
    "latitude_deg": ("latitude",),
    "longitude_deg": ("longitude",),
    "altitude_ft": ("pressure altitude",),
    "gps_altitude_ft": ("GNSS altitude",),
}
# Time, latitude, longitude, A for a full fix or else V, pressure altitude and GNSS altitude.
_FIX = r"^B[0-2]\d[0-5]\d[0-6]\d\d{7}[NS]\d{8}[EW][AV][-\d]\d{4}[-\d]\d{4}[ -~]*$"
_DATE = r"H[FOP]DTE(?:DATE)?:? ?(\d\d)(\d\d)(\d\d)"
_FIX_LETTERS = 35
_UNSET = {"", "NKN", "NIL", "NONE", "UNKNOWN", "NOT SET"}


def recognises(source: Source) -> bool:
    records = (line.rstrip() for line in source.head if line.startswith(("H", "B")))
    return any(re.match(_DATE, each) or re.match(_FIX, each) for each in records)


def decode(source: Source) -> Iterator[Recording]:
    limits.check_size("the IGC file", source.size, limits.TRACK_BYTES)
    text = source.text()
    lines = pc.ascii_trim_whitespace(pa.array(text.splitlines(), pa.string()))
    records = lines.filter(pc.starts_with(lines, "B"))
    fixes = records.filter(pc.match_substring_regex(records, _FIX))
    if len(records) == 0:
        raise EmptyRecordingError("the log has a header and no fixes")
    if len(fixes) < len(records) / 2:
        raise RecordingError("most of the IGC file's B records are damaged; download it again")

    read = known_columns.read_arrays(source, _fields(fixes) | _extensions(text, fixes), _COLUMNS)
    read.repairs["damaged_rows"] += len(records) - len(fixes)
    clock = _number(fixes, 1, 3) * 3600 + _number(fixes, 3, 5) * 60 + _number(fixes, 5, 7)
    (stamps, _), origin = times.on_days(clock, None), None
    if (midnight := _midnight(text)) is not None:
        stamps, origin = times.from_origin(stamps + midnight)
    recording = read.recording("igc", stamps, gps_tracks.channels(read))
    glider = _fact(text, "GTY")
    yield replace(recording, origin=origin, aircraft=_fact(text, "GID"), airframe=glider)


def _letters(fixes: pa.Array, first: int, last: int) -> pa.Array:
    return pc.binary_slice(fixes.cast(pa.binary()), first, last).cast(pa.string())


def _number(fixes: pa.Array, first: int, last: int) -> Floats:
    return cells.floats(_letters(fixes, first, last).cast(pa.int32()))


def _is(fixes: pa.Array, at: int, letter: str) -> Floats:
    return cells.floats(pc.equal(_letters(fixes, at, at + 1), letter))


def _fields(fixes: pa.Array) -> dict[str, pa.Array]:
    # Degrees, and thousandths of a minute.
    north = (_number(fixes, 7, 9) + _number(fixes, 9, 14) / 60_000) * (1 - 2 * _is(fixes, 14, "S"))
    east = (_number(fixes, 15, 18) + _number(fixes, 18, 23) / 60_000) * (
        1 - 2 * _is(fixes, 23, "W")
    )
    # With no fix a recorder repeats its last position. Some programs mark every fix so.
    lost = _is(fixes, 24, "V") == 1
    lost = lost if lost.mean() < 0.9 else np.zeros_like(lost)
    return {
        "latitude": pa.array(north, mask=lost),
        "longitude": pa.array(east, mask=lost),
        "pressure altitude (m)": pa.array(_number(fixes, 25, 30)),
        "GNSS altitude (m)": pa.array(_number(fixes, 30, 35), mask=lost),
    }


def _extensions(text: str, fixes: pa.Array) -> dict[str, pa.Array]:
    """The I record gives each one's first and last letter in a fix, from 1, and its name."""
    listed = re.search(r"(?<![^\r\n])I\d\d((?:\d{4}\w{3}){1,99})", text)
    return {
        name: _letters(fixes, int(first) - 1, int(last))
        for first, last, name in re.findall(r"(\d\d)(\d\d)(\w{3})", listed[1] if listed else "")
        if _FIX_LETTERS < int(first) <= int(last)
    }


def _midnight(text: str) -> int | None:
    """That before the first fix, as seconds since 1970."""
    found = re.search(_DATE, text)
    day = parse_date("/".join(found.groups()), "dmy") if found else None
    return times.midnight_s(day) if day else None


def _fact(text: str, code: str) -> str | None:
    found = re.search(rf"H[FOP]{code}[^:\r\n]{{0,40}}:([^\r\n]{{0,80}})", text)
    return found[1].strip() if found and found[1].strip().upper() not in _UNSET else None
