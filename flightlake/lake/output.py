"""A query's result as a file, or as text for a terminal."""

import re
from pathlib import Path

import duckdb

from flightlake.lake.views import identifier, literal

# What makes a spreadsheet run a cell instead of showing it. Some trim spaces first, and some
# take the full-width signs for the plain ones.
_FORMULA = "^( *[=+\\-@\t\r\n\uff1d\uff0b\uff0d\uff20])"
# The types whose text is the user's own.
_TEXT_TYPES = ("varchar", "enum", "blob", "union", "variant")


def write_result(result: duckdb.DuckDBPyRelation, form: str, path: Path) -> None:
    """Write `csv`, `json` or `parquet`."""
    if form == "csv":
        result = result.project(
            ", ".join(
                f"{_as_text(n) if kind.id in _TEXT_TYPES else f'#{n}'} as {identifier(inert(name))}"
                for n, (name, kind) in enumerate(zip(result.columns, result.types, strict=True), 1)
            )
        )
    options = {"csv": "csv, header", "json": "json, array true", "parquet": "parquet"}[form]
    result.query("result", f"copy result to {literal(str(path))} (format {options})")


def _as_text(column: int) -> str:
    return rf"regexp_replace(#{column}::varchar, {literal(_FORMULA)}, '''\1')"


def inert(text: str) -> str:
    """The text as a CSV cell that a spreadsheet will not run."""
    return re.sub(_FORMULA, r"'\1", text)


def shown_rows(
    result: duckdb.DuckDBPyRelation, most: int | None
) -> tuple[list[str], list[tuple[object, ...]]]:
    """The column names and up to `most` rows: numbers as numbers, and the rest as text."""
    numeric = {"float", "double", "decimal", "tinyint", "smallint", "integer", "bigint", "hugeint"}
    cells = (
        f"#{n}" if kind.id in numeric else f"#{n}::varchar"
        for n, kind in enumerate(result.types, 1)
    )
    shown = result.project(", ".join(cells))
    return result.columns, (shown.limit(most) if most else shown).fetchall()
