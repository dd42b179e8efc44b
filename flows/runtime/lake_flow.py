"""The kind of Prefect flow that ours are: one that needs no server to be set up first."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import httpx
from prefect import Flow
from prefect.context import FlowRunContext
from prefect.exceptions import ParameterTypeError
from prefect.utilities.callables import get_call_parameters
from pydantic import BaseModel

from flightlake.errors import FlightlakeError, RunError, UsageError
from flightlake.flows.runtime import connection
from flightlake.flows.runtime.environment import NO_TELEMETRY, environment
from flightlake.flows.runtime.interrupts import ctrl_c_restored
from flightlake.flows.runtime.logs import quiet_console
from flightlake.flows.runtime.recipients import recipients_of
from flightlake.flows.runtime.workers import ServerStarted
from flightlake.lake.runs import record_failure
from flightlake.lake.summary import Summary
from flightlake.tasks.fleet.notices import send_failure

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# Prefect refuses a flow run whose parameters are over 512 KiB, as a shell's `*.csv` can be.
_MOST_ITEMS_SHOWN = 100


class IncompleteRunError(Exception):
    """What a flow run that left some file holds in place of its result."""

    def __init__(self, summary: Summary) -> None:
        super().__init__(summary)
        self.summary = summary


class LakeFlow(Flow[Parameters, Result]):
    """Where no Prefect server is configured, a private one lasts for the run.

    That takes seconds to start. So the flow's function first runs on its own, which is enough
    to report wrong usage or to find nothing to do. It is run as a flow once it asks for workers.
    """

    def __call__(self, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:  # type: ignore[override]
        options = {
            name: kwargs.pop(name) for name in ("return_state", "wait_for") if name in kwargs
        }
        given = get_call_parameters(self.fn, args, kwargs)
        given = {name: _repeatable(value) for name, value in given.items()}
        with ExitStack() as stack:
            if FlowRunContext.get() is None:
                for context in (ctrl_c_restored(), environment(NO_TELEMETRY), quiet_console()):
                    stack.enter_context(context)
                if connection.has_server():
                    self._check_server(given["lake"])
                    stack.callback(connection.flush)
                elif options:
                    stack.enter_context(connection.private_server())
                else:
                    try:
                        return self.fn(**given)  # type: ignore[call-arg]
                    except ServerStarted as started:
                        stack.enter_context(started.stack)
            return self._run(given, options)

    def _check_server(self, lake: str | Path) -> None:
        try:
            connection.check_server()
        except FlightlakeError as error:
            record_failure(lake, self.name, str(error))
            send_failure(lake, recipients_of(self.name), self.name, str(error))
            raise

    def _run(self, given: Mapping[str, Any], options: Mapping[str, Any]) -> Any:
        run: Any = partial(Flow.__call__, self)
        try:
            with connection.no_retries_after_ctrl_c():
                return run(**given, **options)
        except IncompleteRunError as incomplete:  # A failure to Prefect, and a result to Python.
            return incomplete.summary
        except ParameterTypeError as error:
            raise UsageError(" ".join(str(error).split())) from None
        except httpx.TransportError:
            raise RunError("the Prefect server has stopped answering; run it again") from None

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        return super().serialize_parameters({k: _abridged(v) for k, v in parameters.items()})

    def with_options(self, **options: Any) -> "LakeFlow[Parameters, Result]":
        changed: Any = super().with_options(**options)
        changed.__class__ = type(self)  # Prefect makes a plain `Flow`.
        return changed


def lake_flow(function: Callable[Parameters, Result]) -> LakeFlow[Parameters, Result]:
    """A flow with the function's name. It has a parameter `lake`."""
    return LakeFlow(function, name=function.__name__, persist_result=False)


def _repeatable(value: Any) -> Any:
    """A generator, such as `Path.glob` gives, can be gone through only once."""
    single = isinstance(value, str | bytes | Mapping | BaseModel)
    return list(value) if isinstance(value, Iterable) and not single else value


def _abridged(value: Any) -> Any:
    if isinstance(value, list) and len(value) > _MOST_ITEMS_SHOWN:
        return [*value[:_MOST_ITEMS_SHOWN], f"and {len(value) - _MOST_ITEMS_SHOWN:,} more"]
    return value
