"""What the maneuver models see: motion that is the same at any heading, size or speed.

Nothing here jumps at ±180° or through the vertical, and any stretch becomes a fixed number of
steps, so one standard sequence serves a jet's loop and a trainer's.
"""

import numpy as np

from flightlake import airdata, attitude
from flightlake.arrays import Floats, Mask, fill_gaps, unwrap
from flightlake.flight import Signals
from flightlake.models.kernels import kernel

NEEDS = ("pitch_deg", "roll_deg", "heading_deg", "altitude_ft")

# Down in body axes (3); rotation about the body axes and about the vertical (4); climb; load.
WIDTH = 9
_ROTATIONS = slice(3, 7)
# What changes sign when a maneuver is flown to the other side.
MIRROR = np.array([1, -1, 1, -1, 1, -1, -1, 1, 1], np.float32)
CHANGES = 9


class Motion:
    """One flight as running integrals, from which any stretch is averaged in constant time."""

    def __init__(self, signals: Signals, airborne: Mask) -> None:
        self.start_s, self.end_s, self.rate_hz = signals.start_s, signals.end_s, signals.rate_hz
        heading, roll = (fill_gaps(unwrap(signals[name])) for name in ("heading_deg", "roll_deg"))
        pitch = fill_gaps(signals["pitch_deg"])
        down = attitude.gravity(pitch, roll)
        down = (down[1:] + down[:-1]) / 2
        turns = attitude.rotation_steps(heading, pitch, roll) * (signals.rate_hz / 360)
        about_vertical = np.einsum("ij,ij->i", turns, down)
        about_vertical /= np.maximum(np.einsum("ij,ij->i", down, down), 0.25)
        climb = np.sin(np.radians(fill_gaps(signals.first_of("flight_path_deg"))))
        load = np.arcsinh(fill_gaps(signals.first_of("normal_g") - 1)) / 2
        levels = np.column_stack([climb, load])
        steps = np.column_stack([down, turns, about_vertical, (levels[1:] + levels[:-1]) / 2])
        self._integrals = np.cumsum(np.vstack([np.zeros(WIDTH), steps]), axis=0)

        known = np.all([np.isfinite(signals[name]) for name in NEEDS], axis=0)
        self._unusable = np.cumsum(~(known & airborne))
        self._altitude = fill_gaps(signals["altitude_ft"])
        self._speed = np.maximum(fill_gaps(airdata.true_airspeed_kt(signals)), 20)

    def usable(self, spans: Floats) -> Mask:
        """Whether each (start, end) row lies in the flight, in the air, with its channels."""
        inside = (spans[:, 0] >= self.start_s - 1) & (spans[:, 1] <= self.end_s + 1)
        first, last = self._samples(spans).T
        return inside & (self._unusable[last] - self._unusable[first] <= (last - first) / 10)

    def sequences(self, spans: Floats, steps: int, margin: int = 0) -> Floats:
        """Each span as `steps` equal parts, with `margin` more on each side: (n, steps, WIDTH)."""
        duration = spans[:, 1] - spans[:, 0]
        step = duration / steps
        first = (spans[:, 0] - margin * step - self.start_s) * self.rate_hz
        means = _means(self._integrals, first, step * self.rate_hz, steps + 2 * margin)
        return _in_turns(means, duration[:, None, None])

    def strip(self, duration_s: float, steps: int) -> Floats:
        """The whole flight in parts of a `duration_s` window's size: (parts, WIDTH)."""
        step = duration_s / steps * self.rate_hz
        parts = int((len(self._integrals) - 1) / step)
        return _in_turns(
            _means(self._integrals, np.zeros(1), np.full(1, step), parts)[0], duration_s
        )

    def changes(self, spans: Floats) -> Floats:
        """Exit less entry, and its rate, for altitude, heading and speed: (n, CHANGES)."""
        first, last = self._samples(spans).T
        duration = spans[:, 1] - spans[:, 0]
        turned = np.abs(self._integrals[last, 3:7] - self._integrals[first, 3:7]) / self.rate_hz
        climbed = self._altitude[last] - self._altitude[first]
        faster = np.log(self._speed[last] / self._speed[first])
        rates = (climbed / duration / 50, turned[:, 3] / duration * 30, faster / duration * 30)
        return np.arcsinh(
            np.column_stack(
                [
                    climbed / 500,
                    turned[:, 3],
                    3 * faster,
                    *rates,
                    turned[:, :2],
                    np.log(duration / 20),
                ]
            )
        )

    def _samples(self, spans: Floats) -> np.ndarray:
        index = np.rint((spans - self.start_s) * self.rate_hz).astype(int)
        return np.clip(index, 0, len(self._integrals) - 1)


def _in_turns(means: Floats, duration_s: Floats | float) -> Floats:
    """Rates become turns per window, which makes them the same at any tempo."""
    means[..., _ROTATIONS] = np.arcsinh(means[..., _ROTATIONS] * np.float32(duration_s))
    return means


@kernel()
def _means(integrals: Floats, firsts: Floats, steps: Floats, parts: int) -> Floats:
    """Means over consecutive parts, at fractional samples. Past either end the flight holds."""
    means = np.empty((len(firsts), parts, WIDTH), np.float32)
    before = np.empty(WIDTH)
    for n in range(len(firsts)):
        for part in range(parts + 1):
            place = firsts[n] + part * steps[n]
            low = min(max(int(place), 0), len(integrals) - 2)
            for c in range(WIDTH):
                here = integrals[low, c] + (place - low) * (
                    integrals[low + 1, c] - integrals[low, c]
                )
                if part:
                    means[n, part - 1, c] = (here - before[c]) / steps[n]
                before[c] = here
    return means
