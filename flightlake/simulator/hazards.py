"""Abnormal states: how each is brought about, and what must really happen for it to count."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from flightlake.flight import Signals
from flightlake.numerics.air_data import FPS_PER_KT, true_airspeed_kt
from flightlake.numerics.arrays import moving_mean
from flightlake.simulator import circuit, failures
from flightlake.simulator.airframe import STEP_S
from flightlake.simulator.autopilot import Demand, clip
from flightlake.simulator.handling import set_up
from flightlake.simulator.pilot import Flying, Pilot, steps

# Real light aircraft meet chop like this on any sunny afternoon.
LIGHT_CHOP_RMS_G = 0.16
MODERATE_RMS_G = {"transport": 0.17, "trainer": 0.21}
MODERATE_PEAK_G = 0.5
UPSET_BANK_DEG = {"transport": 55, "trainer": 75}
UPSET_NOSE_UP_DEG = {"transport": 25, "trainer": 40}
UPSET_NOSE_DOWN_DEG = {"transport": -15, "trainer": -30}
SHEAR_KT = 15
OSCILLATION_S = 15
OSCILLATION_RMS_DEG = 4
OSCILLATION_RMS_G = 0.18


def turbulence(pilot: Pilot) -> Flying:
    speed_kt = pilot.aircraft.cruise_kt * pilot.draw(0.9, 1.05)
    yield from set_up(pilot, None)
    heading_deg, seconds = pilot.state.heading_deg, pilot.draw(30, 100)
    bank_deg = pilot.side() * pilot.draw(10, 22) if pilot.chance(0.25) else 0
    start_deg = pilot.turned_deg
    climb_fpm = pilot.aircraft.climb_fpm * pilot.draw(-0.4, 0.5) if pilot.chance(0.4) else 0
    least_g = MODERATE_RMS_G[pilot.aircraft.category] + 0.015
    pilot.weather.turbulence_g = least_g + 0.2 * pilot.draw(0, 1) ** 2  # most is barely moderate
    with pilot.attempting("turbulence"):
        for _ in steps(seconds):
            if bank_deg and abs(pilot.turned_deg - start_deg) > 110:
                bank_deg, heading_deg = 0, pilot.state.heading_deg
            yield pilot.hold(bank_deg or pilot.bank_for(heading_deg), climb_fpm, speed_kt)
        pilot.weather.turbulence_g = 0
        yield from pilot.straight(1, speed_kt)
    yield from pilot.straight(6, speed_kt)


def _moderate_or_worse(signals: Signals, category: str) -> bool:
    scatter_g = signals["normal_g"] - 1 / np.cos(np.radians(signals["roll_deg"]))
    rough = scatter_g.std() >= MODERATE_RMS_G[category]
    return bool(rough and np.abs(scatter_g).max() >= MODERATE_PEAK_G)


def upset(pilot: Pilot) -> Flying:
    """The aircraft departs by itself, the pilot is startled for a moment, then recovers."""
    aircraft = pilot.aircraft
    speed_kt = aircraft.cruise_kt * pilot.draw(0.88, 1.0)
    yield from set_up(pilot, speed_kt, extra_height_ft=max(0.5 * aircraft.work_height_ft, 1500))
    yield from pilot.straight(pilot.draw(5, 12), speed_kt)
    pilot.weather.turbulence_g = pilot.draw(0, 0.2)
    with pilot.attempting("upset"):
        yield from _roll_departure(pilot) if pilot.chance(0.75) else _pitch_departure(pilot)
        load_g = pilot.draw(0.3, 1.1)
        for _ in steps(pilot.draw(0.5, 2.5)):
            yield Demand(load_g, 8 * pilot.roll_wander, pilot.throttle)
        pilot.weather.turbulence_g = 0
        pull_g = pilot.draw(3, 4.5) if aircraft.aerobatic else pilot.draw(2, 3)
        yield from pilot.recover(pull_g, aircraft.roll_rate_dps * pilot.draw(0.6, 1.4))
    yield from pilot.straight(8, speed_kt)


def _roll_departure(pilot: Pilot) -> Flying:
    aircraft = pilot.aircraft
    least_deg = UPSET_BANK_DEG[aircraft.category] + 5
    full_roll = pilot.chance(0.2)
    angle_deg = pilot.draw(270, 380) if full_roll else pilot.draw(least_deg, least_deg + 80)
    rate_dps = pilot.draw(40, 65) if full_roll else pilot.draw(12, 55)
    rate_dps *= pilot.side() * (1.5 if aircraft.aerobatic else 1)
    load_g, buffet_rps, rolled_deg = pilot.draw(0.1, 1.5), pilot.draw(1, 3), 0.0
    for step in steps(15):
        rolled_deg += math.degrees(pilot.state.roll_rate_rps) * STEP_S
        if abs(rolled_deg) > angle_deg or pilot.state.pitch_deg < -50:
            return
        buffet = math.sin(buffet_rps * step * STEP_S)
        yield Demand(load_g + 0.3 * buffet, rate_dps * (1 + 0.35 * buffet), pilot.throttle)


def _pitch_departure(pilot: Pilot) -> Flying:
    category = pilot.aircraft.category
    if pilot.chance(0.65):
        load_g, pitch_deg = pilot.draw(-0.8, 0.1), UPSET_NOSE_DOWN_DEG[category] - pilot.draw(3, 25)
    else:
        load_g, pitch_deg = pilot.draw(2, 3), UPSET_NOSE_UP_DEG[category] + pilot.draw(3, 15)
    rate_dps = pilot.draw(-7, 7)
    for _ in steps(15):
        if pilot.state.pitch_deg / pitch_deg > 1:
            return
        yield Demand(load_g, rate_dps, pilot.throttle)


def _beyond_normal_attitudes(signals: Signals, category: str) -> bool:
    return bool(
        np.abs(signals["roll_deg"]).max() >= UPSET_BANK_DEG[category]
        or signals["pitch_deg"].max() >= UPSET_NOSE_UP_DEG[category]
        or signals["pitch_deg"].min() <= UPSET_NOSE_DOWN_DEG[category]
    )


def wind_shear(pilot: Pilot) -> Flying:
    """A microburst or a sudden loss of headwind, met low down on the runway heading."""
    aircraft, weather = pilot.aircraft, pilot.weather
    heading_deg, climbing = pilot.state.heading_deg, pilot.throttle > 0.5 and pilot.path_rad > 0.02
    if not climbing:
        yield from circuit.approach(pilot, heading_deg, pilot.height_ft * pilot.draw(0.6, 0.85))
    speed_kt, climb_fpm = pilot.state.airspeed_kt, 60 * pilot.state.climb_fps
    loss_fps = (18 + (17 if aircraft.piston else 32) * pilot.draw(0, 1) ** 1.5) * FPS_PER_KT
    microburst = pilot.chance(0.6)
    seconds = pilot.draw(18, 35) if microburst else pilot.draw(10, 16)
    sink_fps = min(loss_fps * pilot.draw(0.2, 0.5), pilot.height_ft / seconds) * microburst
    noticed_s = seconds * pilot.draw(0.4, 0.6)
    weather.turbulence_g = pilot.draw(0, 0.13)
    with pilot.attempting("wind_shear"):
        for step in steps(seconds + 3):
            progress = min(step * STEP_S / seconds, 1)
            if microburst:
                tailwind_fps = -loss_fps / 2 * math.sin(math.tau * progress)
            else:
                tailwind_fps = loss_fps * math.sin(min(1.8 * progress, 1) * math.pi / 2) ** 2
            weather.shear(tailwind_fps, heading_deg)
            weather.downdraft_fps = sink_fps * math.sin(math.pi * progress) ** 2
            if step * STEP_S < noticed_s and pilot.height_ft > 250:
                yield pilot.hold(pilot.bank_for(heading_deg), climb_fpm, speed_kt)
            else:
                # The escape: full power, and as much climb as the speed will bear.
                spare = clip((pilot.state.airspeed_kt / aircraft.approach_kt - 0.85) / 0.2, 0, 1)
                escape_fpm = spare * min(aircraft.climb_fpm, 2000)
                yield pilot.hold(0, escape_fpm, speed_kt, throttle=1, comfort_g=0.35)
    weather.turbulence_g = 0
    # The lost headwind returns slowly, so that this is not a second shear.
    for _ in steps(0 if microburst else 40):
        tailwind_fps -= loss_fps * STEP_S / 40
        weather.shear(tailwind_fps, heading_deg)
        yield pilot.hold(0, 0.4 * min(aircraft.climb_fpm, 2000), 1.15 * aircraft.approach_kt)
    yield from circuit.climb_out(pilot, heading_deg)


def _headwind_changed(signals: Signals, category: str) -> bool:
    through_air_kt = true_airspeed_kt(signals) * np.cos(np.radians(signals["flight_path_deg"]))
    headwind_kt = moving_mean(through_air_kt - signals["ground_speed_kt"], 2 * signals.rate_hz)
    return bool(np.ptp(headwind_kt) >= SHEAR_KT)


def oscillation(pilot: Pilot) -> Flying:
    """A pilot-induced oscillation or a Dutch roll. Unlike a sweep, it grows and decays."""
    speed_kt = pilot.aircraft.cruise_kt * pilot.draw(0.85, 1.05)
    yield from set_up(pilot, None)
    yield from pilot.straight(pilot.draw(5, 10), speed_kt)
    kind, seconds = pilot.rng.choice(["pitch", "roll", "dutch_roll"]), pilot.draw(17, 60)
    quick = kind == "pitch" and pilot.aircraft.category == "trainer" and pilot.chance(0.35)
    swing_rps = math.tau * (pilot.draw(0.48, 0.6) if quick else pilot.draw(0.11, 0.23))
    swing_g, swing_deg = pilot.draw(0.4, 0.85) * (1.4 if quick else 1), pilot.draw(10, 25)
    growth_s, ebb_rps, phase = pilot.draw(2, 6), pilot.draw(0.15, 0.4), 0.0
    with pilot.attempting("oscillation"):
        for step in steps(seconds):
            time_s = step * STEP_S
            size = min(0.3 + time_s / growth_s, 1, (seconds - time_s) / 2)
            size *= 1 + 0.25 * math.sin(ebb_rps * time_s)
            phase += swing_rps * (1 + 0.12 * pilot.roll_wander) * STEP_S
            demand = pilot.hold(0, 0, speed_kt, roll_rate_dps=2)
            if kind == "pitch":
                yield demand._replace(load_g=demand.load_g + size * swing_g * math.sin(phase))
                continue
            rate_dps = demand.roll_rate_dps + size * swing_deg * swing_rps * math.cos(phase)
            pedal = size * pilot.pedal_for(yaw_rps2=0.01 * swing_deg) * math.sin(phase + 2)
            yield demand._replace(
                roll_rate_dps=rate_dps, pedal=pedal if kind == "dutch_roll" else None
            )
    yield from pilot.straight(8, speed_kt)


def _kept_swinging(signals: Signals, category: str) -> bool:
    def swing(name: str) -> float:
        return float(np.std(signals[name] - moving_mean(signals[name], 10 * signals.rate_hz)))

    large = swing("roll_deg") >= OSCILLATION_RMS_DEG or swing("normal_g") >= OSCILLATION_RMS_G
    return large and signals.end_s - signals.start_s >= OSCILLATION_S


@dataclass(frozen=True)
class Hazard:
    fly: Callable[[Pilot], Flying]
    happened: Callable[[Signals, str], bool]  # given its stretch and the aircraft's category
    near_the_runway: bool = False


HAZARDS: dict[str, Hazard] = {
    "turbulence": Hazard(turbulence, _moderate_or_worse),
    "upset": Hazard(upset, _beyond_normal_attitudes),
    "wind_shear": Hazard(wind_shear, _headwind_changed, near_the_runway=True),
    "oscillation": Hazard(oscillation, _kept_swinging),
    "stuck_control": Hazard(failures.stuck_control, failures.departed),
    "runaway_control": Hazard(failures.runaway_control, failures.departed),
}
