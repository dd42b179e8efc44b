"""The maneuver model: UADTW proposes, and SDNN names and trims."""

from collections.abc import Collection
from dataclasses import asdict, dataclass

import numpy as np

from flightlake.arrays import Floats
from flightlake.models.autoencoder import Autoencoder
from flightlake.models.motion import WIDTH, Motion
from flightlake.models.networks import Device, arrays_of, restored
from flightlake.models.prefilter import best_apart
from flightlake.models.sdnn import MARGIN, Inputs, Sdnn
from flightlake.models.stored import Weights
from flightlake.models.uadtw import STEPS, Standard, Uadtw


@dataclass(frozen=True)
class Find:
    maneuver: str
    start_s: float
    end_s: float
    confidence: float
    uadtw_distance: float


def sdnn_inputs(uadtw: Uadtw, sequences: Floats, changes: Floats) -> tuple[Inputs, Floats]:
    """SDNN's three inputs, and each candidate's distance from each class."""
    matches = uadtw.match(sequences[:, MARGIN:-MARGIN])
    return Inputs(sequences, matches.path_costs, changes), matches.distances


@dataclass(frozen=True)
class Recogniser:
    uadtw: Uadtw
    sdnn: Sdnn
    version: str = "unsaved"

    @classmethod
    def load(cls, weights: Weights, device: Device = None) -> "Recogniser":
        standards = {
            name: Standard(weights.part("standards")[name], **limits)
            for name, limits in weights.settings["standards"].items()
        }
        autoencoder = Autoencoder(WIDTH, weights.settings["latent"])
        return cls(
            Uadtw(standards, restored(autoencoder, weights.part("autoencoder"), device)),
            restored(Sdnn(len(standards) + 1), weights.part("sdnn"), device),
            weights.version,
        )

    def weights(self) -> Weights:
        limits = {name: asdict(standard) for name, standard in self.uadtw.standards.items()}
        parts = {
            "standards": {name: each.pop("sequences") for name, each in limits.items()},
            "autoencoder": arrays_of(self.uadtw.autoencoder),
            "sdnn": arrays_of(self.sdnn),
        }
        latent = self.uadtw.autoencoder.narrow.out_features
        return Weights.of(parts, {"standards": limits, "latent": latent})

    def find(self, motion: Motion, wanted: Collection[str]) -> list[Find]:
        """Every likely maneuver, most confident first. They may overlap."""
        spans, _ = self.uadtw.search(motion, wanted)
        # The first look moves each candidate onto its maneuver; the second judges it there.
        spans, probabilities, _ = self._look(motion, spans)
        hopeful = probabilities[:, 0] < 0.95
        spans = spans[hopeful][best_apart(spans[hopeful], probabilities[hopeful, 0], 0.85)]
        spans, probabilities, distances = self._look(motion, spans)

        names, best = list(self.uadtw.standards), probabilities[:, 1:].argmax(axis=1)
        finds = [
            Find(
                names[k],
                float(spans[n, 0]),
                float(spans[n, 1]),
                float(probabilities[n, k + 1]),
                float(distances[n, k]),
            )
            for n, k in enumerate(best)
            if names[k] in wanted and probabilities[n, k + 1] > 0.5
        ]
        return sorted(finds, key=lambda find: -find.confidence)

    def _look(self, motion: Motion, spans: Floats) -> tuple[Floats, Floats, Floats]:
        """The spans as SDNN would trim them, its probabilities, and their UADTW distances."""
        if len(spans) == 0:
            nothing = np.empty((0, len(self.uadtw.standards) + 1))
            return spans, nothing, nothing[:, 1:]
        sequences = motion.sequences(spans, STEPS, MARGIN)
        inputs, distances = sdnn_inputs(self.uadtw, sequences, motion.changes(spans))
        verdicts = self.sdnn.judge(inputs)
        trimmed = spans + verdicts.shifts * np.diff(spans)
        trimmed = np.clip(trimmed, motion.start_s, motion.end_s)
        sound = np.diff(trimmed) > np.diff(spans) / 4
        return np.where(sound, trimmed, spans), verdicts.probabilities, distances
