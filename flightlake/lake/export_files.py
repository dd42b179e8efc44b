"""Where an export goes: one file, or a new folder of files."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flightlake.errors import UsageError
from flightlake.lake.destination import require_file, require_outside_tables, require_replaceable

_FORMS = ("csv", "parquet")


def is_one_file(out: Path) -> bool:
    return out.suffix[1:].lower() in _FORMS and not out.is_dir()


def prepare(out: Path, form: str | None, lake: str | Path) -> str:
    """Check the file, or make the folder. Returns the format."""
    ending = out.suffix[1:].lower()
    form = form or ("csv" if out.is_dir() or not ending else ending)
    if form not in _FORMS:
        raise UsageError(f"cannot write {out}: give a .csv or .parquet file, or a folder")
    if not out.parent.is_dir():
        raise UsageError(f"cannot write {out}: it must be in a folder that exists")
    if is_one_file(out):
        if ending != form:
            raise UsageError(f"cannot write {form} to {out}; give it the ending .{form}")
        require_file(out, lake)
        return form
    require_outside_tables(out)
    # Files left from an earlier export could hold what this one leaves out.
    if out.is_file() or any(out.glob("*")):
        raise UsageError(f"cannot write into {out}: it must be a new or empty folder")
    out.mkdir(exist_ok=True)
    return form


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A file to write, which then takes that place. A failure leaves an earlier file whole."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        yield (draft := Path(scratch, "draft"))
        require_replaceable(path, draft)
        draft.replace(path)
