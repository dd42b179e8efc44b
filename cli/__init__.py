"""The `flightlake` command. Each command imports its work only when it runs."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from flightlake.cli.backfill import backfill
from flightlake.cli.decisions import dismiss, undo
from flightlake.cli.decode import decode
from flightlake.cli.demo import demo
from flightlake.cli.export import export
from flightlake.cli.inspect import inspect
from flightlake.cli.models import models
from flightlake.cli.nightly import nightly, schedule
from flightlake.cli.pages import report, review
from flightlake.cli.printing import printable
from flightlake.cli.process import process
from flightlake.cli.query import query
from flightlake.cli.remove import remove
from flightlake.cli.rules import rules
from flightlake.cli.search import search
from flightlake.cli.serve import serve
from flightlake.cli.simulate import simulate
from flightlake.cli.status import status
from flightlake.cli.training import evaluate, train
from flightlake.errors import FlightlakeError, UsageError
from flightlake.settings import load_settings

app = typer.Typer(
    add_completion=False,
    epilog="Options take their defaults from FLIGHTLAKE_* variables, then from ./flightlake.toml.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_COMMANDS = (
    *(demo, process, nightly, schedule, backfill, status, remove, rules, serve, dismiss, undo),
    *(query, search, report, review, export, inspect, decode, train, evaluate, models, simulate),
)
for command in _COMMANDS:
    app.command()(command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"flightlake {version('flightlake')}")
        raise typer.Exit


@app.callback()
def _start(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Flight-recorder files in, a Parquet lake of maneuvers, phases and flight states out."""
    settings = load_settings(Path())
    context.default_map = {command.__name__: settings for command in _COMMANDS}


def main() -> None:
    try:
        app()
    except BrokenPipeError:
        os._exit(0)  # The reader, such as `head`, has all that it wanted.
    except (FlightlakeError, OSError) as error:
        print(f"flightlake: {printable(str(error))}", file=sys.stderr)
        for detail in getattr(error, "details", ()):
            print(f"  {printable(detail)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
