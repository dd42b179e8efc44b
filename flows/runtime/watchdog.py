"""On a worker: ending the process when a job hangs, and recording which job it was."""

import faulthandler
import json
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flightlake.errors import RunError
from flightlake.lake.store import Store

# By the trace of each batch at work here. A process has one timer, which takes the earliest.
_DEADLINES: dict[str, float] = {}
_LOCK = threading.Lock()
_NOWHERE = Path(os.devnull).open("wb")  # noqa: SIM115 - The timer needs a file for its traceback.
# The share of its limit by which a trace's deadline is early. That spares rewriting it at every
# heartbeat, and allows for the flow's machine having another clock.
_SLACK = 0.1
# The share by which the timer is set late, so that it need not start a new thread for every flight.
_GRACE = 0.01


class WorkerLostError(RunError):
    """A task's worker died. Retrying is for the flow, which knows to try a suspect file alone."""


class Watchdog:
    """Its trace is a file in the lake, since the flow may share no disk with the worker."""

    def __init__(self, store: Store, trace: str) -> None:
        self._store, self._trace = store, trace
        self._job, self._limit_s, self._noted = 0, 0.0, 0.0

    def starting(self, number: int, limit_s: float) -> None:
        self._job, self._limit_s, self._noted = number, limit_s, 0.0
        self.heartbeat()

    def heartbeat(self) -> None:
        if (now := time.time()) - self._noted > _SLACK * self._limit_s:
            note = {"job": self._job, "hung_after": now + (1 - _SLACK) * self._limit_s}
            self._store.put(self._trace, json.dumps(note).encode())
            self._noted = now
        due, grace_s = time.monotonic() + self._limit_s, _GRACE * self._limit_s
        if not due <= _DEADLINES.get(self._trace, 0) <= due + 2 * grace_s:
            with _changing_deadlines():
                _DEADLINES[self._trace] = due + grace_s


@contextmanager
def watchdog(store: Store, trace: str) -> Iterator[Watchdog]:
    if not store.claim(trace):
        raise WorkerLostError  # Dask is running the batch a second time.
    try:
        yield Watchdog(store, trace)
    finally:
        with _changing_deadlines():
            _DEADLINES.pop(trace, None)
    store.put(trace, b"{}")  # If the worker dies now, no job is the cause.


def last_job(store: Store, trace: str, died_at: float) -> tuple[int | None, bool]:
    """The number of the job that a dead worker was on, if any, and whether that job hung."""
    note = json.loads(store.read(trace) or b"{}")
    return (note["job"], died_at > note["hung_after"]) if "job" in note else (None, False)


@contextmanager
def _changing_deadlines() -> Iterator[None]:
    """The timer is a C thread, so it fires even on native code that holds the interpreter."""
    with _LOCK:
        yield
        faulthandler.cancel_dump_traceback_later()
        if _DEADLINES:
            left_s = max(min(_DEADLINES.values()) - time.monotonic(), 0.001)
            faulthandler.dump_traceback_later(left_s, exit=True, file=_NOWHERE)
