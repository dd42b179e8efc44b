"""A graphics card beside the processor: each torch model, then `process`, `search` and `train`.

`python benchmarks/gpu.py` prints the times, and fails if the card's answers differ from the
processor's. Times are wall time, with the copies to and from the card. To try this script without
a card: `--device cpu --samples 8 --flights 2 --workers 1`.
"""

import timing  # isort: skip

import argparse
import math
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from fleets import COMMAND, LOG, copies, wall_s
from networks import MODELS

from flightlake.errors import UsageError
from flightlake.lake import Lake
from flightlake.models.devices import require_device
from flightlake.models.networks import tensor, train_loop

# Of the largest value. cuDNN multiplies in TF32 by default, which keeps three digits.
TOLERANCE = 1e-2
# The tables that a network has a part in, each in an order that no rounding can change.
RESULTS = [f"from {name} order by flight_id, start_s" for name in ("maneuvers", "states")]


def squared_error(network, inputs):
    """A stand-in loss that reaches every output, so that all the models train alike."""
    found = network(*inputs)
    return sum(((each - 1) ** 2).mean() for each in (found if type(found) is tuple else [found]))


def gradients(model, device, examples):
    network = model.network(device).train()
    for layer in network.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.eval()  # Each device draws its own random numbers.
    squared_error(network, [tensor(each[:64], network) for each in examples]).backward()
    reached = (each.grad for each in network.parameters() if each.grad is not None)
    return np.concatenate([each.cpu().numpy().ravel() for each in reached])


def train(network, examples):
    inputs = [tensor(each, network) for each in examples]

    def loss(chosen):
        return squared_error(network, [each[chosen] for each in inputs])

    train_loop(network, loss, len(examples[0]), epochs=1)
    next(network.parameters()).cpu()  # Waits for the card to finish.


def difference(expected, found):
    """As a share of the largest value."""
    return float(np.abs(found - expected).max(initial=0) / (np.abs(expected).max(initial=0) or 1))


def table_difference(expected, found):
    """That of the column which differs most; infinite if a row, a name or a null differs."""
    floats = expected.select_dtypes("floating").columns
    names = [each.drop(columns=floats) for each in (expected, found)]
    if not (names[0].equals(names[1]) and expected.isna().equals(found.isna())):
        return math.inf
    columns = ([each[name].dropna().to_numpy() for each in (expected, found)] for name in floats)
    return max(difference(*each) for each in columns)


def model_rows(device, count):
    for model in MODELS:
        devices, examples = ("cpu", device), model.examples(count)
        networks = [model.network(each) for each in devices]
        jobs = {
            "inference": (model.run, [model.run(each, examples) for each in networks]),
            "training": (train, [gradients(model, each, examples) for each in devices]),
        }
        for job, (work, results) in jobs.items():
            works = (partial(work, each, examples) for each in networks)
            times_s = timing.interleaved_best_s(*works, turns=1, clock=time.perf_counter)
            yield f"{model.name}, {job}", *(1e6 * s / count for s in times_s), difference(*results)


def run_commands(fleet, scratch, device, workers):
    """Each command's seconds on a new lake, and the tables that it gave."""
    lake, matches = scratch / "lake", scratch / "matches.csv"

    def seconds(*arguments):
        return wall_s(COMMAND, *arguments, "--lake", lake, "--device", device, "--workers", workers)

    yield "process", seconds("process", fleet), list(map(Lake(lake).query, RESULTS))
    ((flight, at_s),) = Lake(lake).tuples("select min(flight_id), min(takeoff_s) from flights")
    example = flight, "--from", at_s + 300, "--to", at_s + 330
    # Only the encoded search runs a network. Copies of a flight tie, so their ids are left out.
    search_s = seconds("search", *example, "--encoded", "--out", matches)
    yield "search --encoded", search_s, [pd.read_csv(matches)[["distance"]]]
    # Each device draws its own random numbers, so the two models are not compared.
    yield "train forecast", seconds("train", "forecast", "--method", "capsnet"), []


def command_rows(device, flights, worker_counts):
    with tempfile.TemporaryDirectory() as scratch:
        fleet = copies(LOG, Path(scratch, "fleet"), flights)
        wall_s(COMMAND, "inspect", LOG, "--device", device)  # It compiles the kernels.
        for workers in worker_counts:
            runs = (
                run_commands(fleet, Path(tempfile.mkdtemp(dir=scratch)), each, workers)
                for each in ("cpu", device)
            )
            for (command, cpu_s, expected), (_, card_s, found) in zip(*runs, strict=True):
                apart = max(map(table_difference, expected, found), default="")
                yield f"`{command}`, {workers} worker(s)", cpu_s, card_s, apart


def report(title, card, rows):
    """Prints a table, and returns what differed by too much."""
    wrong = []

    def checked(what, cpu_time, card_time, apart):
        if apart != "" and not apart <= TOLERANCE:
            wrong.append(what)
        return what, cpu_time, card_time, cpu_time / card_time, apart

    timing.heading(title)
    header = ["what", "processor", card, "times as fast", "largest difference"]
    timing.table(header, (checked(*row) for row in rows))
    return wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="cuda, cuda:N or cpu")
    parser.add_argument("--samples", type=int, default=2048, help="for each model")
    parser.add_argument("--flights", type=int, default=1000, help="for the commands")
    parser.add_argument("--workers", type=int, nargs="+", default=[1, 16])
    options = parser.parse_args()
    if options.samples < 1 or options.flights < 2:
        parser.error("it needs at least one sample and two flights")
    if not LOG.exists():
        parser.error(f"it needs {LOG}; set FLIGHTLAKE_RECORDINGS")
    device = "cuda" if options.device == "auto" else options.device
    try:
        require_device(device)
    except UsageError as error:
        parser.error(str(error))
    card = device if device == "cpu" else torch.cuda.get_device_name(device)
    models = model_rows(device, options.samples)
    commands = command_rows(device, options.flights, options.workers)
    wrong = report("The torch models against one core, in µs a sample", card, models)
    wrong += report(f"Commands on {options.flights:,} flights, in seconds", card, commands)
    if wrong:
        sys.exit(f"These differ from the processor's answers: {'; '.join(wrong)}")


if __name__ == "__main__":
    main()
