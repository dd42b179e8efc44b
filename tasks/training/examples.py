"""Simulated sorties as the models meet real ones: recorded, cleaned and denoised."""

from dataclasses import dataclass, replace

from flightlake.flight import Flight, Signals
from flightlake.labels import Label
from flightlake.profile import Category
from flightlake.recording import Recording, Track
from flightlake.simulator import Recorder, Sortie, record
from flightlake.tasks.cleaning import clean
from flightlake.tasks.denoise import denoise

# No model reads these, and hundreds of flights are held at once.
_UNUSED = ("latitude_deg", "longitude_deg", "throttle", "elevator", "aileron", "rudder", "flaps")


@dataclass(frozen=True)
class Example:
    flight: Flight
    smooth: Signals
    category: Category
    # Recordings of one sortie share this, and must stay on one side of any split.
    sortie: int
    maneuvers: list[Label]
    phases: list[Label]
    hazards: list[Label]
    # Neither clearly normal nor a hazard, such as an aborted figure.
    unusual: list[Label]
    # Whether unlabelled time holds nothing of note, or is unknown.
    complete: bool = True
    simulated: bool = True


def recorded(sortie: Sortie, number: int, recorder: Recorder, seed: int) -> Example:
    kept = tuple(name for name in recorder.channels if name not in _UNUSED)
    columns = record(sortie, replace(recorder, channels=kept), seed)
    (flight,) = clean(Recording("simulated", [Track(columns.pop("time_s"), columns)]))
    return Example(
        flight,
        denoise(flight.signals),
        "transport" if sortie.category == "transport" else "trainer",
        number,
        sortie.maneuvers,
        sortie.phases,
        sortie.hazards,
        sortie.unusual,
    )
