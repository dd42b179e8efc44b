"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_LAKE = "lake"
REJECTED_EXIT = 3

LakeOption = Annotated[str, typer.Option(help="The lake's folder, or its s3:// URL.")]
ProfileOption = Annotated[
    Path | None,
    typer.Option(help="A profile, in place of the nearest profile.toml."),
]
LayoutOption = Annotated[
    Path | None,
    typer.Option(
        help="An ARINC 717 layout (.toml, .vec or .prm), in place of the profile's.",
    ),
]
WorkersOption = Annotated[
    int | None,
    typer.Option(help="Local workers; by default as many as the work needs. 0 starts none."),
]
SchedulerOption = Annotated[
    str | None,
    typer.Option(help="A running Dask scheduler's address."),
]
DeviceOption = Annotated[
    str,
    typer.Option(help="Where the networks run: cpu, cuda, cuda:N, or auto for a card if any."),
]
TimeLimitOption = Annotated[
    float,
    typer.Option(
        help="Seconds without progress, plus one a megabyte, after which a file has hung.",
    ),
]
SettleOption = Annotated[
    float,
    typer.Option(help="Seconds that a file must stay unchanged before it is read."),
]
FleetOption = Annotated[str | None, typer.Option(help="Only this fleet; by default every one.")]
ByOption = Annotated[str | None, typer.Option(help="Who decides; by default the login name.")]
VerboseOption = Annotated[bool, typer.Option("--verbose", help="Print the run's log as it goes.")]
