import numpy as np
import pandas as pd
import pytest
from synthetic import circuit, flight

from flightlake.errors import UsageError
from flightlake.lake.schema import TABLES
from flightlake.models.maneuvers.detection import Detection
from flightlake.profile import Profile
from flightlake.tasks import analyze
from flightlake.tasks.analysis import pipeline
from flightlake.tasks.analysis.alerts import with_alerts
from flightlake.tasks.context import Context


@pytest.fixture
def analyzed(tmp_path):
    def run(frame):
        frame.to_csv(tmp_path / "log.csv", index=False)
        return analyze(tmp_path / "log.csv")

    return run


def test_an_ordinary_circuit(analyzed):
    tables = analyzed(circuit())
    assert {name: list(each) for name, each in tables.items()} == {
        name: [column.name for column in table.columns] for name, table in TABLES.items()
    }
    expected = [
        "ground",
        "takeoff_roll",
        "climb",
        "level",
        "turn",
        "level",
        "descent",
        "landing",
        "ground",
    ]
    assert list(tables["phases"].phase) == expected
    assert list(tables["events"].event) == ["takeoff", "touchdown"]
    assert list(tables["states"].state) == ["normal"]
    assert tables["maneuvers"].empty
    # Overspeed and a stable approach depend on the type, which this log does not give.
    checks = set(tables["flights"].checks.item().split(","))
    assert checks >= {"phases", "maneuvers", "states", "abnormal_state", "bank", "high_load"}
    assert checks.isdisjoint({"forecasts", "overspeed", "hard_landing", "unstable_approach"})


def test_without_attitude_nothing_is_guessed(analyzed):
    tables = analyzed(circuit().drop(columns=["pitch_deg", "roll_deg"]))
    assert list(tables["states"].state) == ["not_assessable"]
    checks = set(tables["flights"].checks.item().split(","))
    assert checks >= {"phases", "high_load", "low_load", "sink_rate"}
    assert checks.isdisjoint({"maneuvers", "states", "abnormal_state", "bank", "pitch_up"})
    assert "turn" in set(tables["phases"].phase)


def test_a_gap_is_not_assessable(analyzed):
    tables = analyzed(circuit().drop(range(300, 380)))
    for table, column in (("states", "state"), ("phases", "phase")):
        (gap,) = tables[table].query(f"{column} == 'not_assessable'").itertuples()
        assert (gap.start_s, gap.end_s) == pytest.approx((300, 380), abs=6)


@pytest.mark.parametrize("name", [name for name in circuit() if name != "time_s"])
def test_any_channel_may_be_absent(analyzed, name):
    assert analyzed(circuit().drop(columns=name))["flights"].landings.item() == 1


@pytest.mark.parametrize("seconds", [12, 30])
def test_a_very_short_clip(analyzed, seconds):
    assert analyzed(circuit()[200 : 200 + seconds])["flights"].airborne_s.item() == seconds - 1


def test_a_fault_of_ours_rejects_only_that_file(analyzed, monkeypatch):
    monkeypatch.setattr(pipeline, "denoise", lambda signals: 1 / 0)
    (row,) = analyzed(circuit())["files"].itertuples()
    assert row.status == "rejected" and "ZeroDivisionError" in row.reason


@pytest.mark.parametrize("index", ["none", "time_s", "times", "elapsed"])
def test_a_dataframe_and_a_dict_give_what_a_file_and_a_profile_do(tmp_path, index):
    frame = circuit().rename(columns={"altitude_ft": "p1"})
    settings = {"fleet": "club", "channels": {"altitude_ft": "p1"}}
    frame.to_csv(tmp_path / "log.csv", index=False)
    expected = analyze(tmp_path / "log.csv", Profile(**settings))["phases"]
    elapsed = pd.to_timedelta(frame.time_s.to_numpy(), "s")
    frame = {
        "none": frame,
        "time_s": frame.set_index("time_s"),
        "elapsed": frame.drop(columns="time_s").set_axis(elapsed),
        "times": frame.drop(columns="time_s").set_axis(
            pd.Timestamp("2024-05-17", tz="UTC") + elapsed
        ),
    }[index]
    tables, columns = analyze(frame, settings), ["phase", "start_s", "end_s"]
    pd.testing.assert_frame_equal(tables["phases"][columns], expected[columns])
    assert tables["flights"].fleet.item() == "club" and len(expected) > 5
    with pytest.raises(UsageError, match="did you mean 'fleet'"):
        analyze(frame, {"flet": "club"})


def test_a_wrong_path(tmp_path):
    with pytest.raises(UsageError, match="no file or folder"):
        analyze(tmp_path / "absent.csv")


@pytest.mark.parametrize(
    ("profile", "end_s", "on_the_ground", "alert"),
    [
        (Profile(intended=("loop",), intended_floor_ft=900), 320, True, False),
        (Profile(intended_floor_ft=900), 320, True, True),
        (Profile(intended=("loop",)), 320, True, True),
        (Profile(intended=("loop",), intended_floor_ft=900), 390, True, True),
        (Profile(intended=("loop",), intended_floor_ft=900), 320, False, True),
    ],
    ids=["intended", "not listed", "too low", "outlasts it", "height unknown"],
)
def test_only_an_intended_maneuver_flown_high_is_no_alert(profile, end_s, on_the_ground, alert):
    found = flight(
        circuit() if on_the_ground else circuit()[:450].assign(airspeed_kt=90, ground_speed_kt=90)
    )
    assert np.diff(found.airborne).any() == on_the_ground
    abnormal = {"state": "abnormal", "start_s": 295, "end_s": end_s}
    (state,) = with_alerts(
        [abnormal], [Detection(300, 318, "loop")], found, Context(found), profile
    )
    assert (state["during_maneuver"], state["alert"]) == ("loop", alert)
