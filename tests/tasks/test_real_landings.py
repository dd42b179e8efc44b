"""Landings, go-arounds, runways and height on the real recordings and the cases made from them."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from synthetic import read_file

from flightlake.numerics.spans import runs
from flightlake.reference.airports.table import airports_with
from flightlake.tasks.cleaning import clean
from flightlake.tasks.cleaning.airborne import airborne
from flightlake.tasks.cleaning.seconds import Seconds
from flightlake.tasks.context import Context

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "ground.py"))


def flights(path):
    return clean(read_file(path, rate_hz=1))


def edges_s(signals):
    return [signals.at(i) for leg in runs(airborne(Seconds(signals), airports_with())) for i in leg]


def changed(signals, *absent, **channels):
    kept = {name: each for name, each in signals.channels.items() if name not in absent}
    return replace(signals, channels=kept | channels)


def test_the_school_flights(recordings):
    score = BENCHMARK["score"](recordings / "school", ())
    labelled = len(score.errors_s["takeoff"]) + len(score.errors_s["touchdown"])
    assert score.within_s(10, "takeoff", "touchdown") == labelled == 127
    assert score.within_s(5, "takeoff", "touchdown") >= 0.9 * labelled
    assert score.within_s(10, "go_around") == 9 and score.invented == []
    assert score.approaches["runway"] == score.approaches["outcome"] == score.approaches["found"]
    assert score.height_within(120) >= 0.95


def test_the_school_flights_without_a_position(recordings):
    score = BENCHMARK["score"](recordings / "school", BENCHMARK["POSITION"])
    assert score.within_s(10, "touchdown") >= 63 and score.invented == []


def test_airliners_with_altimeter_steps_and_no_switch(recordings):
    paths = sorted(recordings.glob("airline/6*"))
    assert len(paths) == 6
    for (flight,) in map(flights, paths):
        signals = changed(flight.signals, "on_ground", "radio_altitude_ft")
        lift_off_s, touchdown_s = map(signals.at, runs(flight.airborne)[0])
        on_roll, in_flare = signals.time_s > lift_off_s - 30, signals.time_s > touchdown_s - 5
        for first, second in ((0, 0), (70, 70), (70, -70), (-70, 70), (-70, -70)):
            stepped = signals["altitude_ft"] + first * on_roll + second * in_flare
            found = edges_s(changed(signals, altitude_ft=stepped))
            assert found == pytest.approx([lift_off_s, touchdown_s], abs=5)


@pytest.mark.parametrize(
    ("name", "outcomes"),
    [
        ("recordings/flight-test/citation-1", []),
        ("recordings/flight-test/citation-3", [("full_stop", 4420)]),
        ("recordings/flight-test/citation-5", [("full_stop", 4606)]),
        ("cases/radio-height-wraps", [("full_stop", 2870)]),
        ("cases/baro-step-in-flare", [("full_stop", 1370)]),
        ("cases/position-flicks-to-ramp", [("full_stop", 1370)]),
        ("cases/slow-flight-into-wind", [("full_stop", 1600)]),
        ("cases/hover-at-1000-ft", [("full_stop", 1580)]),
        ("cases/touch-and-go-in-a-clip", [("touch_and_go", 565)]),
    ],
)
def test_one_flight_with_these_approaches(recordings, name, outcomes):
    (flight,) = flights(recordings.parent / f"{name}.csv.gz")
    found = [(each.outcome, each.time_s) for each in Context(flight).approaches]
    assert found == [(outcome, pytest.approx(at_s, abs=5)) for outcome, at_s in outcomes]


def test_a_car_is_no_flight(recordings):
    assert flights(recordings.parent / "cases/car-over-hills.csv.gz") == []


@pytest.mark.parametrize("name", ["g1000-sr22-cruise", "g1000-c172-circuits"])
def test_a_speed_dropout_or_a_blocked_pitot_gives_the_same_flight(recordings, name):
    (flight,) = flights(recordings / f"garmin/{name}.csv")
    signals, speeds = flight.signals, ("airspeed_kt", "ground_speed_kt")
    dropout = {n: np.where(abs(signals.time_s - 1674) < 2, 0, signals[n]) for n in speeds}
    assert edges_s(changed(signals, **dropout)) == edges_s(signals)
    blocked = changed(signals, airspeed_kt=np.zeros(len(signals)))
    assert edges_s(blocked) == pytest.approx(edges_s(signals), abs=5)


def test_shifted_longitudes_are_given_no_airport(recordings):
    patterns = "*-c172-*", "*-cruise.csv", "*-mountains.csv", "*-spreadsheet.csv", "g3x-*", "g5-*"
    paths = [path for each in patterns for path in recordings.glob(f"garmin/{each}")]
    contexts = [Context(flight) for path in paths for flight in flights(path)]
    assert len(contexts) == 9
    assert {name for each in contexts for name in (each.departure, each.arrival)} == {None}
    assert {a.runway.airport for each in contexts for a in each.approaches} == {None}
