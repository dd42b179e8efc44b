"""What the tracks of phones and GPS loggers share: only position, altitude, speed and course.

Any attitude or load in such a file is the device's and not the aircraft's, so none is read.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from flightlake.errors import RecordingError
from flightlake.formats import cells, known_columns, times
from flightlake.formats.known_columns import Columns
from flightlake.formats.recording import Recording
from flightlake.formats.samples import Samples, without_unfitted
from flightlake.formats.source import Source
from flightlake.numerics.arrays import Floats

# One track's fields by name, as text. Its instants are under "time".
Points = dict[str, pa.Array]

_ALTITUDES = ("altitude_ft", "gps_altitude_ft", "msl_altitude_ft")
_PLACE = ("latitude_deg", "longitude_deg", "ground_speed_kt", "track_deg")
# A phone with no satellites gives a place from masts and Wi-Fi, and states an error beyond this.
_WORST_ERROR_M = 75


def channels(read: Samples) -> dict[str, Floats]:
    """The channels, less what the device itself marks as unknown or far off."""
    found = read.channels()
    for name in found.keys() & {"ground_speed_kt", "track_deg"}:
        found[name][found[name] < 0] = np.nan
    for error, spoiled in {"horizontal_error": _PLACE, "vertical_error": _ALTITUDES}.items():
        poor = read.numbers(error) > _WORST_ERROR_M if error in read.picks else np.zeros(0, bool)
        # A receiver that always states a large error is only being cautious.
        if 0 < poor.sum() < len(poor) / 2:
            read.repairs["poor_fixes"] += int(poor.sum())
            for name in found.keys() & spoiled:
                found[name][poor] = np.nan
    return without_unfitted(found, _ALTITUDES)


def recordings(
    source: Source, format: str, tracks: Sequence[Points], known: Columns
) -> Iterator[Recording]:
    """Tracks that follow one another are one aircraft's. If any overlap, each is a recording."""
    timed = [(_instants(source, each["time"]), each) for each in tracks]
    timed = [each for each in timed if np.isfinite(each[0]).any()]
    if not timed:
        raise RecordingError(
            "the track's points have no dates and times that can be read; export it with them"
        )
    timed.sort(key=lambda each: np.nanmin(each[0]))
    apart = all(np.nanmax(a) <= np.nanmin(b) for (a, _), (b, _) in pairwise(timed))
    for number, group in enumerate([timed] if apart else [[each] for each in timed], 1):
        read = known_columns.read_arrays(source, _joined([each for _, each in group]), known)
        stamps, origin = times.from_origin(np.concatenate([each for each, _ in group]))
        recording = read.recording(format, stamps, channels(read))
        yield replace(recording, origin=origin, part=None if apart else f"track {number}")


def _instants(source: Source, text: pa.Array) -> Floats:
    """Seconds since 1970. GPX and KML both define a time with no zone as UTC."""
    with suppress(pa.ArrowInvalid):
        return cells.floats(text.cast(pa.timestamp("ns", "UTC")).cast(pa.int64())) / 1e9
    stamps, dated = times.timestamps(text, None, times.Calendar.of(source))
    return stamps if dated else np.full(len(text), np.nan)


def _joined(tracks: Sequence[Points]) -> Points:
    def field(track: Points, name: str) -> pa.Array:
        return track[name] if name in track else pa.nulls(len(track["time"]), pa.string())

    names = dict.fromkeys(name for each in tracks for name in each)
    return {name: pa.concat_arrays([field(each, name) for each in tracks]) for name in names}
