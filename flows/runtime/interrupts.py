"""Ctrl-C, at the moments when a library would mishandle it."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType


@contextmanager
def on_ctrl_c(action: Callable[[], None]) -> Iterator[None]:
    """The action comes first, and then whatever Ctrl-C did before."""
    outer = signal.getsignal(signal.SIGINT)

    def handle(number: int, frame: FrameType | None) -> None:
        if callable(outer):
            action()
            outer(number, frame)

    with _handled_by(handle):
        yield


@contextmanager
def ctrl_c_deferred() -> Iterator[None]:
    """Ctrl-C waits for the end of this, unless it is pressed twice."""
    presses, outer = list[int](), signal.getsignal(signal.SIGINT)

    def handle(number: int, frame: FrameType | None) -> None:
        presses.append(number)
        if len(presses) > 1 and callable(outer):
            outer(number, frame)

    with _handled_by(handle):
        yield
    if presses:
        signal.raise_signal(signal.SIGINT)


@contextmanager
def ctrl_c_restored() -> Iterator[None]:
    """Whatever error follows Ctrl-C counts as Ctrl-C. pydantic, for one, wraps it in its own."""
    presses = list[bool]()
    try:
        with on_ctrl_c(lambda: presses.append(True)):
            yield
    except Exception:
        if presses:
            raise KeyboardInterrupt from None
        raise


@contextmanager
def _handled_by(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    with ExitStack() as stack:
        with suppress(ValueError):  # Only the main thread is ever interrupted.
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, handler))
        yield
