"""What every stage needs to know about a flight, worked out once."""

from copy import copy
from functools import cached_property

from flightlake.channels import BITS
from flightlake.flight import Flight
from flightlake.lake.rows import Row
from flightlake.numerics.arrays import Floats, Mask
from flightlake.profile import Profile
from flightlake.profile.fleet import Category
from flightlake.reference.airports.table import airports_with
from flightlake.tasks.cleaning.airfields import Airfields
from flightlake.tasks.cleaning.seconds import seconds_of
from flightlake.tasks.context.aircraft import identify_aircraft
from flightlake.tasks.context.approaches import Approach, find_approaches
from flightlake.tasks.context.height import height_ft, rough_height_ft

# Each has one value for each sample of the flight's signals.
ARRAYS = ("on_wheels", "altitude_ft", "height_ft", "rough_height_ft", "airfield_distance_nm")


class Context:
    """Each part is worked out when it is first read, since one edited rule seldom needs them all.

    `facts` is the flight's row in `flights`, as far as it is known.
    """

    def __init__(
        self, flight: Flight, facts: Row | None = None, profile: Profile | None = None
    ) -> None:
        self._flight, self._profile = flight, profile or Profile()
        self.aircraft = identify_aircraft(flight, facts or {}, self._profile)
        self.on_wheels: Mask = ~flight.airborne

    @property
    def category(self) -> Category:
        return self.aircraft.category

    @cached_property
    def altitude_ft(self) -> Floats:
        """Above sea level: free of altimeter settings, and agreeing with the runways used."""
        return self._airfields.seconds.interpolated(self._airfields.altitude_ft)

    @cached_property
    def height_ft(self) -> Floats:
        """Above the ground: 0 on the wheels, and NaN where it cannot be known."""
        return height_ft(self._airfields, self.altitude_ft, self.on_wheels)

    @cached_property
    def rough_height_ft(self) -> Floats:
        """`height_ft`, or where that is unknown, the height above the highest airfield used."""
        return rough_height_ft(self._airfields, self.altitude_ft, self.height_ft)

    @cached_property
    def airfield_distance_nm(self) -> Floats:
        """To the nearest airfield that is listed or that was used. NaN without a position."""
        return self._airfields.seconds.interpolated(self._airfields.distance_nm())

    @cached_property
    def approaches(self) -> list[Approach]:
        measured = self._flight.bridged & (BITS["altitude_ft"] | BITS["gps_altitude_ft"]) == 0
        return find_approaches(
            self._airfields, self.on_wheels, self.height_ft, measured, self.aircraft
        )

    @property
    def departure(self) -> str | None:
        """None if the airfield is not listed, or the recording starts in the air."""
        return self._airport_at(0)

    @property
    def arrival(self) -> str | None:
        return self._airport_at(-1)

    def replaced(self, **arrays: Floats | Mask) -> "Context":
        """A copy with other values for some `ARRAYS`. Its other parts do not follow from them."""
        parts = {name: getattr(self, name) for name in (*ARRAYS, "approaches")}
        other = copy(self)
        vars(other).update(parts | arrays)
        return other

    def _airport_at(self, end: int) -> str | None:
        uses = self._airfields.uses
        return uses[end].runway.airport if uses and not self._flight.airborne[end] else None

    @cached_property
    def _airfields(self) -> Airfields:
        seconds, airports = seconds_of(self._flight), airports_with(self._profile.strips)
        return Airfields(seconds, seconds.sampled(~self._flight.airborne), airports)
