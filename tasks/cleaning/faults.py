"""Samples that no aircraft produced, and conventions that differ from ours."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from flightlake.channels import CHANNELS, Channel
from flightlake.errors import RecordingError
from flightlake.formats.recording import Series
from flightlake.numerics.arrays import Floats, Ints, unwrap, wrap
from flightlake.numerics.spans import selection
from flightlake.numerics.statistics import median
from flightlake.numerics.windows import windows_at

# No radio altimeter's range ends lower, so a held maximum above this is the end of its range.
_RADIO_CEILING_FT = 2400
_SPIKE_WITHIN_S = 4
_SIGNED = ("pitch_deg", "flight_path_deg", "angle_of_attack_deg")
_ESSENTIAL = ("altitude_ft", "airspeed_kt", "pitch_deg")


def steep_instants(series: Mapping[str, Series]) -> Floats:
    stamps, pitch = series.get("pitch_deg", (np.empty(0), np.empty(0)))
    return stamps[np.abs(wrap(pitch)) > 45]


def valid_samples(
    name: str, stamps: Floats, values: Floats, steep_s: Floats, repairs: Counter[str]
) -> tuple[Floats, Floats]:
    """One channel's believable samples. `steep_s` are the instants near the vertical."""
    channel = CHANNELS[name]
    if name in _SIGNED and 270 < np.fmax.reduce(values, initial=0) <= 360:
        values = wrap(values)  # Unsigned, as some recorders keep angles.
    kept = (values >= channel.low) & (values <= channel.high)
    if (count := np.count_nonzero(kept)) < len(kept):
        recorded = np.count_nonzero(np.isfinite(values))
        if name in _ESSENTIAL and count < recorded / 2 and _varies(values[~kept]):
            raise RecordingError(
                f"most values of {name} lie outside {channel.low:g} to {channel.high:g}; "
                "give the column's unit in the profile"
            )
        repairs["out_of_range"] += int(recorded - count)
        rows = selection(kept)
        stamps, values = stamps[rows], values[rows]
    if len(values) == 0:
        return stamps, values

    if (lowest := channel.wraps_from) is not None:
        within = lowest <= values.min() and values.max() < lowest + 360
        values = values if within else wrap(values, lowest)
    if name == "normal_g" and abs(median(values)) < 0.3:
        values = values + 1  # Some recorders write the excess over 1 g.
    spikes = _spikes(channel, stamps, values)
    # Both flip as the nose passes the vertical.
    if len(spikes) and name.endswith(("roll_deg", "heading_deg")):
        before, after = (np.searchsorted(steep_s, stamps[spikes] + by) for by in (-3, 3))
        spikes = spikes[before == after]
    repairs["spikes"] += len(spikes)
    if len(spikes):
        stamps, values = np.delete(stamps, spikes), np.delete(values, spikes)
    if name == "radio_altitude_ft" and values.max() > _RADIO_CEILING_FT:
        pegged = values == values.max()
        if pegged.sum() > 10:
            stamps, values = stamps[~pegged], values[~pegged]
    return stamps, values


def _varies(values: Floats) -> bool:
    """A wrong unit gives many different values; a fill gives one."""
    return len(np.unique(values)) > 20


def _spikes(channel: Channel, stamps: Floats, values: Floats) -> Ints:
    """Up to two samples that leap out of steady values and straight back.

    A fast maneuver has large steps all around, and a real peak builds up, so both survive.
    """
    if channel.spike == np.inf:
        return np.empty(0, int)
    # Unwrapped, a roll that takes three samples goes on round, where a spike comes back.
    values = values if channel.wraps_from is None else unwrap(values)
    leaps = (np.abs(values[1:] - values[:-1]) > channel.spike).nonzero()[0]
    if len(leaps) == 0 or len(values) < 9:
        return leaps[:0]
    suspects = np.union1d(leaps, leaps + 1)
    near = windows_at(len(values), suspects, 11)
    around, intervals = values[near], np.abs(np.diff(stamps[near]))
    height = np.abs(np.median(around[:, 3:8] - around[:, 5:6], axis=1))
    rates = np.abs(np.diff(around)) / intervals
    usual_step = np.median(rates, axis=1) * intervals[:, 3:7].max(axis=1)
    # Between the rows of a slow track, an aircraft has time to make a real leap and come back.
    least = channel.spike * np.maximum(np.median(intervals, axis=1) / _SPIKE_WITHIN_S, 1)
    return suspects[(height > least) & (height > 8 * usual_step)]
