"""`flightlake process`."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flightlake.cli import options, printing
from flightlake.wording import counted

if TYPE_CHECKING:
    from flightlake.lake.summary import Summary

_MOST_REASONS = 20


def process(
    paths: Annotated[list[Path], typer.Argument(help="Recordings, archives or folders.")],
    lake: options.LakeOption = options.DEFAULT_LAKE,
    profile: options.ProfileOption = None,
    layout: options.LayoutOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
) -> None:
    """Put new and changed recordings into the lake."""
    if process_and_print(paths, lake, profile, workers, scheduler, layout).rejected:
        raise typer.Exit(options.REJECTED_EXIT)


def process_and_print(
    paths: Sequence[Path],
    lake: Path,
    profile: Path | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    layout: Path | None = None,
) -> "Summary":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from flightlake import flows

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Processing", total=None)

        def show(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total)

        summary = flows.process(paths, lake, profile, workers, scheduler, show, layout)
    _print_summary(summary, lake)
    return summary


def _print_summary(summary: "Summary", lake: Path) -> None:
    unchanged = (
        f" ({summary.unchanged:,} unchanged since an earlier run)" if summary.unchanged else ""
    )
    alerts = counted(summary.alerts, "alert")
    lines = {
        "Files": printing.counts(summary.files) + unchanged,
        "Flights": f"{summary.flights:,}, with {summary.airborne_s / 3600:,.1f} hours in the air",
        "Maneuvers": printing.counts(summary.maneuvers),
        "Abnormal": f"{printing.duration(summary.abnormal_s)}, {alerts}",
        "Lake": str(lake),
    }
    print(printing.facts(lines))
    by_reason = defaultdict(list)
    for path, reason in summary.rejected.items():
        by_reason[reason].append(path)
    for reason, (first, *others) in list(by_reason.items())[:_MOST_REASONS]:
        more = f" and {len(others):,} more" if others else ""
        print(printing.printable(f"Rejected {first}{more}: {reason}"))
    if len(by_reason) > _MOST_REASONS:
        print("The files table has the other rejections.")
