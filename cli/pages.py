"""`flightlake report` and `flightlake review`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from flightlake.cli import options, printing
from flightlake.cli.decisions import print_decisions
from flightlake.errors import UsageError

OutOption = Annotated[Path, typer.Option(help="The HTML file to write.")]


def report(
    flight_id: Annotated[
        str | None, typer.Argument(help="The flight to debrief. Without it, the fleet's page.")
    ] = None,
    out: OutOption = Path("report.html"),
    fleet: options.FleetOption = None,
    month: Annotated[
        str | None, typer.Option(help="The safety report of this month, as 2026-05.")
    ] = None,
    lake: options.LakeOption = options.DEFAULT_LAKE,
) -> None:
    """Write a flight's debrief, the fleet's page, or a month's safety report."""
    from flightlake.tasks import pages

    if flight_id is None:
        _write(out, lake, lambda: pages.fleet_report(lake, fleet=fleet, month=month))
    elif fleet is None and month is None:
        _write(out, lake, lambda: pages.flight_report(flight_id, lake))
    else:
        raise UsageError("give a flight, or --fleet and --month, not both")


def review(
    out: OutOption = Path("review.html"),
    labels: Annotated[
        Path | None, typer.Option(help="Labels not yet applied, to skip and to save again.")
    ] = None,
    fleet: options.FleetOption = None,
    flight: Annotated[
        list[str] | None, typer.Option(help="Only this flight; repeat it for more.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, help="How many candidates to offer.")] = 50,
    search: Annotated[
        int, typer.Option(min=0, help="How many flights to search for near misses.")
    ] = 20,
    apply: Annotated[
        Path | None, typer.Option(help="Store this labels file as decisions, and write no page.")
    ] = None,
    lake: options.LakeOption = options.DEFAULT_LAKE,
) -> None:
    """Write a page on which to confirm or correct maneuvers, or store what it saved."""
    if apply:
        from flightlake.tasks.decisions import Decider

        print_decisions(Decider(lake).apply_labels(apply))
        return
    from flightlake.tasks import pages

    def page() -> str:
        with printing.spinner("Choosing candidates"):
            return pages.review(
                lake, fleet=fleet, flights=flight or (), labels=labels, count=count, search=search
            )

    _write(out, lake, page)


def _write(out: Path, lake: str | Path, page: Callable[[], str]) -> None:
    from flightlake.lake.destination import require_page

    require_page(out, lake)
    out.write_text(page(), encoding="utf-8")
    print(f"Wrote {printing.printable(str(out))}; open it in a browser")
