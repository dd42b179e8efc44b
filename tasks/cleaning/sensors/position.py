"""Positions that the aircraft cannot have been at."""

from itertools import pairwise

import numpy as np

from flightlake.numerics.arrays import Floats, Ints, unwrap
from flightlake.numerics.spans import runs
from flightlake.numerics.units import NM_PER_DEGREE
from flightlake.tasks.cleaning.sensors.readings import Readings

_POSITION = ("latitude_deg", "longitude_deg")
_ALSO_FROM_GPS = ("ground_speed_kt", "track_deg", "gps_altitude_ft", "msl_altitude_ft")
_NO_FIX = "The position was 0,0 {when}, as when a GPS has no fix, and is left out there."
_JUMP = "The position jumped further than the aircraft could fly {when}, and is left out there."
_ZERO_DEG = 1e-3
# A jump is further than twice the flight's top speed would go, and than a coarse recorder's step.
_LEAST_JUMP_NM, _UNKNOWN_TOP_SPEED_KT = 0.25, 700
# A track that goes on nearby for this many samples is real, as after rows were lost.
_REAL_TRACK_SAMPLES, _NEARBY_NM = 60, 20


def blank_false_positions(readings: Readings) -> None:
    if readings.has(*_POSITION):
        latitude, longitude = (np.abs(readings[name]) for name in _POSITION)
        for first, last in runs((latitude < _ZERO_DEG) & (longitude < _ZERO_DEG)):
            _blank(readings, first, last, _NO_FIX)
        for first, last in _jumps(readings):
            _blank(readings, first, last, _JUMP)


def _blank(readings: Readings, first: int, last: int, message: str) -> None:
    samples = readings.at_full_rate(first, last)
    # A receiver without a fix holds its other outputs too, or writes zeros.
    for name in (*_POSITION, *readings.held(_ALSO_FROM_GPS, first, last)):
        readings.blank(name, samples)
    readings.report(message, samples)


def _jumps(readings: Readings) -> list[tuple[int, int]]:
    """The stretches that do not join the longest unbroken track, and the jumps themselves."""
    latitude, longitude = readings["latitude_deg"], unwrap(readings["longitude_deg"])
    known = np.flatnonzero(np.isfinite(latitude) & np.isfinite(longitude))
    # A slow receiver repeats its last fix, so only a new value has a time of its own.
    new = np.ones(len(known), bool)
    new[1:] = (np.diff(latitude[known]) != 0) | (np.diff(longitude[known]) != 0)
    fixes = known[new]
    speeds_kt = np.fmax(readings["ground_speed_kt"], readings["true_airspeed_kt"])
    top_kt = np.fmax.reduce(speeds_kt) if np.any(speeds_kt > 30) else _UNKNOWN_TOP_SPEED_KT

    def too_far_nm(a: Ints, b: Ints) -> Floats:
        east = (longitude[b] - longitude[a]) * np.cos(np.radians(latitude[a]))
        distance_nm = NM_PER_DEGREE * np.hypot(latitude[b] - latitude[a], east)
        hours = np.abs(b - a) / readings.rate_hz / 3600
        return np.asarray(distance_nm - 2 * top_kt * hours - _LEAST_JUMP_NM)

    # Most steps are too short to be a jump in any direction, and need no trigonometry.
    degrees = np.abs(np.diff(latitude[fixes])) + np.abs(np.diff(longitude[fixes]))
    long = np.flatnonzero(NM_PER_DEGREE * degrees > _LEAST_JUMP_NM)
    breaks = long[too_far_nm(fixes[long], fixes[long + 1]) > 0] + 1
    if len(breaks) == 0:
        return []
    tracks = np.split(fixes, breaks)
    main = int(np.argmax([len(track) for track in tracks]))
    kept = [tracks[main]]
    for onward, step in ((tracks[main + 1 :], 1), (tracks[:main][::-1], -1)):
        last_good = tracks[main][::step][-1:]
        for track in onward:
            allowed_nm = _NEARBY_NM if len(track) >= _REAL_TRACK_SAMPLES else 0
            if too_far_nm(last_good, track[::step][:1])[0] <= allowed_nm:
                kept.append(track)
                last_good = track[::step][-1:]
    # Each jump gets a gap, so that no speed is derived across it.
    good = sorted((int(track[0]), int(track[-1]) + 1) for track in kept)
    between = [(min(end, start - 1), start) for (_, end), (start, _) in pairwise(good)]
    before = [(0, good[0][0])] if good[0][0] > fixes[0] else []
    after = [(good[-1][1], len(latitude))] if good[-1][1] <= fixes[-1] else []
    return before + between + after
