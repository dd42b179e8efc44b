import errno
import json
import os
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from lakes import contents, ingest
from synthetic import START, circuit, dated

from flightlake.errors import FlightlakeError, RunError, UsageError
from flightlake.lake import Lake
from flightlake.lake.commit import open_writer
from flightlake.lake.rows import arrow_schema
from flightlake.lake.schema import FORMAT_VERSION, TABLES
from flightlake.locations import LAKE_MARKER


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
    root = tmp_path / "it's a [lake]" / "year=1"
    lake = ingest(root, *(files[name] for name in names))
    for name, table in TABLES.items():
        theirs, ours = pd.read_parquet(root / name), lake.query(f"select * from {name}")
        theirs = theirs.astype({"month": ours.month.dtype}) if "month" in theirs else theirs
        ordered = (
            each.sort_values(list(table.order), ignore_index=True) for each in (theirs, ours)
        )
        pd.testing.assert_frame_equal(*ordered)
        for file in (root / name).rglob("*.*"):
            assert pq.read_schema(file).equals(arrow_schema(name))
    assert set(lake.query("select month from flights").month) == (
        {"2024-05", "undated"} if names else set()
    )


class Killed(BaseException):
    pass


def test_a_fault_at_any_step_leaves_all_of_a_commit_or_none(files, tmp_path, monkeypatch):
    before = contents(ingest(tmp_path / "clean", files["part"]))
    after = contents(ingest(tmp_path / "clean", files["whole"]))
    replace, seen = Path.replace, []
    for failing in count():
        root, steps = tmp_path / f"lake{failing}", count()
        ingest(root, files["part"])

        def faulty(source, target, steps=steps, failing=failing):
            if next(steps) >= failing:
                raise Killed
            return replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", faulty)
            try:
                ingest(root, files["whole"])
            except Killed:
                pass
            else:
                break
        seen.append([before, after].index(contents(Lake(root))))
        assert contents(ingest(root, files["whole"])) == after
        assert list((root / "_staging").iterdir()) == []
    assert seen[0] == 0 and seen[1:] == [1] * (len(seen) - 1) and len(seen) > 8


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
