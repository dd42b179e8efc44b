"""The `train` flow."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flightlake.errors import UsageError
from flightlake.flows import training_steps as steps
from flightlake.flows.runtime.lake_flow import lake_flow
from flightlake.flows.runtime.options import RunOptions
from flightlake.flows.runtime.run_context import open_run
from flightlake.flows.runtime.task_calls import Opaque, edge_from, lake_task
from flightlake.flows.runtime.workers import Needs
from flightlake.lake.model_store import ModelStore
from flightlake.lake.store import Store
from flightlake.models.devices import AUTO
from flightlake.tasks.planning.training import TrainingPlan, plan_training
from flightlake.tasks.training.request import Request
from flightlake.tasks.training.scores import Trained

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """What became of one fleet's training. Without a version, `note` says why."""

    fleet: str
    version: str | None = None
    current: bool = False
    about: dict[str, Any] | None = None
    note: str = ""


@lake_flow
def train(
    task: str,
    labels: str | Path | None = None,
    lake: str | Path = "lake",
    *,
    fleet: str | None = None,
    complete: bool = False,
    fresh: bool = False,
    target: str = "flight_path_deg",
    methods: Sequence[str] = (),
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str = AUTO,
) -> list[Outcome]:
    """Train on the lake's flights, store a version, and use it unless it scores worse."""
    (store := Store(lake)).require()
    options = RunOptions(workers, scheduler, device)
    asked = Request(task, store.root, seed=seed, target=target, methods=tuple(methods))
    with open_run("train", lake, options) as run:
        plan = run.call(_plan, lambda: plan_training(asked, labels, fleet, complete, fresh))
        outcomes = [Outcome(name, note=why) for name, why in plan.skipped.items()]

        cluster = run.workers(steps.MOST_WORKERS)
        cluster.check(Needs(store.root))
        futures = [
            steps.submit_training(cluster, each, device, run.last_tasks) for each in plan.requests
        ]

        for request, future in zip(plan.requests, futures, strict=True):
            trained, state = steps.outcome_of(cluster, future)
            if state is None:
                outcomes.append(Outcome(request.fleet, note=trained))
            else:
                arguments = Opaque(request), Opaque(trained)
                outcomes.append(run.call(_commit, *arguments, after=[edge_from(state)]))
        if not (versions := [each.version for each in outcomes if each.version]):
            raise UsageError("; ".join(f"{o.fleet or 'no fleet'}: {o.note}" for o in outcomes))
        run.record.run.summary = {"Trained": ", ".join(versions)}
        return outcomes


@lake_task("plan")
def _plan(planner: Callable[[], TrainingPlan]) -> TrainingPlan:
    plan = planner()
    for each in plan.requests:
        logger.info(
            "To train: %s for fleet '%s', on %d flights", each.task, each.fleet, len(each.labels)
        )
    return plan


@lake_task("commit")
def _commit(asked: Opaque[Request], result: Opaque[Trained]) -> Outcome:
    request, trained = asked.content, result.content
    if changes := trained.about.get("changes"):
        logger.info("It would change, in %d flights: %s", changes["flights"], changes["counts"])
    labels, use = request.stored_labels(), trained.no_worse
    version = ModelStore(request.lake).register(
        request.task, trained.weights, labels, trained.about, request.fleet, make_current=use
    )
    logger.info("Stored %s, %s", version, "now current" if use else "which scored worse")
    return Outcome(request.fleet, version, use, trained.about)
