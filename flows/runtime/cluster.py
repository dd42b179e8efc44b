"""The Dask cluster of a run: a local one that ends with it, or the user's."""

import logging
import signal
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from multiprocessing import resource_tracker
from typing import Any

import dask.config
from distributed import KilledWorker, LocalCluster, Security
from prefect import Task
from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.utilities.callables import get_call_parameters
from prefect_dask.client import PrefectDaskClient

from flightlake.errors import RunError, UsageError
from flightlake.flows.runtime.environment import QUIET_CONSOLE, environment
from flightlake.flows.runtime.interrupts import ctrl_c_deferred
from flightlake.flows.runtime.watchdog import WorkerLostError
from flightlake.flows.runtime.worker import (
    WorkerSetup,
    build_versions,
    device_problem,
    setup_problem,
)
from flightlake.flows.runtime.workers import Needs
from flightlake.models.devices import CPU

_GPU = "GPU"
# How long a cluster may be without workers, as while it restarts one or scales up.
NO_WORKERS_S = 120
# With less, Dask would kill the worker on every file, and the files would seem to be at fault.
_LEAST_MEMORY_BYTES = 800 * 2**20


@dataclass
class Cluster:
    client: Any
    server: str
    local: bool
    device: str = CPU
    # Once any worker declares a GPU, a run that may use one asks for it, and counts no others.
    on_gpus: bool = False

    @property
    def address(self) -> str:
        return self.client.scheduler.address

    def slots(self) -> int:
        """It waits for a first worker that can run a model."""
        deadline = time.monotonic() + NO_WORKERS_S
        while True:
            workers = self._workers().values()
            gpus = sum(map(_gpu_slots, workers))
            self.on_gpus |= gpus > 0 and self.device != CPU
            if slots := gpus if self.on_gpus else sum(each["nthreads"] for each in workers):
                return slots
            if time.monotonic() > deadline:
                kind = "GPU workers left" if self.on_gpus else "workers"
                raise RunError(f"the Dask scheduler at {self.address} has no {kind}")
            time.sleep(0.2)

    def submit(
        self, step: Task[..., Any], *arguments: Any, after: Sequence[State] = (), gpu: bool = True
    ) -> Any:
        # Prefect sends the flow's parameters with every task, and they may be thousands of paths.
        flow = FlowRunContext.get()
        with (
            ctrl_c_deferred(),
            flow.model_copy(update={"parameters": {}}) if flow else nullcontext(),
        ):
            return self.client.submit(
                step,
                parameters=get_call_parameters(step.fn, arguments, {}),
                wait_for=list(after),
                return_type="state",
                resources={_GPU: 1} if gpu and self.on_gpus else None,
                pure=False,
            )

    def state_of(self, future: Any) -> State:
        try:
            return future.result()
        except KilledWorker:
            raise WorkerLostError("a worker died, perhaps for lack of memory") from None

    def grow_to(self, workers: int) -> None:
        if self.local and workers > len(self.client.cluster.worker_spec):
            self.client.cluster.scale(workers)

    def check(self, needs: Needs) -> None:
        if self.local:
            return
        self.slots()
        workers = self._workers()
        for worker, about in workers.items():
            if 0 < (about.get("memory_limit") or 0) < _LEAST_MEMORY_BYTES:
                raise RunError(
                    f"the worker {worker} may use only {about['memory_limit'] >> 20} MiB, and the "
                    "models alone take 600; start it with --memory-limit 2GiB or more"
                )
        self._ask(list(workers), setup_problem, build_versions(), self.server, needs)
        with_gpu = [name for name, about in workers.items() if _gpu_slots(about)]
        self._ask(with_gpu or list(workers), device_problem, self.device)

    def _ask(self, workers: list[str], problem: Callable[..., str | None], *arguments: Any) -> None:
        """Raises `RunError` if any of the workers says that it has the problem."""
        answers = self.client.run(problem, *arguments, workers=workers, on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, str):
                raise RunError(f"the worker {worker} {answer}")
            if answer and not isinstance(answer, OSError):  # One that has just left is no matter.
                raise RunError(f"the worker {worker} cannot run flightlake: {answer!r}")

    def _workers(self) -> dict[str, dict[str, Any]]:
        try:
            info = self.client.sync(
                self.client.scheduler.identity, n_workers=-1, callback_timeout=60
            )
        except (OSError, AttributeError, RuntimeError):
            raise RunError("the Dask scheduler has stopped answering; run it again") from None
        return info["workers"]


def _gpu_slots(worker: dict[str, Any]) -> int:
    return min(worker["nthreads"], int(worker["resources"].get(_GPU, 0)))


@contextmanager
def dask_cluster(workers: int, scheduler: str | None, server: str) -> Iterator[Cluster]:
    """`server` is the Prefect API's URL."""
    setup = WorkerSetup(server)
    with _quiet(), _connect(scheduler, setup) if scheduler else _start(workers, setup) as client:
        yield Cluster(client, server, local=not scheduler)


@contextmanager
def _quiet() -> Iterator[None]:
    """Once Prefect has set up logging, Dask's own `silence_logs` no longer reaches its chatter."""
    levels = {
        log: log.level for log in map(logging.getLogger, ("distributed", "distributed.client"))
    }
    for log in levels:
        log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)


@contextmanager
def _connect(scheduler: str, setup: WorkerSetup) -> Iterator[Any]:
    try:
        client = PrefectDaskClient(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise UsageError(f"no Dask scheduler answers at {scheduler}") from None
    name = f"flightlake-{uuid.uuid4().hex}"
    with client:
        try:
            client.register_plugin(setup, name)
        except Exception as error:
            raise RunError(
                f"the cluster at {scheduler} cannot load flightlake ({error!r}); "
                "install it beside the scheduler and every worker"
            ) from None
        try:
            yield client
        finally:
            with suppress(Exception):  # The cluster may be what failed.
                client.unregister_worker_plugin(name)


@contextmanager
def _start(workers: int, setup: WorkerSetup) -> Iterator[Any]:
    settings = {
        # With routes, the scheduler's HTTP server would also offer a proxy and its task data.
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
        # These feed only the dashboard and the log, and take a thirtieth of a core.
        "distributed.worker.profile.enabled": False,
        "distributed.admin.tick.interval": "1s",
        "distributed.admin.system-monitor.interval": "10s",
        # Dask's default has malloc hand every array back to the system, at great cost.
        "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
        # On a busy machine a dead worker's replacement can take longer than the usual 15 s.
        "distributed.deploy.lost-worker-timeout": f"{NO_WORKERS_S}s",
        # Retrying is the flow's job: it knows to try a suspect file alone.
        "distributed.scheduler.allowed-failures": 0,
    }
    # A worker imports the user's script, which may set up Prefect's logging before Dask's.
    with dask.config.set(settings), environment(QUIET_CONSOLE), ExitStack() as stack:
        with _uninterrupted():
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                # A scheduler runs code for whoever reaches it, as any local user otherwise could.
                protocol="tls",
                security=Security.temporary(),
                dashboard_address="127.0.0.1:0",
                scheduler_kwargs={"dashboard": False},
                silence_logs=logging.CRITICAL,
                memory_limit=0,
                plugins=(setup,),
            )
            stack.enter_context(cluster)
            client = stack.enter_context(PrefectDaskClient(cluster, set_as_default=False))
        yield client


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """A half-started cluster cannot be closed, so Ctrl-C waits for the end of this.

    The workers inherit the blocked signal and keep it. It is the flow that stops them.
    """
    resource_tracker.ensure_running()  # Or it would unblock the signal as it starts.
    with ctrl_c_deferred():
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
