"""Every file operation on a lake: its layout, its lock, staging, and the atomic step of a commit.

Paths inside the lake are relative strings, so that another kind of storage needs only this module.
"""

import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from flightlake.errors import FlightlakeError, RunError, UsageError
from flightlake.lake.schema import FORMAT_VERSION, TABLES

UNDATED = "undated"
MARKER = "_flightlake.json"
_JOURNAL = "_commit.json"
_STAGING = "_staging"


def table_file(table: str, month: str = UNDATED, flight_id: str = "part") -> str:
    if TABLES[table].layout == "whole":
        return f"{table}/part.parquet"
    return f"{table}/month={month}/{flight_id}.parquet"


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def exists(self) -> bool:
        """Whether there is a lake here. One of a newer format is refused."""
        marker = self.read(MARKER)
        if marker is None:
            return False
        try:
            version = int(json.loads(marker)["format_version"])
        except (ValueError, KeyError, TypeError):
            raise FlightlakeError(f"{self.root / MARKER} is damaged; restore it") from None
        if version > FORMAT_VERSION:
            raise FlightlakeError(
                f"the lake {self.root} has format {version}, and this flightlake reads up to "
                f"{FORMAT_VERSION}; upgrade flightlake"
            )
        return True

    def create(self, empty_tables: Mapping[str, Any]) -> None:
        """Make the lake unless it is there, from each table's zero-row file."""
        if self.root.exists() and not self.root.is_dir():
            raise UsageError(f"the lake {self.root} is a file, not a folder")
        self.exists()
        self.root.mkdir(parents=True, exist_ok=True)
        with self.locked(), self.staging() as folder:
            if self.exists():
                return
            if taken := [name for name in TABLES if (self.root / name).exists()]:
                raise UsageError(f"{self.root} is not a lake, and already holds '{taken[0]}'")
            moves = {
                table_file(name): self.stage(folder, data) for name, data in empty_tables.items()
            }
            marker = json.dumps({"format_version": FORMAT_VERSION}).encode()
            self.publish(folder, moves | {MARKER: self.stage(folder, marker)}, [])

    def read(self, name: str) -> bytes | None:
        try:
            return (self.root / name).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def months(self, table: str) -> list[str]:
        return sorted(each.name[len("month=") :] for each in (self.root / table).glob("month=*"))

    def pattern(self, table: str) -> str:
        """A glob for the table's files, in which the lake's own path stays plain text."""
        root = "".join(f"[{c}]" if c in "[*?" else c for c in str(self.root))
        return f"{root}/{table_file(table, '*', '*')}"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the lake alone, with any interrupted commit finished. A killed holder frees it."""
        with _lock(self.root / "_lock"):
            self._finish()
            yield

    def settle(self) -> None:
        """For readers: wait for a commit in progress, or finish one that was interrupted."""
        if (self.root / _JOURNAL).exists():
            with suppress(PermissionError), self.locked():
                pass

    def generation(self) -> tuple[int, int, bool]:
        """Differs between two calls if a commit moved any file between them."""
        files = (self.root / table_file("files")).stat()  # Every commit replaces it.
        return files.st_ino, files.st_mtime_ns, (self.root / _JOURNAL).exists()

    @contextmanager
    def staging(self) -> Iterator[str]:
        """A folder outside the tables for one writer's files, gone when the writer is."""
        folder = f"{_STAGING}/{uuid.uuid4().hex}"
        (self.root / _STAGING).mkdir(exist_ok=True)
        with _lock(self.root / f"{folder}.lock"):
            (self.root / folder).mkdir()
            try:
                yield folder
            finally:
                # A recorded commit still needs its files, and the next writer will finish it.
                if folder.encode() not in (self.read(_JOURNAL) or b""):
                    self._discard(folder)

    def sweep(self) -> None:
        """Delete what killed writers staged. Call it under the lock."""
        for folder in (self.root / _STAGING).glob("*/"):
            with suppress(TimeoutError), _lock(folder.with_suffix(".lock"), timeout=0):
                self._discard(f"{_STAGING}/{folder.name}")

    def stage(self, folder: str, data: Any) -> str:
        """Write bytes durably, under a name that no Parquet reader takes."""
        name = f"{folder}/{uuid.uuid4().hex}.staged"
        try:
            with (self.root / name).open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise RunError(f"cannot write to the lake {self.root}: {error.strerror}") from None
        return name

    def unstage(self, names: Iterable[str]) -> None:
        for name in names:
            (self.root / name).unlink(missing_ok=True)

    def publish(self, folder: str, moves: Mapping[str, str], deletes: Iterable[str]) -> None:
        """Put staged files in place and delete others, all or none. Call it under the lock."""
        journal = json.dumps({"moves": moves, "deletes": sorted(deletes)}).encode()
        staged = self.stage(folder, journal)
        _sync(self.root / folder)
        (self.root / staged).replace(self.root / _JOURNAL)  # The commit happens here.
        _sync(self.root)
        self._finish()

    def _finish(self) -> None:
        journal = self.read(_JOURNAL)
        if journal is None:
            return
        commit = json.loads(journal)
        for name, staged in commit["moves"].items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):  # Moved before the interruption.
                (self.root / staged).replace(self.root / name)
        self.unstage(commit["deletes"])
        for parent in {(self.root / name).parent for name in commit["moves"]}:
            _sync(parent)
        (self.root / _JOURNAL).unlink()

    def _discard(self, folder: str) -> None:
        shutil.rmtree(self.root / folder, ignore_errors=True)
        (self.root / f"{folder}.lock").unlink(missing_ok=True)


@contextmanager
def _lock(path: Path, timeout: float = -1) -> Iterator[None]:
    from filelock import FileLock  # It imports asyncio, which a query should not wait for.

    with FileLock(path, timeout=timeout):
        yield


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
