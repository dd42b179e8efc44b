"""`flightlake export`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from flightlake.cli import options, printing
from flightlake.wording import counted


class Format(StrEnum):
    csv = "csv"
    parquet = "parquet"


def export(
    out: Annotated[
        Path, typer.Option(help="A .csv or .parquet file for all, or a folder for a file each.")
    ],
    maneuvers: Annotated[
        list[str] | None, typer.Argument(help="Maneuvers by name; by default all.")
    ] = None,
    sql: Annotated[
        str | None, typer.Option(help="Choose by a query that gives flight_id, start_s and end_s.")
    ] = None,
    form: Annotated[
        Format | None,
        typer.Option(
            "--format", case_sensitive=False, help="By default that of --out's ending, or csv."
        ),
    ] = None,
    include: Annotated[
        list[str] | None,
        typer.Option(help="Any of position, date, path and aircraft, between commas."),
    ] = None,
    margin: Annotated[float, typer.Option(help="Seconds to add before and after each.")] = 0,
    lake: options.LakeOption = options.DEFAULT_LAKE,
) -> None:
    """Write each maneuver's own signals, without position, date, path or aircraft."""
    from flightlake.lake import Lake
    from flightlake.lake.export import Export

    kinds = [kind.strip().lower() for each in include or () for kind in each.split(",")]
    chosen = Export(Lake(lake), *maneuvers or (), sql=sql, include=kinds, margin_s=margin)
    chosen.write(out, form)
    print(f"Wrote {counted(len(chosen), 'maneuver')} to {printing.printable(str(out))}")
