"""When and where a flight was in the air, by which `proximity` chooses the flights to compare."""

import json
import math
import zlib
from datetime import datetime

import numpy as np

from flightlake.flight import Flight
from flightlake.lake.rows import Row
from flightlake.numerics.arrays import Floats
from flightlake.numerics.units import FEET_PER_DEGREE

POSITION = ("latitude_deg", "longitude_deg")
ALTITUDES = ("msl_altitude_ft", "gps_altitude_ft", "altitude_ft")
# Positions in steps larger than this cannot show a distance of a few hundred feet.
_COARSEST_FT = 200


def track_bounds(flight: Flight, facts: Row) -> str | None:
    """The column `flights.bounds`. None if the flight is not assessable for proximity."""
    signals, zero = flight.signals, _zero_time_s(facts)
    if zero is None:
        return None
    latitude, longitude = map(signals.first_of, POSITION)
    altitude = signals.first_of(*ALTITUDES)
    seen = np.flatnonzero(flight.airborne & np.isfinite(latitude + longitude + altitude))
    each_second = seen[:: math.ceil(signals.rate_hz)]
    if _is_coarse(latitude[each_second], longitude[each_second]):
        return None
    # In the precision of `signals`, so that a refresh from the lake gives the same digest.
    stored = [signals[name].astype(np.float32) for name in ALTITUDES if name in signals]
    digest = 0
    for each in (latitude, longitude, flight.airborne, *stored):
        digest = zlib.crc32(np.where(np.isnan(each), np.float64(0), each).data, digest)
    latitude, longitude = latitude[seen], longitude[seen]
    bounds = {
        "first": zero + signals.at(int(seen[0])),
        "last": zero + signals.at(int(seen[-1])),
        "south": latitude.min(),
        "north": latitude.max(),
        "west": longitude.min(),
        "east": longitude.max(),
    }
    rounded = {name: round(float(each), 4) for name, each in bounds.items()}
    return json.dumps(rounded | {"digest": digest}, separators=(",", ":"))


def _zero_time_s(flight: Row) -> float | None:
    """When `time_s` is zero, in seconds since 1970, if that is known to the second."""
    if not flight.get("start_time") or flight.get("date_only"):
        return None
    zero = float(flight["start_time"].timestamp() - flight["start_s"])
    typed = json.loads(flight.get("roster_entry") or "{}").get("start")
    # A roster's start in whole minutes can be a mile of flight from the truth.
    from_roster = typed and abs(datetime.fromisoformat(typed).timestamp() - zero) < 1e-3
    return None if from_roster and round(zero) % 60 == 0 else zero


def _is_coarse(latitude: Floats, longitude: Floats) -> bool:
    """Whether the position stands still and then jumps, as a rounded or seldom updated one does."""
    north, east = np.diff(latitude), np.diff(longitude)
    moved = (north != 0) | (east != 0)
    if not (moves := np.count_nonzero(moved)):
        return True
    if moves >= len(moved) / 2:
        return False
    steps = np.hypot(north, east * np.cos(np.radians(latitude[1:])))[moved]
    return bool(np.median(steps) * FEET_PER_DEGREE > _COARSEST_FT)
