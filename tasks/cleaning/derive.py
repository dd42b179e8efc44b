"""Derives the channels that a recorder lacks from those that it has."""

import numpy as np

from flightlake.channels import CHANNELS
from flightlake.flight import Signals
from flightlake.numerics import air_data, attitude, units
from flightlake.numerics.arrays import Floats, any_known, moving_mean, slope, unwrap, wrap
from flightlake.tasks.cleaning import headings


def with_derived(signals: Signals) -> Signals:
    """The signals with every missing channel that can be worked out."""
    # Each step may use what an earlier one derived.
    for derive in (
        _altitude,
        _ground_velocity,
        headings.heading,
        _vertical_speed,
        _body_rates,
        _flight_path,
        _load,
    ):
        found = {name: _in_range(name, each) for name, each in derive(signals).items()}
        found = {name: each for name, each in found.items() if any_known(each)}
        signals = Signals(signals.rate_hz, signals.start_s, found | signals.channels)
    return signals


def _in_range(name: str, values: Floats) -> Floats:
    """A leap in a position or an angle gives a rate that would be refused if it were recorded."""
    outside = (values < CHANNELS[name].low) | (values > CHANNELS[name].high)
    return np.where(outside, np.nan, values) if outside.any() else values


def _has(signals: Signals, *names: str) -> bool:
    return all(name in signals for name in names)


def _altitude(signals: Signals) -> dict[str, Floats]:
    return {} if "altitude_ft" in signals else {"altitude_ft": signals.first_of("gps_altitude_ft")}


def _ground_velocity(signals: Signals) -> dict[str, Floats]:
    placed = _has(signals, "latitude_deg", "longitude_deg")
    if not placed or _has(signals, "ground_speed_kt", "track_deg"):
        return {}
    latitude, longitude = signals["latitude_deg"], unwrap(signals["longitude_deg"])
    north = slope(latitude, signals.rate_hz, 3)
    east = slope(longitude, signals.rate_hz, 3) * np.cos(np.radians(latitude))
    speed_kt = np.hypot(north, east) * units.FEET_PER_DEGREE / air_data.FPS_PER_KT
    track = np.where(speed_kt >= headings.MOVING_KT, np.degrees(np.arctan2(east, north)), np.nan)
    return {"ground_speed_kt": speed_kt, "track_deg": wrap(track, 0)}


def _vertical_speed(signals: Signals) -> dict[str, Floats]:
    if "vertical_speed_fpm" in signals:
        return {}
    altitude = air_data.steadiest_altitude_ft(signals)
    return {"vertical_speed_fpm": 60 * slope(altitude, signals.rate_hz, 1)}


def _body_rates(signals: Signals) -> dict[str, Floats]:
    if _has(signals, *headings.RATES) or not _has(signals, "heading_deg", "pitch_deg", "roll_deg"):
        return {}
    rates = attitude.body_rates(
        signals["heading_deg"], signals["pitch_deg"], signals["roll_deg"], signals.rate_hz
    )
    # At high rates one step of a quantised angle would read as a large rate.
    return {
        name: moving_mean(rates[:, axis], signals.rate_hz / 4)
        for axis, name in enumerate(headings.RATES)
    }


def _flight_path(signals: Signals) -> dict[str, Floats]:
    if "flight_path_deg" in signals:
        return {}
    climb_kt = signals.first_of("vertical_speed_fpm") / 60 / air_data.FPS_PER_KT
    speed_kt = air_data.true_airspeed_kt(signals)
    angle = np.degrees(np.arcsin(np.clip(climb_kt / np.maximum(speed_kt, 1), -1, 1)))
    return {"flight_path_deg": np.where(speed_kt < 25, 0.0, angle)}


def _load(signals: Signals) -> dict[str, Floats]:
    """Load factor: gravity's component along the normal axis, plus speed times pitch rate."""
    if "normal_g" in signals or not _has(signals, "pitch_deg", "roll_deg", "pitch_rate_dps"):
        return {}
    speed_fps = air_data.true_airspeed_kt(signals) * air_data.FPS_PER_KT
    pitch_rate = np.radians(moving_mean(signals["pitch_rate_dps"], signals.rate_hz))
    weight = attitude.gravity(signals["pitch_deg"], signals["roll_deg"])[:, 2]
    return {"normal_g": weight + speed_fps * pitch_rate / air_data.GRAVITY_FPS2}
