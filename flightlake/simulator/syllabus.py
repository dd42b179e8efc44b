"""The long exercises. They are labelled wherever their rules are met, not from attempts."""

import math

from flightlake.numerics.air_data import FPS_PER_KT, GRAVITY_FPS2
from flightlake.simulator.autopilot import clip
from flightlake.simulator.handling import set_up
from flightlake.simulator.pilot import Flying, Pilot, steps

_STANDARD_RATE_DPS = 3


def _glide(pilot: Pilot, bank_deg: float, speed_kt: float) -> Flying:
    """One step at idle, with the speed held by the nose."""
    state = pilot.state
    fast_g = (state.airspeed_kt - speed_kt) * FPS_PER_KT / GRAVITY_FPS2 / 8
    path = clip(pilot.surplus_g + fast_g, -0.33, 0.03)
    yield pilot.hold(bank_deg, 60 * path * state.true_airspeed_fps, speed_kt, throttle=0.0)


def _climb_to(pilot: Pilot, height_ft: float) -> Flying:
    if pilot.height_ft < height_ft:
        yield from pilot.change_height(height_ft, pilot.aircraft.climb_fpm, pilot.aircraft.climb_kt)


def steep_descent(pilot: Pilot) -> Flying:
    """An emergency descent, or a steep spiral at gliding speed. A forced landing often follows."""
    aircraft = pilot.aircraft
    spiral = aircraft.piston and pilot.chance(0.3)
    lose_ft = pilot.draw(1000, 1600) * (1 if aircraft.piston else 2.5)
    yield from _climb_to(pilot, aircraft.work_height_ft + lose_ft)
    speed_kt = 1.1 * aircraft.climb_kt if spiral else aircraft.cruise_kt * pilot.draw(1.1, 1.25)
    bank_deg = pilot.side() * (pilot.draw(42, 52) if spiral else pilot.draw(32, 45))
    floor_ft = pilot.height_ft - lose_ft
    for _ in steps(180):
        if pilot.height_ft < floor_ft:
            break
        yield from _glide(pilot, bank_deg, speed_kt)
    if aircraft.piston and pilot.chance(0.5):
        yield from _glide_to_a_field(pilot)
    else:
        yield from pilot.recover(1.6, 15)
        yield from pilot.straight(pilot.draw(5, 12), aircraft.cruise_kt)


def forced_landing(pilot: Pilot) -> Flying:
    yield from _climb_to(pilot, pilot.draw(1700, 2500))
    yield from _glide_to_a_field(pilot)


def _glide_to_a_field(pilot: Pilot) -> Flying:
    aircraft = pilot.aircraft
    speed_kt, low_ft = aircraft.stall_kt * pilot.draw(1.42, 1.7), pilot.draw(450, 750)
    while pilot.height_ft > low_ft:
        turning = pilot.chance(0.5)
        bank_deg = pilot.side() * pilot.draw(10, 28) if turning else 0
        for _ in steps(pilot.draw(8, 20) if turning else pilot.draw(10, 35)):
            if pilot.height_ft <= low_ft:
                break
            yield from _glide(pilot, bank_deg, speed_kt + 4 * pilot.pitch_wander)
    for _ in steps(8):
        yield pilot.hold(0, 0.5 * aircraft.climb_fpm, aircraft.climb_kt, throttle=1.0)
    yield from _climb_to(pilot, 0.9 * aircraft.work_height_ft)


def ground_reference(pilot: Pilot) -> Flying:
    aircraft = pilot.aircraft
    speed_kt, height_ft = aircraft.cruise_kt * pilot.draw(0.88, 1.0), pilot.draw(700, 1050)
    yield from pilot.change_height(height_ft, aircraft.climb_fpm, speed_kt)
    yield from pilot.straight(pilot.draw(10, 25), speed_kt)
    side, bank_deg = pilot.side(), pilot.draw(18, 32)
    match pilot.rng.integers(3):
        case 0:  # Turns around a point.
            angles_deg, between_s = [pilot.draw(370, 730)], 0.0
        case 1:  # S-turns.
            angles_deg, between_s = [180.0] * int(pilot.rng.integers(2, 5)), pilot.draw(0, 4)
        case _:  # Eights on pylons.
            angles_deg, between_s = [270.0] * pilot.rng.choice([2, 2, 4]), pilot.draw(5, 20)
    for angle_deg in angles_deg:
        yield from _turn_over_the_ground(pilot, side * angle_deg, bank_deg, speed_kt, height_ft)
        for _ in steps(between_s):
            yield pilot.hold(0, 0, speed_kt)
        side = -side
    yield from pilot.straight(pilot.draw(8, 15), speed_kt)
    yield from _climb_to(pilot, 0.9 * aircraft.work_height_ft)


def _turn_over_the_ground(
    pilot: Pilot, angle_deg: float, bank_deg: float, speed_kt: float, height_ft: float
) -> Flying:
    """At a constant radius, so the bank is steepest downwind. A student is always correcting it."""
    side, goal_deg = math.copysign(1, angle_deg), pilot.turned_deg + angle_deg
    for _ in steps(300):
        if side * (goal_deg - pilot.turned_deg) < 10:
            return
        wind = (pilot.state.ground_speed_fps / pilot.state.true_airspeed_fps) ** 2
        bank = clip(bank_deg * wind + 4 * pilot.pitch_wander, 5, 38)
        yield pilot.hold(side * bank, 0.5 * pilot.climb_to_fpm(height_ft, 600), speed_kt)


def holding(pilot: Pilot) -> Flying:
    """A direct or teardrop entry, then racetracks at standard rate or 25° of bank."""
    aircraft = pilot.aircraft
    speed_kt, side = aircraft.cruise_kt * pilot.draw(0.8, 0.95), 1 if pilot.chance(0.75) else -1
    rate_rps = math.radians(_STANDARD_RATE_DPS)
    bank_deg = min(math.degrees(math.atan(rate_rps * speed_kt * FPS_PER_KT / GRAVITY_FPS2)), 25)
    yield from _climb_to(pilot, aircraft.work_height_ft)
    yield from pilot.straight(pilot.draw(10, 20), speed_kt)
    leg_s, drift_deg = pilot.draw(40, 75), pilot.draw(-15, 15)
    for n in range(int(pilot.rng.integers(3, 5))):
        teardrop_deg = 30 if n == 0 and pilot.chance(0.4) else 0
        angle_deg = 180 + teardrop_deg + drift_deg * (-1) ** n
        yield from pilot.turn(side * angle_deg, bank_deg, speed_kt)
        yield from pilot.straight(leg_s * pilot.draw(0.8, 1.2), speed_kt)


def one_engine(pilot: Pilot) -> Flying:
    """The instructor closes one throttle, and later sets zero thrust."""
    aircraft = pilot.aircraft
    yield from set_up(pilot, None)
    engine, heading_deg = int(pilot.rng.integers(2)), pilot.state.heading_deg
    for limit, seconds in ((0.0, pilot.draw(20, 45)), (0.25, pilot.draw(0, 60))):
        pilot.airframe.throttle_limits[engine] = limit
        for _ in steps(seconds):
            slow = pilot.state.airspeed_kt < 1.5 * aircraft.stall_kt
            bank_deg = pilot.bank_for(heading_deg) + 3 * pilot.roll_wander
            yield pilot.hold(bank_deg, -500 if slow else 0, aircraft.climb_kt, throttle=0.9)
    pilot.airframe.throttle_limits[engine] = 1.0
    yield from pilot.straight(pilot.draw(5, 12), aircraft.cruise_kt)
