import errno
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import timedelta
from functools import partial
from itertools import count

import pandas as pd
import pyarrow.parquet as pq
import pytest
from lakes import contents, ingest, nightly, process
from synthetic import START, circuit, dated

from flightlake.errors import FlightlakeError, RunError, UsageError
from flightlake.lake import Lake
from flightlake.lake.commit import open_writer
from flightlake.lake.removal import remove
from flightlake.lake.rows import arrow_schema
from flightlake.lake.schema import FORMAT_VERSION, TABLES
from flightlake.lake.store import Store
from flightlake.storage.locations import LAKE_MARKER
from flightlake.tasks.ingest import read_file


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("card")
    frames = {"part": dated(circuit())[:300], "whole": dated(circuit()), "undated": circuit(seed=1)}
    frames |= {f"day{n}": dated(circuit(seed=n), START.replace(day=n)) for n in range(2, 8)}
    for name, frame in frames.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    return {name: folder / f"{name}.csv" for name in frames}


@pytest.mark.parametrize("names", [[], ["whole", "undated", "part"]])
def test_pandas_reads_what_a_query_does(files, tmp_path, names):
    root = tmp_path / "it's a [lake]" / "fleet=a320" / "month=1999-01" / "path=1"
    lake = ingest(root, *(files[name] for name in names))
    for name, table in TABLES.items():
        theirs, ours = pd.read_parquet(root / name), lake.query(f"select * from {name}")
        if "month" in theirs:
            months = theirs.month.astype(ours.month.dtype)
            theirs["month"] = months.mask(months == "0000-undated")
        ordered = (
            each.sort_values(list(table.order), ignore_index=True) for each in (theirs, ours)
        )
        pd.testing.assert_frame_equal(*ordered)
        for file in (root / name).rglob("*.*"):
            assert pq.read_schema(file).equals(arrow_schema(name))
    months = lake.tuples("select month from flights order by 1")
    assert months == ([("2024-05",), (None,)] if names else [])


def test_an_undated_flight_is_in_no_range_of_months(files, tmp_path):
    lake = ingest(tmp_path, files["whole"], files["undated"])
    for condition, expected in {">= '2024-01'": 1, ">= '2026-01'": 0, "< '2024-01'": 0}.items():
        assert len(lake.query(f"from flights where month {condition}")) == expected
    assert pd.read_parquet(tmp_path / "flights", filters=[("month", ">=", "2026-01")]).empty


def test_a_query_of_one_month_opens_no_other(files, tmp_path):
    lake = ingest(tmp_path, files["whole"], files["undated"])
    (tmp_path / "signals/month=2025-01").mkdir()
    (tmp_path / "signals/month=2025-01/damaged.parquet").write_bytes(b"junk")
    assert lake.tuples("select count(*) from signals where month = '2024-05'") == [(600,)]


def test_rows_have_the_instant_at_which_they_start(files, tmp_path):
    lake = ingest(tmp_path, files["whole"], files["undated"])
    sql = "select utc_time, time_s from events where event = 'takeoff' order by 1"
    known, unknown = lake.records(sql)
    assert known["utc_time"] == START + timedelta(seconds=known["time_s"])
    assert unknown["utc_time"] is None


@pytest.mark.parametrize("url", ["s3a://bucket/lake", "HTTPS://host", "gs://bucket/lake"])
def test_a_lake_at_another_kind_of_url_is_refused_and_makes_no_folder(tmp_path, monkeypatch, url):
    monkeypatch.chdir(tmp_path)
    for opening in (Lake, partial(nightly, tmp_path), partial(process, tmp_path)):
        with pytest.raises(UsageError, match="a lake cannot be at"):
            opening(url)
    assert list(tmp_path.iterdir()) == []


class Killed(BaseException):
    pass


def table_files(root):
    Store(root).recover()  # As every reader does, which finishes a commit that was recorded.
    return {each.relative_to(root): each.read_bytes() for each in root.rglob("*.parquet")}


@pytest.mark.parametrize(
    ("change", "fault"),
    [("supersede", Killed), ("remove", OSError(errno.ENOSPC, "No space left on device"))],
)
def test_a_fault_at_any_step_leaves_all_of_a_commit_or_none(
    files, tmp_path, monkeypatch, change, fault
):
    def changed(root):
        if change == "supersede":
            ingest(root, files["whole"])
        elif list(root.glob("signals/*/f*")):
            remove([files["part"]], root)
        return root

    known, analyze = {}, read_file.analyze_flight

    def remembered(flight, *arguments):
        if flight.flight_id not in known:
            known[flight.flight_id] = analyze(flight, *arguments)
        return known[flight.flight_id]

    monkeypatch.setattr(read_file, "analyze_flight", remembered)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # Hundreds of commits follow.
    ingest(tmp_path / "start", files["part"])
    before = table_files(tmp_path / "start")
    after = table_files(changed(shutil.copytree(tmp_path / "start", tmp_path / "clean")))
    seen = []
    for failing in count():
        root, steps = shutil.copytree(tmp_path / "start", tmp_path / f"lake{failing}"), count()

        def faulty(real, *arguments, steps=steps, failing=failing, **options):
            if next(steps) >= failing:  # And every later step, as nothing runs after a kill.
                raise fault
            return real(*arguments, **options)

        with monkeypatch.context() as patch, suppress(Killed, RunError, OSError):
            for name in ("fsync", "replace", "unlink", "mkdir"):
                patch.setattr(os, name, partial(faulty, getattr(os, name)))
            changed(root)
        if next(steps) <= failing:
            break
        seen.append([before, after].index(table_files(root)))
        assert table_files(changed(root)) == after
        ingest(root)
        assert not list((root / "_staging").glob("*/"))
    assert seen == sorted(seen) and min(seen.count(0), seen.count(1)) > 10


def test_writers_and_readers_share_a_lake(files, tmp_path):
    days = [path for name, path in files.items() if name.startswith("day")]
    lake = ingest(tmp_path / "lake", days[0])
    orphans = "select count(*) from flights anti join phases using (flight_id)"
    with ThreadPoolExecutor(3) as pool:
        writes = [pool.submit(ingest, tmp_path / "lake", each) for each in days[1:]]
        while not all(each.done() for each in writes):
            assert lake.query(orphans).iloc[0, 0] == 0
        for each in writes:
            each.result()
    assert contents(lake) == contents(ingest(tmp_path / "alone", *days))


def test_a_newer_format_is_refused(tmp_path):
    ingest(tmp_path)
    (tmp_path / LAKE_MARKER).write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    for opening in (Lake, ingest):
        with pytest.raises(FlightlakeError, match="upgrade flightlake"):
            opening(tmp_path)


def test_a_users_own_folder_is_not_written_over(tmp_path):
    (tmp_path / "flights").mkdir()
    with pytest.raises(UsageError, match="not a lake"), open_writer(tmp_path):
        pass


def test_a_query_cannot_fetch_an_extension(tmp_path):
    settings = (
        "select bool_or(value::bool) from duckdb_settings() where name like 'auto%known_extensions'"
    )
    assert ingest(tmp_path).query(settings).values.tolist() == [[False]]


def test_an_id_stays_text(files, tmp_path):
    with pytest.raises(UsageError, match="no flight"):
        ingest(tmp_path, files["whole"]).signals("x' or '1' = '1")


def test_a_full_disk_fails_the_run_and_blames_no_file(files, tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(ingest(tmp_path, files["part"]))
    with monkeypatch.context() as patch, pytest.raises(RunError, match="No space left"):
        patch.setattr(os, "fsync", full)
        ingest(tmp_path, files["whole"])
    assert contents(Lake(tmp_path)) == before


def test_a_damaged_model_fails_the_run_and_blames_no_file(files, tmp_path):
    ingest(tmp_path).models.register("phases", b"damaged", b"{}", {}, "*", make_current=True)
    with pytest.raises(RunError, match="cannot be loaded"):
        ingest(tmp_path, files["whole"])


def test_a_long_query_outlasts_commits_that_keep_landing(files, tmp_path):
    lake, days = ingest(tmp_path), iter(path for name, path in files.items() if "day" in name)
    with ThreadPoolExecutor(1) as pool:

        def slow(result):
            rows = result.fetchall()
            wait([pool.submit(ingest, tmp_path, next(days))], timeout=3)
            return rows

        assert lake.run("select count(*) from flights; -- so far", slow) == [(1,)]


@pytest.mark.parametrize("data", [b"junk", pd.DataFrame({"a": [1]}).to_parquet()])
def test_a_damaged_table_is_named(files, tmp_path, data):
    ingest(tmp_path)
    (tmp_path / "files/part.parquet").write_bytes(data)
    with pytest.raises(RunError, match=r"files/part\.parquet is damaged"):
        ingest(tmp_path, files["whole"])
