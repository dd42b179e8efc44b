"""A copy or a move never loses a profile."""

import shutil

import dumps
import pytest
from lakes import backfill, statuses
from synthetic import circuit, dated

from flightlake.lake import Lake
from flightlake.tasks.planning.status import status

PROFILE = 'fleet = "school"\nkeep = ["p1"]\n[limits]\nbank_deg = 15\n'
LOG = dated(circuit().assign(p1=2400))


def only_flight(lake, samples=600):
    """Its path, once it is seen to have all that the profile gives it."""
    (flight,) = Lake(lake).records("from flights")
    assert flight["fleet"] == "school"
    assert Lake(lake).tuples("select count(*) from parameters") == [(samples,)]
    assert Lake(lake).tuples("select threshold from events where event = 'bank'") == [(15,)]
    return flight["path"]


@pytest.mark.parametrize("order", ["original first", "copy first", "together"])
@pytest.mark.parametrize("above", [None, 'fleet = "club"'], ids=["no profile", "one further up"])
def test_a_stray_copy_does_not_take_the_flight(deliver, night, lake, order, above):
    if above:
        deliver("profile.toml", above)
    deliver("N1/profile.toml", PROFILE)
    for name in ("a.csv", "N1/a.csv") if order == "copy first" else ("N1/a.csv", "a.csv"):
        deliver(name, LOG)
        if order != "together":
            night()
    night()
    assert only_flight(lake).endswith("N1/a.csv")
    assert (night().files, backfill(lake=lake).files, status(lake).stale) == ({}, {}, {})


def test_a_fuller_stray_copy_is_read_under_the_originals_profile(deliver, night, lake):
    deliver("N1/profile.toml", PROFILE)
    deliver("N1/a.csv", LOG[:400])
    night()
    deliver("card.zip", dumps.zipped({"a.csv": LOG.to_csv(index=False)}))
    night()
    assert only_flight(lake).endswith("card.zip/a.csv")


@pytest.mark.parametrize("needed", [False, True], ids=["readable without", "unreadable without"])
def test_a_moved_log_keeps_its_profile_even_when_that_is_deleted(
    deliver, night, inbox, lake, needed
):
    mapping = '[channels]\ntime = "p0"\n' if needed else ""
    profile = deliver("N1/profile.toml", PROFILE + mapping)
    log = deliver("N1/a.csv", LOG.rename(columns={"time": "p0"} if needed else {}))
    before = night().flight_ids
    moved = log.rename(inbox / "done.csv")
    summary = night()
    assert (summary.flight_ids, summary.problems(), only_flight(lake)) == (before, [], str(moved))
    assert night().files == {} and status(lake).stale == {}

    profile.write_text(PROFILE.replace("15", "80") + mapping)
    backfill(lake=lake, settle_s=0)
    assert Lake(lake).query("from events where event = 'bank'").empty
    profile.write_text(PROFILE + mapping)
    backfill(lake=lake, settle_s=0)

    shutil.rmtree(inbox / "N1")
    moved = moved.rename(inbox / "done again.csv")
    night()
    assert only_flight(lake) == str(moved) and statuses(Lake(lake))[moved.name] == "processed"


def test_a_log_moved_to_another_fleets_folder_takes_that_profile(deliver, night, lake):
    deliver("school/N1/profile.toml", PROFILE)
    log = deliver("school/N1/a.csv", LOG)
    night()
    log.rename(deliver("club/profile.toml", 'fleet = "club"').with_name("a.csv"))
    night()
    assert Lake(lake).tuples("select fleet from flights") == [("club",)]


def test_new_flights_at_a_moved_logs_path_inherit_nothing(deliver, night, inbox, lake):
    deliver("N1/profile.toml", PROFILE)
    log = deliver("N1/a.csv", LOG)
    night()
    log.rename(inbox / "a.csv")
    night()
    deliver("a.csv", 3)
    night()
    assert Lake(lake).tuples("select fleet from flights order by 1") == [("school",), (None,)]
