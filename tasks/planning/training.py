"""Which models a `train` or an `evaluate` is about, and on which flights."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from flightlake.errors import UsageError
from flightlake.lake import Lake
from flightlake.lake.model_store import EVERY_FLEET, TASKS, Pins
from flightlake.lake.store import Store
from flightlake.tasks.decisions import Decider
from flightlake.tasks.training.label_sources import with_decisions, with_earlier_labels, with_labels
from flightlake.tasks.training.request import Request, flights_by_fleet

_TOO_SMALL = "it needs two flights, one to learn from and one to check"


@dataclass(frozen=True)
class TrainingPlan:
    requests: list[Request]
    # Why a fleet has no request.
    skipped: dict[str, str] = field(default_factory=dict)


def plan_training(
    asked: Request, labels: str | Path | None, fleet: str | None, complete: bool, fresh: bool
) -> TrainingPlan:
    models = Lake(asked.lake).models
    if labels is None and asked.task == "phases":
        raise UsageError("training phases needs --labels")
    # With no labels, a model of states learns each fleet's own normal flying.
    by_fleet = labels is None and asked.task == "states"
    plan = (
        _for_each_fleet(asked, fleet) if by_fleet else plan_scoring(asked, labels, fleet, complete)
    )
    requests = plan.requests
    if asked.task == "maneuvers":
        requests = [plan_teaching(each, fresh) for each in requests]
    elif asked.task != "forecast" and not fresh:
        requests = list(map(with_earlier_labels, requests))
    return replace(plan, requests=[replace(r, learned=models.learned(r.current)) for r in requests])


def plan_teaching(request: Request, fresh: bool) -> Request:
    """Store the request's labels as decisions, and learn from all of the lake's.

    A fresh training that was given labels learns from those alone.
    """
    if request.labels:
        Decider(request.lake).label(request.labels)
        if fresh:
            return request
    # The current version still says which flights it learned, and which are labelled completely.
    request = with_decisions(request if fresh else with_earlier_labels(request))
    if not request.labels:
        raise UsageError(
            "training maneuvers needs --labels, or decisions made with `flightlake serve` or "
            "`flightlake review --apply`"
        )
    return request


def plan_scoring(
    asked: Request, labels: str | Path | None, fleet: str | None, complete: bool
) -> TrainingPlan:
    if asked.task not in TASKS:
        raise UsageError(f"there is no task '{asked.task}'; choose from {', '.join(TASKS)}")
    if asked.task == "forecast":
        if labels:
            raise UsageError("a forecaster needs no labels")
        return _for_each_fleet(asked, fleet)
    if fleet is not None:
        Lake(asked.lake).require_fleet(fleet)
    pins = Lake(asked.lake).models.pins() if labels or Store(asked.lake).exists() else Pins({})
    whose = fleet or EVERY_FLEET
    request = replace(asked, fleet=whose, current=pins.of(asked.task, whose))
    return TrainingPlan([with_labels(request, Path(labels), complete) if labels else request])


def _for_each_fleet(asked: Request, fleet: str | None) -> TrainingPlan:
    lake = Lake(asked.lake)
    pins, fleets = lake.models.pins(), flights_by_fleet(lake, fleet)
    requests = [
        replace(
            asked, fleet=name, current=pins.of(asked.task, name), labels={key: [] for key in ids}
        )
        for name, ids in fleets.items()
        if len(ids) > 1
    ]
    if not requests:
        model = "a forecaster" if asked.task == "forecast" else "a model of its own normal"
        raise UsageError(f"no fleet can have {model}: {_TOO_SMALL}")
    return TrainingPlan(requests, {name: _TOO_SMALL for name in fleets if len(fleets[name]) == 1})
