"""Decoders. Each module recognises its format by content and returns a `Recording`."""

from dataclasses import replace

from flightlake.errors import NotARecordingError
from flightlake.formats import dashlink, flightcoach, foreign, garmin, ntsb, table
from flightlake.formats.source import Source
from flightlake.recording import Recording

__all__ = ["Source", "decode"]

# Tried in order, so the most general comes last.
_FORMATS = (
    (dashlink.recognises, dashlink.decode),
    (flightcoach.recognises, flightcoach.decode),
    (garmin.recognises, garmin.decode),
    (ntsb.recognises, ntsb.decode),
    (table.recognises, table.decode),
)


def decode(source: Source) -> Recording:
    """The file's channels as recorded, or a `RecordingError` that says why not."""
    if kind := foreign.kind_of(source):
        raise NotARecordingError(f"the file is {kind}, not a recording")
    read = next((read for recognises, read in _FORMATS if recognises(source)), None)
    if read is None:
        raise foreign.refusal(source)
    recording, profile = read(source), source.profile
    aircraft = recording.aircraft or profile.aircraft
    return replace(
        recording,
        aircraft=aircraft.upper() if aircraft else None,
        fleet=profile.fleet or recording.fleet,
        category=profile.category or recording.category,
    )
