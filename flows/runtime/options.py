"""How a run is to be carried out, checked before it starts."""

import os
from dataclasses import dataclass

from flightlake.errors import UsageError
from flightlake.models.devices import CPU, check_device_name
from flightlake.settings import TIME_LIMIT_S


@dataclass(frozen=True)
class RunOptions:
    # None starts as many as the work repays, and 0 does the work in this process.
    workers: int | None = None
    scheduler: str | None = None
    device: str = CPU
    time_limit_s: float = TIME_LIMIT_S
    # None takes each file as it is, even one that looks half copied.
    settle_s: float | None = None

    def __post_init__(self) -> None:
        if (self.workers or 0) < 0:
            raise UsageError("workers must be 1 or more, or 0 to work in this process")
        check_device_name(self.device)
        if not 0 < self.time_limit_s <= 86_400:
            raise UsageError("the time limit must be above 0 seconds, and at most a day")
        if not 0 <= (self.settle_s or 0) <= 3600:
            raise UsageError("the settling time must be from 0 seconds to an hour")

    def worker_count(self, worthwhile: int) -> int:
        return min(_cores(), worthwhile) if self.workers is None else self.workers


def _cores() -> int:
    """Those that this process may use, which in a container can be fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
