"""Importing the heavy libraries without the garbage collector's share of the wait."""

import gc
import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def freezing_imports() -> Iterator[None]:
    """The garbage collector is off inside this, and afterwards leaves alone what was made there.

    torch, pandas and Prefect make a million permanent objects. Scanning them at every collection,
    and once more at exit, takes a quarter of a short run's time.
    """
    collecting = gc.isenabled()
    gc.collect()  # So that none of the caller's garbage is frozen.
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        if collecting:
            gc.enable()


def import_and_freeze(*names: str) -> None:
    """It costs nothing once they are imported, so a function may call it each time it runs."""
    if not sys.modules.keys() >= set(names):
        with freezing_imports():
            for name in names:
                importlib.import_module(name)
