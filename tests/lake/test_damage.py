"""A lake's file that is empty or cut short is named, and never read as if it held nothing."""

import shutil

import pytest
from lakes import backfill, ingest, process
from lessons import lesson
from synthetic import START, dated
from typer.testing import CliRunner

from flightlake.cli import app
from flightlake.errors import RunError, UsageError
from flightlake.lake import Lake
from flightlake.lake.export import Export
from flightlake.lake.removal import remove
from flightlake.profile import Profile

FLOWN = lesson((200, -45, 360))
STRICT = Profile(limits={"bank_deg": 40})
SIGNALS = "signals/month=2024-05/*"


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    here = tmp_path_factory.mktemp("sound")
    for day in (1, 2, 3):
        dated(FLOWN, START.replace(day=day)).to_csv(here / f"{day}.csv", index=False)
    (here / "labels.csv").write_text("file,start_s,end_s,label\n1.csv,120,150,my_climb")
    process([here / "1.csv", here / "2.csv"], here / "lake", profile=STRICT)
    remove([here / "2.csv"], here / "lake")
    Lake(here / "lake").models.register("phases", b"unused", b"{}", {}, "*", make_current=False)
    return here


@pytest.fixture
def lake(sound, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(sound, tmp_path, dirs_exist_ok=True))
    return Lake("lake")


@pytest.fixture(params=[0, 0.5], ids=["empty", "cut short"])
def damage(request, lake):
    def cut(pattern):
        (file,) = lake.path.glob(pattern)
        file.write_bytes(file.read_bytes()[: int(request.param * file.stat().st_size)])
        return file

    return cut


@pytest.mark.parametrize(
    ("pattern", "command"),
    [
        (SIGNALS, ["query", "from signals"]),
        (SIGNALS, ["report", "{flight_id}"]),
        (SIGNALS, ["export", "steep_turn", "--out", "turns.csv"]),
        (SIGNALS, ["review", "--apply", "labels.csv"]),
        ("events/month=2024-05/*", ["report"]),
        ("files/*", ["status"]),
        ("_models/index.json", ["models"]),
    ],
)
def test_a_command_names_the_damaged_file(lake, damage, pattern, command):
    (flight,), file = lake.records("from flights"), damage(pattern)
    error = CliRunner().invoke(app, [each.format(**flight) for each in command]).exception
    assert isinstance(error, RunError) and str(error) == f"{file} is damaged; restore it"


@pytest.mark.parametrize("name", ["_removed.json", "_notices/outbox.json", "_notices/alerts.arrow"])
def test_a_run_names_the_damaged_file_and_lets_no_removed_flight_back(lake, damage, name):
    damage(name)
    with pytest.raises(RunError, match=f"{name} is damaged"):
        process(["2.csv", "3.csv"], "lake", profile=STRICT)
    assert lake.tuples("from flights where path like '%2.csv'") == []


@pytest.mark.parametrize("name", ["_commit.json", "_pending.json"])
def test_a_damaged_journal_or_queue_is_not_taken_for_an_empty_one(damage, name):
    damage(name)
    with pytest.raises(RunError, match=f"{name} is damaged"):
        process("3.csv", "lake")


def test_a_flights_damaged_signals_stop_no_other_flights_refresh(lake, damage):
    file = damage(SIGNALS)
    process("3.csv", "lake", profile=STRICT)
    edited = STRICT.model_copy(update={"rules": {"bank_max": False}})
    summary = backfill([], "lake", profile=edited, settle_s=0)
    assert summary.refreshed == 1
    assert summary.deferred == {f"flight {file.stem}": f"{file} is damaged; restore it"}


def test_a_damaged_record_of_a_run_stops_no_later_run(damage, caplog):
    file = damage("_runs/*.json")
    assert process("3.csv", "lake").flights == 1
    assert f"{file} is damaged; delete it" in caplog.text


def test_a_file_that_is_damaged_further_in_is_no_mistake_in_the_query(lake):
    (file,) = lake.path.glob(SIGNALS)
    file.write_bytes(b"PAR1" + bytes(5000) + file.read_bytes()[5004:])
    with pytest.raises(RunError, match="that the query reads is damaged"):
        lake.query("from signals")
    with pytest.raises(RunError, match=f"{file.name} is damaged"):
        lake.signals(file.stem)


def test_a_users_own_empty_file_is_not_blamed_on_the_lake(tmp_path):
    (tmp_path / "flights").mkdir()
    (mine := tmp_path / "flights/part.parquet").touch()
    with pytest.raises(UsageError, match="too small"):
        ingest(tmp_path / "lake").query(f"from '{mine}'")


def test_missing_signals_are_named(lake):
    (file,) = lake.path.glob(SIGNALS)
    file.unlink()
    for read in (lambda: lake.signals(file.stem), Export(lake).to_pandas):
        with pytest.raises(RunError, match=f"{file.name} is missing"):
            read()
