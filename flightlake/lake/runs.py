"""The record of runs: two small files each, beside the tables, so that writing takes no lock."""

import json
import logging
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from flightlake.errors import RunError
from flightlake.lake.damage import DamagedFileError, read_json
from flightlake.lake.store import Store

logger = logging.getLogger(__name__)

_RUNS = "_runs"
# A long log is rewritten less often.
_LOG_BYTES_A_SECOND = 100_000


@dataclass
class Run:
    command: str
    # The run's staging folder, whose lock tells whether it is still alive.
    folder: str
    started: str
    ended: str | None = None
    # `running`, `done`, `incomplete`, `failed` or `interrupted`.
    status: str = "running"
    summary: dict[str, str] = field(default_factory=dict)
    # What to do something about: each rejection or deferral, or why the run failed.
    problems: list[str] = field(default_factory=list)


class RunRecord:
    """A run's outcome as `NAME.json`, and its log as `NAME.log`."""

    def __init__(self, store: Store, folder: str, command: str) -> None:
        self.run, self._store = Run(command, folder, _now()), store
        self._name = f"{_RUNS}/{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{folder[-8:]}"
        self._log, self._lock = bytearray(), threading.RLock()
        self._next_write: threading.Timer | None = None
        self._save()

    def log(self, line: str) -> None:
        """A bucket cannot append, so the whole log is written a moment later."""
        with self._lock:
            self._log += f"{line}\n".encode(errors="backslashreplace")
            if self._next_write is None:
                delay_s = 0.5 + len(self._log) / _LOG_BYTES_A_SECOND
                self._next_write = threading.Timer(delay_s, self._write_log)
                self._next_write.start()

    def end(self, status: str) -> None:
        self.run.status, self.run.ended = status, _now()
        with suppress(RunError, OSError):  # A disk that stays full leaves it as `interrupted`.
            self._store.make_room(self.run.folder)
            self._save()
        self._write_log()

    def discard(self) -> None:
        with self._lock:
            self._cancel_write()
        self._store.delete([f"{self._name}.json", f"{self._name}.log"])

    def _write_log(self) -> None:
        with self._lock, suppress(RunError):  # The commit will say that the disk is full.
            if self._next_write:
                self._cancel_write()
                self._store.put(f"{self._name}.log", bytes(self._log))

    def _cancel_write(self) -> None:
        """Call it under the lock. A timer that has already fired then writes nothing."""
        if self._next_write:
            self._next_write.cancel()
            self._next_write = None

    def _save(self) -> None:
        self._store.put(f"{self._name}.json", json.dumps(asdict(self.run)).encode())


def record_failure(lake: str | Path, command: str, problem: str) -> None:
    """For a run that could not even begin. It makes no lake."""
    if (store := Store(lake)).exists() and store.is_writable():
        with store.locked(), store.staging() as folder:
            record = RunRecord(store, folder, command)
            record.run.problems = [problem]
            record.end("failed")


def recent_runs(store: Store, most: int) -> list[Run]:
    """Newest first."""

    def load(name: str) -> Run | None:
        try:
            stored = read_json(store, name, None, "delete it")
        except DamagedFileError as error:  # A power cut can do that, and must stop no later run.
            logger.warning("%s", error)
            return None
        return Run(**stored) if stored else None

    def as_it_stands(name: str) -> Run | None:
        run = load(name)
        killed = run and run.status == "running" and not store.in_use(run.folder)
        if killed and (run := load(name)):  # It may have ended just now.
            run.status = run.status.replace("running", "interrupted")
        return run

    newest = store.names(_RUNS, "2*.json")[::-1][:most]
    return list(filter(None, store.storage.map(as_it_stands, newest)))


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}"
