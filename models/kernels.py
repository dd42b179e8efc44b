"""How every numba kernel is compiled: once, with the result cached across processes."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    return cast("Callable[[Function], Function]", njit(cache=True, nogil=True, **options))
