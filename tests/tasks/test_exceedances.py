from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lessons import lesson, swell, with_sample
from synthetic import LIFT_OFF_S, TOUCHDOWN_S, flight, one_after_another

from flightlake.models.maneuvers.detection import Detection
from flightlake.profile import Profile
from flightlake.tasks.analysis.alerts import with_alerts
from flightlake.tasks.analysis.grading import grade
from flightlake.tasks.analysis.measures import measure
from flightlake.tasks.analysis.rules import evaluate_rules
from flightlake.tasks.context import Context

# The events that `[limits]` names.
LIMITED = {"bank", "pitch_up", "pitch_down", "high_load", "low_load", "overspeed", "sink_rate"}
LIMITED |= {"hard_landing"}


def exceedances(flown, context, profile):
    findings = evaluate_rules(flown, context, profile)
    return replace(findings, events=[row for row in findings.events if row["event"] in LIMITED])


def in_context(flown):
    return flown, Context(flown)


def found(frame, category="trainer", **limits):
    flown, profile = (
        flight(frame),
        Profile(category=category, limits={"overspeed_kt": 200} | limits),
    )
    return exceedances(flown, Context(flown, profile=profile), profile)


def names(frame, **options):
    return [row["event"] for row in found(frame, **options).events]


def not_run(frame, **options):
    return LIMITED - found(frame, **options).checked.keys()


def switched(frame):
    flying = frame.time_s.between(LIFT_OFF_S, TOUCHDOWN_S, inclusive="left")
    return frame.assign(on_ground=(~flying).astype(int))


@pytest.mark.parametrize("category", ["trainer", "transport"])
def test_a_quiet_flight_has_none_and_runs_every_check(category):
    assert names(lesson(rate_hz=8), category=category) == []
    assert not_run(lesson(rate_hz=8), category=category) == set()


@pytest.mark.parametrize(
    ("event", "column", "by", "value", "threshold"),
    [
        ("bank", "roll_deg", -70, 70, 60),
        ("pitch_up", "pitch_deg", 33, 35, 30),
        ("pitch_down", "pitch_deg", -37, 35, 30),
        ("high_load", "normal_g", 2.5, 3.5, 3),
        ("low_load", "normal_g", -1.3, -0.3, 0),
        ("overspeed", "airspeed_kt", 115, 210, 200),
    ],
)
def test_an_excursion_is_one_event_with_its_worst_value(event, column, by, value, threshold):
    (row,) = found(swell(lesson(), column, 280, 320, by)).events
    assert (row["event"], row["threshold"]) == (event, threshold)
    assert row["value"] == pytest.approx(value, rel=0.01, abs=0.03)
    assert 290 < row["time_s"] < 300 < row["end_s"] < 310
    assert event in not_run(lesson().drop(columns=column))


def test_limits_come_from_the_category_and_then_the_profile():
    frame = lesson((200, 50, 360))
    assert names(frame) == []
    assert names(frame, category="transport") == names(frame, bank_deg=48) == ["bank"]
    assert names(frame, category="transport", bank_deg=False) == []
    assert "bank" in not_run(frame, bank_deg=False)


def test_wavering_about_a_limit_is_one_excursion():
    frame = lesson((200, 60, 360), (300, 63, 360))
    frame.loc[203:236, "roll_deg"] += np.sin(np.arange(34) * 1.5)
    assert names(frame) == ["bank", "bank"]


@pytest.mark.parametrize(("rate_hz", "roll_every"), [(1, 1), (8, 1), (8, 4)])
def test_a_lone_sample_counts_only_if_the_bank_built_up_to_it(rate_hz, roll_every):
    for held_deg, expected in ((40, []), (57, ["bank"])):
        frame = with_sample(lesson((200, held_deg, 360), rate_hz=rate_hz), "roll_deg", 220, 63)
        frame.loc[frame.index % roll_every != 0, "roll_deg"] = np.nan
        assert names(frame) == expected


def test_a_bridge_does_not_make_a_glitch_last():
    frame = with_sample(lesson((200, 50, 360)), "roll_deg", 220, 80)
    frame.loc[[218, 219, 221, 222], "roll_deg"] = np.nan
    assert (flight(frame).signals["roll_deg"] > 60).sum() >= 3
    assert names(frame) == []


def test_a_channel_lost_for_much_of_the_flight_reports_but_does_not_count():
    frame = lesson((200, 70, 360))
    frame.loc[260:500, "roll_deg"] = np.nan
    assert names(frame) == ["bank"] and "bank" in not_run(frame)


def test_sinking_matters_only_near_the_ground():
    frame = lesson().assign(vertical_speed_fpm=lambda f: np.gradient(f.altitude_ft) * 60)
    assert names(swell(frame, "vertical_speed_fpm", 410, 430, -1200)) == []
    assert names(swell(frame, "vertical_speed_fpm", 462, 478, -1200)) == ["sink_rate"]


def test_every_touchdown_is_checked_for_a_hard_landing():
    soft = switched(lesson(rate_hz=8))
    # The first impact comes before the switch closes; the last is a bounce's, and is one event.
    early = with_sample(soft, "normal_g", TOUCHDOWN_S - 0.5, 2.1)
    bounced = with_sample(early, "normal_g", TOUCHDOWN_S + 4, 2.4)
    frame = one_after_another(early, soft, bounced, apart_s=1 / 8)
    rows = [(r["event"], r["time_s"], r["value"]) for r in found(frame, "transport").events]
    assert rows == [("hard_landing", 519.5, 2.1), ("hard_landing", 1719.5, 2.4)]


def test_a_slow_recorder_can_show_a_hard_landing_but_not_rule_one_out():
    frame = with_sample(switched(lesson()), "normal_g", TOUCHDOWN_S, 2.2)
    assert names(frame) == ["hard_landing"] and not_run(frame) == {"hard_landing"}
    assert "hard_landing" in not_run(lesson(rate_hz=8).drop(columns="normal_g"))
    assert "hard_landing" in not_run(lesson(rate_hz=8)[: 8 * 400])


@pytest.mark.parametrize(
    ("intended", "floor_ft", "alert"),
    [(["steep_turn"], 900, False), ([], 900, True), (["steep_turn"], 1500, True)],
)
def test_exceedances_alert_by_the_states_rule(intended, floor_ft, alert):
    frame, profile = lesson((210, 65, 360)), Profile(intended=intended, intended_floor_ft=floor_ft)
    events = [*found(frame).events, {"event": "takeoff", "time_s": 80}]
    bank, takeoff = with_alerts(
        events, [Detection(210, 249, "steep_turn")], *in_context(flight(frame)), profile
    )
    assert (bank["during_maneuver"], bank["alert"]) == ("steep_turn", alert)
    assert takeoff["alert"] is False


@pytest.mark.parametrize(
    ("gain_kt", "bank_deg", "alert"),
    [(40, 0, False), (0, 0, True), (40, 50, True)],
    ids=["a dive for speed", "a plain descent", "a spiral"],
)
def test_the_dive_that_sets_up_an_intended_figure_is_excused(gain_kt, bank_deg, alert):
    frame = swell(lesson(), "altitude_ft", 200, 340, 600)
    frame = swell(swell(frame, "airspeed_kt", 270, 350, gain_kt), "roll_deg", 275, 295, bank_deg)
    profile = Profile(intended=("loop",), intended_floor_ft=900)
    abnormal = {"state": "abnormal", "start_s": 268, "end_s": 330}
    (state,) = with_alerts(
        [abnormal], [Detection(310, 330, "loop")], *in_context(flight(frame)), profile
    )
    assert state["alert"] == alert


@given(
    st.sets(st.sampled_from(list(lesson())), max_size=4), st.integers(0, 599), st.integers(0, 60)
)
def test_any_stretch_of_any_recording_gets_a_verdict(absent, start_s, seconds):
    flown, profile = flight(lesson((200, 70, 360))), Profile(intended=["loop"])
    channels = {name: each for name, each in flown.signals.channels.items() if name not in absent}
    flown = replace(flown, signals=replace(flown.signals, channels=channels))
    finds = [Detection(start_s, start_s + seconds, "loop")]
    (row,) = grade(measure(finds, flown.signals), flown, profile)
    if absent & {"altitude_ft", "heading_deg"}:
        assert row["grade"] != "within"
    events = exceedances(*in_context(flown), profile).events
    alerts = [row["alert"] for row in with_alerts(events, finds, *in_context(flown), profile)]
    assert alerts == ([] if "roll_deg" in absent else [True])
