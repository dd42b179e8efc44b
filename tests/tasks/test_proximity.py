import json
from datetime import UTC, datetime, timedelta
from itertools import permutations

import numpy as np
import pytest
from lakes import backfill, contents, ingest, nightly
from synthetic import START, dated, flights, read
from traffic import LATITUDE, passing, placed, write

from flightlake.cli.remove import remove as remove_command
from flightlake.lake import Lake, rows
from flightlake.lake.removal import remove
from flightlake.numerics.units import FEET_PER_DEGREE
from flightlake.profile import Profile
from flightlake.tasks.analysis.track_bounds import track_bounds
from flightlake.tasks.cleaning import clean
from flightlake.tasks.decisions import Decider
from flightlake.tasks.fleet.proximity.encounters import find_encounters
from flightlake.tasks.fleet.proximity.index import BoundsIndex
from flightlake.tasks.fleet.proximity.same_aircraft import same_aircraft
from flightlake.tasks.fleet.proximity.track import Track
from flightlake.tasks.ingest.flight_row import flight_row

MET = """
select f.aircraft, o.aircraft, value, alert from events join flights f using (flight_id)
left join flights o on o.flight_id = other_flight_id where event = 'proximity' order by all
"""


def track(content, start=START):
    recording = read(content if isinstance(content, bytes) else dated(content, start))
    (flight,) = clean(recording)
    samples = rows.from_columns("signals", flight.signals.channels | {"airborne": flight.airborne})
    return Track(flight_row(flight, recording) | {"profile": "{}"}, samples)


@pytest.fixture(scope="module")
def lead():
    return track(placed())


def least(a, b):
    return [each.least_ft for each in find_encounters(a, b)]


def up_in_the_air(feet):
    return [100, 170, 420, 500], [0, feet, feet, 0]


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ({"east_ft": passing(490, 300)}, [490]),
        ({"east_ft": passing(510, 300)}, []),
        ({"east_ft": passing(300, 300), "above_ft": up_in_the_air(300)}, [424]),
        ({"east_ft": passing(0, 300), "above_ft": up_in_the_air(600)}, []),
        ({"east_ft": passing(200, 200, 400)}, [200, 200]),
        # A formation: from start to end, and one that opens to 900 ft for minutes.
        ({"east_ft": 60}, [60]),
        ({"north_ft": ([150, 180, 380, 410], [150, 900, 900, 150])}, [150]),
        # Side by side only on the ground.
        ({"east_ft": ([40, 75, 525, 560], [80, 900, 900, 80])}, []),
    ],
)
def test_each_encounter_is_found_once_with_its_least_distance(lead, other, expected):
    assert least(lead, track(placed(seed=1, **other))) == pytest.approx(expected, abs=3)


def test_a_pass_between_two_samples_of_offset_clocks_equals_a_fine_search(lead):
    ours, theirs = placed(), placed(east_ft=([290, 311], [-4000, 4000]), north_ft=130, seed=1)
    times = np.arange(280, 320, 0.002)
    north, east, up = (
        np.interp(times, ours.time_s, ours[name])
        - np.interp(times, ours.time_s + 0.4, theirs[name])
        for name in ("latitude_deg", "longitude_deg", "altitude_ft")
    )
    apart = FEET_PER_DEGREE * np.hypot(north, east * np.cos(np.radians(LATITUDE)))
    found = least(lead, track(theirs, START + timedelta(seconds=0.4)))
    assert found == pytest.approx([np.hypot(apart, up).min()], abs=3)


def test_the_date_line_is_no_edge():
    a, b = (track(placed(east_ft=east, longitude=179.95)) for east in (0, passing(250, 300)))
    assert least(a, b) == pytest.approx([250], abs=3)


@pytest.mark.parametrize("by_satellite", [False, True])
@pytest.mark.parametrize(("above_ft", "expected"), [(0, [200]), (600, [])])
def test_altimeter_settings_and_datums_do_not_count(by_satellite, above_ft, expected):
    a, b = placed(), placed(east_ft=passing(200, 300), above_ft=up_in_the_air(above_ft))
    if by_satellite:
        a, b = (each.assign(gps_altitude_ft=each.altitude_ft - d) for each, d in ((a, 0), (b, 160)))
    b["altitude_ft"] -= 600
    assert least(track(a), track(b)) == pytest.approx(expected, abs=3)


def test_flight_levels_are_compared_as_recorded():
    """On the ground their pressure altitudes differed by 700 ft, as the weather changed."""
    a, b = placed(), placed(east_ft=passing(0, 300))
    a["altitude_ft"] += 19_000
    b["altitude_ft"] += 19_700 + np.interp(b.time_s, *up_in_the_air(300))
    assert least(track(a), track(b)) == []


@pytest.mark.parametrize("clock_s", [0, 0.5, 2])
def test_two_recorders_in_one_aircraft_are_spared(lead, clock_s):
    wander = np.arange(0, 601, 30), np.random.default_rng(1).normal(0, 10, 21)
    second = placed(east_ft=wander, north_ft=12, above_ft=80, seed=1)
    assert least(lead, track(second, START + timedelta(seconds=clock_s))) == []


def test_real_logs_of_one_aircraft_are_spared_and_a_moved_one_is_not(recordings):
    one, other = (track((recordings / f"garmin/g3x-display-{n}.csv").read_bytes()) for n in (1, 2))
    assert same_aircraft(one, other) and least(one, other) == []

    log = (recordings / "garmin/g1000-c172-circuits.csv").read_bytes()
    ours, theirs = track(log), track(log)
    for late_s in (1, 18, 300):
        theirs.first, theirs.end = ours.first + late_s, ours.end + late_s
        assert least(ours, theirs) == []
    theirs.first, theirs.end = ours.first, ours.end
    theirs.place_ft += np.array([[200], [0], [0]])
    assert least(ours, theirs) == pytest.approx([200], abs=1)


def test_without_a_fine_position_and_time_a_flight_is_not_assessable():
    def bounds(frame, **facts):
        (flight,) = flights(frame)
        return track_bounds(flight, flight_row(flight, read(frame)) | facts)

    frame = dated(placed())
    assert json.loads(bounds(frame))["first"] == pytest.approx(START.timestamp() + 80, abs=5)
    assert bounds(placed()) is None
    assert bounds(frame.drop(columns="longitude_deg")) is None
    assert bounds(frame.round({"latitude_deg": 2, "longitude_deg": 2})) is None
    assert bounds(frame, date_only=True) is None
    assert bounds(frame, roster_entry=json.dumps({"start": str(START)})) is None


def test_the_index_equals_a_comparison_of_all_pairs():
    rng = np.random.default_rng(0)
    lows = rng.uniform([0, 40, -10], [1e5, 50, 10], (300, 3))
    highs = lows + rng.uniform(0, [9000, 4, 4], (300, 3))
    names = ("first", "south", "west", "last", "north", "east")
    texts = [json.dumps(dict(zip(names, row, strict=True))) for row in np.hstack([lows, highs])]
    index = BoundsIndex(({"bounds": each} for each in texts), margin_ft=0)
    meet = ((lows[:, None] <= highs) & (highs[:, None] >= lows)).all(axis=2) & ~np.eye(
        300, dtype=bool
    )
    assert meet.sum() > 100
    for text, expected in zip(texts, meet, strict=True):
        assert set(index.near(text)) == {texts[n] for n in np.flatnonzero(expected)}


@pytest.fixture
def logs(tmp_path):
    """A2 is a second recorder in A. B takes off in the next month, and passes them."""
    start, folder = datetime(2024, 5, 31, 23, 58, 30, tzinfo=UTC), tmp_path / "inbox"
    late = placed(east_ft=passing(200, 300), seed=2)
    late.loc[:180, "altitude_ft"] = np.interp(np.arange(181), [100, 180], [500, 1500])
    return [
        write(folder, "A", placed(), start),
        write(folder, "A2", placed(east_ft=-10, seed=1), start),
        write(folder, "B", late, start),
    ]


def test_events_do_not_depend_on_the_order_of_arrival_and_follow_a_removal(logs, tmp_path):
    lake = ingest(tmp_path / "lake", *logs)
    assert lake.tuples("select count(distinct month) from flights") == [(2,)]
    near, far = (pytest.approx(feet, abs=2) for feet in (200, 210))
    assert lake.tuples(MET) == [
        ("A", "B", near, True),
        ("A2", "B", far, True),
        ("B", "A", near, True),
    ]
    (event,) = lake.records("from events where event = 'proximity' and month = '2024-06'")
    assert (event["severity"], event["threshold"], event["flight_phase"]) == (2, 500, "level")
    assert event["summary"].startswith(f"Came within {event['value']:.0f} ft of A at 00:03:")
    assert event["utc_time"] == datetime(2024, 6, 1, 0, 3, 23, tzinfo=UTC)

    whole = contents(lake)["events"]
    for n, order in enumerate(list(permutations(logs))[3::2]):
        for log in order:
            other = ingest(tmp_path / f"lake{n}", log)
        assert contents(other)["events"] == whole

    remove_command([str(logs[0])], lake=lake.path)
    assert lake.tuples(MET) == [("A2", "B", far, True), ("B", "A2", far, True)]
    remove([logs[1]], lake.path)
    assert lake.tuples(MET) == []


def test_the_next_run_catches_up_and_a_refresh_or_a_fuller_copy_keeps_the_events(
    logs, tmp_path, monkeypatch
):
    inbox, root = logs[0].parent, tmp_path / "lake"
    logs[1].unlink()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("flightlake.tasks.fleet.proximity.find_proximity", lambda writer: 1 / 0)
        nightly(inbox, root, settle_s=0)
    lake = Lake(root)
    assert lake.tuples(MET) == []
    nightly(inbox, root, settle_s=0)
    met, entered = lake.tuples(MET), "select aircraft, ingested_time::text from flights order by 1"
    first_entered = lake.tuples(entered)
    assert [each[:2] for each in met] == [("A", "B"), ("B", "A")]

    fuller = placed().assign(elevator=np.sin(np.arange(600)))
    write(tmp_path / "card", "A", fuller, datetime(2024, 5, 31, 23, 58, 30, tzinfo=UTC))
    nightly(tmp_path / "card", root, settle_s=0)
    assert len(lake.query("from duplicates")) == 1 and lake.tuples(MET) == met

    logs[2].write_text("overwritten")
    assert (
        backfill(logs[2], root, profile=Profile(intended=["proximity"]), settle_s=0).refreshed == 1
    )
    assert lake.tuples(MET) == [met[0], (*met[1][:3], False)]
    assert lake.tuples(entered) == first_entered and all(time for _, time in first_entered)


@pytest.mark.parametrize("dismissing", [False, True])
def test_an_edited_rule_leaves_the_events_and_compares_only_flights_with_decisions(
    logs, tmp_path, caplog, dismissing
):
    lake, near = ingest(tmp_path / "lake", *logs), "from events where event = 'proximity'"
    if dismissing:
        Decider(lake.path).dismiss([lake.records(near)[0]["event_id"]])
    before, edited = lake.query(f"{near} order by all"), {"bank_max": {"above": 0.01}}
    with caplog.at_level("INFO", "flightlake"):
        summary = backfill([], lake.path, profile=Profile(rules=edited), settle_s=0)
    assert summary.refreshed == len(before) == 3
    assert lake.query(f"{near} order by all").equals(before)
    assert ("with the other aircraft" in caplog.text) == dismissing


def test_lost_signals_hold_up_no_other_flight(logs, tmp_path, caplog):
    lake = ingest(tmp_path / "lake", logs[0])
    next(lake.path.glob("signals/month=2024-05/*")).write_bytes(b"PAR1")
    ingest(lake.path, *logs[1:])
    assert [each[:2] for each in lake.tuples(MET)] == [("A2", "B"), ("B", "A2")]
    assert "is missing or damaged" in caplog.text
