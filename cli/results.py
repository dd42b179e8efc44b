"""Writing the rows that `query` and `search` give, to a file or the terminal."""

import shutil
import sys
import tempfile
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from flightlake.cli import printing
from flightlake.errors import UsageError

_MOST_ROWS = 1000
# It hands a DuckDB result to the given function, and returns what that does.
Run = Callable[[Callable[[Any], Any]], Any]


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    parquet = "parquet"


FormatOption = Annotated[
    Format | None,
    typer.Option(
        "--format", case_sensitive=False, help="By default that of --out's ending, or table."
    ),
]
OutOption = Annotated[Path | None, typer.Option(help="Write to this file.")]


def chosen_format(form: Format | None, out: Path | None, lake: str | Path) -> Format:
    """Raises `UsageError` if the result could not be written that way."""
    from flightlake.lake.destination import require_file

    form = form or Format.__members__.get(out.suffix[1:].lower() if out else "", Format.table)
    if form is Format.parquet and out is None:
        raise UsageError("Parquet needs a file; add --out result.parquet")
    if out:
        require_file(out, lake)
    return form


def write_rows(run: Run, form: Format, out: Path | None) -> None:
    """To `out`, or else to the terminal."""
    from flightlake.lake.destination import require_replaceable
    from flightlake.lake.output import write_result

    # Into a scratch file first, so that a failed query leaves an earlier result whole.
    with tempfile.TemporaryDirectory() as scratch:
        result = Path(scratch, "result")
        if form is Format.table:
            result.write_text(as_table(run, None if out else _MOST_ROWS) + "\n", "utf-8")
        else:
            run(lambda rows: write_result(rows, form.value, result))
        if out:
            require_replaceable(out, result)
        with result.open("rb") as source:
            if out:
                with out.open("wb") as target:
                    shutil.copyfileobj(source, target)
            else:
                shutil.copyfileobj(source, sys.stdout.buffer)


def as_table(run: Run, most: int | None) -> str:
    from flightlake.lake.output import shown_rows

    header, rows = run(lambda result: shown_rows(result, most and most + 1))
    cut = (
        f"\nOnly the first {most:,} rows are shown; --format csv gives all."
        if most and len(rows) > most
        else ""
    )
    return printing.table(header, rows[:most]) + cut
