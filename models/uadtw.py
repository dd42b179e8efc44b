"""UADTW search (Li et al. 2023, section 2.1): where a flight resembles a standard sequence."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from flightlake.arrays import Floats, Ints
from flightlake.models import dtw
from flightlake.models.autoencoder import Autoencoder
from flightlake.models.motion import LEVEL_FLIGHT, WIDTH, Motion
from flightlake.models.prefilter import best_apart, nearest_profile

STEPS, ROUGH_STEPS = 24, 8
# Each window length is this much longer than the last, so none is over a tenth from the truth.
_SCALE = 1.2
_REST = np.repeat(LEVEL_FLIGHT[:, None], ROUGH_STEPS, axis=1)


@dataclass(frozen=True)
class Standard:
    """One maneuver's standard sequences, to both sides, and how far from them it can be."""

    sequences: Floats
    shortest_s: float
    longest_s: float
    rough_limit: float
    # The same distance as a share of that from level flight, which gentle maneuvers lie close to.
    rest_limit: float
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
        """Limits that pass the `offset` examples, which are cut as roughly as a search cuts."""
        misses, from_rest = (
            ((rough(offset)[:, None] - each) ** 2).sum(axis=3).mean(axis=2).min(axis=1)
            for each in (rough(sequences), _REST)
        )
        shortest_s, longest_s = np.quantile(durations_s, [0.005, 0.995]).tolist()
        limits = limit_above(misses, room), min(limit_above(misses / from_rest, room), 1.0)
        return cls(sequences, shortest_s / 1.3, longest_s * 1.3, *limits)


def limit_above(distances: Floats, room: float) -> float:
    """A threshold that passes nearly every true maneuver, with room for other aircraft."""
    return float(room * np.quantile(distances, 0.98))


def rough(sequences: Floats) -> Floats:
    return sequences.reshape(len(sequences), ROUGH_STEPS, -1, WIDTH).mean(axis=2)


def rough_candidates(motion: Motion, standards: Iterable[Standard]) -> list[Floats]:
    """For each standard, the (start, end) of windows near it in Euclidean distance."""
    strips: dict[float, tuple[Floats, Floats]] = {}
    found = []
    for standard in standards:
        templates, spans, costs = rough(standard.sequences), [], []
        first, last = np.log([standard.shortest_s, standard.longest_s]) / np.log(_SCALE)
        for duration in _SCALE ** np.arange(np.floor(first), np.ceil(last) + 1):
            if duration not in strips:
                strip = np.ascontiguousarray(motion.strip(duration, ROUGH_STEPS).T)
                strips[duration] = strip, nearest_profile(strip, _REST)
            strip, from_rest = strips[duration]
            profile = nearest_profile(strip, templates)
            limit = np.minimum(standard.rough_limit, standard.rest_limit * from_rest)
            near = np.flatnonzero(profile < limit)
            starts = motion.start_s + near * (duration / ROUGH_STEPS)
            spans.append(np.column_stack([starts, starts + duration]))
            costs.append(profile[near])
        every, cost = np.concatenate(spans), np.concatenate(costs)
        usable = motion.usable(every)
        found.append(every[usable][best_apart(every[usable], cost[usable], 0.45)])
    return found


@dataclass(frozen=True)
class Matches:
    """Spans of one flight, each set against every class's standard sequences."""

    # (spans, classes): the mean warped cost of a step.
    distances: Floats
    # (spans, STEPS): the costs along the path to the nearest sequence of any class.
    path_costs: Floats


class Uadtw:
    def __init__(self, standards: dict[str, Standard], autoencoder: Autoencoder) -> None:
        self.standards, self.autoencoder = standards, autoencoder
        self._folded = np.concatenate([autoencoder.fold(s.sequences) for s in standards.values()])
        self._firsts = np.cumsum([0, *(len(s.sequences) for s in standards.values())])[:-1]
        self.limits = np.array([standard.warped_limit for standard in standards.values()])

    def search(self, motion: Motion, wanted: Collection[str]) -> tuple[Floats, Ints]:
        """The (start, end) of each candidate, and the index of the class that it resembles."""
        standards = list(self.standards.values())
        classes = [n for n, name in enumerate(self.standards) if name in wanted]
        found = rough_candidates(motion, (standards[n] for n in classes))
        spans = np.concatenate([np.empty((0, 2)), *found])
        resembles = np.repeat(np.array(classes, int), [len(each) for each in found])
        if len(spans) == 0:
            return spans, resembles
        distances = self._distances(self.autoencoder.fold(motion.sequences(spans, STEPS)))
        nearest = np.minimum.reduceat(distances, self._firsts, axis=1)
        near = nearest[np.arange(len(spans)), resembles] < self.limits[resembles]
        return spans[near], resembles[near]

    def match(self, sequences: Floats) -> Matches:
        folded = self.autoencoder.fold(sequences)
        distances = self._distances(folded)
        # The nearest of all classes, in training too: the true class's would leak the label.
        along = dtw.path_costs(self._folded[distances.argmin(axis=1)], folded)
        return Matches(np.minimum.reduceat(distances, self._firsts, axis=1), along)

    def _distances(self, folded: Floats) -> Floats:
        candidates = folded.astype(np.float64)
        return np.column_stack([dtw.distances(each, candidates) for each in self._folded]) / STEPS
