"""What a sortie sets out to fly, and in what order."""

from collections.abc import Callable, Sequence

import numpy as np

from flightlake.simulator import airwork, circuit
from flightlake.simulator.aircraft import Aircraft
from flightlake.simulator.airframe import Airfield
from flightlake.simulator.figures import FIGURES, repertoire
from flightlake.simulator.hazards import HAZARDS
from flightlake.simulator.pilot import Flying, Pilot

# A drawn programme gives up its remaining figures at this time, and goes home.
_HOME_S = 1230


def draw_figures(aircraft: Aircraft, rng: np.random.Generator) -> list[str]:
    if aircraft.category == "transport":
        return ["steep_turn"] if rng.random() < 0.12 else []
    names = repertoire(aircraft)
    count = rng.integers(8, 13) if aircraft.aerobatic else rng.integers(3, 7)
    # Dealt like cards, so that no figure is rare.
    deck = [str(name) for _ in range(count) for name in rng.permutation(names)]
    return deck[:count]


def draw_hazards(rng: np.random.Generator) -> list[str]:
    count = rng.choice(3, p=[0.4, 0.35, 0.25])
    return [str(name) for name in rng.permutation(list(HAZARDS))[:count]]


def fly_programme(
    pilot: Pilot,
    airfield: Airfield,
    figures: Sequence[str],
    hazards: Sequence[str],
    *,
    in_full: bool,
) -> Flying:
    """From the stand to the stand. Unless `in_full`, figures are dropped when time runs short."""
    items = [FIGURES[name].fly for name in figures]
    for name in hazards:
        items.insert(int(pilot.draw(0, 0.7 * len(items) + 1)), HAZARDS[name].fly)
    yield from circuit.taxi_out(pilot, airfield.runway_deg)
    yield from circuit.take_off(pilot, airfield.runway_deg)
    if pilot.aircraft.category == "transport":
        yield from _airline_flight(pilot, airfield, items)
    else:
        yield from _training_flight(pilot, airfield, items, in_full)
    yield from circuit.land(pilot, airfield.runway_deg)
    yield from circuit.taxi_in(pilot)


def _training_flight(
    pilot: Pilot, airfield: Airfield, items: list[Callable[[Pilot], Flying]], in_full: bool
) -> Flying:
    aircraft = pilot.aircraft
    light = aircraft.approach_kt <= 100
    circuits = int(pilot.rng.integers(1, 3)) if light and pilot.chance(0.55) else 0
    yield from airwork.gentle_turn(pilot, 0.8 * aircraft.climb_fpm)
    yield from pilot.change_height(aircraft.work_height_ft, aircraft.climb_fpm, aircraft.climb_kt)
    for item in items:
        if not in_full and pilot.time_s > _HOME_S - 170 * circuits:
            break
        while pilot.chance(0.35 if aircraft.aerobatic else 0.55):
            yield from airwork.some_airwork(pilot)
        yield from item(pilot)
        if pilot.chance(0.7):
            yield from pilot.straight(pilot.draw(3, 12), aircraft.cruise_kt)
    while pilot.time_s < 600:
        yield from airwork.some_airwork(pilot)

    yield from circuit.join(pilot, airfield.runway_deg)
    side = pilot.side()
    arrivals = (circuit.touch_and_go, circuit.touch_and_go, circuit.stop_and_go, circuit.go_around)
    for _ in range(circuits):
        yield from arrivals[pilot.rng.integers(len(arrivals))](pilot, airfield.runway_deg)
        yield from circuit.pattern(pilot, airfield.runway_deg, side)


def _airline_flight(
    pilot: Pilot, airfield: Airfield, items: list[Callable[[Pilot], Flying]]
) -> Flying:
    aircraft = pilot.aircraft
    high = pilot.chance(0.4)
    altitude_ft = pilot.draw(24_000, 33_000) if high else pilot.draw(14_000, 20_000)
    cruise_ft = round(altitude_ft, -3) - airfield.elevation_ft

    yield from airwork.gentle_turn(pilot, 0.7 * aircraft.climb_fpm)
    yield from pilot.change_height(pilot.draw(5000, 8000), aircraft.climb_fpm, aircraft.climb_kt)
    yield from airwork.level_leg(pilot) if pilot.chance(0.5) else airwork.sloping_turn(pilot)
    yield from pilot.change_height(cruise_ft, aircraft.climb_fpm, aircraft.cruise_kt)
    yield from pilot.straight(pilot.draw(40, 120), aircraft.cruise_kt)
    for item in items:
        yield from item(pilot)
        yield from airwork.level_leg(pilot)
    while pilot.time_s < 850:
        yield from airwork.some_airwork(pilot)

    # The destination lies at another elevation.
    pilot.airframe.move_ground(max(airfield.elevation_ft + pilot.draw(-1500, 1500), 0))
    rate_fpm = aircraft.climb_fpm * pilot.draw(0.7, 1.0)
    yield from pilot.change_height(pilot.draw(5000, 8000), rate_fpm, aircraft.cruise_kt)
    yield from pilot.straight(pilot.draw(10, 60), aircraft.cruise_kt * pilot.draw(0.8, 0.92))
    yield from airwork.gentle_turn(pilot, -pilot.draw(500, 1500))
    yield from circuit.join(pilot, airfield.runway_deg)
