"""The phugoid and the Dutch roll: the pilot disturbs the aircraft and lets it swing freely."""

import math

import numpy as np

from flightlake.numerics.air_data import GRAVITY_FPS2
from flightlake.numerics.arrays import Floats, fill_gaps, moving_mean
from flightlake.numerics.oscillation import Oscillation, fit_oscillation
from flightlake.numerics.statistics import median
from flightlake.reference.catalogue.stretch import Stretch

# A phugoid's period, as a multiple of Lanchester's estimate.
PHUGOID_PERIODS = (0.75, 1.8)
# A phugoid's largest departure from the trimmed speed, as a share of it.
LEAST_SPEED_SWING = 0.035
MOST_BANK_DEG = 12
LEAST_YAW_RATE_DPS = 2.5
# Pedalling for longer than this is a sine sweep.
LONGEST_INPUT_S = 13


def lanchester_period_s(true_speed_fps: float) -> float:
    """The period at which an aircraft with no drag trades speed for height."""
    return math.pi * math.sqrt(2) * true_speed_fps / GRAVITY_FPS2


def phugoid_fit(stretch: Stretch) -> Oscillation | None:
    """Of speed, altitude and pitch, after the half cycle in which the pilot starts it."""
    input_s = lanchester_period_s(stretch.true_speed_fps.mean()) / 2
    stride = stretch.samples(1)
    signals = np.column_stack([stretch.speed_kt, stretch.altitude, stretch.pitch])
    return fit_oscillation(signals[stretch.samples(input_s) :: stride], stretch.rate_hz / stride)


def phugoid(stretch: Stretch) -> bool:
    if median(np.abs(stretch.roll)) > MOST_BANK_DEG or not (fit := phugoid_fit(stretch)):
        return False
    periods = fit.period_s / lanchester_period_s(stretch.true_speed_fps.mean())
    growth = max(np.exp(-2 * np.pi * fit.damping_ratio * fit.cycles), 1)
    return bool(
        fit.cycles >= 1.9
        and PHUGOID_PERIODS[0] <= periods <= PHUGOID_PERIODS[1]
        and fit.explained.min() >= 0.92
        and abs(fit.amplitudes[0]) * growth >= LEAST_SPEED_SWING * stretch.speed_kt.mean()
        # The aircraft is fastest where it is lowest.
        and abs(fit.lag_deg(1, behind=0) - 180) <= 45
    )


def yaw_swings_dps(yaw_rate_dps: Floats, rate_hz: float) -> Floats:
    """The size of the yaw rate's swings, without the steady rate of a turn."""
    yaw_rate_dps = fill_gaps(yaw_rate_dps)
    return np.abs(yaw_rate_dps - moving_mean(yaw_rate_dps, 7 * rate_hz))


def dutch_roll_fit(stretch: Stretch) -> Oscillation | None:
    """Of the yaw and roll rates, from the last of the largest swings, when the pedals are free."""
    rates_dps = [stretch.signals.first_of(name) for name in ("yaw_rate_dps", "roll_rate_dps")]
    return fit_oscillation(np.column_stack(rates_dps)[_release(stretch) :], stretch.rate_hz)


def _release(stretch: Stretch) -> int:
    swings = yaw_swings_dps(stretch.signals.first_of("yaw_rate_dps"), stretch.rate_hz)
    return int(np.flatnonzero(swings >= 0.9 * swings.max())[-1])


def dutch_roll(stretch: Stretch) -> bool:
    # An aircraft also yaws to and fro after a stall or an engine cut, but its speed changes.
    steady = stretch.peak_bank < 45 and np.ptp(stretch.speed_kt) <= 0.12 * stretch.speed_kt.max()
    if not steady or _release(stretch) > stretch.samples(LONGEST_INPUT_S):
        return False
    if not (fit := dutch_roll_fit(stretch)):
        return False
    yaw_dps, roll_dps = np.abs(fit.amplitudes)
    return bool(
        fit.cycles >= 1.25
        and max(1, 2.5 / stretch.rate_hz) <= fit.period_s <= 12
        and 0.02 <= fit.damping_ratio <= 0.45
        and fit.explained.min() >= 0.9
        and yaw_dps >= LEAST_YAW_RATE_DPS
        and 0.2 <= roll_dps / yaw_dps <= 8
        # Yawing makes a sideslip, which rolls the aircraft a quarter to a half cycle later.
        and 60 <= fit.lag_deg(1, behind=0) <= 200
    )
