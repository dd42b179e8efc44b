"""Abnormal states: how each is brought about, and what must really happen for it to count."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from flightlake.flight import Signals
from flightlake.simulator.airframe import STEP_S
from flightlake.simulator.autopilot import Demand
from flightlake.simulator.figures import set_up
from flightlake.simulator.pilot import Flying, Pilot, steps

LIGHT_CHOP_RMS_G = 0.12
MODERATE_RMS_G = 0.17
MODERATE_PEAK_G = 0.5
UPSET_BANK_DEG = {"transport": 55, "trainer": 75}
UPSET_NOSE_UP_DEG = {"transport": 25, "trainer": 40}
UPSET_NOSE_DOWN_DEG = {"transport": -15, "trainer": -30}


def turbulence(pilot: Pilot) -> Flying:
    speed_kt = pilot.aircraft.cruise_kt * pilot.draw(0.9, 1.05)
    yield from set_up(pilot, speed_kt)
    heading_deg, seconds = pilot.state.heading_deg, pilot.draw(30, 120)
    bank_deg = pilot.side() * pilot.draw(10, 22) if pilot.chance(0.25) else 0
    climb_fpm = pilot.aircraft.climb_fpm * pilot.draw(-0.4, 0.5) if pilot.chance(0.4) else 0
    pilot.weather.turbulence_g = pilot.draw(0.21, 0.38)
    with pilot.attempting("turbulence"):
        for _ in steps(seconds):
            yield pilot.hold(bank_deg or pilot.bank_for(heading_deg), climb_fpm, speed_kt)
        pilot.weather.turbulence_g = 0
        yield from pilot.straight(1, speed_kt)
    yield from pilot.straight(6, speed_kt)


def _moderate_or_worse(signals: Signals, category: str) -> bool:
    scatter_g = signals["normal_g"] - 1 / np.cos(np.radians(signals["roll_deg"]))
    return bool(scatter_g.std() >= MODERATE_RMS_G and np.abs(scatter_g).max() >= MODERATE_PEAK_G)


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
            yield Demand(load_g, 8 * pilot.roll_wander, pilot.throttle, uncommanded=True)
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
        yield Demand(
            load_g + 0.3 * buffet, rate_dps * (1 + 0.35 * buffet), pilot.throttle, uncommanded=True
        )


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
        yield Demand(load_g, rate_dps, pilot.throttle, uncommanded=True)


def _beyond_normal_attitudes(signals: Signals, category: str) -> bool:
    return bool(
        np.abs(signals["roll_deg"]).max() >= UPSET_BANK_DEG[category]
        or signals["pitch_deg"].max() >= UPSET_NOSE_UP_DEG[category]
        or signals["pitch_deg"].min() <= UPSET_NOSE_DOWN_DEG[category]
    )


@dataclass(frozen=True)
class Hazard:
    fly: Callable[[Pilot], Flying]
    happened: Callable[[Signals, str], bool]  # given its stretch and the aircraft's category


HAZARDS: dict[str, Hazard] = {
    "turbulence": Hazard(turbulence, _moderate_or_worse),
    "upset": Hazard(upset, _beyond_normal_attitudes),
}
