"""Window features: mean, variance, RMS and the two entropies of each series."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from flightlake.arrays import Floats, Mask, fill_gaps, slope, unwrap
from flightlake.flight import Signals
from flightlake.lake.schema import FEATURES, WINDOW_SERIES, WINDOW_STATISTICS
from flightlake.models.entropy import arma_entropy, wavelet_singular_entropy
from flightlake.spans import runs

# The entropies depend on the sample rate, so every recorder is brought to this one.
RATE_HZ = 2.0
SAMPLES, STRIDE = 50, 10
WINDOW_S = (SAMPLES - 1) / RATE_HZ
_MOST_MISSING = 0.2

_STATISTICS = {
    "mean": lambda windows: windows.mean(axis=1),
    "variance": lambda windows: windows.var(axis=1),
    "rms": lambda windows: np.sqrt((windows**2).mean(axis=1)),
    "arma_entropy": arma_entropy,
    "wavelet_entropy": wavelet_singular_entropy,
}


@dataclass(frozen=True)
class Windows:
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
    starts = [
        np.unique(np.append(np.arange(first, last - SAMPLES, STRIDE), last - SAMPLES))
        for first, last in runs(series["flying"] > 0.5)
        if last - first >= SAMPLES
    ]
    firsts = np.concatenate([np.empty(0, int), *starts])
    features = np.full((len(firsts), len(WINDOW_SERIES), len(WINDOW_STATISTICS)), np.nan)
    for n, name in enumerate(WINDOW_SERIES):
        missing = np.append(0, np.cumsum(np.isnan(series[name])))
        whole = missing[firsts + SAMPLES] - missing[firsts] <= _MOST_MISSING * SAMPLES
        if whole.any():
            windows = sliding_window_view(fill_gaps(series[name]), SAMPLES)[firsts[whole]]
            features[whole, n] = np.column_stack(
                [_STATISTICS[s](windows) for s in WINDOW_STATISTICS]
            )
    return Windows(series.start_s + firsts / RATE_HZ, features.reshape(len(firsts), len(FEATURES)))


def _series(signals: Signals) -> dict[str, Floats]:
    series = {name: signals.first_of(name) for name in WINDOW_SERIES}
    roll = signals.first_of("roll_deg")
    # Left and right are equally abnormal, and bank to either side has no jump at 180°.
    series["bank_deg"] = np.abs(roll)
    # With no heading there are no body rates, and the angles' own rates are the next best.
    if "roll_rate_dps" not in signals:
        series["roll_rate_dps"] = slope(unwrap(roll), signals.rate_hz, 0.25)
    if "pitch_rate_dps" not in signals:
        series["pitch_rate_dps"] = slope(series["pitch_deg"], signals.rate_hz, 0.25)
    return series
