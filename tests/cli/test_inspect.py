"""`inspect` says what `process` would, and no damaged file kills a command."""

import tomllib

import numpy as np
import other_recorders
import pytest
from lakes import ingest
from synthetic import circuit, flight
from typer.testing import CliRunner

from flightlake.cli import app
from flightlake.errors import UsageError
from flightlake.tasks import analyze


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def uncommented(output):
    lines = output.split("folder:\n")[1].splitlines()
    return tomllib.loads(
        "\n".join(each.removeprefix("# ") for each in lines if "=" in each or "[" in each)
    )


@pytest.mark.parametrize(
    "profile", ["", 'keep = ["absent"]', '[channels]\naltitude_ft = "airspeed_kt"\nnormal_g = "x"']
)
def test_inspect_gives_the_status_and_the_flight_of_a_run(tmp_path, profile):
    circuit().to_csv(tmp_path / "log.csv", index=False)
    (tmp_path / "profile.toml").write_text(profile)
    tables, shown = analyze(tmp_path / "log.csv"), invoke("inspect", tmp_path / "log.csv")
    status, reason = tables["files"].fillna({"reason": ""}).loc[0, ["status", "reason"]]
    assert status in shown.stdout.splitlines()[0] and reason.split(";")[0] in shown.stdout
    assert shown.exit_code == (3 if profile else 0)
    assert all(f"{each}, undated" in shown.stdout for each in tables["flights"].flight_id)


def test_each_aircraft_of_a_file_is_named_and_no_one_fleet_is_offered(tmp_path):
    track = other_recorders.placed(circuit())[60:140]
    objects = {n: (track, f"Type=Air+FixedWing,Name=T-{n}") for n in ("6", "38")}
    (tmp_path / "sortie.acmi").write_text(other_recorders.acmi(objects))
    shown = invoke("inspect", tmp_path / "sortie.acmi").stdout
    assert "1 Hz, 6, T-6" in shown and "1 Hz, 38, T-38" in shown
    assert "fleet" not in uncommented(shown)


def test_inspect_leads_from_an_unknown_table_to_a_working_profile(tmp_path):
    names = {
        "altitude_ft": "BARO ALTITUDE L",
        "airspeed_kt": "Computed Airspeed",
        "roll_deg": "ROLL",
        "heading_deg": "HDG",
    }
    frame = circuit()[list(names)].rename(columns=names)
    frame.to_csv(tmp_path / "export.csv", index=False)
    profile = uncommented(invoke("inspect", tmp_path / "export.csv").stdout)
    assert set(names) <= set(flight(frame, **profile).signals.channels)


def test_the_starter_profile_has_the_true_rate_and_shows_what_it_gives(tmp_path):
    frame = circuit(4)
    sink_fpm = -240 * np.gradient(frame.altitude_ft)
    frame = frame.drop(columns="time_s").assign(VS=sink_fpm).rename(columns={"altitude_ft": "ALT"})
    frame.to_csv(tmp_path / "log.csv", index=False)
    shown = invoke("inspect", tmp_path / "log.csv").stdout
    profile = uncommented(shown)
    found = flight(frame, **profile)
    assert profile["rate_hz"] == 4 and found.signals["vertical_speed_fpm"][400:600].mean() > 500
    given = shown.split("it would give")[1]
    assert found.flight_id in given and "sign reversed" in given


def test_the_starter_profile_guesses_no_rate_that_nothing_shows(tmp_path):
    circuit(4)[["altitude_ft", "airspeed_kt"]].to_csv(tmp_path / "log.csv", index=False)
    shown = invoke("inspect", tmp_path / "log.csv").stdout
    assert "Add rate_hz" in shown and "rate_hz" not in uncommented(shown)


def test_a_damaged_matlab_file_kills_no_command(recordings, tmp_path):
    file, data = tmp_path / "a.mat", (recordings.parent / "cases/damaged.mat").read_bytes()
    file.write_bytes(data)
    assert "damaged" in analyze(file)["files"].reason.item()
    for arguments in (["inspect", file], ["decode", file, "--out", tmp_path / "a.parquet"]):
        result = invoke(*arguments)
        assert result.exit_code == 3 and "damaged" in result.output
    (tmp_path / "empty.csv").touch()
    ingest(tmp_path / "lake", tmp_path / "empty.csv")
    result = invoke("query", "select 1", "--out", file, "--lake", tmp_path / "lake")
    assert isinstance(result.exception, UsageError) and file.read_bytes() == data
