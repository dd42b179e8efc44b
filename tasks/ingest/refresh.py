"""A flight analysed again from the lake's own signals, or joined from its parts there."""

import errno

import pyarrow as pa

from flightlake.flight import Flight
from flightlake.lake.dates import month_of
from flightlake.lake.model_store import Pins
from flightlake.lake.rows import Row, from_parquet, with_utc_times
from flightlake.lake.store import Store, table_file
from flightlake.profile import Profile
from flightlake.tasks.analysis.model_set import load_models
from flightlake.tasks.analysis.pipeline import Tables, analyze_flight
from flightlake.tasks.context import find_context
from flightlake.tasks.ingest.edited_rules import with_edited_rules
from flightlake.tasks.ingest.flight_row import signal_rows
from flightlake.tasks.ingest.join_parts import Part, join_parts
from flightlake.tasks.ingest.stored_flight import flight_from
from flightlake.tasks.ingest.stored_results import stored_results
from flightlake.tasks.planning.jobs import RefreshJob
from flightlake.tasks.planning.staleness import RULES


def refresh_flight(job: RefreshJob, store: Store, pins: Pins) -> Tables:
    if job.later_parts:
        parts = [_part(store, row) for row in (job.flight, *job.later_parts)]
        joined = join_parts(parts)
        row, flight = joined.row, joined.flight
    else:
        row, flight = job.flight, _stored(store, job.flight)
    profile = Profile.model_validate_json(row["profile"])
    context = find_context(flight, row, profile, profile.strips)
    parameters = joined.parameters if job.later_parts else _parameters(store, row, profile)
    if job.causes == (RULES,):
        stored = stored_results(store, row)
        tables = with_edited_rules(stored, flight, context, row, profile, parameters)
        tables |= {n: from_parquet(n, _read(store, n, row)) for n in ("features", "forecasts")}
    else:
        models = load_models(pins, row["fleet"])
        tables = analyze_flight(flight, context, row, profile, models, parameters)
    if job.later_parts:
        tables |= {"signals": signal_rows(flight, context), "parameters": parameters}
    return with_utc_times(tables)


def _read(store: Store, table: str, row: Row) -> bytes | None:
    return store.read(table_file(table, month_of(row), row["flight_id"]))


def _stored(store: Store, row: Row) -> Flight:
    if (data := _read(store, "signals", row)) is None:
        raise FileNotFoundError(errno.ENOENT, "its signals are no longer in the lake")
    return flight_from(row, from_parquet("signals", data))


def _parameters(store: Store, row: Row, profile: Profile) -> pa.Table | None:
    """Read only if a rule names one."""
    if not profile.keep_if_present:
        return None
    return from_parquet("parameters", _read(store, "parameters", row))


def _part(store: Store, row: Row) -> Part:
    return Part(
        row, _stored(store, row), from_parquet("parameters", _read(store, "parameters", row))
    )
