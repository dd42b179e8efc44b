"""Sensor faults as the sentences of `flights.warnings`."""

from collections import defaultdict
from collections.abc import Iterable

from flightlake.flight import Signals
from flightlake.numerics.arrays import Mask
from flightlake.numerics.spans import runs
from flightlake.tasks.cleaning.sensors.readings import Fault

# A fault matters from the start of the take-off roll to the end of the landing roll.
_ON_RUNWAY_S = 60


def fault_warnings(faults: Iterable[Fault], signals: Signals, airborne: Mask) -> list[str]:
    """One sentence for each kind of fault in this flight. A fault on the apron gets none."""
    legs = runs(airborne)
    takeoff_s, landing_s = signals.at(legs[0][0]), signals.at(legs[-1][1] - 1)
    by_message: defaultdict[str, list[Fault]] = defaultdict(list)
    for fault in faults:
        if fault.end_s > takeoff_s - _ON_RUNWAY_S and fault.start_s < landing_s + _ON_RUNWAY_S:
            by_message[fault.message].append(fault)
    return [
        message.format(when=_when(found, takeoff_s, landing_s))
        for message, found in by_message.items()
    ]


def _when(faults: list[Fault], takeoff_s: float, landing_s: float) -> str:
    start_s, end_s = min(f.start_s for f in faults), max(f.end_s for f in faults)
    if len(faults) > 1:
        return f"{len(faults)} times between {start_s:,.0f} s and {end_s:,.0f} s"
    if start_s <= takeoff_s and end_s >= landing_s:
        return "throughout the flight"
    if end_s - start_s < 2:
        return f"at {start_s:,.0f} s"
    return f"from {start_s:,.0f} s to {end_s:,.0f} s"
