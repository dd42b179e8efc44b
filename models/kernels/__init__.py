"""How every numba kernel is compiled: once, with the result cached across processes.

The cache is in `NUMBA_CACHE_DIR`, else beside the code, else in the user's cache folder.

The first run after installing waits for the compiler, so kernels are plain loops with one
signature each. Allocation, array expressions, assignment to slices and calls such as `np.argsort`
can each take longer to compile than the loops do, and belong in the Python around a kernel.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from numba import njit
from numba.extending import is_jitted

from flightlake.numerics.compiled import OPTIONS, Function, compiled


def kernel(**options: Any) -> Callable[[Function], Function]:
    """A function that Python calls."""

    def decorate(function: Function) -> Function:
        # numba compiles a kernel's callees into it, but watches only the kernel's own file for
        # changes. It keys its cache by qualified name, so the callees' digest goes in the name.
        function.__qualname__ += f"_{_callee_digest(function)}"
        return compiled(function, **options)

    return decorate


def subroutine(**options: Any) -> Callable[[Function], Function]:
    """A function that only kernels call, and so needs no cache or Python wrapper of its own.

    It keeps no reference counts, so it cannot allocate or return an array.
    """
    return njit(no_cpython_wrapper=True, _nrt=False, **OPTIONS | options)


def _callee_digest(function: Callable[..., Any]) -> str:
    """A digest of this file, and of the other files whose kernels the function could call."""
    own = {function.__code__.co_filename}
    files = sorted(_kernel_files(function.__globals__, {__file__, *own}) - own)
    return hashlib.sha256(b"".join(Path(each).read_bytes() for each in files)).hexdigest()[:12]


def _kernel_files(namespace: dict[str, Any], found: set[str]) -> set[str]:
    """Add the file of each kernel that a module can reach, by name or as `module.name`."""
    members = list(namespace.values())
    modules = [each for each in members if isinstance(each, ModuleType)]
    for each in filter(is_jitted, members + [v for m in modules for v in vars(m).values()]):
        if (file := each.py_func.__code__.co_filename) not in found:
            found.add(file)
            _kernel_files(each.py_func.__globals__, found)
    return found
