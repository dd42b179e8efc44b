import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ORCHESTRATION = ("prefect", "prefect_dask", "dask", "distributed")
BANNED = {
    "flightlake": (
        "flightlake.models",
        "flightlake.tasks",
        "flightlake.flows",
        "flightlake.cli",
        "torch",
        *ORCHESTRATION,
    ),
    "models": (
        "flightlake.tasks",
        "flightlake.flows",
        "flightlake.cli",
        "duckdb",
        "flightlake.lake",
        *ORCHESTRATION,
    ),
    "tasks": ("flightlake.flows", "flightlake.cli", *ORCHESTRATION),
    "flows": ("flightlake.cli",),
    "cli": ORCHESTRATION,
}


def imports(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (f"{package}{alias.name}." for alias in node.names)


@pytest.mark.parametrize("layer", BANNED)
def test_a_layer_imports_only_those_below_it(layer):
    found = {(file.name, name) for file in (ROOT / layer).rglob("*.py") for name in imports(file)}
    banned = tuple(f"{name}." for name in BANNED[layer])
    assert found
    assert [each for each in found if each[1].startswith(banned)] == []


def test_help_and_queries_load_nothing_heavy():
    script = "import sys, flightlake.cli, flightlake.lake.output; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"torch", "prefect", "pandas", "numba", "pydantic"} & set(loaded)
