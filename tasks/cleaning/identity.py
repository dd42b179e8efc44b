"""What tells one flight from another, and stays the same in every copy of it."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from flightlake.channels import core_of
from flightlake.flight import Signals
from flightlake.formats.recording import Series

# The channels that identify a flight. Mapping further ones leaves its id alone.
IDENTIFYING = ("altitude_ft", "airspeed_kt", "pitch_deg", "roll_deg")
# Faster than any taxi. It is not round, so that float32 rounding cannot move a sample across it.
_FAST_KT = 50.4567891
_FEWEST_FAST_SAMPLES = 10


def flight_id(digest: str, aircraft: str | None, origin: datetime | None, signals: Signals) -> str:
    """`digest` is the flight's `fingerprint`."""
    start = origin + timedelta(seconds=round(signals.start_s)) if origin else None
    identity = f"{digest} {aircraft} {start and round(start.timestamp())}"
    # The letter keeps a spreadsheet from reading an id such as 12e45 as a number.
    return "f" + hashlib.sha256(identity.encode()).hexdigest()[:15]


def unchecked(grids: list[Signals], flight: Signals) -> Signals:
    """A flight's identifying channels as recorded, so that no sensor check changes its identity."""
    channels = {name: np.full(len(flight), np.nan) for name in IDENTIFYING}
    for grid in grids:
        at = round((grid.start_s - flight.start_s) * flight.rate_hz)
        first, last = max(at, 0), min(at + len(grid), len(flight))
        for name in channels.keys() & grid.channels.keys() if first < last else ():
            if last - first == len(flight):  # Nearly always, and then no copy is needed.
                channels[name] = grid[name][first - at : last - at]
            else:
                channels[name][first:last] = grid[name][first - at : last - at]
    return replace(flight, channels=channels)


def fingerprint(series: Mapping[str, Series], signals: Signals) -> str:
    """A digest of the samples at flying speed. Two downloads may hold different taxi times."""
    span = np.array([signals.start_s, signals.end_s])
    fast = np.flatnonzero(signals["airspeed_kt"] > _FAST_KT)
    if len(fast) >= _FEWEST_FAST_SAMPLES:
        span = signals.start_s + fast[[0, -1]] / signals.rate_hz
    digest = hashlib.sha256()
    for name in [name for name in IDENTIFYING if name in series] or sorted(core_of(series)):
        stamps, values = series[name]
        first, last = np.searchsorted(stamps, span + np.array([-0.5, 0.5]) / signals.rate_hz)
        digest.update(quantise_for_digest(values[first:last]).tobytes())
    return digest.hexdigest()[:16]


def quantise_for_digest(values: np.ndarray) -> np.ndarray:
    """Whole numbers, cut at an odd fraction so that a float32 copy gives the same digest."""
    return np.floor(np.where(np.isnan(values), 0, values) + 0.4567891).astype(np.int32)
