"""Prefect and Dask for one run: quiet, on loopback, and gone afterwards."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from flightlake.errors import FlightlakeError, UsageError
from flightlake.flows.server import private_server, scratch_home

if TYPE_CHECKING:
    from flightlake.flows.flow_run import Cluster

# Flight data is sensitive. These must be set before Prefect is imported, here and in workers.
_PRIVATE = {
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "DO_NOT_TRACK": "1",
}
_QUIET = {"PREFECT_LOGGING_LEVEL": "CRITICAL", "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL"}
_RUNNING: ContextVar["Cluster | None"] = ContextVar("running", default=None)


def cores() -> int:
    """Those that this process may use, which in a container can be fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def orchestration(workers: int, scheduler: str | None) -> Iterator["Cluster"]:
    """A Dask cluster, with the server that `PREFECT_API_URL` names or else a private one.

    Flows run inside this share them, and so pay for the start only once.
    """
    if running := _RUNNING.get():
        yield running
        return
    with ExitStack() as stack:
        stack.enter_context(_environment(_PRIVATE | _QUIET))
        server = None
        if not os.environ.get("PREFECT_API_URL"):
            home = stack.enter_context(scratch_home())
            server = stack.enter_context(private_server(home))
            # Without the address in their environment, workers would each start a server.
            local = {"PREFECT_API_URL": server.url, "PREFECT_HOME": str(home)}
            no_proxy = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
            stack.enter_context(_environment(local | {"no_proxy": f"127.0.0.1,{no_proxy}"}))

        address = scheduler or stack.enter_context(_local_cluster(workers))
        workers = _count_workers(scheduler) if scheduler else workers
        from prefect.settings import PREFECT_API_URL, temporary_settings

        from flightlake.flows.flow_run import Cluster

        # A program that imported Prefect before calling us has read its settings already.
        stack.enter_context(temporary_settings({PREFECT_API_URL: os.environ["PREFECT_API_URL"]}))
        if server:
            server.wait_until_up()
        else:
            _check_server()
        stack.callback(_flush)
        cluster = Cluster(address, workers)
        stack.callback(_RUNNING.reset, _RUNNING.set(cluster))
        yield cluster


@contextmanager
def _local_cluster(workers: int) -> Iterator[str]:
    import dask.config
    from distributed import LocalCluster

    settings = {
        # With routes, the scheduler's HTTP server would also offer a proxy and its task data.
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
        "distributed.worker.profile.enabled": False,
        # Dask's default has malloc hand every array back to the system, at great cost.
        "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
        # Retrying is the flow's job: it knows to try a suspect file alone.
        "distributed.scheduler.allowed-failures": 0,
    }
    with (
        dask.config.set(settings),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
            memory_limit=0,
            preload=["flightlake.flows.warm"],
        ) as cluster,
    ):
        yield cluster.scheduler_address


def _count_workers(scheduler: str) -> int:
    from distributed import Client

    try:
        with Client(scheduler, timeout=5, set_as_default=False) as client:
            return max(len(client.nthreads()), 1)
    except (OSError, ValueError):
        raise UsageError(f"no Dask scheduler answers at {scheduler}") from None


def _check_server() -> None:
    from prefect.client.orchestration import get_client

    with get_client(sync_client=True) as client:
        if problem := client.api_healthcheck():
            raise FlightlakeError(
                f"the Prefect server in PREFECT_API_URL does not answer ({problem}); "
                "start it, or unset the variable"
            )


def _flush() -> None:
    """Send queued logs and events while there is still a server to take them."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    for service in (EventsWorker, APILogWorker):
        # Each warns that it is still sending, under a logger that no Prefect setting reaches.
        logging.getLogger(service.__name__).setLevel(logging.ERROR)
        service.drain_all(timeout=10)


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, text in before.items():
            if text is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = text
