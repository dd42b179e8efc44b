"""A channel that holds one value exactly, while another shows that it should have changed."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from flightlake.numerics import air_data
from flightlake.numerics.arrays import Floats, unwrap
from flightlake.numerics.spans import runs
from flightlake.numerics.statistics import spread
from flightlake.tasks.cleaning.sensors.readings import Readings

_FROZEN_S = 20
# A witness is smoothed and may lag, so it does not count this near either end.
_MARGIN_S = 5


class _Check(NamedTuple):
    label: str
    channels: tuple[str, ...]
    # Another measure of the same thing, and how much it must vary to prove the fault.
    witness: Callable[[Readings], Floats]
    change: float


def _bank_from_turn_deg(readings: Readings) -> Floats:
    speed_fps = readings.speed_kt() * air_data.FPS_PER_KT
    bank = np.arctan(np.radians(readings.turn_rate_dps()) * speed_fps / air_data.GRAVITY_FPS2)
    return readings.in_flight(np.degrees(bank))


def _altitude_in_flight_ft(readings: Readings) -> Floats:
    return readings.in_flight(readings["altitude_ft"])


def _climb_in_flight_fpm(readings: Readings) -> Floats:
    return readings.in_flight(readings.climb_fpm())


def _load_from_bank_g(readings: Readings) -> Floats:
    return readings.in_flight(1 / np.cos(np.radians(np.minimum(np.abs(readings["roll_deg"]), 60))))


def _distance_flown_nm(readings: Readings) -> Floats:
    return np.nancumsum(readings.in_flight(readings["ground_speed_kt"])) / readings.rate_hz / 3600


def _ground_speed_while_reading_kt(readings: Readings) -> Floats:
    """Many airspeeds rest at a floor of up to 50 kt. `pitot` checks those."""
    return np.where(readings["airspeed_kt"] > 50, readings["ground_speed_kt"], np.nan)


_ALTITUDE = _Check("The altitude", ("altitude_ft",), lambda r: r["gps_altitude_ft"], 300)
_CHECKS = (
    _Check("The GPS altitude", ("gps_altitude_ft",), _altitude_in_flight_ft, 300),
    _Check("The radio height", ("radio_altitude_ft",), _altitude_in_flight_ft, 500),
    _Check("The vertical speed", ("vertical_speed_fpm",), _climb_in_flight_fpm, 400),
    _Check("The airspeed", ("airspeed_kt",), _ground_speed_while_reading_kt, 50),
    _Check("The ground speed", ("ground_speed_kt",), lambda r: r["airspeed_kt"], 50),
    _Check("The position", ("latitude_deg", "longitude_deg"), _distance_flown_nm, 2),
    _Check("The attitude (pitch and roll)", ("pitch_deg", "roll_deg"), _bank_from_turn_deg, 12),
    _Check("The attitude (pitch and roll)", ("pitch_deg", "roll_deg"), Readings.climb_angle_deg, 3),
    _Check("The bank (roll)", ("roll_deg",), _bank_from_turn_deg, 12),
    _Check("The pitch", ("pitch_deg",), Readings.climb_angle_deg, 3),
    _Check("The heading", ("heading_deg",), lambda r: unwrap(r.in_flight(r["track_deg"])), 60),
    _Check("The load factor", ("normal_g",), _load_from_bank_g, 0.15),
)  # fmt: skip
# What else is lost with a channel, if it holds still over the same stretch.
_FROM_SAME_UNIT = {
    "gps_altitude_ft": ("msl_altitude_ft",),
    "airspeed_kt": ("true_airspeed_kt",),
    "heading_deg": ("true_heading_deg", "magnetic_heading_deg"),
    "latitude_deg": ("track_deg",),
    "roll_deg": ("roll_rate_dps", "yaw_rate_dps"),
    "pitch_deg": ("pitch_rate_dps",),
}


def blank_frozen_altitude(readings: Readings) -> None:
    """Apart from the rest, since an altitude that catches up again would look like a step."""
    _blank(readings, _ALTITUDE)


def blank_frozen(readings: Readings) -> None:
    for check in _CHECKS:
        _blank(readings, check)


def _blank(readings: Readings, check: _Check) -> None:
    others = [name for each in check.channels for name in _FROM_SAME_UNIT.get(each, ())]
    for first, last in _frozen(readings, check) if readings.has(*check.channels) else ():
        samples = readings.at_full_rate(first, last)
        for name in (*check.channels, *readings.held(others, first, last)):
            readings.blank(name, samples)
        readings.report(check.label + " was frozen {when}, and is left out there.", samples)


def _frozen(readings: Readings, check: _Check) -> list[tuple[int, int]]:
    channels = (readings[name] for name in check.channels)
    same = reduce(np.logical_and, (each[1:] == each[:-1] for each in channels))
    least, margin = max(_FROZEN_S * readings.rate_hz, 5), round(_MARGIN_S * readings.rate_hz)
    held = [(first, last + 1) for first, last in runs(same, least)]
    if not held:
        return []
    witness = check.witness(readings)
    return [(a, b) for a, b in held if spread(witness[a + margin : b - margin]) > check.change]
