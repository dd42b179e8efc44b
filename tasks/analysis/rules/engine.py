"""Evaluates rules on one flight."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import and_
from typing import Any

import numpy as np

from flightlake.lake.rows import Row
from flightlake.numerics.arrays import Floats, Ints, Mask
from flightlake.reference.envelope import SEEN_SHARE
from flightlake.reference.rules import FLOOR, Rule, Where
from flightlake.tasks.analysis.rules.cache import Cache
from flightlake.tasks.analysis.rules.selection import Selection
from flightlake.tasks.analysis.rules.signals import RuleSignals
from flightlake.tasks.analysis.rules.thresholds import Thresholds, tidy


@dataclass
class Findings:
    events: list[Row] = field(default_factory=list)
    # The events whose absence means that they did not happen.
    checked: dict[str, None] = field(default_factory=dict)
    # Why a rule gave no measure, and why one that did could not rule its event out.
    not_measured: dict[str, str] = field(default_factory=dict)
    not_checked: dict[str, str] = field(default_factory=dict)
    # The signal that a rule lacks.
    lacking: dict[str, str] = field(default_factory=dict)
    # The columns of `measures`.
    measures: dict[str, Any] = field(default_factory=dict)


class Engine:
    """Rules with the same `during` and `where` share their samples."""

    def __init__(self, signals: RuleSignals, floor_ft: float) -> None:
        aircraft = signals.context.aircraft
        self._signals, self._flight = signals, signals.flight
        self._figures = {**aircraft.figures, **aircraft.limits, FLOOR: floor_ft}
        # What is ordinary flying for a fast jet would pass most of a trainer's thresholds.
        self._category = None if aircraft.fast_jet else aircraft.category
        self._selections: Cache[tuple[str, Where], Selection | str] = Cache()
        self._masks: Cache[Where, Mask | str] = Cache()

    def evaluate(self, rules: Mapping[str, Rule]) -> Findings:
        found, measured = Findings(), []
        for name, rule in rules.items():
            series = self._signals.get(rule.signal)
            lacking = rule.signal if series is None else self._lacking(rule.where)
            if series is None or lacking:
                found.lacking[name], found.not_measured[name] = lacking, f"it lacks {lacking}"
                continue
            if isinstance(selection := self._select(rule.during, rule.where), str):
                found.not_measured[name] = selection
                continue
            values, seen, share = selection.take(rule.take, series)
            if seen is None:
                measured.append((name, rule.unit, selection.spans, values))
            elif np.count_nonzero(seen):
                measured.append((name, rule.unit, selection.spans[seen], values[seen]))
            else:
                found.not_measured[name] = f"too little of {rule.signal} was recorded there"
            if rule.above or rule.below:
                thresholds = self._thresholds(rule)
                if not isinstance(thresholds, str):
                    # What is plainly passed is an event, though much else was not recorded.
                    found.events += thresholds.events(series, selection, values)
                if why := self._why_unchecked(rule, thresholds, share):
                    found.not_checked[name] = why
                else:
                    found.checked[rule.event] = None
        found.measures = self._columns(measured)
        return found

    def _lacking(self, where: Where) -> str:
        for name, _, _ in where:
            if self._signals.get(name) is None:
                return name
        return ""

    def _select(self, during: str, where: Where) -> Selection | str:
        """Or why there are no samples."""
        key = during, where
        return self._selections.get(key) or self._selections.keep(key, self._new_selection(*key))

    def _new_selection(self, during: str, where: Where) -> Selection | str:
        if not where:
            spans = self._signals.stretches[during]
            return Selection.of(spans, self._flight.signals.rate_hz) or f"it has no {during}"
        if isinstance(whole := self._select(during, ()), str):
            return whole
        if isinstance(mask := self._mask(where), str):
            return mask
        return whole.where(mask) or f"`where` never holds during {during}"

    def _mask(self, where: Where) -> Mask | str:
        mask = self._masks.get(where)
        return self._masks.keep(where, self._new_mask(where)) if mask is None else mask

    def _new_mask(self, where: Where) -> Mask | str:
        if len(where) > 1:  # Many rules share a condition.
            masks = [self._mask((each,)) for each in where]
            return next((m for m in masks if isinstance(m, str)), None) or reduce(and_, masks)
        ((name, *bounds),) = where
        low, high = (each.value(self._figures) for each in bounds)
        if math.isnan(low) or math.isnan(high):
            return f"its aircraft has no {bounds[math.isnan(high)].name}"
        values: Any = self._signals.get(name)
        return (values >= np.float32(low)) & (values <= np.float32(high))

    def _thresholds(self, rule: Rule) -> Thresholds | str:
        """Or why this aircraft has none."""
        if isinstance(levels := rule.levels(self._category, self._figures), str):
            return levels
        return Thresholds(self._flight, rule, levels, rule.thresholds(self._category)[0].name)

    def _why_unchecked(self, rule: Rule, thresholds: Thresholds | str, share: float) -> str:
        if isinstance(thresholds, str):
            return thresholds
        if self._flight.signals.rate_hz < rule.impact_hz:
            return f"it needs {rule.impact_hz:g} samples a second"
        return f"too little of {rule.signal} was recorded there" if share < SEEN_SHARE else ""

    def _columns(self, measured: list[tuple[str, str, Ints, Floats]]) -> dict[str, Any]:
        if not measured:
            return {}
        names, units, spans, values = zip(*measured, strict=True)
        signals, which = self._flight.signals, np.arange(len(names)).repeat(list(map(len, values)))
        first, last = np.concatenate(spans).T
        return {
            "measure": np.array(names, object)[which],
            "unit": np.array([each or None for each in units], object)[which],
            "start_s": signals.start_s + first / signals.rate_hz,
            "end_s": signals.start_s + (last - 1) / signals.rate_hz,
            "value": tidy(np.concatenate(values)),
        }
