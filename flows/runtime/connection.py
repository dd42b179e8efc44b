"""Connecting to Prefect: to the user's server, or to one of our own."""

import logging
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import httpx
from prefect.client.orchestration import get_client
from prefect.context import FlowRunContext
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import (
    PREFECT_API_AUTH_STRING,
    PREFECT_API_URL,
    PREFECT_CLIENT_MAX_RETRIES,
    get_current_settings,
    temporary_settings,
)

from flightlake.errors import FlightlakeError
from flightlake.flows.runtime.environment import environment
from flightlake.flows.runtime.interrupts import on_ctrl_c
from flightlake.flows.runtime.server import Server, scratch_server

_FLUSH_S = 10


def has_server() -> bool:
    """Whether a variable, the active Prefect profile or a calling flow names one."""
    return bool(get_current_settings().api.url or FlowRunContext.get())


def api_url() -> str:
    if calling := FlowRunContext.get():  # It may be on Prefect's own temporary server.
        return str(calling.client.api_url).rstrip("/")
    return str(get_current_settings().api.url)


@contextmanager
def using(server: Server) -> Iterator[None]:
    """Point Prefect at our own server, here and in any process started meanwhile."""
    no_proxy = os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")
    with (
        environment(server.variables | {"no_proxy": f"127.0.0.1,{no_proxy}"}),
        temporary_settings({PREFECT_API_URL: server.url, PREFECT_API_AUTH_STRING: server.secret}),
    ):
        try:
            yield
        finally:
            flush()


@contextmanager
def private_server() -> Iterator[None]:
    with scratch_server() as server, using(server):
        server.wait_until_up()
        yield


def check_server() -> None:
    """With a real request, since Prefect's `/health` answers without credentials."""
    try:
        with get_client(sync_client=True) as client:
            if problem := client.api_healthcheck():
                raise problem
            client.read_flows(limit=1)
    except httpx.HTTPStatusError as error:
        if error.response.status_code not in (401, 403):
            raise _no_answer(f"HTTP {error.response.status_code}") from None
        raise FlightlakeError(
            f"the Prefect server at {api_url()} wants credentials, or refuses those given; "
            "set PREFECT_API_AUTH_STRING or PREFECT_API_KEY, or put it in your Prefect profile"
        ) from None
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, RuntimeError) as error:
        raise _no_answer(str(error) or type(error).__name__) from None


def _no_answer(cause: str) -> FlightlakeError:
    return FlightlakeError(
        f"the Prefect server at {api_url()} does not answer ({cause}); "
        "start it, or unset PREFECT_API_URL in the environment and in your Prefect profile"
    )


@contextmanager
def no_retries_after_ctrl_c() -> Iterator[None]:
    """Prefect would otherwise try for over a minute to tell a dead server of the interruption."""
    with temporary_settings() as settings:

        def give_up() -> None:
            settings.client.max_retries = 0

        with on_ctrl_c(give_up):
            yield


def flush() -> None:
    """Send queued logs and events while there is still a server to take them, or else drop them."""
    services: tuple[Any, ...] = EventsWorker, APILogWorker
    # Python cannot exit until these end, and they retry each item. No public call stops them.
    sending = [each._task for service in services for each in list(service._instances.values())]
    if sending and not _is_up():
        for task in filter(None, sending):
            task.get_loop().call_soon_threadsafe(task.cancel)
    for service in services:
        # Each warns that it is still sending, under a logger that no Prefect setting reaches.
        logging.getLogger(service.__name__).setLevel(logging.ERROR)
        # In a thread, since it does not wait where an event loop is running, as in a notebook.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(service.drain_all, timeout=_FLUSH_S).result()


def _is_up() -> bool:
    with (
        temporary_settings({PREFECT_CLIENT_MAX_RETRIES: 0}),
        get_client({"timeout": _FLUSH_S}, sync_client=True) as client,
    ):
        return client.api_healthcheck() is None
