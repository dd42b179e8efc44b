"""Trained models in the lake: immutable versions, and which is current for each fleet."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from flightlake.errors import UsageError
from flightlake.lake.damage import read_json
from flightlake.lake.store import Store
from flightlake.storage.locations import Location
from flightlake.versions import model_version

TASKS = ("maneuvers", "phases", "states", "forecast")
EVERY_FLEET = "*"
SHIPPED_VERSION = "shipped"
_INDEX = "_models/index.json"


@dataclass(frozen=True)
class Pins:
    """The weights that were current at one moment, by task and fleet. None means shipped."""

    paths: dict[tuple[str, str], Location | None]

    def of(self, task: str, fleet: str | None) -> Location | None:
        return self.paths.get((task, fleet or ""), self.paths.get((task, EVERY_FLEET)))


class ModelStore:
    def __init__(self, lake: str | Path) -> None:
        self._store = Store(lake)

    def versions(self) -> dict[str, dict[str, Any]]:
        """Each version's task, data, settings, seed and scores, oldest first."""
        return self._index()["versions"]

    def current(self) -> dict[tuple[str, str], str]:
        """The version in use for each (task, fleet) that has one of its own."""
        history = self._index()["history"]
        return {
            (task, fleet): used[-1]
            for task in history
            for fleet, used in history[task].items()
            if used
        }

    def pins(self) -> Pins:
        return Pins({key: self.path(version) for key, version in self.current().items()})

    def path(self, version: str) -> Location | None:
        return None if version == SHIPPED_VERSION else self._store.root / _file(version)

    def labels(self, weights: Location | None) -> dict[str, Any]:
        """The labels that a version was trained on, by flight."""
        return read_json(self._store, _file(weights.stem, "json"), {}) if weights else {}

    def learned(self, weights: Location | None) -> frozenset[str]:
        """The flights that a version was trained on."""
        return frozenset(self.versions()[weights.stem]["data"]["flights"] if weights else ())

    def register(
        self,
        task: str,
        weights: bytes,
        labels: bytes,
        about: Mapping[str, Any],
        fleet: str,
        make_current: bool,
    ) -> str:
        """Store a version, and perhaps switch to it, in one atomic step."""
        version = model_version(task, weights)
        made = {"task": task, "fleet": fleet, "created": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"}
        with self._changing() as (index, files):
            if version not in index["versions"]:
                index["versions"][version] = made | dict(about)
                files |= {_file(version): weights, _file(version, "json"): labels}
            if make_current:
                _use(index, task, fleet, version)
        return version

    def switch(self, task: str, fleet: str, version: str) -> None:
        with self._changing() as (index, _):
            if (
                version != SHIPPED_VERSION
                and index["versions"].get(version, {}).get("task") != task
            ):
                raise UsageError(f"there is no {task} version '{version}'")
            _use(index, task, fleet, version)

    def only_fleet(self, task: str) -> str:
        """The fleet meant when none is named: the only one that has a version of its own."""
        fleets = [fleet for each, fleet in self.current() if each == task]
        if len(fleets) > 1 and EVERY_FLEET not in fleets:
            raise UsageError(f"name a fleet with --fleet: {', '.join(fleets)}")
        return fleets[0] if len(fleets) == 1 else EVERY_FLEET

    def roll_back(self, task: str, fleet: str) -> str:
        """Undo the fleet's last switch. Returns the version now in use."""
        with self._changing() as (index, _):
            history = index["history"].get(task, {})
            if not history.get(fleet):
                raise UsageError(f"there is no earlier {task} version to go back to")
            history[fleet].pop()
        return (history[fleet] or history.get(EVERY_FLEET) or [SHIPPED_VERSION])[-1]

    def _index(self) -> dict[str, Any]:
        return read_json(self._store, _INDEX, {"versions": {}, "history": {}})

    @contextmanager
    def _changing(self) -> Iterator[tuple[dict[str, Any], dict[str, bytes]]]:
        """The index to edit and new files to add, committed together if nothing is raised."""
        with self._store.locked(), self._store.staging() as folder:
            index, files = self._index(), dict[str, bytes]()
            yield index, files
            # The index moves last, so that it never names weights that are not there yet.
            files[_INDEX] = json.dumps(index, indent=1).encode()
            self._store.publish(self._store.stage_all(folder, files.items()))


def _file(version: str, ending: str = "safetensors") -> str:
    return f"_models/{version}.{ending}"


def _use(index: dict[str, Any], task: str, fleet: str, version: str) -> None:
    used = index["history"].setdefault(task, {}).setdefault(fleet, [])
    if used[-1:] != [version]:
        used.append(version)
