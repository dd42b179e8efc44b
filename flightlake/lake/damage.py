"""Reading a lake's files so that one which is empty or cut short is named, and never misread."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from flightlake.errors import RunError

if TYPE_CHECKING:
    from flightlake.lake.store import Store


class DamagedFileError(RunError):
    def __init__(self, store: "Store", name: str, remedy: str = "restore it") -> None:
        super().__init__(f"{store.root / name} is damaged; {remedy}")


@contextmanager
def parsing(store: "Store", name: str, remedy: str = "restore it") -> Iterator[None]:
    """Read the file before this, since Arrow raises `OSError` for bad bytes as a disk does."""
    try:
        yield
    except (ValueError, OSError):
        raise DamagedFileError(store, name, remedy) from None


def read_json(store: "Store", name: str, absent: Any, remedy: str = "restore it") -> Any:
    """The file's content, or `absent` if there is no such file."""
    if (data := store.read(name)) is None:
        return absent
    with parsing(store, name, remedy):
        return json.loads(data)
