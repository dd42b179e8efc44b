"""Writes that a worker need not wait for: it analyses its next flight meanwhile."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

# So that slow storage cannot fill the memory.
_MOST_WRITES = 8


class BackgroundWrites:
    def __init__(self) -> None:
        self._pool: ThreadPoolExecutor | None = None
        self._writes, self._lock = dict[str, Future[object]](), threading.Lock()

    def run(self, name: str, write: Callable[[], object]) -> None:
        """At once, or in a thread while `allowed`. Writes of one name stay in order."""
        if self._pool is None:
            write()
            return
        with self._lock:
            if name in self._writes or len(self._writes) >= _MOST_WRITES:
                earlier = name if name in self._writes else next(iter(self._writes))
                self._writes.pop(earlier).result()
            self._writes[name] = self._pool.submit(write)

    @contextmanager
    def allowed(self) -> Iterator[None]:
        """Leaving this waits for every write, and raises if one has failed."""
        try:
            with ThreadPoolExecutor(_MOST_WRITES) as self._pool:
                yield
            for write in self._writes.values():
                write.result()
        finally:
            self._pool, self._writes = None, {}
