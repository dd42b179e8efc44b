"""The phase of flight at each second, tiling the flight."""

from typing import Protocol

import numpy as np

from flightlake.flight import Signals
from flightlake.labels import NOT_ASSESSABLE, PHASES, PHASES_IN_AIR, Label
from flightlake.models.kernels.viterbi import viterbi
from flightlake.numerics import air_data
from flightlake.numerics.arrays import (
    Floats,
    Ints,
    Mask,
    fill_gaps,
    moving_mean,
    nan_to,
    slope,
    unwrap,
)
from flightlake.numerics.spans import runs, stretches

_ON_WHEELS = np.array([phase not in PHASES_IN_AIR for phase in PHASES])
_IN_AIR = np.array([phase in ("landing", *PHASES_IN_AIR) for phase in PHASES])
# Viterbi's cost of changing phase, in nats. A phase needs about five confident seconds to show.
_CHANGE_COST = 6.5
_FAR = 1e4
FEATURE_NAMES = (
    *("wing_tilt_sine", "vertical_speed_fpm", "altitude_rate_fpm", "turn_rate_dps"),
    *("pitch_rate_dps", "roll_rate_dps", "acceleration_ktps", "speed_on_wheels_kt", "airborne"),
    *("height_to_lose_ft", "to_lift_off_s", "least_acceleration_to_lift_off_ktps"),
    *("least_speed_since_touchdown_kt", "since_touchdown_s"),
)


class Classifier(Protocol):
    def probabilities(self, features: Floats) -> Floats:
        """For each second, the probability of each of `PHASES`."""


def find_phases(signals: Signals, airborne: Mask, tree: Classifier) -> list[Label]:
    features, flying, assessable = phase_features(signals, airborne)
    costs = -np.log(np.maximum(tree.probabilities(features), 0.05))
    for first, last in stretches(flying):
        costs[first:last, ~_IN_AIR if flying[first] else ~_ON_WHEELS] = _FAR
    classes = np.where(assessable, viterbi(costs, _CHANGE_COST), len(PHASES))
    return as_labels(classes, signals)


def as_labels(classes: Ints, signals: Signals) -> list[Label]:
    """One class a second as stretches that meet end to end."""
    names = (*PHASES, NOT_ASSESSABLE)
    spans = stretches(classes)
    edges = [signals.start_s, *(signals.start_s + a - 0.5 for a, _ in spans[1:]), signals.end_s]
    return [Label(edges[n], edges[n + 1], names[classes[a]]) for n, (a, _) in enumerate(spans)]


def phase_features(signals: Signals, airborne: Mask) -> tuple[Floats, Mask, Mask]:
    """The features of each second, whether it is airborne, and whether it is assessable.

    Nothing depends on the aircraft's size or the airfield's elevation, so one tree serves all.
    """
    hz = signals.rate_hz
    level = air_data.steadiest_altitude_ft(signals)
    turn_rate = slope(unwrap(signals.first_of("heading_deg")), hz, 3)
    speed = signals.first_of("ground_speed_kt", "airspeed_kt")
    measured = {
        "wing_tilt_sine": np.abs(moving_mean(_wing_tilt(signals, turn_rate), 3 * hz)),
        "vertical_speed_fpm": moving_mean(signals.first_of("vertical_speed_fpm"), 7 * hz),
        "altitude_rate_fpm": 60 * slope(level, hz, 7),
        "turn_rate_dps": np.abs(turn_rate),
        "pitch_rate_dps": slope(signals.first_of("pitch_deg"), hz, 3),
        "roll_rate_dps": np.abs(slope(unwrap(signals.first_of("roll_deg")), hz, 3)),
        "acceleration_ktps": slope(speed, hz, 3),
        "speed_on_wheels_kt": speed,
        "level": level,
        "airborne": airborne.astype(float),
    }
    seconds = Signals(hz, signals.start_s, measured).resampled(1.0)
    flying = seconds["airborne"] > 0.5
    assessable = ~flying | (
        np.isfinite(seconds["wing_tilt_sine"]) & np.isfinite(seconds["vertical_speed_fpm"])
    )
    filled = {name: fill_gaps(values) for name, values in seconds.channels.items()}
    if np.isnan(level).all():
        filled["altitude_rate_fpm"], filled["level"] = (
            filled["vertical_speed_fpm"],
            np.cumsum(filled["vertical_speed_fpm"]) / 60,
        )
    runway = _runway_features(
        flying, filled.pop("level"), filled["speed_on_wheels_kt"], filled["acceleration_ktps"]
    )
    filled["speed_on_wheels_kt"] = np.where(flying, 0, filled["speed_on_wheels_kt"])
    return (
        np.array([*(filled[name] for name in FEATURE_NAMES if name in filled), *runway]).T,
        flying,
        assessable,
    )


def _wing_tilt(signals: Signals, turn_rate_dps: Floats) -> Floats:
    """The sine of the wings' slope: from the attitude, or else that of a balanced turn."""
    if "roll_deg" in signals:
        level = np.cos(np.radians(nan_to(0, signals.first_of("pitch_deg"))))
        return np.sin(np.radians(signals["roll_deg"])) * level
    speed_fps = air_data.true_airspeed_kt(signals) * air_data.FPS_PER_KT
    return np.sin(np.arctan(speed_fps * np.radians(turn_rate_dps) / air_data.GRAVITY_FPS2))


def _runway_features(flying: Mask, level_ft: Floats, speed_kt: Floats, gain: Floats) -> Floats:
    """Rows of height, time and speed relative to the nearest touchdown and lift-off."""
    features = np.full((5, len(flying)), _FAR)
    height, to_lift_off, least_gain, least_speed, since_touchdown = features
    for first, last in runs(flying):
        if last < len(flying):
            above = level_ft[first:last] - level_ft[last]
            height[first:last] = np.minimum(np.maximum.accumulate(above[::-1])[::-1], 500)
    for first, last in runs(~flying):
        seconds = np.arange(last - first)
        least_gain[first:last] = least_speed[first:last] = -_FAR
        if last < len(flying):
            to_lift_off[first:last] = seconds[::-1]
            # Speed often sags in the last seconds, as the nose comes up.
            gains = np.where(seconds[::-1] < 5, 10, gain[first:last])
            least_gain[first:last] = np.minimum.accumulate(gains[::-1])[::-1]
        if first > 0:
            least_speed[first:last] = np.minimum.accumulate(speed_kt[first:last])
            since_touchdown[first:last] = seconds
    return features
