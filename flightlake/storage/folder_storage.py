"""A lake's storage on a local or shared disk. `interface.py` says what each method promises."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from flightlake.storage.background import BackgroundWrites
from flightlake.storage.interface import Item, Result, Version


class FolderStorage:
    def __init__(self, root: Path) -> None:
        self.root, self.background = root, BackgroundWrites()

    def read(self, name: str) -> bytes | None:
        try:
            return (self.root / name).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def read_version(self, name: str) -> tuple[bytes | None, Version]:
        return (data := self.read(name)), data

    def children(self, folder: str) -> list[str]:
        try:
            return sorted(os.listdir(self.root / folder))  # noqa: PTH208 - Only names are wanted.
        except (FileNotFoundError, NotADirectoryError):
            return []

    def files(self, folder: str) -> Iterator[tuple[str, int]]:
        for name in (f"{folder}/{each}" for each in self.children(folder)):
            with suppress(FileNotFoundError):  # It has just been moved.
                if (path := self.root / name).is_dir():
                    yield from self.files(name)
                else:
                    yield name, path.stat().st_size

    def create(self, name: str, data: Any) -> None:
        self.background.run(name, lambda: self._write(self.root / name, data, "xb", durable=True))

    def write(self, name: str, data: bytes) -> None:
        self._replace(name, data, durable=False)

    def write_if(self, name: str, data: bytes, version: Version) -> Version:
        """Call it under a lock. The kernel's locks never lapse, so nothing can come between."""
        if self.read(name) != version:
            return None
        self._replace(name, data, durable=True)
        _sync((self.root / name).parent)
        return data

    def _replace(self, name: str, data: bytes, durable: bool) -> None:
        self._write(draft := self.root / f"{name}.tmp", data, "wb", durable)
        draft.replace(self.root / name)

    def _write(self, path: Path, data: Any, mode: str, durable: bool) -> None:
        path.parent.mkdir(exist_ok=True)
        with path.open(mode) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())

    def prepare_moves(self, moves: Mapping[str, str]) -> None:
        for folder in self._folders(moves):
            folder.mkdir(parents=True, exist_ok=True)
        for folder in self._folders(moves.values()):
            _sync(folder)

    def move(self, moves: Mapping[str, str]) -> None:
        for name, source in moves.items():
            with suppress(FileNotFoundError):
                (self.root / source).replace(self.root / name)
        for folder in self._folders(moves):
            _sync(folder)

    def delete(self, names: Collection[str]) -> None:
        for name in names:
            (self.root / name).unlink(missing_ok=True)
        # The folders at the top stay, since other runs may be about to write into them.
        for folder in self._folders(name for name in names if name.count("/") > 1):
            with suppress(OSError):  # Unless other files are left in it.
                folder.rmdir()

    def _folders(self, names: Iterable[str]) -> set[Path]:
        return {self.root / folder for folder in {name.rpartition("/")[0] for name in names}}

    @contextmanager
    def lock(self, name: str, timeout_s: float = -1) -> Iterator[None]:
        from filelock import FileLock  # It imports asyncio, which a query should not wait for.

        with FileLock(self.root / name, timeout=timeout_s):
            yield

    def is_locked(self, name: str) -> bool:
        """A lock that this user may not try counts as held."""
        with suppress(OSError):  # A timeout among them.
            if (self.root / name).exists():
                with self.lock(name, timeout_s=0):
                    pass
            return False
        return True

    def is_writable(self) -> bool:
        return os.access(self.root, os.W_OK)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        return map(function, items)


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
