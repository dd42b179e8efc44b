"""`flightlake remove`."""

from pathlib import Path
from typing import Annotated

import typer

from flightlake.cli import options, printing
from flightlake.lake.dates import day_of, month_of, months_around
from flightlake.wording import counted


def remove(
    names: Annotated[
        list[str],
        typer.Argument(help="Flight ids, or the files or folders that flights came from."),
    ],
    undo: Annotated[
        bool, typer.Option("--undo", help="Let removed flights back at the next run.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the flights.")] = False,
    lake: options.LakeOption = options.DEFAULT_LAKE,
) -> None:
    """Take flights out of every table, and keep them out."""
    from flightlake.lake import removal

    flights = (removal.let_back if undo else removal.remove)(names, lake, dry_run)
    if not (undo or dry_run):
        _update_proximity(
            lake, {near for each in flights for near in months_around(month_of(each))}
        )
    rows = [(each["flight_id"], day_of(each), each["aircraft"], each["path"]) for each in flights]
    print(printing.table(("flight", "date", "aircraft", "path"), rows) + "\n")
    count = counted(len(flights), "flight")
    if dry_run:
        print(f"Would {'let back' if undo else 'remove'} {count}.")
    elif undo:
        print(f"{count} may come back: `flightlake backfill` reads the files that are still there.")
    else:
        print(f"Removed {count}. The source files are untouched.")


def _update_proximity(lake: str | Path, months: set[str]) -> None:
    """A flight that met a removed one may have met a second recorder in that aircraft too."""
    from flightlake.lake.commit import open_writer
    from flightlake.tasks.fleet.proximity import find_proximity

    with open_writer(lake) as writer:
        find_proximity(writer, months)
