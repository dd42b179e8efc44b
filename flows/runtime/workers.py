"""Getting workers for a run: a Dask cluster, or this process itself."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from prefect import Task
from prefect.client.schemas.objects import State

from flightlake.flows.runtime import connection
from flightlake.flows.runtime.options import RunOptions
from flightlake.flows.runtime.server import scratch_server
from flightlake.flows.runtime.task_calls import call_task, result_of
from flightlake.imports import import_and_freeze
from flightlake.models.devices import require_device

if TYPE_CHECKING:
    from flightlake.flows.runtime.cluster import Cluster

_SHARED: ContextVar["Cluster | None"] = ContextVar("shared cluster", default=None)


@dataclass(frozen=True)
class Needs:
    """What every worker must be able to reach."""

    lake: str | Path | None
    # The run's staging folder in the lake, if workers are to write there.
    staging: str | None = None
    # Some of the folders of recordings.
    folders: Sequence[str] = ()


class Workers(Protocol):
    def slots(self) -> int:
        """How many tasks can run at once."""

    def submit(
        self, step: Task[..., Any], *arguments: Any, after: Sequence[State] = (), gpu: bool = True
    ) -> Any:
        """A future of the task's final state. An argument may be one, or a list of them.

        `gpu` is false for a task that would leave a card idle, whatever the run's device.
        """

    def state_of(self, future: Any) -> State:
        """It waits for the task's end. Raises `WorkerLostError` if its worker died."""

    def check(self, needs: Needs) -> None:
        """Before any work starts, that each worker has this code, and has what it needs."""


class InThisProcess:
    def slots(self) -> int:
        return 1

    def submit(
        self, step: Task[..., Any], *arguments: Any, after: Sequence[State] = (), gpu: bool = True
    ) -> "Future[State]":
        future = Future[State]()
        try:
            future.set_result(call_task(step, *map(_resolved, arguments), after=after))
        except Exception as error:
            future.set_exception(error)
        return future

    def state_of(self, future: "Future[State]") -> State:
        return future.result()

    def check(self, needs: Needs) -> None:
        """There is no other process that could differ."""


def _resolved(argument: Any) -> Any:
    if isinstance(argument, list):
        return list(map(_resolved, argument))
    return result_of(argument.result()) if isinstance(argument, Future) else argument


class ServerStarted(BaseException):
    """A flow's function, run on its own, has work: run it again as a flow, inside `stack`."""

    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack


@contextmanager
def start_workers(options: RunOptions, worthwhile: int) -> Iterator[Workers]:
    """As many as the options say, or else this many. See `LakeFlow` for `ServerStarted`."""
    count = options.worker_count(worthwhile)
    if not options.scheduler:
        require_device(options.device)
        if count == 0:
            yield InThisProcess()
            return
    needs_server = not connection.has_server()
    with ExitStack() as stack:
        cluster = stack.enter_context(shared_cluster(count, options.scheduler))
        if needs_server:
            raise ServerStarted(stack.pop_all())
        cluster.grow_to(count)
        yield replace(cluster, device=options.device)


@contextmanager
def shared_cluster(count: int, scheduler: str | None = None) -> Iterator["Cluster"]:
    """A cluster, and a private server if need be, for every flow that is run inside this."""
    if running := _SHARED.get():
        yield running
        return
    with ExitStack() as stack:
        server = None if connection.has_server() else stack.enter_context(scratch_server())
        if server:
            stack.enter_context(connection.using(server))
        # Dask is imported and its workers start while the server does.
        import_and_freeze("flightlake.flows.runtime.cluster")
        from flightlake.flows.runtime.cluster import dask_cluster

        cluster = stack.enter_context(dask_cluster(count, scheduler, connection.api_url()))
        if server:
            server.wait_until_up()
        stack.callback(_SHARED.reset, _SHARED.set(cluster))
        yield cluster
