"""The migration from lake format 1. It needs no source file, and can be stopped at any step."""

import logging
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import PurePath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from flightlake.errors import RunError
from flightlake.lake import format1, rows
from flightlake.lake.dates import UNDATED_MONTH
from flightlake.lake.decisions.format1_labels import decide_trained_labels
from flightlake.lake.decisions.overlay import Overlay
from flightlake.lake.model_store import ModelStore
from flightlake.lake.schema import FORMAT_VERSION, TABLES
from flightlake.lake.store import Store, marker, table_file
from flightlake.lake.tables import Tables
from flightlake.storage.locations import LAKE_MARKER

logger = logging.getLogger(__name__)

# Files of single flights are rewritten this many to a commit, which bounds the spare disk needed.
_FILES_A_COMMIT = 200


def upgrade(store: Store) -> None:
    """Bring the lake to today's format, unless it is there already."""
    if not store.is_outdated():
        return
    with store.locked(), store.staging() as folder:
        if not store.is_outdated():  # Another process did it while this one waited for the lock.
            return
        notice = {"always_shown": True}
        logger.warning("Upgrading %s to lake format %d", store.root, FORMAT_VERSION, extra=notice)
        # From here on an older flightlake refuses the lake, and a newer one carries on with this.
        begun = {LAKE_MARKER: store.stage(folder, marker(upgrading_from=1))}
        store.publish(begun, [format1.GENERATION_FILE])
        store.sweep()
        zero_times = _zero_times(store)
        by_flight = _files(store, ["flight"])
        while batch := dict(islice(by_flight, _FILES_A_COMMIT)):
            ids = [PurePath(name).stem for name in batch]
            theirs = zero_times.filter(rows.among(zero_times, "flight_id", ids))
            _rewrite(store, folder, batch, theirs, {})
        missing = {
            table_file(name): rows.to_parquet(rows.from_rows(name, []))
            for name in TABLES
            if not store.has_table(name)
        }
        others = dict(_files(store, ["month", "whole"]))
        _rewrite(store, folder, others, zero_times, missing)
        overlay = Overlay(tables := Tables(store, folder))
        decide_trained_labels(overlay, ModelStore(store.root))
        tables.replace(overlay.over(), {LAKE_MARKER: marker()})


def _files(store: Store, layouts: list[str]) -> Iterator[tuple[str, str]]:
    """The name and the table of each file in tables of these layouts."""
    for table in (each for each in TABLES.values() if each.layout in layouts):
        months = [f"{table.name}/month={month}" for month in store.months(table.name)]
        for folder in [table.name] if table.layout == "whole" else months:
            yield from ((name, table.name) for name in store.names(folder, "[!.]*.parquet"))


def _zero_times(store: Store) -> pa.Table:
    files = (name for name, table in _files(store, ["month"]) if table == "flights")
    return pa.concat_tables(rows.zero_times(_read(store, name)) for name in files)


def _rewrite(
    store: Store,
    folder: str,
    files: Mapping[str, str],
    zero_times: pa.Table,
    others: Mapping[str, Any],
) -> None:
    """One commit: these files in today's form, and `others` as they are given."""
    moves, renamed = {}, []
    for name, table in files.items():
        old = _read(store, name)
        new_name = name.replace(f"/month={format1.UNDATED_MONTH}/", f"/month={UNDATED_MONTH}/")
        if new_name == name and old.schema.equals(rows.arrow_schema(table)):
            continue
        new = rows.with_utc_time(table, rows.from_format1(table, old), zero_times)
        moves[new_name] = store.stage(folder, rows.to_parquet(new))
        renamed += [name] * (new_name != name)
    moves |= store.stage_all(folder, others.items())
    if moves:
        store.publish(moves, renamed)


def _read(store: Store, name: str) -> pa.Table:
    try:
        return pq.ParquetFile(pa.BufferReader(store.read(name) or b"")).read()
    except (pa.ArrowException, OSError):
        raise RunError(
            f"the lake cannot be upgraded: {store.root / name} is damaged; restore or delete it"
        ) from None
