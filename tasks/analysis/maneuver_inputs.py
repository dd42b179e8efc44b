"""One flight in the forms that the maneuvers' rules and networks read."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

from flightlake.flight import Flight, Signals
from flightlake.labels import Label
from flightlake.models.maneuvers.detection import spans_of
from flightlake.models.maneuvers.motion import NEEDS, Motion, circumstance_series
from flightlake.reference import catalogue
from flightlake.reference.catalogue import Situation
from flightlake.reference.catalogue.one_engine import weakest_ratio
from flightlake.tasks.context import Context


def can_find_maneuvers(signals: Signals) -> bool:
    return all(name in signals for name in NEEDS)


@dataclass(frozen=True)
class ManeuverInputs:
    flight: Flight
    smooth: Signals
    situation: Situation

    @classmethod
    def of(cls, flight: Flight, context: Context, smooth: Signals) -> "ManeuverInputs":
        situation = Situation(
            flight.signals,
            flight.airborne,
            context.rough_height_ft,
            context.airfield_distance_nm,
            [each.time_s for each in context.approaches if each.outcome == "go_around"],
            context.aircraft.stall_speed_kt,
        )
        return cls(flight, smooth, situation)

    @cached_property
    def motion(self) -> Motion:
        situation = self.situation
        circumstances = circumstance_series(
            situation.height_ft,
            situation.power,
            weakest_ratio(situation),
            situation.over_stall,
            situation.in_circuit,
        )
        return Motion.of(self.smooth, self.flight.airborne, circumstances)

    @cached_property
    def turns(self) -> list[Label]:
        """Those flown in the air, in order. No two overlap."""
        turns = catalogue.turns(self.flight.signals)
        return list(compress(turns, self.motion.usable(spans_of(turns)))) if turns else []
