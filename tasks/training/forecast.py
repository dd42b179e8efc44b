"""Fitting, choosing and scoring a fleet's forecaster. It needs no labels."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from flightlake.channels import CORE
from flightlake.errors import UsageError
from flightlake.flight import Flight
from flightlake.models.forecast.forecaster import METHODS, Forecaster
from flightlake.models.forecast.method import HORIZONS_S, SECONDS, Cases
from flightlake.models.forecast.published import AsPublished
from flightlake.numerics.arrays import Floats
from flightlake.tasks.analysis.forecast_inputs import cases_of, causal_signals
from flightlake.tasks.analysis.forecasts import episodes, forecast
from flightlake.tasks.training.sample import Sample
from flightlake.tasks.training.scores import Scores

USUAL_METHODS = ("capsnet", "boosted_trees", "ridge", "last_value")
_MOST_CASES = 60_000
_FEWEST_CASES = 200
# False events allowed on the training flights: half the rate that users would accept, since
# later flights will differ from these.
_EVENTS_PER_HOUR = 0.5
_LEAST_PERCENT_BASE = 0.5


@dataclass(frozen=True)
class RoutineFlight:
    flight: Flight
    # Stretches that are not routine: its abnormal states.
    excepted: Sequence[tuple[float, float]] = ()


def usual_channels(flights: Iterable[Flight], target: str) -> tuple[str, ...]:
    """The target, then each channel that nearly all of the fleet's flights record in the air."""
    counts: Counter[str] = Counter()
    for flight in flights:
        past = causal_signals(flight)
        flying = past["airborne"] > 0
        counts.update(
            name
            for name in {*CORE, target}
            if flying.any() and np.isfinite(past.first_of(name)[flying]).mean() > 0.7
        )
    if not counts[target]:
        raise UsageError(
            f"its flights do not record {target}; they have {', '.join(counts) or 'nothing'}"
        )
    return target, *(
        name for name in CORE if name != target and counts[name] >= 0.9 * counts[target]
    )


def sampled_cases(flights: Iterable[Flight], channels: Sequence[str], seed: int = 0) -> Cases:
    sample = Sample([_MOST_CASES], seed)
    for flight in flights:
        _, cases = cases_of(causal_signals(flight), channels)
        rows = np.column_stack([cases.actual, cases.windows.reshape(-1, SECONDS * len(channels))])
        rows = rows[np.isfinite(cases.actual).all(axis=1)]
        sample.add(rows, np.zeros(len(rows), int), flight.flight_id)
    if len(sample.rows) < _FEWEST_CASES:
        raise UsageError(
            f"its flights give under {_FEWEST_CASES} whole airborne seconds to learn from"
        )
    actual, windows = np.split(sample.rows, [len(HORIZONS_S)], axis=1)
    return Cases(windows.reshape(-1, SECONDS, len(channels)), actual)


def fit_forecaster(
    method: str, channels: tuple[str, ...], training: Cases, validation: Cases, seed: int
) -> Forecaster:
    return Forecaster(method, channels, METHODS[method].fit(training, validation, seed))


@dataclass(frozen=True)
class Split:
    """The cases of the training flights: all of them, and the same cut in two by flight."""

    channels: tuple[str, ...]
    whole: Cases
    fitting: Cases
    validation: Cases

    @classmethod
    def of(
        cls, flights: Callable[[], Iterable[Flight]], count: int, target: str, seed: int
    ) -> "Split":
        """`flights` reads them afresh at each call. One in four is kept for validation."""
        channels = usual_channels(flights(), target)

        def part(validation: bool) -> Iterable[Flight]:
            if count == 1:
                return (_one_half(flight, validation) for flight in flights())
            return (each for n, each in enumerate(flights()) if (n % 4 == 0) == validation)

        parts = flights(), part(validation=False), part(validation=True)
        return cls(channels, *(sampled_cases(each, channels, seed) for each in parts))

    def fit(self, method: str, seed: int) -> Forecaster:
        """On all the flights, unless the method needs the validation ones for early stopping."""
        cases = self.fitting if isinstance(METHODS[method], AsPublished) else self.whole
        return fit_forecaster(method, self.channels, cases, self.validation, seed)

    def choose(self, methods: Sequence[str], seed: int) -> tuple[Forecaster, Scores]:
        """The method that does best on the validation flights, and the ranking there."""
        if len(methods) == 1:
            return self.fit(methods[0], seed), {}
        models = (
            fit_forecaster(each, self.channels, self.fitting, self.validation, seed)
            for each in methods
        )
        scores = ranking(models, self.validation)
        return self.fit(next(iter(scores)), seed), scores


def _one_half(flight: Flight, second: bool) -> Flight:
    """Half of a flight's airborne time, so that a lone flight can both fit and validate."""
    late = flight.airborne.cumsum() > flight.airborne.sum() / 2
    return replace(flight, airborne=flight.airborne & (late == second))


def errors(predicted: Floats, actual: Floats) -> dict[str, float]:
    """MAPE divides by no less than half a unit; RMSLE takes the logarithm of size, keeping sign."""

    def logarithm(values: Floats) -> Floats:
        return np.sign(values) * np.log1p(np.abs(values))

    misses = np.abs(predicted - actual)
    by_horizon = np.nanmean(misses, axis=0)
    return {
        "MAE": float(by_horizon.mean()),
        **{
            f"MAE {horizon_s} s": float(each)
            for horizon_s, each in zip(HORIZONS_S, by_horizon, strict=True)
        },
        "MAPE": float(100 * np.nanmean(misses / np.maximum(np.abs(actual), _LEAST_PERCENT_BASE))),
        "RMSE": float(np.sqrt(np.nanmean(misses**2))),
        "RMSLE": float(np.sqrt(np.nanmean((logarithm(predicted) - logarithm(actual)) ** 2))),
    }


def ranking(models: Iterable[Forecaster], cases: Cases) -> Scores:
    """Best first."""
    scores = {each.method: errors(each.predict(cases.windows), cases.actual) for each in models}
    return dict(sorted(scores.items(), key=lambda item: item[1]["MAE"]))


def on_shared_instants(flights: Iterable[Flight], *models: Forecaster) -> list[dict[str, float]]:
    """Each model's errors where all of them forecast; nothing if that is nowhere."""
    parts = []
    for flight in flights:
        made = [each for model in models if (each := forecast(flight, model))]
        if len(made) == len(models):
            shared = reduce(np.intersect1d, (each.time_s for each in made))
            parts.append(
                [
                    np.stack([each.predicted, each.actual])[:, np.isin(each.time_s, shared)]
                    for each in made
                ]
            )
    return [errors(*np.concatenate(each, axis=1)) for each in zip(*parts, strict=True)]


def with_limit(model: Forecaster, flights: Iterable[RoutineFlight]) -> Forecaster:
    """The model with the lowest event limit that routine flight seldom passes."""
    parts = [np.zeros(1)]
    for each in flights:
        if forecasts := forecast(each.flight, model):
            routine = np.ones(len(forecasts.time_s), bool)
            for start_s, end_s in each.excepted:
                routine &= (forecasts.time_s < start_s - 10) | (forecasts.time_s > end_s + 10)
            parts.append(forecasts.departures()[1][routine])
    growth = np.concatenate(parts)
    allowed = _EVENTS_PER_HOUR * len(growth) / 3600
    # Coming down from above, since at a low limit the events run together and seem few again.
    limit, least = float(growth.max()), np.quantile(growth, 0.99)
    while 0.98 * limit > least + 1e-9 and len(episodes(growth, 0.98 * limit)) <= allowed:
        limit *= 0.98
    return replace(model, limit=limit)
