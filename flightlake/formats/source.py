"""One file's bytes, as every decoder is handed them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from flightlake import limits
from flightlake.errors import RecordingError
from flightlake.profile import Profile

_HEAD_BYTES = 2**19


@dataclass(frozen=True)
class Source:
    name: str
    data: bytes
    profile: Profile

    @classmethod
    def read(cls, path: Path, profile: Profile) -> "Source":
        if path.stat().st_size > limits.FILE_BYTES:
            raise RecordingError(
                f"the file is over the limit of {limits.FILE_BYTES >> 30} GiB; split it by flight"
            )
        return cls(path.name, path.read_bytes(), profile)

    def text(self, size: int | None = None) -> str:
        return self.data[:size].decode(self.profile.encoding, errors="replace")

    @cached_property
    def head(self) -> list[str]:
        """The first lines, with their endings: enough to hold any preamble and header."""
        return self.text(_HEAD_BYTES).splitlines(keepends=True)[:100]
