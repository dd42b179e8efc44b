"""The maneuvers, each defined once by what the aircraft does.

The simulator labels its sorties by these definitions, and a model's find must meet them too. So
each holds on a slow, noisy recording that is cut a little wide or narrow.
"""

from collections.abc import Callable
from dataclasses import dataclass

from flightlake.flight import Signals
from flightlake.labels import Label
from flightlake.numerics.arrays import Mask
from flightlake.numerics.oscillation import Oscillation
from flightlake.numerics.statistics import median
from flightlake.reference.catalogue import (
    aerobatics,
    descents,
    dynamic_modes,
    flight_test,
    near_stall,
    one_engine,
    patterns,
    training,
)
from flightlake.reference.catalogue.situation import Seconds, Situation
from flightlake.reference.catalogue.stretch import Stretch
from flightlake.reference.catalogue.turning import kind_of_turn, turns

__all__ = [
    "CATALOGUE",
    "FLIGHT_TESTS",
    "MODES",
    "SHAPES",
    "SUSTAINED",
    "TURNS",
    "Maneuver",
    "Situation",
    "by_rule",
    "turns",
]


@dataclass(frozen=True)
class Maneuver:
    definition: str
    # Whether a stretch has the maneuver's shape. An exercise of no set shape has only a `rule`.
    test: Callable[[Stretch], bool] | None = None
    # Positive to the right.
    side: Callable[[Stretch], float] | None = None
    # A turn runs from wings level to wings level.
    turn: bool = False
    # Where it lies in a flight, found with no model. Each stretch must still pass the `test`.
    rule: Callable[[Situation], list[Seconds]] | None = None
    # Seconds of which it must hold at least one. The models search only flights that have some.
    possible: Callable[[Situation], Mask] = lambda situation: situation.observed
    variant: Callable[[Situation, slice], str | None] | None = None
    # For a dynamic mode: its period and damping.
    oscillation: Callable[[Stretch], Oscillation | None] | None = None

    def flown(self, signals: Signals) -> bool:
        """Whether this stretch, from end to end, has the maneuver's shape."""
        return self.test is not None and len(signals) > 2 and self.test(Stretch(signals))

    def fitted(self, signals: Signals) -> Oscillation | None:
        """The damped sine wave that best fits this stretch, if the maneuver is a dynamic mode."""
        return self.oscillation(Stretch(signals)) if self.oscillation else None

    def direction(self, signals: Signals) -> str | None:
        if self.side is None:
            return None
        return "right" if self.side(Stretch(signals)) > 0 else "left"


def _turned(stretch: Stretch) -> float:
    return stretch.turned


def _rolled(stretch: Stretch) -> float:
    return stretch.rolled


def _first_turned(stretch: Stretch) -> float:
    return float(stretch.heading[len(stretch.heading) // 2] - stretch.heading[0])


def _low_wing(stretch: Stretch) -> float:
    return median(stretch.roll)


def _turn(name: str, definition: str) -> Maneuver:
    return Maneuver(definition, lambda stretch: kind_of_turn(stretch) == name, _turned, turn=True)


_TURNS = {
    "steep_turn": "270° or more, or most of a full circle, turned while bank is 35° or more;"
    " level within 500 ft a circle",
    "hard_turn": "60° to 270° turned while bank is 35° or more",
    "orbit": "A full circle (330° or more) at under 35° of bank, level within 200 ft/min",
    "climbing_turn": "Any other turn of 150° or more, climbing 200 ft/min or more",
    "descending_turn": "Any other turn of 150° or more, descending 200 ft/min or more",
}

CATALOGUE = {
    **{name: _turn(name, definition) for name, definition in _TURNS.items()},
    "chandelle": Maneuver(
        "A climbing turn of about 180° in which the nose rises to 11° or more"
        " and the speed falls by 13% or more",
        training.chandelle,
        _turned,
        rule=patterns.chandelle_candidates,
        possible=training.nose_high_in_a_turn,
    ),
    "lazy_eight": Maneuver(
        "Two opposite turns of about 180°, up to a minute apart, in each of which the nose rises,"
        " then falls 10° or more to below the horizon, and the speed falls by 15% or more",
        training.lazy_eight,
        _first_turned,
        rule=patterns.lazy_eights,
        possible=lambda situation: situation.aloft,
    ),
    "stall": Maneuver(
        "Within 1.2 times the stalling speed for the load, the nose falls 5° or more in 3 s"
        " and speed returns; from 12 s before the break to the recovery",
        training.stall,
        rule=near_stall.stalls,
        possible=near_stall.near_the_stall,
        variant=near_stall.kind_of_stall,
    ),
    "slow_flight": Maneuver(
        "20 s or more level under power below 1.3 times the stalling speed, away from the circuit,"
        " with any gentle turns, climbs and descents at that speed",
        rule=near_stall.slow_flight,
    ),
    "steep_descent": Maneuver(
        "700 ft or more lost with the power off, at 1 in 10 or steeper,"
        " mostly at 25° of bank or more",
        side=_low_wing,
        rule=descents.steep_descents,
        variant=descents.kind_of_steep_descent,
    ),
    "forced_landing": Maneuver(
        "A glide of 30 s or more, away from the circuit, to under 850 ft, and then a climb",
        rule=descents.forced_landings,
    ),
    "ground_reference": Maneuver(
        "A circle, or half circles to alternate sides, 400 to 1,300 ft up"
        " and away from the circuit",
        rule=patterns.ground_reference,
        variant=patterns.kind_of_ground_reference,
    ),
    "holding": Maneuver(
        "A racetrack with its entry: three or more gentle half circles, with straight legs"
        " between those to one side",
        side=_turned,
        rule=patterns.holds,
    ),
    "one_engine": Maneuver(
        "15 s or more with one engine at idle, at zero thrust or stopped;"
        " other maneuvers may lie inside it",
        rule=one_engine.one_engine,
        variant=one_engine.failed_engine,
    ),
    "loop": Maneuver(
        "A full circle in pitch, through both verticals, ending within 45° of the entry heading",
        aerobatics.loop,
        possible=aerobatics.inverted,
    ),
    "immelmann": Maneuver(
        "A half loop up, then a half roll to upright",
        aerobatics.immelmann,
        _rolled,
        possible=aerobatics.inverted,
    ),
    "split_s": Maneuver(
        "A half roll to inverted, then a half loop down",
        aerobatics.split_s,
        _rolled,
        possible=aerobatics.inverted,
    ),
    "aileron_roll": Maneuver(
        "A full roll with the nose within 45° of the horizon",
        aerobatics.aileron_roll,
        _rolled,
        rule=aerobatics.roll_candidates,
        possible=aerobatics.inverted,
    ),
    "cloverleaf": Maneuver(
        "One leaf: a loop with a quarter roll in it, ending about 90° off the entry heading",
        aerobatics.cloverleaf,
        _rolled,
        possible=aerobatics.inverted,
    ),
    "sine_sweep": Maneuver(
        "14 s or more of regular swings in pitch, roll or yaw at about 0.3 to 0.4 Hz,"
        " away from the circuit",
        flight_test.sine_sweep,
        possible=flight_test.swinging,
    ),
    "wind_up_turn": Maneuver(
        "A descending turn at a nearly constant speed, whose load builds steadily"
        " for 7 s or more to 1.8 g or more",
        flight_test.wind_up_turn,
        _turned,
        possible=flight_test.loaded,
    ),
    "sideslip": Maneuver(
        "5 s or more on a steady heading with a wing low and 0.06 g or more sideways,"
        " above 1,200 ft and away from the circuit",
        flight_test.sideslip,
        _low_wing,
        possible=flight_test.slipping,
    ),
    "phugoid": Maneuver(
        "Two cycles or more of free, slow swings in which speed is traded for height,"
        " by 3.5% of the speed or more, with the wings about level",
        dynamic_modes.phugoid,
        oscillation=dynamic_modes.phugoid_fit,
    ),
    "dutch_roll": Maneuver(
        "A rudder input, then free swings in yaw and roll that start at 2.5°/s of yaw or more"
        " and die away",
        dynamic_modes.dutch_roll,
        oscillation=dynamic_modes.dutch_roll_fit,
    ),
}
# These are found by fitting a damped sine wave, so no network learns them.
MODES = tuple(name for name, each in CATALOGUE.items() if each.oscillation)
TURNS = tuple(_TURNS)
FLIGHT_TESTS = ("sine_sweep", "wind_up_turn", "sideslip", *MODES)
# Exercises that last as long as the pilot likes, and figures whose shape UADTW and SDNN learn.
SUSTAINED = tuple(name for name, each in CATALOGUE.items() if each.test is None)
SHAPES = tuple(name for name in CATALOGUE if name not in (*SUSTAINED, *MODES))


def by_rule(name: str, situation: Situation) -> list[Label]:
    """The stretches that a maneuver's rule proposes, if it has one."""
    rule = CATALOGUE[name].rule
    return [Label(*situation.span(each), name) for each in (rule(situation) if rule else ())]
