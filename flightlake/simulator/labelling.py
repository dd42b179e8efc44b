"""From what the pilot tried to what the aircraft really did."""

from collections.abc import Sequence
from typing import NamedTuple

from flightlake.catalogue import CATALOGUE, steep_turns
from flightlake.flight import Signals
from flightlake.labels import Label
from flightlake.simulator.hazards import HAZARDS
from flightlake.spans import overlap, shared_s


class Verdicts(NamedTuple):
    maneuvers: list[Label]
    hazards: list[Label]
    unusual: list[Label]


def judge(signals: Signals, attempts: Sequence[Label], category: str) -> Verdicts:
    """Keep the attempts that met their definition. The rest are unusual, under their own name."""
    verdicts = Verdicts([], [], [])
    others = [each for each in attempts if each.label != "steep_turn"]
    # A steep turn is one whether or not it was meant, but the spiral of an upset is not.
    turns = [
        span
        for span in steep_turns(signals)
        if not any(shared_s(span, each.span) > 2 for each in others)
    ]
    verdicts.maneuvers.extend(Label(*span, "steep_turn") for span in turns)

    for attempt in attempts:
        name, stretch = attempt.label, signals.between(*attempt.span)
        if name == "steep_turn":
            if not any(overlap(span, attempt.span) > 0.5 for span in turns):
                verdicts.unusual.append(attempt)
        elif name in CATALOGUE and CATALOGUE[name].flown(stretch):
            verdicts.maneuvers.append(attempt)
        elif name in HAZARDS and HAZARDS[name].happened(stretch, category):
            verdicts.hazards.append(attempt)
        else:
            verdicts.unusual.append(attempt)
    verdicts.maneuvers.sort(key=lambda each: each.start_s)
    return verdicts
