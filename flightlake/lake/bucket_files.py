"""A lake in a bucket as a file system for DuckDB, whose own S3 support would be a download."""

import io
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import IO, Any

from fsspec import AbstractFileSystem

from flightlake.lake.store import Store
from flightlake.storage import s3

PREFIX = "flightlake://"
# Up to this size, one request for a whole file costs less than several for its parts.
_SMALL_BYTES = 2**19


class BucketFiles(AbstractFileSystem):  # type: ignore[misc]
    """Read-only, and for one query: it lists each table once."""

    protocol, cachable = PREFIX.removesuffix("://"), False

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store, self._sizes = store, dict[str, dict[str, int]]()
        self._made = datetime.now(UTC)

    def _files_beside(self, name: str) -> dict[str, int]:
        if (table := name.partition("/")[0]) not in self._sizes:
            self._sizes[table] = dict(self._store.storage.files(table))
        return self._sizes[table]

    def glob(self, path: str, **_: Any) -> list[str]:
        pattern = path.removeprefix(PREFIX)
        return [name for name in self._files_beside(pattern) if fnmatchcase(name, pattern)]

    def info(self, path: str, **_: Any) -> dict[str, Any]:
        name = path.removeprefix(PREFIX)
        if name not in self._files_beside(name):
            raise FileNotFoundError(self._store.root / name)
        return {"name": name, "size": self._files_beside(name)[name], "type": "file"}

    def modified(self, path: str) -> datetime:
        return self._made

    def _open(self, path: str, mode: str = "rb", **_: Any) -> IO[bytes]:
        url, size_bytes = s3.Url(self._store.root / path), self.info(path)["size"]
        if size_bytes <= _SMALL_BYTES:
            return io.BytesIO(url.read_bytes())
        return s3.open_in_parts(url, size_bytes)
