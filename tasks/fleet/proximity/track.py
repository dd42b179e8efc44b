"""A stored flight's path, on whole seconds of UTC so that two can be laid side by side."""

import logging
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from flightlake.flight import Signals
from flightlake.lake.damage import DamagedFileError, parsing
from flightlake.lake.dates import month_of
from flightlake.lake.rows import Row, from_parquet
from flightlake.lake.store import Store, table_file
from flightlake.numerics.arrays import Floats
from flightlake.numerics.geodesy import FEET_PER_NM, in_space_nm
from flightlake.profile import stored_profile
from flightlake.reference.airports.table import airports_with
from flightlake.tasks.analysis.track_bounds import ALTITUDES, POSITION
from flightlake.tasks.cleaning.airfields import Airfields
from flightlake.tasks.cleaning.seconds import Seconds

logger = logging.getLogger(__name__)

_CHANNELS = [*POSITION, *ALTITUDES, "airspeed_kt", "ground_speed_kt", "height_ft"]


@dataclass(frozen=True)
class Altitude:
    """From one kind of sensor, for each second of a track."""

    # Without steps, and on the recorder's own datum or altimeter setting.
    recorded_ft: Floats
    # What to add, to make it agree with the listed runways that were used. None if none was.
    correction_ft: Floats | None
    # For each lift-off and touchdown: its place, as in `Track.place_ft`, and `recorded_ft` there.
    runway_places_ft: Floats
    runway_levels_ft: Floats


class Track:
    def __init__(self, flight: Row, samples: pa.Table) -> None:
        self.flight = flight
        channels = {
            name: samples[name].to_numpy().astype(np.float64)
            for name in _CHANNELS
            if samples[name].null_count < len(samples)
        }
        self.signals = Signals(flight["rate_hz"], flight["start_s"], channels)
        self._on_wheels = ~samples["airborne"].to_numpy()
        # Seconds since 1970: at which `time_s` is zero, and of the track's first whole second.
        self.zero_s = flight["start_time"].timestamp() - flight["start_s"]
        self.first = math.ceil(self.zero_s + self.signals.start_s)
        self.end = math.floor(self.zero_s + self.signals.end_s) + 1
        # Three rows of coordinates at sea level, from the centre of the earth.
        places = _place_ft(*map(self.signals.first_of, POSITION))
        self.place_ft = np.array([self.each_second(each) for each in places])
        self.airborne = self.each_second(self._on_wheels.astype(float)) == 0

    @classmethod
    def load(cls, store: Store, flight: Row) -> "Track | None":
        """None if its signals are lost, which must not hold up every other flight."""
        name = table_file("signals", month_of(flight), flight["flight_id"])
        data = store.read(name) or b""
        try:
            with parsing(store, name):
                samples = from_parquet("signals", data, [*_CHANNELS, "airborne"])
        except DamagedFileError:
            logger.warning("Left out of proximity: %s is missing or damaged", store.root / name)
            return None
        return cls(flight, samples)

    def during(self, seconds: range) -> slice:
        """Where these seconds since 1970 lie in the track's arrays."""
        return slice(seconds.start - self.first, seconds.stop - self.first)

    def each_second(self, values: Floats, rate_hz: float | None = None) -> Floats:
        """Values that start at the flight's first sample, for each second of the track."""
        at_s = np.arange(len(values)) / (rate_hz or self.signals.rate_hz)
        lead_s = self.first - self.zero_s - self.signals.start_s
        return np.interp(lead_s + np.arange(self.end - self.first), at_s, values)

    @cached_property
    def by_satellite(self) -> Altitude | None:
        names = [name for name in ALTITUDES[:2] if name in self.signals]
        if not names or not (seconds := Seconds(self.signals)).by_satellite:
            return None
        return self._altitude(seconds, names[0])

    @cached_property
    def by_altimeter(self) -> Altitude | None:
        if "altitude_ft" not in self.signals:
            return None
        channels = {n: each for n, each in self.signals.channels.items() if n not in ALTITUDES[:2]}
        return self._altitude(Seconds(replace(self.signals, channels=channels)), "altitude_ft")

    def _altitude(self, seconds: Seconds, datum: str) -> Altitude | None:
        shifts = seconds.altitude_ft - seconds.read(datum)
        if np.isnan(shifts).all():
            return None
        shift_ft = np.nanmedian(shifts)
        airports = airports_with(stored_profile(self.flight["profile"]).strips)
        airfields = Airfields(seconds, seconds.sampled(self._on_wheels), airports)
        recorded_ft, uses = seconds.altitude_ft - shift_ft, airfields.uses
        listed = any(use.runway.airport for use in uses)
        return Altitude(
            self.each_second(recorded_ft, 1),
            self.each_second(airfields.altitude_ft - recorded_ft, 1) if listed else None,
            _place_ft(*seconds.position(np.array([use.second for use in uses], int))),
            np.array([use.level_ft for use in uses]) - shift_ft,
        )


def shared_seconds(a: Track, b: Track) -> range:
    first = max(a.first, b.first)
    return range(first, max(min(a.end, b.end), first))


def _place_ft(latitude: Floats, longitude: Floats) -> Floats:
    return in_space_nm(latitude, longitude).T * FEET_PER_NM
