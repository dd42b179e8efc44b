import pickle
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest

from flightlake.errors import UsageError
from flightlake.labels import Label
from flightlake.numerics.arrays import unwrap
from flightlake.numerics.spans import shared_s
from flightlake.reference.catalogue import SUSTAINED, TURNS
from flightlake.simulator import AIRCRAFT, fly_sortie, sortie
from flightlake.simulator.figures import repertoire
from flightlake.simulator.hazards import HAZARDS
from flightlake.simulator.labelling import label_attempts

every_type = pytest.mark.parametrize("name", AIRCRAFT)


def stretch(flown, label):
    found = next(each for each in flown.maneuvers + flown.hazards if each.label == label)
    return flown.signals.between(*found.span)


@every_type
def test_a_sortie_runs_from_standing_to_standing(full_sortie, name):
    signals = full_sortie(name).signals
    assert all(np.isfinite(values).all() for values in signals.channels.values())
    assert signals["on_ground"][[0, -1]].all()
    assert signals["ground_speed_kt"][[0, -1]].max() < 1
    assert signals["normal_g"][[0, -1]] == pytest.approx(1, abs=0.05)
    assert signals["radio_altitude_ft"].max() > 1000
    touchdowns = np.flatnonzero(np.diff(signals["on_ground"]) > 0)
    assert signals["vertical_speed_fpm"][touchdowns].min() > -600


@every_type
def test_phases_tile_the_sortie_without_flicker(full_sortie, name):
    flown = full_sortie(name)
    labels = [phase.label for phase in flown.phases]
    assert labels[:3] == ["ground", "takeoff_roll", "climb"]
    assert labels[-3:] == ["descent", "landing", "ground"]
    assert (flown.phases[0].start_s, flown.phases[-1].end_s) == (0, flown.signals.end_s)
    assert all(a.end_s == b.start_s and a.label != b.label for a, b in pairwise(flown.phases))
    assert min(phase.end_s - phase.start_s for phase in flown.phases) > 3
    landing = flown.signals.between(*flown.phases[-2].span)
    assert landing["radio_altitude_ft"][0] == pytest.approx(50, abs=2)


@pytest.mark.parametrize("name", ["c172p", "t6texan2", "f15", "737"])
def test_a_type_flies_its_repertoire_and_meets_every_hazard(full_sortie, name):
    flown = full_sortie(name)
    # A sloppy pilot may spoil one attempt.
    labels = {each.label for each in flown.maneuvers + flown.hazards}
    wanted = {*repertoire(AIRCRAFT[name]), *HAZARDS}
    assert labels <= wanted
    assert len(wanted - labels) <= 1
    assert stretch(flown, "turbulence")["normal_g"].std() > 0.16
    assert abs(stretch(flown, "upset")["roll_deg"][-1]) < 10
    for maneuver in flown.maneuvers:
        hidden_s = sum(shared_s(maneuver.span, each.span) for each in flown.hazards)
        assert hidden_s < (maneuver.end_s - maneuver.start_s) / 2


@every_type
def test_level_flight_is_calm(full_sortie, name):
    flown = full_sortie(name)
    level = [
        flown.signals.between(*phase.span)["normal_g"]
        for phase in flown.phases
        if phase.label == "level"
        and not any(shared_s(phase.span, each.span) for each in flown.hazards)
    ]
    assert np.median(np.abs(np.concatenate(level) - 1)) < 0.12  # light chop


def test_figures_do_what_their_names_say(full_sortie):
    flown = full_sortie("t6texan2")
    assert np.ptp(stretch(flown, "loop")["pitch_deg"]) > 140
    assert np.ptp(unwrap(stretch(flown, "aileron_roll")["roll_deg"])) > 330
    assert np.ptp(unwrap(stretch(flown, "steep_turn")["heading_deg"])) > 320
    for label, sense in (("immelmann", 1), ("split_s", -1), ("chandelle", 1)):
        signals = stretch(flown, label)
        assert sense * (signals["altitude_ft"][-1] - signals["altitude_ft"][0]) > 500
        turned_deg = signals["heading_deg"][-1] - signals["heading_deg"][0]
        assert turned_deg % 360 == pytest.approx(180, abs=35)


@pytest.mark.parametrize("name", ["c172p", "t6texan2"])
def test_exercises_do_what_their_names_say(full_sortie, name):
    flown = full_sortie(name)
    stall = stretch(flown, "stall")
    assert stall["angle_of_attack_deg"].max() > 11
    at_1_g_kt = stall["airspeed_kt"] / np.sqrt(np.maximum(stall["normal_g"], 1))
    assert at_1_g_kt.min() < 1.15 * AIRCRAFT[name].stall_kt
    assert stall["radio_altitude_ft"].min() > 500
    slip = stretch(flown, "sideslip")
    assert slip["roll_deg"].mean() * slip["lateral_g"].mean() < 0
    eight = stretch(flown, "lazy_eight")["roll_deg"]
    assert eight.min() < -25 < 25 < eight.max()
    load_g = stretch(flown, "wind_up_turn")["normal_g"]
    assert load_g.argmax() > 0.6 * len(load_g)


@pytest.mark.parametrize("name", ["c172p", "t6texan2", "737"])
def test_hazards_show_in_the_controls_and_the_air(full_sortie, name):
    flown = full_sortie(name)
    surfaces = ("elevator", "aileron", "rudder")
    stuck = stretch(flown, "stuck_control").cut(25, 60)  # A rudder may be freed after 2.5 s.
    assert [np.ptp(stuck[surface]) == 0 for surface in surfaces].count(True) == 1
    runaway = stretch(flown, "runaway_control").cut(1, 40)
    ramps = [np.diff(runaway[surface]) for surface in surfaces]
    assert any(np.ptp(ramp) < 1e-9 and ramp[0] for ramp in ramps)
    assert np.ptp(stretch(flown, "upset").cut(0, 25)["elevator"]) > 0
    shear = stretch(flown, "wind_shear")
    assert np.ptp(shear["airspeed_kt"] - shear["ground_speed_kt"]) > 12
    assert shear["throttle"][-2] == 1


def test_a_right_bank_turns_right(full_sortie):
    turn = stretch(full_sortie("c172p"), "steep_turn")
    heading_deg = unwrap(turn["heading_deg"])
    assert np.sign(heading_deg[-1] - heading_deg[0]) == np.sign(turn["roll_deg"].mean())


def test_failed_attempts_are_unusual_and_unlabelled(full_sortie):
    flown = full_sortie("t6texan2")
    loop = stretch(flown, "loop")
    half_loop = Label(loop.start_s, (loop.start_s + loop.end_s) / 2, "loop")
    attempts = [Label(0, 30, "turbulence"), Label(30, 40, "upset"), half_loop]
    maneuvers, hazards, unusual = label_attempts(flown.signals, attempts, AIRCRAFT["t6texan2"])
    need_no_attempt = {*TURNS, *SUSTAINED, "stall"}
    assert {each.label for each in maneuvers} <= need_no_attempt
    assert len(maneuvers) > 4
    assert hazards == []
    assert set(attempts) <= set(unusual)


def test_the_seed_decides_the_sortie():
    first, again, other = (fly_sortie("T37", seed, [], []) for seed in (3, 3, 4))
    again = pickle.loads(pickle.dumps(again))
    assert first.phases == again.phases != other.phases
    for name, values in first.signals.channels.items():
        np.testing.assert_array_equal(values, again.signals[name])


def test_a_crash_is_flown_again_but_not_for_ever(monkeypatch):
    airfields = set()

    def crashed(state):
        airfields.add(round(state.latitude_deg, 3))
        return True

    monkeypatch.setattr(sortie, "_crashed", crashed)
    with pytest.raises(sortie.CrashError, match="all 8 tries"):
        fly_sortie("c172p", 0)
    assert len(airfields) == 8


@pytest.mark.parametrize(
    "arguments", [("concorde", 0), ("c172p", 0, ["loop"]), ("c172p", 0, [], ["icing"])]
)
def test_an_unknown_name_is_refused_with_the_choices(arguments):
    with pytest.raises(UsageError, match="choose from"):
        fly_sortie(*arguments)


def test_nothing_is_printed_written_or_opened(tmp_path):
    # The 737's own file asks for two sockets, and the T38's for a log.
    script = """
import psutil
from flightlake.simulator import AIRCRAFT
from flightlake.simulator.airframe import Airfield, Airframe
frames = [Airframe(aircraft, Airfield(0, 0, 0, 0), 0) for aircraft in AIRCRAFT.values()]
assert not psutil.Process().net_connections("inet")
assert not [file for file in psutil.Process().open_files() if file.path.endswith(".csv")]
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert not list(tmp_path.iterdir())
