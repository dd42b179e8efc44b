"""Labels a sortie by checking each of the pilot's attempts against its definition."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from flightlake.flight import Signals
from flightlake.labels import Label
from flightlake.numerics.arrays import moving_mean
from flightlake.numerics.spans import close_gaps, drop_short, runs
from flightlake.reference.catalogue import CATALOGUE, SUSTAINED, Situation, by_rule, turns
from flightlake.reference.catalogue.overlaps import displaced, without_false_tests, without_overlaps
from flightlake.simulator.aircraft import Aircraft
from flightlake.simulator.hazards import HAZARDS, LIGHT_CHOP_RMS_G


class SortieLabels(NamedTuple):
    maneuvers: list[Label]
    hazards: list[Label]
    unusual: list[Label]


def label_attempts(signals: Signals, attempts: Sequence[Label], aircraft: Aircraft) -> SortieLabels:
    """Keep the attempts that met their definition. The rest are unusual, under their own name."""
    labels, situation = SortieLabels([], [], []), _true_situation(signals, aircraft)
    # Turns, stalls and long exercises are labelled whether or not they were intended, but the
    # spiral of an upset is not.
    names = ["holding"] if aircraft.category == "transport" else ["stall", *SUSTAINED]
    ruled = [*(each for name in names for each in by_rule(name, situation)), *turns(signals)]
    unplanned = without_overlaps([each for each in ruled if not displaced(each, attempts)])
    labels.maneuvers.extend(unplanned)
    labels.unusual.extend(_unusual_stretches(signals, [*attempts, *unplanned]))

    plausible = without_false_tests([*attempts, *unplanned])
    for attempt in attempts:
        name, stretch = attempt.label, signals.between(*attempt.span)
        if (
            name in CATALOGUE
            and attempt in plausible
            and CATALOGUE[name].flown(stretch)
            and CATALOGUE[name].possible(situation)[situation.part(attempt.span)].any()
        ):
            labels.maneuvers.append(attempt)
        elif name in HAZARDS and HAZARDS[name].happened(stretch, aircraft.category):
            labels.hazards.append(attempt)
        else:
            labels.unusual.append(attempt)
    for kind in labels:
        kind.sort(key=lambda each: each.start_s)
    return labels


def _true_situation(signals: Signals, aircraft: Aircraft) -> Situation:
    height_ft = signals["radio_altitude_ft"]
    airborne = ~close_gaps(signals["on_ground"] > 0.5, 10 * signals.rate_hz)
    # Only an approach comes this low with its flaps down.
    finals = runs((height_ft < 310) & (signals["flaps"] >= aircraft.landing_flaps))
    lowest_s = [signals.at(first + int(height_ft[first:last].argmin())) for first, last in finals]
    return Situation(signals, airborne, height_ft, None, lowest_s, aircraft.stall_kt)


def _unusual_stretches(signals: Signals, attempts: Sequence[Label]) -> list[Label]:
    """The dives, pulls and air worse than light chop that lie outside every attempt."""
    rate_hz, pitch_deg = signals.rate_hz, signals["pitch_deg"]
    attempted = np.zeros(len(signals), dtype=bool)
    for attempt in attempts:
        attempted[signals.index(attempt.start_s) : signals.index(attempt.end_s)] = True
    lift_g = signals["normal_g"] * np.cos(np.radians(signals["roll_deg"]))
    violent = (pitch_deg > 25) | (pitch_deg < -15) | (np.abs(lift_g - 1) > 0.6)
    bumps_g = np.where(attempted | violent, 0, lift_g - moving_mean(lift_g, 5 * rate_hz))
    rough = moving_mean(bumps_g**2, 20 * rate_hz) > LIGHT_CHOP_RMS_G**2
    unsettled = (violent | rough) & (signals["radio_altitude_ft"] > 50)
    unsettled = close_gaps(unsettled | attempted, 5 * rate_hz) & ~attempted
    return [
        Label(signals.at(first), signals.at(last), "unsettled")
        for first, last in runs(drop_short(unsettled, 0.5 * rate_hz))
    ]
