"""A lake's storage in S3. `interface.py` says what each method promises."""

import errno
import time
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from typing import Any

from flightlake.errors import RunError
from flightlake.storage import leases, s3
from flightlake.storage.background import BackgroundWrites
from flightlake.storage.interface import Item, Result, Version
from flightlake.storage.s3 import Url, address, requesting

_DELETES_A_REQUEST = 1000
# The roots at which this process has seen conditional writes work.
_CHECKED: set[Url] = set()


class BucketStorage:
    def __init__(self, root: Url) -> None:
        self.root, self.background = root, BackgroundWrites()

    def read(self, name: str) -> bytes | None:
        return self.read_version(name)[0]

    def read_version(self, name: str) -> tuple[bytes | None, Version]:
        try:
            data, answer = s3.get(self.root / name)
        except FileNotFoundError:
            return None, None
        return data, answer["ETag"]

    def children(self, folder: str) -> list[str]:
        return sorted(set(s3.children(self.root / folder if folder else self.root)))

    def files(self, folder: str) -> Iterator[tuple[str, int]]:
        for url, size_bytes, _ in s3.objects(self.root / folder):
            yield url.removeprefix(f"{self.root}/"), size_bytes

    def create(self, name: str, data: Any) -> None:
        def write() -> None:
            if self.write_if(name, bytes(data), None) is None:
                raise FileExistsError(errno.EEXIST, "it is there already", self.root / name)

        self.background.run(name, write)

    def write(self, name: str, data: bytes) -> None:
        self.background.run(name, lambda: self._put(name, data))

    def write_if(self, name: str, data: bytes, version: Version) -> Version:
        """No two writers may send the same `data`, since that is how each knows its own."""
        condition = {"IfNoneMatch": "*"} if version is None else {"IfMatch": version}
        while True:
            try:
                return self._put(name, data, **condition)
            except OSError as error:
                if error.errno == errno.EBUSY:  # S3 asks for another try when two writes meet.
                    time.sleep(0.05)
                    continue
                if error.errno != errno.ESTALE and (error.errno != errno.ENOENT or not version):
                    raise
            # A request whose answer was lost is sent again, and then fails on its own write.
            there, new_version = self.read_version(name)
            return new_version if there == data else None

    def _put(self, name: str, data: bytes, **condition: Version) -> str:
        with requesting(self.root / name) as client:
            return client.put_object(**address(self.root / name), Body=data, **condition)["ETag"]

    def prepare_moves(self, moves: Mapping[str, str]) -> None:
        """A bucket has no folders to make."""

    def move(self, moves: Mapping[str, str]) -> None:
        pairs = list(moves.items())
        for some in (pairs[:-1], pairs[-1:]):
            list(self.map(self._copy, some))
        self.delete(moves.values())

    def _copy(self, move: tuple[str, str]) -> None:
        target, source = (self.root / name for name in move)
        try:
            with requesting(target) as client:
                client.copy_object(**address(target), CopySource=address(source))
        except OSError:
            # Servers report a source that is gone as 400, 403 or 404, so the error cannot tell.
            if s3.is_listed(source):
                raise

    def delete(self, names: Collection[str]) -> None:
        keys = [{"Key": address(self.root / name)["Key"]} for name in names]
        for at in range(0, len(keys), _DELETES_A_REQUEST):
            some = {"Objects": keys[at : at + _DELETES_A_REQUEST], "Quiet": True}
            with requesting(self.root) as client:
                answer = client.delete_objects(Bucket=address(self.root)["Bucket"], Delete=some)
            for failure in answer.get("Errors", ()):
                number = errno.EACCES if failure["Code"] == "AccessDenied" else errno.EIO
                raise OSError(number, f"{failure['Message']} on deleting", failure["Key"])

    def lock(self, name: str) -> AbstractContextManager[None]:
        self._require_conditional_writes()
        return leases.holding(self, name)

    def is_locked(self, name: str) -> bool:
        return leases.look_at(self.root / name).is_held

    def is_writable(self) -> bool:
        try:
            self._require_conditional_writes()
        except PermissionError:
            return False
        return True

    def _require_conditional_writes(self) -> None:
        """A server that ignores the conditions would let two runs overwrite each other's work."""
        if self.root in _CHECKED:
            return
        name = f"_probe/{uuid.uuid4().hex}"
        first = self._put(name, b"first")
        try:
            second = self.write_if(name, b"second", first)
            wrongly = self.write_if(name, b"stale", first) or self.write_if(name, b"new", None)
        except OSError as error:
            if error.errno != errno.ENOTSUP:
                raise
            second = wrongly = None
        finally:
            self.delete([name])
        if wrongly or not second:
            raise RunError(
                f"the server of {self.root} does not honour If-Match and If-None-Match on writes, "
                "without which two runs could damage the lake; upgrade it, or use a folder"
            )
        _CHECKED.add(self.root)

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        with ThreadPoolExecutor(s3.PARALLEL_REQUESTS) as pool:
            yield from pool.map(function, items)
