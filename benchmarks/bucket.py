"""A backfill to S3 on loopback, beside one to a disk: `python benchmarks/bucket.py [FLIGHTS]`."""

import timing  # isort: skip

import sys
import tempfile
from pathlib import Path

import fleets
import psutil
import seaweedfs

from flightlake.flows.runtime.server import lasting_server


def rows(scratch, flights):
    archive = fleets.copies(fleets.LOG, scratch / "archive", flights)
    with seaweedfs.serving(scratch / "s3") as weed, lasting_server(scratch / "api", 0) as prefect:
        prefect.wait_until_up()

        def seconds(*arguments, lake):
            variables = prefect.variables | {"FLIGHTLAKE_WORKERS": "1", "FLIGHTLAKE_SETTLE": "0"}
            return fleets.wall_s(fleets.COMMAND, *arguments, "--lake", lake, **variables)

        seconds("process", fleets.LOG, lake=scratch / "first")  # Kernels may have to be compiled.
        commands = {
            f"`backfill` of {flights} flights": ("backfill", archive),
            "`nightly` with nothing new": ("nightly", archive),
            "a small `query`": ("query", "select maneuver, count(*) from maneuvers group by 1"),
            "a `query` of every sample": ("query", "select avg(normal_g) from signals"),
            "`status`": ("status",),
            "the fleet's page": ("report", "--out", scratch / "fleet.html"),
        }
        for what, arguments in commands.items():
            disk_s, before = seconds(*arguments, lake=scratch / "lake"), _processor_s(weed)
            bucket_s = seconds(*arguments, lake=f"{seaweedfs.BUCKET}/lake")
            target = timing.at_most(bucket_s / disk_s, 1.3) if arguments[0] == "backfill" else ""
            yield what, disk_s, bucket_s, _processor_s(weed) - before, bucket_s / disk_s, target


def _processor_s(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


if __name__ == "__main__":
    timing.heading("A lake in S3")
    with tempfile.TemporaryDirectory() as scratch:
        header = ["what", "disk, s", "S3, s", "the server's processor, s", "ratio", "target"]
        timing.table(header, rows(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 500))
