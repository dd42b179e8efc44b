"""Descents with the power off: the steep ones, and glides toward a field."""

import numpy as np

from flightlake.caching import cached
from flightlake.numerics.arrays import moving_mean
from flightlake.numerics.spans import close_gaps, runs
from flightlake.numerics.statistics import median
from flightlake.reference.catalogue.situation import Seconds, Situation

_LOST_FT, _BANK_DEG, _SPIRAL_DEG = 700, 25, 540
# A steep spiral's limit. Any steeper is a wind-up turn, aerobatics or an upset.
_STEEPEST_BANK_DEG = 62
# A jet's everyday descent is at idle too, but at about 1 in 18.
_STEEP_GRADIENT = 0.1
# Multiples of the stalling speed. A glide is flown well below this, and an emergency descent above.
_FAST = 1.95
# The definition's "about 700 ft", with room for the error of an estimated height.
_LOW_FT = 850
_SHORTEST_GLIDE_S, _CLIMB_OUT_S = 30, 45


@cached
def steep_descents(situation: Situation) -> list[Seconds]:
    bank = np.abs(situation.bank)
    # An emergency descent may bank to each side in turn.
    banked = close_gaps((moving_mean(bank, 3) > 12) & (situation.climb_rate_fpm < -200), 6)
    found = []
    for first, last in runs(banked & situation.observed):
        part = slice(first, last)
        lost_ft = situation.altitude[first] - situation.altitude[part].min()
        circled = _circled(situation, part)
        if (
            lost_ft >= _LOST_FT
            # One circle at gliding speed is only a turn within a glide.
            and (circled or lost_ft >= 1000 or not situation.over_stall[part].max() < 0.9 * _FAST)
            and lost_ft >= _STEEP_GRADIENT * situation.true_speed_fps[part].sum()
            and median(bank[part]) >= _BANK_DEG
            and bank[part].max() < 90
            and np.quantile(bank[part], 0.9) < _STEEPEST_BANK_DEG
            and situation.power_off[part].mean() > 0.5
            # A gliding turn on to the final approach loses as much.
            and situation.in_circuit[part].mean() < 0.5
        ):
            found.append((first - 1, last))
    return found


def kind_of_steep_descent(situation: Situation, part: slice) -> str:
    """A steep spiral is over a circle and a half at gliding speed."""
    fast = median(situation.over_stall[part]) > _FAST
    return "steep_spiral" if _circled(situation, part) and not fast else "emergency"


def _circled(situation: Situation, part: slice) -> bool:
    heading = situation.heading[part]
    return bool(abs(heading[-1] - heading[0]) >= _SPIRAL_DEG)


def forced_landings(situation: Situation) -> list[Seconds]:
    """A glide that follows a steep descent begins where that ends."""
    # An instructor opens the throttle now and then to clear the engine. With no gauge, rising air
    # hides a glide for longer than that.
    gliding = close_gaps(situation.power_off, 12 if np.isfinite(situation.power).any() else 25)
    steep, found = situation.mask(steep_descents(situation)), []
    for first, last in runs(gliding & situation.observed & ~steep):
        if last - first < _SHORTEST_GLIDE_S:
            continue
        part, after = slice(first, last), slice(last - 1, last + _CLIMB_OUT_S)
        lost_ft = situation.altitude[first] - situation.altitude[last - 1]
        bottom = last - 1 + int(situation.altitude[after][:15].argmin())
        height_ft = situation.height_ft[bottom]
        # Where the height is unknown, only a long glide is told from an ordinary descent.
        low = lost_ft >= 1000 if np.isnan(height_ft) else height_ft < _LOW_FT and lost_ft >= 400
        if (
            low
            and situation.altitude[after].max() - situation.altitude[bottom] >= 100
            and situation.aloft[after].mean() > 0.8
            and not median(situation.over_stall[part]) > 1.1 * _FAST
        ):
            found.append((first, last))
    return found
