"""The stretches of a flight that a rule's `during` can name."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from flightlake.flight import Flight, Signals
from flightlake.labels import Label
from flightlake.numerics.arrays import Floats, Mask
from flightlake.numerics.spans import runs
from flightlake.reference.envelope import AFTER_TOUCHDOWN_S, BEFORE_TOUCHDOWN_S
from flightlake.tasks.context import Context

# The first sample, and one past the last.
Span = tuple[int, int]
# A roll begins or ends at this speed, and lasts no longer than this.
_ROLL_KT, _LONGEST_ROLL_S = 15, 120
# Faster than this on the ground, with no flight before or after, is a take-off that was given up.
_REJECTED_KT = {"transport": 60, "trainer": 35}
_CLIMB_FT, _LONGEST_CLIMB_S, _GO_AROUND_S = 500, 120, 30


def find_stretches(
    flight: Flight, context: Context, labels: Sequence[Label]
) -> dict[str, list[Span]]:
    """By name. `labels` are the phases and maneuvers; a stretch of the same name wins over them."""
    signals, count = flight.signals, len(flight.signals)

    def around(index: int, before_s: float, after_s: float) -> Span:
        first = index - round(before_s * signals.rate_hz)
        return max(first, 0), min(index + round(after_s * signals.rate_hz) + 1, count)

    def climb(first: int, last: int) -> Span:
        last = min(last, around(first, 0, _LONGEST_CLIMB_S)[1])
        height_ft = np.nan_to_num(context.rough_height_ft[first:last])
        # A hop that stays lower ends at its top, or its descent would count as height lost.
        return first, first + int(np.minimum(height_ft, _CLIMB_FT).argmax()) + 1

    legs = runs(flight.airborne)
    approaches = [
        (each, (signals.index(each.start_s), signals.index(each.time_s) + 1))
        for each in context.approaches
    ]
    return {
        **_of_labels(signals, labels),
        **_on_the_ground(flight, context),
        "flight": [(0, count)],
        "airborne": legs,
        "liftoff": [around(first, 4, 2) for first, _ in legs if first],
        "initial_climb": [climb(*leg) for leg in legs if leg[0]],
        "approach": [span for _, span in approaches],
        "final": [span for each, span in approaches if each.landed],
        "touchdown": [
            around(last, BEFORE_TOUCHDOWN_S, AFTER_TOUCHDOWN_S) for _, last in legs if last < count
        ],
        "go_around": [
            around(span[1] - 1, 0, _GO_AROUND_S)
            for each, span in approaches
            if each.outcome == "go_around"
        ],
    }


def _of_labels(signals: Signals, labels: Sequence[Label]) -> dict[str, list[Span]]:
    times_s = np.reshape([each.span for each in labels], (-1, 2))
    nearest = np.rint((times_s - signals.start_s) * signals.rate_hz).astype(int)
    firsts, lasts = nearest.clip(0, len(signals) - 1).T
    lasts = np.where(times_s[:, 1] >= signals.end_s, len(signals), np.maximum(lasts, firsts + 1))
    found = defaultdict(list)
    for each, first, last in zip(labels, firsts.tolist(), lasts.tolist(), strict=True):
        found[each.label].append((first, last))
    return found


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
    return int(np.maximum(np.nan_to_num(speed_kt, nan=np.inf), _ROLL_KT).argmin())


def covered(spans: Sequence[Span], count: int) -> Mask:
    mask = np.zeros(count, bool)
    for first, last in spans:
        mask[first:last] = True
    return mask
