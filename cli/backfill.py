"""`flightlake backfill`."""

from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flightlake.cli import options, printing
from flightlake.cli.running import print_summary, showing
from flightlake.models.devices import CPU
from flightlake.settings import SETTLE_S, TIME_LIMIT_S
from flightlake.wording import by_reason, counted, grouped

if TYPE_CHECKING:
    from flightlake.tasks.planning.dry_run import BackfillPlan


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"'{text}' is not a date written as 2024-05-31") from None


def backfill(
    context: typer.Context,
    archive: Annotated[
        list[str] | None, typer.Argument(help="Folders, archives or s3:// URLs to ingest.")
    ] = None,
    first: Annotated[
        date | None,
        typer.Option("--from", parser=_day, metavar="DATE", help="The first UTC date flown."),
    ] = None,
    last: Annotated[
        date | None, typer.Option("--to", parser=_day, metavar="DATE", help="The last, included.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what it would do.")] = False,
    lake: options.LakeOption = options.DEFAULT_LAKE,
    profile: options.ProfileOption = None,
    layout: options.LayoutOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    device: options.DeviceOption = CPU,
    settle: options.SettleOption = SETTLE_S,
    time_limit: options.TimeLimitOption = TIME_LIMIT_S,
    verbose: options.VerboseOption = False,
) -> None:
    """Ingest history, and refresh results made by older models or settings."""
    asked: dict[str, Any] = {"first": first, "last": last}
    for name, path in {"profile": profile, "layout": layout}.items():
        # A standing default is for new files, and must not be forced on the lake's other fleets.
        typed = getattr(context.get_parameter_source(name), "name", "") == "COMMANDLINE"
        asked[name] = path if archive or typed else None
    if dry_run:
        from flightlake.tasks.planning.dry_run import plan_backfill

        _print_plan(plan_backfill(archive or (), lake, **asked))
        return
    from flightlake import flows

    with showing("Backfilling", verbose):
        summary = flows.backfill(
            archive or (), lake, **asked, workers=workers, scheduler=scheduler, settle_s=settle,
            time_limit_s=time_limit, device=device,
        )  # fmt: skip
    print_summary(summary, lake)


def _print_plan(plan: "BackfillPlan") -> None:
    from flightlake.lake.summary import needing_source

    lines = [
        *_by_reason("Would read", "file", plan.read),
        *_by_reason("Would refresh from the lake's own signals", "flight", plan.refresh),
        *_by_reason("Would leave", "file", plan.deferred),
    ] or ["There is nothing to read or refresh."]
    if plan.need_source:
        lines.append(f"Cannot wholly refresh {needing_source(plan.need_source)}")
    if plan.unchanged:
        lines.append(f"Would skip {counted(plan.unchanged, 'unchanged file')}")
    print(*map(printing.printable, lines), sep="\n")


def _by_reason(verb: str, noun: str, reasons: Mapping[str, str]) -> list[str]:
    names = by_reason(reasons)
    return [
        f"{verb} {counted(len(each), noun)} ({why}): {grouped(each)}" for why, each in names.items()
    ]
