"""The events of a rule whose first threshold was passed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from flightlake.channels import BITS, CHANNELS
from flightlake.flight import Flight
from flightlake.lake.rows import Row
from flightlake.numerics.arrays import Floats, Ints, Mask
from flightlake.numerics.spans import close_gaps, drop_short, runs
from flightlake.reference.rules import Rule
from flightlake.tasks.analysis.rules.selection import Selection
from flightlake.tasks.analysis.rules.signals import channel_behind
from flightlake.wording import quantity

# Passing a threshold again within this is the same excursion.
_SAME_EXCURSION_S = 5


@dataclass(slots=True)
class Thresholds:
    """A rule's thresholds for one aircraft. One that is unknown is NaN, and is never passed."""

    flight: Flight
    rule: Rule
    levels: Sequence[float]
    limit_name: str | None

    @property
    def _sense(self) -> int:
        return 1 if self.rule.above else -1

    def events(self, series: Floats, selection: Selection, taken: Floats) -> Iterator[Row]:
        """`taken` is each stretch's measure."""
        (passed,) = self._passes(taken, self.levels[0]).nonzero()
        rule, rate_hz = self.rule, self.flight.signals.rate_hz
        by_sample = rule.take in (("max", "max_abs") if rule.above else ("min",))
        for n in passed.tolist():
            samples = selection.samples_of(n)
            if by_sample or (rule.take == "seconds" and rule.above and self.levels[0] == 0):
                yield from self._excursions(series, samples)
            elif len(samples) >= rule.for_s * rate_hz:
                severity = max(self._passed(taken[n : n + 1], 1))
                first = samples[-1 if rule.take == "at_end" else 0]
                last = samples[0 if rule.take == "at_start" else -1] + 1
                yield self._event(int(first), int(last), taken[n], severity, "")

    def _passes(self, values: Floats, level: float) -> Mask:
        """Both as float32, so that a sample at the threshold is not tipped over it."""
        compare = np.greater if self.rule.above else np.less
        return compare(values.astype(np.float32, copy=False), np.float32(level))

    def _passed(self, values: Floats, samples: float) -> list[int]:
        """The severities whose thresholds are passed for this many samples in a row."""
        return [
            severity
            for severity, level in enumerate(self.levels, 1)
            if runs(self._passes(values, level), samples)
        ]

    def _excursions(self, series: Floats, samples: Ints) -> Iterator[Row]:
        """One event each time that the threshold is passed, by samples that were recorded."""
        rule, rate_hz = self.rule, self.flight.signals.rate_hz
        start, channel = int(samples[0]), channel_behind(rule.signal)
        values = np.full(samples[-1] + 1 - start, np.nan, np.float32)
        values[samples - start] = series[samples]
        values = np.abs(values) if rule.take == "max_abs" else values
        least = rule.for_s * rate_hz
        passed = drop_short(self._passes(values, self.levels[0]), least)
        if not np.count_nonzero(passed):
            return
        if channel:
            self._drop_unrecorded(passed, start, series, channel)
        gap = math.inf if rule.impact_hz else _SAME_EXCURSION_S * rate_hz
        for first, last in runs(close_gaps(passed, gap)):
            part, seconds = values[first:last], (last - first) / rate_hz
            if rule.take == "seconds":
                value, lasting = np.count_nonzero(part > 0) / rate_hz, ""
                severity = max(self._passed(np.array([value]), 1))
            else:
                value = self._sense * np.fmax.reduce(self._sense * part)
                severity = max(self._passed(part, least), default=1)
                lasting = f" for {seconds:.0f} s" * (seconds >= 2 and not rule.impact_hz)
            yield self._event(start + first, start + last, value, severity, lasting)

    def _drop_unrecorded(self, passed: Mask, start: int, series: Floats, channel: str) -> None:
        """Takes out the runs that are only bridged samples, or one sample's glitch."""
        rate_hz = self.flight.signals.rate_hz
        recorded, values = self._recorded_around(series, channel, start, start + len(passed))
        values = np.abs(values) if self.rule.take == "max_abs" else values
        rounded = values.astype(np.float64).round(4).astype(np.float32)
        beyond = self._sense * (rounded - np.float32(self.levels[0]))
        for first, last in runs(passed):
            passed[first:last] = False
            a, b = recorded.searchsorted([start + first, start + last]).tolist()
            # Cleaning has taken out the grossest spikes. An impact is believed from one sample.
            leap = math.inf if self.rule.impact_hz else CHANNELS[channel].spike / 4
            if a < b and not _glitch(beyond, a + int(beyond[a:b].argmax()), leap, rate_hz):
                passed[recorded[a] - start : recorded[b - 1] + 1 - start] = True

    def _recorded_around(
        self, series: Floats, channel: str, first: int, last: int
    ) -> tuple[Ints, Floats]:
        """The recorded samples of a stretch, with as many to each side as `_glitch` looks at."""
        needed = reach = math.ceil(self.flight.signals.rate_hz) + 1
        while True:
            reach *= 8
            part = slice(max(first - reach, 0), last + reach)
            unbridged = self.flight.bridged[part] & BITS[channel] == 0
            recorded = part.start + np.flatnonzero(unbridged & ~np.isnan(series[part]))
            before, until = recorded.searchsorted([first, last]).tolist()
            if (before >= needed or part.start == 0) and (
                len(recorded) - until >= needed or part.stop >= len(series)
            ):
                return recorded, series[recorded]

    def _event(self, first: int, last: int, value: float, severity: int, lasting: str) -> Row:
        rule, signals, value = self.rule, self.flight.signals, float(tidy(np.asarray(value)))
        side, limit = "over" if rule.above else "under", quantity(self.levels[0], rule.unit)
        warning = rule.take == "seconds" and self.levels[0] == 0
        against = f", {side} the limit of {limit}{lasting}" * (not warning)
        return {
            "event": rule.event,
            "time_s": signals.at(first),
            "end_s": min(signals.at(last), signals.end_s),
            "value": value,
            "unit": rule.unit or None,
            "threshold": self.levels[0],
            "limit_name": self.limit_name,
            "severity": severity,
            "summary": f"{rule.meaning} was {quantity(value, rule.unit)}{against}.",
        }


def _glitch(beyond: Floats, peak: int, leap: float, rate_hz: float) -> bool:
    """Whether a peak is one sample that leaps past the limit and back. A real one builds up."""
    neighbours = []
    for side in (beyond[peak::-1], beyond[peak:]):
        # A slow channel lies on the flight's grid as straight lines from sample to sample.
        steps = np.diff(side[: math.ceil(rate_hz) + 1])
        straight = np.abs(steps - steps[:1]) <= 1e-3 * np.abs(steps[:1]) + 1e-8
        neighbours.append(side[straight.cumprod().sum()])
    return bool(max(neighbours) <= min(0, beyond[peak] - leap))


def tidy(values: Floats) -> Floats:
    """Without the digits that float32 adds: 1.83, not 1.8300000429."""
    values = values.astype(np.float64)
    return np.where(np.abs(values) < 100, values.round(5), values.round(3))
