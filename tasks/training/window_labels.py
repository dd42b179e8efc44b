"""Which of a labelled flight's windows are normal, and which abnormal."""

from collections.abc import Iterable

import numpy as np

from flightlake.labels import Label
from flightlake.numerics.arrays import Floats, Mask, moving_mean
from flightlake.numerics.spans import runs
from flightlake.reference.catalogue import SUSTAINED, TURNS
from flightlake.tasks.analysis.disturbances import (
    Disturbance,
    find_disturbances,
    limits_for,
)
from flightlake.tasks.analysis.features import RATE_HZ, STRIDE, WINDOW_S, Windows
from flightlake.tasks.analysis.states import activity_score
from flightlake.tasks.training.examples import Example

# A window with fewer seconds of a hazard than this is neither normal nor abnormal.
_EVIDENCE_S = {"upset": 6.0, "runaway_control": 9.0}
_USUAL_EVIDENCE_S = 14.0
# A label longer than this, such as a whole flight's, means that some part of it is abnormal.
_LONG_LABEL_S = 300
_GENTLE = (*TURNS, *SUSTAINED, "chandelle", "lazy_eight", "sideslip")
_AEROBATIC = ("loop", "immelmann", "split_s", "aileron_roll", "cloverleaf")


def _overlap_s(label: Label, windows: Windows) -> Floats:
    return np.maximum(
        np.minimum(windows.end_s, label.end_s) - np.maximum(windows.start_s, label.start_s), 0
    )


def _is_long(label: Label) -> bool:
    return label.end_s - label.start_s > _LONG_LABEL_S


def _most_active(chosen: Mask, windows: Windows) -> Mask:
    """The most active of the chosen windows, taken as the abnormal part of a long label."""
    if not chosen.any():
        return chosen
    activity = moving_mean(activity_score(windows), WINDOW_S * windows.series.rate_hz)
    activity = np.interp(windows.start_s + WINDOW_S / 2, windows.series.time_s, activity)
    return chosen & (activity >= (np.median(activity[chosen]) + activity[chosen].max()) / 2)


def is_unlabelled(example: Example) -> bool:
    """Such a flight shows what is normal for its fleet."""
    return not (example.complete or example.hazards or example.calm)


def as_labels(found: Iterable[Disturbance]) -> list[Label]:
    return [Label(each.start_s, each.end_s, each.check) for each in found]


def disturbances_in(example: Example) -> list[Disturbance]:
    """Wherever a shipped limit is passed, whatever the model says."""
    signals, limits = example.flight.signals, limits_for(example.category, {})
    legs = (signals.cut(*leg) for leg in runs(example.flight.airborne))
    return [each for leg in legs for each in find_disturbances(leg, limits)]


def clear_windows(example: Example, windows: Windows, aerobatics: bool) -> tuple[Mask, Mask]:
    """Which windows are clearly normal, and which clearly abnormal. Training uses only these.

    Aerobatics are upsets made on purpose, and count as abnormal if asked.
    """
    unlabelled = is_unlabelled(example)
    abnormal = np.zeros(len(windows.start_s), bool)
    calm = np.full(len(windows.start_s), example.complete or unlabelled)
    for label in example.calm:
        calm |= _overlap_s(label, windows) >= min(20, 0.9 * (label.end_s - label.start_s))
    figures = [each for each in example.maneuvers if each.label not in _GENTLE]
    doubtful = as_labels(disturbances_in(example)) if unlabelled else example.unusual
    for label in (*example.hazards, *doubtful, *figures):
        calm &= _overlap_s(label, windows) == 0
    for label in (
        *example.hazards,
        *(each for each in figures if aerobatics and each.label in _AEROBATIC),
    ):
        enough_s = min(
            _EVIDENCE_S.get(label.label, _USUAL_EVIDENCE_S), 0.9 * (label.end_s - label.start_s)
        )
        inside = _overlap_s(label, windows) >= enough_s
        abnormal |= _most_active(inside, windows) if _is_long(label) else inside
    return calm, abnormal


def centred_in(labels: Iterable[Label], windows: Windows) -> Mask:
    """The windows whose middle five seconds are mostly in a label, or hold all of a short one."""
    inside, middle_s = np.zeros(len(windows.start_s), bool), windows.start_s + WINDOW_S / 2
    for start_s, end_s in (label.span for label in labels):
        reach_s = max(end_s - start_s, STRIDE / RATE_HZ) / 2
        inside |= np.abs(middle_s - (start_s + end_s) / 2) <= reach_s
    return inside


def true_states(example: Example, windows: Windows) -> tuple[Mask, Mask]:
    """Which windows have a known state, and which are abnormal, by what lies at their middle.

    All of a simulated flight's are known. Hazards and aerobatics are abnormal, and the rest normal.
    """
    aerobatics = [e for e in (*example.maneuvers, *example.unusual) if e.label in _AEROBATIC]
    abnormal = centred_in([e for e in example.hazards if not _is_long(e)] + aerobatics, windows)
    known = centred_in(example.calm, windows) | example.complete | is_unlabelled(example)
    for label in filter(_is_long, example.hazards):
        inside = centred_in([label], windows)
        abnormal |= _most_active(inside, windows)
        known &= ~inside
    return known | abnormal, abnormal
