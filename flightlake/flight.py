"""A flight's channels on an even clock."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

import numpy as np

from flightlake.channels import CHANNELS
from flightlake.numerics.arrays import Floats, Ints, Mask, unwrap, wrap


@dataclass(frozen=True)
class Signals:
    """Channels of equal length, NaN where a sample is missing."""

    rate_hz: float
    start_s: float
    channels: dict[str, Floats]

    def __len__(self) -> int:
        return len(next(iter(self.channels.values())))

    def __getitem__(self, name: str) -> Floats:
        return self.channels[name]

    def __contains__(self, name: str) -> bool:
        return name in self.channels

    @property
    def time_s(self) -> Floats:
        return self.start_s + np.arange(len(self)) / self.rate_hz

    @property
    def end_s(self) -> float:
        return self.at(len(self) - 1)

    def at(self, index: int) -> float:
        """The instant of a sample."""
        return self.start_s + index / self.rate_hz

    def index(self, time_s: float) -> int:
        """The sample nearest to an instant."""
        return min(max(round((time_s - self.start_s) * self.rate_hz), 0), len(self) - 1)

    def first_of(self, *names: str) -> Floats:
        """Each sample from the first of these channels that has it."""
        present = [self[name] for name in names if name in self]
        values = present[0].astype(np.float64) if present else np.full(len(self), np.nan)
        for other in present[1:]:
            np.copyto(values, other, where=np.isnan(values))
        return values

    def cut(self, first: int, last: int) -> "Signals":
        """Samples `first` up to but not including `last`."""
        channels = {name: values[first:last] for name, values in self.channels.items()}
        return Signals(self.rate_hz, self.at(first), channels)

    def between(self, start_s: float, end_s: float) -> "Signals":
        """The samples from one instant to another, both included."""
        return self.cut(self.index(start_s), self.index(end_s) + 1)

    def count_at(self, rate_hz: float) -> int:
        """How many samples the same stretch has at another rate."""
        return int((len(self) - 1) / self.rate_hz * rate_hz + 1e-6) + 1

    def resampled(self, rate_hz: float) -> "Signals":
        """The same stretch at another rate. Gaps stay gaps."""
        if rate_hz == self.rate_hz:
            return self
        count, step = self.count_at(rate_hz), self.rate_hz / rate_hz

        def resample(values: Floats) -> Floats:
            if step.is_integer() and (count - 1) * step < len(values):
                return values[:: int(step)].astype(np.float64)
            if step == 0.5 and count == 2 * len(values) - 1:  # As for a 1 Hz log's features.
                doubled = np.repeat(values.astype(np.float64), 2)[:-1]
                doubled[1::2] += (doubled[2::2] - doubled[1::2]) / 2
                return doubled
            return np.interp(np.arange(count) * step, np.arange(len(values)), values)

        channels: dict[str, Floats] = {}
        for name, values in self.channels.items():
            lowest = CHANNELS[name].wraps_from if name in CHANNELS else None
            if lowest is None:
                channels[name] = resample(values)
            else:
                channels[name] = wrap(resample(unwrap(values)), lowest)
        return Signals(rate_hz, self.start_s, channels)


@dataclass(frozen=True)
class Flight:
    """One flight from taxi to taxi, cleaned and not smoothed."""

    flight_id: str
    signals: Signals
    airborne: Mask
    # At each sample, the `BITS` of the channels that were filled across a short gap.
    bridged: Ints
    # A digest of the recorded samples alone, to know a copy that lacks an aircraft or a date.
    fingerprint: str
    aircraft: str | None = None
    # The instant at which `time_s` is zero.
    origin: datetime | None = None
    derived: tuple[str, ...] = ()
    repairs: dict[str, int] = field(default_factory=dict)
    # What its user should know about the data, in plain sentences.
    warnings: tuple[str, ...] = ()
    # The channels that identify it, before the sensor checks. A stored flight has none.
    unchecked: Signals | None = None

    def instant(self, time_s: float | None) -> datetime | None:
        """The UTC time of a position, where both are known."""
        if self.origin is None or time_s is None:
            return None
        return self.origin + timedelta(seconds=time_s)
