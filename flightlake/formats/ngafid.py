"""NGAFID's exports of Garmin logs: names and units in two # rows, a row a second, no clock."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from flightlake.formats import columns, delimited, garmin_columns, samples
from flightlake.formats.recording import Recording
from flightlake.formats.row_clock import row_stamps
from flightlake.formats.source import Source
from flightlake.numerics import units
from flightlake.profile.decoding import CLOCK_FIELDS

_HEADER_WITHIN = 10
# An export has none of these, but its user may have added them.
_CLOCK = ("time_s", "time", "date", *CLOCK_FIELDS)


def _is_header(names: list[str]) -> bool:
    spelled = set(map(columns.plain, names))
    marked = "altagl" in spelled or any(name.startswith("#") for name in names)
    return marked and len(spelled & {"altb", "gndspd", "normac", "latac"}) >= 2


def recognises(source: Source) -> bool:
    return delimited.find_header(source, _is_header, _HEADER_WITHIN) is not None


def decode(source: Source) -> Iterator[Recording]:
    header, profile = delimited.find_header(source, _is_header, _HEADER_WITHIN), source.profile
    assert header
    line, row = next(iter(header.rows_below(source)), (header.line, [""]))
    has_units = any(map(units.is_unit, row))
    names = [name.lstrip("# ") for name in header.names]
    headings = columns.Headings(names, row if has_units else ())
    picks = headings.by_alias(profile, _CLOCK)
    picks |= garmin_columns.picks(headings, profile, "g1000", clock={})
    kept = headings.kept(profile)

    first_line = (line if has_units else header.line) + 1
    read = samples.read_delimited(source, header, first_line, headings, picks, kept)
    channels = garmin_columns.channels(read, "g1000")
    if picks.keys() & {"time", "time_s", "second"}:
        stamps, origin = row_stamps(read, source)
    else:
        rows = len(next(iter(read.table.values())))
        stamps, origin = np.arange(rows) / (profile.rate_hz or 1), None
    # The export names its type nowhere but in its own name, as in c172_flight_16859.
    airframe = PurePosixPath(source.name).name.partition(".")[0]
    yield replace(read.recording("ngafid", stamps, channels), origin=origin, airframe=airframe)
