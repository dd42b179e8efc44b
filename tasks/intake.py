"""One file, from its bytes to its tables."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from flightlake.errors import EmptyRecordingError, NotARecordingError, RecordingError, UsageError
from flightlake.formats import Source, decode
from flightlake.lake import Lake
from flightlake.lake.model_store import Pins
from flightlake.lake.rows import Row, from_rows
from flightlake.lake.schema import TABLES
from flightlake.models.networks import Device
from flightlake.profile import Profile, load_profile
from flightlake.tasks.analysis import Tables, analyze_flight
from flightlake.tasks.cleaning import clean
from flightlake.tasks.files import Job, find_jobs, unreadable
from flightlake.tasks.pinned import load_models

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Outcome:
    row: Row
    flights: list[Tables]


def analyze_file(job: Job, pins: Pins, device: Device = None) -> Outcome:
    """Whatever the file holds, it ends as a row with a status."""
    if "status" in job.row:
        return Outcome(job.row, [])
    job = Job(job.path, job.profile, dict(job.row))
    try:
        source = Source.read(job.path, job.profile)
        job.row["hash"] = hashlib.sha256(source.data).hexdigest()
        recording = decode(source)
        job.row["format"] = recording.format
        models = load_models(pins, recording.fleet, device)
        flights = [analyze_flight(each, recording, job, models) for each in clean(recording)]
    except NotARecordingError as error:
        job = job.ended("ignored", str(error))
    except EmptyRecordingError as error:
        job = job.ended("ground_only", str(error))
    except RecordingError as error:
        job = job.ended("rejected", str(error))
    except OSError as error:
        job = job.ended("rejected", unreadable(error))
    except Exception as error:  # One file that trips a fault of ours must not stop the night's run.
        job = job.ended(
            "rejected", f"flightlake failed on this file; please report it: {error!r:.200}"
        )
    else:
        if flights:
            return Outcome(job.row | {"status": "processed"}, flights)
        job = job.ended("ground_only", "the aircraft never left the ground")
    return Outcome(job.row, [])


def analyze(
    path: str | Path,
    profile: str | Path | Profile | None = None,
    lake: str | Path | None = None,
    device: Device = None,
) -> "dict[str, pd.DataFrame]":
    """One file's tables by name, as the lake would hold them. `files` says how the file fared.

    The models are the shipped ones, or those current in `lake`. Nothing is written.
    """
    if Path(path).is_dir():
        raise UsageError(f"{path} is a folder; analyze takes one file")
    chosen = load_profile(Path(profile)) if isinstance(profile, str | Path) else profile
    pins = Lake(lake).models.pins() if lake else Pins({})
    outcome = analyze_file(find_jobs([Path(path)], chosen)[0], pins, device)
    parts = [{"files": from_rows("files", [outcome.row])}, *outcome.flights]
    return {
        name: pa.concat_tables(
            [from_rows(name, []), *(p[name] for p in parts if name in p)]
        ).to_pandas()
        for name in TABLES
    }
