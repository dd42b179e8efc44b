"""Opening a large archive for one of the jobs that share it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from flightlake.formats.archives import decompressed, is_compressed
from flightlake.lake.file_row import FileInfo
from flightlake.storage.locations import open_in_parts
from flightlake.storage.read_errors import raising_read_errors


class _Decompressor(io.RawIOBase):
    """One that outlasts its file, and goes on when it is given the file again."""

    def __init__(self, kind: str | None) -> None:
        self.file: Any = None
        self.position = 0
        self.content = decompressed(kind, io.BufferedReader(self))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self.position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = self.file.seek(offset, whence)
        return self.position

    def readinto(self, buffer: Any) -> int:
        count = self.file.readinto(buffer)
        self.position += count
        return count


# Where this process's last job stopped. Jobs come in the archive's order, so each worker
# decompresses a compressed tar once, however many of its jobs it takes.
_PAUSED: dict[FileInfo, _Decompressor] = {}


@contextmanager
def archive_content(location: str, archive: FileInfo) -> Iterator[IO[bytes]]:
    """The archive, decompressed. From a bucket only the parts that are read are fetched."""
    with raising_read_errors(open_in_parts(location, archive.size_bytes or 0)) as file:
        if not is_compressed(archive.format):
            yield file
            return
        decompressor = _PAUSED.pop(archive, None) or _Decompressor(archive.format)
        decompressor.file = file
        file.seek(decompressor.position)
        yield decompressor.content
    # Not reached after a failed read, which leaves the decompressor in no known state.
    decompressor.file = None
    _PAUSED.clear()
    _PAUSED[archive] = decompressor
