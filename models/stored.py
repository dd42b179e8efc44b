"""Model files: named arrays and JSON settings in safetensors, so that loading runs no code."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from flightlake.storage.locations import Location
from flightlake.versions import model_version

SHIPPED = Path(__file__).with_name("weights")
Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Weights:
    arrays: Arrays
    settings: dict[str, Any]
    # The file's name and the start of its hash. Unsaved weights have none.
    version: str = "unsaved"

    @classmethod
    def of(cls, parts: Mapping[str, Arrays], settings: dict[str, Any]) -> "Weights":
        arrays = {f"{part}/{name}": each for part in parts for name, each in parts[part].items()}
        return cls(arrays, settings)

    @classmethod
    def load(cls, path: Location) -> "Weights":
        data = path.read_bytes()
        arrays = safetensors.numpy.load(data)
        settings = json.loads(arrays.pop("settings").tobytes())
        return cls(arrays, settings, model_version(path.stem.partition("-")[0], data))

    def to_bytes(self) -> bytes:
        arrays = {name: np.require(each, requirements="C") for name, each in self.arrays.items()}
        arrays["settings"] = np.frombuffer(json.dumps(self.settings).encode(), np.uint8)
        return safetensors.numpy.save(arrays)

    def inner(self, part: str) -> "Weights":
        """Weights kept whole inside these, with their own settings."""
        return Weights(self.part(part), self.settings[part])

    def part(self, part: str) -> Arrays:
        prefix = f"{part}/"
        return {n.removeprefix(prefix): a for n, a in self.arrays.items() if n.startswith(prefix)}
