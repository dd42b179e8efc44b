"""What the commands that fill the lake show: progress, and then a summary."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from flightlake.cli import options, printing
from flightlake.wording import duration

if TYPE_CHECKING:
    from flightlake.lake.summary import Summary

_LOG_EVERY_S = 60


@contextmanager
def progress(doing: str) -> Iterator[Callable[[int, int], None]]:
    """A bar in a terminal, and in a log a line each minute."""
    notices = logging.getLogger("flightlake")
    notices.handlers, notices.propagate = [logging.StreamHandler(sys.stdout)], False
    notices.setLevel(logging.INFO)
    if not sys.stderr.isatty():
        yield _Lines(doing)
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


class _Lines:
    def __init__(self, doing: str) -> None:
        self._doing = doing
        self._started = self._shown = time.monotonic()

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        if done == 0:  # The pace is reckoned from when the workers are up.
            self._started = now
        elif now - self._shown >= _LOG_EVERY_S:
            left = duration((now - self._started) / done * (total - done))
            print(f"{self._doing}: {done:,} of {total:,}, about {left} remaining", flush=True)
            self._shown = now


def print_summary(summary: "Summary", lake: Path) -> None:
    """And exit, if the run was not clean."""
    print(printing.facts(summary.lines() | {"Lake": str(lake)}))
    for problem in summary.problems():
        print(printing.printable(problem))
    if summary.problems():
        raise typer.Exit(options.REJECTED_EXIT)
