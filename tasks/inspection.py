"""What flightlake makes of one file, and a profile that would tell it more."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from flightlake import units
from flightlake.channels import CHANNELS
from flightlake.errors import EmptyRecordingError, NotARecordingError, RecordingError
from flightlake.flight import Flight
from flightlake.formats import Source, columns, decode
from flightlake.formats.table import UnmappedColumnsError
from flightlake.profile import MAPPABLE, Profile
from flightlake.recording import Recording
from flightlake.tasks.cleaning import clean


@dataclass
class Inspection:
    recording: Recording | None = None
    flights: list[Flight] = field(default_factory=list)
    # Why the file gives no flight, and whether that would reject it.
    problem: str | None = None
    rejected: bool = False
    # The columns of a table, which a profile can map.
    headings: Sequence[str] = ()


def inspect_file(path: Path, profile: Profile) -> Inspection:
    found = Inspection()
    try:
        found.recording = decode(Source.read(path, profile))
        found.headings = found.recording.headings
        found.flights = clean(found.recording)
    except RecordingError as error:
        found.problem = str(error).partition("; `flightlake inspect`")[0]
        found.rejected = not isinstance(error, EmptyRecordingError | NotARecordingError)
        if isinstance(error, UnmappedColumnsError):
            found.headings = error.headings
    return found


def starter_profile(found: Inspection, profile: Profile) -> str:
    """The settings in force, then guesses as comments for the user to confirm."""
    recording = found.recording
    settings = {
        "fleet": (recording and recording.fleet) or "my-fleet",
        "category": recording.category if recording else "trainer",
        **profile.model_dump(exclude_defaults=True, exclude={"channels"}),
    }
    lines = [f"{name} = {_toml(value)}" for name, value in settings.items()]
    mapped = {*(recording.sources if recording else ()), *profile.channels}
    guesses = _guesses(found.headings, mapped)
    if (
        found.headings
        and not profile.rate_hz
        and not {"time", "time_s"} & (mapped | guesses.keys())
    ):
        lines.append("# rate_hz = 1  # rows a second, since no column seems to hold the time")
    if guesses or profile.channels:
        lines += ["", "[channels]"]
    for name, source in profile.channels.items():
        pairs = (
            f"{key} = {_toml(v)}" for key, v in source.model_dump(exclude_defaults=True).items()
        )
        lines.append(f"{name} = {{ {', '.join(pairs)} }}")
    if guesses:
        lines.append("# Guessed from the names. Check each unit, then take away the #.")
    for name, heading in guesses.items():
        stated = columns.name_and_unit(heading)[1]
        unit = stated if units.factor(stated, MAPPABLE[name]) else MAPPABLE[name]
        source_text = f"{{ column = {_toml(heading)}, unit = {_toml(unit)} }}"
        lines.append(f"# {name} = {source_text if MAPPABLE[name] else _toml(heading)}")
    return "\n".join(lines)


def _toml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _guesses(headings: Sequence[str], mapped: set[str]) -> dict[str, str]:
    guesses: dict[str, str] = {}
    for guess in (columns.likely_channel, _by_phrase):
        for heading in headings:
            name = guess(heading)
            if name and name not in mapped and heading not in guesses.values():
                guesses.setdefault(name, heading)
    return guesses


def _by_phrase(heading: str) -> str | None:
    """The channel with the longest alias inside the heading. A setting is not a measurement."""
    words = f" {' '.join(heading.lower().replace('_', ' ').split())} "
    if any(f" {word} " in words for word in ("selected", "target", "command", "max")):
        return None
    held = [
        (len(alias), name)
        for name, channel in CHANNELS.items()
        for alias in (*channel.aliases, name)
        if f" {alias} " in words
    ]
    return max(held)[1] if held else None
