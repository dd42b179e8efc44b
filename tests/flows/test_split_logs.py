"""A log that the recorder split in the air is one flight."""

from datetime import timedelta

import pytest
from lakes import backfill, statuses
from lessons import lesson
from synthetic import START, dated

from flightlake.lake import Lake
from flightlake.lake.removal import remove

WHOLE = lesson((320, 45, 360)).assign(p1=2400)
LOG = dated(WHOLE)


@pytest.fixture(autouse=True)
def _profile(deliver):
    deliver("profile.toml", 'keep = ["p1"]')


def the_flight(lake, samples):
    (flight,) = Lake(lake).records("from flights")
    assert (flight["landings"], flight["end_s"]) == (1, 599)
    assert flight["airborne_s"] == pytest.approx(440, abs=4)
    (turn,) = Lake(lake).records("from maneuvers where maneuver = 'steep_turn'")
    assert abs(turn["utc_time"] - START - timedelta(seconds=320)) < timedelta(seconds=3)
    counts = "select count(distinct time_s), count(*), max(time_s) from parameters"
    assert Lake(lake).tuples(counts) == [(samples, samples, 599)]
    return flight["flight_id"]


@pytest.mark.parametrize("nights", [["abc"], ["c", "a", "b"], ["bc", "a"]])
def test_the_parts_are_joined_in_whatever_order_they_come(deliver, night, lake, nights):
    parts, ids = {"a": LOG[:200], "b": LOG[245:400], "c": LOG[390:]}, set()
    for names in nights:
        for name in names:
            deliver(f"{name}.csv", parts[name])
        ids |= set((summary := night()).flight_ids)
    assert summary.flight_ids == (the_flight(lake, 555),) and not summary.problems()
    assert {len(Lake(lake).signals(each)) for each in ids} == {600}
    assert {statuses(Lake(lake))[f"{name}.csv"] for name in parts} == {"processed"}
    assert night().flight_ids == ()


def test_a_joined_flight_outlasts_a_new_reading_a_lost_part_and_then_a_removal(
    deliver, night, inbox, lake
):
    first, second = deliver("b.csv", LOG[:200]), deliver("a.csv", LOG[245:])
    (flight_id,) = night().flight_ids
    deliver("profile.toml", 'keep = ["p1"]\naircraft = "N1"')
    backfill(inbox, lake, settle_s=0)
    assert the_flight(lake, 555) == flight_id

    second.unlink()
    deliver("profile.toml", 'keep = ["p1"]')
    backfill(inbox, lake, settle_s=0)
    assert the_flight(lake, 555) == flight_id

    remove([first], lake)
    deliver("copy.csv", LOG[245:])
    assert night().flights == 0 and Lake(lake).query("from signals").empty


@pytest.mark.parametrize(
    "second",
    [
        dated(WHOLE, aircraft="N2")[245:],
        dated(WHOLE, START + timedelta(minutes=30))[245:],
        LOG[245:].assign(latitude_deg=40 + WHOLE.time_s / 2400, longitude_deg=-97),
    ],
    ids=["another aircraft", "much later", "far away"],
)
def test_other_clips_stay_apart(deliver, night, second):
    deliver("a.csv", LOG[:200].assign(latitude_deg=47 + WHOLE.time_s / 2400, longitude_deg=-97))
    deliver("b.csv", second)
    assert night().flights == 2


def test_a_real_log_cut_in_two(recordings, deliver, night, lake):
    lines = (recordings / "garmin/g1000-sr22-cruise.csv").read_bytes().splitlines(keepends=True)
    deliver("profile.toml", "")
    deliver("1.csv", b"".join(lines[:1500]))
    deliver("2.csv", b"".join(lines[:3] + lines[1545:]))
    night()
    (flight,) = Lake(lake).records("from flights")
    assert (flight["landings"], flight["airborne_s"]) == (1, pytest.approx(1996, abs=10))
