"""`flightlake inspect`."""

import sys
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flightlake.channels import CHANNELS, CORE
from flightlake.cli import options, printing
from flightlake.models.devices import CPU, on_device
from flightlake.wording import counted, counts, duration

if TYPE_CHECKING:
    from flightlake.profile import Profile
    from flightlake.tasks.ingest.inspection import FlightSummary, Inspection


_MOST_MEMBERS = 20


def inspect(
    file: Annotated[Path, typer.Argument(help="One recording or archive.")],
    profile: options.ProfileOption = None,
    layout: options.LayoutOption = None,
    lake: options.LakeOption = options.DEFAULT_LAKE,
    device: options.DeviceOption = CPU,
) -> None:
    """Show what `process` would make of a file, and a starter profile. Writes nothing."""
    from flightlake.lake.archives import is_opened
    from flightlake.tasks.ingest.inspection import inspect_file, is_rejected
    from flightlake.tasks.ingest.starter_profile import starter_for

    def read(profile: "Path | Profile | None", layout: Path | None) -> list["Inspection"]:
        with on_device(device):
            found = inspect_file(file, profile, layout, lake)
            return list(islice((m for m in found if not is_opened(m.row)), _MOST_MEMBERS + 1))

    members = read(profile, layout)
    # Of an archive, the member that tells most: one that needs a profile, or else one that flew.
    found = max(members, key=lambda m: (bool(m.headings), bool(m.flights), is_rejected(m)))
    if len(members) > 1:
        _list_members(file, members, found)
    _show(found)
    if starter := starter_for(found, file):
        if starter.can_be_tried:
            tried = {each.row.path: each for each in read(starter.with_guesses(), None)}
            print("\nWith the guesses in the profile below, it would give:\n")
            _show(tried.get(found.row.path, found), again=True)
        print("\nA starter profile, to save as profile.toml in or above the file's folder:\n")
        print(*map(printing.printable, starter.text().split("\n")), sep="\n")
    if any(map(is_rejected, members)):
        raise typer.Exit(options.REJECTED_EXIT)


def _list_members(archive: Path, members: list["Inspection"], chosen: "Inspection") -> None:
    from flightlake.storage.locations import absolute, shown

    folder = shown(absolute(archive)).removesuffix(archive.name)
    rows = [(m.row.path.removeprefix(folder), m.row.status, _holds(m)) for m in members]
    more = f"\nOnly the first {_MOST_MEMBERS} are shown." * (len(members) > _MOST_MEMBERS)
    print(f"{printing.table(('file', 'status', 'holds'), rows[:_MOST_MEMBERS])}{more}\n")
    print(printing.printable(f"Of {chosen.row.path.removeprefix(folder)}:"))


def _holds(found: "Inspection") -> str:
    return _reason(found) or counted(len(found.flights), "flight")


def _reason(found: "Inspection") -> str:
    return (found.row.reason or "").partition("; `flightlake inspect`")[0]


def _show(found: "Inspection", again: bool = False) -> None:
    recording = found.recording
    lines = {"Status": ": ".join(filter(None, (found.row.status, _reason(found))))}
    if recording:
        named = [each.row["aircraft"] for each in found.flights] or [recording.aircraft]
        aircraft = ", ".join(dict.fromkeys(filter(None, named)))
        lines |= {"Format": recording.format, "Aircraft": aircraft or "not recorded"}
    for number, flight in enumerate(found.flights, 1):
        lines[f"Flight {number}"] = _describe(flight)
        lines[f"Maneuvers {number}"] = counts(flight.maneuvers)
        lines[f"Alerts {number}"] = counts(flight.alerts)
    if found.flights:
        lines["Repairs"] = counts(found.flights[-1].repairs)
    names = found.headings.names if found.headings else recording.headings if recording else []
    if names and not again:
        lines["Columns"] = ", ".join(dict.fromkeys(filter(None, names)))
    print(printing.facts(lines))
    if recording:
        print("\n" + _channels(recording.sources, found.flights))
    warnings = [line for f in found.flights for line in (f.row["warnings"] or "").splitlines()]
    if warnings := [*(recording.warnings if recording else ()), *warnings]:
        print("\nWarnings:", *map(printing.printable, dict.fromkeys(warnings)), sep="\n  ")
    if recording and recording.left_out and not again:
        print("\n" + printing.table(("left out", "why"), list(recording.left_out.items())))
    if found.traceback:
        print(found.traceback, file=sys.stderr)


def _describe(flight: "FlightSummary") -> str:
    row = flight.row
    when = f"{row['start_time']:%Y-%m-%d %H:%M:%S} UTC" if row["start_time"] else "undated"
    flown, landings = duration(row["airborne_s"]), counted(row["landings"], "landing")
    text = f"{row['flight_id']}, {when}, {flown} in the air, {landings}, {row['rate_hz']:g} Hz"
    return ", ".join(filter(None, [text, row["file_part"], row["file_part"] and row["airframe"]]))


def _channels(sources: dict[str, str], flights: list["FlightSummary"]) -> str:
    derived = {name for each in flights for name in each.row["derived"].split(",")}
    rows = []
    for name in CHANNELS:
        ends = [end for each in flights for end in each.ranges.get(name, ())]
        if ends or (name in sources and not flights):
            origin = "(derived)" if name in derived else sources.get(name)
            rows.append((name, origin, min(ends, default=None), max(ends, default=None)))
    missing = ", ".join(name for name in CORE if all(name != row[0] for row in rows)) or "none"
    return f"{printing.table(('channel', 'from', 'least', 'most'), rows)}\n\nMissing: {missing}"
