"""Maneuvers: the recogniser's finds, held to their definitions and measured."""

from dataclasses import asdict, replace

import numpy as np

from flightlake import catalogue
from flightlake.catalogue import CATALOGUE
from flightlake.flight import Flight, Signals
from flightlake.lake.rows import Row
from flightlake.models.motion import NEEDS, Motion
from flightlake.models.recogniser import Find, Recogniser
from flightlake.profile import Category
from flightlake.spans import shared_s

# A figure's ends are soft, so its definition is also tried this much wider at each end.
_SLACK = 0.1


def can_find_maneuvers(signals: Signals) -> bool:
    return all(name in signals for name in NEEDS)


def wanted_in(category: Category) -> list[str]:
    # An airliner's upset can look like an aileron roll, and must not be filed as one.
    return [name for name, each in CATALOGUE.items() if each.turn or category == "trainer"]


def find_maneuvers(
    flight: Flight, smooth: Signals, category: Category, model: Recogniser
) -> list[Find]:
    """The flight's maneuvers in order, none inside another."""
    if not can_find_maneuvers(smooth):
        return []
    finds = model.find(Motion(smooth, flight.airborne), wanted_in(category))
    turns = catalogue.banked(flight.signals) if finds else []
    confirmed = (_confirmed(find, flight.signals, turns) for find in finds)
    return without_overlaps([find for find in confirmed if find])


def _confirmed(find: Find, signals: Signals, turns: list[tuple[float, float]]) -> Find | None:
    """The find, if the unsmoothed signals meet its definition. A turn takes its exact ends."""
    maneuver, span = CATALOGUE[find.maneuver], (find.start_s, find.end_s)
    if maneuver.turn:
        start_s, end_s = max(turns, key=lambda turn: shared_s(turn, span), default=span)
        if shared_s((start_s, end_s), span) and maneuver.flown(signals.between(start_s, end_s)):
            return replace(find, start_s=start_s, end_s=end_s)
        return None
    slack_s = max(_SLACK * (find.end_s - find.start_s), 1 / signals.rate_hz)
    for widened_s in (0, slack_s):
        start_s = signals.at(signals.index(find.start_s - widened_s))
        end_s = signals.at(signals.index(find.end_s + widened_s))
        if maneuver.flown(signals.between(start_s, end_s)):
            return replace(find, start_s=start_s, end_s=end_s)
    return None


def without_overlaps(finds: list[Find]) -> list[Find]:
    """Of finds that share much of their time, the first given. Neighbours may touch."""
    kept: list[Find] = []
    for find in finds:
        if not any(_clash(find, other) for other in kept):
            kept.append(find)
    return sorted(kept, key=lambda find: find.start_s)


def _clash(a: Find, b: Find) -> bool:
    shorter_s = min(a.end_s - a.start_s, b.end_s - b.start_s)
    return shared_s((a.start_s, a.end_s), (b.start_s, b.end_s)) > 0.3 * shorter_s


def measured(find: Find, signals: Signals) -> Row:
    """A `maneuvers` row. Pass the unsmoothed signals, so that peaks are the recorded ones."""
    stretch = signals.between(find.start_s, find.end_s)
    row = asdict(find) | {"direction": CATALOGUE[find.maneuver].direction(stretch)}
    for name in ("altitude_ft", "airspeed_kt", "heading_deg"):
        row[f"entry_{name}"], row[f"exit_{name}"] = stretch.first_of(name)[[0, -1]].tolist()
    load = stretch.first_of("normal_g")
    return row | {
        "peak_bank_deg": float(np.fmax.reduce(np.abs(stretch["roll_deg"]))),
        "peak_normal_g": float(np.fmax.reduce(load)),
        "least_normal_g": float(np.fmin.reduce(load)),
    }
