"""Where turns begin and end, and which of the five kinds each is."""

from itertools import pairwise

import numpy as np

from flightlake.flight import Signals
from flightlake.labels import Label
from flightlake.numerics.arrays import Floats
from flightlake.numerics.spans import runs
from flightlake.numerics.statistics import median
from flightlake.reference.catalogue.stretch import STRETCH_CHANNELS, Stretch, select_channels

STEEP_BANK_DEG = 35
# The least that a hard turn turns through, and that a gentler one does.
_HARD_TURN_DEG, _GENTLE_TURN_DEG = 60, 150
WINGS_LEVEL_DEG = 8
LEVEL_FPM = 200
# A steep turn that sinks this much is still a steep turn, badly flown. A spiral loses far more.
_LEVEL_FT_A_CIRCLE = 500
# A turn is not over when the wings pass through level for a moment, or sag toward it for longer.
_DIP_S = 2.5
_SAG_S = 10


def turns(signals: Signals) -> list[Label]:
    """Every turn of the five kinds, by the definitions alone."""
    signals, found = select_channels(signals, STRETCH_CHANNELS), []
    swung_deg = np.abs(np.diff(Stretch(signals).heading, prepend=0)).cumsum()
    for span in banked(signals):
        first, last = map(signals.index, span)
        # Most banks are corrections or a circuit's corners, and are dismissed before more work.
        most_deg = swung_deg[last] - swung_deg[first]
        if last - first < 2 or most_deg < _HARD_TURN_DEG:
            continue
        steep = (np.abs(signals["roll_deg"][first : last + 1]) > STEEP_BANK_DEG).any()
        if (steep or most_deg >= _GENTLE_TURN_DEG) and (
            kind := kind_of_turn(Stretch(signals.between(*span)))
        ):
            found.append(Label(*span, kind))
    return found


def banked(signals: Signals) -> list[tuple[float, float]]:
    """Each stretch from wings level to wings level, or to the reversal into the next turn."""
    roll = Stretch(signals).roll
    roll = np.where(np.isnan(signals["roll_deg"]), np.nan, roll - roll_bias_deg(roll))
    sides = _banked_right(roll, signals.rate_hz) + _banked_right(-roll, signals.rate_hz)
    half_step = 0.5 / signals.rate_hz
    return [
        (
            max(signals.at(first) - half_step, signals.start_s),
            min(signals.at(last) - half_step, signals.end_s),
        )
        for first, last in sorted(sides)
    ]


def borders_a_gap(signals: Signals, span: tuple[float, float]) -> bool:
    """Such a turn was not seen whole, so even its kind is in doubt."""
    margin_s = max(1.5 / signals.rate_hz, 1)
    around = slice(signals.index(span[0] - margin_s), signals.index(span[1] + margin_s) + 1)
    names = "roll_deg", "heading_deg"
    return any(name not in signals or np.isnan(signals[name][around]).any() for name in names)


def roll_bias_deg(roll: Floats) -> float:
    """What the sensor reads with the wings level, as they are for most of a flight."""
    level = roll[np.abs(roll) < 5]
    return median(level) if len(level) > len(roll) / 4 else 0.0


def _banked_right(bank: Floats, rate_hz: float) -> list[tuple[int, int]]:
    """Each stretch with the right wing low, with its dips and sags bridged."""
    right = bank > WINGS_LEVEL_DEG
    for (_, first), (last, _) in pairwise(runs(right)):
        between, seconds = bank[first:last], (last - first) / rate_hz
        least_deg = -WINGS_LEVEL_DEG if seconds < _DIP_S else WINGS_LEVEL_DEG / 2
        if seconds < _SAG_S and not (between < least_deg).any():
            right[first:last] = True
    return runs(right)


def kind_of_turn(stretch: Stretch) -> str | None:
    """Which of the five turns this is. One function decides, so no stretch can be two of them."""
    if stretch.peak_bank >= 90 or np.abs(stretch.pitch).max() >= 35:
        return None
    steeply, turned = _turned_steeply(stretch), abs(stretch.turned)
    # A student may roll in and out slowly, and let the bank sag, but still goes all the way round.
    long_and_steep = steeply >= 270 or (turned >= 330 and steeply >= 0.55 * turned)
    if long_and_steep and abs(stretch.climbed_ft) <= _LEVEL_FT_A_CIRCLE * max(turned / 360, 1):
        return "steep_turn"
    if steeply >= _HARD_TURN_DEG and not long_and_steep:
        return "hard_turn"
    # Taxiing in a circle is no orbit.
    if turned < _GENTLE_TURN_DEG or stretch.peak_bank < WINGS_LEVEL_DEG / 2:
        return None
    if abs(stretch.climb_fpm) >= LEVEL_FPM:
        return "climbing_turn" if stretch.climb_fpm > 0 else "descending_turn"
    return "orbit" if turned >= 330 and steeply < _HARD_TURN_DEG else None


def _turned_steeply(stretch: Stretch) -> float:
    """Heading turned while the bank was steep, counting the part of a step that crosses into it."""
    if stretch.peak_bank <= STEEP_BANK_DEG:
        return 0.0
    bank = np.abs(stretch.roll)
    steeper, change = np.maximum(bank[1:], bank[:-1]), np.abs(np.diff(bank))
    share = np.clip((steeper - STEEP_BANK_DEG) / np.maximum(change, 1e-6), 0, 1)
    return float(abs(np.diff(stretch.heading) @ share))
