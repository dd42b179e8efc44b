"""A maneuver's standard sequences, and the limits learned around them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flightlake.models.maneuvers.motion import LEVEL_FLIGHT, WIDTH
from flightlake.numerics.arrays import Floats

STEPS, ROUGH_STEPS = 24, 8
# Level flight, as rough sequences.
LEVEL_SEQUENCES = np.repeat(LEVEL_FLIGHT[:, None], ROUGH_STEPS, axis=1)
# Each window length is this much longer than the last, so none is over a tenth from the truth.
_SCALE = 1.2


@dataclass(frozen=True)
class Standard:
    """One maneuver's standard sequences, to both sides, and how far from them it can be."""

    sequences: Floats
    shortest_s: float
    longest_s: float
    rough_limit: float
    # A limit on that distance divided by the distance from level flight, for gentle maneuvers.
    rest_limit: float
    # The least that each series averages, to either side.
    floors: list[float]
    warped_limit: float = np.inf

    @staticmethod
    def typical(examples: Floats, mirror: Floats, count: int) -> Floats:
        """The centres of a few clusters among the examples, to one side and then to the other."""
        from sklearn.cluster import KMeans

        apart = [
            ((each - examples[0]) ** 2).sum(axis=(1, 2)) for each in (examples, examples * mirror)
        ]
        one_side = np.where((apart[1] < apart[0])[:, None, None], examples * mirror, examples)
        clusters = KMeans(min(count, len(examples)), n_init=4, random_state=0)
        centres = clusters.fit(one_side.reshape(len(examples), -1)).cluster_centers_
        centres = centres.reshape(-1, STEPS, WIDTH).astype(np.float32)
        return np.concatenate([centres, centres * mirror])

    @classmethod
    def fit(cls, sequences: Floats, durations_s: Floats, offset: Floats, room: float) -> "Standard":
        """Limits that pass the `offset` examples, whose ends are as inexact as a search's."""
        distances, from_level = (
            _nearest_distances(rough(offset), each) for each in (rough(sequences), LEVEL_SEQUENCES)
        )
        shortest_s, longest_s = np.quantile(durations_s, [0.005, 0.995]).tolist()
        limits = limit_above(distances, room), min(limit_above(distances / from_level, room), 1.0)
        floors = np.quantile(np.abs(offset.mean(axis=1)), 0.01, axis=0) / room - 0.01 * room
        return cls(sequences, shortest_s / 1.3, longest_s * 1.3, *limits, floors.tolist())

    @cached_property
    def rough_sequences(self) -> Floats:
        return rough(self.sequences)

    @cached_property
    def durations_s(self) -> set[float]:
        """The window lengths to slide, from one geometric series that every standard shares."""
        first, last = np.log([self.shortest_s, self.longest_s]) / np.log(_SCALE)
        return set(_SCALE ** np.arange(np.floor(first), np.ceil(last) + 1))

    @cached_property
    def least_from_level(self) -> float:
        """A window nearer than this to level flight, as most are, cannot be within the limits.

        The bound follows from the triangle inequality.
        """
        apart = np.sqrt(_nearest_distances(self.rough_sequences, LEVEL_SEQUENCES).min())
        least = max(apart / (1 + np.sqrt(self.rest_limit)), apart - np.sqrt(self.rough_limit))
        return float(0.999 * least**2)


def limit_above(distances: Floats, room: float) -> float:
    """A threshold that passes nearly every true maneuver, with room for other aircraft."""
    return float(room * np.quantile(distances, 0.98))


def rough(sequences: Floats) -> Floats:
    return sequences.reshape(len(sequences), ROUGH_STEPS, -1, WIDTH).mean(axis=2)


def _nearest_distances(windows: Floats, templates: Floats) -> Floats:
    """Each window's mean squared distance to its nearest template."""
    return ((windows[:, None] - templates) ** 2).sum(axis=3).mean(axis=2).min(axis=1)
