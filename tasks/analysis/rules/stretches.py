"""The stretches of a flight that a rule's `during` can name."""

from collections.abc import Sequence

import numpy as np

from flightlake.flight import Flight
from flightlake.labels import Label
from flightlake.lake.rows import Row
from flightlake.numerics.arrays import Floats, Mask, nan_to
from flightlake.numerics.spans import runs
from flightlake.reference.envelope import AFTER_TOUCHDOWN_S, BEFORE_TOUCHDOWN_S
from flightlake.tasks.context import Context
from flightlake.tasks.context.approaches import LANDINGS

# The first sample, and one past the last.
Span = tuple[int, int]
# A roll begins or ends at this speed, and lasts no longer than this.
_ROLL_KT, _LONGEST_ROLL_S = 15, 120
# Faster than this on the ground, with no flight before or after, is a take-off that was given up.
_REJECTED_KT = {"transport": 60, "trainer": 35}
_CLIMB_FT, _LONGEST_CLIMB_S, _GO_AROUND_S = 500, 120, 30


class Stretches:
    """By name. `labels` are the phases and maneuvers; a stretch of the same name wins over them.

    `approaches` are the flight's rows of that table.
    """

    def __init__(
        self, flight: Flight, context: Context, labels: Sequence[Label], approaches: Sequence[Row]
    ) -> None:
        self._signals, self._context, self._labels = flight.signals, context, labels
        count, legs = len(flight.signals), runs(flight.airborne)
        self._spans = _on_the_ground(flight, context) | {
            "flight": [(0, count)],
            "airborne": legs,
            "liftoff": [self._around(first, 4, 2) for first, _ in legs if first],
            "touchdown": [
                self._around(last, BEFORE_TOUCHDOWN_S, AFTER_TOUCHDOWN_S)
                for _, last in legs
                if last < count
            ],
            "approach": list(map(self._descent, approaches)),
            "final": [self._descent(each) for each in approaches if each["outcome"] in LANDINGS],
            "go_around": [
                self._around(flight.signals.index(each["time_s"]), 0, _GO_AROUND_S)
                for each in approaches
                if each["outcome"] == "go_around"
            ],
        }

    def __getitem__(self, name: str) -> list[Span]:
        if name not in self._spans:
            self._spans[name] = self._find(name)
        return self._spans[name]

    def _find(self, name: str) -> list[Span]:
        """These are found only when asked for, since a climb's height needs the runways."""
        if name == "initial_climb":
            return [self._climb(*leg) for leg in self["airborne"] if leg[0]]
        return [self._labelled(each) for each in self._labels if each.label == name]

    def _around(self, index: int, before_s: float, after_s: float) -> Span:
        before, after = (round(each * self._signals.rate_hz) for each in (before_s, after_s))
        return max(index - before, 0), min(index + after + 1, len(self._signals))

    def _climb(self, first: int, last: int) -> Span:
        last = min(last, self._around(first, 0, _LONGEST_CLIMB_S)[1])
        height_ft = nan_to(0, self._context.rough_height_ft[first:last])
        # A hop that stays lower ends at its top, or its descent would count as height lost.
        return first, first + int(np.minimum(height_ft, _CLIMB_FT).argmax()) + 1

    def _descent(self, approach: Row) -> Span:
        index = self._signals.index
        return index(approach["descent_start_s"]), index(approach["time_s"]) + 1

    def _labelled(self, label: Label) -> Span:
        first, last = map(self._signals.index, label.span)
        to_the_end = label.end_s >= self._signals.end_s
        return first, len(self._signals) if to_the_end else max(last, first + 1)


def _on_the_ground(flight: Flight, context: Context) -> dict[str, list[Span]]:
    speed_kt = flight.signals.first_of("ground_speed_kt", "airspeed_kt")
    longest = round(_LONGEST_ROLL_S * flight.signals.rate_hz)
    takeoffs, landings, taxiing = [], [], context.on_wheels.copy()
    for first, last in runs(context.on_wheels):
        if first > 0:
            landings.append((first, first + _until_slow(speed_kt[first:last][:longest]) + 1))
        if last < len(speed_kt):
            takeoffs.append(
                (last - _until_slow(speed_kt[first:last][::-1][:longest]) - 1, last + 1)
            )
    for first, last in takeoffs + landings:
        taxiing[first:last] = False
    rejected = [
        (first, last)
        for first, last in runs(taxiing & (speed_kt > _ROLL_KT))
        if speed_kt[first:last].max() > _REJECTED_KT.get(context.category, np.inf)
        # A roll that the recording cuts, or that runs into another, was not seen to be given up.
        and 0 < first < last < len(taxiing)
        and speed_kt[first - 1] <= _ROLL_KT >= speed_kt[last]
    ]
    taxiing &= ~covered(rejected, len(taxiing))
    return {"takeoff": takeoffs, "landing": landings, "taxi": runs(taxiing), "rejected": rejected}


def _until_slow(speed_kt: Floats) -> int:
    """The first sample at taxi speed, or else the slowest, as in a touch-and-go."""
    return int(np.maximum(nan_to(np.inf, speed_kt), _ROLL_KT).argmin())


def covered(spans: Sequence[Span], count: int) -> Mask:
    mask = np.zeros(count, bool)
    for first, last in spans:
        mask[first:last] = True
    return mask
