"""CSV and Parquet tables whose columns have our channel names, or are mapped by a profile."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from flightlake import units
from flightlake.arrays import Floats
from flightlake.channels import CHANNELS
from flightlake.errors import RecordingError
from flightlake.formats import cells, columns, delimited, times
from flightlake.formats.columns import Pick
from flightlake.formats.source import Source
from flightlake.profile import Profile
from flightlake.recording import Recording, Track

# Larger stamps are taken as seconds since 1970: this is 1985, and 15 years of elapsed time.
_POSIX_FROM_S = 5e8


class UnmappedColumnsError(RecordingError):
    """A table that a profile could explain."""

    def __init__(self, headings: Sequence[str], problem: str) -> None:
        super().__init__(f"{problem}; `flightlake inspect` on the file prints a starter profile")
        self.headings = headings


def _is_parquet(source: Source) -> bool:
    return source.data.startswith(b"PAR1")


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"[+-]?[\d.,]*\d[\d.,]*([eE][+-]?\d+)?", cell[:40]) is not None


def _header(source: Source) -> delimited.Header | None:
    """The row that names channels, or else a row of names above rows of numbers."""
    mapped = {columns.plain(each.column) for each in source.profile.channels.values()}

    def names_channels(names: list[str]) -> bool:
        known = {n for n in names if columns.likely_channel(n) or columns.plain(n) in mapped}
        return len(known) >= 2

    def names_only(names: list[str]) -> bool:
        return sum(map(bool, names)) >= 3 and not any(map(_is_number, names))

    for fits, numbers in ((names_channels, 1), (names_only, 3)):
        if header := delimited.find_header(source, fits):
            rows = [row for _, row in header.rows_below(source)]
            if any(sum(map(_is_number, row)) >= numbers for row in rows):
                return header
            if not rows and fits is names_channels:
                return header
    return None


def recognises(source: Source) -> bool:
    return _is_parquet(source) or _header(source) is not None


def decode(source: Source) -> Recording:
    repairs: Counter[str] = Counter()
    header = None if _is_parquet(source) else _header(source)
    headings, picks, table = _read_csv(source, header, repairs) if header else _read_parquet(source)
    stamps, origin = _clock(picks, table, headings, source.profile)
    return Recording(
        format="csv" if header else "parquet",
        tracks=[Track(stamps, columns.read_channels(picks, table))],
        origin=origin,
        aircraft=_aircraft(table[picks["aircraft"].index]) if "aircraft" in picks else None,
        sources=columns.sources(picks, headings),
        headings=headings,
        repairs=repairs,
    )


Columns = tuple[list[str], dict[str, Pick], dict[int, pa.Array]]


def _read_csv(source: Source, header: delimited.Header, repairs: Counter[str]) -> Columns:
    unit_cells, first_line = [""] * len(header.names), header.line + 1
    for line, row in header.rows_below(source)[:1]:
        if any(map(units.is_unit, row)) and not any(map(_is_number, row)):
            unit_cells, first_line = (row + unit_cells)[: len(unit_cells)], line + 1
    picks = _picks(header.names, unit_cells, source.profile)
    wanted = {pick.index for pick in picks.values()}
    return header.names, picks, delimited.read_columns(source, header, wanted, first_line, repairs)


def _read_parquet(source: Source) -> Columns:
    try:
        file = pq.ParquetFile(pa.BufferReader(source.data))
        headings = file.schema_arrow.names
        picks = _picks(headings, [""] * len(headings), source.profile)
        names = {pick.index: headings[pick.index] for pick in picks.values()}
        table = file.read(list(names.values()), use_threads=False)
    except (pa.ArrowException, OSError):
        raise RecordingError("the Parquet file is cut short or damaged; copy it again") from None
    return headings, picks, {at: table[name].combine_chunks() for at, name in names.items()}


def _picks(headings: list[str], unit_cells: list[str], profile: Profile) -> dict[str, Pick]:
    picks = columns.pick_unaided(headings, unit_cells)
    if profile.channels.keys() & {"time", "time_s"}:
        picks = {name: pick for name, pick in picks.items() if name not in ("time", "time_s")}
    picks |= columns.pick_by_profile(headings, profile, unit_cells)
    if not picks.keys() & CHANNELS.keys():
        raise UnmappedColumnsError(headings, "no column has a channel's name and a known unit")
    return picks


def _clock(
    picks: Mapping[str, Pick], table: Mapping[int, pa.Array], headings: list[str], profile: Profile
) -> tuple[Floats, datetime | None]:
    """Each row's seconds, and their origin. Elapsed seconds are finer, so they lead."""
    elapsed = None
    if "time_s" in picks:
        elapsed = picks["time_s"].values(table[picks["time_s"].index], "time_s")
    stamps, dated = np.array([np.nan]), False
    if "time" in picks:
        dates = table[picks["date"].index] if "date" in picks else None
        stamps, dated = _stamps(table[picks["time"].index], dates, profile)
    if elapsed is not None and np.isfinite(elapsed).any():
        offsets = stamps - elapsed
        if dated and np.isfinite(offsets).any() and np.ptp(offsets[np.isfinite(offsets)]) < 61:
            return times.from_origin(elapsed + np.round(np.nanmax(offsets), 3))
        if not dated:
            stamps, dated = elapsed, bool(np.nanmedian(elapsed) > _POSIX_FROM_S)
    if np.isfinite(stamps).any():
        return times.from_origin(stamps) if dated else (stamps, None)
    if profile.rate_hz:
        filled = np.any([cells.trimmed(each).is_valid() for each in table.values()], axis=0)
        return np.where(filled, np.cumsum(filled) / profile.rate_hz, np.nan), None
    raise UnmappedColumnsError(headings, "no column holds the time, and the profile has no rate_hz")


def _stamps(column: pa.Array, dates: pa.Array | None, profile: Profile) -> tuple[Floats, bool]:
    if pa.types.is_timestamp(column.type) or pa.types.is_duration(column.type):
        per_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[column.type.unit]
        return cells.floats(column.cast(pa.int64())) / per_second, pa.types.is_timestamp(
            column.type
        )
    stamps, dated = times.timestamps(column, dates, profile.date_order)
    if np.isfinite(stamps).any():
        return stamps, dated
    stamps = cells.numbers(column.cast(pa.string()))
    typical = np.nanmedian(stamps) if np.isfinite(stamps).any() else 0.0
    while typical > _POSIX_FROM_S * 1000:  # Milli-, micro- or nanoseconds since 1970.
        stamps, typical = stamps / 1000, typical / 1000
    return stamps, bool(typical > _POSIX_FROM_S)


def _aircraft(column: pa.Array) -> str | None:
    names = pc.unique(cells.trimmed(column).drop_null()).to_pylist()
    if len({name.upper() for name in names}) > 1:
        raise RecordingError(
            f"the table mixes aircraft ({names[0]}, {names[1]}); save one file for each"
        )
    return names[0] if names else None
