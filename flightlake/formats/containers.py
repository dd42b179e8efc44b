"""Archives, at any depth, as the files inside them. One member is unpacked at a time."""

import hashlib
import posixpath
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache, partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from flightlake import limits
from flightlake.errors import FlightlakeError, RecordingError, UsageError
from flightlake.formats import workbook
from flightlake.formats.archives import (
    DAMAGE,
    DAMAGED,
    Member,
    beside,
    blocks_of,
    decompressed,
    kind_of,
    listing,
    settings_files,
)
from flightlake.formats.source import Source
from flightlake.profile import PROFILE_NAME, Overrides, Profile, parse_profile

_IN_MEMORY_BYTES = 2**26


@dataclass(frozen=True)
class ProfiledSource(Source):
    """A source with its whole profile. A decoder sees only the decoding settings."""

    profile: Profile


@dataclass(frozen=True)
class Entry:
    """A file, an archive or a member: what gets a row in `files`."""

    path: str
    size_bytes: int | None = None
    modified_time: datetime | None = None
    hash: str | None = None
    # Its content, which can be read until the next entry is asked for.
    source: ProfiledSource | None = None
    # The kind of archive or workbook, if it is one.
    container: str | None = None
    error: FlightlakeError | None = None


class _LimitError(RecordingError):
    """A limit was passed. This rejects the outermost archive, whichever member passed it."""


def entries(source: ProfiledSource, overrides: Overrides) -> Iterator[Entry]:
    """The file itself, after every member if it is an archive."""
    entry = Entry(source.name, source.size)
    try:
        most = limits.EXPANDED_BYTES if kind_of(source) else limits.FILE_BYTES
        limits.check_size("the file", source.size, most)
        entry = replace(entry, hash=_digest(source))
        yield from _Unpacker(overrides).visit(entry, source, 0)
    except RecordingError as error:
        yield replace(entry, container=kind_of(source), error=error)


def index(source: ProfiledSource, overrides: Overrides) -> tuple[str | None, list[Member], bool]:
    """An archive's kind and members, and whether it is damaged. Other files have no members."""
    if (kind := kind_of(source)) and not workbook.recognises(source):
        with suppress(RecordingError):
            limits.check_size("the file", source.size, limits.EXPANDED_BYTES)
            content = decompressed(kind, source.stream())
            return kind, *_Unpacker(overrides).members_of(source, kind, content)
    return None, [], False


def member_entries(
    content: IO[bytes], members: Iterable[Member], overrides: Overrides
) -> Iterator[Entry]:
    """Some of the members that `index` gave, from the `decompressed` archive."""
    return _Unpacker(overrides).visit_members(content, members, 0)


def _digest(source: ProfiledSource) -> str:
    stream: Any = source.stream()
    return hashlib.file_digest(stream, "sha256").hexdigest()


class _Unpacker:
    def __init__(self, overrides: Overrides) -> None:
        self.overrides = overrides
        self.members = self.expanded_bytes = 0

    def visit(self, entry: Entry, source: ProfiledSource, depth: int) -> Iterator[Entry]:
        kind = kind_of(source)
        try:
            if workbook.recognises(source):
                kind, sheets = "sheets", workbook.sheets(source)
                if len(sheets) == 1:
                    yield replace(entry, source=sheets[0])
                    return
                for sheet in sheets:
                    yield Entry(f"{entry.path}/{sheet.sheet}", None, None, _digest(sheet), sheet)
            elif kind is None:
                yield replace(entry, source=source)
                return
            elif depth >= limits.NESTING:
                raise _LimitError(f"archives are nested past the limit of {limits.NESTING} deep")
            else:
                content = decompressed(kind, source.stream())
                members, damaged = self.members_of(source, kind, content)
                yield from self.visit_members(content, members, depth)
                if damaged:
                    raise RecordingError(DAMAGED)
        except _LimitError:
            raise
        except RecordingError as error:
            yield replace(entry, container=kind, error=error)
        else:
            yield replace(entry, container=kind)

    def members_of(
        self, source: ProfiledSource, kind: str, content: IO[bytes]
    ) -> tuple[list[Member], bool]:
        """The members, each with a path of its own, and whether the archive is damaged."""
        members: dict[str, Member] = {}
        damaged, seen = False, Counter[str]()
        try:
            for member in listing(source.name, source.profile, kind, content):
                self._count_against_limits(1, member.size_bytes or 0)
                name = posixpath.normpath("/" + member.path.replace("\\", "/")).strip("/") or "?"
                name = name.encode(errors="backslashreplace").decode()
                seen[name] += 1
                members[name if seen[name] == 1 else f"{name} ({seen[name]})"] = member
        except DAMAGE as error:
            damaged = True  # What was listed before the damage is still read,
            if "CRC" in str(error):  # unless the damage could be anywhere.
                members.clear()
        settings = settings_files(content, members)

        def read(folder: str, name: str) -> bytes:
            if (data := settings.get(beside(folder, name))) is None:
                raise UsageError(f"cannot read {name} in {source.name}")
            return data

        @cache
        def nearest(folder: str) -> Profile:
            while (name := posixpath.join(folder, PROFILE_NAME)) not in members:
                if not folder:
                    return source.profile
                folder = posixpath.dirname(folder)
            return parse_profile(f"{source.name}/{name}", read("", name), partial(read, folder))

        @cache
        def profile_in(folder: str) -> Profile | FlightlakeError:
            try:
                return self.overrides.over(partial(nearest, folder))
            except FlightlakeError as error:
                return error.with_traceback(None)

        return [
            replace(each, path=f"{source.name}/{name}", profile=profile_in(posixpath.dirname(name)))
            for name, each in members.items()
        ], damaged

    def visit_members(
        self, content: IO[bytes], members: Iterable[Member], depth: int
    ) -> Iterator[Entry]:
        for member in members:
            entry = Entry(member.path, member.size_bytes, member.modified_time)
            if isinstance(profile := member.profile, FlightlakeError):
                yield replace(entry, error=profile)
                continue
            with SpooledTemporaryFile(_IN_MEMORY_BYTES) as copy:
                try:
                    self._copy(content, member, copy)
                except _LimitError:
                    raise
                except FlightlakeError as error:
                    yield replace(entry, error=error)
                    continue
                inner = ProfiledSource(entry.path, copy, profile)
                entry = replace(entry, size_bytes=inner.size, hash=_digest(inner))
                yield from self.visit(entry, inner, depth + 1)

    def _copy(self, content: IO[bytes], member: Member, copy: IO[bytes]) -> None:
        """Copy the whole member, so that its checksum is verified before any of it is used."""
        limits.check_size("the file", member.size_bytes or 0, limits.FILE_BYTES)
        for block in blocks_of(content, member):
            self._count_against_limits(0, len(block) if member.size_bytes is None else 0)
            limits.check_size("the file", copy.tell() + len(block), limits.FILE_BYTES)
            copy.write(block)

    def _count_against_limits(self, members: int, size_bytes: int) -> None:
        self.members += members
        self.expanded_bytes += size_bytes
        if self.members > limits.MEMBERS:
            raise _LimitError(f"the archive is over the limit of {limits.MEMBERS:,} files")
        if self.expanded_bytes > limits.EXPANDED_BYTES:
            raise _LimitError(
                f"unpacked, the archive is over the limit of {limits.EXPANDED_BYTES >> 30} GiB"
            )
