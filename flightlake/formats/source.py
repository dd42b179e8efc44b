"""One file or archive member, as every decoder is handed it."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import IO

from flightlake import limits
from flightlake.profile.decoding import DecodingSettings

_START_BYTES = 2**21
_HEAD_LINES = 100
_CELL_LINES = 4
_MARKUP = re.compile(rb'\s*(?:(?P<JSON>\{\s*["}]|\[\s*(?:[\[{"]|-?[\d.]+\s*,))|(?P<XML><\?xml))')


@dataclass(frozen=True)
class Source:
    name: str
    content: bytes | IO[bytes]
    profile: DecodingSettings
    # The name of the workbook sheet that the content is the text of.
    sheet: str | None = None

    @classmethod
    def read(cls, path: Path, profile: DecodingSettings) -> "Source":
        """A file that is not an archive, held in memory."""
        limits.check_size("the file", path.stat().st_size, limits.TABLE_BYTES)
        return cls(path.name, path.read_bytes(), profile)

    def stream(self) -> IO[bytes]:
        """The content from its first byte."""
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        self.content.seek(0)
        return self.content

    @cached_property
    def size(self) -> int:
        return self.stream().seek(0, io.SEEK_END)

    @cached_property
    def start(self) -> bytes:
        """Enough to tell the format by."""
        return self.stream().read(_START_BYTES)

    @cached_property
    def markup(self) -> str | None:
        """JSON or XML, whose commas separate no columns, if the file opens as one of them."""
        found = _MARKUP.match(self.start.removeprefix(codecs.BOM_UTF8)[:1000])
        return found and found.lastgroup

    def data(self, first: int = 0) -> bytes:
        """The content from its byte `first` on."""
        limits.check_size("the file", self.size, limits.TABLE_BYTES)
        stream = self.stream()
        stream.seek(first)
        return stream.read(self.size - first)

    def text(self) -> str:
        return self.data().decode(self.profile.encoding, errors="replace")

    def utf8_below(self, lines: int) -> bytes:
        """The text after its first lines, less the blank memory that may follow its end."""
        above = sum(map(len, self.head[:lines]))
        utf8 = codecs.lookup(self.profile.encoding).name.startswith("utf-8")
        if not (utf8 and self.start[:above].isascii() and (below := self.data(above)).isascii()):
            below = b""  # So that a long file is not held twice.
            stream = self._text_stream(self.data())
            stream.read(above)
            below = b"".join(map(str.encode, iter(partial(stream.read, 2**16), "")))
        return below.rstrip(b"\0\x1a")

    def _text_stream(self, data: bytes) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(data), self.profile.encoding, "replace", newline="")

    @cached_property
    def head(self) -> list[str]:
        """The first rows, with their endings: enough to hold any preamble and header."""
        with suppress(UnicodeError):  # UTF-16 without its byte-order mark, so not this encoding.
            return list(islice(whole_rows(self._text_stream(self.start)), _HEAD_LINES))
        return ["\ufffd"]


def whole_rows(lines: Iterable[str]) -> Iterator[str]:
    """Lines joined where a quoted cell holds a line break, and left apart after a stray quote."""
    held: list[str] = []
    for line in lines:
        odd = line.count('"') % 2
        if held and odd:
            yield "".join([*held, line])
            held = []
        elif held or odd:
            held.append(line)
            if len(held) > _CELL_LINES:
                yield from held
                held = []
        else:
            yield line
    yield from held


def dates_named(text: str) -> list[date]:
    """Dates in names such as log_210623_141351 and B-1234_20210623141351."""
    found = []
    pattern = r"_(\d\d)(\d\d)(\d\d)_|(?<!\d)20(\d\d)-?(\d\d)-?(\d\d)(?:\d{4}|\d{6})?(?!\d)"
    for fields in re.findall(pattern, text):
        year, month, day = map(int, filter(None, fields))
        with suppress(ValueError):
            found.append(date(2000 + year, month, day))
    return found
