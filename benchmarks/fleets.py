"""What the benchmarks of the whole pipeline share."""

import os
import re
import subprocess
import sys
import time
from datetime import date, timedelta
from pathlib import Path

import timing

COMMAND = str(Path(sys.executable).with_name("flightlake"))
LOG = timing.RECORDINGS / "garmin/g1000-c172-uneven-clock.csv"
LESSON = timing.RECORDINGS / "garmin/g1000-c172-airwork.csv"
# Skipping the cells' padding is the quickest way to load a Garmin log, by a third.
GARMIN = {
    "skiprows": 2,
    "skipinitialspace": True,
    "encoding_errors": "replace",
    "low_memory": False,
}


def copies(log, folder, count):
    """Copies of one Garmin log, each from another aircraft, and twelve a day, two hours apart."""
    folder.mkdir(parents=True)
    data = log.read_bytes()
    day, offset = re.search(rb"(\d{4}-\d\d-\d\d),[ \d:]+, *([-+]\d\d:00)", data).groups()
    for n in range(count):
        other = data.replace(b'system_id="', f'system_id="{n}-'.encode(), 1)
        later = date.fromisoformat(day.decode()) + timedelta(n // 12)
        other = other.replace(day, str(later).encode())
        other = other.replace(offset + b",", b"%+03d:00," % (11 - n % 12 * 2))
        (folder / f"{n:05}.csv").write_bytes(_with_own_samples(other, n))
    return folder


def _with_own_samples(data, number):
    """The number goes into the last digit of five altitudes. Real flights are never identical."""
    lines = data.split(b"\n")
    column = [name.strip() for name in lines[2].split(b",")].index(b"AltB")
    for at, digit in enumerate(b"%05d" % number, len(lines) // 2):
        cells = lines[at].split(b",")
        cells[column] = re.sub(rb"\d\.", bytes([digit]) + b".", cells[column])
        lines[at] = b",".join(cells)
    return b"\n".join(lines)


def wall_s(*command, repeats=1, **variables):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(
            list(map(str, command)), check=True, capture_output=True, env=os.environ | variables
        )
        times.append(time.perf_counter() - start)
    return min(times)


def read_csv(log):
    import pandas as pd

    return pd.read_csv(log, **GARMIN)
