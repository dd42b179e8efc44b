"""The `evaluate` flow."""

from collections.abc import Sequence
from pathlib import Path

from flightlake.errors import UsageError
from flightlake.flows import training_steps as steps
from flightlake.flows.runtime.lake_flow import lake_flow
from flightlake.flows.runtime.options import RunOptions
from flightlake.flows.runtime.workers import Needs, start_workers
from flightlake.lake.store import Store
from flightlake.models.devices import AUTO
from flightlake.tasks.planning.training import plan_scoring
from flightlake.tasks.training.request import Request
from flightlake.tasks.training.scores import Evaluation


@lake_flow
def evaluate(
    task: str,
    labels: str | Path | None = None,
    lake: str | Path = "lake",
    *,
    fleet: str | None = None,
    complete: bool = False,
    sorties: int = 24,
    target: str = "flight_path_deg",
    methods: Sequence[str] = (),
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str = AUTO,
) -> list[Evaluation]:
    """Score the current model beside its baselines: on `labels`, or else on simulated sorties."""
    options, store = RunOptions(workers, scheduler, device), Store(lake)
    asked = Request(task, store.root, seed=seed, target=target, methods=tuple(methods))
    plan = plan_scoring(asked, labels, fleet, complete)

    with start_workers(options, steps.MOST_WORKERS) as cluster:
        cluster.check(Needs(store.root if store.exists() else None))
        futures = steps.submit_scoring(cluster, plan.requests, sorties, device)
        results = [steps.outcome_of(cluster, each)[0] for each in futures]

    by_fleet = zip((each.fleet for each in plan.requests), results, strict=True)
    notes = plan.skipped | {name: each for name, each in by_fleet if isinstance(each, str)}
    if not (evaluations := [each for each in results if not isinstance(each, str)]):
        raise UsageError("; ".join(notes.values()))
    return evaluations + [Evaluation({}, note=f"{k or 'No fleet'}: {v}") for k, v in notes.items()]
