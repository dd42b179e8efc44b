"""What each sensor says of whether the aircraft was on the ground.

Evidence is in log odds a second, positive for the ground. Each kind is bounded, and is 0 where its
sensor is missing, so that the others can outvote one that is wrong.
"""

from collections.abc import Sequence

import numpy as np

from flightlake.numerics.air_data import FPS_PER_KT
from flightlake.numerics.arrays import Floats, moving_mean, nan_to, slope
from flightlake.numerics.windows import moving_min, moving_spread
from flightlake.tasks.cleaning.airfields import Airfields
from flightlake.tasks.cleaning.seconds import Seconds, rise_ft

# Hardly any runway is steeper.
RUNWAY_GRADIENT = 0.025
# The cost of a lift-off or a touchdown that looks like one, and of one that cannot be.
_CHANGE_COST, _IMPOSSIBLE = 5.0, 1000.0
# The cost of either where there is no altitude. A stop must last about 12 s to repay both.
_NO_ALTITUDE_COST = 15.0


def _vote(values: Floats, at: Sequence[float], odds: Sequence[float]) -> Floats:
    votes = np.interp(values, at, odds)
    votes[np.isnan(values)] = 0
    return votes


def by_motion(seconds: Seconds) -> Floats:
    speed, altitude = _by_speed(seconds), _by_altitude(seconds)
    # No runway is long enough for most of a minute at flying speed.
    level_and_fast = (altitude > -1) & (seconds.speed_kt > 0.75 * seconds.flying_speed_kt)
    too_long = _vote(moving_mean(level_and_fast.astype(float), 61), (0.6, 0.9), (0, -2))
    return speed + altitude + too_long + _by_attitude(seconds)


def _by_speed(seconds: Seconds) -> Floats:
    share = seconds.speed_kt / seconds.flying_speed_kt
    slow = _vote(share, (0.5, 1.0, 1.2, 1.5), (2.5, 0.3, -0.7, -4))
    # On a runway an aircraft is always braking or accelerating. Only in the air does it hold speed.
    steady = _vote(moving_spread(seconds.travel_speed_kt, 15), (2, 6), (-2, 0))
    return slow + steady * _vote(share, (0.5, 0.65), (0, 1))


def _by_altitude(seconds: Seconds) -> Floats:
    error_fps, error_ft = (0.8, 10) if seconds.by_satellite else (2.0, 35)
    rolling_fps = error_fps + 0.01 * FPS_PER_KT * nan_to(0, seconds.travel_speed_kt)
    level = _vote(np.abs(seconds.climb_fps) / rolling_fps, (0.4, 1, 2.5), (0.8, 0, -3))
    # The ground is a floor: the aircraft cannot be lower a moment before or after.
    clearance = seconds.height_over_slope(RUNWAY_GRADIENT)
    return level + _vote(clearance / error_ft, (0.5, 2), (0, -2))


def _by_attitude(seconds: Seconds) -> Floats:
    banked = _vote(seconds.bank_deg, (6, 15), (0, -3))
    return banked + _vote(seconds.pitch_deg, (-15, -6, 8, 14), (-3, 0, 0, -1.5))


def by_airfields(airfields: Airfields) -> Floats:
    """For the ground at the level of an airfield that is near, and against it above one."""
    seconds, altitude = airfields.seconds, airfields.altitude_ft
    distance_nm, elevation = np.stack([airfields.nearest_used, airfields.nearest_listed], axis=1)
    apart = np.abs(altitude - elevation) / (30 if seconds.by_satellite else 50)
    at_one = np.fmin(*np.where(distance_nm < 1.5, apart, np.nan))
    # Elsewhere, a strip that is not listed is likeliest at about the level of the others.
    elsewhere = _vote(np.fmin(*apart), (1, 3, 10, 40), (0.3, 0, -0.3, -1))
    return np.where(np.isnan(at_one), elsewhere, _vote(at_one, (1, 3, 10), (0.7, -0.3, -1.5)))


def change_costs(seconds: Seconds) -> tuple[Floats, Floats]:
    """Of a touchdown and of a lift-off at each second.

    A touchdown ends a descent and the aircraft then slows; a lift-off follows an acceleration and
    begins a climb. A hover, slow flight and a sensor's dropout do not look so.
    """
    altitude, speed = seconds.filled_altitude_ft, seconds.travel_speed_kt
    if np.isnan(altitude).all():
        return np.full(len(seconds), _NO_ALTITUDE_COST), np.full(len(seconds), _NO_ALTITUDE_COST)
    gain = slope(speed, 1, 7)
    costs = []
    for sense in (1, -1):
        depth_ft = rise_ft(altitude, 120, sense)
        shallow = _vote(depth_ft, (10, 25, 60, 150, 300), (_IMPOSSIBLE, 40, 20, 8, 0))
        costs.append(_CHANGE_COST + shallow + _vote(sense * gain, (-0.7, 0.3), (0, 6)))
    # Nobody lands with the power of a climb.
    costs[0] += _vote(moving_mean(seconds.power, 3), (0.6, 0.9), (0, 6))
    # The costs are to decide whether there was a change, and the evidence when.
    return moving_min(costs[0], 4, 4), moving_min(costs[1], 4, 4)
