"""One flight's debrief page."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from flightlake.channels import CHANNELS
from flightlake.flight import Signals
from flightlake.lake.rows import Row
from flightlake.numerics.arrays import Floats, wrap
from flightlake.reference.catalogue import CATALOGUE
from flightlake.report import thinning
from flightlake.report.events import approach_mark, described, event_mark, stretch
from flightlake.report.maneuver import Maneuver
from flightlake.report.page import Page
from flightlake.report.series import Plotted, engine_series, listed, plotted, series
from flightlake.report.text import Clock, words

# These hold the plots to 2 MB however long the flight, beside Plotly's own 4.7 MB.
_POINTS, _FORECAST_POINTS, _ENGINE_POINTS = 20_000, 5_000, 5_000
# Every other name in `flights.checks` is a kind of event.
_ANALYSES = ("phases", "maneuvers", "states", "forecasts")

_REPAIRS = {
    "bridged_samples": "Samples filled in across a gap of up to 3 s",
    "clock_steps": "Jumps of the clock taken out",
    "cut_rows": "Cut last rows dropped",
    "damaged_rows": "Rows of the wrong width dropped",
    "dropouts": "Fill values dropped",
    "lost_subframes": "Subframes lost",
    "out_of_range": "Values out of range dropped",
    "repeated_rows": "Repeated rows dropped",
    "retimed_rows": "Rows timed from their neighbours",
    "spikes": "Spikes dropped",
    "unreadable_cells": "Unreadable cells dropped",
}


@dataclass(frozen=True)
class Forecast:
    target: str
    # At each horizon, `predicted` and `actual`, timed at the instant that was forecast.
    horizons: dict[float, Signals]

    @property
    def plotted(self) -> Plotted:
        return plotted(self.target)

    def errors(self, horizon_s: float) -> Floats:
        error = self.horizons[horizon_s]["predicted"] - self.horizons[horizon_s]["actual"]
        error = error[np.isfinite(error)]
        return np.abs(error if CHANNELS[self.target].wraps_from is None else wrap(error))


@dataclass(frozen=True)
class Debrief:
    # The id that was asked for, which may be that of a superseded copy.
    asked_id: str
    flight: Row
    signals: Signals
    phases: Sequence[Row]
    maneuvers: Sequence[Maneuver]
    # The stretches of `states` that could not be assessed.
    unassessed: Sequence[Row]
    events: Sequence[Row]
    approaches: Sequence[Row]
    decisions: Sequence[Row]
    forecast: Forecast | None


def debrief_page(debrief: Debrief) -> Page:
    flight, clock = debrief.flight, Clock.of(debrief.flight)
    events = [described(each, debrief.approaches) for each in debrief.events]
    marks = list(map(event_mark, events))
    close_ups = [each["close_up"] for each in marks] + [each.close_up for each in debrief.maneuvers]
    data = {
        "series": series(debrief.signals, clock, _POINTS, close_ups),
        "engines": engine_series(debrief.signals, _ENGINE_POINTS),
        "phases": [stretch(each, each["phase"], each["phase"]) for each in debrief.phases],
        "maneuvers": [
            stretch(each.row, each.row["maneuver"], "maneuver") | each.drawn()
            for each in debrief.maneuvers
        ],
        "unassessed": [stretch(each, "not checked", "faint") for each in debrief.unassessed],
        "events": marks,
        "approaches": list(map(approach_mark, debrief.approaches)),
        "forecast": debrief.forecast and _forecast_series(debrief.forecast),
    }
    checks, repairs = flight["checks"].split(","), json.loads(flight["repairs"])
    context = {
        "clock": clock,
        "events": events,
        "checks": checks,
        "limits_checked": [name for name in checks if name and name not in _ANALYSES],
        "repairs": {_REPAIRS.get(name, words(name)): count for name, count in repairs.items()},
        "derived": [plotted(name).title for name in flight["derived"].split(",") if name],
        "names": sorted({*CATALOGUE, *(each.row["maneuver"] for each in debrief.maneuvers)}),
        "data": data,
    }
    return Page("debrief.html", vars(debrief) | context)


def _forecast_series(forecast: Forecast) -> dict[str, Any]:
    horizons = {}
    for horizon_s, signals in forecast.horizons.items():
        firsts = thinning.buckets(signals, _FORECAST_POINTS // 2)
        horizons[f"{horizon_s:g}"] = {
            name: listed(thinning.extremes(values, firsts), forecast.plotted.decimals)
            for name, values in signals.channels.items()
        } | {"time_s": listed(signals.time_s[thinning.ends(firsts, len(signals))], 2)}
    return forecast.plotted._asdict() | {"horizons": horizons}
