"""Trained models in the lake: immutable versions, and which is current for each fleet."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from flightlake.errors import UsageError
from flightlake.lake.store import Store
from flightlake.versions import model_version

TASKS = ("maneuvers", "phases", "states", "forecast")
EVERY_FLEET = "*"
SHIPPED_VERSION = "shipped"
_INDEX = "_models/index.json"


@dataclass(frozen=True)
class Pins:
    """The weights that were current at one moment, by task and fleet. None means shipped."""

    paths: dict[tuple[str, str], Path | None]

    def of(self, task: str, fleet: str | None) -> Path | None:
        return self.paths.get((task, fleet or EVERY_FLEET), self.paths.get((task, EVERY_FLEET)))


class ModelStore:
    def __init__(self, root: Path) -> None:
        self._store = Store(root)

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

    def path(self, version: str) -> Path | None:
        return None if version == SHIPPED_VERSION else self._store.root / _file(version)

    def register(
        self, task: str, weights: bytes, about: Mapping[str, Any], fleet: str, make_current: bool
    ) -> str:
        """Store a version, and perhaps switch to it, in one atomic step."""
        version = model_version(task, weights)
        with self._store.locked(), self._store.staging() as folder:
            index = self._index()
            made = {
                "task": task,
                "fleet": fleet,
                "created": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
            }
            index["versions"].setdefault(version, made | dict(about))
            if make_current:
                _use(index, task, fleet, version)
            self._publish(folder, index, {_file(version): self._store.stage(folder, weights)})
        return version

    def switch(self, task: str, fleet: str, version: str) -> None:
        with self._store.locked(), self._store.staging() as folder:
            index = self._index()
            if (
                version != SHIPPED_VERSION
                and index["versions"].get(version, {}).get("task") != task
            ):
                raise UsageError(
                    f"there is no {task} version '{version}'; `flightlake models` lists them"
                )
            _use(index, task, fleet, version)
            self._publish(folder, index, {})

    def roll_back(self, task: str, fleet: str) -> str:
        """Undo the fleet's last switch. Returns the version now in use."""
        with self._store.locked(), self._store.staging() as folder:
            index = self._index()
            history = index["history"].get(task, {})
            if not history.get(fleet):
                whose = "" if fleet == EVERY_FLEET else f" for the fleet {fleet}"
                others = ", ".join(name for name, used in history.items() if used and name != fleet)
                hint = f"; name one of these with --fleet: {others}" if others else ""
                raise UsageError(f"there is no earlier {task} version{whose}{hint}")
            history[fleet].pop()
            self._publish(folder, index, {})
        return (history[fleet] or history.get(EVERY_FLEET) or [SHIPPED_VERSION])[-1]

    def _index(self) -> dict[str, Any]:
        return json.loads(self._store.read(_INDEX) or '{"versions": {}, "history": {}}')

    def _publish(self, folder: str, index: dict[str, Any], moves: dict[str, str]) -> None:
        # The index moves last, so that it never names weights that are not there yet.
        staged = self._store.stage(folder, json.dumps(index, indent=1).encode())
        self._store.publish(folder, moves | {_INDEX: staged}, [])


def _file(version: str) -> str:
    return f"_models/{version}.safetensors"


def _use(index: dict[str, Any], task: str, fleet: str, version: str) -> None:
    used = index["history"].setdefault(task, {}).setdefault(fleet, [])
    if used[-1:] != [version]:
        used.append(version)
