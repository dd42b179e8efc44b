"""History, ranges of dates, and refreshing what is stale."""

import bz2
import os
import shutil
import sys
from contextlib import contextmanager
from datetime import date

import dumps
import pandas as pd
import pytest
from lakes import backfill, contents, files_opened, ingest, nightly, process, run, statuses
from synthetic import circuit, dated, one_after_another

from flightlake import flows
from flightlake.lake import Lake
from flightlake.lake.commit import Writer
from flightlake.lake.removal import remove
from flightlake.models.stored import Weights
from flightlake.profile import Profile
from flightlake.tasks.ingest import staging
from flightlake.tasks.model_versions import model_file
from flightlake.tasks.planning.status import status
from flightlake.versions import ANALYSIS_VERSION, DECODER_VERSION

METRES = '[channels]\naltitude_ft = { column = "altitude_ft", unit = "m" }'


@pytest.fixture
def fill(lake):
    return lambda *archive, **options: backfill(archive, lake, settle_s=0, **options)


def column(lake, expression, table="flights"):
    return (
        Lake(lake)
        .query(f"select distinct {expression} from {table} order by 1")
        .iloc[:, 0]
        .tolist()
    )


@contextmanager
def interrupted_after_two_files(monkeypatch):
    commit = Writer.commit

    def interrupted(writer, staged):
        commit(writer, staged[:2])
        if staged:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Writer, "commit", interrupted)
        yield


def new_model(lake):
    weights = Weights.load(model_file("phases"))
    data = Weights(weights.arrays, weights.settings | {"note": "another"}).to_bytes()
    return Lake(lake).models.register("phases", data, b"{}", {}, "*", make_current=True)


def test_ranges_of_dates_add_up_to_the_whole_and_are_not_read_twice(
    deliver, fill, inbox, lake, tmp_path
):
    days = one_after_another(*(circuit(seed=n) for n in (1, 2, 3)), apart_s=86_400)
    deliver("dump.csv", dated(days, aircraft="N2"))
    deliver("card.zip", dumps.zipped({"a.csv": dated(circuit()).to_csv()}))
    deliver("undated.csv", circuit(seed=4))
    second, third = (
        {"first": date(2024, 5, 18), "last": date(2024, 5, 18)},
        {"first": date(2024, 5, 19)},
    )
    assert fill(inbox, **second).left_out == 3
    assert column(lake, "day(takeoff_time)") == [18]
    fill(inbox, **third)
    assert column(lake, "day(takeoff_time)") == [18, 19]
    assert [fill(inbox, **dates).unchanged for dates in (second, third)] == [3, 3]
    assert fill().files == {}
    fill(inbox)
    assert contents(Lake(lake)) == contents(ingest(tmp_path / "fresh", inbox))


def test_an_interrupted_backfill_resumes(deliver, fill, inbox, lake, monkeypatch):
    files = [deliver(f"{n}.csv", n) for n in range(3)]
    with interrupted_after_two_files(monkeypatch):
        fill(inbox)
    with files_opened() as opened:
        fill(inbox)
    assert opened & set(files) == {files[2]} and len(column(lake, "flight_id")) == 3
    assert [each.status for each in status(lake).runs] == ["done", "interrupted"]


def test_a_new_model_refreshes_from_the_source_or_else_from_the_signals(deliver, fill, inbox, lake):
    deliver("gone/profile.toml", 'fleet = "school"\nkeep = ["rpm"]\nintended = ["stall"]')
    deliver("profile.toml", 'fleet = "club"')
    deliver("gone/a.csv", dated(circuit().assign(rpm=2400)))
    kept = deliver("b.csv", 1)
    fill(inbox)
    before = {name: Lake(lake).query(f"from {name} order by all") for name in ("flights", "phases")}
    bulky = {name: contents(Lake(lake))[name] for name in ("signals", "parameters")}
    shutil.rmtree(inbox / "gone")
    version = new_model(lake)
    assert nightly(inbox, lake, settle_s=0).flights == 0
    assert status(lake).stale == {"by a change of models": 2}

    untouched, plan = contents(Lake(lake)), flows.plan_backfill((), lake)
    assert (list(plan.read), list(plan.refresh.values())) == ([str(kept)], ["models"])
    assert contents(Lake(lake)) == untouched

    summary = fill()
    assert (summary.flights, summary.refreshed, summary.need_source) == (1, 1, {})
    assert column(lake, "model_version", "phases") == [version]
    for name, changed in {"flights": "models", "phases": "model_version"}.items():
        after = Lake(lake).query(f"from {name} order by all")
        pd.testing.assert_frame_equal(
            after.drop(columns=changed), before[name].drop(columns=changed)
        )
    assert {name: contents(Lake(lake))[name] for name in bulky} == bulky
    assert status(lake).stale == {} and (fill().flights, fill().refreshed) == (0, 0)


def test_a_changed_mapping_needs_the_source_and_other_settings_do_not(deliver, fill, inbox, lake):
    file = deliver("a.csv")
    fill(inbox)
    away = file.rename(inbox.with_name("away.csv"))
    deliver("profile.toml", f'category = "transport"\n{METRES}')
    summary = fill()
    assert (summary.refreshed, summary.need_source) == (1, {str(file): 1})
    assert column(lake, "category") == ["transport"]
    assert column(lake, "max(altitude_ft) < 2000", "signals") == [True]
    assert status(lake).stale == {"by a change of decoding settings": 1}
    assert (
        fill().refreshed == 0 and "restore" in run("backfill", "--dry-run", "--lake", lake).stdout
    )
    away.rename(file)
    assert fill().need_source == {}
    assert column(lake, "max(altitude_ft) > 4900", "signals") == [True]


def test_the_flights_of_an_overwritten_file_are_refreshed_too(deliver, fill, inbox, lake):
    for day in (0, 1):
        deliver("QAR.DAT", day)
        fill(inbox)
    version = new_model(lake)
    assert fill(last=date(2024, 5, 16)).refreshed == 0
    assert fill().refreshed == 1 and column(lake, "model_version", "phases") == [version]


def test_a_newer_decoder_reads_files_again_and_claims_no_signals_that_it_did_not_read(
    deliver, fill, inbox, lake, monkeypatch
):
    deliver("a.csv")
    deliver("bad.csv", bytes(99))
    gone = deliver("gone.csv", 1)
    with monkeypatch.context() as patch:
        patch.setattr("flightlake.tasks.planning.files.DECODER_VERSION", -1)
        patch.setattr("flightlake.tasks.analysis.pipeline.ANALYSIS_VERSION", -1)
        ingest(lake, inbox)
    gone.unlink()
    assert status(lake).stale == {"by a change of analysis and decoder": 2}
    summary = fill()
    assert summary.files == {"processed": 1, "rejected": 1}
    assert (summary.refreshed, summary.need_source) == (1, {str(gone): 1})
    versions = Lake(lake).tuples("select decoder_version, analysis_version from flights order by 1")
    assert versions == [(-1, ANALYSIS_VERSION), (DECODER_VERSION, ANALYSIS_VERSION)]
    assert status(lake).stale == {"by a change of decoder": 1}
    assert (fill().files, fill().refreshed) == ({}, 0)


def test_a_flight_that_is_read_again_keeps_its_id(deliver, fill, inbox, lake):
    two = dated(one_after_another(circuit(), circuit(seed=1), apart_s=3600))
    deliver("card.zip", dumps.zipped({"a.csv": two.drop(columns="aircraft").to_csv()}))
    before = fill(inbox).flight_ids
    deliver("profile.toml", f'aircraft = "N7"\n{METRES}')
    assert fill().flight_ids == before and len(before) == 2
    assert column(lake, "aircraft") == ["N7"] and column(lake, "flight_id", "duplicates") == []


@pytest.mark.parametrize("lost", [1, 2])
def test_a_wrong_mapping_deletes_no_flight_and_is_reported(deliver, fill, inbox, lake, lost):
    taxi = circuit().assign(
        altitude_ft=500, airspeed_kt=5, ground_speed_kt=5, pitch_deg=0, roll_deg=0
    )
    right = one_after_another(circuit(), circuit(seed=1), apart_s=3600)
    wrong = one_after_another(taxi if lost == 2 else circuit(), taxi, apart_s=3600)
    file = deliver("a.csv", right.join(wrong.set_axis([f"p{n}" for n in range(8)], axis=1)))
    ids = fill(inbox).flight_ids
    mapping = [f'{name} = "p{n}"' for n, name in enumerate(wrong)]
    deliver("profile.toml", "\n".join(["[channels]", *mapping]))
    assert f"lacks {lost} flight" in fill().rejected[str(file)]
    assert column(lake, "flight_id", "signals") == list(ids) and len(ids) == 2
    deliver("profile.toml", "")
    assert (fill().flight_ids, statuses(Lake(lake))["a.csv"]) == (ids, "processed")


def test_a_named_profile_is_kept_to_and_never_spreads(deliver, fill, inbox, lake, tmp_path):
    named = tmp_path / "school.toml"
    named.write_text('fleet = "school"')
    process(deliver("a.csv", 0), lake, profile=named)
    process(deliver("b.csv", 1), lake, profile=Profile(fleet="python"))
    zipped = {"profile.toml": 'fleet = "zip"', "c.csv": circuit(seed=2).to_csv()}
    process(card := deliver("card.zip", dumps.zipped(zipped)), lake)
    card.unlink()
    new_model(lake)
    fill(inbox)
    assert column(lake, "fleet") == ["python", "school", "zip"] and status(lake).stale == {}
    named.write_text('fleet = "college"')
    other = tmp_path / "other.toml"
    other.write_text('fleet = "other"')
    fill(deliver("more/d.csv", 3).parent, profile=other)
    assert column(lake, "fleet") == ["college", "other", "python", "zip"]
    (tmp_path / "flightlake.toml").write_text('profile = "other.toml"')
    assert "nothing to read" in run("backfill", "--dry-run", cwd=tmp_path).stdout
    fill(profile=other)
    fill()
    assert column(lake, "fleet") == ["other"]


def test_a_file_rejected_under_another_profile_is_retried(deliver, fill, inbox, lake):
    deliver("a.csv", circuit().drop(columns="time_s"))
    assert fill(inbox).rejected and not fill(inbox).rejected
    deliver("profile.toml", "rate_hz = 1")
    fill()
    assert statuses(Lake(lake))["a.csv"] == "processed"


def test_a_refresh_does_not_bring_back_a_flight_removed_meanwhile(
    deliver, fill, inbox, lake, monkeypatch
):
    file, commit = deliver("a.csv"), Writer.commit_refreshed
    fill(inbox)
    file.unlink()
    new_model(lake)
    monkeypatch.setattr(Writer, "commit_refreshed", lambda *a: remove([file], lake) and commit(*a))
    assert fill().refreshed == 0 and column(lake, "flight_id", "phases") == []


def test_status_waits_for_no_decoder(deliver, fill, lake):
    deliver("profile.toml", "[rules.taxi_speed_max]\nabove = 20")
    fill(deliver("a.csv"))
    script = (
        "import sys; from flightlake.tasks.planning.status import status;"
        "print(status(sys.argv[1]).flights, 'flightlake.formats' in sys.modules)"
    )
    assert run("-c", script, lake, program=sys.executable).stdout == "1 False\n"


def test_a_dry_run_makes_no_lake(deliver, inbox, lake):
    deliver("a.csv")
    result = run("backfill", inbox, "--dry-run", "--from", "2024-01-01", "--lake", lake)
    assert "Would read 1 file (new)" in result.stdout and not lake.exists()
    assert run("backfill", inbox, "--from", "2024-02-01", "--to", "2024-01-01").returncode == 2


def test_a_range_does_not_pass_off_a_void_reading_as_done(deliver, fill, inbox, lake):
    for seed, name in enumerate("ab"):
        deliver(f"{name}/profile.toml", 'aircraft = "N1"')
        deliver(f"{name}/log.csv", dated(circuit(seed=seed)).drop(columns="aircraft"))
    fill(inbox)
    deliver("b/profile.toml", 'aircraft = "N2"')
    fill(first=date(2025, 1, 1))
    fill(inbox)
    assert column(lake, "aircraft") == ["N1", "N2"]


def test_a_refresh_brings_in_no_date_that_was_left_out(deliver, fill, inbox, lake):
    days = one_after_another(circuit(), circuit(seed=1), apart_s=86_400)
    deliver("card.zip", dumps.zipped({"a.csv": dated(days).to_csv()}))
    fill(inbox, last=date(2024, 5, 17))
    new_model(lake)
    assert (fill().flights, column(lake, "day(takeoff_time)"), status(lake).stale) == (1, [17], {})


@pytest.mark.parametrize("stamp", [dated, lambda frame: frame], ids=["dated", "undated"])
def test_a_log_that_grows_as_its_profile_changes_is_not_doubled(deliver, fill, inbox, lake, stamp):
    both = stamp(one_after_another(circuit(), circuit(seed=1), apart_s=3600))
    both = both.drop(columns="aircraft", errors="ignore")
    deliver("profile.toml", 'aircraft = "N12"')
    deliver("log.csv", both[:600])
    fill(inbox)
    deliver("profile.toml", f'aircraft = "N21"\n{METRES}')
    deliver("log.csv", both)
    assert flows.plan_backfill(inbox, lake).refresh == {}
    assert fill(inbox).need_source == {}
    assert (column(lake, "aircraft"), column(lake, "count(*)")) == (["N21"], [2])


def test_a_profile_that_spoils_a_good_file_is_tried_once_and_loses_no_flight(deliver, fill, lake):
    fill(deliver("a.csv"))
    deliver("profile.toml", '[channels]\naltitude_ft = "nope"')
    first, second = fill(), fill()
    assert (len(first.rejected), first.need_source, second.files) == (1, {}, {})
    assert column(lake, "count(*)") == [1]


def test_a_category_taken_out_of_the_profile_needs_the_source(deliver, fill, lake):
    deliver("profile.toml", 'category = "transport"')
    fill(file := deliver("a.csv"))
    file.unlink()
    deliver("profile.toml", "")
    assert fill().need_source == {str(file): 1}


def test_a_folder_whose_name_is_not_utf8_is_found_again(deliver, fill, inbox, lake):
    deliver(os.fsdecode(b"\xbb\xfa/a.csv"))
    fill(inbox)
    deliver(os.fsdecode(b"\xbb\xfa/profile.toml"), METRES)
    assert status(lake).stale and fill().flights == 1


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("all.zip", dumps.zipped),
        ("all.tar", dumps.tarred),
        ("all.tar.bz2", lambda members: bz2.compress(dumps.tarred(members), 1)),
    ],
)
def test_a_large_archive_is_split_into_jobs_and_resumes(
    deliver, fill, lake, tmp_path, monkeypatch, name, pack
):
    monkeypatch.setattr("flightlake.tasks.planning.archives.MEMBERS_A_JOB", 2)
    monkeypatch.setattr("flightlake.tasks.planning.archives.WORTH_LISTING_BYTES", 0)
    logs = {f"{n}.csv": circuit(seed=n).to_csv() for n in range(4)}
    others = {"profile.toml": 'fleet = "a"', "bad.csv": bytes(99), "in.zip": dumps.zipped(logs)}
    archive, jobs = deliver(name, pack(logs | others)), []
    with interrupted_after_two_files(monkeypatch):
        fill(archive)
    stage = staging.stage_jobs
    monkeypatch.setattr(staging, "stage_jobs", lambda *a: jobs.extend(a[0]) or stage(*a))
    assert fill(archive).flights == 4 and [len(job.members) for job in jobs] == [2, 2, 1]
    assert contents(Lake(lake)) == contents(ingest(tmp_path / "whole", archive))
    assert fill(archive).unchanged == 1

    deliver(name, pack({f"new/{each}": text for each, text in logs.items()}))
    fill(archive)
    assert column(lake, "count(*)", "files") == [5] and column(lake, "count(*)") == [4]
