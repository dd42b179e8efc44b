"""The first stage of UADTW: windows of every length, slid past each maneuver's standard."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from flightlake.models.kernels.prefilter import nearest_profile, suppress_overlaps
from flightlake.models.maneuvers.motion import Motion
from flightlake.models.maneuvers.standard import LEVEL_SEQUENCES, ROUGH_STEPS, Standard
from flightlake.numerics.arrays import Floats, Ints


def rough_candidates(motion: Motion, standards: Iterable[Standard]) -> list[Floats]:
    """For each standard, the (start, end) of windows near it in Euclidean distance."""
    standards = list(standards)
    near: list[list[tuple[Floats, Floats]]] = [[] for _ in standards]
    for duration_s in sorted({each for standard in standards for each in standard.durations_s}):
        sliding = {n: each for n, each in enumerate(standards) if duration_s in each.durations_s}
        least_from_level = min(each.least_from_level for each in sliding.values())
        windows = _Windows.of(motion, duration_s, least_from_level)
        for n, standard in sliding.items():
            near[n].append(windows.near(standard))
    return [_best(motion, *each) for each in zip(standards, near, strict=True)]


@dataclass(frozen=True)
class _Windows:
    """The windows of one length that lie in the air and are not level flight."""

    strip: Floats
    # Where each starts in `strip`.
    firsts: Ints
    spans: Floats
    from_level: Floats

    @classmethod
    def of(cls, motion: Motion, duration_s: float, least_from_level: float) -> "_Windows":
        strip = motion.strip(duration_s, ROUGH_STEPS)
        from_level = nearest_profile(
            strip, LEVEL_SEQUENCES, np.arange(len(strip) - ROUGH_STEPS + 1)
        )
        firsts = np.flatnonzero(from_level >= least_from_level)
        starts = motion.start_s + firsts * (duration_s / ROUGH_STEPS)
        spans = np.array([starts, starts + duration_s]).T
        usable = np.flatnonzero(motion.usable(spans))
        return cls(strip, firsts[usable], spans[usable], from_level[firsts[usable]])

    def near(self, standard: Standard) -> tuple[Floats, Floats]:
        """The spans and costs of those within the standard's limits."""
        active = np.flatnonzero(self.from_level >= standard.least_from_level)
        costs = nearest_profile(self.strip, standard.rough_sequences, self.firsts[active])
        relative = standard.rest_limit * self.from_level[active]
        near = costs < np.minimum(standard.rough_limit, relative)
        return self.spans[active[near]], costs[near]


def _best(motion: Motion, standard: Standard, near: list[tuple[Floats, Floats]]) -> Floats:
    """The windows with enough motion, after non-maximum suppression."""
    spans, costs = map(np.concatenate, zip(*near, strict=True))
    moving = np.all(np.abs(motion.sequences(spans, 1)[:, 0]) >= standard.floors, axis=1)
    return spans[moving][suppress_overlaps(spans[moving], costs[moving], 0.45)]
