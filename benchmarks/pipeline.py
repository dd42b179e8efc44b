"""The pipeline by stage on one core, beside `pandas.read_csv` merely loading the same logs."""

import timing  # isort: skip

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pandas as pd

from flightlake.formats import garmin
from flightlake.lake.commit import open_writer
from flightlake.lake.model_store import Pins
from flightlake.tasks import analysis, intake, staging
from flightlake.tasks.files import find_jobs

STAGES = {
    "decode": (garmin, "decode"),
    "clean": (intake, "clean"),
    "denoise": (analysis, "denoise"),
    "phases": (analysis, "find_phases"),
    "events": (analysis, "find_events"),
    "maneuvers": (analysis, "find_maneuvers"),
    "window features": (analysis, "window_features"),
    "states": (analysis, "find_states"),
    "write Parquet": (staging, "stage_flight"),
}
spent = Counter()


def clock(stage, module, name):
    """Time the real function where the pipeline calls it."""
    function = getattr(module, name)

    def timed(*arguments):
        start = time.process_time()
        result = function(*arguments)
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
    return spent.copy(), sum(
        f.row["end_s"] - f.row["start_s"] for each in staged for f in each.flights
    ) / 3600


def main():
    folder = Path(sys.argv[1]) if sys.argv[1:] else timing.RECORDINGS / "garmin"
    logs = [each for each in sorted(folder.glob("*.csv")) if each.stat().st_size]
    if not logs:
        sys.exit(f"No Garmin logs in {folder}; name a folder of them.")
    for stage, (module, name) in STAGES.items():
        clock(stage, module, name)
    stages, hours = min((run_once(logs) for _ in range(4)), key=lambda run: run[0].total())
    options = {
        "skiprows": 2,
        "skipinitialspace": True,
        "encoding_errors": "replace",
        "low_memory": False,
    }
    load_s = timing.best_s(lambda: [pd.read_csv(each, **options) for each in logs])
    timing.heading(f"Pipeline: {len(logs)} logs, {hours:.1f} recorded hours")
    rows = [*stages.items(), ("all", stages.total()), ("pandas.read_csv", load_s)]
    timing.table(
        ["stage", "ms an hour", "times read_csv"],
        [(name, 1e3 * s / hours, s / load_s) for name, s in rows],
    )


if __name__ == "__main__":
    main()
