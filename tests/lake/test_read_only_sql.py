import pytest
from lakes import ingest

from flightlake.errors import UsageError


@pytest.fixture
def lake(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "roster.csv").write_text("pilot,copy\nA,1\n")
    return ingest(tmp_path / "lake")


@pytest.mark.parametrize(
    "sql",
    [
        "copy (select 1) to 'lake/files/part.parquet'",
        "select 1; /* then */ COPY flights TO 'roster.csv'; select 2",
        "explain analyze copy (select 1) to 'out.csv'",
        "explain analyze copy /* all */ flights to 'out.csv'",
        "prepare p as copy (select 1) to 'out.csv'; execute p",
        "export database 'out'",
        "attach 'out.db'; select 1",
        "set log_query_path = 'roster.csv'; select 1",
        "set enable_profiling = 'json'; set profiling_output = 'roster.csv'; select 1",
        "from enable_logging(storage = 'file', storage_path = 'out')",
        "create persistent secret s (type http, bearer_token 'x'); select 1",
    ],
)
def test_a_query_writes_no_file(lake, tmp_path, sql):
    def everything():
        return {each: each.is_file() and each.read_bytes() for each in tmp_path.rglob("*")}

    before = everything()
    with pytest.raises(UsageError, match=r"only read|locked|secrets are disabled"):
        lake.query(sql)
    assert everything() == before


@pytest.mark.parametrize(
    "sql",
    [
        "select pilot from 'roster.csv' where copy = 1",
        "select pilot from 'roster.csv' where pilot != 'copy (x) to y' -- copy (x) to y",
        "create table r as from 'roster.csv'; set timezone = 'Asia/Tokyo'; select pilot from r",
        "pivot 'roster.csv' on copy using count(*) group by pilot",
    ],
)
def test_a_query_reads_any_file(lake, sql):
    assert lake.query(sql).pilot.tolist() == ["A"]


def test_parameters_stay_values(lake):
    text = "x'; copy flights to 'out.csv'; --"
    assert lake.query("select ? as a", [text]).a.item() == text
    assert lake.query("select $n + count(*) as a from flights", {"n": 2}).a.item() == 2
