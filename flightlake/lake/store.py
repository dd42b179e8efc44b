"""A lake's layout, and the protocol by which its files change: staging, then one atomic commit.

A commit is recorded by a conditional write of `_commit.json`, which lists the files to move and to
delete. Whoever takes the lock next finishes a commit that was recorded. Paths are relative strings.
"""

import json
import re
import uuid
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from flightlake.errors import FlightlakeError, RunError, UsageError
from flightlake.lake import format1
from flightlake.lake.damage import DamagedFileError, parsing
from flightlake.lake.dates import UNDATED_MONTH
from flightlake.lake.schema import FORMAT_VERSION, TABLES
from flightlake.storage.folder_storage import FolderStorage
from flightlake.storage.interface import Storage, Version
from flightlake.storage.locations import LAKE_MARKER, absolute
from flightlake.storage.s3 import Url

_JOURNAL = "_commit.json"
_STAGING = "_staging"
# A staging folder holds this file, so that it is there before its first table and after its last.
_KEEP = "keep"


def table_file(table: str, month: str = UNDATED_MONTH, flight_id: str = "part") -> str:
    if TABLES[table].layout == "whole":
        return f"{table}/part.parquet"
    return f"{table}/month={month}/{flight_id}.parquet"


def marker(**more: int) -> bytes:
    return json.dumps({"format_version": FORMAT_VERSION, **more}).encode()


def _storage_at(lake: str | Path) -> Storage:
    # `Path` takes one of a URL's two slashes out.
    url = re.match(r"(s3a?|gs|gcs|az|abfss?|hdfs|https?|s?ftp|file):(/|$)", str(lake), re.I)
    if not url:
        return FolderStorage(Path(lake).resolve())
    if url[1].lower() != "s3":
        raise UsageError(f"a lake cannot be at a {url[1]}:// address; give a folder or s3://")
    from flightlake.storage.bucket_storage import BucketStorage

    return BucketStorage(Url(re.sub("(?<!:)/+", "/", absolute(lake))))


class Store:
    def __init__(self, lake: str | Path) -> None:
        self.storage, self._given = _storage_at(lake), lake
        self.root, self.read = self.storage.root, self.storage.read
        # That of the journal, as the holder of the lock last saw it.
        self._version: Version = None

    def read_table_file(self, table: str, month: str, flight_id: str = "part") -> bytes | None:
        """Also in a format 1 lake, which queries and dry runs do not upgrade."""
        data = self.read(table_file(table, month, flight_id))
        if data is None and month == UNDATED_MONTH:
            return self.read(table_file(table, format1.UNDATED_MONTH, flight_id))
        return data

    def exists(self) -> bool:
        """Whether there is a lake here. One of a newer format is refused."""
        return self._format() is not None

    def is_outdated(self) -> bool:
        """Whether the lake is of an older format, wholly or in part."""
        return self._format() not in (None, FORMAT_VERSION)

    def _format(self) -> int | None:
        with self._failing_to("read"):
            if (text := self.read(LAKE_MARKER)) is None:
                return None
        try:
            stated = json.loads(text)
            version = int(stated["format_version"])
        except (ValueError, KeyError, TypeError):
            raise DamagedFileError(self, LAKE_MARKER) from None
        if version > FORMAT_VERSION:
            raise FlightlakeError(
                f"the lake {self.root} has format {version}, and this flightlake reads up to "
                f"{FORMAT_VERSION}; upgrade flightlake"
            )
        return stated.get("upgrading_from", version)

    def require(self) -> None:
        if self.exists():
            return
        self.recover()  # The commit that makes a lake may have been interrupted.
        if not self.exists():
            raise UsageError(f"there is no lake at {self._given}; `flightlake process` makes one")

    def create(self, empty_tables: Iterable[tuple[str, Any]]) -> None:
        """Make the lake unless it is there, from each table's name and zero-row file."""
        if isinstance(self.root, Path) and self.root.is_file():
            raise UsageError(f"the lake {self.root} is a file, not a folder")
        if self.exists():
            return
        with self._failing_to("write to"):
            there = set(self.storage.children(""))
        if (taken := there & TABLES.keys()) and _STAGING not in there:  # Else it is being made.
            raise UsageError(f"{self.root} is not a lake, and already holds '{min(taken)}'")
        with self.locked(), self.staging() as folder:
            if not self.exists():
                files = {table_file(name): data for name, data in empty_tables}
                self.publish(self.stage_all(folder, (files | {LAKE_MARKER: marker()}).items()))

    def months(self, table: str) -> list[str]:
        return [name.rpartition("=")[2] for name in self.names(table, "month=*")]

    def names(self, folder: str, pattern: str) -> list[str]:
        return [f"{folder}/{n}" for n in self.storage.children(folder) if fnmatchcase(n, pattern)]

    def has_table(self, table: str) -> bool:
        """An interrupted commit may have made the table's folders and none of its files."""
        return any(name.endswith(".parquet") for name, _ in self.storage.files(table))

    def is_writable(self) -> bool:
        return self.storage.is_writable()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the lake alone, with any interrupted commit finished."""
        with self._holding("_lock"):
            with self._failing_to("write to"):
                while _is_unfinished(commit := self._read_journal()) and not self._finish(commit):
                    pass
            yield

    def locked_for(self, purpose: str) -> AbstractContextManager[None]:
        """Keep other runs from the same work, and from no other. Take it before `locked`."""
        return self._holding(f"_{purpose}.lock")

    def locked_if_writable(self) -> AbstractContextManager[None]:
        return self.locked() if self.is_writable() else nullcontext()

    def recover(self) -> bytes | None:
        """For readers: wait for a commit in progress, or finish one that was interrupted.

        Returns `generation` afterwards.
        """
        if (generation := self.generation()) is not None:
            return generation
        with self.locked_if_writable():
            return self.generation()

    def generation(self) -> bytes | None:
        """Differs between two calls if a commit came between them. During one it is None."""
        journal = self.read(_JOURNAL)
        return None if _is_unfinished(self._parsed(journal)) else journal or b"{}"

    @contextmanager
    def staging(self) -> Iterator[str]:
        """A folder outside the tables for one writer's files, gone when the writer is.

        Enter it under the lock, or a sweep could come before its own lock is taken.
        """
        folder = f"{_STAGING}/{uuid.uuid4().hex}"
        with self._holding(f"{folder}.lock"):
            try:
                self.put(f"{folder}/{_KEEP}", b"")
                yield folder
            finally:
                with suppress(OSError):  # The next writer sweeps it up.
                    self.make_room(folder)
                    self.storage.delete([f"{folder}.lock"])

    def make_room(self, folder: str) -> None:
        """Delete what a writer has staged, unless a recorded commit still needs it."""
        if (names := self._files_in(folder)) and folder.encode() not in (
            self.read(_JOURNAL) or b""
        ):
            self.storage.delete(names)

    def sweep(self) -> None:
        """Delete what killed writers staged. Call it under the lock.

        It is a commit, so that a writer that was only frozen cannot go on to commit those files.
        """
        folders = {name.removesuffix(".lock") for name in self.names(_STAGING, "*")}
        dead = [each for each in folders if not self.in_use(each)]
        names = {n for each in dead for n in (*self._files_in(each), f"{each}/{_KEEP}")}
        if dead:
            self.publish({}, names | {f"{each}.lock" for each in dead})

    def in_use(self, folder: str) -> bool:
        """Whether the writer of a staging folder is alive, as far as this user can tell."""
        return self.storage.is_locked(f"{folder}.lock")

    def stage(self, folder: str, data: Any) -> str:
        """Write bytes durably, under a name that no Parquet reader takes."""
        name = f"{folder}/{uuid.uuid4().hex}.staged"
        with self._failing_to("write to"):
            self.storage.create(name, data)
        return name

    def stage_all(self, folder: str, files: Iterable[tuple[str, Any]]) -> dict[str, str]:
        """From each name and its bytes, the name and its staged file."""
        return dict(self.storage.map(lambda file: (file[0], self.stage(folder, file[1])), files))

    @contextmanager
    def writing_in_background(self) -> Iterator[None]:
        """So that a worker goes on to its next flight while the last is still being written."""
        with ExitStack() as stack:
            stack.enter_context(self.storage.background.allowed())
            yield
            with self._failing_to("write to"):
                stack.close()

    def put(self, name: str, data: bytes) -> None:
        """Replace one file that belongs to no table and to no other writer."""
        with self._failing_to("write to"):
            self.storage.write(name, data)

    def claim(self, name: str) -> bool:
        """Make a file in a staging folder, unless it has been claimed before."""
        with self._failing_to("write to"), suppress(FileExistsError):
            self.storage.create(name, json.dumps({"id": uuid.uuid4().hex}).encode())
            return True
        return False

    def delete(self, names: Collection[str]) -> None:
        with self._failing_to("write to"):
            self.storage.delete(names)

    def publish(self, moves: Mapping[str, str], deletes: Iterable[str] = ()) -> None:
        """Put staged files in place and delete others, all or none. Call it under the lock.

        Other readers see the last of the moves only after all the rest.
        """
        commit = {"id": uuid.uuid4().hex, "moves": moves, "deletes": sorted(deletes)}
        with self._failing_to("write to"):
            folders = {name.rpartition("/")[0] for name in moves.values()}
            is_staged = {name for each in folders for name in self._files_in(each)}.issuperset
            if is_staged(moves.values()):
                self.storage.prepare_moves(moves)
                if self._write_journal(commit):  # The commit happens here.
                    self._finish(commit)
                    return
        raise RunError(
            f"this run stalled for so long that another took over the lake {self.root}; "
            "nothing is lost, so run it again"
        )

    def _finish(self, commit: Mapping[str, Any]) -> bool:
        """False if another run, which took this one for dead, has finished it instead."""
        self.storage.move(commit["moves"])
        # Unlike a move, a late delete could undo a later commit.
        if commit["deletes"] and self.storage.read_version(_JOURNAL)[1] == self._version:
            self.storage.delete(commit["deletes"])
        return self._write_journal({"id": uuid.uuid4().hex})

    def _read_journal(self) -> dict[str, Any]:
        journal, self._version = self.storage.read_version(_JOURNAL)
        return self._parsed(journal)

    def _parsed(self, journal: bytes | None) -> dict[str, Any]:
        with parsing(self, _JOURNAL):
            return {} if journal is None else json.loads(journal)

    def _write_journal(self, content: Mapping[str, Any]) -> bool:
        """Only if no other run has written it since this one read it."""
        version = self.storage.write_if(_JOURNAL, json.dumps(content).encode(), self._version)
        self._version = version or self._version
        return version is not None

    def _files_in(self, folder: str) -> list[str]:
        return self.names(folder, "*")

    @contextmanager
    def _holding(self, lock: str) -> Iterator[None]:
        with ExitStack() as stack:
            with self._failing_to("write to"):
                stack.enter_context(self.storage.lock(lock))
            yield

    @contextmanager
    def _failing_to(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise RunError(f"cannot {verb} the lake {self.root}: {error.strerror}") from None


def _is_unfinished(journal: Mapping[str, Any]) -> bool:
    return "moves" in journal
