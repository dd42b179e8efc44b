"""`flightlake search`."""

import sys
from typing import Annotated

import typer

from flightlake.cli import options, printing
from flightlake.cli.results import FormatOption, OutOption, chosen_format, write_rows
from flightlake.models.devices import CPU
from flightlake.wording import counted


def search(
    flight_id: Annotated[str, typer.Argument(help="The flight that holds the example.")],
    start_s: Annotated[
        float, typer.Option("--from", help="Where the example starts, in the flight's seconds.")
    ],
    end_s: Annotated[float, typer.Option("--to", help="Where it ends.")],
    top: Annotated[int, typer.Option(help="How many stretches to give.")] = 10,
    fleet: options.FleetOption = None,
    encoded: Annotated[
        bool, typer.Option("--encoded", help="Compare the autoencoder's series, as the paper does.")
    ] = False,
    form: FormatOption = None,
    out: OutOption = None,
    lake: options.LakeOption = options.DEFAULT_LAKE,
    workers: options.WorkersOption = None,
    scheduler: options.SchedulerOption = None,
    device: options.DeviceOption = CPU,
) -> None:
    """Find the stretches of the lake that are most like a given one."""
    form = chosen_format(form, out, lake)
    from flightlake import flows

    with printing.spinner("Searching"):
        result = flows.search(
            flight_id, start_s, end_s, lake, top=top, fleet=fleet, encoded=encoded,
            workers=workers, scheduler=scheduler, device=device,
        )  # fmt: skip
    write_rows(lambda fetch: fetch(result.as_relation()), form, out)
    if result.not_assessable:
        skipped = counted(result.not_assessable, "flight")
        print(f"Not searched, for lack of attitude or altitude: {skipped}.", file=sys.stderr)
