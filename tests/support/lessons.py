"""The synthetic circuit with steep turns flown in it, as well or as badly as a test likes."""

import numpy as np
from synthetic import LIFT_OFF_S, TOUCHDOWN_S, circuit

_ROLL_S, _TURN_DPS = 3, 10


def lesson(*turns, rate_hz=1):
    """Each turn is (start_s, bank_deg, turned_deg), to the left for a negative bank."""
    frame = circuit(rate_hz)
    t = frame.time_s.to_numpy()
    roll, heading = np.zeros(len(t)), np.full(len(t), 30.0)
    for start_s, bank_deg, turned_deg in turns:
        end_s = turn_end_s(start_s, turned_deg)
        banked = np.interp(t, [start_s, start_s + _ROLL_S, end_s - _ROLL_S, end_s], [0, 1, 1, 0])
        roll += bank_deg * banked
        heading += np.sign(bank_deg) * _TURN_DPS * (np.cumsum(banked) - banked / 2) / rate_hz
    speed = np.interp(
        t, [60, LIFT_OFF_S, 120, 400, 450, TOUCHDOWN_S, 545], [0, 60, 95, 95, 65, 60, 0]
    )
    level_g = frame.normal_g * np.cos(np.radians(frame.roll_deg))
    return frame.assign(
        airspeed_kt=speed,
        ground_speed_kt=speed,
        roll_deg=roll,
        heading_deg=heading % 360,
        normal_g=level_g / np.cos(np.radians(roll)),
    )


def turn_end_s(start_s, turned_deg):
    return start_s + turned_deg / _TURN_DPS + _ROLL_S


def swell(frame, column, start_s, end_s, by):
    """The frame with a channel eased away from its course and back, `by` at the middle."""
    share = np.clip((frame.time_s - start_s) / (end_s - start_s), 0, 1)
    return frame.assign(**{column: frame[column] + by * np.sin(np.pi * share) ** 2})


def with_sample(frame, column, time_s, value):
    return frame.assign(**{column: frame[column].mask(frame.time_s == time_s, value)})
