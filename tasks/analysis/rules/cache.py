"""Keeping the arrays that rules share, in bounded memory."""

from collections import deque
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

# Only a flight of hours at a high rate fills this.
_MOST_BYTES = 40 * 2**20


class Cache(dict[Key, Value]):
    def __init__(self) -> None:
        self._sizes, self._total = deque[tuple[Key, int]](), 0

    def keep(self, key: Key, value: Value) -> Value:
        """The oldest values make room for it."""
        if size := getattr(value, "nbytes", 0):
            self._total += size
            while self._total > _MOST_BYTES and self._sizes:
                oldest, freed = self._sizes.popleft()
                self._total -= freed
                del self[oldest]
            self._sizes.append((key, size))
        self[key] = value
        return value
