"""Each example on the page of queries, against a lake whose answers are known."""

import ast
import re
import shlex
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from school import school
from typer.testing import CliRunner

from flightlake.cli import app
from flightlake.lake import Lake

PAGE = (Path(__file__).parents[1] / "docs/queries.md").read_text()
HOURS = 440 / 3600


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


def near(*values, by):
    return pytest.approx(list(values), abs=by)


class Containing(str):
    """Equal to any text that contains it."""

    def __eq__(self, other):
        return self in other


ANSWERS = [
    {
        "direction": ["left", "right"],
        "altitude_deviation_ft": near(60, 0, by=2),
        "mean_bank_deg": near(44, 46, by=0.01),
        "grade": ["within", "within"],
    },
    {"turns": [2, 2], "within": [0, 2], "altitude_ft": near(150, 30, by=2)},
    {"tolerance": ["altitude", "bank", "roll_out"], "misses": [2, 1, 1]},
    {
        "aircraft": ["N1", "N2", "N2"],
        "month": ["2024-05", "2024-05", "2024-06"],
        "hours": near(2 * HOURS, HOURS, HOURS, by=0.003),
        "landings": [2, 1, 1],
    },
    # No log is fast enough for hard landings, and one has no pitch.
    {
        "event": ["bank", "pitch_up", "unstable_approach"],
        "hours": near(4 * HOURS, 3 * HOURS, 4 * HOURS, by=0.005),
        "per_100_hours": near(25 / HOURS, 0, 25 / HOURS, by=2),
    },
    {"month": ["2024-05", "2024-06"], "landed": [3, 1], "unstable": [1 / 3, 0]},
    {"aircraft": ["N1", "N2"], "alerts": [2, 1]},
    {"aircraft": ["N1"], "landed_time": [pd.Timestamp("2024-05-17 14:08:40Z")], "load_g": [2.3]},
    {
        "event": ["bank", "bank_below_1000_ft", "hard_landing", "unstable_approach"],
        "phase": ["turn", "turn", "landing", "descent"],
        "altitude_ft": near(1500, 1500, 500, 717, by=5),
    },
    {"path": [Containing("timeless.csv")], "reason": [Containing("no column holds the time")]},
    {"airport": ["KGFK"], "runway": ["35L"], "judged": [4], "unstable": [1], "share": [0.25]},
    {"month": ["2024-05", "2024-06"], "within": [0, 1], "altitude_ft": near(150, 30, by=2)},
    {
        "aircraft": ["N1", "N2", "N2"],
        "month": ["2024-05"] * 2 + ["2024-06"],
        "degf": [340, 390, 400],
    },
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("school")
    school(folder)
    (folder / "roster.csv").write_text(*blocks("csv"))
    return folder


def last_value(code):
    *steps, last = ast.parse(code).body
    names = {}
    exec(compile(ast.Module(steps, []), "queries.md", "exec"), names)
    return eval(ast.unparse(last), names)


@pytest.mark.parametrize("number", range(1, len(ANSWERS) + 1))
def test_sql_and_pandas_give_the_known_answer(folder, number):
    opening, *examples = blocks("python")
    assert len(examples) == len(blocks("sql")) == len(ANSWERS)
    with chdir(folder):
        by_sql = Lake("lake").query(blocks("sql")[number - 1])
        by_pandas = last_value(opening + examples[number - 1]).reset_index()
    pd.testing.assert_frame_equal(by_sql, by_pandas, check_dtype=False)
    if number == 5:
        by_sql = by_sql[by_sql.event.isin([*ANSWERS[4]["event"], "hard_landing"])]
    assert {name: list(by_sql[name]) for name in ANSWERS[number - 1]} == ANSWERS[number - 1]


def test_unstable_approaches_where_none_could_be_judged(folder):
    opening, *examples = blocks("python")
    with chdir(folder):
        assert last_value(opening + "flights['checks'] = 'phases'\n" + examples[5]).empty


def test_the_export_examples(folder):
    with chdir(folder):
        lines = [shlex.split(line, comments=True) for line in "".join(blocks("sh")).splitlines()]
        printed = [CliRunner().invoke(app, line[1:]).stdout for line in lines]
    assert [each.split()[1] for each in printed] == ["measures,", "events", "5", "0", "3", "4"]
