"""The figures that pass through inverted flight.

A find may be cut short at either end, so each asks for well under the full rotation.
"""

import numpy as np

from flightlake.caching import cached
from flightlake.numerics.arrays import Mask
from flightlake.numerics.spans import close_gaps, runs
from flightlake.reference.catalogue.situation import Seconds, Situation
from flightlake.reference.catalogue.stretch import Stretch


@cached
def inverted(situation: Situation) -> Mask:
    """Near the vertical or past it. A quick roll may be past it for less than a second."""
    return situation.observed & ((np.abs(situation.roll) > 80) | (np.abs(situation.pitch) > 60))


def roll_candidates(situation: Situation) -> list[Seconds]:
    """From wings level to wings level, around each passage through inverted."""
    rolling = runs(close_gaps(np.abs(situation.roll) > 20, 2))
    past_vertical = inverted(situation)
    return [(first - 1, last) for first, last in rolling if past_vertical[first:last].any()]


def _over_the_top_and_down(stretch: Stretch) -> bool:
    pitch = stretch.pitch
    return bool(pitch.max() > 40 and pitch.min() < -55 and 210 <= stretch.pulled <= 480)


def loop(stretch: Stretch) -> bool:
    return bool(
        _over_the_top_and_down(stretch)
        and stretch.pitch.max() > 60
        and stretch.off_course < 45
        and abs(stretch.rolled) < 100
    )


def cloverleaf(stretch: Stretch) -> bool:
    return bool(
        _over_the_top_and_down(stretch)
        and 45 <= stretch.off_course <= 135
        and 35 <= abs(stretch.rolled) <= 200
    )


def _half_loop_and_half_roll(stretch: Stretch) -> bool:
    return (
        100 <= stretch.pulled <= 250
        and 60 <= abs(stretch.rolled) <= 280
        and stretch.off_course > 120
    )


def immelmann(stretch: Stretch) -> bool:
    up = stretch.pitch.max() > 60 and stretch.pitch.min() > -45 and stretch.climbed_ft > 0
    return bool(up and _half_loop_and_half_roll(stretch))


def split_s(stretch: Stretch) -> bool:
    down = stretch.pitch.min() < -60 and stretch.pitch.max() < 45 and stretch.climbed_ft < 0
    return bool(down and _half_loop_and_half_roll(stretch))


def aileron_roll(stretch: Stretch) -> bool:
    return bool(
        240 <= abs(stretch.rolled) <= 450
        and np.abs(stretch.pitch).max() < 45
        and stretch.off_course < 60
    )
