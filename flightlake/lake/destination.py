"""Where a command may write its result: over no recording, and into no lake's tables."""

from pathlib import Path

from flightlake.errors import NotARecordingError, RecordingError, UsageError
from flightlake.lake.reader import Lake
from flightlake.lake.schema import TABLES
from flightlake.lake.store import Store
from flightlake.storage.locations import LAKE_MARKER, absolute, shown

_IS_A_RECORDING = (
    "select 1 from files where path in (?, ?) and (format is not null or status != 'ignored')"
)
# Only flightlake's own results have one of these columns.
_RESULT_COLUMNS = {"flight_id", "flight_number", "parameter"}
_HEADER_BYTES, _FEWEST_ROWS = 2**16, 60


def require_file(out: Path, lake: str | Path) -> None:
    """Before any work is spent on what is to go there."""
    if out.is_dir() or not out.parent.is_dir():
        raise UsageError(f"cannot write {out}: it must be a file in a folder that exists")
    require_outside_tables(out)
    if out.is_file() and Store(lake).exists():
        paths = [shown(absolute(out)), shown(str(out.resolve()))]
        if Lake(lake).tuples(_IS_A_RECORDING, paths):
            raise UsageError(f"cannot write {out}: it is a recording; give --out another name")


def require_page(out: Path, lake: str | Path) -> None:
    require_file(out, lake)
    if out.is_file():
        with out.open("rb") as file:
            start = file.read(20).lower()
        if start and not start.startswith((b"<!doctype html", b"<html")):
            raise UsageError(f"cannot write {out}: it is not a page; give --out another name")


def require_outside_tables(out: Path) -> None:
    for each in (out.resolve(), *out.resolve().parents):
        ours = each.name in TABLES or each.name.startswith("_")
        if ours and (each.parent / LAKE_MARKER).exists():
            raise UsageError(f"cannot write {out}: it is part of the lake {each.parent}")


def require_replaceable(out: Path, result: Path) -> None:
    """The file that `result` is to replace may be a recording that no lake has seen."""
    if not out.is_file():
        return
    columns = _columns(out)
    if columns != _columns(result) and not _is_a_result(out, columns) and _may_be_a_recording(out):
        raise UsageError(
            f"cannot write {out}: it may be a recording; delete it, or give --out another name"
        )


def _columns(file: Path) -> list[str]:
    with file.open("rb") as stream:
        header = stream.readline(_HEADER_BYTES)
    if not header.startswith(b"PAR1"):
        return header.decode(errors="replace").replace('"', "").strip().split(",")
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return pq.read_schema(file).names
    except (pa.ArrowException, OSError):
        return []


def _is_a_result(file: Path, columns: list[str]) -> bool:
    with file.open("rb") as stream:
        first, second = (stream.readline(_HEADER_BYTES).strip() for _ in range(2))
    json_rows, ruled_table = first == b"[" and second[:1] in b"{]", set(second) <= set(b"- ")
    return json_rows or (ruled_table and bool(second)) or not _RESULT_COLUMNS.isdisjoint(columns)


def _may_be_a_recording(file: Path) -> bool:
    """By the readers' own judgement. What they reject may only need a profile."""
    from flightlake.formats import Source, recordings
    from flightlake.profile import Profile

    with file.open("rb") as stream:
        try:
            next(recordings(Source(file.name, stream, Profile())), None)
        except NotARecordingError:
            return False
        except RecordingError:
            return not _is_short_table(file)
    return True


def _is_short_table(file: Path) -> bool:
    """Too few rows to hold a flight, as the answers to most questions are."""
    if file.stat().st_size > _HEADER_BYTES:
        return False
    data = file.read_bytes()
    if data.startswith(b"PAR1") and _columns(file):
        import pyarrow.parquet as pq

        return bool(pq.read_metadata(file).num_rows < _FEWEST_ROWS)
    return b"\0" not in data and data.count(b"\n") < _FEWEST_ROWS and file.suffix.lower() == ".csv"
