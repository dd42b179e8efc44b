"""The real commands, on the real Flight Coach flights and on made-up ones."""

import pandas as pd
from lakes import ingest, run
from synthetic import circuit

from flightlake.labels import Label
from flightlake.tasks.training.matching import is_right


def test_taught_from_one_flight_a_schedule_it_finds_the_figures_in_the_others(recordings, tmp_path):
    folder, lake = recordings / "flightcoach", tmp_path / "lake"
    labels, taught = pd.read_csv(folder / "labels.csv"), ["p23-1.json", "f23-1.json"]
    labels[labels.file.isin(taught)].to_csv(tmp_path / "labels.csv", index=False)
    ingest(lake, *(folder / name for name in taught))
    result = run("train", "maneuvers", "--labels", tmp_path / "labels.csv", "--lake", lake)
    assert (result.returncode, result.stderr) == (0, "") and "is now current" in result.stdout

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
        right, found = right + sum(is_right(each, finds) for each in truth), found + len(finds)
        assert set(rows.model_version) == {result.stdout.split(" is now current")[0].split()[-1]}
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
    result = run("train", "forecast", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert "Nothing trained for the fleet club" in result.stdout and "last_value" in result.stdout
    lake = ingest(tmp_path / "lake", save("school", 4), save("club", 5))
    made = lake.query(
        "select distinct fleet, target, horizon_s from forecasts "
        "join flights using (flight_id) order by all"
    )
    assert made.values.tolist() == [["school", "flight_path_deg", each] for each in (1, 5, 10, 15)]
