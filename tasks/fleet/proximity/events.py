"""A flight's encounters as its rows in `events`."""

import json
import math
from collections.abc import Sequence
from datetime import UTC, datetime

import pyarrow as pa

from flightlake.labels import Label
from flightlake.lake import rows
from flightlake.lake.rows import Row
from flightlake.numerics.spans import shared_s
from flightlake.tasks.analysis.event_rows import complete_events
from flightlake.tasks.fleet.proximity.encounters import THRESHOLDS_FT
from flightlake.tasks.fleet.proximity.track import Track
from flightlake.tasks.fleet.proximity.traffic import Meeting

PROXIMITY = "proximity"


def proximity_events(
    track: Track,
    meetings: Sequence[Meeting],
    phases: Sequence[Label],
    maneuvers: Sequence[Label],
) -> pa.Table:
    flight = track.flight
    # A formation takes off and lands together, so `intended_floor_ft` does not apply.
    intended = PROXIMITY in json.loads(flight["profile"]).get("intended", ())
    events = [_event(each, track.zero_s, maneuvers) | {"alert": not intended} for each in meetings]
    flight_id, height_ft = flight["flight_id"], track.signals.first_of("height_ft")
    events = complete_events(events, flight_id, track.signals, height_ft, phases)
    zero_times = rows.zero_times(rows.from_rows("flights", [flight]))
    return rows.with_utc_time(
        "events", rows.from_rows("events", events, flight_id=flight_id), zero_times
    )


def _event(meeting: Meeting, zero_s: float, maneuvers: Sequence[Label]) -> Row:
    encounter, other = meeting.encounter, meeting.other
    # A float of seconds since 1970 is accurate only to about a microsecond.
    span = round(encounter.start_s - zero_s, 6), round(encounter.end_s - zero_s, 6)
    during = (each.label for each in maneuvers if shared_s(each.span, span))
    least_ft = math.floor(round(encounter.least_ft, 1))
    return {
        "event": PROXIMITY,
        "time_s": span[0],
        "end_s": span[1],
        "value": least_ft,
        "unit": "ft",
        "threshold": THRESHOLDS_FT[0],
        "severity": sum(encounter.least_ft < each for each in THRESHOLDS_FT),
        "other_flight_id": other["flight_id"],
        "during_maneuver": ",".join(dict.fromkeys(during)) or None,
        "summary": (
            f"Came within {least_ft} ft of {other['aircraft'] or 'another aircraft'} at "
            f"{datetime.fromtimestamp(encounter.nearest_s, UTC):%H:%M:%S} UTC: "
            f"{encounter.horizontal_ft:.0f} ft horizontally and "
            f"{encounter.vertical_ft:.0f} ft vertically."
        ),
    }
