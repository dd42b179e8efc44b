"""Whether an approach kept within its limits from the gate down to the flare."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from flightlake.flight import Signals
from flightlake.lake.rows import Row
from flightlake.numerics.arrays import Floats
from flightlake.numerics.spans import runs
from flightlake.reference.envelope import SEEN_SHARE
from flightlake.tasks.cleaning.seconds import LEAST_AIRSPEED_KT
from flightlake.tasks.context.aircraft import Aircraft
from flightlake.wording import quantity

# An approach ends where the flare begins. A shorter lapse in it is a gust or a correction.
_FLARE_FT, _LAPSE_S = 50, 3
# Each limit's word in `approaches.unstable_reasons`.
_REASONS = {
    "approach_excess_speed_kt": "fast",
    "approach_slow_speed_kt": "slow",
    "approach_sink_rate_fpm": "sink_rate",
    "approach_bank_deg": "bank",
}

_LAPSE_WORDS = {
    "fast": "{} over the reference speed",
    "slow": "{} under the reference speed",
    "sink_rate": "descending at {}",
    "bank": "{} of bank",
}


@dataclass(frozen=True)
class Stability:
    # One for each limit that was passed, as an event's columns, the worst first.
    lapses: list[Row] = field(default_factory=list)
    # What could not be judged.
    lacking: list[str] = field(default_factory=list)

    @property
    def assessable(self) -> bool:
        return not self.lacking

    def columns(self) -> Row:
        """An approach that plainly passed one limit is unstable, whatever else is unknown."""
        return {
            "stable": False if self.lapses else self.assessable or None,
            "unstable_reasons": ",".join(_REASONS[x["limit_name"]] for x in self.lapses) or None,
            "not_assessed": ",".join(self.lacking) or None,
        }

    def events(self) -> list[Row]:
        """One for the approach, with the worst lapse's figures. Each further lapse is graver."""
        words = "; ".join(
            _LAPSE_WORDS[_REASONS[each["limit_name"]]].format(quantity(each["value"], each["unit"]))
            + f" (limit {quantity(each['threshold'], each['unit'])})"
            for each in self.lapses
        )
        event = {
            "event": "unstable_approach",
            "severity": min(len(self.lapses), 3),
            "summary": f"The approach was unstable: {words}.",
        }
        return [event | worst for worst in self.lapses[:1]]


def judge_stability(
    final: Signals, height_ft: Floats, aircraft: Aircraft, own_limits: Collection[str]
) -> Stability:
    """`final` ends at the touchdown or the lowest point, and `height_ft` is above the runway."""
    limits = {name: aircraft.limits[name] for name in _REASONS if name in aircraft.limits}
    if not limits or "approach_gate_ft" not in aircraft.limits:
        return Stability(lacking=["limits"])
    above_gate = np.flatnonzero(height_ft >= aircraft.limits["approach_gate_ft"])
    first = int(above_gate.max(initial=-1)) + 1
    last = first + int(np.flatnonzero(height_ft[first:] > _FLARE_FT).max(initial=-1)) + 1
    # A hop that never reaches the gate has nothing to judge, nor has a go-around above it.
    if len(above_gate) == 0 or last - first < _LAPSE_S * final.rate_hz:
        return Stability(lacking=["height" if np.isnan(height_ft[:-1]).all() else "gate"])

    judged, lapses, lacking = final.cut(first, last), [], []
    for name, values in _judged_values(judged, aircraft, own_limits).items():
        if name not in limits:
            continue
        if np.count_nonzero(np.isfinite(values)) / len(values) < SEEN_SHARE:
            lacking.append(_REASONS[name])
        # Rounded, so that float32 tips no sample over.
        beyond = (values - limits[name]).round(4) > 0
        if spans := runs(beyond, _LAPSE_S * final.rate_hz):
            start, end = spans[0][0], spans[-1][1]
            lapses.append(
                {
                    "time_s": judged.at(start),
                    "end_s": judged.at(end),
                    "value": np.nanmax(values[start:end]),
                    "threshold": limits[name],
                    "limit_name": name,
                    "unit": name.rpartition("_")[2],
                }
            )
    return Stability(sorted(lapses, key=lambda row: -row["value"] / row["threshold"]), lacking)


def _judged_values(
    judged: Signals, aircraft: Aircraft, own_limits: Collection[str]
) -> dict[str, Floats]:
    speed = judged.first_of("airspeed_kt")
    speed[speed < LEAST_AIRSPEED_KT] = np.nan
    # Where a profile sets this limit but no type, the speed at the flare stands in.
    stand_in_kt = speed[-1] if "approach_excess_speed_kt" in own_limits else np.nan
    lowest_kt, highest_kt = aircraft.reference_speed_kt or (np.nan, stand_in_kt)
    return {
        "approach_excess_speed_kt": speed - highest_kt,
        "approach_slow_speed_kt": lowest_kt - speed,
        "approach_sink_rate_fpm": -judged.first_of("vertical_speed_fpm"),
        "approach_bank_deg": np.abs(judged.first_of("roll_deg")),
    }
