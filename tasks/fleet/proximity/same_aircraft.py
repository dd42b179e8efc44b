"""Telling two recorders in one aircraft from two aircraft in formation."""

import numpy as np

from flightlake.lake import traces
from flightlake.lake.rows import Row
from flightlake.numerics.arrays import Floats, Ints
from flightlake.numerics.geodesy import least_between
from flightlake.tasks.fleet.proximity.track import Track, shared_seconds
from flightlake.tasks.fleet.proximity.vertical import height_above_ft

# Two receivers in one aircraft agree to about a wingspan. No formation stays that close throughout.
_SAME_PLACE_FT, _SAME_ALTITUDE_FT, _SHARE = 40, 150, 0.9
# A recorder's clock varies by this many seconds about its offset.
_CLOCK_JITTER_S = 2
# The tracks are compared at this many instants, and the clocks' offset is sought at this many.
_INSTANTS, _PROBES = 100, 5


def same_aircraft(a: Track, b: Track) -> bool:
    """Whether the two followed one path, on the ground too, at one offset of their clocks."""
    seconds = shared_seconds(a, b)
    apart = a.place_ft[:, a.during(seconds)] - b.place_ft[:, b.during(seconds)]
    known = np.flatnonzero(np.isfinite(apart[0]))
    if len(known) == 0:
        return False
    known = known[:: len(known) // _INSTANTS + 1]
    apart, in_a, in_b = apart[:, known], *(known + each.during(seconds).start for each in (a, b))
    if _mostly_within(apart, _SAME_PLACE_FT):
        return not _one_above_the_other(a, b, seconds)
    # A constant gap means two aircraft: one due to the clocks would swing round in turns, and
    # close when the aircraft stops.
    if _mostly_within(apart - np.median(apart, axis=1, keepdims=True), _SAME_PLACE_FT / 2):
        return False
    places = a.place_ft[:, in_a]
    return any(
        _mostly_within(_off_path(places, b, in_b + lag_s), _SAME_PLACE_FT)
        for lag_s in _possible_lags_s(places, b, in_b)
    )


def same_name(a: Row, b: Row) -> bool:
    """Whether two rows of `flights` name one aircraft. Two aircraft can be given one name."""
    named = a["aircraft"] is not None and a["aircraft"] == b["aircraft"]
    return named and not traces.differ(a["trace"], b["trace"])


def _mostly_within(offsets_ft: Floats, limit_ft: float) -> bool:
    squares = (offsets_ft**2).sum(axis=0)
    return bool((squares < limit_ft**2).sum() > _SHARE * np.isfinite(squares).sum())


def _one_above_the_other(a: Track, b: Track, seconds: range) -> bool:
    if not (a.by_satellite and b.by_satellite):
        return False
    apart = np.abs(height_above_ft(a, b, seconds)) > _SAME_ALTITUDE_FT
    return bool(apart.mean() > 1 - _SHARE)


def _possible_lags_s(places_ft: Floats, track: Track, at: Ints) -> set[int]:
    """How much later than `at` the track passed nearest to some of these places."""
    probes = np.linspace(0, len(at), _PROBES + 2)[1:-1].astype(int)
    squares = ((track.place_ft[:, None, :] - places_ft[:, probes, None]) ** 2).sum(axis=0)
    return {0, *(np.nan_to_num(squares, nan=np.inf).argmin(axis=1) - at[probes]).tolist()}


def _off_path(places_ft: Floats, track: Track, at: Ints) -> Floats:
    """From each place to the piece of the track about that second; NaN beyond the track's ends."""
    seconds = at[:, None] + np.arange(-_CLOCK_JITTER_S, _CLOCK_JITTER_S + 1)
    inside = (seconds[:, 0] >= 0) & (seconds[:, -1] < track.place_ft.shape[1])
    if inside.mean() < 0.5:
        return np.full(places_ft.shape, np.nan)
    offsets = track.place_ft[:, seconds[inside]] - places_ft[:, inside, None]
    nearest = least_between(offsets[..., :-1], offsets[..., 1:])
    return np.fmin.reduce(np.linalg.norm(nearest, axis=0), axis=-1)[None]
