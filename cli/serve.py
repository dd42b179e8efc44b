"""`flightlake serve`."""

from contextlib import suppress
from typing import Annotated

import typer

from flightlake.cli import options


def serve(
    lake: options.LakeOption = options.DEFAULT_LAKE,
    # Not `port`, which is the setting for the port of `schedule`.
    page_port: Annotated[
        int, typer.Option("--port", min=0, max=65535, help="The port; 0 takes any free one.")
    ] = 4280,
    by: options.ByOption = None,
) -> None:
    """Serve the lake's pages on this computer, to read, correct and sign off."""
    from flightlake.tasks.pages.server import Server

    server = Server(lake, page_port, by)
    print(f"Open {server.url}\nCtrl-C stops the server.", flush=True)
    with suppress(KeyboardInterrupt):
        server.run()
