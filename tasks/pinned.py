"""The set of models that a run uses from start to finish."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from flightlake.models.cart import Tree
from flightlake.models.networks import Device
from flightlake.models.recogniser import Recogniser
from flightlake.models.srbm_gp import StateModel
from flightlake.models.stored import SHIPPED, Weights


@dataclass(frozen=True)
class Models:
    phases: Tree
    maneuvers: Recogniser
    states: StateModel


def model_file(folder: Path, task: str) -> Path:
    return folder / f"{task}.safetensors"


@cache
def load_models(folder: Path = SHIPPED, device: Device = None) -> Models:
    """Loaded once in each process."""
    return Models(
        Tree.load(Weights.load(model_file(folder, "phases"))),
        Recogniser.load(Weights.load(model_file(folder, "maneuvers")), device),
        StateModel.load(Weights.load(model_file(folder, "states")), device),
    )
