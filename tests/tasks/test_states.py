"""The kind and size of abnormal stretches, and what a fleet's own flights teach."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from synthetic import circuit, flight, read_file
from weights import reloaded

from flightlake.flight import Signals
from flightlake.labels import Label
from flightlake.lake.model_store import Pins
from flightlake.models.states.srbm_gp import StateModel
from flightlake.models.stored import Weights
from flightlake.simulator import fly_sortie
from flightlake.simulator.hazards import HAZARDS
from flightlake.tasks.analysis.denoise import denoise
from flightlake.tasks.analysis.disturbances import Disturbance, find_disturbances, limits_for
from flightlake.tasks.analysis.features import window_features
from flightlake.tasks.analysis.model_set import load_models
from flightlake.tasks.analysis.states import find_states
from flightlake.tasks.cleaning import clean, timed
from flightlake.tasks.training import sorties
from flightlake.tasks.training.added_disturbances import roll_oscillation, turbulence
from flightlake.tasks.training.examples import Example
from flightlake.tasks.training.states import (
    AS_STORED,
    CLEAR_ONLY,
    fit_states,
    fleet_limits,
    score_states,
)
from flightlake.tasks.training.window_labels import true_states


@pytest.fixture(scope="module")
def shipped():
    return load_models(Pins({}), None).states


def abnormal(found, model, category="trainer"):
    windows = window_features(denoise(found.signals), found.airborne)
    rows = find_states(found, windows, category, model)
    return [row for row in rows if row["state"] == "abnormal"]


def with_added(column, added, rate_hz=1, seed=0):
    """A circuit with 40 s of something added to its level flight, from 320 s."""
    frame = circuit(rate_hz, seed=seed)
    during = frame.time_s.between(320, 360, inclusive="left")
    frame.loc[during, column] += added(frame.time_s[during].to_numpy() - 320)
    return flight(frame)


def rough(rms_g, rate_hz=1, seed=0):
    rng = np.random.default_rng(seed)
    return with_added("normal_g", lambda t: turbulence(t, rms_g, 0.4, rng), rate_hz, seed)


@pytest.mark.parametrize("rate_hz", [1, 10])
@pytest.mark.parametrize("period_s", [2.2, 3, 6, 12])
def test_a_roll_oscillation_is_named_and_measured(shipped, rate_hz, period_s):
    found = with_added("roll_deg", lambda t: roll_oscillation(t, 14, period_s, 0), rate_hz)
    (row,) = abnormal(found, shipped)
    assert (row["kind"], row["unit"]) == ("roll_oscillation", "deg")
    # One sample a second misses the peaks of quick swings.
    assert row["size"] == pytest.approx(14, rel=0.05 if rate_hz > 1 else 0.35)
    assert (row["start_s"], row["end_s"]) == pytest.approx((320, 360), abs=6)


@pytest.mark.parametrize("rate_hz", [1, 10])
def test_turbulence_is_told_with_its_load_and_its_length(shipped, rate_hz):
    found = rough(0.35, rate_hz)
    (row,) = abnormal(found, shipped)
    assert (row["kind"], row["unit"]) == ("turbulence", "g") and 0.28 < row["size"] < 0.45
    assert (row["start_s"], row["end_s"]) == pytest.approx((320, 360), abs=5)
    if rate_hz == 1:
        load_g, seconds = found.signals["normal_g"], row["end_s"] - row["start_s"]
        told = f"turbulence, {load_g.min():.1f} to {load_g.max():.1f} g for {seconds:.0f} s"
        assert row["summary"] == told


def test_chop_is_normal_in_a_light_aircraft_even_if_the_model_doubts_it(shipped, monkeypatch):
    monkeypatch.setattr(StateModel, "probability", lambda self, inputs: np.ones(len(inputs)))
    assert abnormal(rough(0.16), shipped) == []


def test_a_passed_limit_needs_the_models_verdict(shipped, monkeypatch):
    monkeypatch.setattr(StateModel, "probability", lambda self, inputs: np.zeros(len(inputs)))
    assert abnormal(rough(0.35), shipped) == []


def checks_passed(category="trainer", **corners):
    """In 100 s of level flight, with some channels drawn through their corners."""
    level = {"roll_deg": 0, "pitch_deg": 2, "normal_g": 1, "lateral_g": 0, "flight_path_deg": 0}
    level |= {"airspeed_kt": 100, "ground_speed_kt": 100, "altitude_ft": 0, "heading_deg": 90}
    channels = {name: np.full(100, float(value)) for name, value in level.items()}
    channels |= {name: np.interp(np.arange(100), *each) for name, each in corners.items()}
    found = find_disturbances(Signals(1.0, 0.0, channels), limits_for(category, {}))
    return {each.check: round(each.size, 2) for each in found}


SWINGS = np.arange(20, 60, 2), 1 + 0.5 * (-1) ** np.arange(20)
TWO_TURNS = [20, 23, 28, 31, 34, 37, 42, 45, 48, 51, 56, 59], [0, 28, 28, 0] * 3


@pytest.mark.parametrize(
    ("corners", "expected"),
    [
        ({}, {}),
        ({"roll_deg": ([40, 43, 46], [0, -100, 0])}, {"upset_bank_deg": 100, "bank_deg": 100}),
        ({"roll_deg": ([40, 43, 46], [0, 55, 0])}, {"bank_deg": 55}),
        ({"roll_deg": ([40, 43, 70, 73], [0, 55, 55, 0])}, {}),
        ({"roll_deg": TWO_TURNS}, {}),
        ({"pitch_deg": ([40, 45, 50], [2, 28, -20])}, {"nose_up_deg": 28, "nose_down_deg": 20}),
        ({"normal_g": ([49, 50, 51], [1, 1.9, 1])}, {"sudden_load_g": 0.9}),
        ({"lateral_g": ([40, 41, 60, 61], [0, -0.3, -0.3, 0])}, {"sideslip_g": 0.3}),
        ({"airspeed_kt": ([40, 50], [100, 80])}, {"wind_shear_kt": 20}),
        ({"airspeed_kt": ([40, 50], [100, 80]), "heading_deg": ([30, 60], [90, 180])}, {}),
        ({"airspeed_kt": ([40, 50], [55, 32]), "ground_speed_kt": ([0], [55])}, {}),
    ],
    ids=[
        *("level", "upset", "brief bank", "steep turn", "turns the same way", "stall", "one jolt"),
        *("sideslip", "shear", "turning downwind", "pitot error"),
    ],
)  # fmt: skip
def test_each_check_measures_its_own_disturbance(corners, expected):
    assert checks_passed(**corners) == expected


def test_regular_swings_of_load_are_an_oscillation():
    assert checks_passed(normal_g=SWINGS)["pitch_oscillation_g"] == 0.5


def test_a_steep_turn_is_an_upset_in_a_transport():
    turn = [40, 43, 70, 73], [0, 55, 55, 0]
    assert checks_passed("transport", roll_deg=turn) == {"upset_bank_deg": 55}


def test_a_summary_leaves_out_a_load_that_is_unknown(shipped):
    frame = circuit().drop(columns="normal_g")
    frame.loc[320:328, "roll_deg"] = [0, 25, 50, 75, 100, 75, 50, 25, 0]
    found = flight(frame)
    channels = {name: each for name, each in found.signals.channels.items() if name != "normal_g"}
    (row,) = abnormal(replace(found, signals=replace(found.signals, channels=channels)), shipped)
    assert row["summary"].startswith("upset, 100° of bank, pitch 2° to 2° for ")


def example(found, **labels):
    return Example(
        found, denoise(found.signals), "trainer", found.flight_id, complete=False, **labels
    )


def test_a_fleet_learns_its_own_normal_without_labels(shipped, tmp_path):
    fleet = [example(rough(0.3, seed=seed)) for seed in range(1, 7)]
    model = reloaded(fit_states(fleet, 0, shipped), tmp_path)
    usual, worse = rough(0.27), rough(0.55)
    assert abnormal(usual, shipped) and not abnormal(usual, model)
    assert [row["kind"] for row in abnormal(worse, model)] == ["turbulence"]
    rolling = with_added("roll_deg", lambda t: roll_oscillation(t, 14, 5, 0))
    assert abnormal(rolling, model) and abnormal(usual, model, "transport")


def test_neither_a_rare_disturbance_nor_an_upset_becomes_routine():
    flights = [[Disturbance("upset_bank_deg", 0, 9, 180)] for _ in range(10)]
    for each, size in zip(flights, (0.9, 0.5, 0.3), strict=False):
        each += [Disturbance("turbulence_g", 0, 9, size)]
    flights[0] += [Disturbance("wind_shear_kt", 0, 9, 30)] * 5
    assert fleet_limits(flights) == {"turbulence_g": 0.33}


def test_a_labelled_stretch_alerts_though_it_passes_no_limit(shipped, tmp_path):
    def swaying(seed):
        return with_added("roll_deg", lambda t: roll_oscillation(t, 5, 4, seed), seed=seed)

    labels = {"hazards": [Label(320, 360, "abnormal")], "calm": [Label(90, 310, "normal")]}
    model = fit_states([example(swaying(seed), **labels) for seed in (1, 2, 3)], 0, shipped)
    (row,) = abnormal(swaying(4), reloaded(model, tmp_path))
    assert row["kind"] == "labelled" and row["start_s"] == pytest.approx(320, abs=12)
    assert not abnormal(swaying(4), shipped) and not abnormal(flight(circuit()), model)


def test_a_model_stored_by_the_first_release_still_runs(shipped):
    arrays = {
        name: each for name, each in shipped.weights().arrays.items() if "labelled" not in name
    }
    old = StateModel.load(Weights(arrays, {}))
    assert [row["kind"] for row in abnormal(rough(0.35), old)] == ["turbulence"]


def test_every_window_of_a_completely_labelled_flight_is_scored():
    labels = {"hazards": [Label(300, 340, "upset")], "unusual": [Label(200, 250, "unsettled")]}
    each = replace(example(flight(circuit()), **labels), complete=True)
    known, truth = true_states(each, window_features(each.smooth, each.flight.airborne))
    assert known.all() and truth.sum() == 8


def flown(specs, figures, hazards):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sorties, "fly_sortie", partial(fly_sortie, figures=figures, hazards=hazards))
        return [each for spec in specs for each in sorties.fly(spec)]


@pytest.fixture(scope="module")
def hazards():
    """Every hazard in each type left out of training, at 10 Hz and at 1 Hz."""
    return flown(sorties.for_scoring(4, seed=11), [], list(HAZARDS))


def test_steep_turns_can_be_taught_as_abnormal_without_forgetting_hazards(hazards, shipped):
    *taught, unseen = (
        example(each.flight, hazards=[m for m in each.maneuvers if m.label == "steep_turn"])
        for each in flown(sorties.specs({"c182": 3}, [11], ["garmin"]), ["steep_turn"] * 4, [])
    )
    model = fit_states(taught, 0, shipped)
    assert score_states([unseen], model)[AS_STORED]["abnormal found"] > 0.7
    assert score_states([unseen], shipped)[AS_STORED]["abnormal found"] < 0.2
    assert score_states(hazards, model)[CLEAR_ONLY]["abnormal found"] > 0.8


def test_the_shipped_model_on_types_left_out(hazards, shipped):
    scores = score_states(hazards, shipped)
    assert scores[CLEAR_ONLY]["balanced accuracy"] >= 0.9
    assert scores[AS_STORED]["balanced accuracy"] >= 0.85


def test_a_simulated_hazard_is_named_and_starts_when_it_does(hazards, shipped):
    late_s, named = [], []
    for each in hazards:
        rows = abnormal(each.flight, shipped, each.category)
        for hazard in each.hazards:
            nearest = min(rows, key=lambda row: abs(row["start_s"] - hazard.start_s))
            late_s.append(abs(nearest["start_s"] - hazard.start_s))
            if "control" not in hazard.label:
                named.append(late_s[-1] < 20 and hazard.label in nearest["kind"])
    assert len(late_s) >= 30 and np.median(late_s) <= 3 and np.mean(named) >= 0.75


@pytest.fixture(scope="module")
def light_aircraft(recordings):
    logs = [*recordings.glob("school/*.gz"), *recordings.glob("garmin/g1000-c172*")]
    return {log.name: read_file(log) for log in logs}


def test_no_real_alert_stays_within_ordinary_flight(light_aircraft, shipped):
    excursions = []
    for found in (each for recording in light_aircraft.values() for each in clean(recording)):
        for row in abnormal(found, shipped):
            flown = found.signals.between(row["start_s"], row["end_s"])
            shares = flown["roll_deg"] / 30, flown["pitch_deg"] / 15, 2 * (flown["normal_g"] - 1)
            excursions.append(np.nanmax(np.abs(shares)))
    assert 5 < len(excursions) < 30 and min(excursions) > 1


@pytest.mark.parametrize(
    ("channel", "added", "kind"),
    [
        ("roll_deg", lambda t: roll_oscillation(t, 14, 5, 0), "roll_oscillation"),
        ("normal_g", lambda t: turbulence(t, 0.35, 0.5, np.random.default_rng(0)), "turbulence"),
    ],
)
def test_a_disturbance_added_to_real_chop_is_caught(light_aircraft, shipped, channel, added, kind):
    recording = light_aircraft["c172_flight_16859.csv.gz"]
    samples = timed(recording)
    stamps_s, values = samples.channels[channel]
    during = (stamps_s >= 1500) & (stamps_s < 1540)
    values = values.copy()
    values[during] += added(stamps_s[during])
    samples = replace(samples, channels=samples.channels | {channel: (stamps_s, values)})
    (row,) = abnormal(*clean(recording, samples), shipped)
    assert row["kind"] == kind and row["start_s"] == pytest.approx(1500, abs=12)
