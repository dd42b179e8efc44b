"""`flightlake simulate`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from flightlake.errors import UsageError
from flightlake.wording import counted


class Format(StrEnum):
    csv = "csv"
    arinc717 = "arinc717"


def simulate(
    out: Annotated[Path, typer.Option(help="The folder for recordings, profiles and labels.csv.")],
    sorties: Annotated[int, typer.Option(min=1, help="How many to fly.")] = 8,
    seed: Annotated[int, typer.Option(min=0, help="The same seed flies the same sorties.")] = 0,
    aircraft: Annotated[
        list[str] | None, typer.Option(help="A type to fly; repeat it for more. By default all.")
    ] = None,
    form: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="What the recorders write.")
    ] = Format.csv,
) -> None:
    """Write labelled recordings from the flight-dynamics model."""
    from flightlake.simulator import AIRCRAFT, write_fleet
    from flightlake.tasks.raw_dumps import as_raw_dumps

    if unknown := set(aircraft or ()) - AIRCRAFT.keys():
        raise UsageError(
            f"there is no aircraft '{min(unknown)}'; choose from {', '.join(AIRCRAFT)}"
        )
    recordings = write_fleet(out, sorties, seed, aircraft)
    if form is Format.arinc717:
        recordings = as_raw_dumps(out, recordings)
    print(f"Wrote {counted(len(recordings), 'recording')} and labels.csv to {out}")
