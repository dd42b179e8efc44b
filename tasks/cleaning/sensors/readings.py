"""The signals while they are being checked, and the faults found in them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from flightlake.caching import cached
from flightlake.flight import Signals
from flightlake.numerics import air_data
from flightlake.numerics.arrays import Floats, slope, unwrap
from flightlake.numerics.statistics import spread

# Slower than this, the aircraft may be taxiing or hovering, and turns without banking.
_FLYING_KT = 45


@dataclass(frozen=True)
class Fault:
    start_s: float
    end_s: float
    # A sentence, with "{when}" where the time goes.
    message: str


class Readings:
    """Most checks need only about one sample a second. Indices here count those samples."""

    def __init__(self, recorded: Signals, assumed_rate_hz: float | None = None) -> None:
        # The rows a second that the profile gave, where the file has no clock.
        self.assumed_rate_hz = assumed_rate_hz
        self.signals = replace(recorded, channels=dict(recorded.channels))
        self.faults: list[Fault] = []
        self._count = len(recorded)
        self._edited: set[str] = set()
        # Several checks want the same figures, and in a sound flight none changes a channel.
        self.cache: dict[object, Floats] = {}
        self.stride = max(round(recorded.rate_hz), 1)
        self.rate_hz = recorded.rate_hz / self.stride

    def __getitem__(self, name: str) -> Floats:
        """All NaN for a channel that is absent."""
        if name in self.signals:
            return self.signals[name][:: self.stride]
        return np.full(-(-self._count // self.stride), np.nan)

    def has(self, *names: str) -> bool:
        return all(name in self.signals for name in names)

    @cached
    def speed_kt(self) -> Floats:
        return np.fmax(self["airspeed_kt"], self["ground_speed_kt"])

    def in_flight(self, values: Floats) -> Floats:
        """The values at flying speed, and NaN elsewhere."""
        return np.where(self.speed_kt() > _FLYING_KT, values, np.nan)

    @cached
    def turn_rate_dps(self) -> Floats:
        """The heading often freezes along with the attitude, and then the track stands in."""
        heading, track = (
            slope(unwrap(self[n]), self.rate_hz, 4) for n in ("heading_deg", "track_deg")
        )
        return np.where((np.abs(heading) > 0) | np.isnan(track), heading, track)

    @cached
    def climb_fpm(self) -> Floats:
        baro, gps = (slope(self[n], self.rate_hz, 6) for n in ("altitude_ft", "gps_altitude_ft"))
        return 60 * np.where(np.isnan(baro), gps, baro)

    @cached
    def climb_angle_deg(self) -> Floats:
        speed_fps = self.in_flight(self.speed_kt()) * air_data.FPS_PER_KT
        return np.degrees(np.arctan(self.climb_fpm() / 60 / speed_fps))

    def held(self, names: Iterable[str], first: int, last: int) -> list[str]:
        """Those of these channels that have a single value over a stretch."""
        return [name for name in names if spread(self[name][first:last]) == 0]

    def at_full_rate(self, first: int, last: int) -> slice:
        """Every sample between the good ones on either side of `first` to one before `last`."""
        return slice(max((first - 1) * self.stride + 1, 0), min(last * self.stride, self._count))

    def to_edit(self, name: str) -> Floats:
        """A channel at its full rate, to change in place. The recorded array is left alone."""
        self.cache.clear()
        if name not in self._edited:
            self.signals.channels[name] = self.signals[name].astype(np.float64)
            self._edited.add(name)
        return self.signals[name]

    def blank(self, name: str, samples: slice) -> None:
        if name in self.signals:
            self.to_edit(name)[samples] = np.nan

    def checked(self) -> Signals:
        """Without the channels that were blanked whole, so that they can be derived instead."""
        dead = {name for name in self._edited if np.isnan(self.signals[name]).all()}
        alive = {name: each for name, each in self.signals.channels.items() if name not in dead}
        return replace(self.signals, channels=alive or self.signals.channels)

    def report(self, message: str, samples: slice = slice(None)) -> None:
        first, last, _ = samples.indices(self._count)
        self.faults.append(Fault(self.signals.at(first), self.signals.at(last - 1), message))
