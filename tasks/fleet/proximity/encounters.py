"""The stretches in which two aircraft were close to each other in the air."""

from dataclasses import dataclass

import numpy as np

from flightlake.numerics.geodesy import least_between
from flightlake.tasks.fleet.proximity.same_aircraft import same_aircraft
from flightlake.tasks.fleet.proximity.track import Track, shared_seconds
from flightlake.tasks.fleet.proximity.vertical import height_above_ft

# The distances under which an encounter has severity 1, 2 and 3.
THRESHOLDS_FT = (500, 300, 100)
# A formation's spacing varies, so an encounter ends only after this long this far apart.
_APART_FT, _APART_S = 1000, 60
# The most that two aircraft can close on each other in one second.
_CLOSING_FT = 3000


@dataclass(frozen=True)
class Encounter:
    """Its times are in seconds since 1970."""

    start_s: int
    end_s: int
    # Where the two were nearest.
    nearest_s: int
    least_ft: float
    horizontal_ft: float
    vertical_ft: float


def find_encounters(a: Track, b: Track) -> list[Encounter]:
    seconds = shared_seconds(a, b)
    in_a, in_b = a.during(seconds), b.during(seconds)
    apart = a.place_ft[:, in_a] - b.place_ft[:, in_b]
    flying = a.airborne[in_a] & b.airborne[in_b]
    squares = np.einsum("ij,ij->j", apart, apart)
    # A fast pass can lie wholly between two samples, so each second is taken as a straight line.
    at = np.flatnonzero(flying[:-1] & flying[1:] & (squares[1:] < _CLOSING_FT**2))
    horizontal_ft = np.linalg.norm(least_between(apart[:, at], apart[:, at + 1]), axis=0)
    at = at[horizontal_ft < THRESHOLDS_FT[0]]
    # Altitudes take far longer to work out, and most pairs need none.
    if len(at) == 0:
        return []

    apart = np.vstack([apart, height_above_ft(a, b, seconds)])
    nearest = least_between(apart[:, at], apart[:, at + 1])
    least_ft = np.linalg.norm(nearest, axis=0)
    close = np.flatnonzero(least_ft < THRESHOLDS_FT[0])
    if len(close) == 0 or same_aircraft(a, b):
        return []

    far_s = np.cumsum(squares + np.nan_to_num(apart[-1]) ** 2 > _APART_FT**2)
    encounters = []
    for part in np.split(close, np.flatnonzero(np.diff(far_s[at[close]]) > _APART_S) + 1):
        least = part[least_ft[part].argmin()]
        encounters.append(
            Encounter(
                start_s=seconds[at[part[0]]],
                end_s=seconds[at[part[-1]] + 1],
                nearest_s=seconds[at[least]],
                least_ft=float(least_ft[least]),
                horizontal_ft=float(np.linalg.norm(nearest[:-1, least])),
                vertical_ft=float(abs(nearest[-1, least])),
            )
        )
    return encounters
