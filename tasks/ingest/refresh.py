"""A flight analysed again from the lake's own signals, or joined from its parts there."""

import errno

import pyarrow as pa

from flightlake.flight import Flight
from flightlake.lake.damage import parsing
from flightlake.lake.dates import month_of
from flightlake.lake.model_store import Pins
from flightlake.lake.rows import Row, from_parquet, with_utc_times
from flightlake.lake.store import Store, table_file
from flightlake.profile import stored_profile
from flightlake.tasks.analysis.model_set import load_models
from flightlake.tasks.analysis.pipeline import Tables, analyze_flight
from flightlake.tasks.context import Context
from flightlake.tasks.ingest.edited_rules import with_edited_rules
from flightlake.tasks.ingest.flight_row import signal_rows
from flightlake.tasks.ingest.join_parts import Part, join_parts
from flightlake.tasks.ingest.stored_flight import flight_from
from flightlake.tasks.ingest.stored_results import stored_results
from flightlake.tasks.planning.jobs import RefreshJob
from flightlake.versions import DECODER_VERSION


def refresh_flight(job: RefreshJob, store: Store, pins: Pins) -> Tables:
    return with_utc_times((_joined if job.later_parts else _refreshed)(job, store, pins))


def _joined(job: RefreshJob, store: Store, pins: Pins) -> Tables:
    parts = [
        Part(row, flight_from(row, _signals(store, row)), _read(store, "parameters", row))
        for row in (job.flight, *job.later_parts)
    ]
    whole = join_parts(parts)
    context = Context(whole.flight, whole.row, stored_profile(whole.row["profile"]))
    samples = {"signals": signal_rows(whole.flight, context), "parameters": whole.parameters}
    return _analysed(whole.row, whole.flight, context, whole.parameters, pins) | samples


def _refreshed(job: RefreshJob, store: Store, pins: Pins) -> Tables:
    row, profile = job.flight, stored_profile(job.flight["profile"])
    samples = _signals(store, row)
    parameters = _read(store, "parameters", row) if profile.keep_if_present else None
    flight = flight_from(row, samples)
    context = Context(flight, row, profile)
    stored = stored_results(store, row) if job.rules_only else None
    # If its approaches have been lost, the rules about them would silently find nothing.
    if stored is None or (row["landings"] and not stored["approaches"]):
        return _analysed(row, flight, context, parameters, pins)
    if row["decoder_version"] == DECODER_VERSION:  # Then they are the heights that it would find.
        context.height_ft = samples["height_ft"].to_numpy()
    return with_edited_rules(stored, flight, context, row, profile, parameters)


def _analysed(
    row: Row, flight: Flight, context: Context, parameters: pa.Table | None, pins: Pins
) -> Tables:
    profile, models = stored_profile(row["profile"]), load_models(pins, row["fleet"])
    return analyze_flight(flight, context, row, profile, models, parameters)


def _signals(store: Store, row: Row) -> pa.Table:
    if samples := _read(store, "signals", row):
        return samples
    raise FileNotFoundError(errno.ENOENT, "its signals are no longer in the lake")


def _read(store: Store, table: str, row: Row) -> pa.Table:
    data = store.read(name := table_file(table, month_of(row), row["flight_id"]))
    with parsing(store, name):
        return from_parquet(table, data)
