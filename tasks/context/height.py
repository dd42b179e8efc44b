"""Height above the ground, from the best source that there is at each moment."""

import numpy as np

from flightlake.numerics.arrays import Floats, Mask
from flightlake.tasks.cleaning.airfields import Airfields

# The ground is taken to be an airfield's own within the first distance, and up to the second
# where nothing better is known. Without a position the distance is that flown, so it is longer.
_AT_FIELD_NM, _NEAR_FIELD_NM, _FLOWN_NM = 1, 3, 5
# Country is known to be flat if the nearest and the furthest of the airports around are this near,
# and their elevations differ from the ground's by less than this on average. Mountains have few.
_NEAREST_NM, _FURTHEST_NM, _FLAT_FT = 16, 35, 160
# Even in hills, the ground this near a listed airport is taken to be at its elevation.
_NEAR_LISTED_NM = 2
# A reading this far below the supposed ground shows that the ground is not there.
_UNDERGROUND_FT = -100


def height_ft(airfields: Airfields, altitude: Floats, on_wheels: Mask) -> Floats:
    """For each sample: by radio altimeter, by a recorded terrain model, or else over airfields."""
    seconds = airfields.seconds
    over_airfields = airfields.altitude_ft - _ground_ft(airfields)
    over_airfields[over_airfields < _UNDERGROUND_FT] = np.nan
    height, signals = seconds.interpolated(over_airfields), seconds.signals
    for name in ("terrain_height_ft", "radio_altitude_ft"):
        if name in signals:
            height = np.where(
                _believable(signals[name], altitude, on_wheels), signals[name], height
            )
    return np.where(on_wheels, 0.0, np.maximum(height, 0))


def rough_height_ft(airfields: Airfields, altitude: Floats, height: Floats) -> Floats:
    """`height`, or where that is unknown, the height above the highest airfield used."""
    highest_ft = np.fmax.reduce(list(map(airfields.elevation_ft, airfields.uses)), initial=np.nan)
    return np.where(np.isnan(height), np.maximum(altitude - highest_ft, 0), height)


def _believable(recorded_ft: Floats, altitude_ft: Floats, on_wheels: Mask) -> Mask:
    """A recorded height that never leaves the ground, or never changes, is from a dead sensor."""
    known = np.isfinite(recorded_ft)
    seen = known & ~on_wheels & np.isfinite(altitude_ft)
    dead = seen.any() and np.ptp(recorded_ft[seen]) < 20 and np.ptp(altitude_ft[seen]) > 100
    return np.asarray(known & (not dead))


def _ground_ft(airfields: Airfields) -> Floats:
    """The ground's elevation for each second: an airfield's near one, and between airports if
    the country is flat."""
    distance_nm, field_ft = airfields.nearest_used
    reach_nm = np.where(np.isnan(airfields.seconds.latitude_deg), _FLOWN_NM, _NEAR_FIELD_NM)
    terrain_ft = _terrain_ft(airfields)
    share = np.interp(distance_nm, (_AT_FIELD_NM, _NEAR_FIELD_NM), (1, 0))
    blended = np.where(share > 0, terrain_ft + share * (field_ft - terrain_ft), terrain_ft)
    return np.where(np.isnan(blended) & (distance_nm < reach_nm), field_ft, blended)


def _terrain_ft(airfields: Airfields) -> Floats:
    """From the airports around, weighted by inverse square distance. NaN in hills."""
    at, distance_nm, elevation = airfields.seconds.airports_around(airfields.airports)
    weights = np.maximum(distance_nm, 0.1) ** -2.0
    weights /= weights.sum(axis=1, keepdims=True)
    mean_ft = (weights * elevation).sum(axis=1)
    # Weighted less steeply, so that being near one airport does not hide the hills around it.
    wide = 1 / np.maximum(distance_nm, 5)
    roughness_ft = (wide * np.abs(elevation - mean_ft[:, None])).sum(axis=1) / wide.sum(axis=1)
    flat = (roughness_ft < _FLAT_FT) & (distance_nm[:, [0, -1]] < (_NEAREST_NM, _FURTHEST_NM)).all(
        axis=1
    )
    known = flat | (distance_nm[:, 0] < _NEAR_LISTED_NM)
    terrain_ft = airfields.each_second(at, np.where(known, mean_ft, np.nan))
    # A flight whose own airfields all contradict the table is not where its positions say.
    misses = [abs(terrain_ft[use.second] - airfields.elevation_ft(use)) for use in airfields.uses]
    listed = any(use.runway.airport for use in airfields.uses)
    trusted = listed or not misses or np.fmin.reduce(misses) < _FLAT_FT
    return terrain_ft if trusted else np.full(len(terrain_ft), np.nan)
