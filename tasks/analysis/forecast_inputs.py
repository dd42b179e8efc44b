"""What a forecaster sees of a flight: windows of its past, with nothing from later samples."""

from collections.abc import Sequence

import numpy as np

from flightlake.channels import BITS, CHANNELS
from flightlake.flight import Flight, Signals
from flightlake.models.forecast.method import HORIZONS_S, SECONDS, Cases
from flightlake.numerics import air_data
from flightlake.numerics.arrays import Floats, Ints, Mask, unwrap, wrap

DEFAULT_TARGET = "flight_path_deg"
# Position says which route, not what comes next; radio altitude is absent for most of a flight.
_NOT_INPUTS = ("latitude_deg", "longitude_deg", "on_ground", "gps_altitude_ft", "radio_altitude_ft")
_LONGEST_HOLD_S = 5


def causal_signals(flight: Flight) -> Signals:
    """The recorded channels at 1 Hz, with no value that depends on a later sample.

    Derived channels use centred windows and bridged samples are interpolated, so both are left out.
    """
    signals = flight.signals
    seconds = np.arange(np.ceil(signals.start_s), signals.end_s + 1e-6)
    samples = np.floor((seconds - signals.start_s) * signals.rate_hz + 1e-6).astype(int)
    channels = {"airborne": flight.airborne[samples].astype(np.float64)}
    for name in signals.channels.keys() - {*flight.derived, *_NOT_INPUTS}:
        latest = _latest(np.isfinite(signals[name]) & (flight.bridged & BITS[name] == 0))[samples]
        fresh = (latest >= 0) & (samples - latest <= _LONGEST_HOLD_S * signals.rate_hz)
        channels[name] = np.where(fresh, signals[name][latest], np.nan)
    past = Signals(1.0, float(seconds[0]) if len(seconds) else signals.start_s, channels)
    if DEFAULT_TARGET not in past and "altitude_ft" in past and "airspeed_kt" in past:
        climb_kt = np.diff(past["altitude_ft"], prepend=np.nan) / air_data.FPS_PER_KT
        speed_kt = np.maximum(
            air_data.true_from_calibrated(past["airspeed_kt"], past["altitude_ft"]), 30
        )
        channels[DEFAULT_TARGET] = np.degrees(np.arcsin(np.clip(climb_kt / speed_kt, -1, 1)))
    return past


def _latest(known: Mask) -> Ints:
    return np.maximum.accumulate(np.where(known, np.arange(len(known)), -1))


def cases_of(past: Signals, channels: Sequence[str]) -> tuple[Floats, Cases]:
    """Each airborne instant that has a whole window, and its case. `actual` may be NaN."""
    series = np.column_stack([past.first_of(name) for name in channels])
    # A gap in the target stops forecasts; one in an input need not.
    for n in range(1, len(channels)):
        series[:, n] = series[np.maximum(_latest(np.isfinite(series[:, n])), 0), n]
    circular = [n for n, name in enumerate(channels) if CHANNELS[name].wraps_from is not None]
    for n in circular:
        series[:, n] = unwrap(series[:, n])
    whole = np.append(0, np.cumsum(~np.isfinite(series).all(axis=1)))
    ends = np.arange(SECONDS - 1, len(series))
    ends = ends[(whole[ends + 1] == whole[ends + 1 - SECONDS]) & (past["airborne"][ends] > 0)]
    windows = series[ends[:, None] + np.arange(1 - SECONDS, 1)]
    target = np.append(
        np.where(past["airborne"] > 0, series[:, 0], np.nan), np.full(max(HORIZONS_S), np.nan)
    )
    actual = target[ends[:, None] + np.array(HORIZONS_S)]
    for n in circular:
        # Whole turns are taken off; an input heading counts only by how it changes.
        now = windows[:, -1:, n].copy()
        turns = (
            now
            if n and channels[n] == "heading_deg"
            else now - wrap(now, CHANNELS[channels[n]].wraps_from or 0.0)
        )
        windows[:, :, n] -= turns
        actual -= 0 if n else turns
    return past.start_s + ends, Cases(windows.astype(np.float32), actual)
