"""One file, from its bytes to its tables."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from flightlake.errors import EmptyRecordingError, NotARecordingError, RecordingError, UsageError
from flightlake.flight import Flight
from flightlake.formats import Source, decode
from flightlake.lake.rows import Row, from_columns, from_rows
from flightlake.lake.schema import TABLES
from flightlake.models.networks import Device
from flightlake.profile import Profile, load_profile
from flightlake.recording import Recording
from flightlake.tasks.cleaning import clean
from flightlake.tasks.denoise import denoise
from flightlake.tasks.events import find_events
from flightlake.tasks.features import window_features
from flightlake.tasks.files import Job, find_jobs, unreadable
from flightlake.tasks.flight_row import flight_row, signal_columns
from flightlake.tasks.maneuvers import can_find_maneuvers, find_maneuvers, measured
from flightlake.tasks.phases import NOT_ASSESSABLE, PHASES_IN_AIR, find_phases
from flightlake.tasks.pinned import Models, load_models
from flightlake.tasks.states import find_states, with_alerts

if TYPE_CHECKING:
    import pandas as pd

Tables = dict[str, pa.Table]


@dataclass(frozen=True)
class Outcome:
    row: Row
    flights: list[Tables]


def analyze_flight(flight: Flight, recording: Recording, job: Job, models: Models) -> Tables:
    smooth = denoise(flight.signals)
    phases = find_phases(smooth, flight.airborne, models.phases)
    events = find_events(flight)
    maneuvers = find_maneuvers(flight, smooth, recording.category, models.maneuvers)
    windows = window_features(smooth, flight.airborne)
    states = find_states(flight, windows, recording.category, models.states)
    states = with_alerts(states, maneuvers, flight, job.profile)

    checks = {
        "phases": any(each.label in PHASES_IN_AIR for each in phases),
        "maneuvers": can_find_maneuvers(smooth),
        "states": any(each["state"] != NOT_ASSESSABLE for each in states),
    }
    phase_rows = [{"phase": p.label, "start_s": p.start_s, "end_s": p.end_s} for p in phases]
    maneuver_rows = [measured(each, flight.signals) for each in maneuvers]
    row = flight_row(flight, recording, checks)
    key = {"flight_id": flight.flight_id}
    return {
        "flights": from_rows(
            "flights", [row], **key, path=job.row["path"], file_hash=job.row["hash"]
        ),
        "phases": from_rows("phases", phase_rows, **key, model_version=models.phases.version),
        "events": from_rows("events", events, **key),
        "maneuvers": from_rows(
            "maneuvers", maneuver_rows, **key, model_version=models.maneuvers.version
        ),
        "states": from_rows("states", states, **key, model_version=models.states.version),
        "features": from_columns("features", windows.columns(), **key),
        "signals": from_columns("signals", signal_columns(flight), **key),
    }


def analyze_file(job: Job, models: Models) -> Outcome:
    """Whatever the file holds, it ends as a row with a status."""
    if "status" in job.row:
        return Outcome(job.row, [])
    job = Job(job.path, job.profile, dict(job.row))
    try:
        source = Source.read(job.path, job.profile)
        job.row["hash"] = hashlib.sha256(source.data).hexdigest()
        recording = decode(source)
        job.row["format"] = recording.format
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
    path: str | Path, profile: str | Path | Profile | None = None, device: Device = None
) -> "dict[str, pd.DataFrame]":
    """One file's tables by name, as the lake would hold them. `files` says how the file fared."""
    if Path(path).is_dir():
        raise UsageError(f"{path} is a folder; analyze takes one file")
    chosen = load_profile(Path(profile)) if isinstance(profile, str | Path) else profile
    outcome = analyze_file(find_jobs([Path(path)], chosen)[0], load_models(device=device))
    parts = [{"files": from_rows("files", [outcome.row])}, *outcome.flights]
    return {
        name: pa.concat_tables(
            [from_rows(name, []), *(p[name] for p in parts if name in p)]
        ).to_pandas()
        for name in TABLES
    }
