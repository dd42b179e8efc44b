"""Chandelles and lazy eights, and the wingovers and abandoned attempts that resemble them."""

import math

from flightlake.numerics.air_data import GRAVITY_FPS2
from flightlake.simulator.airframe import STEP_S
from flightlake.simulator.autopilot import Demand, clip
from flightlake.simulator.handling import (
    brisk_roll_dps,
    hold_attitude,
    loop_speed_kt,
    raise_nose,
    set_up,
    steer,
)
from flightlake.simulator.pilot import Flying, Pilot, steps


def chandelle(pilot: Pilot, given_up_at: float = math.inf) -> Flying:
    """Bank, raise the nose through 90° of turn, then hold it up and roll out through 90° more.

    `given_up_at` is the share of the turn after which the pilot abandons it.
    """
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
    with pilot.attempting("chandelle" if given_up_at > 1 else "aborted_figure"):
        for _ in steps(90):
            state = pilot.state
            progress = side * (pilot.turned_deg - start_deg) / angle_deg
            if progress > given_up_at or (progress > 0.93 and abs(state.roll_deg) < 6):
                break
            bank = bank_deg * clip((1 - progress) / 0.35, 0, 1) ** 0.6 + 2 * pilot.roll_wander
            # The nose comes down a little rather than let the wing stall.
            margin = clip((state.airspeed_kt / aircraft.stall_kt - 1.0) / 0.25, 0.3, 1)
            pitch = pitch_deg * clip(0.1 + 1.8 * progress, 0, 1) * margin + pilot.pitch_wander
            throttle = (
                0.8 if aircraft.fast and state.airspeed_kt > 0.9 * aircraft.cruise_kt else 1.0
            )
            yield hold_attitude(pilot, pitch, side * bank, rate_dps, throttle)
    for _ in steps(8):
        lowered_deg = max(pilot.state.pitch_deg - 3, 4)
        yield hold_attitude(pilot, lowered_deg, 0, rate_dps, 1.0)


def aborted_chandelle(pilot: Pilot) -> Flying:
    yield from chandelle(pilot, given_up_at=pilot.draw(0.2, 0.45))


def lazy_eight(pilot: Pilot) -> Flying:
    yield from _wingovers(pilot, "lazy_eight", 2)


def half_lazy_eight(pilot: Pilot) -> Flying:
    yield from _wingovers(pilot, "wingover", 1)


def _wingovers(pilot: Pilot, name: str, count: int) -> Flying:
    """Half turns to alternate sides, each climbing into its steepest bank and diving out of it."""
    aircraft = pilot.aircraft
    entry_kt = aircraft.cruise_kt * pilot.draw(0.98, 1.15)
    turning_g = pilot.draw(1.2, 2.1) if aircraft.aerobatic else pilot.draw(0.36, 0.85)
    yield from set_up(pilot, entry_kt)
    side, entry_fps = pilot.side(), pilot.state.true_airspeed_fps
    throttle = pilot.draw(0.6, 0.85) if aircraft.fast else pilot.draw(0.75, 0.95)
    with pilot.attempting(name):
        for half in range(count):
            # Some pilots settle the entry speed again before the second half.
            if half and aircraft.piston and pilot.chance(0.35):
                yield from pilot.straight(pilot.draw(3, 35), entry_kt)
            top_fps = entry_fps * pilot.draw(0.58 if aircraft.piston else 0.62, 0.72)
            seconds = math.pi**2 / 2 * top_fps / (GRAVITY_FPS2 * turning_g)
            climb_ft = (entry_fps**2 - top_fps**2) / (2 * GRAVITY_FPS2)
            steepest_rad = min(math.tau * climb_ft / ((entry_fps + top_fps) * seconds), 0.55)
            fastest_rps = side * pilot.draw(0.97, 1.08) * math.pi**2 / 2 / seconds
            for step in steps(seconds):
                phase = math.pi * step * STEP_S / seconds
                rising_rps = steepest_rad * math.cos(2 * phase) * 2 * math.pi / seconds
                rising_rps += 0.4 * (steepest_rad * math.sin(2 * phase) - pilot.path_rad)
                g_per_rps = pilot.state.true_airspeed_fps / GRAVITY_FPS2
                level = math.cos(pilot.path_rad)
                turn_g = g_per_rps * level * fastest_rps * math.sin(phase)
                yield steer(pilot, level + g_per_rps * rising_rps, turn_g, throttle)
            side = -side
    yield from pilot.recover(1.5, 20)
    yield from pilot.straight(4, entry_kt)  # or the last bank would run on into the next turn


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
