"""The definitions, on motion made by formula. The simulator's tests try them on flown figures."""

import numpy as np
import pytest

from flightlake.flight import Signals
from flightlake.reference.catalogue import CATALOGUE, turns
from flightlake.reference.catalogue.turning import banked


def flying(roll, pitch=2.0, climb_fpm=0.0, speed_kt=95.0, **others):
    """Coordinated flight at 1 Hz, unless a heading is given."""
    roll = np.asarray(roll, dtype=float)
    still = np.zeros(len(roll))
    channels = {
        "roll_deg": roll,
        "pitch_deg": still + pitch,
        "heading_deg": np.cumsum(1091 * np.tan(np.radians(roll)) / speed_kt) % 360,
        "altitude_ft": 3000 + np.cumsum(still + climb_fpm) / 60,
        "airspeed_kt": still + speed_kt,
    }
    return Signals(1, 0, channels | {name: still + values for name, values in others.items()})


def bank_through(angle_deg, bank_deg):
    seconds = round(angle_deg / (1091 * np.tan(np.radians(abs(bank_deg))) / 95))
    return np.r_[np.zeros(20), np.full(seconds, bank_deg), np.zeros(20)]


def met(signals):
    return [name for name, maneuver in CATALOGUE.items() if maneuver.flown(signals)]


@pytest.mark.parametrize(
    ("angle_deg", "bank_deg", "climb_fpm", "expected"),
    [
        (360, 45, 0, ["steep_turn"]),
        (360, -45, -800, ["steep_turn"]),
        (360, -45, -1500, ["descending_turn"]),
        (180, 45, 0, ["hard_turn"]),
        (40, 45, 0, []),
        (360, -20, 0, ["orbit"]),
        (270, 20, 0, []),
        (360, 20, 500, ["climbing_turn"]),
        (180, -20, -500, ["descending_turn"]),
        (90, 20, 500, []),
    ],
)
def test_a_turn_is_of_one_kind_at_most(angle_deg, bank_deg, climb_fpm, expected):
    signals = flying(bank_through(angle_deg, bank_deg), climb_fpm=climb_fpm)
    assert [turn.label for turn in turns(signals)] == expected
    turn = signals.between(*banked(signals)[0])
    assert met(turn) == expected
    assert CATALOGUE["orbit"].direction(turn) == ("right" if bank_deg > 0 else "left")


def test_a_dip_of_the_wings_does_not_split_a_turn_but_a_reversal_does():
    left = bank_through(400, -45)[:-20]
    left[35:37] = 0
    signals = flying(np.r_[left, bank_through(360, 45)[20:]])
    first, second = turns(signals)
    assert (first.label, second.label) == ("steep_turn", "steep_turn")
    assert first.end_s == second.start_s


def test_a_biased_sensor_does_not_lose_a_shallow_turn():
    signals = flying(np.r_[np.zeros(200), bank_through(360, 9.5)])
    signals["roll_deg"][:] -= 2
    assert [turn.label for turn in turns(signals)] == ["orbit"]


def test_a_roll_is_no_turn():
    signals = flying(np.r_[0, 0:181:45, -135:1:45, 0], heading_deg=90)
    assert met(signals) == ["aileron_roll"]
    assert turns(signals) == []


def test_a_stall_is_a_break_between_a_decay_and_a_recovery_of_speed():
    def over_time(*values):
        return np.interp(np.arange(21), [0, 12, 14, 20], values)

    pitch, speed_kt = over_time(2, 11, 0, 5), over_time(65, 42, 44, 60)
    stall = flying(np.zeros(21), pitch, over_time(0, -100, -600, 0), speed_kt)
    assert met(stall) == ["stall"]
    stall["airspeed_kt"][12] = 0
    assert met(stall) == ["stall"]
    assert met(flying(np.zeros(21), over_time(2, 11, 10, 5), 0, speed_kt)) == []
    assert met(flying(np.zeros(21), pitch, over_time(0, -100, -600, 0), speed_kt=50)) == []


def test_a_sideslip_shows_in_the_attitude_where_there_is_no_accelerometer():
    wing_low = np.full(15, -7)
    assert met(flying(wing_low, heading_deg=90, lateral_g=0.12)) == ["sideslip"]
    assert met(flying(wing_low, heading_deg=90)) == ["sideslip"]
    assert met(flying(wing_low)) == []


@pytest.mark.parametrize(("hertz", "expected"), [(0.35, ["sine_sweep"]), (0.15, [])])
def test_only_a_swing_in_the_band_is_a_sweep(hertz, expected):
    assert met(flying(10 * np.sin(2 * np.pi * hertz * np.arange(25)))) == expected


@pytest.mark.parametrize("length", [1, 2, 3, 30])
def test_missing_or_too_few_samples_are_no_maneuver(length):
    names = ("roll_deg", "pitch_deg", "heading_deg", "altitude_ft")
    signals = Signals(1, 0, {name: np.full(length, np.nan) for name in names})
    assert met(signals) == turns(signals) == []
