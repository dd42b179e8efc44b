"""A backfill on hosts that share no folder: a flow, a Dask scheduler and two workers.

Each is a network namespace with a /tmp of its own; the recordings and the lake are in S3. One
worker is killed on the way. It needs root and `ip`, and exits 1 unless the lake is a clean run's.
"""

import timing  # isort: skip

import os
import secrets
import subprocess
import sys
import tempfile
import urllib.request
from contextlib import ExitStack, contextmanager
from pathlib import Path

import fleets
import seaweedfs
from soak import digests, is_at_work, workers_of
from tenacity import retry, retry_if_result, stop_after_delay, wait_fixed

from flightlake.flows.runtime.environment import NO_TELEMETRY

HOSTS = {"services": 1, "scheduler": 2, "worker1": 3, "worker2": 4, "flow": 5}
SERVICES, SCHEDULER, FLIGHTS = "10.77.0.1", "tcp://10.77.0.2:8786", 60
BIN = Path(sys.executable).parent


def ip(text):
    subprocess.run(["ip", *text.split()], check=True)


@contextmanager
def network(name):
    """The hosts on one bridge, with no route to anything else."""
    with ExitStack() as stack:
        for host, number in HOSTS.items():
            ip(f"netns add {name}-{host}")
            stack.callback(ip, f"netns delete {name}-{host}")
            there, hub = f"-n {name}-{host}", f"-n {name}-services"
            if host == "services":
                ip(f"{hub} link add eth0 type bridge")
            else:
                ip(f"{hub} link add {host} type veth peer name eth0 netns {name}-{host}")
                ip(f"{hub} link set {host} master eth0 up")
            ip(f"{there} address add 10.77.0.{number}/24 dev eth0")
            ip(f"{there} link set eth0 up")
            ip(f"{there} link set lo up")
        yield


def on_host(namespace, *command):
    alone = 'mount -t tmpfs none /tmp && cd /tmp && HOME=/tmp TMPDIR=/tmp exec "$@"'
    return ["ip", "netns", "exec", namespace, "sh", "-c", alone, "sh", *map(str, command)]


def backfill_on_hosts(name, scratch, stack):
    def start(*command, **variables):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(command, env=os.environ | variables, **quiet)
        stack.enter_context(process)
        stack.callback(process.terminate)
        return process

    stack.enter_context(seaweedfs.serving(scratch / "s3", SERVICES))
    inbox, lake = f"{seaweedfs.BUCKET}/inbox", f"{seaweedfs.BUCKET}/lake"
    for log in fleets.copies(fleets.LOG, scratch / "inbox", FLIGHTS).iterdir():
        seaweedfs.upload(log, f"{inbox}/{log.name}")
    fleets.wall_s(fleets.COMMAND, "backfill", inbox, "--lake", scratch / "clean", "--workers", 0)

    os.environ.update(NO_TELEMETRY, PREFECT_API_URL=f"http://{SERVICES}:4200/api")
    server = "server", "start", "--host", SERVICES, "--no-ui"
    start(BIN / "prefect", *server, PREFECT_HOME=str(scratch / "prefect"))
    start(*on_host(f"{name}-scheduler", BIN / "dask", "scheduler", "--no-dashboard"))
    worker = BIN / "dask", "worker", SCHEDULER, "--nthreads", 1, "--memory-limit", "2GiB"
    nannies = [start(*on_host(f"{name}-worker{n}", *worker, "--no-dashboard")) for n in (1, 2)]
    patience = {"stop": stop_after_delay(300), "wait": wait_fixed(0.2)}
    retry(**patience)(urllib.request.urlopen)(os.environ["PREFECT_API_URL"] + "/health")

    options = "--lake", lake, "--scheduler", SCHEDULER
    flow = subprocess.Popen(on_host(f"{name}-flow", fleets.COMMAND, "backfill", inbox, *options))
    stack.callback(flow.terminate)
    wait = retry(retry=retry_if_result(lambda found: not found), **patience)
    wait(is_at_work)(lake, set())
    workers_of(nannies[0])[0].kill()
    status, clean = flow.wait(), digests(scratch / "clean")
    differing = [table for table, each in digests(lake).items() if each != clean[table]]
    print(f"The backfill exits {status}; tables that differ from a clean run's: {differing}")
    return not (status or differing)


if __name__ == "__main__":
    if sys.argv[1:]:  # Started again below, as the host of Prefect and S3.
        with tempfile.TemporaryDirectory(dir="/tmp") as scratch, ExitStack() as stack:
            sys.exit(not backfill_on_hosts(sys.argv[1], Path(scratch), stack))
    timing.heading("Separate hosts")
    with network(name := f"flightlake-{secrets.token_hex(3)}"):
        again = on_host(f"{name}-services", sys.executable, Path(__file__).resolve(), name)
        sys.exit(subprocess.run(again).returncode)
