import json
import os

import pandas as pd
import pytest
from lakes import ingest, run
from synthetic import circuit, dated

from flightlake.cli.query import query


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    dated(circuit(), aircraft="=1+[bold]\x1b[2J").to_csv(folder / "log.csv", index=False)
    ingest(folder / "lake", folder / "log.csv")
    circuit(seed=1).to_csv(folder / "unseen.csv", index=False)
    circuit(seed=1).to_parquet(folder / "unseen.parquet")
    circuit().set_axis(list("abcdefgh"), axis=1).to_csv(folder / "unmapped.csv", index=False)
    (folder / "wrong.toml").write_text("flet = 1")
    return folder


def test_query_formats(folder):
    sql = "select landings, takeoff_time::date as day, -1.5 as low from flights"
    assert run("query", sql, cwd=folder).stdout.split()[-3:] == ["1", "2024-05-17", "-1.5"]
    assert (
        run("query", sql, "--format", "csv", cwd=folder).stdout
        == "landings,day,low\n1,2024-05-17,-1.5\n"
    )
    as_json = json.loads(run("query", sql, "--format", "json", cwd=folder).stdout)
    assert as_json == [{"landings": 1, "day": "2024-05-17", "low": -1.5}]
    run("query", sql, "--out", "result.parquet", cwd=folder)
    assert pd.read_parquet(folder / "result.parquet").landings.item() == 1


@pytest.mark.parametrize("ending", ["csv", "parquet", "json", "txt"])
def test_a_result_replaces_an_earlier_one(folder, tmp_path, ending):
    samples = "select time_s, altitude_ft, airspeed_kt from signals"
    for sql in ("select count(*) from flights", "from signals", samples, f"{samples} limit 99"):
        query(sql, out=tmp_path / f"result.{ending}", lake=folder / "lake")
    query(f"{samples} limit 99", out=tmp_path / f"new.{ending}", lake=folder / "lake")
    assert (tmp_path / f"result.{ending}").read_bytes() == (tmp_path / f"new.{ending}").read_bytes()


def test_users_text_stays_text(folder):
    sql = "select aircraft from flights"
    assert run("query", sql, cwd=folder).stdout.splitlines()[-1] == r"=1+[BOLD]\x1b[2J"
    assert (
        run("query", sql, "--format", "csv", cwd=folder).stdout.splitlines()[1].startswith("'=1+")
    )


def test_the_lake_is_named_by_flag_then_variable_then_file(folder, tmp_path):
    sql, lake = "select 1 from flights", str(folder / "lake")
    (tmp_path / "flightlake.toml").write_text(f'lake = "{lake}"')
    elsewhere = os.environ | {"FLIGHTLAKE_LAKE": "elsewhere"}
    assert run("query", sql, cwd=tmp_path).returncode == 0
    assert "no lake at elsewhere" in run("query", sql, cwd=tmp_path, env=elsewhere).stderr
    assert run("query", sql, "--lake", lake, cwd=tmp_path, env=elsewhere).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["query", "selec 1"], "syntax error"),
        (["query", "select * from flihgts"], "no table flihgts"),
        (["query", "select nope from flights"], "nope"),
        (["query", "delete from flights"], "flightlake: "),
        (["query", ""], "flightlake: "),
        (["query", "select 1", "--lake", "absent"], "no lake at absent"),
        (["query", "select 1", "--format", "parquet"], "--out"),
        (["process", "absent"], "no file or folder absent"),
        (["process", "log.csv", "--profile", "wrong.toml"], "did you mean 'fleet'"),
        (["process", "log.csv", "--profile", "absent.toml"], "cannot read the profile"),
        (["process", "log.csv", "--lake", "log.csv"], "is a file"),
        (["inspect", "absent"], "no file absent"),
        (["simulate", "--out", "x", "--aircraft", "ufo"], "c172p"),
        (["demo"], "holds real flights"),
    ],
)
def test_wrong_usage_gets_one_line(folder, arguments, cause):
    result = run(*arguments, cwd=folder)
    assert result.returncode == 2
    assert cause in result.stderr and result.stderr.count("\n") == 1


def test_simulate_writes_what_process_reads(tmp_path):
    assert (
        run("simulate", "--out", tmp_path / "out", "--sorties", 1, "--aircraft", "c172p").returncode
        == 0
    )
    lake = ingest(tmp_path / "lake", tmp_path / "out")
    assert lake.query("select fleet from flights").fleet.item() == "c172p"
    assert lake.query("select * from files where status = 'rejected'").empty


@pytest.mark.parametrize(
    "arguments",
    [
        ["query", "select 1", "--out", "log.csv"],
        ["query", "select 1", "--out", "unseen.csv"],
        ["query", "select 1", "--out", "unmapped.csv"],
        ["query", "copy (select 1) to 'lake/files/part.parquet'"],
        ["export", "--out", "unseen.csv"],
        ["decode", "log.csv", "--out", "unseen.parquet"],
        ["export", "--out", "log.csv"],
        ["report", "--out", "wrong.toml"],
        ["review", "--out", "log.csv"],
        ["export", "--out", "lake/files/part.parquet"],
        ["export", "--out", "lake/signals/turns"],
        ["decode", "log.csv", "--out", "lake/flights/extra.parquet"],
        [
            "export",
            "--sql",
            "select flight_id, 1e6 start_s, 2e6 end_s from flights",
            "--out",
            "a.csv",
        ],
    ],
)
def test_a_result_spoils_no_recording_and_no_table(folder, arguments):
    def everything():
        return {each: each.is_file() and each.read_bytes() for each in folder.rglob("*")}

    before, result = everything(), run(*arguments, cwd=folder)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1) and everything() == before
