"""Where one engine gives much less power than another."""

import numpy as np

from flightlake.caching import cached
from flightlake.numerics.arrays import Floats, moving_mean
from flightlake.numerics.spans import close_gaps, runs
from flightlake.reference.catalogue.situation import Seconds, Situation

_SHORTEST_S = 15
# The weaker engine's power over the stronger's: clearly out, and still at zero thrust.
_OUT, _ZERO_THRUST = 0.55, 0.75


@cached
def power_ratios(situation: Situation) -> dict[int, Floats]:
    """By engine, a row for each gauge: its power over the strongest engine's."""
    ratios: dict[int, list[Floats]] = {}
    for engines in situation.gauges.values():
        if len(engines) > 1:
            readings = np.array([moving_mean(each, 3) for each in engines.values()])
            strongest = readings.max(axis=0)
            # With all near idle, a small difference is a large ratio.
            strongest = np.where(strongest > 0.35, strongest, np.nan)
            for number, reading in zip(engines, readings, strict=True):
                ratios.setdefault(number, []).append(reading / strongest)
    return {number: np.array(rows) for number, rows in ratios.items()}


@cached
def weakest_ratio(situation: Situation) -> Floats:
    """The least of the `power_ratios` at each second, or 1 where there is none."""
    matched = np.ones((1, len(situation.airborne)))
    return np.asarray(np.fmin.reduce(np.vstack([matched, *power_ratios(situation).values()])))


def one_engine(situation: Situation) -> list[Seconds]:
    found = []
    for ratios in power_ratios(situation).values():
        # One gauge can fail by itself, so two must agree where there are several.
        out = (ratios < _OUT).sum(axis=0) >= (2 if len(ratios) > 2 else 1)
        split = close_gaps(np.fmin.reduce(ratios) < _ZERO_THRUST, 20) & situation.airborne
        found += [
            (first, last)
            for first, last in runs(split)
            if last - first >= _SHORTEST_S and out[first:last].sum() >= _SHORTEST_S / 3
        ]
    return sorted(found)


def failed_engine(situation: Situation, part: slice) -> str | None:
    """Engines are numbered from the left."""
    ratios = power_ratios(situation)
    if not ratios:
        return None
    weakest = max(ratios, key=lambda number: float(np.nansum(1 - ratios[number][:, part])))
    return "left_engine" if weakest <= max(ratios) / 2 else "right_engine"
