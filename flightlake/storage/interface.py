"""What a lake needs of the place that holds it. A folder and a bucket both give this."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar

from flightlake.storage.background import BackgroundWrites
from flightlake.storage.locations import Location

Item = TypeVar("Item")
Result = TypeVar("Result")
# What tells one content of a file from every other. None stands for no file.
Version = str | bytes | None


class Storage(Protocol):
    """Names are relative to `root`. Any failure is an `OSError`."""

    # While these are allowed, `create` and `write` may return before they are done.
    background: BackgroundWrites

    @property
    def root(self) -> Location: ...

    def read(self, name: str) -> bytes | None:
        """None if there is no such file."""

    def read_version(self, name: str) -> tuple[bytes | None, Version]: ...

    def children(self, folder: str) -> list[str]:
        """The last part of the name of each file and folder in it, in order."""

    def files(self, folder: str) -> Iterator[tuple[str, int]]:
        """The name and size of each file at any depth below it."""

    def create(self, name: str, data: Any) -> None:
        """Write a new file durably. Raises `FileExistsError` if there is one."""

    def write(self, name: str, data: bytes) -> None:
        """Replace a file whole. A power cut may undo it."""

    def write_if(self, name: str, data: bytes, version: Version) -> Version:
        """Replace a file durably if it is still at `version`. Returns the new one, or None."""

    def prepare_moves(self, moves: Mapping[str, str]) -> None:
        """Do all that could fail for lack of space."""

    def move(self, moves: Mapping[str, str]) -> None:
        """Give each name its source's content, the last one last, and delete the sources.

        A source that is gone has been moved already. So a repeat, however late, changes nothing.
        """

    def delete(self, names: Collection[str]) -> None:
        """Those that are there."""

    def lock(self, name: str) -> AbstractContextManager[None]:
        """Wait for the lock and hold it. It comes free if its holder is killed."""

    def is_locked(self, name: str) -> bool: ...

    def is_writable(self) -> bool: ...

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Several at once, where waiting for the storage is most of the cost."""
