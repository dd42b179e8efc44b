"""Backfills of hundreds and thousands of flights, and a night on a lake of 100,000."""

import timing  # isort: skip

import json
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
import pyarrow.compute as pc

from flightlake.flows.runtime.server import lasting_server
from flightlake.labels import Label
from flightlake.lake import Lake, rows
from flightlake.lake.commit import open_writer
from flightlake.lake.file_row import Status
from flightlake.lake.model_store import Pins
from flightlake.lake.schema import TABLES
from flightlake.lake.staging import stage_flight
from flightlake.lake.store import table_file
from flightlake.numerics.units import FEET_PER_DEGREE
from flightlake.tasks import analyze
from flightlake.tasks.decisions import Decider
from flightlake.tasks.fleet.proximity import find_proximity
from flightlake.tasks.ingest.staging import stage_jobs
from flightlake.tasks.planning.files import find_jobs

LAKE_FLIGHTS, MONTHS, AIRCRAFT = 100_000, 60, 200


# Each worker runs this as it starts, to log the seconds that it spends on the files themselves.
STOPWATCH = """
import os, time
from flightlake.tasks.ingest import staging
def timed(*arguments, stage_jobs=staging.stage_jobs):
    start = time.perf_counter()
    staged = stage_jobs(*arguments)
    with open(os.environ["STOPWATCH"], "a") as log:
        print(len(staged), time.perf_counter() - start, file=log)
    return staged
if staging.stage_jobs.__name__ != "timed":  # Dask runs this twice.
    staging.stage_jobs = timed
"""


class Backfill:
    def __init__(self, archive, lake, workers, server):
        command = [fleets.COMMAND, "backfill", archive, "--lake", lake, "--workers", str(workers)]
        log = lake.with_suffix(".seconds")
        variables = {**server.variables, "FLIGHTLAKE_SETTLE": "0", "STOPWATCH": str(log)}
        variables["DASK_DISTRIBUTED__WORKER__PRELOAD"] = repr([STOPWATCH])
        start, sizes = time.perf_counter(), []
        run = psutil.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL)
        while run.poll() is None:
            with suppress(psutil.Error, psutil.TimeoutExpired):
                sizes.append(max(each.memory_info().rss for each in [run, *run.children()]) >> 20)
                self.driver_s = sum(run.cpu_times()[:2])
                run.wait(0.25)
        self.wall_s, (files, times) = time.perf_counter() - start, np.loadtxt(log, ndmin=2).T
        assert files.sum() == len(Lake(lake).query("select 1 from flights")) > 0
        self.half_mb, self.whole_mb = max(sizes[: len(sizes) // 2]), max(sizes)
        # The driver's commits overlap the workers' time, and are counted on top of it.
        self.overhead_s = self.wall_s - times.sum() + self.driver_s


def backfills(scratch):
    """Of a log of circuits, and then of a lesson, whose maneuvers need the networks."""
    with lasting_server(scratch / "prefect", 0) as server:
        server.wait_until_up()
        for name, log in (("circuits", fleets.LOG), ("lesson", fleets.LESSON)):
            with tempfile.TemporaryDirectory() as folder:
                for what, measured in backfills_of(log, Path(folder), server):
                    yield f"{name}: {what}", measured


def backfills_of(log, scratch, server):
    archives = {n: fleets.copies(log, scratch / f"archive{n}", n) for n in (200, 2000)}
    runs = {
        (n, workers): Backfill(archives[n], scratch / f"lake{n}-{workers}", workers, server)
        for n, workers in ((200, 1), (2000, 1), (2000, 2))
    }
    for (n, workers), run in runs.items():
        memory = f"largest process {run.half_mb} MB by half-way, {run.whole_mb} MB by the end"
        yield (
            f"{n:,} flights, {workers} worker(s)",
            f"{1e3 * run.wall_s / n:.0f} ms a flight; {memory}",
        )
    few, many, two = runs.values()
    yield "two workers against one", f"{many.wall_s / two.wall_s:.2f} times as fast"
    further_s = (many.wall_s - few.wall_s) / 1800
    read_s = loading_s(archives[2000]) / 2000
    times = f"{1e3 * further_s:.1f} ms, against `read_csv`'s {1e3 * read_s:.1f}"
    ratio = further_s / read_s
    yield "each further flight", f"{times}: {ratio:.2f} times; {timing.at_most(ratio, 3)}"
    yield "its orchestration and commit", f"{(many.overhead_s - few.overhead_s) / 1.8:.1f} ms"


def loading_s(archive):
    """Seconds for `read_csv` to load every log. Like a backfill, by the clock in a new process."""
    script = f"""
import fleets, pandas, pathlib, time
start = time.perf_counter()
for log in pathlib.Path({str(archive)!r}).iterdir():
    fleets.read_csv(log)
print(time.perf_counter() - start)
"""
    here = Path(__file__).parent
    return float(subprocess.check_output([sys.executable, "-c", script], cwd=here))


def generated_lake(inbox, lake):
    """One real flight's summary rows, repeated over the years, each with a file in the inbox."""
    for n in range(LAKE_FLIGHTS):
        (inbox / f"N{n % AIRCRAFT}").mkdir(parents=True, exist_ok=True)
        (inbox / f"N{n % AIRCRAFT}" / f"{n}.csv").touch()
    files = [
        job.file.mark(Status.PROCESSED).columns() | {"hash": os.urandom(32).hex()}
        for job in find_jobs([inbox])
    ]
    airwork = find_jobs([fleets.LESSON])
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
                | flown_at(model.row, first + timedelta(minutes=20 * n))
                for n, each in enumerate(files[back::MONTHS])
            ]
            for name in model.packed:
                many = repeated(model.small(name), [each["flight_id"] for each in flights], rng)
                many = rows.from_rows(name, flights) if name == "flights" else many
                moves[table_file(name, f"{first:%Y-%m}")] = many.sort_by(TABLES[name].order[0])
        staged = {
            n: writer.store.stage(writer.folder, rows.to_parquet(t)) for n, t in moves.items()
        }
        writer.store.publish(staged)


def flown_at(flight, start):
    """The columns that change when a flight is moved to another time."""
    later, bounds = start - flight["start_time"], json.loads(flight["bounds"])
    bounds |= {name: bounds[name] + later.total_seconds() for name in ("first", "last")}
    times = {"start_time": start, "takeoff_time": flight["takeoff_time"] + later}
    return times | {"bounds": json.dumps(bounds)}


def busy_day(writer, start, count=200):
    """Three lessons at one airport, repeated over 12 hours, each moved by up to 300 ft."""
    logs = sorted(timing.RECORDINGS.glob("garmin/g1000-c172-*.csv"))
    files = stage_jobs(find_jobs(logs), writer.store.root, writer.folder, Pins({}))
    rng, flights = np.random.default_rng(0), []
    for n in range(count):
        (model,) = files[n % len(files)].flights
        at = start + timedelta(seconds=int(rng.integers(12 * 3600)))
        row = model.row | flown_at(model.row, at) | {"flight_id": f"f{n:015}", "aircraft": f"N{n}"}
        tables = {
            name: repeated(model.small(name), [row["flight_id"]], rng) for name in model.packed
        }
        signals = rows.from_parquet("signals", writer.store.read(model.staged["signals"]))
        for name in ("latitude_deg", "longitude_deg"):
            moved = pc.add(signals[name], rng.uniform(-300, 300) / FEET_PER_DEGREE)
            signals = signals.set_column(signals.column_names.index(name), name, moved)
        tables |= {"flights": rows.from_rows("flights", [row]), "signals": signals}
        flights.append(stage_flight(writer.store, writer.folder, tables))
    with writer.store.locked():
        writer.publish({}, flights)


def proximity_of_a_night(lake):
    # The generated flights have no signals, so this is after the last of them has landed.
    ((last,),) = Lake(lake).tuples("select epoch(max(start_time)) from flights")
    with open_writer(lake) as writer:
        busy_day(writer, datetime.fromtimestamp(last, UTC) + timedelta(hours=6))
        start, used = time.perf_counter(), time.process_time()
        count = find_proximity(writer)
        took = (
            f"{time.perf_counter() - start:.2f} s ({time.process_time() - used:.2f} s of processor)"
        )
    ((found,),) = Lake(lake).tuples("select count(*) // 2 from events where event = 'proximity'")
    return f"proximity for {count} flights, with {found} encounters", took


def repeated(table, ids, rng):
    """With its numbers perturbed, so that it compresses no better than real rows do."""
    many = table.take(np.tile(np.arange(len(table)), len(ids)))
    for n, field in enumerate(many.schema):
        if field.type == pa.float64():
            stirred = many[n].to_numpy() + rng.integers(0, 500, len(many))
            many = many.set_column(n, field, pa.array(stirred, from_pandas=True))
    return many.set_column(0, "flight_id", pa.array(np.repeat(ids, len(table)), pa.string()))


def decisions(lake, flight_id):
    """Each from the call until a query has seen it, in a process that has decided before."""
    decider, reader = Decider(lake), Lake(lake)
    ((event_id,),) = reader.tuples(
        "select min(event_id) from events where flight_id = ?", [flight_id]
    )
    start_s = reader.flight(flight_id)["takeoff_s"] + 60
    turn = Label(start_s, start_s + 30, "steep_turn")
    calls = {
        "adding a maneuver": ("maneuvers", lambda: decider.add(flight_id, turn)),
        "dismissing an event": ("events", lambda: decider.dismiss([event_id])[0]),
    }
    for what, (table, decide) in calls.items():
        times_s = []
        for _ in range(3):
            start = time.perf_counter()
            made = decide()
            reader.tuples(f"from {table} where flight_id = ?", [flight_id])
            times_s.append(time.perf_counter() - start)
            decider.undo(made["decision_id"])
        yield f"{what}, and querying it", f"{min(times_s):.2f} s"


def large_lake(scratch):
    inbox, lake = scratch / "inbox", scratch / "large"
    generated_lake(inbox, lake)

    def seconds(*arguments):
        return f"{fleets.wall_s(fleets.COMMAND, *arguments, '--lake', lake, repeats=2):.2f} s"

    yield "a night with nothing new", seconds("nightly", inbox)
    yield proximity_of_a_night(lake)
    jobs = find_jobs([fleets.copies(fleets.LOG, scratch / "night", 100)])
    with open_writer(lake) as writer:
        staged = stage_jobs(jobs, lake, writer.folder, Pins({}))
        start = time.perf_counter()
        writer.commit(staged)
        yield "committing 100 flights of one month", f"{time.perf_counter() - start:.2f} s"
    yield from decisions(lake, staged[0].flights[0].row["flight_id"])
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
