"""The estimator by itself, on signals that no sensor check has mended."""

import pickle
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from landings import approach
from lessons import swell
from synthetic import LIFT_OFF_S, TOUCHDOWN_S, circuit, flight

from flightlake.flight import Signals
from flightlake.models.kernels.two_states import two_state_viterbi
from flightlake.numerics.spans import runs
from flightlake.reference.airports.table import airports_with
from flightlake.tasks.cleaning.airborne import airborne
from flightlake.tasks.cleaning.runway_timing import retimed
from flightlake.tasks.cleaning.seconds import Seconds, seconds_of


def legs(frame, rate_hz=1):
    channels = {name: frame[name].to_numpy(float) for name in frame if name != "time_s"}
    found = runs(airborne(Seconds(Signals(rate_hz, 0, channels)), airports_with()))
    return [(first / rate_hz, last / rate_hz) for first, last in found]


@pytest.mark.parametrize("seed", range(20))
def test_viterbi_finds_the_best_of_all_paths(seed):
    rng = np.random.default_rng(seed)
    evidence, (entry, leave) = rng.normal(0, 2, 8), rng.uniform(0, 3, (2, 8))

    def worth(path):
        change = np.diff(np.array(path, int), prepend=int(path[0]))
        return evidence @ path - entry @ (change > 0) - leave @ (change < 0)

    best = max(product((False, True), repeat=8), key=worth)
    assert tuple(two_state_viterbi(evidence, entry, leave)) == best


def fully_equipped():
    frame = circuit()
    height = frame.altitude_ft - 500
    flying = frame.time_s.between(LIFT_OFF_S, TOUCHDOWN_S, inclusive="left")
    return frame.assign(gps_altitude_ft=height + 410, radio_altitude_ft=height, on_ground=~flying)


@pytest.mark.parametrize(
    "sensor",
    ["altitude_ft", "gps_altitude_ft", "airspeed_kt", "ground_speed_kt", "pitch_deg", "roll_deg",
     "radio_altitude_ft", "on_ground"],
)  # fmt: skip
@pytest.mark.parametrize("contact", [[], ["on_ground"], ["on_ground", "radio_altitude_ft"]])
def test_no_single_bad_sensor_decides(sensor, contact):
    frame = fully_equipped().astype(float)
    parked, cruising = frame[sensor][0], frame[sensor][300]
    dropout = frame[sensor].mask(frame.time_s.between(300, 360), parked)
    for reading in (parked, cruising, dropout):
        (leg,) = legs(frame.assign(**{sensor: reading}).drop(columns=contact))
        assert leg == pytest.approx((LIFT_OFF_S, TOUCHDOWN_S), abs=3)


@pytest.mark.parametrize(("at_s", "by_ft"), list(product((60, 516), (70, -70))))
def test_an_altimeter_step_on_the_roll_or_in_the_flare(at_s, by_ft):
    frame = circuit()
    frame.loc[at_s:, "altitude_ft"] += by_ft
    assert legs(frame) == [pytest.approx((LIFT_OFF_S, TOUCHDOWN_S), abs=2)]


@pytest.mark.parametrize(
    "readings",
    [
        {"airspeed_kt": 38, "ground_speed_kt": 15, "pitch_deg": 12},
        {"airspeed_kt": 0, "ground_speed_kt": 0},
    ],
    ids=["slow flight into wind", "a hover"],
)
def test_being_slow_and_level_high_up_is_no_landing(readings):
    frame = circuit()
    frame.loc[290:390, list(readings)] = list(readings.values())
    assert len(legs(frame)) == 1


@pytest.mark.parametrize("step_ft", [25, 100])
def test_a_coarse_altimeter(step_ft):
    frame = circuit()
    coarse = frame.assign(altitude_ft=(frame.altitude_ft / step_ft).round() * step_ft)
    assert legs(coarse) == [pytest.approx((LIFT_OFF_S, TOUCHDOWN_S), abs=8)]


def test_slow_flight_into_wind_between_a_descent_and_a_climb():
    frame = circuit()
    frame["altitude_ft"] += np.interp(
        frame.time_s, [100, 200, 240, 340, 380, 500], [0, 2000, 1600, 1600, 2000, 0]
    )
    slow = np.interp(frame.time_s, [235, 250, 330, 345], [0, 1, 1, 0])
    frame = frame.assign(roll_deg=0, airspeed_kt=frame.airspeed_kt - 55 * slow)
    assert len(legs(frame.assign(ground_speed_kt=frame.ground_speed_kt - 80 * slow))) == 1


def test_a_stall_in_a_dip_is_no_touch_and_go():
    frame = swell(circuit(), "altitude_ft", 280, 400, -150)
    for column, by in (("airspeed_kt", -50), ("ground_speed_kt", -50), ("pitch_deg", 10)):
        frame = swell(frame, column, 300, 380, by)
    assert len(legs(frame)) == 1


@pytest.mark.parametrize("gradient", [0.01, 0.08])
def test_a_car_on_a_winding_road_over_a_hill_does_not_fly(gradient):
    frame = circuit()
    speed = frame.airspeed_kt.clip(0, 55)
    climb_fps = gradient * 1.69 * speed * np.sign(300 - frame.time_s)
    road = frame.assign(
        airspeed_kt=speed,
        ground_speed_kt=speed,
        altitude_ft=500 + climb_fps.cumsum(),
        heading_deg=(60 * np.sin(frame.time_s / 8) * (speed > 0)) % 360,
        roll_deg=2 * np.sin(frame.time_s / 8),
    )
    assert legs(road) == []


def test_satellite_altitude_before_a_good_fix_is_no_flight():
    frame = fully_equipped().drop(columns=["on_ground", "radio_altitude_ft"])
    frame.loc[:20, "gps_altitude_ft"] += np.linspace(2000, 0, 21)
    assert legs(frame) == [pytest.approx((LIFT_OFF_S, TOUCHDOWN_S), abs=2)]


def test_a_soft_field_take_off_leaves_the_ground_before_it_climbs():
    frame = circuit()
    height = np.interp(frame.time_s, [80, 83, 92, 180, 400, 520], [0, 2, 3, 1000, 1000, 0])
    ground_effect = np.interp(frame.time_s, [68, 80, 84, 95], [0, -18, -10, 0])
    soft = frame.assign(gps_altitude_ft=500 + height, altitude_ft=500 + height + ground_effect)
    assert legs(soft)[0][0] == pytest.approx(LIFT_OFF_S, abs=2)


@pytest.mark.parametrize("every_s", [1, 6, 12])
def test_a_sparse_track_with_satellite_altitude_alone(every_s):
    kept = ["latitude_deg", "longitude_deg", "gps_altitude_ft", "ground_speed_kt"]
    landed, left = legs(approach("stop_and_go")[kept][::every_s], 1 / every_s)
    assert (landed[1], left[0]) == pytest.approx((200, 240), abs=every_s + 1)


def test_a_switch_times_each_edge_to_the_sample():
    frame = circuit(8)
    flying = frame.time_s.between(80.375, 519.625, inclusive="left")
    assert legs(frame.assign(on_ground=~flying), 8) == [(80.375, 519.625)]


def test_a_log_that_opens_a_second_before_lift_off_has_no_roll_to_search():
    signals = Signals(
        1.0, 0, {"altitude_ft": np.arange(60.0) * 8, "airspeed_kt": np.full(60, 70.0)}
    )
    flying = np.arange(60) > 0
    assert retimed(Seconds(signals), flying, np.zeros(60, bool)).tolist() == flying.tolist()


def test_cleanings_seconds_travel_with_a_flight_until_its_signals_change():
    flown = pickle.loads(pickle.dumps(flight(circuit())))
    assert seconds_of(flown) is flown.seconds
    assert len(seconds_of(replace(flown, signals=flown.signals.cut(0, 100)))) == 100
