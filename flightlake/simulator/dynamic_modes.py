"""The phugoid and the Dutch roll: the pilot trims in smooth air, then lets the aircraft swing."""

import math
from collections.abc import Generator

import numpy as np

from flightlake.reference.catalogue.dynamic_modes import lanchester_period_s
from flightlake.simulator.airframe import STEP_S
from flightlake.simulator.autopilot import Controls, Demand
from flightlake.simulator.handling import set_up
from flightlake.simulator.pilot import Flying, Pilot, steps


def phugoid(pilot: Pilot) -> Flying:
    """The stick goes back to where it was trimmed, and only the wings are kept level."""
    yield from set_up(pilot, None, extra_height_ft=0.3 * pilot.aircraft.work_height_ft)
    trim = yield from _trimmed(pilot)
    speed_kt, speed_fps = pilot.state.airspeed_kt, pilot.state.true_airspeed_fps
    period_s = 1.25 * lanchester_period_s(speed_fps)
    upward, change = 1 if pilot.chance(0.7) else -1, pilot.draw(0.06, 0.13)
    with pilot.attempting("phugoid"):
        for _ in steps(period_s / 2):
            if upward * (1 - pilot.state.airspeed_kt / speed_kt) > change:
                break
            yield pilot.hold(0, upward * 60 * change * speed_fps, speed_kt, throttle=trim.throttle)
        for _ in steps(pilot.draw(2.8, 3.5) * period_s):
            if pilot.height_ft < 500 or abs(pilot.state.airspeed_kt / speed_kt - 1) > 0.3:
                break
            level = pilot.hold(0, 0, speed_kt, throttle=trim.throttle)
            yield level._replace(held={"elevator": trim.elevator})
    yield from _carry_on(pilot, speed_kt)


def dutch_roll(pilot: Pilot) -> Flying:
    """A rudder doublet near the aircraft's natural period, and then the controls are held still."""
    yield from set_up(pilot, None)
    trim = yield from _trimmed(pilot)
    speed_kt = pilot.state.airspeed_kt
    natural_rps = math.sqrt(pilot.model.yaw_stiffness * pilot.state.dynamic_pressure_psf)
    period_s = math.tau / natural_rps
    doublet_s = period_s * pilot.draw(0.85, 1.2)
    pedal = pilot.side() * pilot.pedal_for(natural_rps * math.radians(pilot.draw(4, 7)))
    with pilot.attempting("dutch_roll"):
        for step in steps(doublet_s + pilot.draw(3.5, 5) * period_s):
            pressed = math.sin(math.tau * min(step * STEP_S / doublet_s, 1))
            held = {"rudder": trim.rudder + pedal * pressed, "aileron": trim.aileron}
            yield pilot.hold(0, 0, speed_kt)._replace(held=held)
    yield from _carry_on(pilot, speed_kt)


def _trimmed(pilot: Pilot) -> Generator[Demand, None, Controls]:
    """Settle in smooth air. Returns where the controls lay, on average, once it was settled."""
    pilot.weather.smooth_air = True
    speed_kt, positions = pilot.state.airspeed_kt, []
    for _ in steps(pilot.draw(20, 30)):
        yield pilot.hold(0, 0, speed_kt)
        positions.append(pilot.controls)
    return Controls(*np.mean(positions[len(positions) // 2 :], axis=0).tolist())


def _carry_on(pilot: Pilot, speed_kt: float) -> Flying:
    yield from pilot.straight(pilot.draw(10, 20), speed_kt)
    pilot.weather.smooth_air = False
