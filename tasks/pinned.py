"""The set of models that a run uses from start to finish."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from flightlake.lake.model_store import Pins
from flightlake.models.cart import Tree
from flightlake.models.networks import Device
from flightlake.models.maneuver_model import ManeuverModel
from flightlake.models.srbm_gp import StateModel
from flightlake.models.stored import SHIPPED, Weights


@dataclass(frozen=True)
class Models:
    phases: Tree
    maneuvers: ManeuverModel
    states: StateModel


def model_file(folder: Path, task: str) -> Path:
    return folder / f"{task}.safetensors"


def load_models(pins: Pins, fleet: str | None, device: Device = None) -> Models:
    def path(task: str) -> Path:
        return pins.of(task, fleet) or model_file(SHIPPED, task)

    return Models(
        _tree(path("phases")),
        _maneuvers(path("maneuvers"), device),
        _states(path("states"), device),
    )


# A version never changes, so each process loads it once.
@cache
def _tree(path: Path) -> Tree:
    return Tree.load(Weights.load(path))


@cache
def _maneuvers(path: Path, device: Device) -> ManeuverModel:
    return ManeuverModel.load(Weights.load(path), device)


@cache
def _states(path: Path, device: Device) -> StateModel:
    return StateModel.load(Weights.load(path), device)
