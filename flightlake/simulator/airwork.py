"""Ordinary flying between the catalogue's figures, including much that resembles one."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from flightlake.simulator import aerobatics, performance_maneuvers
from flightlake.simulator.aircraft import Aircraft
from flightlake.simulator.pilot import TURN_RATE_FACTOR, Flying, Pilot


def _cruise_kt(pilot: Pilot) -> float:
    return pilot.aircraft.cruise_kt * pilot.draw(0.88, 1.08)


def _should_climb(pilot: Pilot) -> bool:
    return pilot.height_ft < pilot.aircraft.work_height_ft * pilot.draw(1.0, 1.8)


def _everyday_fpm(pilot: Pilot) -> float:
    return pilot.aircraft.climb_fpm * pilot.draw(0.35, 0.9)


def level_leg(pilot: Pilot) -> Flying:
    yield from pilot.straight(pilot.draw(15, 60), _cruise_kt(pilot))


def step_height(pilot: Pilot) -> Flying:
    rate_fpm = _everyday_fpm(pilot)
    change_ft = rate_fpm * pilot.draw(0.4, 1.0)
    if _should_climb(pilot):
        yield from pilot.change_height(
            pilot.height_ft + change_ft, rate_fpm, pilot.aircraft.climb_kt
        )
    else:
        yield from pilot.change_height(pilot.height_ft - change_ft, rate_fpm, _cruise_kt(pilot))
    yield from pilot.straight(pilot.draw(3, 12), pilot.aircraft.cruise_kt)


def gentle_turn(pilot: Pilot, climb_fpm: float = 0.0) -> Flying:
    """A shallow or medium turn, cut short if it would last more than 40 to 80 s."""
    aircraft = pilot.aircraft
    bank_deg = pilot.draw(12, 28 if aircraft.category == "transport" else 32)
    speed_kt = aircraft.climb_kt if climb_fpm > 0 else _cruise_kt(pilot)
    rate_dps = TURN_RATE_FACTOR * math.tan(math.radians(bank_deg)) / speed_kt
    angle_deg = pilot.draw(20, 110) if pilot.chance(0.55) else pilot.draw(110, 300)
    angle_deg = min(angle_deg, rate_dps * pilot.draw(40, 80))
    yield from pilot.turn(pilot.side() * angle_deg, bank_deg, speed_kt, climb_fpm=climb_fpm)
    yield from pilot.straight(pilot.draw(2, 10), speed_kt)


def sloping_turn(pilot: Pilot) -> Flying:
    rate_fpm = _everyday_fpm(pilot)
    yield from gentle_turn(pilot, rate_fpm if _should_climb(pilot) else -0.6 * rate_fpm)


def hurried_descent(pilot: Pilot) -> Flying:
    """Throttle closed and nose well down, as when a pilot is high and in a hurry."""
    aircraft = pilot.aircraft
    rate_fpm = aircraft.climb_fpm * (
        pilot.draw(1.5, 3) if aircraft.piston else pilot.draw(1.1, 1.6)
    )
    height_ft = max(pilot.height_ft - rate_fpm * pilot.draw(0.4, 0.7), 0.6 * pilot.height_ft)
    yield from pilot.change_height(height_ft, rate_fpm, 1.1 * aircraft.cruise_kt)
    yield from pilot.straight(pilot.draw(5, 12), aircraft.cruise_kt)


def light_chop(pilot: Pilot) -> Flying:
    """Air that is rough, and just short of counting as turbulence."""
    pilot.weather.turbulence_g = pilot.draw(0.08, 0.115)
    yield from level_leg(pilot)
    yield from gentle_turn(pilot) if pilot.chance(0.4) else step_height(pilot)
    pilot.weather.turbulence_g = 0


def clearing_turns(pilot: Pilot) -> Flying:
    """Each turn reverses straight into the next, as a pilot looks around before an exercise."""
    side, speed_kt = pilot.side(), _cruise_kt(pilot)
    angle_deg = pilot.draw(30, 100) if pilot.chance(0.6) else 180
    for last in (False, True):
        yield from pilot.turn(side * angle_deg, pilot.draw(18, 32), speed_kt, roll_out=last)
        side = -side


@dataclass(frozen=True)
class Exercise:
    fly: Callable[[Pilot], Flying]
    weight: float  # how often it is drawn
    suits: Callable[[Aircraft], bool] = lambda aircraft: True


def _is_trainer(aircraft: Aircraft) -> bool:
    return aircraft.category == "trainer"


AIRWORK = (
    Exercise(level_leg, 3),
    Exercise(step_height, 2),
    Exercise(gentle_turn, 3),
    Exercise(sloping_turn, 2.5),
    Exercise(hurried_descent, 1),
    Exercise(light_chop, 1.5),
    Exercise(clearing_turns, 2, lambda aircraft: not aircraft.fast),
    Exercise(performance_maneuvers.wingover, 0.7, _is_trainer),
    Exercise(performance_maneuvers.half_lazy_eight, 0.5, _is_trainer),
    Exercise(performance_maneuvers.aborted_chandelle, 0.6, _is_trainer),
    Exercise(aerobatics.aborted_aerobatics, 2, lambda aircraft: aircraft.aerobatic),
)


def some_airwork(pilot: Pilot) -> Flying:
    exercises = [each for each in AIRWORK if each.suits(pilot.aircraft)]
    total = sum(each.weight for each in exercises)
    choice = pilot.rng.choice(len(exercises), p=[each.weight / total for each in exercises])
    yield from exercises[choice].fly(pilot)
