"""The maneuvers of the catalogue: who flies each, and how often."""

from collections.abc import Callable
from dataclasses import dataclass

from flightlake.simulator import (
    aerobatics,
    dynamic_modes,
    flight_test,
    performance_maneuvers,
    stalls,
    syllabus,
    turning,
)
from flightlake.simulator.aircraft import Aircraft
from flightlake.simulator.pilot import Flying, Pilot


@dataclass(frozen=True)
class Figure:
    """The numbers are how many a sortie plans on average, by the kind of aircraft."""

    fly: Callable[[Pilot], Flying]
    aerobatic: float
    light: float = 0.0
    transport: float = 0.0
    suits: Callable[[Aircraft], bool] = lambda aircraft: True

    def planned(self, aircraft: Aircraft) -> float:
        if not self.suits(aircraft):
            return 0
        if aircraft.category == "transport":
            return self.transport
        return self.aerobatic if aircraft.aerobatic else self.light


FIGURES: dict[str, Figure] = {
    "steep_turn": Figure(turning.steep_turn, 0.8, 1.4, 0.08),
    "hard_turn": Figure(turning.hard_turn, 0.9, 1.5, 0.15),
    "orbit": Figure(turning.orbit, 0.8, 1.6, 0.5),
    "climbing_turn": Figure(turning.climbing_turn, 0.15, 0.5, 0.4),
    "descending_turn": Figure(turning.descending_turn, 0.25, 0.7, 0.4),
    "chandelle": Figure(performance_maneuvers.chandelle, 0.9, 1.7),
    "lazy_eight": Figure(performance_maneuvers.lazy_eight, 0.9, 1.6),
    "stall": Figure(stalls.stall, 0.7, 2.6),
    "slow_flight": Figure(stalls.slow_flight, 0.15, 0.6, suits=lambda aircraft: not aircraft.fast),
    "steep_descent": Figure(syllabus.steep_descent, 0.2, 0.5),
    "forced_landing": Figure(syllabus.forced_landing, 0, 0.3),
    "ground_reference": Figure(syllabus.ground_reference, 0, 0.55),
    "holding": Figure(syllabus.holding, 0.06, 0.2, 0.15),
    "one_engine": Figure(syllabus.one_engine, 0.5, 1.5, suits=lambda aircraft: aircraft.twin),
    "loop": Figure(aerobatics.loop, 1.8),
    "immelmann": Figure(aerobatics.immelmann, 2.0),
    "split_s": Figure(aerobatics.split_s, 2.0),
    "aileron_roll": Figure(aerobatics.aileron_roll, 2.0),
    "cloverleaf": Figure(aerobatics.cloverleaf, 0.85),
    "sine_sweep": Figure(flight_test.sine_sweep, 1.0, 1.5),
    "wind_up_turn": Figure(flight_test.wind_up_turn, 1.0, 1.5),
    "sideslip": Figure(flight_test.sideslip, 0.8, 1.0),
    "phugoid": Figure(
        dynamic_modes.phugoid, 0.15, 0.25, suits=lambda aircraft: not aircraft.augmented
    ),
    "dutch_roll": Figure(
        dynamic_modes.dutch_roll, 0.2, 0.25, suits=lambda aircraft: not aircraft.augmented
    ),
}


def repertoire(aircraft: Aircraft) -> list[str]:
    return [name for name, figure in FIGURES.items() if figure.planned(aircraft)]
