"""Users' own rules, from the profile to the lake."""

import math
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from lakes import backfill, files_opened, ingest, process
from lessons import lesson, swell
from synthetic import circuit, dated, flight, flights
from typer.testing import CliRunner

from flightlake.cli import app
from flightlake.errors import UsageError
from flightlake.lake import Lake
from flightlake.lake.schema import TABLES
from flightlake.profile import Profile, profile_from_dict
from flightlake.tasks import analyze, context
from flightlake.tasks.analysis.event_rows import complete_events
from flightlake.tasks.analysis.rules import evaluate_rules
from flightlake.tasks.context import Context
from flightlake.tasks.decisions import Decider
from flightlake.tasks.ingest import refresh

FAST = {"signal": "airspeed_kt", "take": "max"}


def found(frame, **rules):
    flown, profile = flight(frame), Profile(type="C172", rules=rules)
    return evaluate_rules(flown, Context(flown, profile=profile), profile)


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        (FAST | {"abov": [1]}, "did you mean 'above'"),
        (FAST | {"during": "aproach"}, "did you mean 'approach'"),
        (FAST | {"take": "maximum"}, "did you mean 'max'"),
        (FAST | {"above": ["vne"]}, "did you mean 'vne_kt'"),
        (FAST | {"where": {"hieght_ft": [1, 2]}}, "did you mean 'height_ft'"),
        (FAST | {"where": {"height_ft": [2, 1]}}, "out of order"),
        (FAST | {"above": [3, 2]}, "out of order.*'below'"),
        (FAST | {"below": ["vs0_kt", "vs0_kt + 5"]}, "out of order"),
        (FAST | {"above": [1, 2, 3, 4]}, "one to three"),
        (FAST | {"above": ["__import__('os')"]}, "not a number"),
        (FAST | {"above": [math.nan]}, "not a number"),
        (FAST | {"above": 1, "below": 0}, "not both"),
        (FAST | {"event": "proximity"}, "built-in"),
        (FAST | {"event": "a,b"}, "comma"),
        (FAST | {"for_s": "5"}, "takes a number"),
        ({"take": "max"}, "needs a signal"),
        (7, "as a table"),
    ],
)
def test_a_mistake_is_refused_with_the_rules_name(rule, said):
    with pytest.raises(UsageError, match=f"rule 'mine'.*{said}"):
        profile_from_dict({"rules": {"mine": rule}})


def test_severity_needs_its_threshold_held_and_the_measure_does_not():
    frame = circuit()
    frame.loc[200:219, "airspeed_kt"], frame.loc[208:210, "airspeed_kt"] = 106, 112
    frame.loc[300:302, "airspeed_kt"] = 104
    result = found(frame, mine=FAST | {"above": [100, "va_kt", 110], "for_s": 5})
    (event,) = result.events
    figures = [event[n] for n in ("time_s", "end_s", "value", "threshold", "severity", "unit")]
    assert figures == [200, 220, 112, 100, 2, "kt"]
    assert pd.DataFrame(result.measures).query("measure == 'mine'").value.item() == 112


def test_a_shipped_rule_can_be_edited_or_turned_off():
    edits = {"bank_max": {"above": [15]}, "pitch_max": False, "engine#_cht_max": False}
    result = found(circuit(), **edits)
    assert [(each["event"], each["threshold"]) for each in result.events] == [("bank", 15)]
    assert "pitch_up" not in result.checked and "pitch_max" not in result.measures["measure"]
    assert "engine2_cht_max" not in Profile(rules=edits).rules_in_force


def test_an_open_range_survives_being_stored():
    profile = Profile(rules={"mine": FAST | {"where": {"height_ft": [50, math.inf]}}})
    assert Profile.model_validate_json(profile.settings) == profile


def test_events_that_happen_together_are_one_occurrence():
    signals = flight(circuit()).signals
    spans = {
        "volts": (20, 590, 1),
        "bank": (200, 210, 1),
        "load": (212, 213, 2),
        "<b>": (300, 301, 1),
    }
    events = [
        {"event": name, "time_s": a, "end_s": b, "severity": n} for name, (a, b, n) in spans.items()
    ]
    rows = complete_events(events, "f1", signals, np.zeros(len(signals)), [])
    occurrences = [each["occurrence_id"] for each in rows]
    assert occurrences == ["f1-volts-20", "f1-load-212", "f1-load-212", "f1-_b_-300"]


def assert_same_results(*lakes):
    for table in TABLES:
        edited, fresh = (
            Lake(each).query(f"from {table} order by all").filter(regex="^(?!ingested)")
            for each in lakes
        )
        # The lake's signals are float32.
        pd.testing.assert_frame_equal(edited, fresh, atol=1e-3, obj=table)


def test_an_edited_rule_is_evaluated_from_the_lake_alone(tmp_path, monkeypatch):
    card, lake = tmp_path / "card", tmp_path / "lake"
    card.mkdir()
    frame = swell(lesson((200, 45, 360)), "roll_deg", 210, 230, 35).assign(Probe=1400.0, Other=1)
    dated(swell(frame, "Probe", 300, 340, 180)).to_csv(card / "log.csv", index=False)

    def write(above, signal="Probe"):
        (card / "profile.toml").write_text(
            f'[rules."<b>hot\'s"]\nsignal = "{signal}"\ntake = "max"\nabove = {above}\n'
            '[rules.turn]\nsignal = "roll_deg"\ntake = "mean"\nduring = "steep_turn"\n'
            '[rules.absent]\nsignal = "Prbe"\ntake = "min"\nbelow = 0\n'
        )

    write([1600])
    summary = process(card, lake)
    assert re.search("absent, for lack of 'Prbe'. No flight has it", "".join(summary.notes()))
    assert summary.alerts == 1 and len(Lake(lake).query("from events where alert")) > 1

    write([1500, 1550])
    with monkeypatch.context() as patch, files_opened() as opened:
        patch.delattr(refresh, "load_models")
        patch.delattr(context, "Airfields")  # None of these rules needs a runway.
        edited = backfill(card, lake, settle_s=0)
    assert (edited.refreshed, edited.lines()["Their alerts"]) == (1, "2: 1 bank, 1 <b>hot's")
    assert card / "log.csv" not in opened
    assert Lake(lake).tuples("select severity from events where event = '<b>hot''s'") == [(2,)]
    process(card, tmp_path / "fresh")
    assert_same_results(lake, tmp_path / "fresh")

    (flight_id,) = summary.flight_ids
    listed = CliRunner().invoke(app, ["rules", flight_id, "--lake", str(lake)]).stdout
    assert re.search(r"<b>hot's +profile +Probe .* above 1500, 1550\n", listed)
    assert re.search(r"absent .* not assessable: it lacks Prbe\n", listed)
    assert re.search(r"airspeed_max .* measured only: its aircraft has no overspeed_kt\n", listed)

    write([0], "Other")
    (card / "log.csv").rename(tmp_path / "log.csv")
    assert sum(backfill([], lake, settle_s=0).need_source.values()) == 1
    (tmp_path / "log.csv").rename(card / "log.csv")
    backfill([], lake, settle_s=0)
    assert Lake(lake).tuples("select value from measures where measure like '<b>%'") == [(1,)]


def test_a_series_of_edits_leaves_what_a_fresh_lake_has(tmp_path):
    card, lake, fresh = tmp_path / "card", tmp_path / "lake", tmp_path / "fresh"
    card.mkdir()
    frame = swell(lesson((200, 45, 360)), "roll_deg", 210, 230, 35)
    dated(swell(frame, "pitch_deg", 212, 228, 35)).to_csv(card / "log.csv", index=False)
    shared = 'signal = "pitch_deg"\ntake = "max"\nabove = [5, 6, 7]\nevent = "bank"'
    edits = [
        f"[rules.mine]\n{shared}",
        "[rules]\nbank_max = false\n[rules.pitch_max]\nevent = 'nose'\nabove = 10",
        "[rules.slow]\nsignal = 'approaches.touchdown_speed_kt'\ntake = 'min'\nbelow = 200",
        "[rules.low]\nsignal = 'rough_height_ft'\ntake = 'max'\nduring = 'final'\nabove = 1",
        "[rules.up]\nsignal = 'height_ft'\ntake = 'max'\nduring = 'initial_climb'\nabove = 1",
        "",
    ]
    (card / "profile.toml").write_text("")
    process(card, lake)
    ((event_id,),) = Lake(lake).tuples("select min(event_id) from events where event = 'bank'")
    for n, edit in enumerate(edits):
        (card / "profile.toml").write_text(edit)
        assert backfill(card, lake, settle_s=0).refreshed == 1
        assert_same_results(lake, ingest(fresh / str(n), card).path)

    Decider(lake).dismiss([event_id])
    shutil.copytree(lake, tmp_path / "decided")
    for edit in (edits[1], edits[2], ""):
        (card / "profile.toml").write_text(edit)
        backfill([], lake, settle_s=0)
    assert_same_results(lake, tmp_path / "decided")


def test_an_edit_finds_lost_approaches_again(tmp_path):
    dated(circuit()).to_csv(log := tmp_path / "log.csv", index=False)
    edited = Profile(rules={"mine": FAST | {"during": "final"}})
    (lost,) = ingest(tmp_path / "lake", log).path.glob("approaches/month=2024*/*")
    lost.unlink()
    backfill([], tmp_path / "lake", profile=edited, settle_s=0)
    mine = "select round(value, 2), start_s, end_s from measures where measure = 'mine'"
    (expected,) = ingest(tmp_path / "fresh", log, profile=edited).tuples(mine)
    assert Lake(tmp_path / "lake").tuples(mine) == [expected]


def test_a_profiles_rules_are_listed_with_its_types_figures(tmp_path):
    (tmp_path / "p.toml").write_text('type = "C172"\n[limits]\nbank_deg = 50')
    listed = CliRunner().invoke(app, ["rules", "--profile", str(tmp_path / "p.toml")]).stdout
    assert re.search(r"\nbank_max .* above 50, 60, 75\n", listed)
    assert re.search(r"gear_speed_max .* its aircraft has no vle_kt\n", listed)


def test_attitude_speeds_height_and_load_give_forty_measures():
    assert len(set(found(circuit()).measures["measure"])) >= 40


def test_the_dashlink_flight_gives_eighty_measures(recordings):
    (flown,) = flights((recordings / "airline/666200402020631.mat").read_bytes(), name="a.mat")
    result = evaluate_rules(flown, Context(flown, {"category": "transport"}), Profile())
    assert len(set(result.measures["measure"])) >= 80 and result.events == []


def test_measures_equal_pandas_on_a_raw_log(recordings):
    path = recordings / "school/c172_flight_16862.csv.gz"
    raw = pd.read_csv(path, skiprows=[1], skipinitialspace=True).rename(columns=str.strip)
    takes = {
        "min": pd.Series.min,
        "max": pd.Series.max,
        "max_abs": lambda values: values.abs().max(),
        "mean": pd.Series.mean,
        "at_start": lambda values: values.iloc[0],
        "at_end": lambda values: values.iloc[-1],
        "seconds": pd.Series.count,
        "change": lambda values: values.iloc[-1] - values.iloc[0],
        "loss": lambda values: (values.cummax() - values).max(),
    }
    stretches = ("airborne", "takeoff", "approach", "landing", "climb", "steep_turn", "final")
    columns = {"pitch_deg": "Pitch", "E1 EGT3": "E1 EGT3"}
    rules = {
        f"{take} {during} {signal}": {"signal": signal, "take": take, "during": during}
        for take in takes
        for during in stretches
        for signal in columns
    }
    rules["slow"] = {"signal": "roll_deg", "take": "max_abs", "where": {"airspeed_kt": [60, 70]}}
    measures = analyze(path, {"rules": rules})["measures"]
    assert measures[~measures.measure.isin(rules)].measure.nunique() >= 50
    own = measures[measures.measure.isin(rules)].set_index("measure")
    assert own.value["slow"] == pytest.approx(raw.Roll[raw.IAS.between(60, 70)].abs().max())
    assert own.index.nunique() >= 100
    for name, row in own.drop("slow").iterrows():
        values = raw[columns[rules[name]["signal"]]].loc[row.start_s : row.end_s]
        assert row.value == pytest.approx(takes[rules[name]["take"]](values), abs=2e-3), name
