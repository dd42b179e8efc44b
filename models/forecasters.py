"""Every forecasting method behind one interface. A model is its name and its arrays.

Windows are (n, SECONDS, channels), oldest first, with the target as channel 0.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from flightlake.arrays import Floats
from flightlake.models import capsnet
from flightlake.models.cart import leaves
from flightlake.models.networks import (
    Device,
    arrays_of,
    batches,
    descend,
    pick_device,
    restored,
    tensor,
)
from flightlake.models.stored import Arrays, Weights

SECONDS = 21
HORIZONS_S = (1, 5, 10, 15)
_LAGS = np.array([1, 2, 3, 4, 6, 9, 14, 20])


@dataclass(frozen=True)
class Cases:
    windows: Floats
    # (n, horizons): the target that followed.
    actual: Floats

    @property
    def change(self) -> Floats:
        return self.actual - self.windows[:, -1, :1]


class Method(ABC):
    @abstractmethod
    def fit(
        self, training: Cases, validation: Cases, seed: int, device: Device = None
    ) -> Arrays: ...

    @abstractmethod
    def predict(self, arrays: Arrays, windows: Floats, device: Device = None) -> Floats: ...


def summaries(windows: Floats) -> Floats:
    """Each channel's value now and its change over several lags, and the target's recent means."""
    now = windows[:, -1]
    changes = (now[:, None] - windows[:, -1 - _LAGS]).reshape(len(windows), -1)
    means = [windows[:, -span:, 0].mean(axis=1) - now[:, 0] for span in (2, 3, 5, 10, SECONDS)]
    return np.column_stack([now, changes, *means])


def _scale_of(features: Floats) -> Arrays:
    centre = np.median(features, axis=0)
    return {"centre": centre, "spread": np.abs(features - centre).mean(axis=0) + 1e-6}


def _scaled(features: Floats, arrays: Arrays) -> Floats:
    """Cruise is calm and the rest is not, so the tails are drawn in."""
    return np.arcsinh((features - arrays["centre"]) / arrays["spread"])


class LastValue(Method):
    def fit(self, training: Cases, validation: Cases, seed: int, device: Device = None) -> Arrays:
        return {}

    def predict(self, arrays: Arrays, windows: Floats, device: Device = None) -> Floats:
        return np.repeat(windows[:, -1, :1], len(HORIZONS_S), axis=1)


class Ridge(Method):
    def fit(self, training: Cases, validation: Cases, seed: int, device: Device = None) -> Arrays:
        from sklearn.linear_model import RidgeCV

        features = summaries(training.windows).astype(np.float64)
        spread = features.std(axis=0) + 1e-6
        fitted = RidgeCV(np.logspace(0, 4, 5)).fit(features / spread, training.change)
        return {"slopes": (fitted.coef_ / spread).T, "offsets": fitted.intercept_}

    def predict(self, arrays: Arrays, windows: Floats, device: Device = None) -> Floats:
        return windows[:, -1, :1] + summaries(windows) @ arrays["slopes"] + arrays["offsets"]


class BoostedTrees(Method):
    """On the change from the last value, with absolute loss."""

    SETTINGS: ClassVar = {
        "loss": "absolute_error",
        "max_iter": 150,
        "max_features": 0.3,
        "early_stopping": False,
    }

    def fit(self, training: Cases, validation: Cases, seed: int, device: Device = None) -> Arrays:
        from sklearn.ensemble import HistGradientBoostingRegressor

        features, arrays = summaries(training.windows), Arrays()
        for n in range(len(HORIZONS_S)):
            fitted = HistGradientBoostingRegressor(**self.SETTINGS, random_state=seed).fit(
                features, training.change[:, n]
            )
            trees = [each.nodes for (each,) in fitted._predictors]
            roots, nodes = np.cumsum([0, *map(len, trees)])[:-1], np.concatenate(trees)
            shift = np.repeat(roots, list(map(len, trees)))
            arrays |= {
                f"{n}/roots": roots,
                f"{n}/feature": nodes["feature_idx"].astype(np.int64),
                f"{n}/threshold": nodes["num_threshold"].copy(),
                f"{n}/left": np.where(nodes["is_leaf"], -1, nodes["left"] + shift),
                f"{n}/right": nodes["right"] + shift,
                f"{n}/value": nodes["value"] + fitted._baseline_prediction.item() / len(trees),
            }
        return arrays

    def predict(self, arrays: Arrays, windows: Floats, device: Device = None) -> Floats:
        rows = np.ascontiguousarray(summaries(windows), np.float32)
        predicted = np.repeat(windows[:, -1, :1], len(HORIZONS_S), axis=1).astype(np.float64)
        for n in range(len(HORIZONS_S)):
            forest = [arrays[f"{n}/{name}"] for name in ("feature", "threshold", "left", "right")]
            for root in arrays[f"{n}/roots"]:
                predicted[:, n] += arrays[f"{n}/value"][leaves(rows, root, *forest)]
        return predicted


class Improved(Method):
    """The capsule network on the change from the last value, with absolute loss."""

    def fit(self, training: Cases, validation: Cases, seed: int, device: Device = None) -> Arrays:
        torch.manual_seed(seed)
        features = summaries(training.windows)
        arrays = _scale_of(features) | {"size": np.abs(training.change).mean(axis=0) + 1e-6}
        network = capsnet.ImprovedCapsNet(features.shape[1], len(HORIZONS_S)).to(
            pick_device(device)
        )
        inputs, changes = (
            tensor(_scaled(features, arrays), network),
            tensor(training.change / arrays["size"], network),
        )

        levels = slice(1, training.windows.shape[2])

        def loss(chosen: Tensor) -> Tensor:
            # A sensor's offset tells one airframe from another, so levels are blurred.
            blurred = inputs[chosen]
            blurred[:, levels] += torch.randn_like(blurred[:, levels])
            return nn.functional.l1_loss(network(blurred), changes[chosen])

        epochs = max(8, 100_000 // len(inputs))
        descend(network, loss, len(inputs), epochs, batch=128, rate=3e-3, decay=0.3)
        return arrays | Weights.of({"network": arrays_of(network)}, {}).arrays

    def predict(self, arrays: Arrays, windows: Floats, device: Device = None) -> Floats:
        network = capsnet.ImprovedCapsNet(len(arrays["centre"]), len(HORIZONS_S))
        network = restored(network, Weights(arrays, {}).part("network"), device)
        return (
            windows[:, -1, :1] + _run(network, _scaled(summaries(windows), arrays)) * arrays["size"]
        )


@dataclass(frozen=True)
class AsPublished(Method):
    """One network a horizon, on min-max scaled channels, without the target's own history."""

    build: Callable[[int], nn.Module]
    most_cases: int = 4000

    def fit(self, training: Cases, validation: Cases, seed: int, device: Device = None) -> Arrays:
        torch.manual_seed(seed)
        arrays = {
            "low": training.windows.min(axis=(0, 1)),
            "range": np.ptp(training.windows, axis=(0, 1)) + 1e-6,
        }
        seen, unseen = (
            (
                self._inputs(arrays, each.windows[every]),
                (each.actual[every] - arrays["low"][0]) / arrays["range"][0],
            )
            for each, most in ((training, self.most_cases), (validation, self.most_cases // 4))
            for every in [slice(None, None, len(each.actual) // most + 1)]
        )
        networks = {}
        for n in range(len(HORIZONS_S)):
            network = self.build(seen[0].shape[2]).to(pick_device(device))
            networks[str(n)] = _fit_with_patience(
                network, (seen[0], seen[1][:, n]), (unseen[0], unseen[1][:, n])
            )
        return arrays | Weights.of(networks, {}).arrays

    def predict(self, arrays: Arrays, windows: Floats, device: Device = None) -> Floats:
        inputs, weights = self._inputs(arrays, windows), Weights(arrays, {})
        networks = (
            restored(self.build(inputs.shape[2]), weights.part(str(n)), device)
            for n in range(len(HORIZONS_S))
        )
        return (
            np.hstack([_run(each, inputs) for each in networks]) * arrays["range"][0]
            + arrays["low"][0]
        )

    @staticmethod
    def _inputs(arrays: Arrays, windows: Floats) -> Floats:
        others = ((windows - arrays["low"]) / arrays["range"])[..., 1:]
        # The kernels need four channels to slide across.
        return np.pad(others, ((0, 0), (0, 0), (0, max(4 - others.shape[2], 0))))


def _fit_with_patience(
    network: nn.Module, seen: tuple[Floats, Floats], unseen: tuple[Floats, Floats]
) -> Arrays:
    """The paper's schedule: Adam, rate decay 0.9, batches of 50, and a patience of 4 epochs."""
    inputs, targets = (tensor(each, network) for each in seen)
    optimiser = torch.optim.Adam(network.parameters(), 3e-3)
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimiser, 0.9)
    best, errors = arrays_of(network), [np.inf]
    # By the twentieth epoch the rate has decayed to an eighth.
    while len(errors) <= 20 and len(errors) - np.argmin(errors) <= 4:
        for chosen in batches(len(inputs), 1, 50):
            optimiser.zero_grad()
            nn.functional.mse_loss(network(inputs[chosen])[:, 0], targets[chosen]).backward()
            optimiser.step()
        schedule.step()
        errors.append(float(np.mean((_run(network, unseen[0])[:, 0] - unseen[1]) ** 2)))
        best = deepcopy(arrays_of(network)) if errors[-1] == min(errors) else best
    return best


@torch.no_grad()
def _run(network: nn.Module, inputs: Floats) -> Floats:
    return torch.cat([network(each) for each in tensor(inputs, network).split(512)]).cpu().numpy()


def _capsules(rounds: int) -> Method:
    return AsPublished(lambda channels: capsnet.PublishedCapsNet(SECONDS, channels, rounds))


METHODS: dict[str, Method] = {
    "capsnet": Improved(),
    "boosted_trees": BoostedTrees(),
    "ridge": Ridge(),
    "last_value": LastValue(),
    **{f"published_capsnet_{rounds}": _capsules(rounds) for rounds in (1, 3, 5)},
    "cnn": AsPublished(lambda channels: capsnet.Cnn(SECONDS, channels)),
    "lstm": AsPublished(capsnet.Lstm),
}


@dataclass(frozen=True)
class Forecaster:
    method: str
    # The target first.
    channels: tuple[str, ...]
    arrays: Arrays
    # A departure from the forecast that routine flights seldom reach.
    limit: float = np.inf
    version: str = "unsaved"
    device: Device = None

    @classmethod
    def load(cls, weights: Weights, device: Device = None) -> "Forecaster":
        method, channels, limit = (
            weights.settings[name] for name in ("method", "channels", "limit")
        )
        return cls(method, tuple(channels), weights.arrays, limit, weights.version, device)

    def weights(self) -> Weights:
        return Weights(
            self.arrays, {"method": self.method, "channels": self.channels, "limit": self.limit}
        )

    def predict(self, windows: Floats) -> Floats:
        return METHODS[self.method].predict(self.arrays, windows, self.device)
