"""The set of models that a run uses from start to finish."""

import threading
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from safetensors import SafetensorError

from flightlake.errors import RunError
from flightlake.lake.model_store import Pins
from flightlake.models.forecast.forecaster import Forecaster
from flightlake.models.maneuvers.model import ManeuverModel
from flightlake.models.maneuvers.taught import Taught
from flightlake.models.networks import Device, pick_device
from flightlake.models.phases.cart import Tree
from flightlake.models.states.srbm_gp import StateModel
from flightlake.models.stored import Weights
from flightlake.storage.locations import Location
from flightlake.tasks.model_versions import model_file

# Without the lock, each of a worker's threads would load its own copy at the start.
_LOAD_LOCK = threading.Lock()


@dataclass(frozen=True)
class Models:
    phases: Tree
    maneuvers: ManeuverModel
    states: StateModel
    # None ships, so a fleet has one only once it is trained.
    forecaster: Forecaster | None

    @property
    def versions(self) -> str:
        return ",".join(sorted(each.version for each in vars(self).values() if each))


def load_models(pins: Pins, fleet: str | None) -> Models:
    def path(task: str) -> Location:
        return pins.of(task, fleet) or model_file(task)

    device, forecaster = pick_device(), pins.of("forecast", fleet)
    with _LOAD_LOCK:
        return Models(
            _loaded(Tree, path("phases")),
            _maneuver_model(pins.of("maneuvers", fleet), device),
            _loaded(StateModel, path("states"), device),
            _loaded(Forecaster, forecaster, device) if forecaster else None,
        )


def _maneuver_model(version: Location | None, device: Device) -> ManeuverModel:
    shipped: ManeuverModel = _loaded(ManeuverModel, model_file("maneuvers"), device)
    if version is None:
        return shipped
    taught = _loaded(Taught, version)
    return replace(shipped, taught=taught, version=taught.version)


@cache
def _loaded(kind: Any, path: Location, *device: Device) -> Any:
    """A version never changes, so each process loads it once for each device."""
    try:
        return kind.load(Weights.load(path), *device)
    except (OSError, SafetensorError) as error:
        raise RunError(f"the model {path} cannot be loaded ({error}); restore it") from None
