"""The samples that one `during` and `where` select, and what a rule can take from them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from flightlake.numerics.arrays import Floats, Ints, Mask, nan_to
from flightlake.reference.envelope import SEEN_SHARE
from flightlake.tasks.analysis.rules.stretches import Span

_START = np.zeros(1, int)


class Taken(NamedTuple):
    # One number for each stretch, or NaN.
    values: Floats
    # The stretches of which enough was recorded, or None for all of them.
    seen: Mask | None = None
    recorded_share: float = 1.0


class Selection:
    """Every stretch's samples end to end, so that one numpy call serves them all.

    A flight has hundreds of rules on few samples, so it is the number of calls that costs.
    """

    def __init__(self, spans: Ints, counts: Ints, samples: Ints, rate_hz: float) -> None:
        self.spans, self._counts, self._samples = spans, counts, samples
        self._offsets = counts.cumsum() - counts if len(counts) > 1 else _START
        self._rate_hz, self.nbytes = rate_hz, samples.nbytes
        # One unbroken stretch is read in place.
        first, last = samples.item(0), samples.item(-1) + 1
        unbroken = len(counts) == 1 and last - first == len(samples)
        self._index = slice(first, last) if unbroken else samples

    @classmethod
    def of(cls, spans: Sequence[Span], rate_hz: float) -> "Selection | None":
        if not (spans := [(first, last) for first, last in spans if last > first]):
            return None
        counts = np.array([last - first for first, last in spans])
        samples = np.concatenate([np.arange(first, last) for first, last in spans])
        return cls(np.array(spans), counts, samples, rate_hz)

    def where(self, mask: Mask) -> "Selection | None":
        """A stretch in which the mask never holds is left out."""
        chosen = mask[self._index]
        if not len(samples := self._samples[chosen]):
            return None
        spans, counts = self.spans, self._count(chosen)
        if np.count_nonzero(counts) < len(counts):
            spans, counts = spans[counts > 0], counts[counts > 0]
        return Selection(spans, counts, samples, self._rate_hz)

    def samples_of(self, stretch: int) -> Ints:
        first = self._offsets[stretch]
        return self._samples[first : first + self._counts[stretch]]

    def take(self, take: str, series: Floats) -> Taken:
        if take in ("at_start", "at_end", "change"):
            taken = self._at_ends(take, series)
            seen = taken == taken
            share = np.count_nonzero(seen) / len(seen)
            return Taken(taken, seen, share) if share < 1 else Taken(taken)
        values = series[self._index]
        missing = np.isnan(values)
        if not (gaps := np.count_nonzero(missing)):
            return Taken(self._over_samples(take, values, self._counts))
        known = self._counts - self._count(missing)
        seen = known >= SEEN_SHARE * self._counts
        share = (len(values) - gaps) / len(values)
        return Taken(self._over_samples(take, values, known), seen, share)

    def _count(self, flags: Mask) -> Ints:
        if len(self._counts) == 1:
            return np.array([np.count_nonzero(flags)])
        return np.add.reduceat(flags, self._offsets, dtype=int)

    def _at_ends(self, take: str, series: Floats) -> Floats:
        if take == "at_start":
            return series[self._samples[self._offsets]]
        at_end = series[self._samples[self._offsets + self._counts - 1]]
        return at_end if take == "at_end" else at_end - self._at_ends("at_start", series)

    def _over_samples(self, take: str, values: Floats, known: Ints) -> Floats:
        match take:
            case "min":
                return np.fmin.reduceat(values, self._offsets)
            case "max":
                return np.fmax.reduceat(values, self._offsets)
            case "max_abs":
                return np.fmax.reduceat(np.abs(values), self._offsets)
            case "mean":
                return np.asarray(self._sums(values) / np.where(known, known, np.nan))
            case "loss":
                parts = (values[a:b] for a, b in pairwise([*self._offsets, len(values)]))
                return np.array([np.fmax.reduce(np.fmax.accumulate(v) - v) for v in parts])
        # Of a switch, only the time for which it is on counts.
        on = values == 1
        switch = np.count_nonzero(on | (values == 0)) == sum(known.tolist())
        seconds = (self._count(on) if switch else known) / self._rate_hz
        return np.where(known, seconds / (3600 if take == "hours" else 1), np.nan)

    def _sums(self, values: Floats) -> Floats:
        return np.add.reduceat(nan_to(0, values), self._offsets, dtype=float)
