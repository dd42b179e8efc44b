"""Prefect flows that fan work out over Dask. No other layer imports either."""

from flightlake.flows.processing import process
from flightlake.flows.training import evaluate, train

__all__ = ["evaluate", "process", "train"]
