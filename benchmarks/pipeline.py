"""The pipeline on one core, beside `pandas.read_csv` merely loading the same files.

First by stage on real Garmin logs, then on simulated flights of other lengths, rates and widths.
"""

import timing  # isort: skip

import inspect
import multiprocessing
import resource
import sys
import tempfile
import time
import timeit
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

import fleets
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from flightlake.lake.commit import open_writer
from flightlake.lake.model_store import Pins
from flightlake.simulator import RECORDERS, fly_sortie, record
from flightlake.tasks.analysis import pipeline
from flightlake.tasks.ingest import read_file, staging
from flightlake.tasks.planning.files import find_jobs

STAGES = {
    "decode": (read_file, "recordings"),
    "clean": (read_file, "clean"),
    "context": (read_file, "Context"),
    "denoise": (pipeline, "denoise"),
    "phases": (pipeline, "find_phases"),
    "rules and events": (pipeline, "monitor_flight"),
    "maneuvers": (pipeline, "find_maneuvers"),
    "window features": (pipeline, "window_features"),
    "states": (pipeline, "find_states"),
    "write Parquet": (staging, "stage_flight"),
}
FEW = ("altitude_ft", "airspeed_kt", "pitch_deg", "roll_deg", "heading_deg")
MANY = RECORDERS["flight_test"].channels
MINUTES = (5, 60, 720)
spent = Counter()


def clock(stage, module, name):
    """Time the real function where the pipeline calls it."""
    function = getattr(module, name)

    def timed(*arguments, **options):
        start = time.process_time()
        result = function(*arguments, **options)
        result = list(result) if inspect.isgenerator(result) else result
        # A context's parts would otherwise be counted in the first stage that reads each.
        result = result.replaced() if stage == "context" else result
        spent[stage] += time.process_time() - start
        return result

    setattr(module, name, timed)


def run_once(logs):
    spent.clear()
    with tempfile.TemporaryDirectory() as lake, open_writer(Path(lake)) as writer:
        start = time.process_time()
        staged = staging.stage_jobs(find_jobs(logs), Path(lake), writer.folder, Pins({}))
        analysed = time.process_time()
        writer.commit(staged)
        spent["the rest"] = analysed - start - spent.total()
        spent["commit"] = time.process_time() - analysed
    flights = [flight.row for each in staged for flight in each.flights]
    return spent.copy(), sum(each["end_s"] - each["start_s"] for each in flights) / 3600


def by_stage(logs):
    runs, load_s = [], np.inf
    for _ in range(5):
        runs.append(run_once(logs))
        load_s = min(load_s, timing.best_s(lambda: [fleets.read_csv(p) for p in logs], 1))
    stages, hours = min(runs, key=lambda run: run[0].total())
    rows = [*stages.items(), ("all", stages.total()), ("pandas.read_csv", load_s)]
    timing.heading(f"Pipeline: {len(logs)} logs, {hours:.1f} recorded hours")
    timing.table(
        ["stage", "ms an hour", "times read_csv"],
        [(name, 1e3 * s / hours, s / load_s) for name, s in rows],
    )
    print(f"\nTarget, {timing.at_most(stages.total() / load_s, 3)}")


def write_flight(path, sortie, minutes, rate_hz, channels):
    """The sortie from just before its take-off, flown again and again after short stops."""
    recorder = replace(RECORDERS["flight_test"], rate_hz=rate_hz, channels=channels)
    columns, rows = record(sortie, recorder, 0), np.arange(minutes * 60 * rate_hz)
    first = np.argmax(columns["airspeed_kt"] > 30) - 20 * rate_hz
    table = {name: each.round(7).take(first + rows, mode="wrap") for name, each in columns.items()}
    pyarrow.csv.write_csv(pa.table(table | {"time_s": rows / rate_hz}), path)


def cost_of(path, repeats):
    """Seconds and peak megabytes for the pipeline, then seconds for `read_csv`."""
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    runs = [run_once([path]) for _ in range(repeats)]
    peak_mb = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1e3
    if not runs[0][1]:
        raise ValueError("the pipeline found no flight")
    loads = timeit.repeat(
        lambda: pd.read_csv(path), timer=time.process_time, repeat=repeats, number=1
    )
    return min(stages.total() for stages, _ in runs), peak_mb, min(loads)


def in_subprocess(function, *arguments):
    """Run in a forked process, so that its peak memory is measured separately."""
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(function, arguments)


def by_shape(path):
    """Growth is the cost of a further minute past the first hour, over that of one within it.

    It is 1 where cost is in proportion to length, whatever a new lake and a new process cost.
    """
    sortie = fly_sortie("t6texan2", 1)
    for rate_hz, channels in product((1, 25), (FEW, MANY)):
        costs = []
        for minutes in MINUTES:
            in_subprocess(write_flight, path, sortie, minutes, rate_hz, channels)
            ours_s, peak_mb, load_s = in_subprocess(
                cost_of, path, 1 if minutes * rate_hz > 10**4 else 3
            )
            costs.append((ours_s, peak_mb))
            growth = ["", ""]
            if minutes == MINUTES[-1]:
                within, past = np.diff(costs, axis=0) / np.diff(MINUTES)[:, None]
                growth = past / within
            yield minutes, rate_hz, len(channels), 1e3 * ours_s, 1e3 * load_s, peak_mb, *growth


def main():
    folder = Path(sys.argv[1]) if sys.argv[1:] else timing.RECORDINGS / "garmin"
    logs = [each for each in sorted(folder.glob("*.csv")) if each.stat().st_size]
    if not logs:
        sys.exit(f"No Garmin logs in {folder}; name a folder of them.")
    for stage, (module, name) in STAGES.items():
        clock(stage, module, name)
    by_stage(logs)
    timing.heading("One simulated aerobatic flight, from its file to a new lake")
    header = ["minutes", "Hz", "channels", "ms", "read_csv's ms", "more MB at the peak"]
    with tempfile.TemporaryDirectory() as scratch:
        rows = list(by_shape(Path(scratch, "flight.csv")))
    timing.table([*header, "growth in time", "in memory"], rows)
    (*_, lone_ms, _, _, _, _), (minutes, _, _, long_ms, _, peak_mb, _, _) = rows[-2:]
    ratio = long_ms / (minutes / 60) / lone_ms
    print(f"\nAn hour of the longest, over a lone hour: {ratio:.2f}; {timing.at_most(ratio, 1.1)}")
    print(f"Its megabytes: {timing.at_most(peak_mb, 700)}")


if __name__ == "__main__":
    main()
