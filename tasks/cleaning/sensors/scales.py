"""Channels that measure one motion must agree on its size, or a unit or the clock is wrong."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from flightlake.errors import RecordingError
from flightlake.numerics import air_data
from flightlake.numerics.arrays import Floats, moving_mean, nan_to, slope
from flightlake.numerics.geodesy import offset_ft
from flightlake.numerics.statistics import known, median, percentiles, spread
from flightlake.numerics.units import FOOT_M
from flightlake.tasks.cleaning.sensors.readings import Readings

# Two figures agree if neither is this many times the other. Knots and km/h differ by 1.85.
_AGREES = 1.4
_FEWEST_SAMPLES, _MOVING_KT, _LEAST_CLIMB_FT = 30, 25, 300
# A speed is measured across this many new positions, and a climb across this many samples.
_FIXES, _CLIMB_SAMPLES = 4, 9
# No two units of speed in ordinary use differ by more.
_SPEED_UNITS = 4
_CHECK = "check the units in the header or the profile"


@dataclass(frozen=True)
class Scales:
    """Each change over time, as a multiple of the recorded rate. NaN where nothing shows it."""

    # Of the position to the ground speed, the altitude to the vertical speed, and the heading to
    # the turn that the bank and speed would give.
    position: float
    climb: float
    turn: float

    @classmethod
    def of(cls, readings: Readings) -> "Scales":
        return cls(_position_scale(readings), _climb_scale(readings), _turn_scale(readings))

    @property
    def known(self) -> list[float]:
        return [each for each in (self.position, self.climb, self.turn) if np.isfinite(each)]

    @property
    def shared(self) -> float | None:
        """The multiple that two of them agree on: the true length of the clock's second."""
        pairs = combinations(self.known, 2)
        return next(((a + b) / 2 for a, b in pairs if _agree(a, b, 1.25)), None)

    def true_rate_hz(self, assumed_hz: float) -> float | None:
        """The rows a second of a table that was read at `assumed_hz`."""
        if not self.known:
            return None
        rate_hz = assumed_hz / (self.shared or self.known[0])
        whole = round(rate_hz) if rate_hz > 0.75 else 1 / round(1 / rate_hz)
        return round(whole if _agree(whole, rate_hz, 1.2) else rate_hz, 3)


def check_scales(readings: Readings) -> None:
    """Blank the one channel that disagrees, or reject the file if that cannot be told."""
    scales = Scales.of(readings)
    if scales.known and not any(_agree(each, 1) for each in scales.known):
        if assumed_hz := readings.assumed_rate_hz:
            raise RecordingError(
                f"rate_hz = {assumed_hz:g} does not fit the recorded speeds, which show about "
                f"{scales.true_rate_hz(assumed_hz):g} rows a second; correct it, or {_CHECK}"
            )
        if scales.shared:
            raise RecordingError(
                f"the aircraft moves {scales.shared:.2g} times as fast as its recorded speeds "
                f"say; check the time column, and {_CHECK}"
            )
    if _is_off(scales.position):
        _blank_speed_or_position(readings, scales)
    if _is_off(scales.climb):
        _blank_vertical_speed(readings, scales.climb)


def _blank_speed_or_position(readings: Readings, scales: Scales) -> None:
    ground_kt = readings["ground_speed_kt"]
    moving = ground_kt > _MOVING_KT
    air_kt = air_data.true_from_calibrated(readings["airspeed_kt"], _altitude_ft(readings))
    both = moving & (air_kt > _MOVING_KT)
    air = median(air_kt[both] / ground_kt[both])
    seen = f"position moves {scales.position:.2g} times as fast as the ground speed says"
    other_unit = _agree(scales.position, 1, _SPEED_UNITS)
    if abs(np.log(air / scales.position)) < abs(np.log(air)) or (other_unit and np.isnan(air)):
        _drop(readings, f"The {seen}, so the ground speed is left out", "ground_speed_kt")
    elif other_unit and not _agree(scales.turn, 1):
        raise RecordingError(f"the {seen}, and the airspeed too; {_CHECK}")
    else:
        _drop(readings, f"The {seen}, so the position is left out", "latitude_deg", "longitude_deg")


def _blank_vertical_speed(readings: Readings, scale: float) -> None:
    seen = f"altitude changes {scale:.3g} times as fast as the vertical speed says"
    if _agree(scale, FOOT_M, 1.1) or _agree(scale, 1 / FOOT_M, 1.1):
        raise RecordingError(f"the {seen}, as when metres are taken for feet; {_CHECK}")
    _drop(readings, f"The {seen}, so the vertical speed is left out", "vertical_speed_fpm")


def _drop(readings: Readings, message: str, *names: str) -> None:
    for name in names:
        readings.blank(name, slice(None))
    readings.report(f"{message}; {_CHECK}.")


def _position_scale(readings: Readings) -> float:
    if not readings.has("latitude_deg", "longitude_deg", "ground_speed_kt"):
        return np.nan
    latitude, longitude = readings["latitude_deg"], readings["longitude_deg"]
    # A slow receiver repeats its last fix, so only a new value has a time of its own.
    fixes = np.flatnonzero(np.abs(np.diff(latitude)) + np.abs(np.diff(longitude)) > 0) + 1
    across = _FIXES if readings.rate_hz > 0.4 else 1
    first, last = fixes[:-across], fixes[across:]
    moved_ft = np.abs(offset_ft(latitude[last], longitude[last], latitude[first], longitude[first]))
    speed_kt = moved_ft * readings.rate_hz / (last - first) / air_data.FPS_PER_KT
    recorded_kt = readings["ground_speed_kt"][(first + last) // 2]
    return _steady_ratio(speed_kt, np.where(recorded_kt > _MOVING_KT, recorded_kt, np.nan))


def _climb_scale(readings: Readings) -> float:
    altitude, window_s = _altitude_ft(readings), _CLIMB_SAMPLES / readings.rate_hz
    if not readings.has("vertical_speed_fpm") or not spread(altitude) > _LEAST_CLIMB_FT:
        return np.nan
    # Their signs are checked apart.
    climb = np.abs(60 * slope(altitude, readings.rate_hz, window_s))
    recorded = np.abs(moving_mean(readings["vertical_speed_fpm"], _CLIMB_SAMPLES))
    rates = known(recorded)
    clear = recorded > (percentiles(rates, 98)[0] / 2 if len(rates) else np.inf)
    return _steady_ratio(climb[clear], recorded[clear])


def _turn_scale(readings: Readings) -> float:
    bank = np.abs(readings["roll_deg"])
    turning = np.flatnonzero((bank > 12) & (bank < 50) & ~(np.abs(readings["pitch_deg"]) > 20))
    if len(turning) < _FEWEST_SAMPLES // 2:
        return np.nan
    altitude = nan_to(0, _altitude_ft(readings)[turning])
    speed_kt = air_data.true_from_calibrated(readings["airspeed_kt"][turning], altitude)
    speed_kt = speed_kt if readings.has("airspeed_kt") else readings["ground_speed_kt"][turning]
    speed_fps = np.where(speed_kt > _MOVING_KT, speed_kt, np.nan) * air_data.FPS_PER_KT
    expected = np.degrees(air_data.GRAVITY_FPS2 * np.tan(np.radians(bank[turning])) / speed_fps)
    turn_dps = np.abs(readings.turn_rate_dps()[turning])
    return _steady_ratio(turn_dps, expected, _FEWEST_SAMPLES // 2)


def _altitude_ft(readings: Readings) -> Floats:
    return readings["altitude_ft" if readings.has("altitude_ft") else "gps_altitude_ft"]


def _steady_ratio(values: Floats, others: Floats, fewest: int = _FEWEST_SAMPLES) -> float:
    """NaN unless the two keep one ratio. A dead or noisy sensor is for the other checks."""
    both = np.isfinite(values) & (others > 0)
    if np.count_nonzero(both) < fewest:
        return np.nan
    low, middle, high = percentiles(values[both] / others[both], 25, 50, 75)
    return middle if low > 0 and _agree(low, high) else np.nan


def _agree(one: float, other: float, within: float = _AGREES) -> bool:
    return bool(one < within * other and other < within * one)


def _is_off(scale: float) -> bool:
    return bool(np.isfinite(scale)) and not _agree(scale, 1)
