"""The log of runs: one small file each, beside the tables, so that writing it takes no lock."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime

from flightlake.errors import RunError
from flightlake.lake.store import Store

_RUNS = "_runs"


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


@contextmanager
def logged_run(store: Store, folder: str, command: str) -> Iterator[Run]:
    """The run's entry, to fill in. However the run ends, the log says so."""
    run = Run(command, folder, _now())
    name = f"{_RUNS}/{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{folder[-8:]}.json"
    store.put(folder, name, json.dumps(asdict(run)).encode())
    try:
        yield run
        run.status = "incomplete" if run.problems else "done"
    except Exception as error:
        run.status, run.problems = "failed", [str(error) or repr(error)]
        raise
    finally:
        run.status, run.ended = run.status.replace("running", "interrupted"), _now()
        with suppress(RunError, OSError):  # A disk that stays full leaves it as `interrupted`.
            store.make_room(folder)
            store.put(folder, name, json.dumps(asdict(run)).encode())


def recent_runs(store: Store, most: int) -> list[Run]:
    """Newest first."""

    def load(name: str) -> Run:
        return Run(**json.loads(store.read(name) or ""))

    def settled(name: str) -> Run:
        run = load(name)
        if run.status == "running" and not store.in_use(run.folder):
            run = load(name)  # It may have ended just now.
            run.status = run.status.replace("running", "interrupted")
        return run

    return list(map(settled, store.names(_RUNS, "2*.json")[::-1][:most]))


def _now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S}"
