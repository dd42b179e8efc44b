"""What a sortie sets out to fly, and in what order."""

from collections.abc import Callable, Sequence

import numpy as np

from flightlake.simulator import airwork, circuit, turning
from flightlake.simulator.aircraft import Aircraft
from flightlake.simulator.airframe import Airfield
from flightlake.simulator.figures import FIGURES
from flightlake.simulator.hazards import HAZARDS
from flightlake.simulator.pilot import Flying, Pilot

_Item = Callable[[Pilot], Flying]

# A randomly drawn programme drops its remaining figures at this time, and returns to land.
_RETURN_AT_S = 2300


def draw_figures(aircraft: Aircraft, rng: np.random.Generator) -> list[str]:
    # Each figure's planned number is rounded up or down at random, so that none is rare.
    names = [
        name
        for name, figure in FIGURES.items()
        for _ in range(int(figure.planned(aircraft) + rng.random()))
    ]
    rng.shuffle(names)
    return names


def draw_hazards(rng: np.random.Generator) -> list[str]:
    count = rng.choice(4, p=[0.3, 0.2, 0.25, 0.25])
    return [str(name) for name in rng.permutation(list(HAZARDS))[:count]]


def fly_programme(
    pilot: Pilot,
    airfield: Airfield,
    figures: Sequence[str],
    hazards: Sequence[str],
    *,
    in_full: bool,
) -> Flying:
    """From taxi-out to taxi-in. Unless `in_full`, figures are dropped when time runs short."""
    runway_deg, side = airfield.runway_deg, pilot.side()
    aloft = [FIGURES[name].fly for name in figures]
    departing: list[_Item] = []
    arriving: list[_Item] = []
    for hazard in (HAZARDS[name] for name in hazards):
        if hazard.near_the_runway:
            (departing if pilot.chance(0.35) else arriving).append(hazard.fly)
        else:
            aloft.insert(int(pilot.draw(0, 0.7 * len(aloft) + 1)), hazard.fly)

    yield from circuit.taxi_out(pilot, runway_deg)
    yield from circuit.take_off(pilot, runway_deg)
    for item in departing:
        yield from item(pilot)
    if pilot.aircraft.category == "transport":
        yield from _airline_flight(pilot, airfield, aloft)
    else:
        yield from _training_flight(pilot, aloft, in_full)
    yield from circuit.join(pilot, runway_deg)
    for item in arriving:
        yield from item(pilot)
        yield from circuit.pattern(pilot, runway_deg, side)
    arrivals = (circuit.touch_and_go, circuit.touch_and_go, circuit.stop_and_go, circuit.go_around)
    for _ in range(_draw_circuits(pilot)):
        yield from arrivals[pilot.rng.integers(len(arrivals))](pilot, runway_deg)
        yield from circuit.pattern(pilot, runway_deg, side)
    yield from circuit.land(pilot, runway_deg)
    yield from circuit.taxi_in(pilot)


def _draw_circuits(pilot: Pilot) -> int:
    if pilot.aircraft.piston:
        return int(pilot.rng.choice(3, p=[0.3, 0.45, 0.25]))
    return int(pilot.aircraft.approach_kt <= 100 and pilot.chance(0.5))


def _training_flight(pilot: Pilot, items: list[_Item], in_full: bool) -> Flying:
    aircraft = pilot.aircraft
    if pilot.chance(0.6):
        yield from turning.climbing_turn(pilot)
    else:
        yield from airwork.gentle_turn(pilot, 0.8 * aircraft.climb_fpm)
    if pilot.height_ft < aircraft.work_height_ft:
        yield from pilot.change_height(
            aircraft.work_height_ft, aircraft.climb_fpm, aircraft.climb_kt
        )
    for item in items:
        if not in_full and pilot.time_s > _RETURN_AT_S:
            break
        while pilot.chance(0.17 if aircraft.aerobatic else 0.3):
            yield from airwork.some_airwork(pilot)
        yield from item(pilot)
        if pilot.chance(0.55):
            yield from pilot.straight(pilot.draw(3, 12), aircraft.cruise_kt)
    while pilot.time_s < 600:
        yield from airwork.some_airwork(pilot)
    if pilot.chance(0.5):
        yield from turning.descending_turn(pilot)


def _airline_flight(pilot: Pilot, airfield: Airfield, items: list[_Item]) -> Flying:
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
    yield from airwork.some_airwork(pilot)
    while pilot.time_s < 850:
        yield from airwork.some_airwork(pilot)

    # The destination lies at another elevation.
    pilot.airframe.move_ground(max(airfield.elevation_ft + pilot.draw(-1500, 1500), 0))
    rate_fpm = aircraft.climb_fpm * pilot.draw(0.7, 1.0)
    yield from pilot.change_height(pilot.draw(5000, 8000), rate_fpm, aircraft.cruise_kt)
    yield from pilot.straight(pilot.draw(10, 60), aircraft.cruise_kt * pilot.draw(0.8, 0.92))
    yield from airwork.gentle_turn(pilot, -pilot.draw(500, 1500))
