"""Normal and abnormal stretches of flight, and which of them raise an alert."""

from collections.abc import Sequence

import numpy as np

from flightlake import airdata
from flightlake.arrays import Floats, Mask
from flightlake.flight import Flight
from flightlake.lake.rows import Row
from flightlake.lake.schema import WINDOW_SERIES, WINDOW_STATISTICS
from flightlake.models.recogniser import Find
from flightlake.models.srbm_gp import StateModel
from flightlake.profile import Category, Profile
from flightlake.spans import close_gaps, runs, shared_s, stretches
from flightlake.tasks.features import Windows

STATES = ("normal", "abnormal", "not_assessable")
_NORMAL, _ABNORMAL, _NOT_ASSESSABLE = range(3)
_SERIES = np.repeat(list(WINDOW_SERIES), len(WINDOW_STATISTICS))
_STATISTIC = np.tile(list(WINDOW_STATISTICS), len(WINDOW_SERIES))
# Without these an upset would pass unseen, so "normal" would be a guess.
_ESSENTIAL = np.isin(_SERIES, ["bank_deg", "pitch_deg"])
# How far the dive before a figure and the recovery after it may reach.
_ENTRY_AND_RECOVERY_S = 20


def model_inputs(windows: Windows, category: Category) -> Floats:
    """The features with their long tails drawn in, and the kind of aircraft last."""
    features = windows.features.copy()
    features[:, (_SERIES == "normal_g") & np.isin(_STATISTIC, ["mean", "rms"])] -= 1
    features[:, _STATISTIC == "variance"] **= 0.5
    sized = np.isin(_STATISTIC, ["mean", "variance", "rms"])
    features[:, sized] = np.arcsinh(
        features[:, sized] / np.where(_SERIES == "normal_g", 0.2, 15)[sized]
    )
    # 50° of bank is a lesson in a trainer and an upset in an airliner.
    return np.column_stack([features, np.full(len(features), category == "transport")])


def assessable(windows: Windows) -> Mask:
    return np.all(np.isfinite(windows.features[:, _ESSENTIAL]), axis=1)


def find_states(
    flight: Flight, windows: Windows, category: Category, model: StateModel
) -> list[Row]:
    """Stretches that tile the airborne time."""
    inputs, judged = model_inputs(windows, category), assessable(windows)
    verdicts = model.probability(inputs)
    signals, rows = flight.signals, []
    for first, last in runs(flight.airborne):
        start_s, end_s = signals.at(first), min(signals.at(last), signals.end_s)
        edges = np.append(np.arange(start_s, max(end_s - 0.5, start_s + 1e-3)), end_s)
        probability = _by_second(
            edges, windows.start_s[judged], windows.end_s[judged], verdicts[judged]
        )
        states = np.where(close_gaps(probability > 0.5, 6), _ABNORMAL, _NORMAL)
        states[np.isnan(probability)] = _NOT_ASSESSABLE
        for a, b in stretches(states):
            row = {"state": STATES[states[a]], "start_s": float(edges[a]), "end_s": float(edges[b])}
            row["probability"] = float(probability[a:b].mean())
            if states[a] == _ABNORMAL:
                inside = judged & (windows.start_s < edges[b]) & (windows.end_s > edges[a])
                row["channels"] = _drivers(model, inputs[inside])
            rows.append(row)
    return rows


def _by_second(edges: Floats, starts: Floats, ends: Floats, verdicts: Floats) -> Floats:
    """Trouble shows in every window that holds it, so a second is as abnormal as its calmest."""
    seconds = np.full(len(edges) - 1, np.nan)
    firsts = np.searchsorted(edges[1:], starts, side="right")
    lasts = np.searchsorted(edges[:-1], ends + 1)
    for n in np.flatnonzero(lasts > firsts):
        covered = seconds[firsts[n] : lasts[n]]
        np.fmin(covered, verdicts[n], out=covered)
    return seconds


def _drivers(model: StateModel, inputs: Floats) -> str:
    names = list(WINDOW_SERIES)
    groups = np.array([np.append(name == _SERIES, False) for name in names])
    blame = model.blame(inputs, groups)
    strongest = [n for n in np.argsort(-blame)[:3] if blame[n] >= min(blame.max(), blame.max() / 3)]
    return ",".join(names[n].replace("bank", "roll") for n in strongest)


def with_alerts(
    states: list[Row], maneuvers: Sequence[Find], flight: Flight, profile: Profile
) -> list[Row]:
    """Every abnormal stretch alerts, unless intended maneuvers flown high account for all of it."""
    excused = np.zeros(len(flight.signals), bool)
    for find in maneuvers:
        if find.label in profile.intended:
            first = flight.signals.index(find.start_s - _ENTRY_AND_RECOVERY_S)
            last = flight.signals.index(find.end_s + _ENTRY_AND_RECOVERY_S) + 1
            excused[first:last] |= (
                _least_height_ft(flight, first, last) >= profile.intended_floor_ft
            )

    def marked(state: Row) -> Row:
        if state["state"] != "abnormal":
            return state | {"alert": False}
        span = state["start_s"], state["end_s"]
        during = [each.label for each in maneuvers if shared_s(span, each.span)]
        first, last = map(flight.signals.index, span)
        intended = (
            during and set(during) <= set(profile.intended) and excused[first : last + 1].all()
        )
        return state | {
            "during_maneuver": ",".join(dict.fromkeys(during)) or None,
            "alert": not intended,
        }

    return list(map(marked, states))


def _least_height_ft(flight: Flight, first: int, last: int) -> float:
    """Above the highest airfield used, or by radio altimeter if lower. NaN if neither is known."""
    level = airdata.steadiest_altitude_ft(flight.signals)
    fields = level[np.flatnonzero(np.diff(flight.airborne))]
    above_field = level[first:last] - np.fmax.reduce(fields, initial=np.nan)
    above_ground = flight.signals.cut(first, last).first_of("radio_altitude_ft")
    return float(np.fmin.reduce(np.fmin(above_field, above_ground)))
