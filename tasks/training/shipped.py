"""`make weights`: train the shipped models on simulated flights, and score them on other types."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import torch

from flightlake.lake.model_store import EVERY_FLEET, Pins
from flightlake.models.stored import SHIPPED
from flightlake.simulator import RECORDERS, fly_sortie, random_recorder
from flightlake.tasks.pinned import load_models, model_file
from flightlake.tasks.training.examples import Example, recorded
from flightlake.tasks.training.maneuvers import fit_maneuvers
from flightlake.tasks.training.matching import score_maneuvers
from flightlake.tasks.training.phases import fit_phases, score_phases
from flightlake.tasks.training.states import fit_states, score_states

# Sorties of each type. The shipped weights never see the types that they are scored on.
TRAINING = {"c172p": 60, "737": 40, "t6texan2": 30, "T37": 30, "A4": 25, "f15": 25}
LEFT_OUT = {"pc7": 25, "T38": 25}
SCORED_RECORDERS = {"flight_test": "10 Hz, all channels", "garmin": "1 Hz, a Garmin's channels"}
_FITS: dict[str, Callable[..., Any]] = {
    "phases": fit_phases,
    "states": fit_states,
    "maneuvers": fit_maneuvers,
}


def _fly(aircraft: str, number: int, seed: int, recorders: Sequence[str | None]) -> list[Example]:
    """One sortie through each recorder; None draws one at random."""
    rng = np.random.default_rng([seed, number])
    sortie = fly_sortie(aircraft, int(rng.integers(2**31)))
    chosen = [RECORDERS[name] if name else random_recorder(rng) for name in recorders]
    return [recorded(sortie, number, each, int(rng.integers(2**31))) for each in chosen]


def fly_fleet(
    sorties: Mapping[str, int], seed: int, recorders: Sequence[str | None]
) -> list[Example]:
    types = [name for name, count in sorties.items() for _ in range(count)]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        flown = [pool.submit(_fly, name, n, seed, recorders) for n, name in enumerate(types)]
        return [example for each in flown for example in each.result()]


def train(examples: Sequence[Example], folder: Path, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for task, fit in _FITS.items():
        print(f"Training {task}", flush=True)
        model_file(folder, task).write_bytes(fit(examples, seed).weights().to_bytes())


def report(tests: Sequence[Example], training: Sequence[Example], folder: Path, seed: int) -> None:
    models = load_models(
        Pins({(task, EVERY_FLEET): model_file(folder, task) for task in _FITS}), None
    )
    for n, recorder in enumerate(SCORED_RECORDERS.values()):
        examples = tests[n :: len(SCORED_RECORDERS)]
        flown = sum(len(each.maneuvers) for each in examples)
        print(f"\n## {recorder}: {len(examples)} sorties, {flown} maneuvers")
        _print_table(score_maneuvers(examples, models.maneuvers))
        _print_table(score_phases(examples, models.phases))
        _print_table(score_states(examples, models.states, training, seed))


def _print_table(scores: Mapping[str, Mapping[str, float]]) -> None:
    print(f"\n| | {' | '.join(scores)} |\n|---|{'---|' * len(scores)}")
    for measure in next(iter(scores.values())):
        print(f"| {measure} | {' | '.join(f'{each[measure]:.3f}' for each in scores.values())} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)  # Sums in a fixed order, so that a seed gives the same weights.
    print("Flying", flush=True)
    training = fly_fleet(TRAINING, options.seed, ["garmin", None])
    train(training, options.out, options.seed)
    tests = fly_fleet(LEFT_OUT, options.seed + 1, list(SCORED_RECORDERS))
    report(tests, training, options.out, options.seed)


if __name__ == "__main__":
    main()
