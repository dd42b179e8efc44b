"""What every stage needs to know about a flight, worked out once."""

from dataclasses import dataclass

from flightlake.channels import BITS
from flightlake.flight import Flight
from flightlake.lake.rows import Row
from flightlake.numerics.arrays import Floats, Mask
from flightlake.profile.analysis import AnalysisSettings
from flightlake.profile.fleet import Category
from flightlake.reference.airports.strips import Strip
from flightlake.reference.airports.table import airports_with
from flightlake.tasks.cleaning.airfields import Airfields
from flightlake.tasks.cleaning.seconds import seconds_of
from flightlake.tasks.context.aircraft import Aircraft, identify_aircraft
from flightlake.tasks.context.approaches import Approach, find_approaches
from flightlake.tasks.context.height import height_ft, rough_height_ft


@dataclass(frozen=True)
class Context:
    """Each array has one value for each sample of the flight's signals."""

    aircraft: Aircraft
    on_wheels: Mask
    # Above sea level: free of altimeter settings, and agreeing with the listed runways used.
    altitude_ft: Floats
    # Above the ground: 0 on the wheels, and NaN where it cannot be known.
    height_ft: Floats
    # `height_ft`, or where that is unknown, the height above the highest airfield used.
    rough_height_ft: Floats
    # To the nearest airfield that is listed or that the flight used. NaN without a position.
    airfield_distance_nm: Floats
    approaches: list[Approach]
    # None if the airfield is not listed, or the recording starts or ends in the air.
    departure: str | None
    arrival: str | None

    @property
    def category(self) -> Category:
        return self.aircraft.category


def find_context(
    flight: Flight,
    facts: Row | None = None,
    profile: AnalysisSettings | None = None,
    strips: tuple[Strip, ...] = (),
) -> Context:
    """`facts` is the flight's row in `flights`, as far as it is known."""
    aircraft = identify_aircraft(flight, facts or {}, profile or AnalysisSettings())
    seconds, on_wheels = seconds_of(flight), ~flight.airborne
    airfields = Airfields(seconds, seconds.sampled(on_wheels), airports_with(strips))
    altitude = seconds.interpolated(airfields.altitude_ft)
    height = height_ft(airfields, altitude, on_wheels)
    uses = airfields.uses
    measured = flight.bridged & (BITS["altitude_ft"] | BITS["gps_altitude_ft"]) == 0
    return Context(
        aircraft=aircraft,
        on_wheels=on_wheels,
        altitude_ft=altitude,
        height_ft=height,
        rough_height_ft=rough_height_ft(airfields, altitude, height),
        airfield_distance_nm=seconds.interpolated(airfields.distance_nm()),
        approaches=find_approaches(airfields, on_wheels, height, measured, aircraft),
        departure=uses[0].runway.airport if uses and on_wheels[0] else None,
        arrival=uses[-1].runway.airport if uses and on_wheels[-1] else None,
    )
