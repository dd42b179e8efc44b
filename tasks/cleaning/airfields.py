"""The runways that a flight used, listed or not, and the level of the ground around them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from flightlake.numerics.arrays import Floats, Mask
from flightlake.numerics.geodesy import FEET_PER_NM, offset_ft
from flightlake.numerics.spans import runs
from flightlake.numerics.statistics import known, median
from flightlake.reference.airports.runway import Runway
from flightlake.reference.airports.table import Airports
from flightlake.tasks.cleaning.seconds import Seconds

# An airport is looked for this far from its reference point, which covers the largest.
SEARCH_NM = 4
# How far a listed runway may be from where the aircraft rolled. Some are listed 230 ft off.
_ACROSS_FT, _ALONG_FT, _ALIGNED_DEG = 400, 2500, 25
# Without a runway's ends, nearness and elevation are all that show which airport it was.
_ON_AIRPORT_FT, _SAME_ELEVATION_FT = 5000, 200
# A pressure altitude is this far from the elevation on a day of extreme pressure.
_PRESSURE_ERROR_FT = 1500


@dataclass(frozen=True)
class RunwayUse:
    """A lift-off or a touchdown. An unlisted runway has no airport, and may have no position."""

    # The last or the first second on the wheels, and the seconds of the roll beside it.
    second: int
    roll: slice
    landing: bool
    runway: Runway
    # The aircraft's own altitude while on it, which `Airfields.altitude_ft` has not corrected.
    level_ft: float


class Airfields:
    def __init__(self, seconds: Seconds, on_wheels: Mask, airports: Airports) -> None:
        self.seconds, self.airports = seconds, airports
        self.uses = [
            self._use(*edge)
            for first, last in runs(on_wheels)
            for edge, seen in (
                ((first, slice(first, min(first + 10, last)), True), first > 0),
                ((last - 1, slice(max(last - 10, first), last), False), last < len(seconds)),
            )
            if seen
        ]
        listed = [use for use in self.uses if use.runway.airport and np.isfinite(use.level_ft)]
        self._correction_ft = np.interp(
            np.arange(len(seconds)),
            [use.second for use in listed] or [0],
            [use.runway.elevation_ft - use.level_ft for use in listed] or [0],
        )
        # Above sea level, made to agree with the elevation of each listed runway that was used.
        self.altitude_ft = seconds.altitude_ft + self._correction_ft

    def elevation_ft(self, use: RunwayUse) -> float:
        return float(use.level_ft + self._correction_ft[use.second])

    @cached_property
    def nearest_used(self) -> tuple[Floats, Floats]:
        """For each second, the distance in nautical miles and the elevation of the runway last or
        next used, whichever is nearer. Without a position the distance is that flown."""
        seconds = self.seconds
        if not self.uses:
            return np.full(len(seconds), np.inf), np.full(len(seconds), np.nan)
        at = np.array([use.second for use in self.uses])
        after = np.searchsorted(at, np.arange(len(seconds)))
        both = np.clip([after - 1, after], 0, len(at) - 1)
        apart = np.abs(offset_ft(*seconds.position(slice(None)), *seconds.position(at[both])))
        flown = np.abs(seconds.travelled_ft - seconds.travelled_ft[at[both]])
        distance_nm = np.where(np.isnan(apart), flown, apart) / FEET_PER_NM
        nearer = np.where(distance_nm[0] < distance_nm[1], *both)
        return distance_nm.min(axis=0), np.array(list(map(self.elevation_ft, self.uses)))[nearer]

    @cached_property
    def nearest_listed(self) -> tuple[Floats, Floats]:
        """As `nearest_used`, for the nearest listed airport."""
        at, distance_nm, elevation_ft = self.seconds.airports_around(self.airports)
        return self.each_second(at, distance_nm[:, 0]), self.each_second(at, elevation_ft[:, 0])

    def distance_nm(self) -> Floats:
        """To the nearest airfield of either kind. NaN without a position."""
        return np.minimum(self.nearest_listed[0], self.nearest_used[0])

    def each_second(self, at: Floats, values: Floats) -> Floats:
        """Values found at some seconds of the track, for every second that has a position."""
        if len(at) == 0:
            return np.full(len(self.seconds), np.nan)
        between = np.interp(np.arange(len(self.seconds)), at, values)
        return np.where(np.isnan(self.seconds.latitude_deg), np.nan, between)

    def _use(self, second: int, roll: slice, landing: bool) -> RunwayUse:
        seconds = self.seconds
        level_ft = median(seconds.filled_altitude_ft[roll])
        # Around the edge the aircraft is lined up, however short its roll.
        around = slice(max(second - 3, 0), second + 4)
        pointing = np.exp(1j * np.radians(known(seconds.direction_deg[around]))).sum()
        direction = float(np.angle(pointing, deg=True) % 360) if pointing else np.nan
        latitude, longitude = map(float, seconds.position(second))
        own = Runway(None, None, latitude, longitude, level_ft, direction)
        return RunwayUse(second, roll, landing, self._listed_as(own) or own, level_ft)

    def _listed_as(self, own: Runway) -> Runway | None:
        """The listed runway that the aircraft was on, or else the airport."""
        if np.isnan(own.latitude_deg):
            return None
        place, matches = (own.latitude_deg, own.longitude_deg), []
        for runway in self.airports.runways_near(*place, SEARCH_NM):
            turn = abs((runway.direction_deg - own.direction_deg + 180) % 360 - 180)
            if turn > _ALIGNED_DEG:
                continue
            higher_ft = abs(runway.elevation_ft - own.elevation_ft)
            if runway.surveyed:
                along, across = runway.along_and_across_ft(*place)
                on_it = -_ALONG_FT < along < runway.length_ft + _ALONG_FT
                if on_it and abs(across) < _ACROSS_FT and not higher_ft > _PRESSURE_ERROR_FT:
                    matches.append((0, abs(across) + (10 * turn if turn > 0 else 0), runway))
            elif higher_ft < _SAME_ELEVATION_FT:
                apart = abs(offset_ft(*place, runway.latitude_deg, runway.longitude_deg))
                if apart < _ON_AIRPORT_FT:
                    matches.append((1 if np.isfinite(turn) else 2, apart, runway))
        if not matches:
            return None
        rank, miss, best = min(matches, key=lambda match: match[:2])
        if best.surveyed:
            return best
        # Parallel runways whose ends are not listed cannot be told apart.
        alone = sum(match[:2] == (rank, miss) for match in matches) == 1
        name = best.name if alone and rank == 1 else None
        return replace(own, airport=best.airport, name=name, elevation_ft=best.elevation_ft)
