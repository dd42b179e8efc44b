"""UADTW proposes candidates, and SDNN classifies them and trims their ends."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from flightlake.models.kernels.prefilter import suppress_overlaps
from flightlake.models.maneuvers.autoencoder import Autoencoder
from flightlake.models.maneuvers.detection import Detection, spans_of
from flightlake.models.maneuvers.motion import WIDTH, Motion
from flightlake.models.maneuvers.sdnn import MARGIN, MOST_SHIFT, Inputs, Predictions, Sdnn
from flightlake.models.maneuvers.standard import STEPS, Standard
from flightlake.models.maneuvers.uadtw import Uadtw
from flightlake.models.networks import Device, arrays_of, restored
from flightlake.models.stored import Weights
from flightlake.numerics.arrays import Floats, Mask

LIKELY = 0.5
# Two passes move each candidate's ends onto its maneuver, and a third classifies it there.
_PASSES = 3
# The passes that only move a candidate drop it below this probability.
_LEAST_TO_MOVE = 0.05


def sdnn_inputs(uadtw: Uadtw, sequences: Floats, changes: Floats) -> tuple[Inputs, Floats]:
    """SDNN's three inputs, and each candidate's distance from each class."""
    matches = uadtw.match(sequences[:, MARGIN:-MARGIN])
    return Inputs(sequences, matches.path_costs, changes), matches.distances


@dataclass(frozen=True)
class Recogniser:
    uadtw: Uadtw
    sdnn: Sdnn

    @classmethod
    def load(cls, weights: Weights, device: Device = None) -> "Recogniser":
        standards = {
            name: Standard(weights.arrays[f"standards/{n}"], **limits)
            for n, (name, limits) in enumerate(weights.settings["standards"].items())
        }
        autoencoder = Autoencoder(WIDTH, weights.settings["latent"])
        return cls(
            Uadtw(standards, restored(autoencoder, weights.part("autoencoder"), device)),
            restored(Sdnn(len(standards) + 1), weights.part("sdnn"), device),
        )

    def weights(self) -> Weights:
        limits = {name: asdict(standard) for name, standard in self.uadtw.standards.items()}
        parts = {
            "standards": {str(n): each.pop("sequences") for n, each in enumerate(limits.values())},
            "autoencoder": arrays_of(self.uadtw.autoencoder),
            "sdnn": arrays_of(self.sdnn),
        }
        latent = self.uadtw.autoencoder.narrow.out_features
        return Weights.of(parts, {"standards": limits, "latent": latent})

    @property
    def names(self) -> list[str]:
        return list(self.uadtw.standards)

    def find(
        self,
        motion: Motion,
        wanted: Collection[str],
        least: float = LIKELY,
        also: Floats | None = None,
        seconds: Mask | None = None,
    ) -> list[Detection]:
        """Every maneuver likelier than `least`, most confident first. They may overlap.

        UADTW proposes the candidates, and `also` holds the (start, end) of any more. Those too
        far from all of the flight's `seconds` ever to hold one are not classified.
        """
        spans, _ = self.uadtw.search(motion, wanted)
        spans = spans if also is None else np.concatenate([spans, also])
        for left in range(_PASSES, 0, -1):
            if seconds is not None:
                # With one pass to spare, those that could displace such a candidate stay too.
                spans = spans[_can_reach(spans - motion.start_s, seconds, left + 1)]
            found = self.classify(motion, spans, _LEAST_TO_MOVE if left > 1 else least)
            spans = spans_of(found)
        return [each for each in found if each.label in wanted]

    def classify(self, motion: Motion, spans: Floats, least: float) -> list[Detection]:
        """The spans that SDNN classifies as a maneuver with probability over `least`, trimmed."""
        if len(spans) == 0:
            return []
        predictions, _ = self._predict(motion, spans)
        classes = predictions.probabilities[:, 1:].argmax(axis=1)
        likeliest = predictions.probabilities[:, 1:].max(axis=1)
        trimmed = np.clip(spans + predictions.shifts * np.diff(spans), motion.start_s, motion.end_s)
        kept = np.flatnonzero((likeliest > least) & (np.diff(trimmed) > np.diff(spans) / 4)[:, 0])
        kept = kept[suppress_overlaps(trimmed[kept], -likeliest[kept], 0.85)]
        names = self.names
        return [
            Detection(
                float(trimmed[n, 0]), float(trimmed[n, 1]), names[classes[n]], float(likeliest[n])
            )
            for n in kept
        ]

    def nearest(self, motion: Motion, wanted: Collection[str]) -> list[Detection]:
        """UADTW by itself: each candidate takes its nearest standard's name, nearest first."""
        spans, classes = self.uadtw.search(motion, wanted)
        if len(spans) == 0:
            return []
        distances = self.uadtw.match(motion.sequences(spans, STEPS)).distances
        # The limits are loose because SDNN usually follows; alone, a third of them does best.
        shares = distances[np.arange(len(spans)), classes] / self.uadtw.limits[classes]
        near = np.flatnonzero((classes == distances.argmin(axis=1)) & (shares < 1 / 3))
        near = near[np.argsort(shares[near])]
        return [
            Detection(spans[n, 0], spans[n, 1], self.names[classes[n]], 1 - shares[n]) for n in near
        ]

    def explained(
        self, motion: Motion, detections: Sequence[Detection], names: Collection[str]
    ) -> tuple[list[Detection], list[float]]:
        """Detections of its own classes with their distances and attention, at their final ends.

        Also the probability that each is one of `names`.
        """
        predictions, distances = self._predict(motion, spans_of(detections))
        classes, attention = self.names, predictions.attention.tolist()
        explained = [
            replace(
                each,
                uadtw_distance=float(distances[n, classes.index(each.label)]),
                attention=tuple(attention[n]),
            )
            for n, each in enumerate(detections)
        ]
        named = [n + 1 for n, name in enumerate(classes) if name in names]
        return explained, predictions.probabilities[:, named].sum(axis=1).tolist()

    def _predict(self, motion: Motion, spans: Floats) -> tuple[Predictions, Floats]:
        sequences = motion.sequences(spans, STEPS, MARGIN)
        inputs, distances = sdnn_inputs(self.uadtw, sequences, motion.summary(spans))
        return self.sdnn.predict(inputs), distances


def _can_reach(spans: Floats, seconds: Mask, passes: int) -> Mask:
    """Whether each span could come to hold one of the seconds, if every pass widened it fully."""
    reach_s = np.diff(spans) * ((1 + 2 * MOST_SHIFT) ** passes - 1) / 2 + 1
    first, last = np.flatnonzero(seconds).searchsorted(spans + reach_s * [-1, 1]).T
    return first < last
