"""How far altitude, airspeed and heading strayed, sample by sample, from what was to be held."""

import numpy as np

from flightlake.flight import Signals
from flightlake.numerics.arrays import Floats, fill_gaps, moving_mean, slope, unwrap, wrap
from flightlake.numerics.spans import runs
from flightlake.reference.catalogue import SUSTAINED
from flightlake.reference.catalogue.near_stall import STALL_LEAD_S

# Each measure, and the channel whose greatest deviation it is.
DEVIATIONS = {
    "altitude_deviation_ft": "altitude_ft",
    "airspeed_deviation_kt": "airspeed_kt",
    "heading_deviation_deg": "heading_deg",
}
# A change this large, at this rate a second or more throughout, was asked for.
_DELIBERATE = {"altitude_ft": (250, 100 / 60), "heading_deg": (30, 0.4)}
_GUST_S = 5


def deviation(channel: str, stretch: Signals, maneuver: str) -> Floats:
    """Positive above, faster or to the right. NaN in a gap."""
    values = stretch.first_of(channel)
    if channel == "heading_deg" and maneuver == "stall":
        # The heading is to be held while the stall is brought on, and not through a wing drop.
        entry = unwrap(values)[: stretch.index(stretch.start_s + STALL_LEAD_S) + 1]
        return _between_changes(entry, stretch.rate_hz, *_DELIBERATE[channel])
    if maneuver not in SUSTAINED:
        return wrap(values - values[0]) if channel == "heading_deg" else values - values[0]
    if channel == "airspeed_kt":
        return _from_steady_speed(moving_mean(values, _GUST_S * stretch.rate_hz))
    values = unwrap(values) if channel == "heading_deg" else values
    return _between_changes(values, stretch.rate_hz, *_DELIBERATE[channel])


def _from_steady_speed(speed_kt: Floats) -> Floats:
    """From the median, between first reaching it and last leaving it."""
    if not np.isfinite(speed_kt).any():
        return speed_kt
    off_kt = speed_kt - np.nanmedian(speed_kt)
    reached = np.flatnonzero(np.abs(off_kt) <= max(1, np.nanmin(np.abs(off_kt))))
    off_kt[: reached[0]] = off_kt[reached[-1] + 1 :] = 0
    return np.asarray(off_kt)


def _between_changes(values: Floats, rate_hz: float, size: float, least_rate: float) -> Floats:
    """From the value at the start, or at the end of the last deliberate climb, descent or turn."""
    filled = fill_gaps(values)
    rate, holding = slope(filled, rate_hz, over_s=9), np.ones(len(values), bool)
    for sign in (-1, 1):
        for first, last in runs(sign * rate > least_rate):
            holding[first:last] = abs(filled[last - 1] - filled[first]) < size
    off = values * 0
    for first, last in runs(holding):
        off[first:last] = values[first:last] - filled[first]
    return off
