"""Importing the heavy libraries without the garbage collector's share of the wait."""

import gc
import importlib
import sys


def import_for_good(*names: str) -> None:
    """torch and pandas make half a million objects that last as long as the process does.

    Walking them again and again, and once more at exit, is a quarter of a short run's time.
    """
    if sys.modules.keys() >= set(names):
        return
    collecting = gc.isenabled()
    gc.collect()  # So that none of the caller's garbage is kept for good.
    gc.disable()
    try:
        for name in names:
            importlib.import_module(name)
        gc.freeze()
    finally:
        if collecting:
            gc.enable()
