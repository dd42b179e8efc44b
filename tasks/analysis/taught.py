"""Users' teaching applied to one flight. Taught figures only add; only a decision removes."""

from collections.abc import Collection

from flightlake.flight import Flight
from flightlake.lake.decisions.maneuvers import same_maneuver
from flightlake.models.maneuvers.detection import Detection
from flightlake.models.maneuvers.pattern import STEPS
from flightlake.models.maneuvers.taught import Taught
from flightlake.reference.catalogue import CATALOGUE
from flightlake.reference.catalogue.overlaps import displaced, without_overlaps
from flightlake.tasks.analysis.catalogued import confirmed
from flightlake.tasks.analysis.maneuver_inputs import ManeuverInputs

# A match's motion is at most this many times larger or smaller than its example's.
_MOST_SCALE = 1.6
_MOST_A_FLIGHT = 100


def taught_matches(
    inputs: ManeuverInputs, wanted: Collection[str], taught: Taught, reach: float = 1.0
) -> list[Detection]:
    """The stretches within `reach` times an example's limit, the nearest first.

    Confidence falls from 1 for the example itself to a half at its limit.
    """
    examples = [e for e in taught.examples if e.name in wanted or e.name not in CATALOGUE]
    if not examples:
        return []
    motion, matches = inputs.motion.without_roll_direction(), []
    for example in examples:
        spans, distances = example.pattern.nearest(motion, _MOST_A_FLIGHT, reach * example.limit)
        scales = example.pattern.scales(motion.sequences(spans, STEPS))
        matches += [
            Detection(start_s, end_s, example.name, 1 - distance / example.limit / 2, distance)
            for (start_s, end_s), distance, scale in zip(
                spans.tolist(), distances.tolist(), scales, strict=True
            )
            if 1 / _MOST_SCALE <= scale <= _MOST_SCALE
        ]
    return sorted(matches, key=lambda each: each.uadtw_distance or 0)


def with_taught(
    found: list[Detection], inputs: ManeuverInputs, wanted: Collection[str], taught: Taught
) -> list[Detection]:
    """A figure of the users' own stands beside the catalogue's maneuvers that it overlaps.

    One taught under a catalogue name must meet that definition, and goes where there is room.
    """
    added = []
    for match in taught_matches(inputs, wanted, taught):
        if match.label not in CATALOGUE:
            added.append(match)
        elif (checked := confirmed(match, inputs)) and checked.label == match.label:
            added += [] if displaced(checked, found) else [checked]
    return found + without_overlaps(added)


def with_kept(found: list[Detection], flight: Flight, taught: Taught) -> list[Detection]:
    """In time order, with the taught figures that only an earlier version found."""
    kept = [
        Detection(*each.shifted(first_airborne_s(flight)).span, each.label, each.confidence)
        for each in taught.kept.get(flight.flight_id, ())
    ]
    return sorted(found + [e for e in kept if not same_maneuver(e, found)], key=lambda e: e.span)


def first_airborne_s(flight: Flight) -> float:
    return flight.signals.at(int(flight.airborne.argmax()))
