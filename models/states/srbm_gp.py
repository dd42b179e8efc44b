"""SRBM-GP (Wu and Chu 2017): window features, encoded by stacked RBMs, classified by a GP."""

from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace

import numpy as np
import torch

from flightlake.models.networks import Device, arrays_of, pick_device, restored
from flightlake.models.states.gp import GaussianProcess
from flightlake.models.states.srbm import SparseRBMStack
from flightlake.models.stored import Weights
from flightlake.numerics.arrays import Floats, Mask

_HIDDEN = (30, 3)
_PRETRAINED = 4000


@dataclass(frozen=True)
class StateModel:
    # Of normal windows, so that a standardised zero is ordinary flight.
    centre: Floats
    spread: Floats
    stack: SparseRBMStack
    process: GaussianProcess
    # Training windows, class first, replayed beside new labels to prevent forgetting.
    replay: Floats = field(default_factory=lambda: np.empty((0, 0)))
    # The windows that users labelled abnormal.
    labelled: Floats = field(default_factory=lambda: np.empty((0, 0)))
    # The limits on size that a fleet's own flights have raised, by category and then by check.
    limits: dict[str, dict[str, float]] = field(default_factory=dict)
    version: str = "unsaved"

    @classmethod
    def fit(
        cls, features: Floats, abnormal: Mask, jitter: Floats, seed: int, device: Device = None
    ) -> "StateModel":
        torch.manual_seed(seed)
        known = np.ma.masked_invalid(features.astype(np.float64))
        centre = known[~abnormal].mean(axis=0).filled(0)
        spread = np.maximum(known.std(axis=0).filled(1), 1e-6)
        standard = _standardised(features, centre, spread)
        stack = SparseRBMStack([features.shape[1], *_HIDDEN]).to(pick_device(device))
        stack.pretrain(
            standard[np.random.default_rng(seed).permutation(len(standard))[:_PRETRAINED]]
        )
        stack.fine_tune(standard, abnormal, jitter)
        return cls(
            centre, spread, stack, GaussianProcess.fit(stack.encode(standard), abnormal, seed)
        )

    def refitted(self, features: Floats, abnormal: Mask, jitter: Floats, seed: int) -> "StateModel":
        """The model fine-tuned from its present weights, with a new classifier."""
        torch.manual_seed(seed)
        standard, stack = _standardised(features, self.centre, self.spread), deepcopy(self.stack)
        stack.fine_tune(standard, abnormal, jitter)
        return replace(
            self, stack=stack, process=GaussianProcess.fit(stack.encode(standard), abnormal, seed)
        )

    @classmethod
    def load(cls, weights: Weights, device: Device = None) -> "StateModel":
        scale = weights.part("scale")
        stack = SparseRBMStack([len(scale["centre"]), *_HIDDEN])
        return cls(
            scale["centre"],
            scale["spread"],
            restored(stack, weights.part("stack"), device),
            GaussianProcess(**weights.part("process")),
            scale["rehearsal"],
            # Files from the first release have neither of these.
            scale.get("labelled", np.empty((0, 0))),
            weights.settings.get("limits", {}),
            weights.version,
        )

    def weights(self) -> Weights:
        scale = {
            "centre": self.centre,
            "spread": self.spread,
            "rehearsal": self.replay,
            "labelled": self.labelled,
        }
        parts = {"scale": scale, "stack": arrays_of(self.stack), "process": asdict(self.process)}
        return Weights.of(parts, {"limits": self.limits})

    def probability(self, features: Floats) -> Floats:
        """The probability that each window is abnormal."""
        return self.process.even_odds_probability(self.encode(features))

    def resembles_labelled(self, features: Floats) -> bool:
        """Whether most of these windows lie nearer to a labelled one than to a known hazard."""
        if not len(self.labelled) or not len(features):
            return False
        hazards = self.replay[self.replay[:, 0] > 0, 1:]
        windows, *known = (
            torch.tensor(_standardised(each, self.centre, self.spread))
            for each in (features, self.labelled, hazards)
        )
        labelled, simulated = (torch.cdist(windows, each).amin(dim=1) for each in known)
        return bool((labelled < simulated).float().mean() >= 0.5)

    def encode(self, features: Floats) -> Floats:
        """Each window in the stack's three dimensions."""
        return self.stack.encode(_standardised(features, self.centre, self.spread))

    def attribution(self, features: Floats, groups: Mask) -> Floats:
        """Each feature group's contribution to "abnormal" in these windows, by ablation."""
        standard = _standardised(features, self.centre, self.spread)
        kept = np.vstack([groups, ~groups, np.ones_like(groups[0]), np.zeros_like(groups[0])])
        evidence = self.stack.evidence(standard * kept[:, None]).mean(axis=1)
        alone, without, (everything, nothing) = np.split(evidence, [len(groups), 2 * len(groups)])
        # Either measure alone saturates: one when no group suffices, the other when several do.
        return alone - nothing + everything - without


def _standardised(features: Floats, centre: Floats, spread: Floats) -> Floats:
    """A missing feature becomes an ordinary one."""
    standard = np.clip((features - centre) / spread, -6, 6)
    standard[np.isnan(standard)] = 0
    return standard
