"""Which abnormal stretches raise an alert."""

from collections.abc import Sequence

import numpy as np

from flightlake import airdata
from flightlake.flight import Flight
from flightlake.labels import ABNORMAL, Label
from flightlake.lake.rows import Row
from flightlake.profile import Profile
from flightlake.spans import shared_s

# How far the dive before a figure and the recovery after it may reach.
_ENTRY_AND_RECOVERY_S = 20


def with_alerts(
    states: list[Row], maneuvers: Sequence[Label], flight: Flight, profile: Profile
) -> list[Row]:
    """Every abnormal stretch alerts, unless intended maneuvers flown high account for all of it."""
    excused = np.zeros(len(flight.signals), bool)
    for find in maneuvers:
        if find.label in profile.intended:
            first = flight.signals.index(find.start_s - _ENTRY_AND_RECOVERY_S)
            last = flight.signals.index(find.end_s + _ENTRY_AND_RECOVERY_S) + 1
            excused[first:last] |= (
                _least_height_ft(flight, first, last) >= profile.intended_floor_ft
            )

    def marked(state: Row) -> Row:
        if state["state"] != ABNORMAL:
            return state | {"alert": False}
        span = state["start_s"], state["end_s"]
        during = [each.label for each in maneuvers if shared_s(span, each.span)]
        first, last = map(flight.signals.index, span)
        intended = (
            during and set(during) <= set(profile.intended) and excused[first : last + 1].all()
        )
        return state | {
            "during_maneuver": ",".join(dict.fromkeys(during)) or None,
            "alert": not intended,
        }

    return list(map(marked, states))


def _least_height_ft(flight: Flight, first: int, last: int) -> float:
    """Above the highest airfield used, or by radio altimeter if lower. NaN if neither is known."""
    level = airdata.steadiest_altitude_ft(flight.signals)
    fields = level[np.flatnonzero(np.diff(flight.airborne))]
    above_field = level[first:last] - np.fmax.reduce(fields, initial=np.nan)
    above_ground = flight.signals.cut(first, last).first_of("radio_altitude_ft")
    return float(np.fmin.reduce(np.fmin(above_field, above_ground)))
