"""`flightlake process`."""

from typing import Annotated

import typer

from flightlake.cli import options
from flightlake.cli.running import print_summary, showing
from flightlake.models.devices import CPU
from flightlake.settings import TIME_LIMIT_S


def process(
    paths: Annotated[
        list[str], typer.Argument(help="Recordings, archives, folders or s3:// URLs.")
    ],
    lake: options.LakeOption = options.DEFAULT_LAKE,
    profile: options.ProfileOption = None,
    layout: options.LayoutOption = None,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    device: options.DeviceOption = CPU,
    time_limit: options.TimeLimitOption = TIME_LIMIT_S,
    verbose: options.VerboseOption = False,
) -> None:
    """Put new and changed recordings into the lake."""
    from flightlake import flows

    with showing("Processing", verbose):
        summary = flows.process(
            paths, lake, profile, workers, scheduler, layout=layout, time_limit_s=time_limit,
            device=device,
        )  # fmt: skip
    print_summary(summary, lake)
