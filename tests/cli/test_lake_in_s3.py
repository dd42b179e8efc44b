"""The everyday commands, on a lake in a bucket."""

from lakes import run
from synthetic import circuit, dated
from typer.testing import CliRunner

from flightlake.cli import app
from flightlake.lake import Lake

LAKE = "s3://data/lake"


def test_each_works_as_on_a_folder(s3_client, prefect_server, tmp_path, monkeypatch):
    def says(*arguments):
        result = CliRunner().invoke(app, [*map(str, arguments), "--lake", LAKE])
        assert result.exit_code == 0, (arguments, result.output, result.exception)
        return result.output

    s3_client.create_bucket(Bucket="data")
    monkeypatch.chdir(tmp_path)
    dated(circuit()).to_csv("a.csv", index=False)
    (tmp_path / "profile.toml").write_text("[limits]\nbank_deg = 5")
    with monkeypatch.context() as patch:
        for name, text in prefect_server.variables.items():
            patch.setenv(name, text)
        on_a_worker = run("process", "a.csv", "--lake", LAKE)
    assert (on_a_worker.returncode, on_a_worker.stderr) == (0, "") and LAKE in on_a_worker.stdout

    monkeypatch.setenv("FLIGHTLAKE_WORKERS", "0")
    lake = Lake(LAKE)
    (flight,), (event,) = (
        lake.tuples(sql)[0]
        for sql in ("select flight_id from flights", "select event_id from events where alert")
    )
    assert "1 unchanged" in says("nightly", "a.csv", "--settle", 0)
    assert "nothing to read" in says("backfill", "--dry-run")
    assert "done" in says("status")
    assert flight in says("query", "select flight_id from flights")
    assert "bank" in says("rules", flight)
    assert "shipped" in says("models")
    assert "processed" in says("inspect", "a.csv")
    assert "distance" in says("search", flight, "--from", 200, "--to", 230)
    says("report", flight, "--out", "flight.html")
    says("report", "--out", "fleet.html")
    says("review", "--out", "review.html")
    says("export", "flights", "--out", "flight.csv")
    says("dismiss", event)
    assert lake.tuples("select dismissed from events where event_id = ?", [event]) == [(True,)]
    says("undo", lake.tuples("select decision_id from decisions")[0][0])
    says("remove", flight)
    assert lake.tuples("select count(*) from signals") == [(0,)]
    says("remove", flight, "--undo")
    says("backfill", "--settle", 0)
    assert lake.tuples("select count(*) from signals") == [(600,)]
    written = {"flight.html", "fleet.html", "review.html", "flight.csv"}
    assert {each.name for each in tmp_path.iterdir()} == {"a.csv", "profile.toml", *written}
