"""Which column or parameter holds which channel, and in what unit."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import lru_cache

from flightlake.channels import CHANNELS, CLOCK_ALIASES, CORE
from flightlake.errors import RecordingError
from flightlake.formats.column_words import matches, names_a_part, words
from flightlake.formats.recording import Guess
from flightlake.numerics import units
from flightlake.profile.decoding import MAPPABLE, DecodingSettings

_BRACKETED = re.compile(r"(.*?)\s*[(\[\uff08]([^()\[\]]*)[)\]\uff09]")
_SUFFIXED = re.compile(r"(.+?)[\s_,]+([^\s_,]+)")
# An ILS receiver records a difference in depth of modulation.
FULL_SCALE_DDM = {"localizer_fsd": 0.155, "glideslope_fsd": 0.175}
# Quantities that are recorded in no other unit, so a column need not state it.
_ONLY_UNITS = ("rpm", "%", "V")
_PARTS = "123456789LR"


@lru_cache(maxsize=2**16)
def plain(name: str) -> str:
    """A column name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


ALIASES = {
    name: list(filter(None, aliases.split(", ")))
    for name, aliases in (CLOCK_ALIASES | {n: c.aliases for n, c in CHANNELS.items()}).items()
}


@lru_cache(maxsize=2**16)
def name_and_unit(heading: str) -> tuple[str, str]:
    """'Alt (m)' and 'alt_m' as ('Alt', 'm')."""
    if found := _BRACKETED.fullmatch(heading[:200]):
        return found[1], found[2]
    found = _SUFFIXED.fullmatch(heading[:200])
    return (found[1], found[2]) if found and units.is_unit(found[2]) else (heading, "")


def _factor(unit: str, name: str) -> float | None:
    if plain(unit) == "ddm" and name in FULL_SCALE_DDM:
        return 1 / FULL_SCALE_DDM[name]
    return units.factor(unit, MAPPABLE.get(name, ""))


@dataclass(frozen=True)
class Pick:
    """A column, or several under one name, and the arithmetic that turns it into its channel."""

    indexes: tuple[int, ...]
    # None where the name is known and the unit is not.
    factor: float | None = 1.0
    offset: float = 0.0
    # The columns are cylinders or tanks, to be made one by the channel's `combine`.
    parts: bool = False
    # It was matched by its words, so it never rejects a file, and physics has to confirm it.
    guessed: bool = False
    # Every word of its name is accounted for.
    sure: bool = True
    # The profile names it, so it is never left unused.
    in_profile: bool = False

    @property
    def index(self) -> int:
        return self.indexes[0]


class UnclearColumnsError(RecordingError):
    """The file's columns cannot be mapped to channels without a profile."""

    def __init__(self, headings: "Headings", problem: str) -> None:
        if any("\ufffd" in text for text in (*headings.names, *headings.unit_cells)):
            problem = (
                "the column names are not all UTF-8; name their encoding in the profile, as in "
                f'encoding = "gbk" or "cp1252". As it is read now, {problem}'
            )
        super().__init__(f"{problem}; `flightlake inspect` on the file prints a starter profile")
        self.headings = headings


class Headings:
    """A file's columns or parameters. Each may go by several names, one from each header row."""

    def __init__(
        self,
        names: Sequence[str],
        unit_cells: Sequence[str] = (),
        other_rows: Iterable[Sequence[str]] = (),
        known: Mapping[str, Sequence[str]] = {},
    ) -> None:
        """`known` gives a format's own names for channels, which need no stated unit."""
        self.names, self._known = list(names), known
        self.unit_cells = [*unit_cells, *[""] * len(names)][: len(names)]
        present = set(names)
        # pandas saves a repeated name as VRTG, VRTG.1, VRTG.2.
        stems = (name.rpartition(".") for name in names)
        first = [a if c.isdigit() and a in present else a + b + c for a, b, c in stems]
        self._rows = [first, *([*row, *[""] * len(names)] for row in other_rows)]
        groups = defaultdict(list)
        for index, key in enumerate(zip(*self._rows, strict=False)):
            groups[tuple(map(str.casefold, key)) if any(key) else index].append(index)
        self._groups = {group[0]: tuple(group) for group in groups.values()}
        self._by_name: defaultdict[str, list[int]] = defaultdict(list)
        for spell in (str, lambda name: name_and_unit(name)[0]):
            for row in self._rows:
                for index in self._groups:
                    self._by_name[plain(spell(row[index]))].append(index)
        self._by_name.pop("", None)

    def label(self, index: int) -> str:
        for row in self._rows:
            if row[index]:
                return row[index]
        return f"column {index + 1}"

    def unit(self, index: int) -> str:
        stated = [name_and_unit(row[index])[1] for row in self._rows]
        stated.append(self.unit_cells[index].strip(" #()[]-"))
        return next(filter(units.is_unit, filter(None, stated)), None) or stated[-1] or stated[0]

    def named(
        self, known: Mapping[str, Sequence[str]], ignore: Sequence[str] = ()
    ) -> dict[str, Pick]:
        """For each channel, the first of a format's own column names that is present.

        A # stands for the number of each cylinder or tank, or its side.
        """
        picks, ignored = {}, {index for each in ignore for index in self._matching(each)}
        for name, columns in known.items():
            for column in columns:
                parts = "#" in column
                spellings = [column.replace("#", each) for each in _PARTS] if parts else [column]
                present = (index for each in spellings for index in self._matching(each)[:1])
                if found := tuple(dict.fromkeys(at for at in present if at not in ignored)):
                    unit, wanted = self.unit(found[0]), MAPPABLE.get(name, "")
                    factor = _factor(unit, name)
                    if factor is None and name not in CORE and units.is_unit(unit):
                        continue  # Fuel, for one, is in gallons or in pounds under one name.
                    picks[name] = Pick(found, factor or 1.0, units.offset(unit, wanted), parts)
                    break
        return picks

    def auto_mapped(self, profile: DecodingSettings) -> dict[str, Pick]:
        """Columns with our own names, common ones or telling words, unless the profile has them."""
        free = self._unclaimed(profile)
        picks = self.by_alias(profile)
        picks |= {n: pick for n, pick in self.named(self._known).items() if pick.index in free}
        return picks | self.by_words(profile, picks)

    def by_words(
        self,
        profile: DecodingSettings,
        picks: Mapping[str, Pick],
        among: Collection[str] = MAPPABLE,
    ) -> dict[str, Pick]:
        """For the channels that have no column yet, the column whose words describe each best."""
        taken = {*picks, *profile.channels}
        taken |= {"time", "date"} if "second" in taken else set()
        # Only a further channel may share its column, as true_heading_deg does with heading_deg.
        used = {index for name, pick in picks.items() if name in CORE for index in pick.indexes}
        free = sorted(self._unclaimed(profile))
        names = [(at, name_and_unit(row[at])[0]) for at in free for row in self._rows]
        turbine = any("n1" in words(text) for _, text in names if "n1" in plain(text))
        candidates = defaultdict(list)
        for index, text in names:
            for match in matches(text, turbine):
                name = match.channel
                fits = index not in used if name in CORE else match.sure
                if fits and name in among and name not in taken and self._may_be_in(index, name):
                    candidates[name].append((match.rank, index, match.sure))
        return {name: self._best(name, sorted(found)) for name, found in candidates.items()}

    def _unclaimed(self, profile: DecodingSettings) -> set[int]:
        claimed = (*profile.ignore, *(each.column for each in profile.channels.values()))
        return self._groups.keys() - {index for each in claimed for index in self._matching(each)}

    def by_alias(
        self, profile: DecodingSettings, among: Collection[str] = MAPPABLE
    ) -> dict[str, Pick]:
        """Columns with exactly a channel's name, or an alias of a core channel or the clock."""
        picks, free = {}, self._unclaimed(profile)
        for name in among:
            unit = MAPPABLE[name]
            further = name in CHANNELS and name not in CORE
            stem = name.rpartition("_")[0] if unit else ""
            found = [
                Pick(self._groups[index], self._factor(index, name))
                for alias in ((name,) if further else (name, *ALIASES[name], stem))
                for index in self._matching(alias)
                if index in free
            ]
            if further:
                # "Gear Down" is no copy of our own column, and may well read 0 when it is down.
                found = [p for p in found if p.factor and (unit or self.label(p.index) == name)]
            if found and name not in profile.channels:
                picks[name] = next((pick for pick in found if pick.factor), found[0])
        # LONG is a longitude or an acceleration. Its unit says which, or else the other columns do.
        if "longitude_deg" in picks and picks["longitude_deg"] == picks.get("longitudinal_g"):
            position = "latitude_deg" in picks and "lateral_g" not in picks
            del picks["longitudinal_g" if position else "longitude_deg"]
        with_unit = {pick.index for name, pick in picks.items() if pick.factor}
        return {n: pick for n, pick in picks.items() if pick.factor or pick.index not in with_unit}

    def _may_be_in(self, index: int, name: str) -> bool:
        """Whether the column's unit, if it has one that we know, is one of the channel's."""
        unit = self.unit(index)
        if name in CHANNELS and not MAPPABLE[name]:
            # A control is in degrees or per cent, so Elev (ft) is no elevator; a switch has none.
            scaled = units.factor(unit, "deg") or units.factor(unit, "%")
            return not units.is_unit(unit) or bool(scaled and not CHANNELS[name].discrete)
        return _factor(unit, name) is not None or not units.is_unit(unit)

    def _best(self, name: str, found: list[tuple[tuple[bool, int, int], int, bool]]) -> Pick:
        """The best of a channel's candidates, or all its cylinders or tanks."""
        rank, index, sure = next(
            (each for each in found if each[2] and _factor(self.unit(each[1]), name)), found[0]
        )
        unit, wanted = self.unit(index), MAPPABLE[name]
        factor = _factor(unit, name) or (1.0 if wanted in _ONLY_UNITS and not unit else None)
        pick = Pick(
            self._groups[index], factor, units.offset(unit, wanted), guessed=True, sure=sure
        )
        if name not in CHANNELS or not CHANNELS[name].combine:
            return pick
        alike = [at for each, at, _ in found if each[1] == rank[1] and self.unit(at) == unit]
        # A total beside its tanks is the one whose name has no side or number.
        whole = [at for at in alike if not names_a_part(self.label(at))]
        indexes = whole[:1] if whole and CHANNELS[name].combine == "sum" else alike
        return replace(pick, indexes=tuple(dict.fromkeys(indexes)), parts=True)

    def mapped(self, profile: DecodingSettings, own: Mapping[str, Pick] = {}) -> dict[str, Pick]:
        """The columns that the profile names. `own` are those that the format itself knows."""
        picks, own = {}, {**self.named(self._known), **own}
        for name, source in profile.channels.items():
            index = self._required(source.column, f"takes {name} from")
            recorded = source.unit or self.unit(index)
            factor = _factor(recorded, name)
            usual = own.get(name)
            if usual and usual.index == index and not usual.guessed and abs(source.scale) == 1:
                factor = factor or usual.factor
            if factor is None and (name not in CHANNELS or source.scale != 1 or source.offset):
                if recorded and source.scale == 1:
                    raise self.unknown_units({name: Pick((index,))})
                factor = 1.0
            offset = units.offset(recorded, MAPPABLE[name]) * source.scale + source.offset
            scaled = factor and factor * source.scale
            picks[name] = Pick(self._groups[index], scaled, offset, in_profile=True)
        return picks

    def guess(self, pick: Pick, name: str, scaled: bool) -> Guess:
        """What the check against the other channels needs to know of a column."""
        unknown = pick.in_profile and self.unit(pick.index)
        refusal = self.unknown_units({name: pick}) if unknown else None
        line = self.mapping_line(name, pick.index)
        return Guess(pick.sure, scaled, line, pick.in_profile, refusal)

    def kept(self, profile: DecodingSettings) -> dict[str, Pick]:
        """The profile's `keep` list by recorded name. A pattern with * may match nothing."""
        found: dict[str, int] = {}
        for wanted in profile.keep:
            if "*" not in wanted:
                index = self._required(wanted, "keeps")
                found[self._as_recorded(wanted, index) or self.label(index)] = index
                continue
            pattern = wanted.casefold().replace("[", "[[]")
            for index in self._groups:
                if fnmatchcase((label := self.label(index)).casefold(), pattern):
                    clash = found.get(label, index) != index
                    found[f"{label} (column {index + 1})" if clash else label] = index
        for wanted in profile.keep_if_present:
            if self._matching(wanted) and plain(wanted) not in map(plain, found):
                index = self._required(wanted, "keeps")
                found[self._as_recorded(wanted, index) or wanted] = index
        return {name: Pick(self._groups[index]) for name, index in found.items()}

    def sources(self, picks: Mapping[str, Pick]) -> dict[str, str]:
        return {
            name: ", ".join(map(self.label, pick.indexes if pick.parts else [pick.index]))
            for name, pick in picks.items()
        }

    def mapping_line(self, name: str, index: int) -> str:
        """The profile line for a column, with its stated unit or else the channel's own."""
        column, stated = json.dumps(self.label(index), ensure_ascii=False), self.unit(index)
        unit = stated if units.factor(stated, MAPPABLE[name]) else MAPPABLE[name]
        source = f'{{ column = {column}, unit = "{unit}" }}' if MAPPABLE[name] else column
        return f"{name} = {source}"

    def unknown_units(self, picks: Mapping[str, Pick]) -> UnclearColumnsError:
        labels = list(self.sources(picks).values())
        lines = " and ".join(self.mapping_line(name, pick.index) for name, pick in picks.items())
        return UnclearColumnsError(
            self,
            f"no unit that flightlake knows is given for {', '.join(labels)}; under [channels] in "
            f"the profile put {lines}, with the true unit, or above it put "
            f"ignore = {json.dumps(labels, ensure_ascii=False)}",
        )

    def _as_recorded(self, name: str, index: int) -> str | None:
        """The file's own spelling of a name by which a column was asked for."""
        return next((row[index] for row in self._rows if plain(row[index]) == plain(name)), None)

    def _matching(self, name: str) -> list[int]:
        return self._by_name.get(plain(name), [])

    def _required(self, column: str, use: str) -> int:
        found = self._matching(column)
        if not found:
            raise UnclearColumnsError(
                self, f"the profile {use} '{column}', and the file has no such column"
            )
        return next((at for at in found if self.names[at] == column), found[0])

    def _factor(self, index: int, name: str) -> float | None:
        factor = units.factor(self.unit(index), MAPPABLE[name])
        if any(plain(row[index]) == plain(name) for row in self._rows):
            # Our own name states its unit, so a units row may only agree.
            stated = units.factor(self.unit_cells[index], MAPPABLE[name])
            return 1.0 if stated in (None, 1.0) else None
        return factor


_KNOWN = {
    plain(alias)
    for name in (*CLOCK_ALIASES, *CORE)
    for alias in (name, name_and_unit(name)[0], *ALIASES[name])
} | set(map(plain, CHANNELS))


def is_known(heading: str) -> bool:
    """Whether a column has the name of a channel or a clock, whatever its unit."""
    return plain(heading) in _KNOWN or plain(name_and_unit(heading)[0]) in _KNOWN


def is_described(heading: str) -> bool:
    """Whether a column's words are those of a core channel."""
    return any(each.sure and each.channel in CORE for each in matches(name_and_unit(heading)[0]))
