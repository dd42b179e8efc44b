"""The five turns, flown on purpose. They are labelled by their definitions, not from attempts."""

import math

from flightlake.simulator.autopilot import clip
from flightlake.simulator.handling import set_up
from flightlake.simulator.pilot import TURN_RATE_FACTOR, Flying, Pilot, steps


def _gentle_bank_deg(pilot: Pilot, angle_deg: float, speed_kt: float) -> float:
    """A shallow or medium bank, steep enough to end the turn in about two minutes."""
    least_deg = math.degrees(math.atan(angle_deg / 120 * speed_kt / TURN_RATE_FACTOR))
    return pilot.draw(clip(least_deg, 13, 25), 28 if pilot.aircraft.category == "transport" else 30)


def steep_turn(pilot: Pilot) -> Flying:
    aircraft = pilot.aircraft
    speed_kt = aircraft.cruise_kt * pilot.draw(0.88, 1.05)
    steepest_deg = 65 if aircraft.aerobatic else 58 if aircraft.piston else 55
    rate_dps = min(pilot.draw(8, 30), 0.6 * aircraft.roll_rate_dps)
    nimble = not aircraft.fast
    bank_deg = pilot.draw(41 if nimble else steepest_deg - 15, steepest_deg)
    side, reverse = pilot.side(), pilot.chance(0.5 if nimble else 0.1)
    yield from set_up(pilot, None if aircraft.aerobatic else speed_kt)
    for last in (False, True) if reverse else (True,):
        circles = 2 if nimble and pilot.chance(0.12) else 1
        angle_deg = side * (360 * circles + pilot.draw(-15, 20))
        yield from pilot.turn(angle_deg, bank_deg, speed_kt, roll_rate_dps=rate_dps, roll_out=last)
        side, bank_deg = -side, max(bank_deg + pilot.draw(-3, 3), 41)
    yield from pilot.straight(4, speed_kt)  # or its bank would run on into the next turn


def hard_turn(pilot: Pilot) -> Flying:
    """Banked like a steep turn, but rolled out too soon to be one."""
    aircraft = pilot.aircraft
    yield from set_up(pilot, None)
    yield from pilot.turn(
        pilot.side() * pilot.draw(95, 245),
        pilot.draw(41, 68 if aircraft.aerobatic else 54 if aircraft.piston else 46),
        aircraft.cruise_kt * pilot.draw(0.85, 1.05),
        climb_fpm=0 if pilot.chance(0.65) else aircraft.climb_fpm * pilot.draw(-0.8, 0.3),
        roll_rate_dps=min(pilot.draw(10, 35), 0.5 * aircraft.roll_rate_dps),
    )


def orbit(pilot: Pilot) -> Flying:
    aircraft = pilot.aircraft
    speed_kt = aircraft.cruise_kt * pilot.draw(0.72 if aircraft.aerobatic else 0.85, 1.0)
    angle_deg = 720 if aircraft.piston and pilot.chance(0.12) else pilot.draw(352, 420)
    yield from set_up(pilot, None)
    yield from pilot.turn(
        pilot.side() * angle_deg, _gentle_bank_deg(pilot, 360, speed_kt), speed_kt
    )


def climbing_turn(pilot: Pilot) -> Flying:
    aircraft = pilot.aircraft
    share = pilot.draw(0.55, 1.0) if aircraft.piston else pilot.draw(0.2, 0.8)
    yield from _sloping_turn(pilot, share * aircraft.climb_fpm, aircraft.climb_kt)


def descending_turn(pilot: Pilot) -> Flying:
    """From a cruise descent or a glide to a fast descent at a medium bank."""
    aircraft = pilot.aircraft
    yield from set_up(pilot, None, extra_height_ft=600)
    if aircraft.piston and pilot.chance(0.25):
        sink_fpm, speed_kt = pilot.draw(1200, 2600), aircraft.cruise_kt * pilot.draw(1.05, 1.25)
    else:
        sink_fpm = pilot.draw(380, aircraft.climb_fpm * (1.1 if aircraft.piston else 0.7))
        speed_kt = aircraft.cruise_kt * pilot.draw(0.72 if aircraft.piston else 0.82, 1.05)
    yield from _sloping_turn(pilot, -sink_fpm, speed_kt)


def _sloping_turn(pilot: Pilot, climb_fpm: float, speed_kt: float) -> Flying:
    longer = not pilot.aircraft.fast and pilot.chance(0.35)
    angle_deg = pilot.draw(230, 400) if longer else pilot.draw(170, 230)
    bank_deg = _gentle_bank_deg(pilot, 1.5 * angle_deg, speed_kt)
    minutes = (
        angle_deg * speed_kt / (TURN_RATE_FACTOR * math.tan(math.radians(bank_deg))) + 20
    ) / 60
    climb_fpm = max(climb_fpm, -0.55 * pilot.height_ft / minutes)
    # The climb or descent often begins before the turn does, and outlasts it.
    for _ in steps(pilot.draw(-8, 12)):
        yield pilot.hold(0, climb_fpm, speed_kt)
    yield from pilot.turn(pilot.side() * angle_deg, bank_deg, speed_kt, climb_fpm=climb_fpm)
    for _ in steps(pilot.draw(-8, 8)):
        yield pilot.hold(0, climb_fpm, speed_kt)
