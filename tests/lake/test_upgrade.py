"""Lake format 1, as the released commit wrote it (see format1/write_lake.py)."""

import json
import os
import shutil
from contextlib import suppress
from functools import partial
from itertools import count

import pandas as pd
import pyarrow.parquet as pq
import pytest
from lakes import backfill, contents, format1_lake, process, statuses
from synthetic import START, circuit, dated

from flightlake.errors import RunError
from flightlake.flows import plan_backfill
from flightlake.lake import Lake
from flightlake.lake.commit import open_writer
from flightlake.lake.rows import arrow_schema
from flightlake.lake.schema import FORMAT_VERSION, TABLES
from flightlake.lake.store import Store
from flightlake.tasks.planning.status import status


@pytest.fixture
def old(tmp_path):
    return format1_lake(tmp_path)


def as_stored(root):
    """Each table as pandas reads it, less the one column that format 2 drops."""
    tables = {name: pd.read_parquet(root / name) for name in TABLES if (root / name).exists()}
    return {
        n: t.drop(columns=["month", "code_version"], errors="ignore") for n, t in tables.items()
    }


def assert_holds(stored, read):
    for name, rows in stored.items():
        order = list(TABLES[name].order)
        found = (t[rows.columns].sort_values(order, ignore_index=True) for t in (rows, read(name)))
        pd.testing.assert_frame_equal(*found)


def files_of(root, pattern="**/*"):
    return {f.relative_to(root): f.read_bytes() for f in root.glob(pattern) if f.is_file()}


def test_every_row_model_and_removal_comes_through(old, tmp_path):
    before, others = as_stored(old), files_of(old, "_models/*") | files_of(old, "_removed.json")
    assert all(len(rows) for rows in before.values()) and len(before) == 11

    lake = Lake(old)
    assert json.loads((old / "_flightlake.json").read_text()) == {"format_version": FORMAT_VERSION}
    assert_holds(before, as_stored(old).get)
    assert_holds(before, lambda name: lake.query(f"from {name}"))
    assert others.items() <= files_of(old).items()
    for name in TABLES:
        schemas = [pq.read_schema(each) for each in (old / name).rglob("*.parquet")]
        assert schemas and all(each.equals(arrow_schema(name)) for each in schemas)
    assert not list(old.glob("*/month=undated"))
    off = "select max(abs(epoch(utc_time) - epoch(takeoff_time) - time_s + takeoff_s))"
    for name in ("events", "parameters"):
        assert lake.tuples(f"{off} from {name} join flights using (flight_id)")[0][0] < 1e-3

    dated(circuit(seed=4), START.replace(day=21)).to_csv(tmp_path / "removed.csv", index=False)
    process(tmp_path / "removed.csv", old)
    assert statuses(lake)["removed.csv"] == "ignored"
    assert len(lake.query("from flights")) == len(before["flights"])


def test_a_backfill_with_no_source_runs_the_stored_models_and_keeps_the_labels(old):
    before = as_stored(old)
    assert sum(status(old).stale.values()) == 4
    summary = backfill(lake=old)
    assert (summary.problems(), sum(summary.need_source.values())) == ([], 4)
    assert sorted(summary.refreshed_ids) == sorted(before["flights"].flight_id)
    lake = Lake(old)
    assert_holds(
        {n: before[n] for n in ("signals", "parameters")}, lambda n: lake.query(f"from {n}")
    )
    taught = "select start_s, end_s, model_version from maneuvers where maneuver = 'wing_rock'"
    assert lake.tuples(taught) == [(300, 320, lake.models.current()["maneuvers", "*"])]
    assert lake.tuples("select count(*) from maneuvers where maneuver = 'steep_turn'") == [(2,)]
    assert len(lake.query("from forecasts")) == len(before["forecasts"])
    assert lake.tuples("select distinct decoder_version from flights") == [(0,)]


def test_the_labels_of_every_version_become_decisions_and_outlast_a_rollback(old):
    index = json.loads((old / "_models/index.json").read_text())
    first = index["history"]["maneuvers"]["*"][0]
    labels = json.loads((old / f"_models/{first}.json").read_text())
    turn = as_stored(old)["maneuvers"].query("maneuver == 'steep_turn'").iloc[0]
    # A later version that was never used, trained when the flight's clock started 30 s later.
    rejection = [turn.start_s - 30, turn.end_s - 30, "other"]
    labels[turn.flight_id] = {"clock": [START.timestamp() + 30, 51], "labels": [rejection]}
    index["versions"]["maneuvers-2"] = index["versions"][first] | {
        "settings": {"compared_with": first}
    }
    (old / "_models/maneuvers-2.json").write_text(json.dumps(labels))
    (old / "_models/index.json").write_text(json.dumps(index))

    lake = Lake(old)
    decided = lake.tuples("select action, subject, start_s from decisions order by 1")
    assert decided == [("confirm", "wing_rock", 300), ("reject", "steep_turn", turn.start_s)]
    found = "select maneuver, peak_bank_deg::int from maneuvers where maneuver in (?, ?) order by 1"
    before = lake.tuples(found, ["steep_turn", "wing_rock"])
    assert [name for name, _ in before] == ["steep_turn", "wing_rock"]
    lake.models.roll_back("maneuvers", "*")
    backfill(lake=old)
    assert lake.tuples(found, ["steep_turn", "wing_rock"]) == before


def test_a_read_only_lake_is_queried_as_it_is_and_a_dry_run_changes_nothing(old, monkeypatch):
    before, files = as_stored(old), files_of(old)
    assert len(plan_backfill(lake=old).refresh) == 4
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    lake = Lake(old)
    assert_holds(before, lambda name: lake.query(f"from {name}"))
    for name in TABLES:
        assert (
            list(lake.query(f"from {name}"))[: len(arrow_schema(name))] == arrow_schema(name).names
        )
    assert {len(lake.signals(each)) for each in before["flights"].flight_id} == {600}
    assert status(old).flights == 4 and files_of(old) == files


class Killed(BaseException):
    pass


def test_a_kill_at_any_step_loses_nothing(old, tmp_path, monkeypatch):
    def upgraded(root):
        with open_writer(root):
            return files_of(root, "[!_]*/**/*")

    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    monkeypatch.setattr("flightlake.lake.upgrade._FILES_A_COMMIT", 7)
    for weights in old.glob("_models/*.safetensors"):  # Half of what each step would copy.
        weights.unlink()
    whole, half_done = upgraded(shutil.copytree(old, tmp_path / "whole")), 0
    for failing in count():
        root, steps = shutil.copytree(old, tmp_path / f"lake{failing}"), count()

        def faulty(real, *arguments, steps=steps, failing=failing, **options):
            if next(steps) >= failing:  # And every later step, as nothing runs after a kill.
                raise Killed
            return real(*arguments, **options)

        with monkeypatch.context() as patch, suppress(Killed):
            for name in ("replace", "unlink", "rmdir"):
                patch.setattr(os, name, partial(faulty, getattr(os, name)))
            upgraded(root)
        if next(steps) <= failing:
            break
        if Store(root).generation() and b"upgrading" in Store(root).read("_flightlake.json"):
            with monkeypatch.context() as patch:  # A reader who cannot finish it sees every row.
                patch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
                assert Lake(root).tuples("select count(*) from signals") == [(2400,)]
            half_done += 1
        assert upgraded(root) == whole
    assert failing > 40 and half_done > 2


def test_a_damaged_file_stops_the_upgrade_by_name_and_deleting_it_is_enough(old):
    damaged = next(old.glob("features/*/f*.parquet"))
    damaged.write_bytes(b"junk")
    with pytest.raises(RunError, match=f"{damaged.name} is damaged"):
        backfill(lake=old)
    assert len(Lake(old).query("from flights")) == 4
    damaged.unlink()
    assert contents(Lake(old)) and not Store(old).is_outdated()
