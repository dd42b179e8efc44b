"""Prefect flows that fan work out over Dask. No other layer imports either."""

from flightlake.flows.backfilling import backfill, plan_backfill
from flightlake.flows.processing import nightly, process
from flightlake.flows.scheduling import schedule
from flightlake.flows.training import evaluate, train

__all__ = ["backfill", "evaluate", "nightly", "plan_backfill", "process", "schedule", "train"]
