"""A Gaussian process classifier with the Laplace approximation, kept as arrays."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flightlake.numerics.arrays import Floats, Mask

# An exact GP is cubic in its training set.
MOST_POINTS = 256
_AMPLITUDE = 25.0
_PART = 256
# Directions with less than this share of the variance change no probability's first seven digits.
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class GaussianProcess:
    points: Floats
    # The kernel's amplitude and length scale.
    kernel: Floats
    # The latent mean is k @ `weights`, and its variance the amplitude less |k @ `whitener`|².
    weights: Floats
    whitener: Floats

    @classmethod
    def fit(cls, points: Floats, positive: Mask, seed: int) -> "GaussianProcess":
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.gaussian_process import GaussianProcessClassifier
        from sklearn.gaussian_process.kernels import RBF, ConstantKernel

        chosen = np.random.default_rng(seed).permutation(len(points))[:MOST_POINTS]
        points, positive = points[chosen].astype(np.float64), positive[chosen]
        # On classes that nearly separate, the likelihood asks for an ever larger amplitude, under
        # which Laplace's variance pulls every probability toward a half. So it is held fixed.
        kernel = ConstantKernel(_AMPLITUDE, "fixed") * RBF(1, (1e-2, 1e2))
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = GaussianProcessClassifier(kernel, random_state=seed).fit(points, positive)
        laplace = fitted.base_estimator_
        return cls(
            points,
            np.array([fitted.kernel_.k1.constant_value, fitted.kernel_.k2.length_scale]),
            laplace.y_train_ - laplace.pi_,
            np.linalg.solve(laplace.L_, np.diag(laplace.W_sr_)).T,
        )

    def probability(self, points: Floats) -> Floats:
        # In parts that stay in the processor's cache, however long the flight.
        parts = np.array_split(points, len(points) // _PART + 1)
        return np.concatenate([self._probability(each) for each in parts])

    def _similarity(self, points: Floats) -> Floats:
        """The kernel between each of these points and each training point."""
        # -|a - b|² / 2 is a·b - |a|² / 2 - |b|² / 2, so one product of matrices gives the exponent.
        scaled = points / self.kernel[1]
        left = np.column_stack([scaled, (scaled**2).sum(axis=1), np.ones(len(points))])
        exponent = left @ self._exponent_terms
        return np.exp(exponent, out=exponent)

    @cached_property
    def _exponent_terms(self) -> Floats:
        amplitude, scale = self.kernel
        scaled = self.points / scale
        constant = np.log(amplitude) - (scaled**2).sum(axis=1) / 2
        return np.vstack([scaled.T, np.full(len(scaled), -0.5), constant])

    @cached_property
    def _projection(self) -> Floats:
        """The `weights`, and beside them the `whitener` in its few directions that matter.

        The kernel is so smooth that similarities span only a few dozen of the points' dimensions.
        """
        shares, directions = np.linalg.eigh(
            self.whitener.T @ self._similarity(self.points) @ self.whitener
        )
        return np.column_stack([self.weights, self.whitener @ directions[:, shares > _NEGLIGIBLE]])

    def _probability(self, points: Floats) -> Floats:
        projected = self._similarity(points) @ self._projection
        mean, whitened = projected[:, 0], projected[:, 1:]
        variance = np.maximum(self.kernel[0] - np.einsum("ij,ij->i", whitened, whitened), 0)
        # The probit approximation to the logistic's mean under that Gaussian.
        odds = mean / np.sqrt(1 + np.pi * variance / 8)
        return 0.5 + np.tanh(odds / 2) / 2

    def even_odds_probability(self, points: Floats) -> Floats:
        """As if both classes were equally common, since their mix in training is arbitrary."""
        probability, share = self.probability(points), (self.weights > 0).mean()
        return probability * (1 - share) / (probability * (1 - share) + (1 - probability) * share)
