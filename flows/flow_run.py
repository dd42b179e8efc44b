"""Running a piece of work as a Prefect flow run."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from prefect import flow
from prefect_dask.task_runners import DaskTaskRunner

Result = TypeVar("Result")

# Prefect stores a flow's parameters, refusing any past 512 KiB, and sends them and the flow
# itself to the worker with every task. So the work, with its list of files, travels beside it.
_WORK: ContextVar[Callable[[], Any]] = ContextVar("work")


class Sealed(Generic[Result]):
    """A task argument that Prefect does not search for futures. Dask unpacks its `quote`."""

    def __init__(self, content: Result) -> None:
        self.content = content


def _do_work(about: dict[str, str | int]) -> None:
    _WORK.get()()


@dataclass(frozen=True)
class Cluster:
    address: str
    workers: int

    def run_flow(self, name: str, work: Callable[[], Result], **about: str | int) -> Result:
        """What `work` returns. It may submit tasks; `about` is shown in Prefect's UI."""
        results: list[Result] = []
        token = _WORK.set(lambda: results.append(work()))
        runner = DaskTaskRunner(address=self.address)
        try:
            flow(name=name, task_runner=runner, persist_result=False)(_do_work)(about)
        finally:
            _WORK.reset(token)
        return results[0]
