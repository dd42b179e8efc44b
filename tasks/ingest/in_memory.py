"""`analyze`: one recording to DataFrames, with no server and no lake."""

import io
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

import flightlake.lake
from flightlake.errors import UsageError
from flightlake.lake.file_row import FileRow
from flightlake.lake.file_table import as_table
from flightlake.lake.model_store import Pins
from flightlake.lake.rows import from_rows
from flightlake.lake.schema import TABLES
from flightlake.models.devices import CPU, on_device
from flightlake.models.networks import Device
from flightlake.profile import Profile, profile_from_dict
from flightlake.storage.locations import Listed
from flightlake.tasks.analysis.pipeline import Tables
from flightlake.tasks.ingest.read_file import FileOutcome, read_file, read_stream
from flightlake.tasks.planning.files import find_jobs, is_folder, job_for
from flightlake.tasks.planning.profiles import Profiles

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)


def analyze(
    path: "str | Path | pd.DataFrame",
    profile: str | Path | Profile | Mapping[str, Any] | None = None,
    lake: str | Path | None = None,
    device: Device = None,
    layout: str | Path | None = None,
) -> "dict[str, pd.DataFrame]":
    """A file's or a DataFrame's tables by name, as the lake would hold them.

    `files` says how it fared. The models are the shipped ones, or those current in `lake`.
    """
    profile = profile_from_dict(profile) if isinstance(profile, Mapping) else profile
    pins = flightlake.lake.Lake(lake).models.pins() if lake else Pins({})
    if isinstance(path, str | Path):
        if is_folder(path):
            raise UsageError(f"{path} is a folder; analyze takes one file")
        # In a bucket, other objects may lie below an object's name. It is listed before them.
        job, stream = find_jobs([path], profile, layout)[0], None
    else:
        job = job_for(Listed("(a DataFrame)"), Profiles(profile or Profile(), layout))
        stream = io.BytesIO(_as_parquet(path))
    outcomes: list[FileOutcome[Tables]]
    with on_device(str(device or CPU)):
        if isinstance(job, FileRow):
            outcomes = [FileOutcome(job, [])]
        elif stream:
            outcomes = list(read_stream(job, stream, pins, dict))
        else:
            outcomes = list(read_file(job, pins, dict))
    for each in (each for each in outcomes if each.traceback):
        logger.error("%s met a bug:\n%s", each.row.path, each.traceback)
    parts = [
        {"files": as_table(each.row for each in outcomes)},
        *(tables for each in outcomes for tables in each.flights),
    ]
    return {
        name: pa.concat_tables(
            [from_rows(name, []), *(part[name] for part in parts if name in part)]
        ).to_pandas()
        for name in TABLES
    }


def _as_parquet(frame: "pd.DataFrame") -> bytes:
    """So that it meets the same reader as a file would. An index of times becomes a column."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise UsageError(f"analyze takes a path or a DataFrame, not a {type(frame).__name__}")
    if isinstance(frame.index, pd.TimedeltaIndex):
        frame = frame.set_axis(frame.index.total_seconds().rename("time_s"))
    if isinstance(frame.index, pd.DatetimeIndex) and frame.index.name is None:
        frame = frame.rename_axis("time")
    named = frame.index.name is not None and frame.index.name not in frame.columns
    try:
        return frame.reset_index(drop=not named).rename(columns=str).to_parquet(index=False)
    except (ValueError, pa.ArrowException) as error:
        raise UsageError(f"the DataFrame cannot be read as a table: {error}") from None
