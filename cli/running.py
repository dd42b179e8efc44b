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


class _Terminal(logging.Handler):
    """Shows a run's progress, and with `--verbose` the whole of its log."""

    def __init__(self, show_progress: Callable[[int, int], None], verbose: bool) -> None:
        super().__init__()
        self._show_progress, self._verbose = show_progress, verbose

    def emit(self, record: logging.LogRecord) -> None:
        if progress := getattr(record, "progress", None):
            self._show_progress(*progress)
        elif self._verbose or getattr(record, "always_shown", False):
            lines = self.format(record).split("\n")
            stream = sys.stderr if self._verbose else sys.stdout
            print(*map(printing.printable, lines), sep="\n", file=stream, flush=True)


@contextmanager
def showing(doing: str, verbose: bool) -> Iterator[None]:
    """What a flow is doing, while it runs inside this."""
    logger = logging.getLogger("flightlake")
    level, propagate, handlers = logger.level, logger.propagate, logger.handlers
    with _progress(doing) as show_progress:
        logger.setLevel(logging.DEBUG)
        logger.propagate, logger.handlers = False, [_Terminal(show_progress, verbose)]
        try:
            yield
        finally:
            logger.setLevel(level)
            logger.propagate, logger.handlers = propagate, handlers


@contextmanager
def _progress(doing: str) -> Iterator[Callable[[int, int], None]]:
    """A bar in a terminal, and in a log a line each minute."""
    if not sys.stderr.isatty():
        yield _ProgressLines(doing)
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


class _ProgressLines:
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


def print_summary(summary: "Summary", lake: str | Path) -> None:
    """And exit, if the run was not clean."""
    print(printing.facts(summary.lines() | {"Lake": str(lake)}))
    for line in summary.notes() + summary.problems():
        print(printing.printable(line))
    if summary.problems():
        raise typer.Exit(options.REJECTED_EXIT)
