"""What an aircraft did over a stretch, in the terms that the definitions use."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from flightlake.flight import Signals
from flightlake.numerics import attitude
from flightlake.numerics.air_data import FPS_PER_KT, steadiest_altitude_ft, true_airspeed_kt
from flightlake.numerics.arrays import Floats, fill_gaps, moving_mean, slope, unwrap, wrap

ATTITUDE = ("pitch_deg", "roll_deg", "heading_deg")
# All that a `Stretch`, or a definition's test of one, reads.
STRETCH_CHANNELS = (
    *(*ATTITUDE, "altitude_ft", "gps_altitude_ft", "vertical_speed_fpm"),
    *("airspeed_kt", "ground_speed_kt", "normal_g", "lateral_g", "yaw_rate_dps", "roll_rate_dps"),
)


def select_channels(signals: Signals, names: Iterable[str]) -> Signals:
    """Those of the channels that it has. Each cut of the signals costs by the channel."""
    return replace(signals, channels={name: signals[name] for name in names if name in signals})


class Stretch:
    """Needs only attitude, heading and an altitude. A speed that was not recorded is zero."""

    def __init__(self, signals: Signals) -> None:
        self.signals = signals
        self.rate_hz = signals.rate_hz
        self.seconds = signals.end_s - signals.start_s

    def samples(self, seconds: float) -> int:
        return max(round(seconds * self.rate_hz), 1)

    def has(self, name: str) -> bool:
        known = np.count_nonzero(np.isfinite(self.signals[name])) if name in self.signals else 0
        return bool(known > len(self.signals) / 2)

    @cached_property
    def pitch(self) -> Floats:
        return fill_gaps(self.signals["pitch_deg"])

    @cached_property
    def roll(self) -> Floats:
        return wrap(fill_gaps(unwrap(self.signals["roll_deg"])))

    @cached_property
    def heading(self) -> Floats:
        """Without its 360° jumps."""
        return fill_gaps(unwrap(self.signals["heading_deg"]))

    @cached_property
    def altitude(self) -> Floats:
        return fill_gaps(steadiest_altitude_ft(self.signals))

    @cached_property
    def speed_kt(self) -> Floats:
        """As the pilot saw it, so zero where the airspeed fell below the instrument's range."""
        name = "airspeed_kt" if self.has("airspeed_kt") else "ground_speed_kt"
        return moving_mean(fill_gaps(self.signals.first_of(name)), self.rate_hz)

    @cached_property
    def true_speed_fps(self) -> Floats:
        return np.asarray(np.maximum(fill_gaps(true_airspeed_kt(self.signals)), 35) * FPS_PER_KT)

    @cached_property
    def nose_above_path(self) -> Floats:
        """Pitch less the climb angle, which with the wings level is the angle of attack."""
        climb_share = slope(self.altitude, self.rate_hz, over_s=2) / self.true_speed_fps
        return np.asarray(self.pitch - np.degrees(np.arcsin(np.clip(climb_share, -1, 1))))

    @cached_property
    def load_g(self) -> Floats:
        """The smoothed load factor. Where none was recorded, that of a level turn at this bank."""
        if self.has("normal_g"):
            return moving_mean(fill_gaps(self.signals["normal_g"]), 2 * self.rate_hz)
        return np.asarray(1 / np.maximum(np.cos(np.radians(self.roll)), 0.15))

    @cached_property
    def rotation(self) -> Floats:
        """Degrees turned about the roll, pitch and yaw axes from each sample to the next."""
        return attitude.rotation_steps(self.heading, self.pitch, self.roll)

    @property
    def rolled(self) -> float:
        return float(self.rotation[:, 0].sum())

    @property
    def pulled(self) -> float:
        return float(self.rotation[:, 1].sum())

    @property
    def turned(self) -> float:
        return float(self.heading[-1] - self.heading[0])

    @property
    def off_course(self) -> float:
        """The angle between the first heading and the last, from 0° to 180°."""
        return abs(float(wrap(np.array(self.turned))))

    @property
    def climbed_ft(self) -> float:
        return float(self.altitude[-1] - self.altitude[0])

    @property
    def climb_fpm(self) -> float:
        return 60 * self.climbed_ft / self.seconds

    @cached_property
    def peak_bank(self) -> float:
        return float(np.abs(self.roll).max())
