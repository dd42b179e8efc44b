"""The inner loops: from the load and rates that a pilot wants to control positions."""

import math
from typing import NamedTuple

from flightlake.numerics.air_data import GRAVITY_FPS2
from flightlake.simulator.aircraft import Aircraft
from flightlake.simulator.airframe import STEP_S, State, derivatives


class Demand(NamedTuple):
    """What the pilot wants in the air, for one step."""

    load_g: float
    roll_rate_dps: float
    throttle: float
    stall_margin: float = 0.85  # the share of the stalling angle of attack that may be used
    sideslip_rad: float = 0.0  # what poor rudder work leaves uncorrected
    pedal: float | None = None  # rudder held on purpose, in place of keeping the ball centred
    held: dict[str, float] | None = None  # surfaces that are held still or jammed, and where


class GroundDemand(NamedTuple):
    """What the pilot wants on the wheels, for one step."""

    yaw_rate_dps: float
    throttle: float
    brake: float = 0.0
    pitch_rate_dps: float | None = None  # None leaves the stick central


class Controls(NamedTuple):
    elevator: float
    aileron: float
    rudder: float
    throttle: float


def clip(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


class Autopilot:
    """Rate loops whose gains come from the type's derivatives and the dynamic pressure."""

    def __init__(self, aircraft: Aircraft) -> None:
        self._model = derivatives(aircraft)
        self._stall_alpha_rad = math.radians(aircraft.stall_alpha_deg)
        self._bandwidth_rps = 2.5 if aircraft.category == "transport" else 4.0
        # Any more gain at low speed, and the elevator's rate limit starts an oscillation.
        self._slowest_psf = 0.45 * aircraft.cruise_psf
        self._load_g = 1.0
        self._roll_rate_rps = 0.0
        self._elevator_trim = 0.0
        self._aileron_trim = 0.0
        self._rudder_trim = 0.0

    def fly(self, state: State, demand: Demand) -> Controls:
        model = self._model
        pressure = max(state.dynamic_pressure_psf, 3.0)
        speed_fps = max(state.true_airspeed_fps, 50.0)
        # A hand takes a moment to move the stick.
        self._load_g += (demand.load_g - self._load_g) * STEP_S / 0.3
        self._roll_rate_rps += (
            (math.radians(demand.roll_rate_dps) - self._roll_rate_rps) * STEP_S / 0.15
        )

        lift_slope = model.lift_slope * pressure
        alpha = clip(
            state.alpha_rad + (self._load_g - state.normal_g) / lift_slope,
            -0.5 * self._stall_alpha_rad,
            demand.stall_margin * self._stall_alpha_rad,
        )
        load_g = state.normal_g + (alpha - state.alpha_rad) * lift_slope
        roll, level = math.radians(state.roll_deg), math.cos(math.radians(state.pitch_deg))
        turn_rps = GRAVITY_FPS2 / speed_fps
        pitch_rate = turn_rps * (load_g - level * math.cos(roll)) + 0.8 * (alpha - state.alpha_rad)
        yaw_rate = turn_rps * level * math.sin(roll) + state.roll_rate_rps * state.alpha_rad

        if demand.pedal is None:
            pedal = 2.0 * (state.sideslip_rad - demand.sideslip_rad) / (model.rudder * pressure)
            self._rudder_trim = clip(self._rudder_trim + 0.3 * pedal * STEP_S, -0.5, 0.5)
        else:
            pedal = demand.pedal
        damper = 1.5 * (yaw_rate - state.yaw_rate_rps) / (model.rudder * pressure)
        trims = self._elevator_trim, self._aileron_trim, self._rudder_trim
        controls = Controls(
            self._elevator(state, pitch_rate, alpha, pressure, speed_fps),
            self._aileron(
                state, self._roll_rate_rps, pressure, speed_fps, slipping=demand.pedal is not None
            ),
            clip(self._rudder_trim + pedal + damper, -1, 1),
            demand.throttle,
        )
        if demand.held is None:
            return controls
        # Trim must not wind up against a held surface, or the surface would jump when it came free.
        self._elevator_trim, self._aileron_trim, self._rudder_trim = trims
        return controls._replace(**{name: clip(at, -1, 1) for name, at in demand.held.items()})

    def taxi(self, state: State, demand: GroundDemand) -> tuple[Controls, float]:
        """The controls and the nosewheel steering, whenever the aircraft is on its wheels."""
        pressure = max(state.dynamic_pressure_psf, 8.0)
        speed_fps = max(state.true_airspeed_fps, 80.0)
        self._load_g, self._roll_rate_rps = 1.0, 0.0
        self._aileron_trim *= 0.98
        self._rudder_trim *= 0.98
        if demand.pitch_rate_dps is None:
            self._elevator_trim *= 0.97
            elevator = self._elevator_trim
        else:
            alpha = state.alpha_rad
            elevator = self._elevator(
                state, math.radians(demand.pitch_rate_dps), alpha, pressure, speed_fps
            )
        error = math.radians(demand.yaw_rate_dps) - state.yaw_rate_rps
        controls = Controls(
            elevator,
            self._aileron(state, -1.5 * math.radians(state.roll_deg), pressure, speed_fps),
            clip(2.0 * error / (self._model.rudder * pressure), -1, 1),
            demand.throttle,
        )
        wanted = math.radians(demand.yaw_rate_dps) + error
        return controls, clip(50 * wanted / max(state.ground_speed_fps, 10.0), -1, 1)

    def _elevator(
        self, state: State, rate_rps: float, alpha_rad: float, pressure: float, speed_fps: float
    ) -> float:
        model = self._model
        steady = model.pitch_stiffness * alpha_rad + model.pitch_damping * rate_rps / speed_fps
        feedback = self._bandwidth_rps * (rate_rps - state.pitch_rate_rps)
        feedback /= model.elevator * max(pressure, self._slowest_psf)
        wanted = self._elevator_trim + feedback - steady / model.elevator
        elevator = clip(wanted, -1, 1)
        # Anti-windup: take off the trim whatever demand lies beyond the control's stops.
        self._elevator_trim += (1.2 * feedback + 2 * (elevator - wanted)) * STEP_S
        return elevator

    def _aileron(
        self,
        state: State,
        rate_rps: float,
        pressure: float,
        speed_fps: float,
        *,
        slipping: bool = False,
    ) -> float:
        model = self._model
        feedback = self._bandwidth_rps * (rate_rps - state.roll_rate_rps)
        feedback /= model.aileron * pressure
        # A slip rolls the aircraft hard, and takes a standing aileron to hold.
        if slipping or abs(rate_rps) < 0.2:
            change = (2.0 if slipping else 0.5) * feedback * STEP_S
            self._aileron_trim = clip(self._aileron_trim + change, -0.9, 0.9)
        steady = model.roll_damping * rate_rps / speed_fps / model.aileron
        return clip(self._aileron_trim + feedback - steady, -1, 1)
