"""Prefect flows that fan work out over Dask. No other layer imports either."""

from flightlake.flows.processing import process

__all__ = ["process"]
