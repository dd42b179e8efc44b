"""One training from start to finish: fit, then compare with the current version."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from flightlake.errors import UsageError
from flightlake.flight import Flight
from flightlake.lake.model_store import EVERY_FLEET, Pins
from flightlake.models.forecast.forecaster import METHODS
from flightlake.models.forecast.method import Cases
from flightlake.models.maneuvers.taught import Taught
from flightlake.tasks.analysis.model_set import Models, load_models
from flightlake.tasks.training import forecast
from flightlake.tasks.training.examples import Example
from flightlake.tasks.training.lake_changes import lake_changes
from flightlake.tasks.training.matching import DetectionCounts
from flightlake.tasks.training.phases import fit_phases, score_phases
from flightlake.tasks.training.request import Request
from flightlake.tasks.training.scores import Scores, Trained
from flightlake.tasks.training.states import AS_STORED, fit_states, score_states
from flightlake.tasks.training.stored_flights import routine_flights, stored_examples
from flightlake.tasks.training.teaching import learn_examples, teach
from flightlake.wording import counted

# How far a score may fall and still count as no worse. The comparison has only a few flights, on
# which one detection moves a score this much.
_ALLOWED_DROP = 0.02
# Beside real flights, the simulated ones only check that the new version has not forgotten.
_ALLOWED_SIMULATED_DROP = 0.05

_SCORERS: dict[str, Callable[[Iterable[Example], Any], dict[str, float]]] = {
    "maneuvers": lambda examples, model: {
        "weighted F1": DetectionCounts.of(examples, model).weighted_f1()
    },
    "phases": lambda examples, model: score_phases(examples, {"CART": model})["CART"],
    "states": lambda examples, model: score_states(examples, model)[AS_STORED],
}


def current_models(request: Request) -> Models:
    return load_models(Pins({(request.task, EVERY_FLEET): request.current}), None)


def fit(request: Request) -> Any:
    """A new model. Phases and states learn from the flights not held out; maneuvers from all."""
    current = getattr(current_models(request), request.task)
    if request.task == "maneuvers":
        return teach(request, current)
    examples = stored_examples(request.only(request.labels.keys() - request.held_out()))
    return (fit_phases if request.task == "phases" else fit_states)(examples, request.seed, current)


def compare(request: Request, new: Any, frozen: Sequence[Example]) -> Trained:
    """Score both versions on the held-out flights, and on `frozen`, a fixed simulated set."""
    held_out, current = request.held_out(), getattr(current_models(request), request.task)
    taught = request.task == "maneuvers"
    sets: dict[str, Callable[[], Iterable[Example]]] = {}
    if held_out:
        sets["held out"] = lambda: stored_examples(request.only(held_out))
    if frozen:
        sets["simulated"] = lambda: frozen
    # Teaching is cheap, so it is done again without the held-out flights to be scored on them.
    tried = new
    if taught and held_out:
        examples = learn_examples(request.only(request.labels.keys() - held_out), current)
        tried = replace(current, taught=Taught(examples))
    scores: Scores = {
        f"{name}, {where}": _SCORERS[request.task](flights(), model)
        for where, flights in sets.items()
        for name, model in (("new", tried), ("current", current))
    }
    headlines = [next(iter(each.values())) for each in scores.values()]
    allowed = (_ALLOWED_DROP, _ALLOWED_SIMULATED_DROP)
    pairs = zip(headlines[::2], headlines[1::2], allowed, strict=False)
    no_worse = all(after >= before - drop for after, before, drop in pairs)
    scored_on = (
        counted(len(held_out), "held-out flight")
        if held_out or not frozen
        else counted(len(frozen), "simulated flight")
    )
    counts = Counter(label.label for each in request.labels.values() for label in each)
    data: dict[str, Any] = {"labels": dict(sorted(counts.items()))}
    if not taught:
        settings = {"limits": new.limits} if request.task == "states" else {}
        about = _about(request, held_out, scored_on, scores, data, settings)
        return Trained(new.weights().to_bytes(), about, no_worse)
    settings = {"examples": [[each.name, each.limit] for each in new.taught.examples]}
    data["flights"] = sorted(request.labels)
    about = _about(request, held_out, scored_on, scores, data, settings)
    about["changes"] = lake_changes(request, new)
    return Trained(new.taught.weights().to_bytes(), about, no_worse)


def _about(
    request: Request,
    held_out: set[str],
    scored_on: str,
    scores: Scores,
    data: dict[str, Any],
    settings: dict[str, Any],
) -> dict[str, Any]:
    flights = {"flights": sorted(request.labels.keys() - held_out), "held_out": sorted(held_out)}
    compared = {"compared_with": request.current.stem if request.current else None}
    return {
        "data": flights | data,
        "settings": settings | compared,
        "seed": request.seed,
        "scored_on": scored_on,
        "scores": scores,
    }


def forecast_cases(request: Request) -> tuple[forecast.Split, Cases]:
    """The training flights' cases, and those of the held-out flights, which only score."""
    if unknown := set(request.methods) - METHODS.keys():
        raise UsageError(f"there is no method '{min(unknown)}'; choose from {', '.join(METHODS)}")

    def flights(ids: set[str]) -> Iterable[Flight]:
        return (each.flight for each in routine_flights(request.only(ids)))

    training = request.labels.keys() - request.held_out()
    split = forecast.Split.of(
        lambda: flights(training), len(training), request.target, request.seed
    )
    return split, forecast.sampled_cases(flights(request.held_out()), split.channels, request.seed)


def train_forecaster(request: Request) -> Trained:
    split, test = forecast_cases(request)
    best, validated = split.choose(request.methods or forecast.USUAL_METHODS, request.seed)
    scores = forecast.ranking([best], test) | forecast.ranking([split.fit("last_value", 0)], test)
    best = forecast.with_limit(best, routine_flights(request))
    # No forecaster ships, so without the baseline a fleet's first would have nothing to beat.
    no_worse = _errs_no_more(scores[best.method], scores["last_value"])
    held_out = request.held_out()
    current = current_models(request).forecaster
    if current and current.channels[0] == request.target:
        flights = (each.flight for each in routine_flights(request.only(held_out)))
        if compared := forecast.on_shared_instants(flights, best, current):
            scores["current"] = compared[1]
            no_worse &= _errs_no_more(*compared)
    settings = {"method": best.method, "channels": best.channels, "limit": best.limit}
    settings["validation MAE"] = {method: each["MAE"] for method, each in validated.items()}
    about = _about(
        request, held_out, counted(len(held_out), "held-out flight"), scores, {}, settings
    )
    return Trained(best.weights().to_bytes(), about, no_worse)


def _errs_no_more(new: dict[str, float], other: dict[str, float]) -> bool:
    return new["MAE"] <= other["MAE"] * (1 + _ALLOWED_DROP)
