"""One stretch as a pattern to look for, by UADTW's two stages and with nothing trained.

Windows of about the stretch's length slide over a flight, Euclidean distance picks candidates,
and DTW measures them. Both `flightlake search` and taught figures work this way.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flightlake.models import dtw
from flightlake.models.kernels import kernel
from flightlake.models.kernels.prefilter import nearest_profile, suppress_overlaps
from flightlake.models.maneuvers.motion import SERIES, TURN_MIRROR, WIDTH, Motion
from flightlake.numerics.arrays import Floats, Ints, Mask

SHORTEST_S = 3
STEPS, _ROUGH_STEPS = 24, 12
# A series weighs its importance over its spread in the pattern, so that a stall's few degrees of
# pitch count as much as a loop's full circle. The least spread keeps noise from being magnified.
_IMPORTANCE_AND_LEAST_SPREAD = {
    "down_forward": (1, 0.1),
    "down_right": (1, 0.4),
    "down_down": (1, 0.5),
    "roll": (1, 1),
    "pitch": (1, 0.3),
    "yaw": (0.5, 0.5),
    "turn": (1, 1),
    "climb": (1, 0.17),
    "load": (0.5, 0.06),
    "slip": (0.2, 0.2),
    "slowness": (0.8, 0.08),
    "rocking": (0.3, 0.3),
    "nodding": (0.3, 0.1),
}
_IMPORTANCE, _LEAST_SPREAD = np.array([_IMPORTANCE_AND_LEAST_SPREAD[n] for n in SERIES]).T
_BANK, _SLOWNESS = SERIES.index("down_right"), SERIES.index("slowness")
# One figure may be flown in a slight climb or descent, so most of these series' means is left out.
_MEAN_LEFT_OUT = np.float32(0.7) * np.isin(SERIES, ["down_forward", "climb", "slip"])
# Steady flight has no variance, so a size also counts some of the mean bank, and a constant.
_BANK_SHARE, _LEAST_SIZE = 0.3, 0.05
# Warping alone would match a figure with any one of its parts drawn out.
_UNWARPED_SHARE = 0.3
# Window lengths, as multiples of the pattern's.
_LENGTHS = 1.2 ** np.arange(-2, 3)
# Each match's start and end are tried again this far off, as shares of its length.
_SHIFTS = np.array([(start, end) for start in (-0.06, 0, 0.06) for end in (-0.06, 0, 0.06)])
# DTW measures this many more places than are wanted, since it may rank them otherwise.
_SPARE = 3
# One place in a flight seldom gives more candidates than this.
_MOST_A_PLACE = 20
_NO_OVERLAP = 1e-9
# Warping, and then shifting the ends, seldom lower a distance by more than these factors.
_WARP_GAIN, _SHIFT_GAIN = 2, 1.5


@dataclass(frozen=True)
class Pattern:
    """Every `Motion` given here is one `without_roll_direction`."""

    # (STEPS, WIDTH)
    sequence: Floats
    duration_s: float
    # As in the paper, an autoencoder's `encode`. Without it DTW runs on the weighted series.
    encode: Callable[[Floats], Floats] | None = None

    @classmethod
    def of(cls, motion: Motion, span: tuple[float, float]) -> "Pattern":
        return cls(motion.sequences(np.array([span], float), STEPS)[0], span[1] - span[0])

    def distances(self, sequences: Floats) -> Floats:
        """Each sequence's mean cost a step, over its variance and the pattern's size together.

        So 0 is the same motion, and unrelated motion lies about 1 away, however large it is.
        """
        prepared = self.encode or self._weighted
        sides, sequences = prepared(_both_sides(self.sequence)), prepared(sequences)
        warped = dtw.pairwise(sides, sequences)
        unwarped = ((sides[:, None] - sequences) ** 2).sum(axis=(2, 3))
        costs = (warped + _UNWARPED_SHARE * (unwarped - warped)).min(axis=0) / STEPS
        size = _variances(sides)[0] + _LEAST_SIZE if self.encode else self.size
        return np.asarray(costs / (_variances(sequences) + size))

    def scales(self, sequences: Floats) -> Floats:
        """How large each sequence's motion is, as a multiple of the pattern's."""
        return np.asarray(np.sqrt(self._sizes(sequences) / self.size))

    def nearest(
        self,
        motion: Motion,
        count: int,
        within: float = np.inf,
        outside: Sequence[tuple[float, float]] = (),
    ) -> tuple[Floats, Floats]:
        """The (start, end) and the distance of up to `count` stretches, the nearest first.

        They are usable, and overlap neither each other nor the spans in `outside`.
        """

        def allowed(spans: Floats) -> Mask:
            clear = motion.usable(spans)
            for start_s, end_s in outside:
                clear &= (spans[:, 1] <= start_s) | (spans[:, 0] >= end_s)
            return clear

        spans, costs = self._windows(motion)
        near = np.flatnonzero(costs < _WARP_GAIN * _SHIFT_GAIN * within)
        near = near[allowed(spans[near])]
        if len(near) == 0:
            return spans[:0], costs[:0]
        spans = spans[near][_cheapest(spans[near], costs[near], count + _SPARE, 0.7)]

        distances = self.distances(motion.sequences(spans, STEPS))
        best = _cheapest(spans, distances, count, 0.3)
        spans = spans[best[distances[best] < _SHIFT_GAIN * within]]
        spans = (spans[:, None] + _SHIFTS * np.diff(spans)[:, None]).reshape(-1, 2)
        spans = np.clip(spans, motion.start_s, motion.end_s)
        spans = spans[allowed(spans)]

        distances = self.distances(motion.sequences(spans, STEPS))
        best = suppress_overlaps(spans, distances, _NO_OVERLAP)[:count]
        best = best[distances[best] < within]
        return spans[best], distances[best]

    def _windows(self, motion: Motion) -> tuple[Floats, Floats]:
        """The windows nearer than their neighbours, measured in fewer steps and without warping."""
        rough = self.sequence.reshape(_ROUGH_STEPS, -1, WIDTH).mean(axis=1) * self._weights
        left_out = 1 - (1 - _MEAN_LEFT_OUT) ** 2
        spans, costs = [], []
        for duration_s in self.duration_s * _LENGTHS:
            strip = motion.strip(duration_s, _ROUGH_STEPS) * self._weights
            firsts = np.arange(len(strip) - _ROUGH_STEPS + 1)
            variances, offsets = _window_moments(strip, rough.mean(axis=0), left_out)
            squares = nearest_profile(strip, _both_sides(rough), firsts) - offsets
            padded = np.concatenate([[np.inf], squares / (variances + self.size), [np.inf]])
            least = np.flatnonzero(padded[1:-1] <= np.minimum(padded[:-2], padded[2:]))
            starts_s = motion.start_s + least * (duration_s / _ROUGH_STEPS)
            spans.append(np.array([starts_s, starts_s + duration_s]).T)
            costs.append(padded[least + 1])
        return np.concatenate(spans), np.concatenate(costs)

    @cached_property
    def _weights(self) -> Floats:
        weights = _IMPORTANCE / np.hypot(self.sequence.std(axis=0), _LEAST_SPREAD)
        # Near the stall every knot matters, and at cruising speed hardly any does.
        weights[_SLOWNESS] *= self.sequence[:, _SLOWNESS].mean()
        return np.asarray(weights, np.float32)

    @cached_property
    def size(self) -> float:
        """How much it moves: under 0.1 in level flight, 1.5 in a stall, 5 in aerobatics."""
        return float(self._sizes(self.sequence[None])[0])

    def _sizes(self, sequences: Floats) -> Floats:
        weighted = self._weighted(sequences)
        bank = weighted[..., _BANK].mean(axis=1)
        return np.asarray(_variances(weighted) + _BANK_SHARE * bank**2 + _LEAST_SIZE)

    def _weighted(self, sequences: Floats) -> Floats:
        means = sequences.mean(axis=1, keepdims=True)
        return np.asarray((sequences - _MEAN_LEFT_OUT * means) * self._weights)


def _cheapest(spans: Floats, costs: Floats, count: int, most_overlap: float) -> Ints:
    """The cheapest spans, which may overlap that much, until `count` of them do not at all."""
    kept = suppress_overlaps(spans, costs, most_overlap)[: _MOST_A_PLACE * count]
    return kept[: suppress_overlaps(spans[kept], costs[kept], _NO_OVERLAP)[:count][-1] + 1]


def _both_sides(sequence: Floats) -> Floats:
    return np.array([sequence, sequence * TURN_MIRROR])


def _variances(sequences: Floats) -> Floats:
    return np.asarray(sequences.var(axis=1).sum(axis=1))


@kernel(fastmath={"reassoc", "contract"})
def _window_moments(strip: Floats, means: Floats, shares: Floats) -> tuple[Floats, Floats]:
    """For each window: its variance, and `shares` of its means' squared distances from `means`."""
    count = max(len(strip) - _ROUGH_STEPS + 1, 0)
    variances, offsets = np.zeros(count), np.zeros(count)
    totals, squares = np.zeros(WIDTH), np.zeros(WIDTH)
    for last in range(len(strip)):
        for c in range(WIDTH):
            new = np.float64(strip[last, c])
            totals[c] += new
            squares[c] += new * new
        first = last - _ROUGH_STEPS + 1
        for c in range(WIDTH if first >= 0 else 0):
            mean, old = totals[c] / _ROUGH_STEPS, np.float64(strip[first, c])
            variances[first] += squares[c] / _ROUGH_STEPS - mean * mean
            offsets[first] += shares[c] * (mean - means[c]) ** 2
            totals[c] -= old
            squares[c] -= old * old
    return variances, offsets
