"""The catalogue's maneuvers in one flight: what each method proposes, held to the definitions."""

from bisect import bisect
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from flightlake.models.maneuvers.detection import Detection, spans_of
from flightlake.models.maneuvers.model import ManeuverModel
from flightlake.numerics.arrays import Mask
from flightlake.numerics.spans import shared_s
from flightlake.reference.catalogue import CATALOGUE, SHAPES, SUSTAINED, TURNS, by_rule
from flightlake.reference.catalogue.overlaps import without_false_tests, without_overlaps
from flightlake.reference.catalogue.turning import borders_a_gap
from flightlake.tasks.analysis.dynamic_modes import find_modes
from flightlake.tasks.analysis.maneuver_inputs import ManeuverInputs

# On real flights, plain rules find these at least as well as any network does.
BY_RULE = (*SUSTAINED, "steep_turn", "stall", "lazy_eight")
# A figure's ends are imprecise, so its definition is also tried this much wider at each end.
_SLACK = 0.1
# A turn that meets its definition is dropped only if SDNN gives it a lower probability than this.
_MIN_TURN_PROBABILITY = 0.02
# Half of a lazy eight, or an abandoned roll, meets a hard turn's definition too.
_MIN_HARD_TURN_PROBABILITY = 0.25


def find_catalogued(
    inputs: ManeuverInputs, wanted: Collection[str], method: str, model: ManeuverModel
) -> list[Detection]:
    """`method` is "best", or one by itself: "rules", "sdnn", "lstm" or "uadtw"."""
    proposed = _proposals(inputs, wanted, method, model)
    found = [each for proposal in proposed if (each := confirmed(proposal, inputs))]
    found = without_false_tests([*find_modes(inputs.flight, wanted), *_strongest_first(found)])
    # Bank angle gives a turn's ends exactly, so turns need no sliding search. SDNN scores them.
    unscored = set(TURNS) - _ruled(wanted, method) if method in ("best", "sdnn") else set()
    found += [Detection(*each.span, each.label) for each in inputs.turns if each.label in unscored]
    return _with_sdnn_scores(without_overlaps(found), unscored, inputs, model)


def resolved(detections: Sequence[Detection]) -> list[Detection]:
    """The detections in time order, with only the stronger of two that overlap."""
    return without_overlaps(_strongest_first(detections))


def _strongest_first(detections: Sequence[Detection]) -> list[Detection]:
    """A figure wins over the turns in it, and a long one over its parts unless far less likely.

    Stalls come after the other figures, some of which pass close to one.
    """

    def strength(each: Detection) -> tuple[bool, bool, bool, float]:
        weight = each.confidence * (each.end_s - each.start_s) ** 0.1
        return each.label not in TURNS, each.label not in SUSTAINED, each.label != "stall", weight

    return sorted(detections, key=strength, reverse=True)


def _proposals(
    inputs: ManeuverInputs, wanted: Collection[str], method: str, model: ManeuverModel
) -> list[Detection]:
    if method == "rules":
        return _by_rule(inputs, wanted, model)
    if method == "uadtw":
        return _calibrated(model.catalogued.nearest(inputs.motion, wanted), model)
    if method == "lstm":
        detections = model.lstm_detections(inputs.motion)
        return _calibrated([each for each in detections if each.label in wanted], model)
    ruled = _ruled(wanted, method)
    figures = _possible(inputs, set(wanted) & set(SHAPES) - set(TURNS) - ruled)
    if not figures:
        return _by_rule(inputs, ruled, model)
    seconds, others = np.any([*figures.values()], axis=0), []
    if method == "best":
        others = [e for e in model.lstm_detections(inputs.motion, seconds) if e.label in figures]
        others += [each for each in _by_rule(inputs, figures, model) if confirmed(each, inputs)]
    found = model.catalogued.find(inputs.motion, figures, also=spans_of(others), seconds=seconds)
    return _by_rule(inputs, ruled, model) + _calibrated(found, model)


def _ruled(wanted: Collection[str], method: str) -> set[str]:
    """The classes that are left to plain rules while the networks seek the rest."""
    return set(wanted) & set(BY_RULE) if method == "best" else set()


def _possible(inputs: ManeuverInputs, names: Collection[str]) -> dict[str, Mask]:
    """The figures that this flight could hold, and the seconds at which it could."""
    masks = {name: CATALOGUE[name].possible(inputs.situation) for name in names}
    return {name: seconds for name, seconds in masks.items() if seconds.any()}


def _by_rule(
    inputs: ManeuverInputs, names: Collection[str], model: ManeuverModel
) -> list[Detection]:
    found = [each for each in inputs.turns if each.label in names]
    found += [each for name in sorted(names) for each in by_rule(name, inputs.situation)]
    return [Detection(*each.span, each.label, model.rule_confidence(each.label)) for each in found]


def _with_sdnn_scores(
    found: list[Detection], turns: Collection[str], inputs: ManeuverInputs, model: ManeuverModel
) -> list[Detection]:
    """One pass of SDNN explains each detection that it knows, and scores or drops the `turns`."""
    known = [each for each in found if each.label in model.catalogued.names]
    if not known:
        return found
    kept = [each for each in found if each.label not in model.catalogued.names]
    for each, as_turn in zip(*model.catalogued.explained(inputs.motion, known, TURNS), strict=True):
        least = _MIN_HARD_TURN_PROBABILITY if each.label == "hard_turn" else _MIN_TURN_PROBABILITY
        if each.label not in turns:
            kept.append(each)
        # SDNN knows whole turns, so it cannot judge one that a gap cuts short.
        elif as_turn > least or borders_a_gap(inputs.flight.signals, each.span):
            kept.append(replace(each, confidence=model.calibrated(as_turn)))
    return sorted(kept, key=lambda each: each.start_s)


def _calibrated(detections: list[Detection], model: ManeuverModel) -> list[Detection]:
    return [replace(each, confidence=model.calibrated(each.confidence)) for each in detections]


def confirmed(detection: Detection, inputs: ManeuverInputs) -> Detection | None:
    """The detection, if the unsmoothed signals meet its definition. A turn takes its exact ends."""
    signals, duration_s = inputs.flight.signals, detection.end_s - detection.start_s
    maneuver = CATALOGUE[detection.label]
    if maneuver.turn:
        # A turn that takes up most of the detection holds its middle.
        after = bisect(inputs.turns, sum(detection.span) / 2, key=lambda each: each.start_s)
        turn = inputs.turns[after - 1] if after else None
        if turn and shared_s(turn.span, detection.span) > duration_s / 2:
            return Detection(*turn.span, turn.label, detection.confidence)
        return None
    if not maneuver.possible(inputs.situation)[inputs.situation.part(detection.span)].any():
        return None
    if maneuver.test is None:
        return detection
    for widened_s in (0, max(_SLACK * duration_s, 1 / signals.rate_hz)):
        stretch = signals.between(detection.start_s - widened_s, detection.end_s + widened_s)
        if maneuver.flown(stretch):
            return replace(detection, start_s=stretch.start_s, end_s=stretch.end_s)
    return None
