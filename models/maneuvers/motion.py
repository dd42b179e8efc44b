"""The maneuver models' input: motion that is independent of heading, aircraft size and speed.

Nothing here jumps at ±180° or through the vertical, and any stretch becomes a fixed number of
steps, so one standard sequence serves a jet's loop and a trainer's.
"""

from dataclasses import dataclass, replace

import numpy as np

from flightlake.flight import Signals
from flightlake.models.kernels import kernel
from flightlake.numerics import air_data, attitude
from flightlake.numerics.arrays import Floats, Ints, Mask, fill_gaps, moving_mean, unwrap

NEEDS = ("pitch_deg", "roll_deg", "heading_deg", "altitude_ft")
CHANNELS_READ = (
    *NEEDS,
    *("flight_path_deg", "normal_g", "lateral_g", "yaw_rate_dps"),
    *("airspeed_kt", "ground_speed_kt", "vertical_speed_fpm"),
)

SERIES = (
    *("down_forward", "down_right", "down_down"),  # The direction of gravity in body axes.
    *("roll", "pitch", "yaw", "turn"),  # Rotation about the body axes and about the vertical.
    *("climb", "load", "slip", "slowness"),
    *("rocking", "nodding"),  # Roll and pitch oscillation too fast for a window's steps.
)
WIDTH = len(SERIES)
_ROTATIONS = slice(3, 7)
_ROLL_SIDED = np.isin(SERIES, ["down_right", "roll", "yaw", "slip"])
_TURN, _UPRIGHT = SERIES.index("turn"), SERIES.index("down_down")
# `Motion.mirror` without the direction of rolls, and with it.
TURN_MIRROR = np.where(np.arange(WIDTH) == _TURN, -1, 1).astype(np.float32)
_MIRROR = np.where(_ROLL_SIDED, -TURN_MIRROR, TURN_MIRROR)
CHANGES = 9
# Rocking and nodding are the body rates less their mean over this long.
_SWING_S = 3
_BLOCK = 8192
# Beside the motion. Each is 0 where it is unknown, so that the networks work without it.
CIRCUMSTANCES = ("lowness", "highness", "power", "idleness", "asymmetry", "stalling", "circuit")
# At cruising speed, and in the circuit.
LEVEL_FLIGHT = np.zeros((2, WIDTH), np.float32)
LEVEL_FLIGHT[:, _UPRIGHT], LEVEL_FLIGHT[:, SERIES.index("slowness")] = 1, (0.2, 0.45)


@dataclass(frozen=True)
class Motion:
    """One flight as running integrals, from which any stretch is averaged in constant time."""

    start_s: float
    rate_hz: float
    # One row a sample: the sums of `SERIES` so far, and of samples on the ground or missing.
    integrals: Floats
    unusable: Ints
    altitude_ft: Floats
    speed_kt: Floats
    # Multiplying a sequence by this gives the same maneuver flown to the other side.
    mirror: Floats
    # One row of `CIRCUMSTANCES` a second, or None if all are unknown.
    circumstances: Floats | None = None

    @classmethod
    def of(cls, signals: Signals, airborne: Mask, circumstances: Floats | None = None) -> "Motion":
        known = np.all([np.isfinite(signals[name]) for name in NEEDS], axis=0)
        speed_kt = air_data.true_airspeed_kt(signals)
        return cls(
            signals.start_s,
            signals.rate_hz,
            _integrals(_sampled(signals, airborne, speed_kt), signals.rate_hz),
            np.cumsum(~(known & airborne)),
            fill_gaps(signals["altitude_ft"]),
            np.maximum(fill_gaps(speed_kt), 20),
            _MIRROR,
            circumstances,
        )

    @property
    def end_s(self) -> float:
        return self.start_s + (len(self.integrals) - 1) / self.rate_hz

    def without_roll_direction(self) -> "Motion":
        """The motion with the sign of each roll removed, since a pilot may roll either way."""
        steps = np.diff(self.integrals, axis=0, prepend=0)
        np.abs(steps, out=steps, where=_ROLL_SIDED)
        # On a vertical line a roll is a turn, so only upright turns keep their side.
        steps[:, _TURN] *= np.maximum(steps[:, _UPRIGHT], 0)
        steps[:, -2:] /= 4  # A snap roll would outweigh the rest of the figure.
        integrals = steps.cumsum(axis=0, out=steps)
        return replace(self, integrals=integrals, mirror=TURN_MIRROR, circumstances=None)

    def usable(self, spans: Floats) -> Mask:
        """Whether each (start, end) row lies in the flight, in the air, with its channels."""
        inside = (spans[:, 0] >= self.start_s - 1) & (spans[:, 1] <= self.end_s + 1)
        first, last = self._samples(spans).T
        return inside & (self.unusable[last] - self.unusable[first] <= (last - first) / 10)

    def sequences(self, spans: Floats, steps: int, margin: int = 0) -> Floats:
        """Each span as `steps` equal parts, with `margin` more on each side: (n, steps, WIDTH)."""
        duration = spans[:, 1] - spans[:, 0]
        step = duration / steps
        first = (spans[:, 0] - margin * step - self.start_s) * self.rate_hz
        means = _means(self.integrals, first, step * self.rate_hz, steps + 2 * margin)
        return _in_turns(means, duration[:, None, None])

    def strip(self, duration_s: float, steps: int) -> Floats:
        """The whole flight in parts of a `duration_s` window's size: (parts, WIDTH)."""
        step = duration_s / steps * self.rate_hz
        parts = int((len(self.integrals) - 1) / step)
        return _in_turns(
            _means(self.integrals, np.zeros(1), np.full(1, step), parts)[0], duration_s
        )

    def changes(self, spans: Floats) -> Floats:
        """Exit less entry, and its rate, for altitude, heading and speed: (n, CHANGES)."""
        first, last = self._samples(spans).T
        duration = spans[:, 1] - spans[:, 0]
        turned = np.abs(self.integrals[last] - self.integrals[first])[:, _ROTATIONS] / self.rate_hz
        climbed = self.altitude_ft[last] - self.altitude_ft[first]
        faster = np.log(self.speed_kt[last] / self.speed_kt[first])
        totals = (climbed / 500, turned[:, 3], 3 * faster, turned[:, :2], np.log(duration / 20))
        rates = (climbed / duration / 50, turned[:, 3] / duration * 30, faster / duration * 30)
        return np.arcsinh(np.column_stack([*totals, *rates]))

    def circumstances_at(self, instants_s: Floats) -> Floats:
        """An array shaped as `instants_s`, with a last axis of `CIRCUMSTANCES`."""
        if self.circumstances is None:
            return np.zeros((*instants_s.shape, len(CIRCUMSTANCES)), np.float32)
        seconds = np.rint(instants_s - self.start_s).astype(int)
        return self.circumstances[np.clip(seconds, 0, len(self.circumstances) - 1)]

    def summary(self, spans: Floats) -> Floats:
        """SDNN's third input: the `changes`, then the mean of each of the `CIRCUMSTANCES`."""
        instants_s = spans[:, :1] + np.diff(spans) * np.linspace(0.1, 0.9, 9)
        return np.hstack([self.changes(spans), self.circumstances_at(instants_s).mean(axis=1)])

    def _samples(self, instants_s: Floats) -> Ints:
        index = np.rint((instants_s - self.start_s) * self.rate_hz).astype(int)
        return np.minimum(np.maximum(index, 0), len(self.integrals) - 1)


def circumstance_series(
    height_ft: Floats, power: Floats, power_ratio: Floats, over_stall: Floats, in_circuit: Mask
) -> Floats:
    """`CIRCUMSTANCES` from their sources. The ratio is the weakest engine's to the strongest's."""
    lowness = np.exp(-np.maximum(height_ft, 0) / 1200)
    stalling = 1 / np.maximum(over_stall, 0.8) ** 2
    series = (lowness, 1 - lowness, power, (1 - power) ** 3, 1 - power_ratio, stalling, in_circuit)
    return np.nan_to_num(np.array(series, np.float32).T)


def _sampled(signals: Signals, airborne: Mask, true_speed_kt: Floats) -> list[Floats]:
    """With no gaps: heading, pitch and roll, then the series from "climb" to "slowness"."""
    return [
        fill_gaps(unwrap(signals["heading_deg"])),
        fill_gaps(signals["pitch_deg"]),
        fill_gaps(unwrap(signals["roll_deg"])),
        np.sin(np.radians(fill_gaps(signals.first_of("flight_path_deg")))),
        np.arcsinh(fill_gaps(signals.first_of("normal_g") - 1)) / 2,
        np.tanh(4 * fill_gaps(_sideways_g(signals, true_speed_kt))) / 2,
        _slowness(signals, airborne),
    ]


def _integrals(sampled: list[Floats], hz: float) -> Floats:
    """The running sums of `_steps`, a block at a time so that the work stays in the cache."""
    sums, overlap = np.zeros((len(sampled[0]), WIDTH)), int(_SWING_S * hz) + 1
    for first in range(0, len(sums) - 1, _BLOCK):
        start = max(first - overlap, 0)
        steps = _steps([each[start : first + _BLOCK + overlap] for each in sampled], hz)
        block = sums[first : first + _BLOCK + 1]
        block[1:] = steps[first - start :][:_BLOCK]
        block.cumsum(axis=0, out=block)
    return sums


def _steps(sampled: list[Floats], hz: float) -> Floats:
    """`SERIES` between each sample and the next. Rotations are in turns a second."""
    heading, pitch, roll, *others = sampled
    steps = np.empty((WIDTH, len(pitch) - 1))
    down, rotations, levels, quick = np.split(steps, [_ROTATIONS.start, _ROTATIONS.stop, -2])
    for row, values in zip(
        [*down, *levels], [*attitude.gravity(pitch, roll).T, *others], strict=True
    ):
        row[:] = (values[1:] + values[:-1]) / 2
    rates_dps = attitude.rotation_steps(heading, pitch, roll).T * hz
    about_vertical = (rates_dps * down).sum(axis=0) / np.maximum((down**2).sum(axis=0), 0.25)
    rotations[:3], rotations[3] = rates_dps / 360, about_vertical / 360
    # Smoothed as one sample a second would be, so that fast and slow recorders agree.
    swings = [moving_mean(each, hz) - moving_mean(each, _SWING_S * hz) for each in rates_dps]
    rocking, nodding = np.hypot(swings[0], swings[2]) / 2, np.abs(swings[1])
    quick[0], quick[1] = np.arcsinh(rocking) / 4, np.arcsinh(nodding) / 4
    return steps.T


def _sideways_g(signals: Signals, true_speed_kt: Floats) -> Floats:
    """As recorded, or else the part of the bank that the turn does not account for."""
    if "lateral_g" in signals:
        return signals["lateral_g"]
    yawing = np.radians(signals.first_of("yaw_rate_dps")) * true_speed_kt
    leaning = attitude.gravity(signals["pitch_deg"], signals["roll_deg"])[:, 1]
    return moving_mean(
        yawing * air_data.FPS_PER_KT / air_data.GRAVITY_FPS2 - leaning, 3 * signals.rate_hz
    )


def _slowness(signals: Signals, airborne: Mask) -> Floats:
    """Near 1 at lift-off speed and below, and near 0 in the cruise."""
    speed = signals.first_of("airspeed_kt" if "airspeed_kt" in signals else "ground_speed_kt")
    if not np.isfinite(speed[airborne]).any():
        return np.zeros(len(speed))
    speed = fill_gaps(speed)
    on_runway = speed[np.flatnonzero(np.diff(airborne))]
    usual = np.median(speed[airborne])
    slow = np.clip(on_runway.mean(), usual / 3, usual) if len(on_runway) else usual / 1.7
    return np.minimum(slow / np.maximum(speed, 1), 1.25) ** 2 / 1.5


def _in_turns(means: Floats, duration_s: Floats | float) -> Floats:
    """Rates become turns per window, which makes them the same at any tempo."""
    means[..., _ROTATIONS] = np.arcsinh(means[..., _ROTATIONS] * np.float32(duration_s))
    return means


def _means(integrals: Floats, firsts: Floats, steps: Floats, parts: int) -> Floats:
    """Means over consecutive parts, at fractional samples. The end values extend past the ends."""
    means = np.empty((len(firsts), parts, WIDTH), np.float32)
    _fill_means(integrals, firsts, steps, np.empty(WIDTH), means)
    return means


@kernel()
def _fill_means(
    integrals: Floats, firsts: Floats, steps: Floats, before: Floats, means: Floats
) -> None:
    for n in range(len(firsts)):
        share = 1 / steps[n]
        for part in range(means.shape[1] + 1):
            place = firsts[n] + part * steps[n]
            low = min(max(int(place), 0), len(integrals) - 2)
            for c in range(WIDTH):
                rise = integrals[low + 1, c] - integrals[low, c]
                here = integrals[low, c] + (place - low) * rise
                if part:
                    means[n, part - 1, c] = (here - before[c]) * share
                before[c] = here
