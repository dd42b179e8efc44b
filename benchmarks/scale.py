"""Backfills of hundreds and thousands of flights, and a night on a lake of 100,000."""

import timing  # isort: skip

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

import fleets
import numpy as np
import psutil
import pyarrow as pa

from flightlake.flows.server import lasting_server
from flightlake.lake import rows
from flightlake.lake.commit import open_writer
from flightlake.lake.model_store import Pins
from flightlake.lake.schema import TABLES
from flightlake.lake.store import table_file
from flightlake.tasks import analyze
from flightlake.tasks.planning.files import find_jobs
from flightlake.tasks.staging import stage_jobs

LAKE_FLIGHTS, MONTHS, AIRCRAFT = 100_000, 60, 200


def backfill(archive, lake, workers, server):
    """Wall seconds, and the largest process's megabytes by half-way and by the end."""
    command = [fleets.COMMAND, "backfill", archive, "--lake", lake, "--workers", str(workers)]
    variables = {"PREFECT_API_URL": server, "FLIGHTLAKE_SETTLE": "0"}
    start, sizes = time.perf_counter(), []
    run = psutil.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL)
    while True:
        with suppress(psutil.Error):
            sizes.append(max(each.memory_info().rss for each in [run, *run.children()]) >> 20)
        with suppress(psutil.TimeoutExpired):
            assert run.wait(0.5) == 0
            return time.perf_counter() - start, max(sizes[: len(sizes) // 2]), max(sizes)


def bare_s(archive, lake):
    """Seconds a flight for the workers' own share, with no Prefect, Dask or commit."""
    jobs = find_jobs([archive])
    with open_writer(lake) as writer:
        stage_jobs(jobs[:1], lake, writer.folder, Pins({}))
        start = time.perf_counter()
        for job in jobs:
            stage_jobs([job], lake, writer.folder, Pins({}))
        return (time.perf_counter() - start) / len(jobs)


def backfills(scratch):
    archives = {n: fleets.copies(fleets.LOG, scratch / f"archive{n}", n) for n in (200, 2000)}
    with lasting_server(scratch / "prefect", 0) as server:
        server.wait_until_up()
        runs = {
            (n, workers): backfill(archives[n], scratch / f"lake{n}-{workers}", workers, server.url)
            for n, workers in ((200, 1), (2000, 1), (2000, 2))
        }
    for (n, workers), (wall_s, half, whole) in runs.items():
        memory = f"largest process {half} MB by half-way, {whole} MB by the end"
        yield f"{n:,} flights, {workers} worker(s)", f"{1e3 * wall_s / n:.0f} ms a flight; {memory}"
    yield "two workers against one", f"{runs[2000, 1][0] / runs[2000, 2][0]:.2f} times as fast"
    further_s = (runs[2000, 1][0] - runs[200, 1][0]) / 1800
    read_s = timing.best_s(lambda: fleets.read_csv(fleets.LOG))
    yield "each further flight", f"{1e3 * further_s:.0f} ms, {further_s / read_s:.1f} x `read_csv`"
    overhead_s = further_s - bare_s(archives[200], scratch / "bare")
    yield "of which orchestration and commits", f"{1e3 * overhead_s:.1f} ms"


def generated_lake(inbox, lake):
    """One real flight's summary rows, repeated over the years, each with a file in the inbox."""
    for n in range(LAKE_FLIGHTS):
        (inbox / f"N{n % AIRCRAFT}").mkdir(parents=True, exist_ok=True)
        (inbox / f"N{n % AIRCRAFT}" / f"{n}.csv").touch()
    files = [
        j.row | {"status": "processed", "hash": os.urandom(32).hex()} for j in find_jobs([inbox])
    ]
    airwork = find_jobs([timing.RECORDINGS / "garmin/g1000-c172-airwork.csv"])
    rng, last = np.random.default_rng(0), analyze(fleets.LOG)["flights"].takeoff_time[0]
    with open_writer(lake) as writer, writer.store.locked():
        (model,) = stage_jobs(airwork, lake, writer.folder, Pins({}))[0].flights
        moves = {table_file("files"): rows.from_rows("files", files)}
        for back in range(MONTHS):
            month = last.year * 12 + last.month - 1 - back
            first = datetime(month // 12, month % 12 + 1, 1, tzinfo=UTC)
            flights = [
                model.row
                | {"flight_id": f"f{each['hash'][:15]}", "fingerprint": each["hash"][15:31]}
                | {"path": each["path"], "file_hash": each["hash"]}
                | {"aircraft": Path(each["path"]).parent.name}
                | dict.fromkeys(("start_time", "takeoff_time"), first + timedelta(minutes=20 * n))
                for n, each in enumerate(files[back::MONTHS])
            ]
            for name, table in model.small.items():
                many = repeated(table, [each["flight_id"] for each in flights], rng)
                many = rows.from_rows(name, flights) if name == "flights" else many
                moves[table_file(name, f"{first:%Y-%m}")] = many.sort_by(TABLES[name].order[0])
        staged = {
            n: writer.store.stage(writer.folder, rows.to_parquet(t)) for n, t in moves.items()
        }
        writer.store.publish(writer.folder, staged, [])


def repeated(table, ids, rng):
    """With its numbers stirred, so that it compresses no better than real rows do."""
    many = table.take(np.tile(np.arange(len(table)), len(ids)))
    for n, field in enumerate(many.schema):
        if field.type == pa.float64():
            stirred = many[n].to_numpy() + rng.integers(0, 500, len(many))
            many = many.set_column(n, field, pa.array(stirred, from_pandas=True))
    return many.set_column(0, "flight_id", pa.array(np.repeat(ids, len(table)), pa.string()))


def large_lake(scratch):
    inbox, lake = scratch / "inbox", scratch / "large"
    generated_lake(inbox, lake)

    def seconds(*arguments):
        return f"{fleets.wall_s(fleets.COMMAND, *arguments, '--lake', lake, repeats=2):.2f} s"

    yield "a night with nothing new", seconds("nightly", inbox)
    jobs = find_jobs([fleets.copies(fleets.LOG, scratch / "night", 100)])
    with open_writer(lake) as writer:
        staged = stage_jobs(jobs, lake, writer.folder, Pins({}))
        start = time.perf_counter()
        writer.commit(staged)
        yield "committing 100 flights of one month", f"{time.perf_counter() - start:.2f} s"
    by_month = "select month, maneuver, count(*) from maneuvers group by all"
    yield "a count of maneuvers by month", seconds("query", by_month)
    yield "`status`", seconds("status")
    yield "`backfill --dry-run`", seconds("backfill", "--dry-run")
    yield "the fleet's page", seconds("report", "--out", scratch / "fleet.html")


if __name__ == "__main__":
    for part in (backfills, large_lake):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            timing.heading(part.__name__.replace("_", " ").capitalize())
            with tempfile.TemporaryDirectory() as scratch:
                timing.table(["what", "measured"], part(Path(scratch)))
