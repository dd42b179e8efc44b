"""The package as users install it: built from the checkout, and run far from it."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from flightlake.lake import Lake

ROOT = Path(__file__).parents[1]
LAYERS = ("flightlake", "models", "tasks", "flows", "cli")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, folder / layer, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=folder, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("dist/*.whl"))) as archive:
        yield archive


def test_the_wheel_holds_every_file_under_one_name(wheel):
    files = [
        f for layer in LAYERS for f in (ROOT / layer).rglob("*.*") if "__pycache__" not in f.parts
    ]
    expected = {
        f"flightlake/{each.relative_to(ROOT).as_posix().removeprefix('flightlake/')}"
        for each in files
    }
    assert {name for name in wheel.namelist() if ".dist-info/" not in name} == expected


def test_the_demo_from_the_wheel(wheel, tmp_path):
    wheel.extractall(tmp_path / "site")
    script = "import flightlake.cli as cli; assert '/site/' in cli.__file__; cli.main()"
    result = subprocess.run(
        [sys.executable, "-c", script, "demo"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    lake = Lake(tmp_path / "lake")

    def found(column, table):
        return set(lake.query(f"select {column} from {table}")[column])

    six = {"steep_turn", "chandelle", "loop", "immelmann", "split_s", "aileron_roll"}
    assert six <= found("maneuver", "maneuvers")
    assert found("phase", "phases") == {
        "ground",
        "takeoff_roll",
        "climb",
        "level",
        "turn",
        "descent",
        "landing",
    }
    assert {"normal", "abnormal"} <= found("state", "states")
    assert found("horizon_s", "forecasts") == {1, 5, 10, 15}
    assert found("alert", "states") == {True, False}
