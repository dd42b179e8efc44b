"""Keeping a function's answer with the object that it is about."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Protocol, TypeVar


class HasCache(Protocol):
    cache: dict[object, Any]


Owner = TypeVar("Owner", bound=HasCache)
Answer = TypeVar("Answer")


def cached(function: Callable[[Owner], Answer]) -> Callable[[Owner], Answer]:
    """The answer lasts until its argument's `cache` is cleared. No caller may change it."""

    @wraps(function)
    def remembered(owner: Owner) -> Answer:
        if function not in owner.cache:
            owner.cache[function] = function(owner)
        answer: Answer = owner.cache[function]
        return answer

    return remembered
