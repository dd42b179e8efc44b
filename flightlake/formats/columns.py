"""Which column holds which channel, and in what unit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa

from flightlake import units
from flightlake.arrays import Floats
from flightlake.channels import CHANNELS
from flightlake.errors import RecordingError
from flightlake.formats import cells
from flightlake.profile import MAPPABLE, Profile

_NAME_AND_UNIT = re.compile(r"(.*?)\s*[(\[]([^()\[\]]*)[)\]]")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A column name without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


_EXACT = {plain(name): name for name in MAPPABLE} | {
    "timestamp": "time",
    "datetime": "time",
    "utc": "time",
    "timeutc": "time",
    "utctime": "time",
    "tail": "aircraft",
    "registration": "aircraft",
}
_ALIASES = {"time": "time_s", "elapsed": "time_s", "elapsedtime": "time_s"} | {
    plain(alias): name for name, channel in CHANNELS.items() for alias in channel.aliases
}


@dataclass(frozen=True)
class Pick:
    """A column, and the arithmetic that turns it into its channel."""

    index: int
    factor: float = 1.0
    offset: float = 0.0

    def values(self, column: pa.Array, name: str) -> Floats:
        read = cells.switches if name == "on_ground" else cells.numbers
        return read(column) * self.factor + self.offset


def name_and_unit(heading: str, unit_cell: str = "") -> tuple[str, str]:
    """'Alt (m)' as ('Alt', 'm'); otherwise the unit is that of the units row."""
    found = _NAME_AND_UNIT.fullmatch(heading[:200])
    return (found[1], found[2]) if found else (heading, unit_cell.strip(" ()[]"))


def likely_channel(heading: str) -> str | None:
    """What a column seems to hold, whether or not its unit is known."""
    name = plain(name_and_unit(heading)[0])
    return _EXACT.get(plain(heading)) or _EXACT.get(name) or _ALIASES.get(name)


def pick_named(headings: Sequence[str], known: Mapping[str, Sequence[str]]) -> dict[str, Pick]:
    """For each channel, the first of a format's own column names that is present."""
    index = {plain(heading): at for at, heading in reversed(list(enumerate(headings)))}
    found = {name: [index[plain(c)] for c in known[name] if plain(c) in index] for name in known}
    return {name: Pick(at[0]) for name, at in found.items() if at}


def pick_unaided(headings: Sequence[str], unit_cells: Sequence[str]) -> dict[str, Pick]:
    """Columns with our own names, or with a common name and a stated unit."""
    picks: dict[str, Pick] = {}
    for index, heading in enumerate(headings):
        stem, unit = name_and_unit(heading, unit_cells[index])
        if name := _EXACT.get(plain(heading)):
            picks[name] = Pick(index)
        elif (name := _ALIASES.get(plain(stem)) or _EXACT.get(plain(stem))) and (
            factor := units.factor(unit, MAPPABLE[name])
        ):
            picks.setdefault(name, Pick(index, factor))
    return picks


def pick_by_profile(
    headings: Sequence[str], profile: Profile, unit_cells: Sequence[str] = ()
) -> dict[str, Pick]:
    picks = {}
    for name, source in profile.channels.items():
        index = _position(source.column, headings)
        if index is None:
            raise RecordingError(
                f"the profile takes {name} from '{source.column}', and the file has no such column"
            )
        recorded = name_and_unit(headings[index], unit_cells[index] if unit_cells else "")[1]
        factor = units.factor(source.unit or recorded, MAPPABLE[name]) or 1.0
        picks[name] = Pick(index, factor * source.scale, source.offset)
    return picks


def _position(column: str, headings: Sequence[str]) -> int | None:
    if column in headings:
        return headings.index(column)
    for spelled in (list(map(plain, headings)), [plain(name_and_unit(h)[0]) for h in headings]):
        if plain(column) in spelled:
            return spelled.index(plain(column))
    return None


def read_channels(picks: Mapping[str, Pick], columns: Mapping[int, pa.Array]) -> dict[str, Floats]:
    """The picked channels that hold any value."""
    channels = {
        name: pick.values(columns[pick.index], name)
        for name, pick in picks.items()
        if name in CHANNELS
    }
    return {name: values for name, values in channels.items() if not np.isnan(values).all()}


def sources(picks: Mapping[str, Pick], headings: Sequence[str]) -> dict[str, str]:
    return {name: headings[pick.index] for name, pick in picks.items()}
