"""Making a Dask worker ready, ours or the user's, and checking that it can do a run's work."""

import logging
import math
import os
import urllib.error
import urllib.request
import uuid
import zlib
from collections.abc import Mapping

from distributed import Worker, WorkerPlugin

from flightlake.errors import FlightlakeError, UsageError
from flightlake.flows.runtime.environment import NO_PREFECT_LOGS, NO_TELEMETRY
from flightlake.flows.runtime.workers import Needs
from flightlake.imports import import_and_freeze
from flightlake.lake.model_store import Pins
from flightlake.lake.schema import TABLES
from flightlake.lake.store import Store
from flightlake.models.devices import require_device
from flightlake.storage.s3 import Url
from flightlake.tasks.model_versions import versions_for
from flightlake.versions import ANALYSIS_VERSION, DECODER_VERSION

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


class WorkerSetup(WorkerPlugin):
    """It runs on each worker as that joins, so the imports overlap the Prefect server's start."""

    def __init__(self, server: str) -> None:
        self.server = server

    def setup(self, worker: Worker) -> None:
        # Without the server's address, each worker would start one of its own.
        os.environ.update(NO_TELEMETRY | NO_PREFECT_LOGS | _ONE_THREAD, PREFECT_API_URL=self.server)
        # Both warn of ordinary things, and Prefect may have set up its logging already.
        for name in ("EventsWorker", "prefect"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        # Dask pauses a worker that is short of memory until it has spilled some results. Ours
        # holds torch and no results, so it would never resume.
        self._pause_at = worker.memory_manager.memory_pause_fraction
        worker.memory_manager.memory_pause_fraction = math.inf
        worker.executors["default"].submit(_load)

    def teardown(self, worker: Worker) -> None:
        if self._pause_at != math.inf:  # Else another run changed it first, and will put it back.
            worker.memory_manager.memory_pause_fraction = self._pause_at


def _load() -> None:
    import_and_freeze("flightlake.flows", "flightlake.tasks.ingest.staging", "pandas")
    import pyarrow
    import threadpoolctl
    import torch

    # Dask gives each task a core. These libraries may have counted them all before we came.
    threadpoolctl.threadpool_limits(1)
    torch.set_num_threads(1)
    pyarrow.set_cpu_count(1)


def build_versions() -> dict[str, str]:
    """What a worker must have in common with the flow, for its results to be what they claim."""
    columns = [(name, c.name, c.kind) for name, table in TABLES.items() for c in table.columns]
    return {
        "decoder": str(DECODER_VERSION),
        "analysis": str(ANALYSIS_VERSION),
        "schema": f"{zlib.crc32(repr(columns).encode()):08x}",
        "shipped weights": versions_for(Pins({}), None),
    }


def setup_problem(versions: Mapping[str, str], server: str, needs: Needs) -> str | None:
    """What would keep this worker from the run, worded to follow "the worker ADDRESS"."""
    if differing := [name for name, ours in build_versions().items() if versions.get(name) != ours]:
        return f"differs in its {' and '.join(differing)}; install the same flightlake everywhere"
    if problem := _out_of_reach(needs):
        return problem
    try:
        direct = urllib.request.ProxyHandler({} if "//127.0.0.1:" in server else None)
        urllib.request.build_opener(direct).open(f"{server}/health", timeout=10).close()
    except urllib.error.HTTPError:
        pass  # It is there, and wants the credentials that come with each task.
    except OSError:
        return f"cannot reach Prefect at {server}; set PREFECT_API_URL to a server that it can"
    return None


def device_problem(device: str) -> str | None:
    """In the same form as `setup_problem`."""
    try:
        require_device(device)
    except UsageError as error:
        return str(error)
    return None


def _out_of_reach(needs: Needs) -> str | None:
    if needs.lake:
        store = Store(needs.lake)
        advice = "share it at the same path everywhere, or keep it in S3"
        if isinstance(store.root, Url):
            advice = "give every worker the same AWS_* variables"
        try:
            # Another lake at that path would not have this run's staging folder.
            if not store.exists() or (needs.staging and not store.in_use(needs.staging)):
                return f"cannot see the lake {store.root}; {advice}"
            if needs.staging:
                store.put(f"{needs.staging}/{uuid.uuid4().hex}.check", b"")
        except (FlightlakeError, OSError) as error:
            return f"{error}; {advice}"
    for path in needs.folders:
        if not os.path.lexists(path):
            return f"cannot see {path}; mount it at the same path everywhere"
    return None
