"""Take-offs and touchdowns."""

from flightlake.flight import Flight
from flightlake.lake.rows import Row
from flightlake.spans import runs


def find_events(flight: Flight) -> list[Row]:
    """A recording that starts or ends in the air has no event there."""
    signals = flight.signals
    speed = signals.first_of("airspeed_kt")
    return [
        {"event": event, "time_s": signals.at(index), "value": float(speed[index])}
        for leg in runs(flight.airborne)
        for event, index in zip(("takeoff", "touchdown"), leg, strict=True)
        if 0 < index < len(signals)
    ]
