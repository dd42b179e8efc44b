"""Forecasts made each airborne second from the past alone, and departures from them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from flightlake.channels import CHANNELS
from flightlake.flight import Flight
from flightlake.lake.rows import Row
from flightlake.models.forecast.forecaster import Forecaster
from flightlake.models.forecast.method import HORIZONS_S
from flightlake.numerics import air_data
from flightlake.numerics.arrays import Floats, wrap
from flightlake.numerics.spans import close_gaps, runs
from flightlake.tasks.analysis.forecast_inputs import DEFAULT_TARGET, cases_of, causal_signals
from flightlake.wording import quantity

# Rotation is the largest change of path in a routine flight, and no deviation.
_AFTER_LIFT_OFF_S = 30
_SAME_EVENT_S = 30


@dataclass(frozen=True)
class Forecasts:
    model: Forecaster
    time_s: Floats
    # (instants, horizons)
    predicted: Floats
    actual: Floats
    # How much a departure counts at each instant.
    weight: Floats

    def columns(self) -> dict[str, Any]:
        count = self.predicted.size
        return {
            "target": [self.model.channels[0]] * count,
            "model_version": [self.model.version] * count,
            "time_s": np.repeat(self.time_s, len(HORIZONS_S)),
            "horizon_s": np.tile(np.array(HORIZONS_S, np.float64), len(self.time_s)),
            "predicted": self.predicted.ravel(),
            "actual": self.actual.ravel(),
        }

    def departures(self) -> tuple[Floats, Floats]:
        """At each instant, the miss of the forecast made 5 s ago, and how fast that is growing.

        The flight path lags its cause by seconds. So the growth is measured early, as the gap
        between the present 5 s forecast and the 10 s forecast made 5 s ago.
        """
        five, ten = HORIZONS_S.index(5), HORIZONS_S.index(10)

        def earlier(values: Floats, seconds: int) -> Floats:
            at = np.searchsorted(self.time_s, self.time_s - seconds)
            return np.nan_to_num(
                np.where(self.time_s[at] == self.time_s - seconds, values[at], np.nan)
            )

        miss = earlier(self.actual[:, five] - self.predicted[:, five], 5)
        made = earlier(np.ones(len(miss)), 5) > 0
        gap = (
            np.where(made, self.predicted[:, five] - earlier(self.predicted[:, ten], 5), 0)
            * self.weight
        )
        if CHANNELS[self.model.channels[0]].wraps_from is not None:
            gap = wrap(gap)
        # The gap counts only if it was there a second ago and has the same sign as the miss.
        side = np.sign(miss)
        return miss, np.maximum(np.minimum(side * gap, 2 * side * earlier(gap, 1)), 0)


def forecast(flight: Flight, model: Forecaster | None) -> Forecasts | None:
    """None where the fleet has no forecaster, or the flight lacks its channels."""
    if model is None:
        return None
    past = causal_signals(flight)
    time_s, cases = cases_of(past, model.channels)
    if len(time_s) == 0:
        return None
    weight = np.ones(len(past))
    if model.channels[0] == DEFAULT_TARGET:  # The same bend takes more load at a higher speed.
        weight = np.nan_to_num(air_data.true_airspeed_kt(past) / 250, nan=1)
    for first, _ in runs(past["airborne"] > 0):
        weight[first : first + _AFTER_LIFT_OFF_S] = 0
    weight = weight[np.rint(time_s - past.start_s).astype(int)]
    return Forecasts(model, time_s, model.predict(cases.windows), cases.actual, weight)


def episodes(growth: Floats, limit: float) -> list[tuple[int, int]]:
    return runs(close_gaps(growth > limit, _SAME_EVENT_S))


def deviations(forecasts: Forecasts | None) -> list[Row]:
    """One event at the start of each sustained departure from the forecast."""
    if forecasts is None:
        return []
    miss, growth = forecasts.departures()
    target, rows = CHANNELS[forecasts.model.channels[0]], []
    for first, last in episodes(growth, forecasts.model.limit):
        value = float(np.abs(miss[first : last + 5]).max())
        rows.append(
            {
                "event": "forecast_deviation",
                "time_s": float(forecasts.time_s[first]),
                "end_s": float(forecasts.time_s[last - 1]) + 1,
                "value": value,
                "unit": target.unit or None,
                "severity": 1,
                "summary": f"{target.meaning.partition(',')[0]} strayed "
                f"{quantity(value, target.unit)} from what was forecast 5 s before.",
                "model_version": forecasts.model.version,
            }
        )
    return rows
