"""Slow, obvious versions of the kernels."""

import numpy as np
import pywt
from numpy.lib.stride_tricks import sliding_window_view

from flightlake.models.kernels.prefilter import suppress_overlaps
from flightlake.models.maneuvers.standard import LEVEL_SEQUENCES, ROUGH_STEPS, rough


def dtw_matrix(query, candidate):
    total = np.full((len(query) + 1, len(candidate) + 1), np.inf)
    total[0, 0] = 0
    for i, a in enumerate(query):
        for j, b in enumerate(candidate):
            total[i + 1, j + 1] = np.sum((a - b) ** 2) + min(
                total[i, j], total[i, j + 1], total[i + 1, j]
            )
    return total


def nearest_profile(strip, templates, firsts=slice(None)):
    windows = sliding_window_view(strip, templates.shape[1:])[firsts]
    distances = ((windows - templates) ** 2).sum(axis=3).mean(axis=2).min(axis=1)
    return np.where(np.isnan(distances), np.inf, distances)


def rough_candidates(motion, standard):
    spans, costs = [], []
    for duration in sorted(standard.durations_s):
        strip = motion.strip(duration, ROUGH_STEPS)
        cost, from_level = (
            nearest_profile(strip, t) for t in (rough(standard.sequences), LEVEL_SEQUENCES)
        )
        near = np.flatnonzero(
            (cost < standard.rough_limit) & (cost < standard.rest_limit * from_level)
        )
        spans += [motion.start_s + duration * (n / ROUGH_STEPS + np.arange(2)) for n in near]
        costs += cost[near].tolist()
    spans, costs = np.reshape(spans, (-1, 2)), np.array(costs, np.float32)
    moving = (np.abs(motion.sequences(spans, 1)[:, 0]) >= standard.floors).all(axis=1)
    kept = moving & motion.usable(spans)
    return spans[kept][suppress_overlaps(spans[kept], costs[kept], 0.45)]


def wavelet_shrinkage(values, most_noise):
    depth = min(3, pywt.dwt_max_level(len(values), "sym4"))
    trend, *details = pywt.wavedec(values, "sym4", level=depth)
    if details:
        noise = min(np.median(np.abs(details[-1])) / 0.6745, most_noise)
        details = [pywt.threshold(each, 3 * noise, "garrote") for each in details]
    return pywt.waverec([trend, *details], "sym4")[: len(values)]


def shannon(weights):
    shares = np.abs(weights) / np.abs(weights).sum()
    return -sum(share * np.log(share) for share in shares if share > 0)


def arma_entropy(window):
    from statsmodels.tsa.arima.estimators.hannan_rissanen import hannan_rissanen

    fits = []
    for q in range(3):
        for p in range(1, 4):
            long_order = int(np.log(len(window)) ** 2) if q else None
            fit, _ = hannan_rissanen(window, p, q, initial_ar_order=long_order, unbiased=False)
            aic = len(window) * np.log(fit.sigma2) + 2 * (p + q)
            fits.append((aic, [*fit.ar_params, *fit.ma_params]))
    return shannon(np.array(min(fits)[1]))


def wavelet_singular_entropy(window):
    levels = pywt.mra(window - window.mean(), "db2", 3, transform="dwt", mode="symmetric")
    return shannon(np.linalg.svd(np.array(levels), compute_uv=False))
