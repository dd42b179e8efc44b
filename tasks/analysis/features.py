"""Window features: mean, variance, RMS, peak and the two entropies of each series."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from flightlake.flight import Signals
from flightlake.lake.schema import FEATURES, WINDOW_SERIES, WINDOW_STATISTICS
from flightlake.models.kernels.moments import moments
from flightlake.models.states.entropy import arma_entropy, wavelet_singular_entropy
from flightlake.numerics import air_data
from flightlake.numerics.arrays import Floats, Mask, fill_gaps, nan_to, slope, unwrap
from flightlake.numerics.spans import runs

# The entropies depend on the sample rate, so every recorder is brought to this one.
RATE_HZ = 2.0
SAMPLES, STRIDE = 50, 10
WINDOW_S = (SAMPLES - 1) / RATE_HZ
_MOST_MISSING = 0.2
# What each series reads in level flight.
AT_REST = dict.fromkeys(WINDOW_SERIES, 0.0) | {"normal_g": 1.0}


@dataclass(frozen=True)
class Windows:
    # `WINDOW_SERIES` over the whole flight, at `RATE_HZ`.
    series: Signals
    start_s: Floats
    # One row a window, in the order of `FEATURES`; NaN where a series is missing.
    features: Floats

    @property
    def end_s(self) -> Floats:
        return self.start_s + WINDOW_S

    def columns(self) -> dict[str, Floats]:
        named = {column.name: each for column, each in zip(FEATURES, self.features.T, strict=True)}
        return {"start_s": self.start_s, "end_s": self.end_s, **named}


def window_features(signals: Signals, airborne: Mask) -> Windows:
    """Overlapping windows that cover each airborne stretch from end to end."""
    series = Signals(
        signals.rate_hz, signals.start_s, _series(signals) | {"flying": airborne * 1.0}
    )
    series = series.resampled(RATE_HZ)
    if signals.rate_hz < RATE_HZ:
        series.channels["roll_rate_dps"] += _quick_roll_rate_dps(signals)
    starts = [
        np.append(np.arange(first, last - SAMPLES, STRIDE), last - SAMPLES)
        for first, last in runs(series["flying"] == 1)
        if last - first >= SAMPLES
    ]
    firsts = np.concatenate([np.empty(0, int), *starts])
    features = np.full((len(firsts), len(WINDOW_SERIES), len(WINDOW_STATISTICS)), np.nan)
    for n, name in enumerate(WINDOW_SERIES):
        gaps = np.flatnonzero(np.isnan(series[name]))
        missing = gaps.searchsorted(firsts + SAMPLES) - gaps.searchsorted(firsts)
        complete = missing <= _MOST_MISSING * SAMPLES
        if complete.any():
            windows = sliding_window_view(fill_gaps(series[name]), SAMPLES)[firsts[complete]]
            features[complete, n] = statistics(windows, AT_REST[name])
    flat = features.reshape(len(firsts), len(FEATURES))
    return Windows(series, series.start_s + firsts / RATE_HZ, flat)


def statistics(windows: Floats, at_rest: float) -> Floats:
    """One row a window, in the order of `WINDOW_STATISTICS`."""
    mean, variance, peak = moments(windows, at_rest)
    found = {
        "mean": mean,
        "variance": variance,
        "rms": np.sqrt(mean**2 + variance),
        "peak": peak,
        "arma_entropy": arma_entropy(windows),
        "wavelet_entropy": wavelet_singular_entropy(windows),
    }
    return np.array([found[name] for name in WINDOW_STATISTICS]).T


def _quick_roll_rate_dps(signals: Signals) -> Floats:
    """What a slow recorder's roll rate misses, at `RATE_HZ`.

    That rate is a centred difference, which is zero when the wings rock once in two samples.
    """
    roll = unwrap(signals.first_of("roll_deg"))
    both = {"roll": roll, "rate": slope(roll, signals.rate_hz)}
    finer = Signals(signals.rate_hz, signals.start_s, both).resampled(RATE_HZ)
    return nan_to(0, slope(finer["roll"], RATE_HZ) - finer["rate"])


def _series(signals: Signals) -> dict[str, Floats]:
    series = {name: signals.first_of(name) for name in WINDOW_SERIES}
    roll = signals.first_of("roll_deg")
    # Left and right are equally abnormal, and bank to either side has no jump at 180°.
    series["bank_deg"] = np.abs(roll)
    series["shear_ktps"] = headwind_change_ktps(signals)
    # With no heading there are no body rates, and the angles' own rates are the next best.
    if "roll_rate_dps" not in signals:
        series["roll_rate_dps"] = slope(unwrap(roll), signals.rate_hz, 0.25)
    if "pitch_rate_dps" not in signals:
        series["pitch_rate_dps"] = slope(series["pitch_deg"], signals.rate_hz, 0.25)
    return series


def headwind_change_ktps(signals: Signals) -> Floats:
    """The headwind's rate of change, faded out in turns, where a steady wind changes it too."""
    level_share = np.cos(np.radians(nan_to(0, signals.first_of("flight_path_deg"))))
    headwind = air_data.true_airspeed_kt(signals) * level_share - signals.first_of(
        "ground_speed_kt"
    )
    headwind[~(signals.first_of("airspeed_kt") > 30)] = np.nan
    turn_dps = nan_to(0, slope(unwrap(signals.first_of("heading_deg")), signals.rate_hz, 7))
    return slope(headwind, signals.rate_hz, 5) * np.exp(-((turn_dps / 1.5) ** 2))
