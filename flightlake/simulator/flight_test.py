"""The maneuvers that test pilots fly to measure an aircraft."""

import math

from flightlake.numerics.air_data import GRAVITY_FPS2
from flightlake.simulator.airframe import STEP_S
from flightlake.simulator.autopilot import Demand, clip
from flightlake.simulator.handling import set_up, steer
from flightlake.simulator.pilot import Flying, Pilot, steps


def sine_sweep(pilot: Pilot) -> Flying:
    aircraft = pilot.aircraft
    speed_kt = aircraft.cruise_kt * pilot.draw(0.85, 1.05)
    yield from set_up(pilot, None)
    yield from pilot.straight(pilot.draw(2, 8), speed_kt)
    axis, size = pilot.rng.choice(["pitch", "roll", "yaw"]), pilot.draw(0.5, 1)
    seconds, first_hz = pilot.draw(15, 40), pilot.draw(0.3, 0.4)
    last_hz = pilot.draw(0.3, 0.4) if pilot.chance(0.6) else first_hz
    heading_deg, phase = pilot.state.heading_deg, pilot.side() * math.pi / 2
    with pilot.attempting("sine_sweep"):
        for step in steps(seconds):
            hertz = first_hz + (last_hz - first_hz) * step * STEP_S / seconds
            phase += math.tau * hertz * (1 + 0.03 * pilot.roll_wander) * STEP_S
            swing = size * math.cos(phase) * (1 + 0.1 * pilot.pitch_wander)
            steady = pilot.hold(pilot.bank_for(heading_deg), 0, speed_kt, roll_rate_dps=4)
            if axis == "pitch":
                most_g = 1.3 if aircraft.fast else 1.0 if aircraft.aerobatic else 0.6
                yield steady._replace(load_g=steady.load_g + most_g * swing)
            elif axis == "roll":
                most_dps = 45 if aircraft.aerobatic else 25
                yield steady._replace(roll_rate_dps=steady.roll_rate_dps + most_dps * swing)
            else:
                yield steady._replace(
                    pedal=swing * pilot.pedal_for(yaw_rps2=0.8 if aircraft.fast else 0.5)
                )
    yield from pilot.straight(pilot.draw(1, 5), speed_kt)


def wind_up_turn(pilot: Pilot) -> Flying:
    """The throttle stays put, so the speed is held by rolling the nose ever lower."""
    aircraft = pilot.aircraft
    speed_kt = aircraft.cruise_kt * pilot.draw(0.95, 1.12)
    yield from set_up(pilot, speed_kt, extra_height_ft=0.3 * aircraft.work_height_ft)
    speed_kt = pilot.state.airspeed_kt
    most_g = min(0.72 * (speed_kt / aircraft.stall_kt) ** 2, 5 if aircraft.aerobatic else 2.9)
    peak_g, seconds = max(most_g * pilot.draw(0.75, 1), 1.9), pilot.draw(14, 32)
    side = pilot.side()
    throttle = pilot.draw(0.75 if aircraft.fast else 0.85, 1)
    exponent = pilot.draw(1, 1.5)
    with pilot.attempting("wind_up_turn"):
        for step in steps(seconds):
            progress = step * STEP_S / seconds
            state, load_g = pilot.state, 1.02 + (peak_g - 1) * progress**exponent
            path_rad = pilot.surplus_g + 1.5 * (state.airspeed_kt / speed_kt - 1)
            path_rad = clip(path_rad, -0.5, -0.06 * progress)
            rising_g = 0.4 * (path_rad - pilot.path_rad) * state.true_airspeed_fps / GRAVITY_FPS2
            upward_g = clip(
                math.cos(pilot.path_rad) + rising_g, 0.92 - 0.7 * progress, 0.99 * load_g
            )
            yield steer(pilot, upward_g, side * math.sqrt(load_g**2 - upward_g**2), throttle)
        rate_dps = aircraft.roll_rate_dps * pilot.draw(0.3, 0.7)
        for _ in steps(10):
            if abs(pilot.state.roll_deg) < 8:
                break
            yield Demand(1.3, pilot.roll_to(0, rate_dps), throttle)
    yield from pilot.recover(2.5 if aircraft.aerobatic else 1.6, 20)
    yield from pilot.straight(4, speed_kt)  # or its bank would run on into the next turn


def sideslip(pilot: Pilot) -> Flying:
    aircraft = pilot.aircraft
    speed_kt = aircraft.cruise_kt * pilot.draw(0.85, 1.05)
    yield from set_up(pilot, None)
    climb_fpm = 0 if pilot.chance(0.5) else -pilot.draw(200, 900)
    side = pilot.side()
    for _ in range(2 if pilot.chance(0.25) else 1):
        yield from slip(pilot, side, pilot.draw(10, 30), climb_fpm, speed_kt)
        yield from pilot.straight(pilot.draw(2, 6), speed_kt)
        side = -side


def slip(pilot: Pilot, side: int, seconds: float, climb_fpm: float, speed_kt: float) -> Flying:
    """Lower the wing on one side, and press the other pedal so that the aircraft does not turn."""
    wanted_g, onset_s = pilot.draw(0.12, 0.28), pilot.draw(1.2, 0.1 * seconds + 1)
    pressure = pilot.state.dynamic_pressure_psf
    sideslip_rad = wanted_g / abs(pilot.model.side_force * pressure)
    full_pedal = pilot.pedal_for(yaw_rps2=sideslip_rad * pilot.model.yaw_stiffness * pressure)
    pedal = felt_g = 0.0

    def slipping() -> Demand:
        nonlocal felt_g
        felt_g += (pilot.state.lateral_g - felt_g) * STEP_S / 0.6
        bank_deg = -math.degrees(felt_g) - math.degrees(pilot.state.yaw_rate_rps)
        return pilot.hold(0, climb_fpm, speed_kt)._replace(
            roll_rate_dps=pilot.roll_to(bank_deg + 1.5 * pilot.roll_wander, 15),
            pedal=-side * pedal * full_pedal,
        )

    for _ in steps(5):
        if abs(pilot.state.roll_deg) < 5:
            break
        yield pilot.hold(0, climb_fpm, speed_kt)
    with pilot.attempting("sideslip"):
        for _ in steps(seconds):
            if pilot.height_ft < 120 or pilot.state.airspeed_kt < 0.7 * speed_kt:
                break
            # The slip ends where the aileron can no longer hold the wing down.
            more = min(1 - abs(felt_g) / wanted_g, 3 * (0.9 - abs(pilot.controls.aileron)))
            pedal = clip(pedal + clip(more, -1, 1) * STEP_S / onset_s, 0, 1 / abs(full_pedal))
            yield slipping()
        for _ in steps(2):
            pedal *= 0.94
            yield slipping()
