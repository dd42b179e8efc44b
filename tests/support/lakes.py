"""Filling a lake as the flow does, without the seconds that Prefect takes to start."""

import subprocess
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path

from flightlake.lake import Lake
from flightlake.lake.commit import open_writer
from flightlake.lake.model_store import ModelStore
from flightlake.lake.schema import TABLES
from flightlake.tasks.decisions.measuring import measure_decided
from flightlake.tasks.fleet.proximity import find_proximity
from flightlake.tasks.ingest.staging import stage_jobs
from flightlake.tasks.planning.files import find_jobs

COMMAND = Path(sys.executable).with_name("flightlake")


def ingest(lake, *paths, profile=None):
    with open_writer(lake, measure_decided) as writer:
        writer.commit(
            stage_jobs(find_jobs(paths, profile), lake, writer.folder, ModelStore(lake).pins())
        )
        find_proximity(writer)
    return Lake(lake)


def format1_lake(folder):
    """Unpack a lake that release 0.1.0 wrote, and return its path."""
    with tarfile.open(Path(__file__).parents[1] / "lake/format1/lake.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "lake"


def _in_this_process(name):
    def flow(*arguments, **options):
        from flightlake import flows

        return getattr(flows, name)(*arguments, workers=0, **options)

    return flow


# With no workers of their own, the flows start no server either.
process, nightly, backfill = map(_in_this_process, ("process", "nightly", "backfill"))

_OPENED = []
sys.addaudithook(lambda event, args: _OPENED and event == "open" and _OPENED[0].add(args[0]))


@contextmanager
def files_opened():
    """A set that holds, afterwards, every path that this process opened meanwhile."""
    _OPENED.append(names := set())
    try:
        yield (paths := set())
    finally:
        _OPENED.clear()
    paths |= {Path(each) for each in names if isinstance(each, str | Path)}


def contents(lake):
    """Without `ingested_time`, in which two lakes of the same files differ."""
    sql = "select columns(lambda name: name != 'ingested_time') from {} order by all"
    return {name: lake.query(sql.format(name)).to_csv() for name in TABLES}


def statuses(lake):
    rows = lake.query("select path, status from files").itertuples()
    return {Path(row.path).name: row.status for row in rows}


def run(*arguments, program=COMMAND, **options):
    return subprocess.run(
        [program, *map(str, arguments)], capture_output=True, text=True, **options
    )
