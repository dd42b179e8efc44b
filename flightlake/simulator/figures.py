"""The figures of the catalogue. Each gets into position, then marks the stretch that it tries."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from flightlake.simulator.aircraft import Aircraft
from flightlake.simulator.airframe import FPS_PER_KT, GRAVITY_FPS2, STEP_S
from flightlake.simulator.autopilot import Demand, clip
from flightlake.simulator.pilot import Flying, Pilot, steps


def set_up(pilot: Pilot, speed_kt: float, extra_height_ft: float = 0.0) -> Flying:
    """Arrive level at an entry speed with height in hand, diving if thrust will not do."""
    aircraft = pilot.aircraft
    dive_ft = max(speed_kt**2 - aircraft.cruise_kt**2, 0) * FPS_PER_KT**2 / (2 * GRAVITY_FPS2)
    height_ft = aircraft.work_height_ft + extra_height_ft + 0.5 * dive_ft
    if pilot.height_ft < 0.85 * height_ft:
        yield from pilot.change_height(height_ft, aircraft.climb_fpm, aircraft.climb_kt)
    if pilot.height_ft > height_ft + aircraft.work_height_ft:
        yield from pilot.change_height(height_ft * 1.3, 1.3 * aircraft.climb_fpm, speed_kt)
    gentle = not aircraft.aerobatic or speed_kt < 1.1 * aircraft.cruise_kt
    steepest = pilot.draw(0.04, 0.1) if gentle else pilot.draw(0.15, 0.35)
    comfort_g = 0.25 if gentle else 1.0
    for _ in steps(45):
        slow = 1 - pilot.state.airspeed_kt / speed_kt
        if -0.04 < slow < 0.02 or pilot.height_ft < 0.6 * aircraft.work_height_ft:
            break
        path = -clip(3 * slow + math.copysign(0.5 * steepest, slow), -0.5 * steepest, steepest)
        if slow > 0 and speed_kt < aircraft.cruise_kt:
            path = 0
        climb_fpm = 60 * path * pilot.state.true_airspeed_fps
        throttle = 1.0 if slow > 0 else 0.2
        yield pilot.hold(0, climb_fpm, speed_kt, throttle=throttle, comfort_g=comfort_g)
    for _ in steps(10):
        if abs(pilot.path_rad) < 0.04:
            break
        yield pilot.hold(0, 0, speed_kt, comfort_g=1.5 * comfort_g)
    for _ in steps(pilot.draw(0, 2.5)):
        yield pilot.hold(0, 0, speed_kt)


def loop_speed_kt(pilot: Pilot) -> float:
    """The looping speed, or for a type that does not loop, the fastest entry that it uses."""
    return pilot.aircraft.loop_kt or 1.12 * pilot.aircraft.cruise_kt


def brisk_roll_dps(pilot: Pilot) -> float:
    return pilot.aircraft.roll_rate_dps * pilot.draw(0.45, 1.0)


def pull_through(
    pilot: Pilot, angle_deg: float, load_g: float, heading_deg: float, *, inverted: bool = False
) -> Flying:
    """Pull through an angle in the vertical plane of a heading, easing off as the speed falls."""
    entry_kt = loop_speed_kt(pilot)
    onset_s, float_g = pilot.draw(0.7, 2.5), pilot.draw(0.3, 1.2)
    start_g, pulled_deg = pilot.state.normal_g, 0.0
    for step in steps(70):
        state = pilot.state
        pulled_deg += math.degrees(state.pitch_rate_rps) * STEP_S
        if pulled_deg > angle_deg:
            return
        roll, pitch = math.radians(state.roll_deg), math.radians(state.pitch_deg)
        off = math.radians(state.heading_deg - heading_deg)
        # How far the lift leans out of the plane: unlike bank, this holds through the vertical.
        lean = math.sin(roll) * math.cos(off) - math.cos(roll) * math.sin(pitch) * math.sin(off)
        energy = min((state.airspeed_kt / (0.8 * entry_kt)) ** 2, 1)
        wanted_g = (float_g + (load_g - float_g) * energy) * (1 + 0.07 * pilot.pitch_wander)
        speeding = state.pitch_deg < -20 and state.airspeed_kt > 0.7 * entry_kt
        yield Demand(
            start_g + (wanted_g - start_g) * min(step * STEP_S / onset_s, 1),
            1.5 * math.degrees(lean) * (1 if inverted else -1) + 5 * pilot.roll_wander,
            0.3 if speeding or inverted else 1.0,
        )


def roll_through(pilot: Pilot, angle_deg: float, rate_dps: float, load_g: float) -> Flying:
    """Roll through an angle, positive to the right."""
    side, rolled_deg = math.copysign(1, angle_deg), 0.0
    for _ in steps(20):
        rolled_deg += math.degrees(pilot.state.roll_rate_rps) * STEP_S
        left_deg = side * (angle_deg - rolled_deg)
        if left_deg < 6:
            return
        rate = min(rate_dps * (1 + 0.1 * pilot.roll_wander), 2.2 * left_deg + 5)
        yield Demand(load_g, side * rate, pilot.throttle)


def raise_nose(pilot: Pilot, pitch_deg: float, load_g: float) -> Flying:
    for _ in steps(12):
        if pilot.state.pitch_deg > pitch_deg:
            return
        yield Demand(load_g, pilot.roll_to(0, 20), pilot.throttle)


def level_off(pilot: Pilot, load_g: float) -> Flying:
    """Finish a pull-out, as far as the eye would call level."""
    for _ in steps(20):
        if pilot.state.pitch_deg > -2:
            return
        easing = clip(-pilot.state.pitch_deg / 20, 0.4, 1)
        yield Demand(1 + (load_g - 1) * easing, pilot.roll_to(0, 30), pilot.throttle)


def steep_turn(pilot: Pilot) -> Flying:
    aircraft = pilot.aircraft
    speed_kt = aircraft.cruise_kt * pilot.draw(0.88, 1.05)
    steepest_deg = 65 if aircraft.aerobatic else 58 if aircraft.piston else 55
    rate_dps = min(pilot.draw(8, 30), 0.6 * aircraft.roll_rate_dps)
    nimble = not aircraft.fast
    bank_deg = pilot.draw(39 if nimble else steepest_deg - 15, steepest_deg)
    side, reverse = pilot.side(), pilot.chance(0.45 if nimble else 0.2)
    yield from set_up(pilot, speed_kt)
    for last in (False, True) if reverse else (True,):
        circles = 2 if nimble and pilot.chance(0.12) else 1
        angle_deg = side * (360 * circles + pilot.draw(-15, 20))
        with pilot.attempting("steep_turn"):
            yield from pilot.turn(
                angle_deg, bank_deg, speed_kt, roll_rate_dps=rate_dps, roll_out=last
            )
        side, bank_deg = -side, max(bank_deg + pilot.draw(-3, 3), 39)


def chandelle(pilot: Pilot) -> Flying:
    """Bank, raise the nose through 90° of turn, then hold it up and roll out through 90° more."""
    aircraft = pilot.aircraft
    side = pilot.side()
    if aircraft.fast:
        bank_deg, pitch_deg = pilot.draw(58, 70), pilot.draw(18, 30)
    elif aircraft.aerobatic:
        bank_deg, pitch_deg = pilot.draw(45, 65), pilot.draw(20, 36)
    else:
        bank_deg, pitch_deg = pilot.draw(28, 40), pilot.draw(13, 18)
    rate_dps = aircraft.roll_rate_dps * pilot.draw(0.25, 0.5)
    entry_kt = min(loop_speed_kt(pilot), 1.25 * aircraft.cruise_kt) * pilot.draw(0.92, 1.02)
    yield from set_up(pilot, entry_kt)
    start_deg, angle_deg = pilot.turned_deg, pilot.draw(172, 190)
    with pilot.attempting("chandelle"):
        for _ in steps(90):
            state = pilot.state
            progress = side * (pilot.turned_deg - start_deg) / angle_deg
            if progress > 0.93 and abs(state.roll_deg) < 6:
                break
            bank = bank_deg * clip((1 - progress) / 0.35, 0, 1) ** 0.6 + 2 * pilot.roll_wander
            # The nose comes down a little rather than let the wing stall.
            margin = clip((state.airspeed_kt / aircraft.stall_kt - 1.0) / 0.25, 0.3, 1)
            pitch = pitch_deg * clip(0.1 + 1.8 * progress, 0, 1) * margin + pilot.pitch_wander
            yield _hold_attitude(pilot, pitch, side * bank, rate_dps)
    for _ in steps(8):
        lowered_deg = max(pilot.state.pitch_deg - 3, 4)
        yield _hold_attitude(pilot, lowered_deg, 0, rate_dps)


def _hold_attitude(pilot: Pilot, pitch_deg: float, bank_deg: float, rate_dps: float) -> Demand:
    """Fly a pitch attitude in a bank short of the vertical, on thrust that lets the speed decay."""
    state = pilot.state
    rising_rps = 0.6 * math.radians(pitch_deg - state.pitch_deg)
    lift_g = math.cos(pilot.path_rad) + rising_rps * state.true_airspeed_fps / GRAVITY_FPS2
    load_g = lift_g / max(math.cos(math.radians(state.roll_deg)), 0.25)
    aircraft = pilot.aircraft
    throttle = 0.8 if aircraft.fast and state.airspeed_kt > 0.9 * aircraft.cruise_kt else 1.0
    return Demand(clip(load_g, 0.3, 4.5), pilot.roll_to(bank_deg, rate_dps), throttle)


def loop(pilot: Pilot) -> Flying:
    load_g = pilot.draw(3.3, 5.0)
    yield from set_up(pilot, loop_speed_kt(pilot) * pilot.draw(0.95, 1.1))
    with pilot.attempting("loop"):
        angle_deg = 330 - pilot.state.pitch_deg
        yield from pull_through(pilot, angle_deg, load_g, pilot.state.heading_deg)
        yield from level_off(pilot, load_g)
    yield from pilot.recover(2, 30)


def immelmann(pilot: Pilot) -> Flying:
    load_g, rate_dps = pilot.draw(3.8, 5.2), brisk_roll_dps(pilot)
    yield from set_up(pilot, loop_speed_kt(pilot) * pilot.draw(1.03, 1.15))
    with pilot.attempting("immelmann"):
        angle_deg = pilot.draw(160, 174) - pilot.state.pitch_deg
        yield from pull_through(pilot, angle_deg, load_g, pilot.state.heading_deg)
        side = pilot.side()
        half_roll_deg = side * (-side * pilot.state.roll_deg % 360)
        yield from roll_through(pilot, half_roll_deg, rate_dps, pilot.draw(0, 0.5))
    yield from pilot.recover(1.5, 30)


def split_s(pilot: Pilot) -> Flying:
    load_g, rate_dps = pilot.draw(3.3, 5.0), brisk_roll_dps(pilot)
    entry_kt = loop_speed_kt(pilot) * pilot.draw(0.5, 0.65)
    yield from set_up(pilot, entry_kt, extra_height_ft=0.3 * pilot.aircraft.work_height_ft)
    yield from raise_nose(pilot, pilot.draw(3, 20), 1.6)
    heading_deg = pilot.state.heading_deg
    with pilot.attempting("split_s"):
        yield from roll_through(pilot, 180 * pilot.side(), rate_dps, pilot.draw(0.1, 0.6))
        angle_deg = 150 + pilot.state.pitch_deg
        yield from pull_through(pilot, angle_deg, load_g, heading_deg, inverted=True)
        yield from level_off(pilot, load_g)
    yield from pilot.recover(2, 30)


def aileron_roll(pilot: Pilot) -> Flying:
    rate_dps = brisk_roll_dps(pilot)
    yield from set_up(pilot, loop_speed_kt(pilot) * pilot.draw(0.75, 0.95))
    # The nose starts high by about half of what it will fall while the wings carry nothing.
    fall_rad = GRAVITY_FPS2 / pilot.state.true_airspeed_fps * (360 / rate_dps + 1)
    pitch_deg = min(math.degrees(fall_rad) * pilot.draw(0.35, 0.8), 25)
    yield from raise_nose(pilot, pitch_deg, pilot.draw(1.6, 2.6))
    load_g = pilot.draw(0.2, 1.0)
    for _ in steps(pilot.draw(0.4, 1.0)):
        yield Demand(load_g, 0, pilot.throttle)
    with pilot.attempting("aileron_roll"):
        angle_deg = 360 * pilot.side() - pilot.state.roll_deg
        yield from roll_through(pilot, angle_deg, rate_dps, load_g)
    yield from pilot.recover(2, 30)


@dataclass(frozen=True)
class Figure:
    fly: Callable[[Pilot], Flying]
    suits: Callable[[Aircraft], bool]


FIGURES: dict[str, Figure] = {
    "steep_turn": Figure(steep_turn, lambda aircraft: True),
    "chandelle": Figure(chandelle, lambda aircraft: aircraft.category == "trainer"),
    "loop": Figure(loop, lambda aircraft: aircraft.aerobatic),
    "immelmann": Figure(immelmann, lambda aircraft: aircraft.aerobatic),
    "split_s": Figure(split_s, lambda aircraft: aircraft.aerobatic),
    "aileron_roll": Figure(aileron_roll, lambda aircraft: aircraft.aerobatic),
}


def repertoire(aircraft: Aircraft) -> list[str]:
    return [name for name, figure in FIGURES.items() if figure.suits(aircraft)]
