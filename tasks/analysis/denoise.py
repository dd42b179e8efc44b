"""Wavelet denoising. Only the models read the result; measures use the recorded signals."""

import numpy as np

from flightlake.channels import CHANNELS, Channel
from flightlake.flight import Signals
from flightlake.models.kernels import wavelets
from flightlake.numerics.arrays import Floats, fill_gaps, unwrap, wrap
from flightlake.numerics.statistics import median

_LEVELS = 3
# Below this there is nothing to remove.
_LEAST_NOISE = 1e-15


def denoise(signals: Signals) -> Signals:
    """The signals with sensor noise shrunk away. Gaps stay gaps."""
    channels = {name: _denoised(each, CHANNELS[name]) for name, each in signals.channels.items()}
    return Signals(signals.rate_hz, signals.start_s, channels)


def _denoised(values: Floats, channel: Channel) -> Floats:
    depth = min(_LEVELS, wavelets.deepest_level(len(values), wavelets.SYM4))
    if not channel.noise or not depth:
        return values
    unwrapped = values if channel.wraps_from is None else unwrap(values)
    smooth = _wavelet_shrinkage(fill_gaps(unwrapped), depth, channel.noise)
    smooth = smooth if channel.wraps_from is None else wrap(smooth, channel.wraps_from)
    smooth[np.isnan(values)] = np.nan
    return smooth


def _wavelet_shrinkage(values: Floats, depth: int, most_noise: float) -> Floats:
    trend, levels = values, []
    for _ in range(depth):
        trend, details = wavelets.decompose(trend)
        levels.append(details)
    # On a rough day the finest details are turbulence, so the estimate is capped at a sensor's.
    noise = min(median(np.abs(levels[0])) / 0.6745, most_noise)
    # The garrote leaves large coefficients nearly whole, where soft thresholding blunts them.
    for details in reversed(levels):
        trend = wavelets.rebuild(trend, details, 3 * noise if noise > _LEAST_NOISE else 0.0)
    return trend[: len(values)]
