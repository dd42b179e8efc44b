"""The pilot: holds a bank, a climb rate and a speed, imperfectly.

Everything that is flown is a `Flying`: a generator that looks at `pilot.state` and yields one
demand for each control step.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from flightlake.labels import Label
from flightlake.numerics.air_data import FPS_PER_KT, GRAVITY_FPS2
from flightlake.simulator.aircraft import Aircraft
from flightlake.simulator.airframe import RATE_HZ, STEP_S, Airframe, State, derivatives
from flightlake.simulator.autopilot import Controls, Demand, GroundDemand, clip
from flightlake.simulator.noise import endless_drift
from flightlake.simulator.weather import Weather

Flying = Iterator[Demand | GroundDemand]

# A level turn's rate in °/s is this, times the tangent of the bank, over the speed in knots.
TURN_RATE_FACTOR = 1091


def steps(seconds: float) -> range:
    return range(round(seconds * RATE_HZ))


def wrap(angle_deg: float) -> float:
    return (angle_deg + 180) % 360 - 180


class Pilot:
    def __init__(
        self, aircraft: Aircraft, airframe: Airframe, weather: Weather, rng: np.random.Generator
    ) -> None:
        self.aircraft = aircraft
        self.airframe = airframe
        self.weather = weather
        self.rng = rng
        self.state = airframe.state
        self.time_s = 0.0
        self.turned_deg = 0.0  # the heading, unwrapped
        self.path_rad = 0.0
        self.throttle = 0.0
        self.controls = Controls(0, 0, 0, 0)
        self.model = derivatives(aircraft)
        self.attempts: list[Label] = []  # `labelling` checks which of them succeeded

        airliner = aircraft.category == "transport"
        coupled = rng.random() < (0.7 if airliner else 0.15)  # flown through an autopilot
        self.sloppiness = 0.08 if coupled else self.draw(0.25, 0.5 if airliner else 1.0)
        self.roll_rate_dps = self.draw(3, 6) if airliner else self.draw(6, 18)
        self._comfort_g = 0.15 if airliner else 0.3 if aircraft.piston else 0.6
        self._path_gain = 0.4 if airliner else self.draw(0.45, 0.7)
        self._uncorrected_slip_rad = self.draw(0.005, 0.035) if aircraft.piston else 0.002
        self._wander = zip(
            endless_drift(rng, self.draw(2, 6), self.draw(0.6, 1.5)),
            endless_drift(rng, self.draw(3, 7), self.draw(0.8, 1.8)),
            endless_drift(rng, 15.0, 2.0),
            strict=True,
        )
        # The pilot's slowly varying errors: unit noise, scaled by `sloppiness` in roll and pitch.
        self.roll_wander = self.pitch_wander = self._yaw_wander = 0.0
        self.surplus_g = 0.0  # thrust less drag, over weight

    def observe(self, state: State, controls: Controls) -> None:
        self.turned_deg += wrap(state.heading_deg - self.state.heading_deg)
        self.state = state
        self.controls, self.throttle = controls, controls.throttle
        self.time_s += STEP_S
        self.path_rad = math.asin(clip(state.climb_fps / max(state.true_airspeed_fps, 30), -1, 1))
        alpha = state.alpha_rad
        surplus_g = state.longitudinal_g * math.cos(alpha) - state.normal_g * math.sin(alpha)
        self.surplus_g += (surplus_g - self.surplus_g) * STEP_S
        roll, pitch, self._yaw_wander = next(self._wander)
        self.roll_wander, self.pitch_wander = roll * self.sloppiness, pitch * self.sloppiness

    @property
    def height_ft(self) -> float:
        """The height of the wheels above the ground."""
        return self.state.height_ft - self.airframe.parked_height_ft

    def draw(self, low: float, high: float) -> float:
        return float(self.rng.uniform(low, high))

    def chance(self, probability: float) -> bool:
        return bool(self.rng.random() < probability)

    def side(self) -> int:
        """1 for right, -1 for left."""
        return 1 if self.chance(0.5) else -1

    @contextmanager
    def attempting(self, name: str, lead_s: float = 0.0) -> Iterator[None]:
        """Record the block's flying, and `lead_s` before it, as an attempt at `name`."""
        start_s = max(self.time_s - lead_s, self.attempts[-1].end_s if self.attempts else 0)
        yield
        self.attempts.append(Label(start_s, self.time_s, name))

    def roll_to(self, bank_deg: float, rate_dps: float) -> float:
        """The roll rate that captures a bank angle."""
        return clip(1.3 * wrap(bank_deg - self.state.roll_deg), -rate_dps, rate_dps)

    def pedal_for(self, yaw_rps2: float) -> float:
        """The pedal that gives this yaw acceleration to the right, or else full pedal."""
        return clip(yaw_rps2 / (self.model.rudder * self.state.dynamic_pressure_psf), -1, 1)

    def climb_to_fpm(self, height_ft: float, rate_fpm: float) -> float:
        """The climb rate that captures a height."""
        return clip(6 * (height_ft - self.height_ft), -rate_fpm, rate_fpm)

    def hold(
        self,
        bank_deg: float,
        climb_fpm: float,
        speed_kt: float,
        *,
        throttle: float | None = None,
        roll_rate_dps: float | None = None,
        comfort_g: float | None = None,
    ) -> Demand:
        """Steady flight. Without a set throttle, the climb gives way before the speed does."""
        state = self.state
        speed_fps = max(state.true_airspeed_fps, 50.0)
        # Below 400 ft the pilot wanders less and holds the path more tightly.
        aloft = min(1.0, max(state.height_ft, 0) / 400)
        path = clip((climb_fpm + 220 * aloft * self.pitch_wander) / 60 / speed_fps, -0.6, 0.6)
        if throttle is None:
            fast_g = (state.airspeed_kt - speed_kt) * FPS_PER_KT / GRAVITY_FPS2 / 10
            wanted_g = climb_fpm / 60 / speed_fps - clip(fast_g, -0.3 * self.aircraft.thrust_g, 0.3)
            change = 0.17 * (wanted_g - self.surplus_g) / self.aircraft.thrust_g
            throttle = clip(self.throttle + change * STEP_S, 0, 1)
            if path > 0:
                path = min(path, max(self.surplus_g + fast_g + 0.03, 0))
            if state.airspeed_kt < 1.15 * self.aircraft.stall_kt < speed_kt and aloft == 1:
                path = min(path, self.surplus_g)

        comfort_g = comfort_g or self._comfort_g
        pull_g = self._path_gain * (2 - aloft) * (path - self.path_rad) * speed_fps / GRAVITY_FPS2
        upright = max(math.cos(math.radians(state.roll_deg)), 0.3)
        return Demand(
            (math.cos(self.path_rad) + clip(pull_g, -min(comfort_g, 0.7), comfort_g)) / upright,
            self.roll_to(
                bank_deg + 3 * aloft * self.roll_wander, roll_rate_dps or self.roll_rate_dps
            ),
            throttle,
            sideslip_rad=aloft * self._uncorrected_slip_rad * self._yaw_wander,
        )

    def bank_for(self, heading_deg: float) -> float:
        """The small bank that keeps a heading."""
        return clip(0.6 * wrap(heading_deg - self.state.heading_deg), -6, 6)

    def straight(self, seconds: float, speed_kt: float) -> Flying:
        heading_deg = self.state.heading_deg
        height_ft = self.height_ft + 3 * self.state.climb_fps
        for _ in steps(seconds):
            climb_fpm = 0.5 * self.climb_to_fpm(height_ft, 600)
            yield self.hold(self.bank_for(heading_deg), climb_fpm, speed_kt)

    def speed_up(self) -> Flying:
        """Out of slow flight on full power, raising the flaps once the speed allows."""
        aircraft = self.aircraft
        for _ in steps(40):
            if self.state.airspeed_kt > 1.35 * aircraft.stall_kt:
                break
            # Height is given up for speed where thrust alone will not do.
            climb_fpm = 60 * clip(self.surplus_g - 0.04, -0.1, 0.02) * self.state.true_airspeed_fps
            yield self.hold(0, climb_fpm, aircraft.cruise_kt, throttle=1)
        self.airframe.configure(0, gear_down=False)
        yield from self.straight(self.draw(3, 10), aircraft.cruise_kt)

    def change_height(self, height_ft: float, rate_fpm: float, speed_kt: float) -> Flying:
        heading_deg = self.state.heading_deg
        sense = math.copysign(1, height_ft - self.height_ft)
        for _ in steps(20 + 120 * abs(height_ft - self.height_ft) / rate_fpm):
            if sense * (height_ft - self.height_ft) < 30 + rate_fpm / 40:
                return
            climb_fpm = self.climb_to_fpm(height_ft, rate_fpm)
            yield self.hold(self.bank_for(heading_deg), climb_fpm, speed_kt)

    def turn(
        self,
        angle_deg: float,
        bank_deg: float,
        speed_kt: float,
        *,
        climb_fpm: float = 0.0,
        roll_rate_dps: float | None = None,
        roll_out: bool = True,
    ) -> Flying:
        """Turn through an angle, positive to the right."""
        side = math.copysign(1, angle_deg)
        goal_deg = self.turned_deg + angle_deg
        rate_dps = roll_rate_dps or self.roll_rate_dps
        height_ft = self.height_ft
        wander = self.draw(0, 0.04) * bank_deg
        # Many pilots let a gentle bank fade as the new heading nears.
        fade = self.draw(0, 0.45) * self.sloppiness if bank_deg < 35 and self.chance(0.4) else 0

        def holding(bank: float) -> Demand:
            climb = climb_fpm or 0.7 * self.climb_to_fpm(height_ft, 800)
            return self.hold(bank, climb, speed_kt, roll_rate_dps=rate_dps)

        for _ in steps(300):
            rolling_out_s = 0.6 + 0.45 * abs(self.state.roll_deg) / rate_dps
            turn_rps = math.hypot(self.state.pitch_rate_rps, self.state.yaw_rate_rps)
            if side * (goal_deg - self.turned_deg) < math.degrees(turn_rps) * rolling_out_s:
                break
            done = clip(1 - side * (goal_deg - self.turned_deg) / max(abs(angle_deg), 1), 0, 1)
            yield holding(side * bank_deg * (1 - fade * done**2) + wander * self.pitch_wander)
        for _ in steps(20 if roll_out else 0):
            if side * self.state.roll_deg < 4:
                break
            yield holding(-side)

    def recover(self, load_g: float, roll_rate_dps: float) -> Flying:
        """Back to level flight from any attitude: unload, roll upright, then pull."""
        for _ in steps(60):
            state = self.state
            if abs(state.roll_deg) < 8 and abs(self.path_rad) < 0.06:
                return
            diving_fast = self.path_rad < -0.1 and state.airspeed_kt > self.aircraft.cruise_kt
            upright = clip((75 - abs(state.roll_deg)) / 40, 0, 1)
            pull_g = -0.7 * self.path_rad * state.true_airspeed_fps / GRAVITY_FPS2
            wanted_g = clip(math.cos(self.path_rad) + pull_g, 0.3, load_g)
            yield Demand(
                0.5 + upright * (wanted_g - 0.5),
                self.roll_to(0, roll_rate_dps),
                0.1 if diving_fast else 0.9,
            )
