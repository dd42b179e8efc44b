"""What a flight recorder makes of the truth: fewer samples, fewer channels, and sensor faults."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from flightlake.channels import CHANNELS
from flightlake.numerics.air_data import GRAVITY_FPS2
from flightlake.numerics.arrays import Floats, slope, unwrap, wrap
from flightlake.simulator.noise import drift, lagged
from flightlake.simulator.sortie import Sortie


class _Sensor(NamedTuple):
    noise: float  # the standard deviation of a good airline sensor
    step: float  # the finest step that is recorded


_CONTROLS = ("throttle", "elevator", "aileron", "rudder", "flaps")
# Each is recorded where the aircraft has that engine.
_FUEL_FLOWS = ("engine1_fuel_flow_gph", "engine2_fuel_flow_gph")
_SENSORS = {
    "latitude_deg": _Sensor(2e-6, 1e-7),
    "longitude_deg": _Sensor(2e-6, 1e-7),
    "altitude_ft": _Sensor(0.4, 0.1),
    "gps_altitude_ft": _Sensor(0.3, 0.1),
    "radio_altitude_ft": _Sensor(0.2, 0.125),
    "airspeed_kt": _Sensor(0.05, 0.01),
    "ground_speed_kt": _Sensor(0.03, 0.01),
    "vertical_speed_fpm": _Sensor(8.0, 0.1),
    "pitch_deg": _Sensor(0.015, 0.01),
    "roll_deg": _Sensor(0.02, 0.01),
    "heading_deg": _Sensor(0.02, 0.01),
    "normal_g": _Sensor(0.004, 0.002),
    "lateral_g": _Sensor(0.002, 0.001),
    "longitudinal_g": _Sensor(0.001, 0.001),
    "roll_rate_dps": _Sensor(0.08, 0.01),
    "pitch_rate_dps": _Sensor(0.05, 0.01),
    "yaw_rate_dps": _Sensor(0.05, 0.01),
    "angle_of_attack_deg": _Sensor(0.05, 0.04),
    "flight_path_deg": _Sensor(0.03, 0.01),
    "on_ground": _Sensor(0, 1),
    **dict.fromkeys(_FUEL_FLOWS, _Sensor(0.08, 0.01)),
    **dict.fromkeys(_CONTROLS, _Sensor(0, 0.001)),
}
_ATTITUDE = ("pitch_deg", "roll_deg", "heading_deg")
_POSITION = ("latitude_deg", "longitude_deg")
_RATES = ("roll_rate_dps", "pitch_rate_dps", "yaw_rate_dps")
_RADIO_CEILING_FT = 5500


@dataclass(frozen=True)
class Recorder:
    rate_hz: float
    channels: tuple[str, ...]
    noise: float = 1.0  # times that of a good airline sensor
    coarseness: float = 1.0  # times each channel's finest step
    vibration_g: float = 0.0  # the engine's shaking, aliased into the normal load
    air_data_lag_s: float = 0.1  # of altitude and airspeed
    vertical_speed_lag_s: float = 0.3
    attitude_bias_deg: float = 0.3  # the scatter between installations, in pitch and roll
    altimeter_bias_ft: float = 50.0  # the scatter between days
    static_error_ft_per_g: float = 0.0  # what sideslip adds to the altitude, by sideways load
    accelerometer_aft_ft: float = 0.0  # behind the centre of gravity, where it also feels yawing
    least_airspeed_kt: float = 0.0  # any less reads as zero
    pitot_error: float = 0.0  # at most, the share of the airspeed that goes unread near the stall
    dropped_rows: tuple[float, float] = (0.0, 0.0)  # the least and greatest share of a log's rows
    jitter_s: float = 0.0  # the scatter between when a row is sampled and the time it is given


RECORDERS: dict[str, Recorder] = {
    "garmin": Recorder(
        rate_hz=1,
        channels=(
            *_POSITION,
            *("altitude_ft", "gps_altitude_ft"),
            *("airspeed_kt", "ground_speed_kt", "vertical_speed_fpm"),
            *_ATTITUDE,
            *("normal_g", "lateral_g", *_FUEL_FLOWS),
        ),
        coarseness=5,
        vibration_g=0.007,
        air_data_lag_s=0.85,
        vertical_speed_lag_s=2.6,
        attitude_bias_deg=0.7,
        static_error_ft_per_g=150,
        accelerometer_aft_ft=7,
        least_airspeed_kt=20,
        pitot_error=0.5,
        dropped_rows=(0.02, 0.1),
        jitter_s=0.06,
    ),
    "qar": Recorder(
        rate_hz=4,
        channels=tuple(
            name for name in _SENSORS if name not in (*_RATES, "flight_path_deg", "gps_altitude_ft")
        ),
        least_airspeed_kt=30,
    ),
    "flight_test": Recorder(rate_hz=10, channels=tuple(_SENSORS), attitude_bias_deg=0.1),
}


def random_recorder(rng: np.random.Generator) -> Recorder:
    """Any plausible recorder. It always has attitude, heading, altitude and a speed."""
    speed = "airspeed_kt" if rng.random() < 0.8 else "ground_speed_kt"
    kept = {*_ATTITUDE, "altitude_ft", speed}
    for group, chance in (
        (_POSITION, 0.7),
        (("airspeed_kt",), 0.5),
        (("gps_altitude_ft",), 0.4),
        (("ground_speed_kt",), 0.75),
        (("vertical_speed_fpm",), 0.65),
        (("normal_g",), 0.8),
        (("lateral_g",), 0.6),
        (("longitudinal_g",), 0.4),
        (_RATES, 0.3),
        (_CONTROLS, 0.4),
        (("angle_of_attack_deg",), 0.35),
        (("flight_path_deg",), 0.2),
        (("radio_altitude_ft",), 0.35),
        (("on_ground",), 0.4),
        (_FUEL_FLOWS, 0.4),
    ):
        if rng.random() < chance:
            kept.update(group)
    rate_hz, uneven = float(rng.choice([1, 1, 1, 2, 4, 5, 8, 10, 16, 25])), rng.random() < 0.4
    return Recorder(
        rate_hz=rate_hz,
        channels=tuple(name for name in _SENSORS if name in kept),
        noise=rng.uniform(0.5, 4),
        coarseness=float(rng.choice([1, 2, 5, 10])),
        vibration_g=rng.uniform(0, 0.03) if rng.random() < 0.5 else 0.0,
        air_data_lag_s=rng.uniform(0.05, 1.0),
        vertical_speed_lag_s=rng.uniform(0.1, 3.0),
        attitude_bias_deg=rng.uniform(0, 1.5),
        static_error_ft_per_g=rng.uniform(-150, 150),
        accelerometer_aft_ft=rng.uniform(-4, 8),
        least_airspeed_kt=float(rng.choice([0, 20, 30])),
        pitot_error=rng.uniform(0, 0.5),
        dropped_rows=(0, 0.1 if uneven else 0),
        jitter_s=rng.uniform(0, 0.1 / rate_hz) if uneven else 0.0,
    )


def record(sortie: Sortie, recorder: Recorder, seed: int) -> dict[str, Floats]:
    """The columns that a recorder would have written, with `time_s` from 0."""
    rng = np.random.default_rng(seed)
    truth = sortie.signals
    time_s = np.arange(int(truth.end_s * recorder.rate_hz) + 1) / recorder.rate_hz
    kept = rng.random(len(time_s)) >= rng.uniform(*recorder.dropped_rows)
    kept[[0, -1]] = True
    columns = {"time_s": time_s[kept]}
    sampled_s = time_s[kept] + rng.normal(0, recorder.jitter_s, kept.sum())
    for name in filter(truth.__contains__, recorder.channels):
        sensor, lowest = _SENSORS[name], CHANNELS[name].wraps_from
        sensed = _sensed(sortie, name, recorder, rng)
        values: Floats = np.interp(
            sampled_s, truth.time_s, sensed if lowest is None else unwrap(sensed)
        )
        values += rng.normal(0, sensor.noise * recorder.noise, len(values))
        step = sensor.step * (1 if CHANNELS[name].discrete else recorder.coarseness)
        values = np.round(values / step) * step
        if lowest is not None:
            values = wrap(values, lowest)
        columns[name] = _within_range(name, values, recorder)
    return columns


def _sensed(sortie: Sortie, name: str, recorder: Recorder, rng: np.random.Generator) -> Floats:
    """A channel with the faults that come before sampling."""
    values, rate_hz = sortie.signals[name], sortie.signals.rate_hz
    match name:
        case "altitude_ft":
            bias_ft = rng.normal(0, recorder.altimeter_bias_ft)
            error_ft = bias_ft + 2 * drift(rng, len(values), 30, 3)
            # Warm air makes an altimeter count too few feet, and cold air too many.
            error_ft += rng.uniform(-0.05, 0.03) * (values - values[0])
            error_ft += _static_error_ft(sortie, recorder)
            return lagged(values + error_ft, recorder.air_data_lag_s * rate_hz)
        case "gps_altitude_ft":
            return values + rng.normal(0, 30) + 3 * drift(rng, len(values), 60, 10)
        case "airspeed_kt":
            # The air meets the pitot tube ever more askew as the nose rises.
            askew = np.clip((sortie.signals["angle_of_attack_deg"] - 7) / 9, 0, 1.2) ** 2
            unread = rng.uniform(0, recorder.pitot_error) * askew
            return lagged(values * (1 - unread), recorder.air_data_lag_s * rate_hz)
        case "vertical_speed_fpm":
            values = values + 60 * slope(_static_error_ft(sortie, recorder), rate_hz)
            # Three short lags delay it as much as one long one, and smooth it less.
            for _ in range(3):
                values = lagged(values, recorder.vertical_speed_lag_s / 3 * rate_hz)
            return values
        case "pitch_deg" | "roll_deg":
            return values + rng.normal(0, recorder.attitude_bias_deg)
        case "normal_g":
            rolling_kt = sortie.signals["on_ground"] * sortie.signals["ground_speed_kt"]
            bumps_g = rng.uniform(0.002, 0.007) * np.sqrt(rolling_kt)  # the runway is not smooth
            return np.asarray(values + rng.normal(0, np.hypot(recorder.vibration_g, bumps_g)))
        case "lateral_g":
            yawing_rps2 = slope(np.radians(sortie.signals["yaw_rate_dps"]), rate_hz, 0.2)
            values = values - recorder.accelerometer_aft_ft * yawing_rps2 / GRAVITY_FPS2
            return values + rng.normal(0, recorder.vibration_g / 2, len(values))
        case "longitudinal_g":
            return values + rng.normal(0, recorder.vibration_g / 2, len(values))
    return values


def _static_error_ft(sortie: Sortie, recorder: Recorder) -> Floats:
    """A static port on the fuselage's side feels the sideslip."""
    flying = 1 - sortie.signals["on_ground"]
    return recorder.static_error_ft_per_g * sortie.signals["lateral_g"] * flying


def _within_range(name: str, values: Floats, recorder: Recorder) -> Floats:
    match name:
        case "airspeed_kt":
            return np.where(values < recorder.least_airspeed_kt, 0, values)
        case "ground_speed_kt":
            return np.abs(values)
        case "radio_altitude_ft":
            return np.minimum(values, _RADIO_CEILING_FT)
        case "pitch_deg" | "flight_path_deg":
            return np.clip(values, -90, 90)
    return values
