"""Simulated sorties prepared as real ones are: recorded, cleaned and denoised."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from flightlake.flight import Flight
from flightlake.formats.recording import Recording, Track
from flightlake.simulator import RECORDERS, Recorder, Sortie, fly_sortie, random_recorder, record
from flightlake.tasks.analysis.denoise import denoise
from flightlake.tasks.cleaning import clean
from flightlake.tasks.training.examples import Example

ANY_RECORDER = "any"
# Types that the shipped weights have never seen, kept for scoring.
LEFT_OUT = ("c182", "pc7", "T38", "MD11")
SCORED = {"flight_test": "at 10 Hz with all channels", "garmin": "at 1 Hz with a Garmin's channels"}
# No model reads these, and hundreds of flights are held at once.
_UNUSED = ("latitude_deg", "longitude_deg", "throttle", "elevator", "aileron", "rudder", "flaps")


@dataclass(frozen=True)
class SortieSpec:
    aircraft: str
    seed: tuple[int, ...]
    recorders: Sequence[str]

    @property
    def group(self) -> str:
        return f"{self.aircraft} {self.seed}"


def specs(
    sorties: Mapping[str, int], seed: Sequence[int], recorders: Sequence[str]
) -> list[SortieSpec]:
    return [
        SortieSpec(name, (*seed, n), recorders)
        for name, count in sorties.items()
        for n in range(count)
    ]


# The fixed sorties on which a new version of the phases or the states is compared.
FROZEN = specs({"c182": 2, "pc7": 2, "T38": 2, "MD11": 1}, (0, 3), [ANY_RECORDER])


def for_scoring(count: int, seed: int) -> list[SortieSpec]:
    """Sorties in the types left out, with the transport flying one in seven."""
    types = (*LEFT_OUT, *LEFT_OUT[:-1])
    return [SortieSpec(types[n % len(types)], (seed, 4, n), list(SCORED)) for n in range(count)]


def recorded_flight(sortie: Sortie, recorder: Recorder, seed: int) -> Flight:
    """The sortie as this recorder would log it, after cleaning."""
    columns = record(sortie, recorder, seed)
    (flight,) = clean(Recording("simulated", [Track(columns.pop("time_s"), columns)]))
    return flight


def fly(spec: SortieSpec) -> list[Example]:
    """One sortie, through each of its recorders."""
    rng = np.random.default_rng([*spec.seed, *spec.aircraft.encode()])
    sortie = fly_sortie(spec.aircraft, int(rng.integers(2**31)))
    examples = []
    for name in spec.recorders:
        recorder = random_recorder(rng) if name == ANY_RECORDER else RECORDERS[name]
        kept = tuple(channel for channel in recorder.channels if channel not in _UNUSED)
        flight = recorded_flight(sortie, replace(recorder, channels=kept), int(rng.integers(2**31)))
        examples.append(
            Example(
                flight,
                denoise(flight.signals),
                sortie.category,
                group=spec.group,
                maneuvers=sortie.maneuvers,
                phases=sortie.phases,
                hazards=sortie.hazards,
                unusual=sortie.unusual,
                simulated=True,
            )
        )
    return examples
