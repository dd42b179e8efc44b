"""`flightlake inspect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flightlake.channels import CHANNELS
from flightlake.cli import options, printing
from flightlake.errors import UsageError

if TYPE_CHECKING:
    from flightlake.flight import Flight
    from flightlake.tasks.inspection import Inspection


def inspect(
    file: Annotated[Path, typer.Argument(help="One recording.")],
    profile: options.ProfileOption = None,
    lake: options.LakeOption = options.DEFAULT_LAKE,
) -> None:
    """Show a file's format and channels, and a starter profile. Writes nothing."""
    from flightlake.profile import load_profile, nearest_profile
    from flightlake.tasks.inspection import inspect_file, starter_profile

    if not file.is_file():
        raise UsageError(
            f"{file} is a folder; name one file" if file.is_dir() else f"there is no file {file}"
        )
    settings = load_profile(profile) if profile else nearest_profile(file.parent)
    found = inspect_file(file, settings)
    print(printing.facts(_facts(found)))
    if found.recording:
        print("\n" + _channels(found))
    if found.recording or found.headings:
        print("\nA starter profile, to save as profile.toml in or above the file's folder:\n")
        print(*map(printing.printable, starter_profile(found, settings).split("\n")), sep="\n")
    elif found.rejected:
        raise typer.Exit(options.REJECTED_EXIT)


def _facts(found: "Inspection") -> dict[str, str]:
    lines = {}
    if recording := found.recording:
        lines = {"Format": recording.format, "Aircraft": recording.aircraft or "not recorded"}
    for number, flight in enumerate(found.flights, 1):
        lines[f"Flight {number}"] = _describe(flight)
    if found.flights:
        lines["Repairs"] = printing.counts(found.flights[0].repairs)
    else:
        lines["No flight"] = found.problem or "the aircraft never left the ground"
    if found.headings:
        lines["Columns"] = ", ".join(found.headings)
    return lines


def _describe(flight: "Flight") -> str:
    start, signals = flight.instant(flight.signals.start_s), flight.signals
    when = f"{start:%Y-%m-%d %H:%M:%S} UTC" if start else "undated"
    flown = printing.duration(flight.airborne.sum() / signals.rate_hz)
    return f"{flight.flight_id}, {when}, {flown} in the air, {signals.rate_hz:g} Hz"


def _channels(found: "Inspection") -> str:
    assert found.recording
    recorded = {name for track in found.recording.tracks for name in track.channels}
    origins = {name: "(derived)" for flight in found.flights for name in flight.derived}
    origins |= {name: found.recording.sources[name] for name in recorded}
    rows = [(name, origins[name]) for name in CHANNELS if name in origins]
    missing = ", ".join(name for name in CHANNELS if name not in origins) or "none"
    return f"{printing.table(('channel', 'from'), rows)}\n\nMissing: {missing}"
