"""Decisions change one row at once, can be undone, and outlast whatever reads the flight again."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from datetime import timedelta

import pandas as pd
import pyarrow.parquet as pq
import pytest
from lakes import backfill, ingest, nightly, run
from lessons import lesson
from synthetic import START, dated
from traffic import passing, placed, write
from typer.testing import CliRunner

from flightlake.cli import app
from flightlake.errors import UsageError
from flightlake.labels import Label
from flightlake.lake import Lake, rows
from flightlake.lake.commit import open_writer
from flightlake.lake.removal import remove
from flightlake.lake.schema import TABLES
from flightlake.reference.catalogue import CATALOGUE
from flightlake.tasks.decisions import Decider
from flightlake.tasks.decisions.measuring import measure_decided
from flightlake.tasks.ingest.staging import stage_jobs
from flightlake.tasks.planning.files import find_jobs

FLOWN = lesson((200, -45, 360), (260, 45, 390), (340, 45, 360))
PROFILE = "[limits]\nbank_deg = 40\nhigh_load_g = 1.3"
MISSED = Label(120, 150, "my_climb")
HOSTILE = "'); drop table flights; -- <b>=1+1</b> {0} \x1b[31m é\nsecond line"


def save(folder, name, frame, profile=PROFILE):
    folder.mkdir(exist_ok=True)
    (folder / "profile.toml").write_text(profile)
    frame.to_csv(folder / name, index=False)
    return folder / name


@pytest.fixture(scope="module")
def undecided(tmp_path_factory):
    here = tmp_path_factory.mktemp("decisions")
    return ingest(here / "lake", save(here / "card", "log.csv", dated(FLOWN)))


@pytest.fixture
def lake(undecided, tmp_path):
    return Lake(shutil.copytree(undecided.path, tmp_path / "lake"))


def key(lake):
    ((only,),) = lake.tuples("select flight_id from flights")
    return only


def standing(lake):
    return [Label(*e) for e in lake.tuples("select start_s, end_s, maneuver from maneuvers")]


def banks(lake, column="event_id"):
    return list(lake.query("from events where event = 'bank' order by time_s")[column])


def contents(lake):
    return {
        name: [e.read_bytes() for e in sorted(lake.path.glob(f"{name}/**/*.*"))] for name in TABLES
    }


def plain(lake, table):
    """As a reader that knows nothing of flightlake sees it."""
    return set(pd.read_parquet(lake.path / table).astype(object).map(str).itertuples(index=False))


def decide_one_of_each(lake):
    """Returns the maneuvers that then stand."""
    decider, (first, second, third) = Decider(lake.path), standing(lake)
    renamed = replace(second, label="mine")
    decider.reject(key(lake), first)
    decider.correct(key(lake), second, renamed)
    decider.add(key(lake), MISSED.shifted(first.start_s - 200))
    decider.dismiss(banks(lake)[1:2], "briefed")
    return [MISSED.shifted(first.start_s - 200), renamed, third]


def assert_decided(lake, expected):
    found = standing(lake)
    assert [each.label for each in found] == [each.label for each in expected]
    assert [t for e in found for t in e.span] == pytest.approx(
        [t for e in expected for t in e.span]
    )
    assert lake.tuples("from maneuvers where peak_bank_deg is null") == []
    assert banks(lake, "alert") == [True, False, True]
    noted = "select e.note from events e join decisions using (flight_id, event_id) where dismissed"
    assert lake.tuples(noted) == [("briefed",)]


@pytest.mark.parametrize(
    ("action", "right"),
    [
        ("confirm", lambda turn: turn),
        ("rename", lambda turn: replace(turn, label="hard_turn")),
        ("retime", lambda turn: replace(turn, start_s=turn.start_s + 4)),
        ("reject", None),
        ("add", None),
    ],
)
def test_a_decision_changes_exactly_its_row_and_undo_restores_everything(lake, action, right):
    decider, turn = Decider(lake.path, by="A. Instructor"), standing(lake)[1]
    before, old = contents(lake), plain(lake, "maneuvers")

    def decide():
        if right:
            return decider.correct(key(lake), turn, right(turn), HOSTILE)
        return getattr(decider, action)(key(lake), MISSED if action == "add" else turn, HOSTILE)

    made, new = decide(), plain(lake, "maneuvers")
    assert (made["action"], made["decided_by"], made["note"]) == (action, "A. Instructor", HOSTILE)
    assert made["utc_time"] == START + timedelta(seconds=made["start_s"])
    assert (len(old - new), len(new - old)) == (action != "add", action != "reject")
    assert {n for n, now in contents(lake).items() if now != before[n]} == {
        "maneuvers",
        "decisions",
    }
    assert decide() == made and decider.of_flight(key(lake)) == [made]
    assert decider.undo(made["decision_id"]) == made
    assert contents(lake) == before


def test_a_users_maneuver_is_measured_and_graded_as_a_found_one_is(lake):
    decider, turn = Decider(lake.path), standing(lake)[1]
    sql = "select * exclude (confidence, decision_id, start_s, utc_time) from maneuvers"
    found = lake.query(sql)
    # It starts at the same sample, but is not the model's row.
    decider.correct(key(lake), turn, replace(turn, start_s=turn.start_s - 0.1))
    pd.testing.assert_frame_equal(lake.query(sql), found, atol=1e-3)
    assert (found.grade[1], standing(lake)[1].start_s) == ("outside", turn.start_s - 0.1)


def test_on_a_real_lesson_a_decided_maneuver_is_graded_as_it_was_when_found(recordings, tmp_path):
    lake = ingest(tmp_path / "lake", recordings / "garmin/g1000-c172-airwork.csv")
    row, found = lake.flight(key(lake)), standing(lake)
    judged = ["variant", "direction", "grade", "missed"]
    measured = measure_decided(row, lake.rows_of(row, "signals"), found)
    assert [tuple(map(each.get, judged)) for each in measured] == lake.tuples(
        f"select {', '.join(judged)} from maneuvers"
    )


def test_any_name_can_be_measured_anywhere(lake):
    row = lake.flight(key(lake))
    signals = lake.rows_of(row, "signals")
    spans = [(0, 1), (0, 599), (250.2, 251.3), (598, 599)]
    labels = [Label(*span, name) for span in spans for name in CATALOGUE]
    for samples in (signals, signals.drop_columns(["roll_deg", "airspeed_kt"])):
        measured = rows.from_rows("maneuvers", measure_decided(row, samples, labels))
        assert len(measured) == len(labels)


def test_the_later_decision_holds_and_any_one_can_be_undone(lake):
    decider, (first, second, third) = Decider(lake.path), standing(lake)
    decider.confirm(key(lake), first)
    decider.confirm(key(lake), second)
    moved = decider.correct(key(lake), second, Label(300, 330, "mine"))
    decider.confirm(key(lake), third)
    rejected = decider.reject(key(lake), second)  # From a tab that still shows what was found.
    assert standing(lake) == [first, third]
    decider.undo(rejected["decision_id"])
    assert standing(lake) == [first, Label(300, 330, "mine"), third]
    decider.undo(moved["decision_id"])
    assert standing(lake) == [first, second, third]
    assert lake.tuples("select distinct confidence from maneuvers") == [(1,)]


@pytest.mark.parametrize(
    ("label", "message"),
    [
        (Label(100, 700, "loop"), "not a stretch of the flight"),
        (Label(float("nan"), 120, "loop"), "not a stretch of the flight"),
        (Label(120, 100, "loop"), "not a stretch of the flight"),
        (Label(100, 100.5, "loop"), "a maneuver lasts"),
        (Label(100, 120, "steep_trun"), "very like 'steep_turn'"),
        (Label(100, 120, " "), "printable"),
        (Label(100, 120, "\udcff"), "printable"),
        (Label(100, 120, "Other"), "another meaning"),
    ],
)
def test_a_wrong_maneuver_is_refused(lake, label, message):
    with pytest.raises(UsageError, match=message):
        Decider(lake.path).add(key(lake), label)
    assert lake.tuples("from decisions") == []


def command(lake, *arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--lake", str(lake.path)])


def test_dismiss_changes_the_events_named_and_one_wrong_id_changes_nothing(lake):
    before, old, event = contents(lake), plain(lake, "events"), banks(lake)[1]
    for wrong in ([event, f"{event}0"], [event, "nonsense"], [event, "--undo"]):
        assert isinstance(command(lake, "dismiss", *wrong).exception, UsageError)
    assert contents(lake) == before

    others = [each for each in Decider(lake.path).alerts_with([event]) if each != event]
    printed = command(lake, "dismiss", event, "--note", HOSTILE).stdout
    assert others and all(each in printed for each in others)
    (changed,) = plain(lake, "events") - old
    assert (changed.event_id, changed.alert, changed.dismissed) == (event, "False", "True")
    assert changed.note == HOSTILE

    printed = command(lake, "dismiss", event, "--occurrence").stdout
    assert f"Stored {len(others)} decision" in printed and "Skipped 1 decision " in printed
    assert len(plain(lake, "events") - old) == len(lake.tuples("from decisions")) == 1 + len(others)
    assert command(lake, "dismiss", event, *others, "--undo").exit_code == 0
    assert contents(lake) == before


def test_a_note_leaves_an_alert_standing(lake):
    decider, event = Decider(lake.path), banks(lake)[0]
    first, second = decider.annotate(event, "asked the pilot"), decider.annotate(event, "a gust")
    assert (banks(lake, "note")[0], banks(lake, "alert")[0]) == ("a gust", True)
    assert command(lake, "undo", second["decision_id"]).exit_code == 0
    assert banks(lake, "note")[0] == first["note"]


def test_a_labels_file_is_applied_whole_or_not_at_all_and_once(lake, tmp_path):
    first, second, third = standing(lake)
    labels = [replace(first, label="other"), second, replace(third, label="mine"), MISSED]
    text = "".join(f"log.csv,{e.start_s},{e.end_s},{e.label}\n" for e in labels)
    (file := tmp_path / "labels.csv").write_text(
        f"file,start_s,end_s,label\n{text}log.csv,9,1,loop"
    )
    assert command(lake, "review", "--apply", file).exception.details[0].startswith("line 6")
    assert lake.tuples("from decisions") == []
    file.write_text(f"file,start_s,end_s,label\n{text}")
    skipped = "Skipped 4 decisions that the lake already held.\n"
    for said in ("Stored 4 decisions.\n", f"Stored nothing new.\n{skipped}"):
        assert command(lake, "review", "--apply", file).stdout.endswith(said)
        actions = lake.tuples("select action from decisions")
        assert actions == [("add",), ("reject",), ("confirm",), ("rename",)]
    assert standing(lake) == [MISSED, *labels[1:3]]
    file.write_text(f"{file.read_text()}log.csv,400,420,one_more")
    printed = command(lake, "review", "--apply", file).stdout
    assert printed.endswith(f"Stored 1 decision.\n{skipped}")
    assert "one_more" in printed and MISSED.label not in printed


def test_a_labels_file_that_times_one_maneuver_twice_stores_the_later_once(lake, tmp_path, caplog):
    spans = "120,150", "120,150", "145,175", "118,140"
    text = "".join(f"log.csv,{each},mine\n" for each in spans)
    (file := tmp_path / "labels.csv").write_text(f"file,start_s,end_s,label\n{text}")
    for said in ("Stored 2 decisions", "Stored nothing new"):
        assert said in command(lake, "review", "--apply", file).stdout
    mine = "select start_s, end_s from maneuvers where maneuver = 'mine' order by 1"
    assert lake.tuples(mine) == [(118, 140), (145, 175)]
    assert "Line 5 replaces line 2" in caplog.text


@pytest.mark.parametrize("has_date", [True, False])
def test_decisions_follow_a_fuller_copy_and_go_with_a_removal(tmp_path, has_date):
    whole = dated(FLOWN) if has_date else FLOWN
    # Without a date, a copy is recognised only if it was cut short at the end.
    part, by_s = (whole[40:], 40) if has_date else (whole[:450], 0)
    lake = ingest(tmp_path / "lake", save(tmp_path / "card", "short.csv", part))
    old, expected = key(lake), decide_one_of_each(lake)
    ingest(lake.path, save(tmp_path / "card", "long.csv", whole))
    assert lake.tuples("select parse_filename(path) from flights") == [("long.csv",)]
    assert_decided(lake, [each.shifted(by_s) for each in expected])

    decider = Decider(lake.path)
    decider.undo_all([each["decision_id"] for each in decider.of_flight(old)[:-1]])
    alone = ingest(tmp_path / "alone", tmp_path / "card/long.csv")
    assert plain(lake, "maneuvers") == plain(alone, "maneuvers")
    remove([old], lake.path)
    assert lake.tuples("from decisions") == []


def test_a_file_that_another_tool_rewrote_still_takes_a_decision(lake):
    (file,) = lake.path.glob("events/month=2*/*.parquet")
    events = pq.ParquetFile(file).read()
    strict = events.schema.set(0, events.schema.field(0).with_nullable(False))
    pq.write_table(events.cast(strict), file)
    event = banks(lake)[1]
    Decider(lake.path).dismiss([event])
    assert lake.tuples("select event_id from events where dismissed") == [(event,)]


def test_a_dismissal_waits_while_a_new_rule_hides_its_event(tmp_path):
    file = save(tmp_path / "card", "log.csv", dated(FLOWN))
    nightly(file.parent, tmp_path / "lake", settle_s=0)
    lake = Lake(tmp_path / "lake")
    found, expected = plain(lake, "maneuvers"), decide_one_of_each(lake)
    for limit, count in ((60, 0), (35, 3)):
        file.with_name("profile.toml").write_text(f"{PROFILE}\n[rules.bank_max]\nabove = [{limit}]")
        # Such a backfill runs no model, and starts from the lake's own rows.
        assert backfill(lake=lake.path, settle_s=0).refreshed and len(banks(lake)) == count
    assert_decided(lake, expected)
    Decider(lake.path).undo_all(list(lake.query("from decisions").decision_id))
    assert plain(lake, "maneuvers") == found and all(banks(lake, "alert"))


def test_decisions_outlast_a_corrected_time_zone_that_changes_the_month(tmp_path):
    frame = dated(FLOWN, START.replace(day=31, hour=22))
    times = pd.to_datetime(frame.time).dt.strftime("%Y-%m-%d %H:%M:%S")
    file = save(tmp_path / "card", "log.csv", frame.assign(time=times))
    lake = ingest(tmp_path / "lake", file)
    expected = decide_one_of_each(lake)
    file.with_name("profile.toml").write_text(f'timezone = "America/Chicago"\n{PROFILE}')
    ingest(lake.path, file)
    assert lake.tuples("select month from flights") == [("2024-06",)]
    assert_decided(lake, expected)


def test_decisions_on_the_later_part_of_a_split_log_follow_it_into_the_whole(tmp_path):
    card, log = tmp_path / "card", dated(FLOWN)
    lake = ingest(tmp_path / "lake", save(card, "b.csv", log[110:]))
    expected = [each.shifted(110) for each in decide_one_of_each(lake)]
    save(card, "a.csv", log[:105])
    nightly(card, lake.path, settle_s=0)
    assert_decided(lake, expected)
    # Read again, the flight is taken apart and joined anew.
    (card / "profile.toml").write_text(f'keep = ["roll_deg"]\n{PROFILE}')
    assert backfill(card, lake=lake.path, settle_s=0).flight_ids
    assert_decided(lake, expected)


def test_a_flight_analysed_before_a_decision_and_committed_after_it_gets_it(lake, undecided):
    jobs = find_jobs([undecided.path.parent / "card/log.csv"])
    with open_writer(lake.path, measure_decided) as writer:
        staged = stage_jobs(jobs, lake.path, writer.folder, lake.models.pins())
        expected = decide_one_of_each(lake)
        writer.commit(staged)
    assert_decided(lake, expected)


def test_deciders_in_two_processes_lose_nothing_and_load_no_torch(lake):
    script = (
        "import sys; from flightlake.tasks.decisions import Decider;"
        "from flightlake.labels import Label; d = Decider(sys.argv[1]);"
        "[d.add(sys.argv[2], Label(n, n + 5, 'theirs')) for n in range(0, 50, 10)];"
        "sys.exit('torch' in sys.modules)"
    )
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(run, "-c", script, lake.path, key(lake), program=sys.executable)
        while not (other.done() or lake.tuples("from decisions")):
            wait([other], timeout=0.2)
        for n in range(100, 150, 10):
            Decider(lake.path).add(key(lake), Label(n, n + 5, "ours"))
    assert (other.result().returncode, other.result().stderr) == (0, "")
    assert len(lake.tuples("from maneuvers join decisions using (decision_id)")) == 10


def test_a_dismissed_encounter_stays_dismissed_when_it_is_worked_out_again(tmp_path):
    card, root = tmp_path / "card", tmp_path / "lake"
    write(card, "N1", placed())
    write(card, "N2", placed(east_ft=passing(300, 300), seed=1))
    nightly(card, root, settle_s=0)
    sql = "select alert, event_id from events where event = 'proximity' order by alert"
    lake, decider = Lake(root), Decider(root)
    made = decider.dismiss([lake.tuples(sql)[0][1]], whole_occurrence=True)
    write(card, "N3", placed(north_ft=passing(200, 200), seed=2))
    (card / "profile.toml").write_text(PROFILE)
    backfill(card, lake=root, settle_s=0)
    dismissed = [event for alert, event in lake.tuples(sql) if not alert]
    assert sorted(dismissed) == sorted(each["event_id"] for each in made) and len(made) == 2
    assert len(lake.tuples(sql)) > 2
    decider.undo_dismissals(dismissed)
    assert all(alert for alert, _ in lake.tuples(sql))


def test_a_dismissed_abnormal_state_is_no_alert_in_states_until_it_is_undone(recordings, tmp_path):
    lake = ingest(tmp_path, recordings / "airline/ntsb-dca22wa102.csv")
    before, old = contents(lake), plain(lake, "states")
    first = lake.records("from events where event = 'abnormal_state' and alert")[0]
    Decider(tmp_path).dismiss([first["event_id"]])
    (changed,) = plain(lake, "states") - old
    assert (changed.alert, float(changed.end_s)) == ("False", first["end_s"])
    Decider(tmp_path).undo_dismissals([first["event_id"]])
    assert contents(lake) == before
