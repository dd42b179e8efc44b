"""Reading a format whose columns have fixed names, with what the profile maps, keeps or ignores."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from flightlake import limits
from flightlake.formats import delimited, samples
from flightlake.formats.columns import Headings, Pick, name_and_unit, plain
from flightlake.formats.samples import Samples
from flightlake.formats.source import Source
from flightlake.profile.decoding import DecodingSettings

# For each channel, the format's names for its column. One that states no unit is in the channel's.
Columns = Mapping[str, Sequence[str]]
_HEADER_WITHIN = 20


def header_with(source: Source, *names: str) -> delimited.Header | None:
    """The row that has all of these names, whatever their case, spacing and units."""
    # Every file comes this way, and few are worth splitting into cells.
    if re.split("[ _]", names[0])[0].lower() not in "".join(source.head[:_HEADER_WITHIN]).lower():
        return None
    wanted = set(map(plain, names))

    def fits(row: list[str]) -> bool:
        return wanted <= {plain(each) for cell in row for each in (cell, name_and_unit(cell)[0])}

    return delimited.find_header(source, fits, _HEADER_WITHIN)


def read_rows(source: Source, header: delimited.Header, known: Columns) -> Samples:
    """The samples in the delimited rows below a header."""
    headings, profile = Headings(header.names), source.profile
    picks, kept = _picks(headings, profile, known, renamed=True), headings.kept(profile)
    return samples.read_delimited(source, header, header.line + 1, headings, picks, kept)


@dataclass(frozen=True)
class KnownTable:
    """A delimited format that is told by some names in its header row."""

    header_names: tuple[str, ...]
    columns: Columns

    def recognises(self, source: Source) -> bool:
        return header_with(source, *self.header_names) is not None

    def read(self, source: Source) -> Samples:
        header = header_with(source, *self.header_names)
        assert header, "the format is read only where it was recognised"
        return read_rows(source, header, self.columns)


def read_arrays(source: Source, arrays: Mapping[str, pa.Array], known: Columns) -> Samples:
    """The samples of a format that is no table, from one array of equal length for each field."""
    limits.check_columns(len(arrays))
    headings, profile = Headings(list(arrays)), source.profile.model_copy(update={"decimal": "."})
    picks, kept = _picks(headings, profile, known, renamed=False), headings.kept(profile)
    return Samples(headings, picks, kept, dict(enumerate(arrays.values())), profile, Counter())


def _picks(
    headings: Headings, profile: DecodingSettings, known: Columns, renamed: bool
) -> dict[str, Pick]:
    """The format's own names, then the words of columns that may be `renamed`, then the profile."""
    found = headings.named(known, profile.ignore)
    described = headings.by_words(profile, found, known) if renamed else {}
    return found | described | headings.mapped(profile, found)
