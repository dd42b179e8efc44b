"""Kill drivers and workers at random during overlapping runs, and compare with a clean lake.

Each round fills a new lake. It exits 1 on any difference.
"""

import timing  # isort: skip

import argparse
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import fleets
import psutil
import seaweedfs

from flightlake.flows.runtime.server import lasting_server
from flightlake.lake import Lake
from flightlake.lake.schema import TABLES
from flightlake.lake.store import Store
from flightlake.storage.leases import LAPSE_S

KILLS_A_ROUND, FLIGHTS = 10, 150
MARK = uuid.uuid4().hex


def start(verb, inbox, lake, server):
    command = [fleets.COMMAND, verb, inbox, "--lake", lake, "--workers", "1", "--settle", "0"]
    variables = {"SOAK": MARK, **server.variables}
    variables["PYTHONWARNINGS"] = "ignore:resource_tracker"  # It warns after each kill.
    return subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL)


def digests(lake):
    compared = "select columns(lambda name: name != 'ingested_time') from {}"
    sql = f"select count(*), sum(hash(t)::hugeint) from ({compared}) t"
    return dict(zip(TABLES, Lake(lake).fetch_all(*map(sql.format, TABLES)), strict=True))


def workers_of(driver):
    with suppress(psutil.Error):
        children = psutil.Process(driver.pid).children()
        return [each for each in children if "spawn_main" in " ".join(each.cmdline())]
    return []


def orphans():
    def ours(process):
        with suppress(psutil.Error):
            return process.environ().get("SOAK") == MARK

    return psutil.wait_procs(list(filter(ours, psutil.process_iter())), timeout=30)[1]


def staged(lake):
    return {name for name, _ in Store(lake).storage.files("_staging")}


def is_at_work(lake, staged_before):
    return any(name.endswith(".trace") for name in staged(lake) - staged_before)


def until_at_work(lake, drivers, rng):
    """Wait until start-up is over, where a kill proves little, and sometimes until a commit."""
    store, before, in_commit = Store(lake), staged(lake), rng.random() < 0.4
    while all(each.poll() is None for each in drivers.values()):
        if in_commit and store.generation() is None:
            return "in a commit"
        if not in_commit and is_at_work(lake, before):
            time.sleep(rng.uniform(0, 3))
            return "at work"
        time.sleep(0.1 if not in_commit else 0.0005 if isinstance(lake, Path) else 0.03)
    return None


def round_of_kills(inbox, lake, server, most, rng):
    kills, drivers = Counter(), {v: start(v, inbox, lake, server) for v in ("nightly", "backfill")}
    while kills.total() < most and (moment := until_at_work(lake, drivers, rng)):
        verb = rng.choice(list(drivers))
        if moment == "at work" and rng.random() < 0.6 and (workers := workers_of(drivers[verb])):
            with suppress(psutil.Error):
                rng.choice(workers).kill()
                kills["worker at work"] += 1
            continue
        # Either may hold the lock, so during a commit both are killed.
        for each in drivers if moment == "in a commit" else [verb]:
            drivers[each].kill()
        for each in drivers if moment == "in a commit" else [verb]:
            drivers[each].wait()
            drivers[each] = start(each, inbox, lake, server)
        kills[f"driver {moment}"] += 1
    for each in drivers.values():
        each.wait()
    return kills


def soak(scratch, wanted, rng, in_s3):
    inbox = fleets.copies(fleets.LOG, scratch / "inbox", FLIGHTS)
    shutil.copytree(timing.RECORDINGS / "garmin", inbox / "card")
    total, sound = Counter(), True
    with ExitStack() as stack:
        server = stack.enter_context(lasting_server(scratch / "prefect", 0))
        if in_s3:
            stack.enter_context(seaweedfs.serving(scratch / "s3"))
        server.wait_until_up()
        assert start("backfill", inbox, scratch / "clean", server).wait() == 0
        clean = digests(scratch / "clean")
        while total.total() < wanted:
            name, most = uuid.uuid4().hex, min(KILLS_A_ROUND, wanted - total.total())
            lake = f"{seaweedfs.BUCKET}/{name}" if in_s3 else scratch / name
            kills = round_of_kills(inbox, lake, server, most, rng)
            time.sleep((LAPSE_S + 2) * in_s3)  # Until then, a killed run's files count as in use.
            status = start("nightly", inbox, lake, server).wait()
            differing = [name for name, each in digests(lake).items() if each != clean[name]]
            left, files = orphans(), staged(lake)
            print(
                f"{dict(kills)}: rerun exits {status}; tables that differ {differing}; "
                f"orphans {left}; staged {files}",
                flush=True,
            )
            sound &= not (status or differing or left or files)
            total += kills
    print(f"{total.total()} kills {dict(total)}: {'sound' if sound else 'NOT sound'}")
    return sound


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kills", type=int, nargs="?", default=50)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--s3", action="store_true", help="keep the lakes in SeaweedFS")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not soak(Path(scratch), asked.kills, random.Random(asked.seed), asked.s3))
