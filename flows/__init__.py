"""Prefect flows that fan work out over Dask, one to a file. No other layer imports either.

Workers are separate processes, so a script calls these under `if __name__ == "__main__":`.
"""

from flightlake.flows.runtime.environment import NO_TELEMETRY, environment
from flightlake.imports import freezing_imports

# Prefect reads its settings as it is imported.
with environment(NO_TELEMETRY), freezing_imports():
    from flightlake.flows.backfill import backfill
    from flightlake.flows.evaluate import evaluate
    from flightlake.flows.nightly import nightly
    from flightlake.flows.process import process
    from flightlake.flows.runtime.recipients import notifying
    from flightlake.flows.schedule import schedule
    from flightlake.flows.search import search
    from flightlake.flows.train import train
    from flightlake.tasks.planning.dry_run import plan_backfill

__all__ = [
    "backfill",
    "evaluate",
    "nightly",
    "notifying",
    "plan_backfill",
    "process",
    "schedule",
    "search",
    "train",
]
