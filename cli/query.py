"""`flightlake query`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from flightlake.cli import options
from flightlake.cli.results import FormatOption, OutOption, as_table, chosen_format, write_rows


def query(
    sql: Annotated[str, typer.Argument(help="DuckDB SQL over the tables by name.")],
    form: FormatOption = None,
    out: OutOption = None,
    lake: options.LakeOption = options.DEFAULT_LAKE,
) -> None:
    """Ask the lake a question in SQL."""
    from flightlake.lake import Lake

    form = chosen_format(form, out, lake)
    write_rows(partial(Lake(lake).run, sql), form, out)


def query_table(sql: str, lake: str | Path) -> str:
    from flightlake.lake import Lake

    return as_table(partial(Lake(lake).run, sql), None)
