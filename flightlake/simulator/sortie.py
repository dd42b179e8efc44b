"""Fly one sortie from engine start to parking, and label it."""

from array import array
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from flightlake.errors import FlightlakeError, UsageError
from flightlake.flight import Signals
from flightlake.labels import Label
from flightlake.numerics.air_data import FPS_PER_KT
from flightlake.numerics.arrays import Floats, moving_mean
from flightlake.simulator.aircraft import AIRCRAFT, Aircraft
from flightlake.simulator.airframe import RATE_HZ, Airfield, Airframe, State
from flightlake.simulator.autopilot import Autopilot, Controls, Demand
from flightlake.simulator.figures import repertoire
from flightlake.simulator.hazards import HAZARDS
from flightlake.simulator.labelling import label_attempts
from flightlake.simulator.noise import lagged
from flightlake.simulator.phases import label_phases
from flightlake.simulator.pilot import Flying, Pilot
from flightlake.simulator.programme import draw_figures, draw_hazards, fly_programme
from flightlake.simulator.weather import Weather

_TRIES = 8


@dataclass(frozen=True)
class Sortie:
    aircraft: str
    category: Literal["trainer", "transport"]
    signals: Signals  # the truth, before any recorder
    maneuvers: list[Label]
    phases: list[Label]
    hazards: list[Label]
    unusual: list[Label]  # neither clearly normal nor a hazard


class CrashError(FlightlakeError):
    """The aircraft hit the ground, or its model left the range in which it holds."""


def fly_sortie(
    aircraft: str,
    seed: int,
    figures: Sequence[str] | None = None,
    hazards: Sequence[str] | None = None,
) -> Sortie:
    """Fly the given figures and hazards amid ordinary flying. `None` draws some to suit the type.

    The same arguments give the same sortie. An attempt that fails gets no label.
    """
    require_known([aircraft], AIRCRAFT, "aircraft")
    require_known(figures or (), repertoire(AIRCRAFT[aircraft]), f"figure for the {aircraft}")
    require_known(hazards or (), HAZARDS, "hazard")
    for attempt in range(_TRIES):
        # With the type in the seed, one seed does not give every type the same weather.
        rng = np.random.default_rng([seed, attempt, *aircraft.encode()])
        try:
            return _fly(AIRCRAFT[aircraft], rng, figures, hazards)
        except CrashError as error:
            crash = error
    raise CrashError(f"The {aircraft} crashed on all {_TRIES} tries of seed {seed}") from crash


def require_known(names: Sequence[str], known: Collection[str], what: str) -> None:
    for name in names:
        if name not in known:
            raise UsageError(f"{name!r} is no known {what}; choose from {', '.join(known)}")


def _fly(
    aircraft: Aircraft,
    rng: np.random.Generator,
    figures: Sequence[str] | None,
    hazards: Sequence[str] | None,
) -> Sortie:
    airfield = Airfield(
        latitude_deg=rng.uniform(-45, 60),
        longitude_deg=rng.uniform(-170, 170),
        elevation_ft=6000 * rng.random() ** 2,  # most airfields lie low
        runway_deg=rng.uniform(0, 360),
    )
    airframe = Airframe(aircraft, airfield, (airfield.runway_deg + rng.uniform(-150, 150)) % 360)
    pilot = Pilot(aircraft, airframe, Weather(aircraft, airfield.runway_deg, rng), rng)
    programme = fly_programme(
        pilot,
        airfield,
        draw_figures(aircraft, rng) if figures is None else figures,
        draw_hazards(rng) if hazards is None else hazards,
        in_full=figures is not None or hazards is not None,
    )
    signals = _signals(_run(pilot, programme), aircraft, airframe.parked_height_ft)
    maneuvers, happened, unusual = label_attempts(signals, pilot.attempts, aircraft)
    phases = label_phases(signals)
    return Sortie(aircraft.name, aircraft.category, signals, maneuvers, phases, happened, unusual)


def _run(pilot: Pilot, programme: Flying) -> dict[str, Floats]:
    """Step the aircraft through a programme. Returns the fields of `State` and `Controls`."""
    airframe, autopilot = pilot.airframe, Autopilot(pilot.aircraft)
    state = airframe.state
    log = array("d", state + pilot.controls)
    for demand in programme:
        rolling_gust = pilot.weather.set_wind(airframe)
        if isinstance(demand, Demand):
            if state.on_ground and state.airspeed_kt < 0.5 * pilot.aircraft.stall_kt:
                raise CrashError(f"Stranded on the ground at {pilot.time_s:.0f} s")
            controls = autopilot.fly(state, demand)
        else:
            controls, steering = autopilot.taxi(state, demand)
            airframe.wheels(steering, demand.brake)
            rolling_gust = 0
        elevator, aileron, rudder, throttle = controls
        state = airframe.step(elevator, aileron + rolling_gust, rudder, throttle)
        if _crashed(state):
            raise CrashError(f"Lost at {pilot.time_s:.0f} s: {state}")
        pilot.observe(state, controls)
        log.extend(state + controls)
    if not state.on_ground or state.ground_speed_fps > 2:
        raise CrashError(f"Never came to rest: {state}")
    names = State._fields + Controls._fields
    return dict(zip(names, np.array(log).reshape(-1, len(names)).T.copy(), strict=True))


def _crashed(state: State) -> bool:
    """Written so that NaN is a crash too."""
    if state.height_ft < 25:
        upright = abs(state.roll_deg) < 20 and -6 < state.pitch_deg < 20
        return not (upright and state.climb_fps > -20)
    return not (-4 < state.normal_g < 9 and abs(state.alpha_rad) < 0.8)


def _signals(log: dict[str, Floats], aircraft: Aircraft, parked_height_ft: float) -> Signals:
    climb_share = log["climb_fps"] / np.maximum(log["true_airspeed_fps"], 30)
    # At a walking pace the air's direction means nothing.
    flying_speed = log["airspeed_kt"] > 30
    unconverted = (
        *("latitude_deg", "longitude_deg", "altitude_ft", "airspeed_kt", "pitch_deg", "roll_deg"),
        *("normal_g", "lateral_g", "longitudinal_g", "on_ground", "flaps", *Controls._fields),
    )
    channels = {name: log[name] for name in unconverted} | {
        "gps_altitude_ft": log["altitude_ft"],
        "radio_altitude_ft": log["height_ft"] - parked_height_ft,
        "ground_speed_kt": log["ground_speed_fps"] / FPS_PER_KT,
        "vertical_speed_fpm": log["climb_fps"] * 60,
        "heading_deg": log["heading_deg"] % 360,
        "roll_rate_dps": np.degrees(log["roll_rate_rps"]),
        "pitch_rate_dps": np.degrees(log["pitch_rate_rps"]),
        "yaw_rate_dps": np.degrees(log["yaw_rate_rps"]),
        "angle_of_attack_deg": np.degrees(log["alpha_rad"]) * flying_speed,
        "flight_path_deg": np.degrees(np.arcsin(np.clip(climb_share, -1, 1))),
    }
    # The analysis reads fuel flow only as a share of its peak, so rough figures are enough.
    for n in (1, 2) if aircraft.twin else (1,):
        share = lagged(0.1 + 0.9 * log[f"throttle{n}"], 1.5 * RATE_HZ)
        channels[f"engine{n}_fuel_flow_gph"] = share * (15 if aircraft.piston else 150)
    # The models have no tyres, so their wheels touch with a spike that no airframe would feel.
    touching = channels["radio_altitude_ft"] < 3
    for name in ("normal_g", "lateral_g", "longitudinal_g"):
        channels[name] = np.where(touching, moving_mean(log[name], 0.3 * RATE_HZ), log[name])
    return Signals(RATE_HZ, 0.0, channels)
