"""Flying that is no figure of the catalogue, including much that comes close to one."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from flightlake.simulator.aircraft import Aircraft
from flightlake.simulator.autopilot import Demand, clip
from flightlake.simulator.figures import (
    brisk_roll_dps,
    loop_speed_kt,
    pull_through,
    raise_nose,
    roll_through,
    set_up,
)
from flightlake.simulator.pilot import Flying, Pilot, steps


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
    """A shallow or medium turn, the longer ones only where they end within about 90 s."""
    aircraft = pilot.aircraft
    bank_deg = pilot.draw(12, 28 if aircraft.category == "transport" else 32)
    speed_kt = aircraft.climb_kt if climb_fpm > 0 else _cruise_kt(pilot)
    rate_dps = 1091 * math.tan(math.radians(bank_deg)) / speed_kt
    angle_deg = pilot.draw(20, 110) if pilot.chance(0.55) else pilot.draw(110, 400)
    angle_deg = min(angle_deg, rate_dps * pilot.draw(60, 110))
    yield from pilot.turn(pilot.side() * angle_deg, bank_deg, speed_kt, climb_fpm=climb_fpm)
    yield from pilot.straight(pilot.draw(2, 10), speed_kt)


def sloping_turn(pilot: Pilot) -> Flying:
    rate_fpm = _everyday_fpm(pilot)
    yield from gentle_turn(pilot, rate_fpm if _should_climb(pilot) else -0.6 * rate_fpm)


def hard_turn(pilot: Pilot) -> Flying:
    """Banked like a steep turn, but rolled out too soon to be one."""
    aircraft = pilot.aircraft
    speed_kt = _cruise_kt(pilot)
    yield from set_up(pilot, speed_kt)
    yield from pilot.turn(
        pilot.side() * pilot.draw(60, 240),
        pilot.draw(37, 68 if aircraft.aerobatic else 54),
        speed_kt,
        climb_fpm=0 if pilot.chance(0.7) else aircraft.climb_fpm * pilot.draw(-0.8, 0.3),
        roll_rate_dps=pilot.draw(10, 35),
    )
    yield from pilot.straight(pilot.draw(2, 8), speed_kt)


def slow_flight(pilot: Pilot) -> Flying:
    aircraft = pilot.aircraft
    speed_kt = aircraft.stall_kt * pilot.draw(1.08, 1.15)
    pilot.airframe.configure(aircraft.landing_flaps, gear_down=True)
    yield from pilot.straight(pilot.draw(40, 60), speed_kt)
    yield from pilot.turn(pilot.side() * pilot.draw(30, 100), pilot.draw(10, 20), speed_kt)
    yield from pilot.straight(12, aircraft.cruise_kt)
    pilot.airframe.configure(0, gear_down=False)
    yield from pilot.straight(10, aircraft.cruise_kt)


def stall(pilot: Pilot) -> Flying:
    """Slow down with the nose rising, let it drop, and fly away. Power on or off."""
    aircraft = pilot.aircraft
    yield from set_up(pilot, 0.8 * aircraft.cruise_kt)
    heading_deg = pilot.state.heading_deg
    for _ in steps(60):
        if pilot.state.airspeed_kt < 1.25 * aircraft.stall_kt:
            break
        yield pilot.hold(pilot.bank_for(heading_deg), 0, 0, throttle=0)
    throttle = 0.0 if pilot.chance(0.6) else 0.8
    pitch_deg, wing_drop_deg = pilot.draw(12, 17) + 10 * throttle, pilot.draw(-20, 20)
    with pilot.attempting("stall"):
        for _ in steps(20):
            if math.degrees(pilot.state.alpha_rad) > 0.95 * aircraft.stall_alpha_deg:
                break
            load_g = clip(1 + 0.04 * (pitch_deg - pilot.state.pitch_deg), 0.8, 1.15)
            yield Demand(load_g, pilot.roll_to(0, 10), throttle, stall_margin=1.1)
        for _ in steps(pilot.draw(1.5, 3)):
            yield Demand(0.55, pilot.roll_to(wing_drop_deg, 15), throttle)
        for _ in steps(7):
            yield pilot.hold(0, 0, aircraft.climb_kt, throttle=1)
    yield from pilot.straight(12, aircraft.cruise_kt)


def wingover(pilot: Pilot) -> Flying:
    """Nose up, bank until it slices down through the horizon, and dive out."""
    aerobatic = pilot.aircraft.aerobatic
    load_g = pilot.draw(2, 3) if aerobatic else 1.5
    pitch_deg = pilot.draw(25, 45) if aerobatic else pilot.draw(14, 22)
    bank_deg = pilot.side() * (pilot.draw(75, 110) if aerobatic else pilot.draw(35, 55))
    rate_dps = 0.3 * brisk_roll_dps(pilot) + 5
    yield from set_up(pilot, 0.9 * loop_speed_kt(pilot))
    with pilot.attempting("wingover"):
        yield from raise_nose(pilot, pitch_deg, load_g)
        for _ in steps(25):
            if pilot.state.pitch_deg < -0.5 * pitch_deg:
                break
            yield Demand(0.6 * load_g, pilot.roll_to(bank_deg, rate_dps), pilot.throttle)
        yield from pilot.recover(load_g, rate_dps)


def aborted_figure(pilot: Pilot) -> Flying:
    """The start of a loop or of a roll, thought better of."""
    rate_dps = brisk_roll_dps(pilot)
    yield from set_up(pilot, loop_speed_kt(pilot) * pilot.draw(0.8, 0.95))
    with pilot.attempting("aborted_figure"):
        if pilot.chance(0.5):
            yield from pull_through(pilot, pilot.draw(25, 50), 3.5, pilot.state.heading_deg)
        else:
            angle_deg = pilot.side() * pilot.draw(70, 150)
            yield from raise_nose(pilot, 10, 2)
            yield from roll_through(pilot, angle_deg, rate_dps, 0.5)
        yield from pilot.recover(3, rate_dps)


@dataclass(frozen=True)
class Exercise:
    fly: Callable[[Pilot], Flying]
    weight: float  # how often it is drawn
    suits: Callable[[Aircraft], bool] = lambda aircraft: True


AIRWORK = (
    Exercise(level_leg, 3),
    Exercise(step_height, 2),
    Exercise(gentle_turn, 3),
    Exercise(sloping_turn, 2.5),
    Exercise(hard_turn, 2, lambda aircraft: aircraft.category == "trainer"),
    Exercise(slow_flight, 0.6, lambda aircraft: aircraft.stall_kt < 100),
    Exercise(stall, 1.2, lambda aircraft: aircraft.stall_kt < 100),
    Exercise(wingover, 1, lambda aircraft: aircraft.category == "trainer"),
    Exercise(aborted_figure, 1, lambda aircraft: aircraft.aerobatic),
)


def some_airwork(pilot: Pilot) -> Flying:
    exercises = [each for each in AIRWORK if each.suits(pilot.aircraft)]
    total = sum(each.weight for each in exercises)
    choice = pilot.rng.choice(len(exercises), p=[each.weight / total for each in exercises])
    yield from exercises[choice].fly(pilot)
