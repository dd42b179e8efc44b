"""Which of two maneuvers at the same time is kept."""

from collections.abc import Sequence
from itertools import compress
from typing import TypeVar

import numpy as np

from flightlake.labels import OTHER, Label
from flightlake.numerics.spans import shared_s
from flightlake.reference.catalogue import FLIGHT_TESTS, MODES, SUSTAINED, TURNS

Found = TypeVar("Found", bound=Label)


def without_overlaps(detections: Sequence[Found]) -> list[Found]:
    """The detections in time order. Of two that overlap much, the earlier in the list is kept."""
    starts_s, ends_s = np.reshape([each.span for each in detections], (-1, 2)).T
    kept = np.zeros(len(detections), bool)
    for n, detection in enumerate(detections):
        rivals = np.flatnonzero(kept & (starts_s < ends_s[n]) & (ends_s > starts_s[n]))
        kept[n] = not displaced(detection, [detections[each] for each in rivals])
    return sorted(compress(detections, kept), key=lambda detection: detection.start_s)


def displaced(detection: Label, others: Sequence[Label]) -> bool:
    """Whether the others take up too much of its time for it to stand beside them."""
    name, seconds = detection.label, detection.end_s - detection.start_s
    covered_s = 0.0
    for other in others:
        both_s = shared_s(detection.span, other.span)
        if not both_s or _may_overlap(name, other.label):
            continue
        # A chandelle ends just above the stall, and then its nose is lowered.
        if (name, other.label) == ("stall", "chandelle"):
            return True
        if any(name in kind and other.label not in kind for kind in (TURNS, SUSTAINED)):
            # A figure's last bank can run on into a turn, and a long exercise can hold a stall.
            covered_s += both_s
        elif both_s > 0.35 * min(seconds, other.end_s - other.start_s):
            return True
    return covered_s >= seconds / 2 > 0


def inside(detection: Label, others: Sequence[Label]) -> bool:
    """Whether most of it lies within the others."""
    shared = sum(shared_s(detection.span, other.span) for other in others)
    return 2 * shared > detection.end_s - detection.start_s


def without_false_tests(detections: Sequence[Found]) -> list[Found]:
    """A student who fights a failed engine swings and slips, but is flying no flight test."""
    exercises = [each for each in detections if each.label in SUSTAINED]
    # A mode may well be measured at a low speed, and is too regular to be a student's wandering.
    fast = [each for each in exercises if each.label != "slow_flight"]
    return [
        each
        for each in detections
        if each.label not in FLIGHT_TESTS
        or not inside(each, fast if each.label in MODES else exercises)
    ]


def _may_overlap(name: str, other: str) -> bool:
    if name == other or other == OTHER:
        return False
    if "one_engine" in (name, other):
        return True
    if name in SUSTAINED:
        return other in TURNS
    return other in SUSTAINED and name not in TURNS
