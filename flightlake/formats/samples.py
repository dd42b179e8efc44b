"""A table's picked columns as samples: repeated columns, text discretes, unstated units."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flightlake.channels import CHANNELS, CORE
from flightlake.errors import RecordingError
from flightlake.formats import cells, delimited
from flightlake.formats.columns import Headings, Pick
from flightlake.formats.confirmation import shows_its_unit
from flightlake.formats.recording import Guess, Recording, Track
from flightlake.formats.source import Source
from flightlake.numerics.arrays import Floats, Mask, wrap
from flightlake.profile.decoding import DecodingSettings

# Channels that one recorder writes in one unit.
_SAME_UNIT = (
    {"pitch_deg", "roll_deg", "heading_deg", "angle_of_attack_deg", "flight_path_deg"},
    {"true_heading_deg", "magnetic_heading_deg", "track_deg", "wind_direction_deg"},
    {"latitude_deg", "longitude_deg"},
    {"normal_g", "lateral_g", "longitudinal_g"},
)


def wanted(picks: Mapping[str, Pick], kept: Mapping[str, Pick]) -> dict[int, bool]:
    """The columns to read, and whether each is a measurement, which should hold only numbers."""
    found = {index: False for pick in kept.values() for index in pick.indexes}
    numeric: dict[int, bool] = {}
    for name, pick in picks.items():
        # A column that is a discrete or the clock as well may hold words.
        measured = name in CHANNELS and bool(CHANNELS[name].unit)
        numeric |= {index: measured and numeric.get(index, True) for index in pick.indexes}
    return found | numeric


@dataclass
class Samples:
    headings: Headings
    picks: dict[str, Pick]
    kept: dict[str, Pick]
    # The cells of every picked column, by position.
    table: dict[int, pa.Array]
    profile: DecodingSettings
    repairs: Counter[str]
    # The numbers that the file itself gives to a column's words.
    words: Mapping[int, Mapping[str, float]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    guesses: dict[str, Guess] = field(default_factory=dict)
    assumed_rate_hz: float | None = None

    def column(self, name: str) -> pa.Array | None:
        return self.table[self.picks[name].index] if name in self.picks else None

    def numbers(self, name: str) -> Floats:
        """A picked column that has one number a row, in its channel's unit."""
        pick = self.picks[name]
        return (
            cells.numbers(self.table[pick.index], self.decimal) * (pick.factor or 1) + pick.offset
        )

    @cached_property
    def decimal(self) -> str:
        return self.profile.decimal or cells.decimal_mark(self.table.values())

    @cached_property
    def filled(self) -> Mask:
        """The rows that hold anything."""
        columns = (cells.trimmed(c) if cells.is_text(c) else c for c in self.table.values())
        return np.any([each.is_valid() for each in columns], axis=0)

    def channels(self) -> dict[str, Floats]:
        """The picked channels that hold any value."""
        found = {}
        for name, pick in self.picks.items():
            if name not in CHANNELS:
                continue
            try:
                read = [self._channel(name, index) for index in pick.indexes]
            except RecordingError as error:
                if (name in CORE and not pick.guessed) or name in self.profile.channels:
                    raise
                if pick.sure:
                    self.warnings.append(f"{name} was not read: {error}.")
                continue
            if pick.parts:
                found[name] = combined(name, read)
            else:
                found[name] = read[0] if _separate_sensors(read) else np.column_stack(read)
        found = {name: values for name, values in found.items() if not np.isnan(values).all()}
        unknown = {name for name in found if self.picks[name].factor is None}
        unknown -= self._shown_by_values(found, unknown)
        guessed = {name for name in found if self.picks[name].guessed}
        checked = guessed | {name for name in unknown if self.picks[name].in_profile}
        for name in filter(checked.__contains__, found):
            self.guesses[name] = self.headings.guess(self.picks[name], name, name not in unknown)
        # Where nothing was known by its very name, these two are too much to go without.
        needed = {"altitude_ft", "airspeed_kt"} if guessed >= found.keys() & CORE else set()
        if unknown := unknown - checked | {n for n in unknown & needed if self.picks[n].sure}:
            raise self.headings.unknown_units({n: p for n, p in self.picks.items() if n in unknown})
        for name, values in found.items():
            values *= self.picks[name].factor or 1
            values += self.picks[name].offset
        return found

    def recording(self, format: str, stamps: Floats, channels: dict[str, Floats]) -> Recording:
        kept: dict[str, Floats] = {}
        texts, words = {}, {}
        for name, pick in self.kept.items():
            read = [self._discrete(index) for index in pick.indexes]
            values = [each for each, _ in read]
            if any(len(unparsed) > np.isfinite(each).sum() / 100 for each, unparsed in read):
                values, texts[name] = _as_texts([self.table[index] for index in pick.indexes])
            elif spelled := cells.words_by_number(self.table[pick.index], values[0], self.decimal):
                words[name] = spelled
            if _separate_sensors(values):
                kept |= {f"{name} ({n})" if n > 1 else name: v for n, v in enumerate(values, 1)}
            else:
                kept[name] = np.column_stack(values)
        texts |= {n: texts[n[:-4]] for n in kept.keys() - self.kept.keys() if n[:-4] in texts}
        return Recording(
            format=format,
            tracks=[Track(stamps, channels, kept)],
            sources=self.headings.sources(self.picks),
            guesses=self.guesses,
            assumed_rate_hz=self.assumed_rate_hz,
            headings=[self.headings.label(index) for index in range(len(self.headings.names))],
            texts=texts,
            words=words,
            repairs=self.repairs,
            warnings=tuple(self.warnings),
        )

    def _shown_by_values(self, found: dict[str, Floats], unknown: set[str]) -> set[str]:
        """Those whose unit shows in their values, or in a column of their kind headed alike."""
        stated = {name: self.headings.unit(self.picks[name].index) for name in found}
        # A column still tells after the profile has given it its unit.
        telling = unknown | {name for name in found if self.picks[name].in_profile}
        shown = {name for name in telling if shows_its_unit(name, found[name], stated[name])}
        return {
            name
            for family in _SAME_UNIT
            for name in family & unknown
            if stated[name] in (stated[each] for each in family & shown)
        }

    def _channel(self, name: str, index: int) -> Floats:
        column, label = self.table[index], self.headings.label(index)
        if not CHANNELS[name].unit:
            values, unparsed = self._discrete(index)
            if len(unparsed) > max(3, np.isfinite(values).sum() / 100):
                raise cells.unknown_words(label, pc.unique(unparsed).to_pylist())
            return values
        values = cells.numbers(column, self.decimal)
        # A word such as FAIL is a missing sample; many misspelt numbers are a misread column.
        unparsed = cells.unparsed_cells(column, values)
        if len(unparsed) == 0:
            return values
        unparsed = unparsed.filter(pc.match_substring_regex(unparsed, r"\d"))
        if len(unparsed) > max(3, np.isfinite(values).sum() / 100):
            raise RecordingError(
                f"{label} holds '{unparsed[0].as_py()[:40]}', which is not a plain number; "
                "save the column as numbers, with its unit in the header"
            )
        self.repairs["unreadable_cells"] += len(unparsed)
        return values

    def _discrete(self, index: int) -> tuple[Floats, pa.Array]:
        """A column that may hold words, and its cells that have no number."""
        column = self.table[index]
        values = cells.numbers(column, self.decimal)
        if len(cells.unparsed_cells(column, values)):
            values = cells.words_to_numbers(
                column, values, {**self.words.get(index, {}), **self.profile.words}
            )
            values[~self.filled] = np.nan
        return values, cells.unparsed_cells(column, values)


def read_delimited(
    source: Source,
    header: delimited.Header,
    first_line: int,
    headings: Headings,
    picks: dict[str, Pick],
    kept: dict[str, Pick],
) -> Samples:
    """The picked and kept columns of a delimited text, from `first_line` on."""
    repairs: Counter[str] = Counter()
    table = delimited.read_columns(source, header, wanted(picks, kept), first_line, repairs)
    return Samples(headings, picks, kept, table, source.profile, repairs)


def combined(name: str, parts: list[Floats]) -> Floats:
    """The hottest cylinder that reads, or the sum of the tanks that are fitted."""
    fitted = [each for each in parts if not np.isnan(each).all()] or parts
    return reduce(np.fmax if CHANNELS[name].combine == "max" else np.add, fitted)


def without_unfitted(found: dict[str, Floats], optional: Collection[str]) -> dict[str, Floats]:
    """Less the `optional` channels that are only zeros, as from a device with no such sensor."""
    return {n: each for n, each in found.items() if n not in optional or np.nan_to_num(each).any()}


def _separate_sensors(columns: list[Floats]) -> bool:
    """Whether columns of one name are sensors side by side, and not samples in turn.

    A later sample has moved half or more of the way to the next row; a second sensor has not.
    """
    if len(columns) not in (2, 3):
        return len(columns) == 1
    onward, within = wrap(np.diff(columns[0])), wrap(columns[-1] - columns[0])[:-1]
    known = np.isfinite(onward + within)
    if known.sum() < 2:
        return False
    spread = np.cov(onward[known], within[known])
    return bool(spread[0, 1] < 0.2 * spread[0, 0])


def _as_texts(columns: list[pa.Array]) -> tuple[list[Floats], list[str]]:
    encoded = pa.concat_arrays([cells.trimmed(each) for each in columns]).dictionary_encode()
    return np.split(cells.floats(encoded.indices), len(columns)), encoded.dictionary.to_pylist()
