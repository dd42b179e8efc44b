"""The real commands, on the real Flight Coach flights and on made-up ones."""

import os
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from browsers import chromium, data_of, opened, press, relabel, saved
from lakes import backfill, ingest, run
from synthetic import circuit

from flightlake import flows
from flightlake.labels import Label
from flightlake.lake import Lake
from flightlake.numerics.spans import overlap
from flightlake.tasks.pages import review
from flightlake.tasks.training.matching import is_correct


@pytest.fixture(scope="module")
def taught(recordings, prefect_server, tmp_path_factory):
    """Review, save, train and backfill, once: a training is the dearest thing in the suite.

    The review corrects the airwork flight, and carries Flight Coach's labels of two others.
    """
    here, folder = tmp_path_factory.mktemp("taught"), recordings / "flightcoach"
    labels, files = pd.read_csv(folder / "labels.csv"), ["p23-1.json", "f23-1.json"]
    labels[labels.file.isin(files)].to_csv(here / "labels.csv", index=False)
    airwork = recordings / "garmin/g1000-c172-airwork.csv"
    lake = ingest(here / "lake", airwork, *(folder / name for name in files))
    (flight_id,) = lake.query("from flights where path like '%airwork.csv'").flight_id
    before = lake.query(f"from maneuvers where flight_id = '{flight_id}' order by confidence")

    with chromium() as browser:
        options = ("--labels", "labels.csv", "--flight", flight_id, "--search", 0)
        assert run("review", *options, cwd=here).returncode == 0
        with opened(browser, (here / "review.html").as_uri()) as page:
            press(page, "x")
            relabel(page, "=Box pattern")
            press(page, "w w c")
            saved(page, here / "reviewed.csv")
    variables = os.environ | prefect_server.variables
    result = run("train", "maneuvers", "--labels", "reviewed.csv", cwd=here, env=variables)
    assert (result.returncode, result.stderr) == (0, "") and "is now current" in result.stdout
    backfill(lake=here / "lake")
    version = result.stdout.split(" is now current")[0].split()[-1]
    return SimpleNamespace(lake=here / "lake", version=version, before=before)


def test_a_reviews_corrections_reach_the_lake(taught):
    rejected, relabelled, trimmed = taught.before[:3].itertuples()
    rows = Lake(taught.lake).query(f"from maneuvers where flight_id = '{rejected.flight_id}'")

    def at(old):
        middle_s = (old.start_s + old.end_s) / 2
        there = rows[(rows.start_s < middle_s) & (rows.end_s > middle_s)]
        return there[["maneuver", "start_s", "end_s", "confidence"]].values.tolist()

    assert at(rejected) == []
    assert at(relabelled) == [["=box_pattern", relabelled.start_s, relabelled.end_s, 1]]
    assert at(trimmed) == [[trimmed.maneuver, trimmed.start_s + 2, trimmed.end_s, 1]]
    assert list(rows.maneuver).count("steep_turn") == 6
    assert set(rows.model_version) == {taught.version}

    again = data_of(review(taught.lake, flights=[rejected.flight_id]))["candidates"]
    offered = [(each["proposed"]["start_s"], each["proposed"]["end_s"]) for each in again]
    decided = [(old.start_s, old.end_s) for old in (rejected, relabelled, trimmed)]
    assert offered and max(overlap(a, b) for a in offered for b in decided) < 0.5


def test_taught_from_one_flight_a_schedule_it_finds_the_figures_in_the_others(recordings, taught):
    folder, lake = recordings / "flightcoach", taught.lake
    labels = pd.read_csv(folder / "labels.csv")
    right = found = 0
    for name in ("p23-2.json", "p23-3.json", "f23-2.json"):
        sql = (
            f"select m.* from maneuvers m join flights using (flight_id) where path like '%{name}'"
        )
        rows = ingest(lake, folder / name).query(sql)
        finds = [
            Label(r.start_s, r.end_s, r.maneuver)
            for r in rows.itertuples()
            if r.maneuver in set(labels.label)
        ]
        truth = [
            Label(r.start_s, r.end_s, r.label) for r in labels[labels.file == name].itertuples()
        ]
        right, found = right + sum(is_correct(each, finds) for each in truth), found + len(finds)
        assert set(rows.model_version) == {taught.version}
    assert 2 * right / (3 * 17 + found) >= 0.95


def test_bad_labels_are_all_reported_before_any_training(tmp_path):
    lake = ingest(tmp_path / "lake")
    (tmp_path / "labels.csv").write_text(
        "file,start_s,end_s,label\na.csv,1,9,loop\n\nb.csv,x,9,loop\n"
    )
    result = run("train", "maneuvers", "--labels", "labels.csv", cwd=tmp_path)
    assert result.returncode == 2
    assert [line.split(":")[0] for line in result.stderr.splitlines()[1:]] == [
        "  line 2",
        "  line 4",
    ]
    assert lake.models.versions() == {}


def test_a_fleets_forecaster_is_trained_and_used_by_that_fleet_alone(tmp_path):
    def save(fleet, seed):
        (tmp_path / fleet).mkdir(exist_ok=True)
        (tmp_path / fleet / "profile.toml").write_text(f'fleet = "{fleet}"')
        circuit(seed=seed).to_csv(tmp_path / fleet / f"{seed}.csv", index=False)
        return tmp_path / fleet / f"{seed}.csv"

    ingest(tmp_path / "lake", save("school", 1), save("school", 2), save("club", 3))
    result = run("train", "forecast", "--workers", 1, cwd=tmp_path)
    options = "--fleet", "school", "--method", "ridge", "--workers", 0
    scored = run("evaluate", "forecast", *options, cwd=tmp_path)
    assert (scored.returncode, scored.stderr) == (0, "") and "ridge" in scored.stdout
    assert (result.returncode, result.stderr) == (0, "")
    assert "Nothing trained for the fleet club" in result.stdout and "last_value" in result.stdout
    lake = ingest(tmp_path / "lake", save("school", 4), save("club", 5))
    made = lake.query(
        "select distinct fleet, target, horizon_s from forecasts "
        "join flights using (flight_id) order by all"
    )
    assert made.values.tolist() == [["school", "flight_path_deg", each] for each in (1, 5, 10, 15)]


@pytest.mark.parametrize(("periods_s", "used"), [((12, 12), True), ((12, 24), False)])
def test_a_first_forecaster_is_used_only_if_it_is_no_worse_than_the_last_value(
    deliver, inbox, lake, periods_s, used
):
    """Ridge learns one flight's swings in height, which mislead it if the other's differ."""
    for seed, period_s in enumerate(periods_s):
        frame = circuit(seed=seed)
        swings_ft = 15 * np.sin(2 * np.pi * frame.time_s / period_s)
        frame["altitude_ft"] += swings_ft * frame.time_s.between(120, 480)
        deliver(f"{seed}.csv", frame)
    models = ingest(lake, inbox).models
    (outcome,) = flows.train("forecast", lake=lake, methods=["ridge"], workers=0)
    scores = outcome.about["scores"]
    assert (scores["ridge"]["MAE"] < scores["last_value"]["MAE"]) == used == outcome.current
    assert list(models.versions()) == [outcome.version]
    assert list(models.current().values()) == ([outcome.version] if used else [])
