"""Where stalls and slow flight lie in a flight."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from flightlake.caching import cached
from flightlake.numerics.arrays import Mask, moving_mean
from flightlake.numerics.spans import close_gaps, drop_short, runs
from flightlake.reference.catalogue.one_engine import weakest_ratio
from flightlake.reference.catalogue.situation import Seconds, Situation
from flightlake.reference.catalogue.training import ACCELERATED_BANK_DEG, STALL_BREAK_DEG, stall

STALL_LEAD_S, _RECOVERY_S = 12, 9
# Speeds are multiples of the stalling speed. A stall warning sounds 5 to 10 kt above the stall.
_WARNING = 1.2
# Slow flight lies below an approach's 1.3, and has been left once it is well above that.
_SLOW, _NO_LONGER_SLOW = 1.3, 1.42
_SLOW_FLIGHT_S = 20
# Lower than these, a nose that rises and falls at low speed is a flare or a go-around.
_CLEAR_OF_GROUND_FT, _CIRCUIT_FT = 300, 1000


@cached
def near_the_stall(situation: Situation) -> Mask:
    """Within the stall warning for the load being pulled, or with no airspeed, nose high."""
    # With the wings level, a high load is a gust.
    most_g = np.where(np.abs(situation.bank) > 15, np.inf, 1.25)
    load_g = np.minimum(np.fmax(situation.signals.first_of("normal_g"), 1), most_g)
    margin = situation.over_stall / np.sqrt(load_g)
    near = margin < _WARNING
    if np.isnan(margin[situation.airborne]).any():
        near |= np.isnan(margin) & (situation.nose_above_path > 9)
    in_circuit = situation.in_circuit & ~(situation.height_ft > _CIRCUIT_FT)
    return near & situation.observed & ~in_circuit & ~(situation.height_ft < _CLEAR_OF_GROUND_FT)


def _breaks(situation: Situation) -> list[Seconds]:
    """Around each break: the steepest fall of the nose that begins near the stall."""
    near = near_the_stall(situation)
    if not near.any():
        return []
    ahead = sliding_window_view(np.pad(situation.pitch, (0, 3), "edge"), 4)
    falls = np.where(near, situation.pitch - ahead.min(axis=1), 0)
    # A secondary stall needs about this long to pull up and break again.
    steepest = sliding_window_view(np.pad(falls, 8), 17).max(axis=1)
    breaks = [first for first, _ in runs((falls >= STALL_BREAK_DEG) & (falls == steepest))]
    return [(each - STALL_LEAD_S, each + _RECOVERY_S) for each in breaks]


@cached
def stalls(situation: Situation) -> list[Seconds]:
    return [each for each in _breaks(situation) if stall(situation.stretch(each))]


def kind_of_stall(situation: Situation, part: slice) -> str:
    broke = min(part.start + STALL_LEAD_S, part.stop - 1)
    before = slice(max(broke - 4, 0), broke)
    if np.abs(situation.bank[before]).max(initial=0) >= ACCELERATED_BANK_DEG:
        return "accelerated"
    # The throttle is often opened a moment before the nose falls, so look well before it.
    entry = slice(max(broke - 6, 0), max(broke - 2, 1))
    if np.isfinite(situation.power[entry]).all():
        return "power_on" if situation.power[entry].mean() > 0.45 else "power_off"
    # With no gauge, an entry that climbs was under power.
    return "power_on" if situation.climb_rate_fpm[entry].mean() > 250 else "power_off"


def slow_flight(situation: Situation) -> list[Seconds]:
    speed = moving_mean(situation.over_stall, 5)
    possible = (speed < _NO_LONGER_SLOW) & situation.aloft & ~(situation.height_ft < 500)
    if not drop_short(possible, _SLOW_FLIGHT_S).any():
        return []
    # A demonstration of the least control speed is as slow, with one engine at idle.
    possible &= weakest_ratio(situation) > 0.5
    # A stall's slow entry belongs to the stall.
    stalled = situation.mask(stalls(situation))
    # It may hold a descent at idle, but starts and ends under power.
    powered = (speed < _SLOW) & ~situation.power_off
    # A steep climb is as slow, but is never level.
    level = powered & (np.abs(situation.climb_rate_fpm) < 300)
    found = []
    for first, last in runs(close_gaps(possible, 8) & ~stalled):
        seconds = first + np.flatnonzero(powered[first:last])
        if level[first:last].sum() >= _SLOW_FLIGHT_S and len(seconds) > (last - first) / 3:
            found.append((int(seconds[0]), int(seconds[-1])))
    return found
