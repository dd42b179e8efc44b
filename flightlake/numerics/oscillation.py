"""A damped sine wave, fitted by least squares to signals that swing together."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flightlake.numerics.arrays import Floats

# Each signal has six unknowns, so a wave would fit almost any shorter one.
_FEWEST_SAMPLES = 10


@dataclass(frozen=True)
class Oscillation:
    # From one peak to the next, which is the damped period.
    period_s: float
    # Negative where the swings grow.
    damping_ratio: float
    cycles: float
    # For each signal: its amplitude and phase at the first sample, as a complex number.
    amplitudes: NDArray[np.complex128]
    # For each signal: the share of its variance about a straight line that the wave explains.
    explained: Floats

    def lag_deg(self, signal: int, behind: int) -> float:
        """How far one signal's swings follow another's, from 0° to 360°."""
        return float(np.angle(self.amplitudes[behind] / self.amplitudes[signal], deg=True) % 360)


def fit_oscillation(signals: Floats, rate_hz: float) -> Oscillation | None:
    """One period and damping for all the columns, each about a straight line of its own.

    Returns None if there are too few samples, or if a column is missing or does not swing at all.
    """
    # Both are slow to import, and most flights never get this far.
    from scipy.optimize import leastsq

    from flightlake.numerics.damped_wave import fit_wave

    if len(signals) < _FEWEST_SAMPLES or not np.isfinite(signals).all():
        return None
    count = len(signals)
    swings, steps = np.array(signals.T, np.float64, order="C"), np.arange(count) - (count - 1) / 2
    swings -= swings.mean(axis=1, keepdims=True)
    swings -= np.outer(swings @ steps / (steps @ steps), steps)
    sizes = _rms(swings)
    if sizes.min() < 1e-6:
        return None
    swings /= sizes[:, None]
    weights = np.empty((len(swings), 2))

    def misses(pole: Floats) -> Floats:
        """Time is counted in lengths of the stretch, so that one fit suits any period."""
        found = np.empty(swings.shape)
        fit_wave(pole[0], pole[1], swings, weights, found)
        return found.ravel()

    padding = 8
    power = (np.abs(np.fft.rfft(swings, padding * (count - 1))) ** 2).sum(axis=0)
    guess = 1.0, 2 * np.pi * power.argmax() / padding
    decay, radians = leastsq(misses, guess, ftol=1e-4, maxfev=60, full_output=True)[0]
    radians = abs(radians)
    unexplained = _rms(misses(np.array([decay, radians])).reshape(swings.shape)) ** 2
    cycles = float(radians / (2 * np.pi))
    return Oscillation(
        period_s=(count - 1) / rate_hz / cycles,
        damping_ratio=float(decay / np.hypot(decay, radians)),
        cycles=cycles,
        amplitudes=(weights * sizes[:, None]).view(np.complex128).ravel(),
        explained=1 - unexplained,
    )


def _rms(rows: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows) / rows.shape[1]))
