"""Wall time as users meet it, start-up included: commands, the flow and Python."""

import timing  # isort: skip

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMMAND = str(Path(sys.executable).with_name("flightlake"))
EMPTY_FLOW = "from prefect import flow; flow(lambda: None, name='empty')()"
COPIES = 200


def wall_s(*command, repeats=1, **variables):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True, env=os.environ | variables)
        times.append(time.perf_counter() - start)
    return min(times)


def fleet_of(log, folder):
    """Copies of one log, each from another aircraft, so that none is a duplicate."""
    folder.mkdir()
    data = log.read_bytes()
    for n in range(COPIES):
        (folder / f"{n}.csv").write_bytes(data.replace(b'system_id="', f'system_id="{n}-'.encode(), 1))
    return folder


def rows(scratch, log):
    analyze = f"from flightlake.tasks import analyze; analyze({str(log)!r})"
    yield "`analyze` on one flight, in a new process", wall_s(sys.executable, "-c", analyze, repeats=3)
    private = {"PREFECT_HOME": str(scratch / "prefect"), "PREFECT_SERVER_ANALYTICS_ENABLED": "false", "DO_NOT_TRACK": "1"}
    yield "Prefect's own start, with an empty flow", wall_s(sys.executable, "-c", EMPTY_FLOW, repeats=2, **private)
    yield "`process` on one flight", wall_s(COMMAND, "process", log, "--lake", scratch / "one")
    fleet, lake = fleet_of(log, scratch / "fleet"), scratch / "many"
    for workers in (1, 2):
        lake = scratch / f"lake{workers}"
        yield f"`process` on {COPIES} flights, {workers} worker(s)", wall_s(COMMAND, "process", fleet, "--lake", lake, "--workers", workers)
    yield "the same again, with nothing new", wall_s(COMMAND, "process", fleet, "--lake", lake)
    sql = "select maneuver, count(*) from maneuvers group by 1"
    yield "a small `query`", wall_s(COMMAND, "query", sql, "--lake", lake, repeats=5)
    yield "`--help`", wall_s(COMMAND, "--help", repeats=5)
    yield "`demo`", wall_s(COMMAND, "demo", "--out", scratch / "demo", "--lake", scratch / "demo-lake")


if __name__ == "__main__":
    timing.heading("Commands")
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(sys.argv[1]) if sys.argv[1:] else timing.RECORDINGS / "garmin/g1000-c172-uneven-clock.csv"
        timing.table(["what", "seconds"], rows(Path(scratch), log.resolve()))
