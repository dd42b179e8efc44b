"""From what the pilot tried to what the aircraft really did."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from flightlake.catalogue import CATALOGUE, steep_turns
from flightlake.flight import Signals
from flightlake.labels import Label
from flightlake.simulator.hazards import HAZARDS
from flightlake.spans import close_gaps, drop_short, overlap, runs, shared_s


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
    verdicts.unusual.extend(_entries_and_exits(signals, attempts))
    for labels in verdicts:
        labels.sort(key=lambda each: each.start_s)
    return verdicts


def _entries_and_exits(signals: Signals, attempts: Sequence[Label]) -> list[Label]:
    """The dives and hard pulls between figures, which ordinary flying never holds."""
    pitch_deg = signals["pitch_deg"]
    lift_g = signals["normal_g"] * np.cos(np.radians(signals["roll_deg"]))
    violent = (pitch_deg > 25) | (pitch_deg < -15) | (np.abs(lift_g - 1) > 0.6)
    violent &= signals["radio_altitude_ft"] > 50
    for attempt in attempts:
        violent[signals.index(attempt.start_s) : signals.index(attempt.end_s)] = True
    violent = close_gaps(violent, 5 * signals.rate_hz)
    for attempt in attempts:
        violent[signals.index(attempt.start_s) : signals.index(attempt.end_s)] = False
    return [
        Label(signals.at(first), signals.at(last), "entry_or_exit")
        for first, last in runs(drop_short(violent, 0.5 * signals.rate_hz))
    ]
