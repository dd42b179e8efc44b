from pathlib import Path

import pytest
from lakes import ingest, run

from flightlake.errors import UsageError
from flightlake.lake.model_store import EVERY_FLEET

ABOUT = {"data": {"flights": ["f1"]}, "scored_on": "2 flights", "scores": {"new": {"F1": 0.9}}}


@pytest.fixture
def store(tmp_path):
    return ingest(tmp_path).models


def register(store, weights, fleet=EVERY_FLEET, current=True, task="maneuvers"):
    return store.register(task, weights, b"{}", ABOUT, fleet, current)


def in_use(store, fleet):
    path = store.pins().of("maneuvers", fleet)
    return path and path.read_bytes()


def test_each_fleet_has_its_own_version_and_history(store):
    register(store, b"all")
    register(store, b"jets", "jets")
    worse = register(store, b"worse", "jets", current=False)
    assert [in_use(store, fleet) for fleet in ("jets", "props", None)] == [b"jets", b"all", b"all"]
    pinned = store.pins()
    store.switch("maneuvers", "jets", worse)
    assert (in_use(store, "jets"), pinned.of("maneuvers", "jets").read_bytes()) == (b"worse", b"jets")
    for fleet, expected in (("jets", b"jets"), ("jets", b"all"), (EVERY_FLEET, None)):
        store.roll_back("maneuvers", fleet)
        assert in_use(store, "jets") == expected
    with pytest.raises(UsageError, match="no earlier"):
        store.roll_back("maneuvers", EVERY_FLEET)
    assert len(store.versions()) == 3


def test_an_interrupted_registration_changes_nothing(store, monkeypatch):
    def interrupted(source, target):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", interrupted)
        register(store, b"new")
    assert (store.versions(), in_use(store, None)) == ({}, None)


def test_the_command_lists_switches_and_rolls_back(store, tmp_path):
    first, second = register(store, b"1"), register(store, b"2")

    def current(*arguments):
        assert run("models", *arguments, "--lake", tmp_path).returncode == 0
        lines = run("models", "--lake", tmp_path).stdout.splitlines()
        return [line.split()[0] for line in lines if line.startswith("maneuvers") and "every fleet" in line]

    assert current("show", first) == [second]
    assert current("use", first) == [first]
    assert current("use", "maneuvers-shipped") == ["maneuvers-shipped"]
    assert current("rollback", "maneuvers") == [first]
    assert run("models", "use", "nonsense", "--lake", tmp_path).returncode == 2
