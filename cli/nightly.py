"""`flightlake nightly` and `flightlake schedule`."""

from typing import TYPE_CHECKING, Annotated

import typer

from flightlake.cli import options, printing
from flightlake.cli.running import print_summary, showing
from flightlake.models.devices import CPU
from flightlake.settings import CRON, SETTLE_S, TIME_LIMIT_S

if TYPE_CHECKING:
    from flightlake.flows.schedule import Serving

InboxesArgument = Annotated[
    list[str] | None,
    typer.Argument(help="Folders or s3:// URLs; by default `inboxes` in flightlake.toml."),
]


def nightly(
    inboxes: InboxesArgument = None,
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
    """Process whatever is new or changed in the inboxes, once."""
    from flightlake import flows

    with showing("Processing", verbose):
        summary = flows.nightly(
            inboxes or (), lake, profile=profile, layout=layout, workers=workers,
            scheduler=scheduler, settle_s=settle, time_limit_s=time_limit, device=device,
        )  # fmt: skip
    print_summary(summary, lake)


def schedule(
    inboxes: InboxesArgument = None,
    cron: Annotated[str, typer.Option(help="When to run.")] = CRON,
    timezone: Annotated[str, typer.Option(help="The cron's, as America/Chicago.")] = "UTC",
    port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            help="Of the server started if Prefect has none set; by default 4200, if free.",
        ),
    ] = None,
    lake: options.LakeOption = options.DEFAULT_LAKE,
    profile: options.ProfileOption = None,
    layout: options.LayoutOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    device: options.DeviceOption = CPU,
    settle: options.SettleOption = SETTLE_S,
    time_limit: options.TimeLimitOption = TIME_LIMIT_S,
) -> None:
    """Serve `nightly` as a Prefect deployment, until stopped."""
    from flightlake import flows

    def announce(serving: "Serving") -> None:
        lines = {
            "Serving": f"nightly/{serving.deployment}, at {cron} in {timezone}",
            "Next run": f"{serving.next_run:%Y-%m-%d %H:%M %Z}",
            "Prefect UI": serving.ui,
        }
        if serving.secret_file:
            lines["Password"] = f"the text in {serving.secret_file}"
        print(printing.facts(lines), flush=True)

    flows.schedule(
        inboxes or (), lake, cron=cron, timezone=timezone, port=port, profile=profile,
        layout=layout, workers=workers, scheduler=scheduler, settle_s=settle,
        time_limit_s=time_limit, device=device, announce=announce,
    )  # fmt: skip
