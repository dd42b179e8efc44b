"""Normal and abnormal stretches of flight, with the onset of each located within its window."""

from dataclasses import dataclass, replace

import numpy as np

from flightlake.flight import Flight, Signals
from flightlake.labels import ABNORMAL, NORMAL, NOT_ASSESSABLE
from flightlake.lake.rows import Row
from flightlake.lake.schema import WINDOW_SERIES, WINDOW_STATISTICS
from flightlake.models.states.srbm_gp import StateModel
from flightlake.numerics.arrays import Floats, Mask, moving_mean
from flightlake.numerics.spans import close_gaps, runs, stretches
from flightlake.profile.fleet import Category
from flightlake.tasks.analysis.disturbances import (
    CHECKS,
    Disturbance,
    describe,
    find_disturbances,
    limits_for,
)
from flightlake.tasks.analysis.features import AT_REST, RATE_HZ, WINDOW_S, Windows

_STATES = (NOT_ASSESSABLE, NORMAL, ABNORMAL)
# How far each series deviates in brisk but ordinary flying, and the channel to report for it.
_ORDINARY = {
    "normal_g": (0.15, "normal_g"),
    "lateral_g": (0.05, "lateral_g"),
    "bank_deg": (20, "roll_deg"),
    "pitch_deg": (10, "pitch_deg"),
    "roll_rate_dps": (6, "roll_rate_dps"),
    "pitch_rate_dps": (3, "pitch_rate_dps"),
    "flight_path_deg": (8, "flight_path_deg"),
    "shear_ktps": (0.7, "airspeed_kt"),
}
_SERIES = np.repeat(list(WINDOW_SERIES), len(WINDOW_STATISTICS))
_STATISTIC = np.tile(list(WINDOW_STATISTICS), len(WINDOW_SERIES))
_FROM_ONE_G = (_SERIES == "normal_g") & np.isin(_STATISTIC, ["mean", "rms"])
_SIDED = np.isin(_SERIES, ["lateral_g", "roll_rate_dps"]) & (_STATISTIC == "mean")
_SQUARED, _SIZED = _STATISTIC == "variance", ~np.char.endswith(_STATISTIC, "entropy")
_ORDINARY_SIZES = np.array([_ORDINARY[name][0] for name in _SERIES[_SIZED]])
_OF_EACH_SERIES = np.array([np.append(name == _SERIES, False) for name in WINDOW_SERIES])
# Without these an upset would pass unseen, so "normal" would be a guess.
_ESSENTIAL = np.isin(_SERIES, ["bank_deg", "pitch_deg"])
# The checks need this much flight on each side of a suspect stretch.
_AROUND_S = 40
# An abnormal stretch reaches no further than this beyond where a limit is passed.
_LEAD_S = 12
_SAME_STRETCH_S = 6
# Activity is averaged over this long.
_ACTIVITY_S = 2


@dataclass(frozen=True)
class _ScoredWindows:
    """The model's probability for each window, in order of time."""

    starts_s: Floats
    inputs: Floats
    probabilities: Floats

    @property
    def flagged_inputs(self) -> Floats:
        return self.inputs[self.probabilities > 0.5]

    def overlapping(self, start_s: float, end_s: float) -> "_ScoredWindows":
        chosen = slice(
            self.starts_s.searchsorted(start_s - WINDOW_S, "right"),
            self.starts_s.searchsorted(end_s),
        )
        return _ScoredWindows(
            self.starts_s[chosen], self.inputs[chosen], self.probabilities[chosen]
        )


def model_inputs(windows: Windows, category: Category) -> Floats:
    """The features compressed by arcsinh, with the aircraft's category as the last column."""
    features = windows.features - _FROM_ONE_G
    features[:, _SQUARED] **= 0.5
    features[:, _SIDED] = np.abs(features[:, _SIDED])
    features[:, _SIZED] = np.arcsinh(features[:, _SIZED] / _ORDINARY_SIZES)
    # 50° of bank is a lesson in a trainer and an upset in an airliner.
    return np.column_stack([features, np.full(len(features), category == "transport")])


def assessable(windows: Windows) -> Mask:
    return np.all(np.isfinite(windows.features[:, _ESSENTIAL]), axis=1)


def find_states(
    flight: Flight, windows: Windows, category: Category, model: StateModel
) -> list[Row]:
    """Stretches that tile the airborne time.

    One is abnormal where the model says so and a disturbance of a known kind bears it out.
    """
    usable = assessable(windows)
    inputs = model_inputs(windows, category)[usable]
    scored = _ScoredWindows(windows.start_s[usable], inputs, model.probability(inputs))
    signals, limits, rows = flight.signals, limits_for(category, model.limits), []
    for first, last in runs(flight.airborne):
        leg, end_s = signals.cut(first, last), min(signals.at(last), signals.end_s)
        edges = np.append(np.arange(leg.start_s, max(end_s - 0.5, leg.start_s + 1e-3)), end_s)
        seconds = (edges[1:] + edges[:-1]) / 2
        on_leg = scored.overlapping(leg.start_s, end_s)
        covered, suspect = _by_second(seconds, on_leg, windows)
        abnormal, found = _abnormal_seconds(leg, edges, suspect, limits)
        for a, b in runs(suspect):
            if model.resembles_labelled(on_leg.overlapping(edges[a], edges[b]).flagged_inputs):
                abnormal[a:b] = True
        states = covered * (1 + close_gaps(abnormal, _SAME_STRETCH_S))
        for a, b in stretches(states):
            span = float(edges[a]), float(edges[b])
            row = _state_row(_STATES[states[a]], on_leg.overlapping(*span), model)
            if row["state"] == ABNORMAL:
                held = _overlapping(found, span[0] - _LEAD_S, span[1] + _LEAD_S)
                held = _overlapping(held, *span) or held  # A gap may have cut the stretch in two.
                row |= describe(leg.between(*span), held, span[1] - span[0])
            rows.append(row | {"start_s": span[0], "end_s": span[1]})
    return rows


def _abnormal_seconds(
    leg: Signals, edges: Floats, suspect: Mask, limits: dict[str, float]
) -> tuple[Mask, list[Disturbance]]:
    """The seconds of each disturbance that the model also suspects, and those disturbances."""
    abnormal, found = np.zeros(len(suspect), bool), []
    for a, b in runs(suspect):
        around = leg.between(edges[a] - _AROUND_S, edges[b] + _AROUND_S)
        for each in _overlapping(find_disturbances(around, limits), edges[a], edges[b]):
            found.append(each)
            abnormal |= _within(edges, each.start_s, each.end_s)
            if not CHECKS[each.check].whole:
                # An upset begins before its limit is passed, and the model's onset says when.
                near = _within(edges, each.start_s - _LEAD_S, each.end_s + _LEAD_S)
                abnormal[a:b] |= near[a:b]
    return abnormal, found


def _within(edges: Floats, start_s: float, end_s: float) -> Mask:
    return (edges[1:] > start_s) & (edges[:-1] < end_s)


def _overlapping(found: list[Disturbance], start_s: float, end_s: float) -> list[Disturbance]:
    return [each for each in found if each.end_s > start_s and each.start_s < end_s]


def _state_row(state: str, scored: _ScoredWindows, model: StateModel) -> Row:
    """A stretch's state, with the evidence from those of its windows that agree."""
    row: Row = {"state": state}
    agreeing = (scored.probabilities > 0.5) == (state == ABNORMAL)
    if state != NOT_ASSESSABLE and agreeing.any():
        row["probability"] = float(scored.probabilities[agreeing].mean())
        if state == ABNORMAL:
            row["channels"] = _main_channels(model, scored.flagged_inputs)
    return row


def _by_second(seconds: Floats, scored: _ScoredWindows, windows: Windows) -> tuple[Mask, Mask]:
    """Which seconds of one leg lie in a window, and which of them the model finds abnormal."""
    firsts = np.searchsorted(seconds, scored.starts_s - 1)
    lasts = np.searchsorted(seconds, scored.starts_s + WINDOW_S + 1)
    opening, closing = (np.bincount(each, minlength=len(seconds) + 1) for each in (firsts, lasts))
    covered, suspect = np.cumsum(opening - closing)[:-1] > 0, np.zeros(len(seconds), bool)
    for a, b in runs(scored.probabilities > 0.5):
        # Windows overlap, so a real upset shows in several. One doubtful window alone is noise.
        if b - a > 1 or scored.probabilities[a] > 0.9:
            activity = _activity_at(seconds[firsts[a] : lasts[b - 1]], windows)
            onset = firsts[a] + _onset_index(activity[: lasts[a] - firsts[a]])
            ending = lasts[b - 1] - _onset_index(activity[firsts[b - 1] - firsts[a] :][::-1])
            if onset >= ending:
                onset, ending = firsts[a], lasts[b - 1]
            suspect[onset:ending] = True
    return covered, close_gaps(suspect, _SAME_STRETCH_S)


def activity_score(windows: Windows) -> Floats:
    """At each instant, the log of the summed squared deviations of the series from level flight."""
    squares = [
        ((windows.series[name] - AT_REST[name]) / _ORDINARY[name][0]) ** 2 for name in WINDOW_SERIES
    ]
    return np.log1p(moving_mean(np.nansum(squares, axis=0), _ACTIVITY_S * RATE_HZ))


def _activity_at(instants_s: Floats, windows: Windows) -> Floats:
    near = windows.series.between(instants_s[0] - _ACTIVITY_S, instants_s[-1] + _ACTIVITY_S)
    return np.interp(instants_s, near.time_s, activity_score(replace(windows, series=near)))


def _onset_index(activity: Floats) -> int:
    """Where the activity steps up within a window: the minimum of its CUSUM."""
    if activity.max() < 1.5 * activity.min():
        return 0
    level = activity.min() + 0.3 * (activity.max() - activity.min())
    return int(np.argmin(np.append(0, np.cumsum(activity - level))[:-1]))


def _main_channels(model: StateModel, inputs: Floats) -> str:
    attribution, names = model.attribution(inputs, _OF_EACH_SERIES), list(WINDOW_SERIES)
    strongest = [
        n
        for n in np.argsort(-attribution)[:3]
        if attribution[n] >= min(attribution.max(), attribution.max() / 3)
    ]
    return ",".join(_ORDINARY[names[n]][1] for n in strongest)
