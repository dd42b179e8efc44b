"""Compiling a loop with numba, once, with the result cached across processes.

numba is slow to import, so a module that uses this one is imported only where it is called.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function, **options: Any) -> Function:
    options = OPTIONS | options
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # No folder can be written, so each process compiles.
        return njit(**options)(function)
