"""A flight analysed again from the lake's own signals, or joined from its parts there."""

import errno

from flightlake.lake.dates import month_of
from flightlake.lake.model_store import Pins
from flightlake.lake.rows import Row, from_parquet, with_utc_times
from flightlake.lake.store import Store, table_file
from flightlake.profile import stored_profile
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
    joining = bool(job.later_parts)
    parts = [_stored(store, row, joining) for row in (job.flight, *job.later_parts)]
    whole = join_parts(parts) if joining else parts[0]
    row, flight, parameters = whole.row, whole.flight, whole.parameters
    profile = stored_profile(row["profile"])
    context = find_context(flight, row, profile, profile.strips)
    if job.causes == (RULES,):
        stored = stored_results(store, row)
        tables = with_edited_rules(stored, flight, context, row, profile, parameters)
    else:
        models = load_models(pins, row["fleet"])
        tables = analyze_flight(flight, context, row, profile, models, parameters)
    if joining:
        tables |= {"signals": signal_rows(flight, context), "parameters": parameters}
    return with_utc_times(tables)


def _read(store: Store, table: str, row: Row) -> bytes | None:
    return store.read(table_file(table, month_of(row), row["flight_id"]))


def _stored(store: Store, row: Row, joining: bool) -> Part:
    """Its parameters are read only to be joined, or if a rule names one."""
    if (signals := _read(store, "signals", row)) is None:
        raise FileNotFoundError(errno.ENOENT, "its signals are no longer in the lake")
    needed = joining or stored_profile(row["profile"]).keep_if_present
    parameters = from_parquet("parameters", _read(store, "parameters", row) if needed else None)
    return Part(row, flight_from(row, from_parquet("signals", signals)), parameters)
