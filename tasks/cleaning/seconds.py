"""A flight at one sample a second, as the search for runways and landings reads it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from flightlake.channels import of_each_engine
from flightlake.flight import Flight, Signals
from flightlake.numerics.air_data import FPS_PER_KT
from flightlake.numerics.arrays import Floats, Ints, Mask, fill_gaps, moving_mean, slope
from flightlake.numerics.geodesy import offset_ft
from flightlake.numerics.statistics import median, percentiles, spread
from flightlake.numerics.windows import medians_at, moving_max, moving_spread
from flightlake.reference.airports.strips import Strip
from flightlake.reference.airports.table import Airports

# Below this an airspeed indicator reads nothing, whether it is parked, stalled or blocked.
LEAST_AIRSPEED_KT = 20
# No aircraft's rate of climb changes by this much for one second alone.
_STEP_FT = 20
# Two sound altitudes do not part by this much within a minute or so.
_STRAY_FT = 50
# This many airports are looked up, this often along the track.
_NEIGHBOURS, _LOOK_UP_S = 6, 15

_Samples = TypeVar("_Samples", Floats, Mask)


class Seconds:
    """Each array is NaN where its channels are missing."""

    def __init__(self, signals: Signals) -> None:
        self.signals = signals
        self._around: dict[tuple[Strip, ...], tuple[Floats, Floats, Floats]] = {}
        self._count = signals.count_at(1.0)
        self.pitch_deg = self.read("pitch_deg")
        self.bank_deg = np.abs(self.read("roll_deg"))
        self.radio_ft = self.read("radio_altitude_ft")
        self.latitude_deg, self.longitude_deg = self._position()
        self.ground_speed_kt, self.airspeed_kt = self._speeds()
        self.speed_kt = _either(self.airspeed_kt, self.ground_speed_kt)
        # Satellite altitude shows a runway to a few feet. An altimeter errs by tens of feet on one.
        self.altitude_ft, self.by_satellite = self._altitude()

    def __len__(self) -> int:
        return self._count

    def read(self, *names: str) -> Floats:
        """The first of these channels that the flight has."""
        signals = self.signals
        name = next((name for name in names if name in signals), names[0])
        if name not in signals:
            return np.full(len(self), np.nan)
        return replace(signals, channels={name: signals[name]}).resampled(1.0).first_of(name)

    def sampled(self, values: _Samples) -> _Samples:
        """Values of each of the flight's samples, for each second."""
        return values[np.rint(np.arange(len(self)) * self.signals.rate_hz).astype(int)]

    def interpolated(self, values: Floats) -> Floats:
        """Values of each second, for each of the flight's samples."""
        if self.signals.rate_hz == 1:
            return values.copy()
        at_s = np.arange(len(self.signals)) / self.signals.rate_hz
        return np.interp(at_s, np.arange(len(self)), values)

    @cached_property
    def filled_altitude_ft(self) -> Floats:
        known = np.isfinite(self.altitude_ft).any()
        return fill_gaps(self.altitude_ft) if known else self.altitude_ft

    @cached_property
    def climb_fps(self) -> Floats:
        return slope(self.altitude_ft, 1, 0 if self.by_satellite else 5)

    @cached_property
    def travel_speed_kt(self) -> Floats:
        """Over the ground if that is known, since gusts do not shake it."""
        return _either(self.ground_speed_kt, moving_mean(self.airspeed_kt, 5))

    @cached_property
    def flying_speed_kt(self) -> float:
        """About the speed at which the aircraft leaves and meets the runway: its slowest climbs."""
        speed = self.speed_kt
        if np.isnan(self.altitude_ft).all() and np.isfinite(speed).any():
            return float(np.clip(0.35 * np.nanpercentile(speed, 95), 50, 130))
        climbing = speed[(np.abs(slope(self.altitude_ft, 1, 9)) > 5) & (speed > 20)]
        return min(max(percentiles(climbing, 5)[0], 30.0), 170.0) if len(climbing) > 10 else 60.0

    @cached_property
    def travelled_ft(self) -> Floats:
        """Since the start. With no speed at all, at that of a light aircraft's climb."""
        known = np.isfinite(self.travel_speed_kt).any()
        speed_kt = fill_gaps(self.travel_speed_kt) if known else np.full(len(self), 70.0)
        return np.cumsum(np.abs(speed_kt)) * FPS_PER_KT

    @cached_property
    def direction_deg(self) -> Floats:
        """The true track between positions; without them, the heading as recorded."""
        if np.isnan(self.latitude_deg).all():
            return self.read("heading_deg")
        index = np.arange(len(self))
        before, after = np.maximum(index - 2, 0), np.minimum(index + 2, len(self) - 1)
        moved = offset_ft(*self.position(after), *self.position(before))
        return np.where(np.abs(moved) > 20, np.angle(moved, deg=True) % 360, np.nan)

    @cached_property
    def power(self) -> Floats:
        """From 0 at the least that the engines gave while moving, to 1 at the most."""
        for quantity in ("n1_pct", "manifold_inhg", "rpm"):
            if names := [name for name in of_each_engine(quantity) if name in self.signals]:
                power = np.fmax.reduce([self.read(name) for name in names])
                moving = power[(self.speed_kt > 10) & np.isfinite(power)]
                if len(moving) and np.ptp(moving) > 0.3 * moving.max():
                    return np.asarray((power - moving.min()) / np.ptp(moving))
        return np.full(len(self), np.nan)

    def position(self, at: int | slice | Ints) -> tuple[Floats, Floats]:
        return self.latitude_deg[at], self.longitude_deg[at]

    def airports_around(self, airports: Airports) -> tuple[Floats, Floats, Floats]:
        """Seconds along the track, and at each the nearest airports' distances and elevations."""
        if airports.strips not in self._around:
            at = np.flatnonzero(np.isfinite(self.latitude_deg))[::_LOOK_UP_S]
            distance_nm, index = airports.nearest(*self.position(at), _NEIGHBOURS)
            found = at.astype(float), distance_nm, airports.elevation_ft[index]
            # Not under `airports` itself, which a worker that is sent the flight would then build.
            self._around[airports.strips] = found
        return self._around[airports.strips]

    def height_over_slope(self, gradient: float) -> Floats:
        """The least height that the aircraft can have, if the ground is nowhere steeper."""
        # An altitude drifts a little even while the aircraft stands.
        rise = gradient * self.travelled_ft + 0.1 * np.arange(len(self))
        altitude = self.filled_altitude_ft
        behind = np.minimum.accumulate(altitude - rise) + rise
        ahead = np.minimum.accumulate((altitude + rise)[::-1])[::-1] - rise
        return np.asarray(self.altitude_ft - np.minimum(behind, ahead))

    def _position(self) -> tuple[Floats, Floats]:
        latitude, longitude = self.read("latitude_deg"), self.read("longitude_deg")
        unknown = np.isnan(latitude + longitude) | ((latitude == 0) & (longitude == 0))
        return np.where(unknown, np.nan, latitude), np.where(unknown, np.nan, longitude)

    def _speeds(self) -> tuple[Floats, Floats]:
        """No wind explains one speed near zero while the other is high: that one has failed."""
        ground, air = self.read("ground_speed_kt"), self.read("airspeed_kt")
        if spread(ground) < 1 and spread(air) > 40:
            ground[:] = np.nan
        air[(air < LEAST_AIRSPEED_KT) & np.isfinite(ground)] = np.nan
        disagree = (ground < 5) & (air > 60)
        if disagree.any():
            stuck = moving_spread(air, 31) < 1
            air[disagree & stuck] = ground[disagree & ~stuck] = np.nan
        return ground, air

    def _altitude(self) -> tuple[Floats, bool]:
        """Without steps, and about right above sea level."""
        satellite = self.read("gps_altitude_ft", "msl_altitude_ft")
        barometric = self.read("altitude_ft")
        _blank_false_altitudes(satellite, barometric)
        moving = ~(self.speed_kt < 30)
        seen = [np.count_nonzero(np.isfinite(each) & moving) for each in (satellite, barometric)]
        by_satellite = bool(seen[0] > 0.8 * seen[1])
        best, other = (satellite, barometric) if by_satellite else (barometric, satellite)
        altitude = without_steps(_either(best, other + fill_gaps(best - other)))
        known = np.isfinite(altitude)
        if not known.any() or (spread(altitude) < 20 and self._was_slow_and_fast()):
            return np.full(len(self), np.nan), False
        # An altimeter is most nearly right low down, where it is set for the airfield.
        error = altitude - self.read("msl_altitude_ft", "altitude_ft")
        error = error[np.isfinite(error) & (altitude < altitude[known].min() + 500)]
        return altitude - (median(error) if len(error) else 0), by_satellite

    def _was_slow_and_fast(self) -> bool:
        """Too fast for too long to have stayed on a runway, so a level altitude is a dead one."""
        return bool((self.speed_kt < 30).any() and (self.speed_kt > 80).sum() > 120)


@dataclass(frozen=True)
class CleanedFlight(Flight):
    """A flight with the `Seconds` in which cleaning found its lift-offs and touchdowns."""

    seconds: Seconds | None = field(default=None, compare=False, repr=False)


def seconds_of(flight: Flight) -> Seconds:
    """Those that cleaning made, if they are of these very signals."""
    made = flight.seconds if isinstance(flight, CleanedFlight) else None
    return made if made is not None and made.signals is flight.signals else Seconds(flight.signals)


def rise_ft(altitude_ft: Floats, within_s: int, sense: int) -> Floats:
    """How much higher the aircraft was in the seconds before (`sense` 1) or after (-1) each."""
    before, after = (within_s, 0) if sense > 0 else (0, within_s)
    return moving_max(altitude_ft, before, after) - altitude_ft


def _either(values: Floats, others: Floats) -> Floats:
    return np.where(np.isnan(values), others, values)


def _blank_false_altitudes(satellite_ft: Floats, barometric_ft: Floats) -> None:
    both = satellite_ft, barometric_ft
    moved = [moving_spread(each, 31) for each in both]
    # One that stands still while the other moves is frozen.
    for one, other in ((0, 1), (1, 0)):
        if (frozen := (moved[one] == 0) & (moved[other] > _STRAY_FT)).any():
            both[one][frozen] = np.nan
            moved[one] = moving_spread(both[one], 31)
    # Satellite altitude leaves the altimeter for a while before a good fix.
    if (restless := moved[0] > moved[1] + _STRAY_FT).any():
        compared = np.flatnonzero(np.isfinite(satellite_ft - barometric_ft))
        apart, at = (satellite_ft - barometric_ft)[compared], np.flatnonzero(restless[compared])
        strays = at[np.abs(apart[at] - medians_at(apart, at, 121)) > _STRAY_FT]
        satellite_ft[compared[strays]] = np.nan


def without_steps(altitude_ft: Floats) -> Floats:
    """The sensor checks mend only steps that are certain, and a smaller one can hide a runway."""
    filled, change = fill_gaps(altitude_ft), np.zeros(len(altitude_ft))
    change[1:] = filled[1:] - filled[:-1]
    at = np.flatnonzero(np.abs(change) >= _STEP_FT)
    if len(at) == 0:
        return altitude_ft
    usual = medians_at(change, at, 5)
    # A coarse altimeter climbs in stairs, which must stay.
    least = np.maximum(_STEP_FT + np.abs(usual), 2 * median(np.abs(change[change != 0])))
    steps = np.zeros(len(change))
    steps[at] = np.where(np.abs(change[at] - usual) > least, change[at] - usual, 0)
    return altitude_ft - np.cumsum(steps)
