from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from lakes import ingest
from synthetic import circuit, dated, flight

from flightlake.labels import Label
from flightlake.lake.model_store import EVERY_FLEET
from flightlake.tasks.ingest.stored_flight import stored_flight
from flightlake.tasks.training.label_sources import with_earlier_labels
from flightlake.tasks.training.request import Request
from flightlake.tasks.training.sample import Sample
from flightlake.tasks.training.states import cross_validate


def test_a_sample_is_bounded_and_fair():
    sample = Sample([500, 50], seed=0)
    for n in range(200):
        sample.add(np.full((100, 1), n), np.arange(100) % 2, f"flight {n}")
        assert sum(map(len, sample._parts)) <= 1200
    assert np.bincount(sample.classes).tolist() == [500, 50]
    assert sample.rows.mean() == pytest.approx(100, abs=8)
    np.testing.assert_array_equal(sample.flights, sample.rows[:, 0])


def test_held_out_flights_are_the_same_each_time_and_spare_a_last_example():
    labels = {f"f{n}": [Label(0, 9, "loop")] for n in range(8)}
    held_out = Request("maneuvers", Path(), labels=labels).held_out()
    assert len(held_out) == 2
    assert (
        Request("maneuvers", Path(), labels=dict(reversed(labels.items())), seed=5).held_out()
        == held_out
    )
    labels[min(held_out)] = [Label(0, 9, "rare")]
    assert min(held_out) not in Request("maneuvers", Path(), labels=labels).held_out()
    assert Request("maneuvers", Path(), labels={"a": [], "b": []}).held_out() == set()


def test_folds_are_by_flight():
    """Each flight has a signature and a label drawn by lot, which only a leak could learn."""
    rng = np.random.default_rng(0)
    flights = np.repeat(np.arange(40), 6)
    inputs, abnormal = rng.normal(size=(40, 8))[flights], rng.permutation(40)[flights] < 20
    scores, _ = cross_validate(inputs, abnormal, flights, np.zeros(8))
    assert list(scores) == ["SRBM-GP", "PCA-GP", "logistic regression"]
    assert max(each["balanced accuracy"] for each in scores.values()) < 0.75


def test_a_stored_flight_is_the_cleaned_one_and_keeps_its_earlier_labels(tmp_path):
    frame = circuit()
    frame.loc[200, "normal_g"] = frame.loc[[200, 300], "roll_deg"] = None
    frame.to_csv(tmp_path / "log.csv", index=False)
    lake, cleaned = ingest(tmp_path / "lake", tmp_path / "log.csv"), flight(frame)
    stored, _ = stored_flight(lake, cleaned.flight_id)
    assert stored.bridged.any() and stored.bridged.tolist() == cleaned.bridged.tolist()
    assert stored.signals.channels.keys() == cleaned.signals.channels.keys()
    np.testing.assert_allclose(stored.signals["roll_deg"], cleaned.signals["roll_deg"], atol=1e-4)

    key, old = cleaned.flight_id, [Label(10, 20, "a"), Label(30, 40, "b")]
    earlier = Request("maneuvers", tmp_path / "lake", labels={key: old})
    version = lake.models.register(
        "maneuvers", b"w", earlier.stored_labels(), {}, EVERY_FLEET, True
    )
    later = replace(earlier, current=lake.models.path(version), labels={key: [Label(31, 41, "c")]})
    assert with_earlier_labels(later).labels == {key: [old[0], Label(31, 41, "c")]}


@pytest.mark.parametrize("has_date", [False, True])
def test_labels_follow_their_flight_onto_a_fuller_recordings_clock(tmp_path, has_date):
    for name, frame in (("short.csv", circuit()[40:]), ("long.csv", circuit())):
        (dated(frame) if has_date else frame).to_csv(tmp_path / name, index=False)
    lake = ingest(tmp_path / "lake", tmp_path / "short.csv")
    (key,) = lake.query("select flight_id from flights").flight_id
    taught = Request("maneuvers", tmp_path / "lake", labels={key: [Label(210, 238, "mine")]})
    version = lake.models.register("states", b"w", taught.stored_labels(), {}, "none", True)
    ingest(tmp_path / "lake", tmp_path / "long.csv")
    later = with_earlier_labels(replace(taught, current=lake.models.path(version), labels={}))
    assert list(later.labels.values()) == [[Label(250, 278, "mine")]]


def test_a_flight_that_the_current_version_learned_is_never_held_out():
    labels = {f"f{n}": [Label(0, 9, "loop")] for n in range(5)}
    request = Request("maneuvers", Path(), labels=labels, learned=frozenset(labels) - {"f3"})
    assert request.held_out() == {"f3"}
