"""Garmin flight data logs: G1000, G3X and G5."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from flightlake.errors import EmptyRecordingError, RecordingError
from flightlake.formats import columns, delimited, garmin_columns, samples, times
from flightlake.formats.recording import Recording
from flightlake.formats.row_clock import in_utc
from flightlake.formats.samples import Samples
from flightlake.formats.source import Source
from flightlake.numerics.arrays import Floats

_CLOCK = {
    "date": ("Lcl Date", "UTC Date"),
    "time": ("Lcl Time", "UTC Time"),
    "zone": ("UTCOfst", "UTC Offset"),
}
# GPS time reaches the clock up to two minutes before the first position does.
_ROWS_BEFORE_FIX, _ROWS_AFTER_FIX = 120, 10


def _is_header(names: list[str]) -> bool:
    spelled = set(map(columns.plain, names))
    return "lcldate" in spelled or {"utcdate", "gndspd"} <= spelled


def _opens_like_a_log(source: Source) -> bool:
    return any(re.match(r"\W*#(airframe_)?info\b", line, re.I) for line in source.head[:10])


def recognises(source: Source) -> bool:
    if _opens_like_a_log(source):
        return True
    # Every table comes this way, and splitting its first rows into cells is slow.
    dated = "date" in "".join(source.head).lower()
    return dated and delimited.find_header(source, _is_header) is not None


def decode(source: Source) -> Iterator[Recording]:
    header = delimited.find_header(source, _is_header)
    if header is None and len(source.head) <= 3:
        raise EmptyRecordingError("the power went off before the log's first sample")
    if header is None:
        raise RecordingError("the Garmin log has lost its row of column names; copy it again")
    family = _family(header.names)
    headings = _headings(source, header, family)
    picks = garmin_columns.picks(headings, source.profile, family, _CLOCK)
    kept = headings.kept(source.profile)
    if "time" not in picks:
        raise RecordingError("the Garmin log has no time column; copy it again from the card")

    read = samples.read_delimited(source, header, header.line + 1, headings, picks, kept)
    about = _metadata(source.head[: header.line])
    channels = garmin_columns.channels(read, family)

    stamps, dated = _utc(read, times.Calendar.of(source, about.get("flightstream_header", "")))
    stamps = _set_by_gps(stamps, channels.get("latitude_deg"), read.repairs)
    stamps, origin = times.from_origin(stamps) if dated else (stamps, None)
    yield replace(
        read.recording(f"garmin_{family}", stamps, channels),
        origin=origin,
        aircraft=about.get("aircraft_ident"),
        serial=about.get("system_id") or about.get("serial_number"),
        fleet=about.get("airframe_name"),
        airframe=about.get("airframe_name"),
    )


def _headings(source: Source, header: delimited.Header, family: str) -> columns.Headings:
    """The row above the names holds a G1000's units, and the others' long names with units."""
    above = delimited.split(source.head[header.line - 1], header.separator) if header.line else []
    if len(above) != len(header.names):
        return columns.Headings(header.names)
    if family == "g1000":
        return columns.Headings(header.names, above)
    names = [short or long for short, long in zip(header.names, above, strict=True)]
    return columns.Headings(names, [columns.name_and_unit(each)[1] for each in above])


def _metadata(lines: list[str]) -> dict[str, str]:
    """The first row's key="value" pairs, whose quotes a spreadsheet doubles."""
    pairs = re.findall(r'\b(\w{1,40})="*([^",;\t|\r\n]*)', "".join(lines))
    return {key.lower(): value.strip() for key, value in pairs}


def _family(names: list[str]) -> str:
    spelled = set(map(columns.plain, names))
    return "g5" if "utcdate" in spelled else "g3x" if "utctime" in spelled else "g1000"


def _utc(read: Samples, calendar: times.Calendar) -> tuple[Floats, bool]:
    dates, zones = read.column("date"), read.column("zone")
    midnights = None if dates is None else calendar.read(dates)
    local, dated = times.timestamps(read.column("time"), midnights, calendar)
    if not dated:
        local, dated = calendar.on_its_day(local)
    offsets = None if zones is None else times.zone_offsets(zones)
    if offsets is not None and np.isfinite(offsets).any():
        return local - offsets, dated
    return in_utc(read, local, calendar, local=True) if dated else (local, False)


def _set_by_gps(stamps: Floats, latitude: Floats | None, repairs: Counter[str]) -> Floats:
    """A leap forward as GPS arrives is the clock being set, and no gap in the recording."""
    if latitude is None:
        return stamps
    fix = int(np.argmax(np.isfinite(latitude).reshape(len(stamps), -1)[:, 0]))
    if fix == 0:
        return stamps
    stamps = stamps.copy()
    first = max(fix - _ROWS_BEFORE_FIX, 0)
    leaps = np.diff(stamps[first : fix + _ROWS_AFTER_FIX]) - 1
    for row in np.flatnonzero(leaps > 3):
        stamps[: first + row + 1] += leaps[row]
        repairs["clock_steps"] += 1
    return stamps
