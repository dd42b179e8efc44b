"""Where one flight ends and the next begins."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from flightlake.channels import core_of
from flightlake.flight import Signals
from flightlake.formats.recording import GROUND_STOP_S, Series
from flightlake.numerics.arrays import Ints, Mask
from flightlake.numerics.spans import runs
from flightlake.tasks.cleaning.grid import check_grid, group_by_clock
from flightlake.tasks.cleaning.seconds import Seconds

GROUND_GAP_S = 5 * 60
# Past this, two stretches in the air are two clips, and not one flight with a hole in it.
AIRBORNE_GAP_S = 60 * 60


@dataclass(frozen=True)
class Stretch:
    signals: Signals
    airborne: Mask
    bridged: Ints
    # Kept for later use, until the stretch is cut or joined.
    seconds: Seconds | None = None

    def cut(self, first: int, last: int) -> "Stretch":
        part = slice(first, last)
        return Stretch(self.signals.cut(first, last), self.airborne[part], self.bridged[part])


def at_gaps(series: Mapping[str, Series]) -> list[dict[str, Series]]:
    """The recording's unbroken stretches. No grid is ever laid across a long gap."""
    spans: list[tuple[float, float]] = []
    for stamps, _ in group_by_clock(core_of(series)):
        breaks = np.flatnonzero(np.diff(stamps) >= GROUND_GAP_S)
        spans += zip(stamps[np.append(0, breaks + 1)], stamps[np.append(breaks, -1)], strict=True)
    starts, reached = [], -np.inf
    for start, end in sorted(spans):
        if start - reached >= GROUND_GAP_S:
            starts.append(start)
        reached = max(reached, end)

    if len(starts) == 1 and all(stamps[0] >= starts[0] for stamps, _ in series.values()):
        return [dict(series)]

    pieces: list[dict[str, Series]] = [{} for _ in starts]
    for name, (stamps, values) in series.items():
        edges = np.searchsorted(stamps, [*starts, np.inf])
        for piece, (first, last) in zip(pieces, pairwise(edges), strict=True):
            if last > first:
                piece[name] = stamps[first:last], values[first:last]
    return pieces


def into_flights(stretches: list[Stretch]) -> list[Stretch]:
    """One stretch a flight, each from taxi to taxi. Time spent only on the ground is left out."""
    joined: list[Stretch] = []
    for stretch in stretches:
        if joined and _continues(joined[-1], stretch):
            joined[-1] = _join(joined[-1], stretch)
        else:
            joined.append(stretch)
    return [flight for stretch in joined for flight in _at_long_stops(stretch)]


def _continues(before: Stretch, after: Stretch) -> bool:
    gap_s = after.signals.start_s - before.signals.end_s
    return bool(before.airborne[-1] and after.airborne[0] and gap_s < AIRBORNE_GAP_S)


def _join(before: Stretch, after: Stretch) -> Stretch:
    a, b = before.signals, after.signals
    gap = round((b.start_s - a.end_s) * a.rate_hz) - 1
    recorded = len(b) + int(np.isfinite(a.first_of(*a.channels)).sum())
    check_grid(len(a) + gap + len(b), recorded, a.rate_hz)
    channels = {
        name: np.concatenate([a.first_of(name), np.full(gap, np.nan), b.first_of(name)])
        for name in a.channels | b.channels
    }
    return Stretch(
        Signals(a.rate_hz, a.start_s, channels),
        np.concatenate([before.airborne, np.ones(gap, bool), after.airborne]),
        np.concatenate([before.bridged, np.zeros(gap, np.int64), after.bridged]),
    )


def _at_long_stops(stretch: Stretch) -> list[Stretch]:
    legs = runs(stretch.airborne)
    if not legs:
        return []
    cuts = [
        (landed + left) // 2
        for (_, landed), (left, _) in pairwise(legs)
        if left - landed >= GROUND_STOP_S * stretch.signals.rate_hz
    ]
    if not cuts:
        return [stretch]
    return [stretch.cut(first, last) for first, last in pairwise([0, *cuts, len(stretch.signals)])]
