"""The set of models that a run uses from start to finish."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from flightlake.lake.model_store import Pins
from flightlake.models.cart import Tree
from flightlake.models.forecasters import Forecaster
from flightlake.models.maneuver_model import ManeuverModel
from flightlake.models.networks import Device
from flightlake.models.srbm_gp import StateModel
from flightlake.models.stored import SHIPPED, Weights


@dataclass(frozen=True)
class Models:
    phases: Tree
    maneuvers: ManeuverModel
    states: StateModel
    # None ships, so a fleet has one only once it is trained.
    forecaster: Forecaster | None


def model_file(folder: Path, task: str) -> Path:
    return folder / f"{task}.safetensors"


def load_models(pins: Pins, fleet: str | None, device: Device = None) -> Models:
    def path(task: str) -> Path:
        return pins.of(task, fleet) or model_file(SHIPPED, task)

    forecaster = pins.of("forecast", fleet)
    return Models(
        _loaded(Tree, path("phases")),
        _loaded(ManeuverModel, path("maneuvers"), device),
        _loaded(StateModel, path("states"), device),
        _loaded(Forecaster, forecaster, device) if forecaster else None,
    )


@cache
def _loaded(kind: Any, path: Path, *device: Device) -> Any:
    """A version never changes, so each process loads it once."""
    return kind.load(Weights.load(path), *device)
