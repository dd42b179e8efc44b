"""Tacview ACMI 2 text: a simulator's objects, each written only when something of it changes.

Each aircraft is a recording. Ships, vehicles and weapons are passed over.
"""

import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from flightlake import limits
from flightlake.errors import EmptyRecordingError, RecordingError
from flightlake.formats import cells, known_columns, times
from flightlake.formats.recording import GROUND_STOP_S, Recording
from flightlake.formats.samples import Samples, without_unfitted
from flightlake.formats.source import Source
from flightlake.numerics.arrays import Floats, unwrap, wrap
from flightlake.numerics.geodesy import offset_ft

_COLUMNS = {
    "latitude_deg": ("Latitude",),
    "longitude_deg": ("Longitude",),
    "gps_altitude_ft": ("Altitude",),
    "msl_altitude_ft": ("Altitude",),
    "terrain_height_ft": ("AGL",),
    "true_airspeed_kt": ("TAS",),
    "roll_deg": ("Roll",),
    "pitch_deg": ("Pitch",),
    "heading_deg": ("Yaw",),
    "true_heading_deg": ("Yaw",),
    "magnetic_heading_deg": ("HDM",),
    "angle_of_attack_deg": ("AOA",),
    "normal_g": ("VerticalGForce",),
    "on_ground": ("OnGround",),
    "throttle": ("Throttle",),
    "flaps": ("Flaps",),
    "gear_down": ("LandingGear",),
}
# A simulator that does not model one of these writes it once, as zero.
_MAY_BE_UNFITTED = ("normal_g", "airspeed_kt", "true_airspeed_kt", "angle_of_attack_deg")
_UNITS = {"Altitude": "m", "AGL": "m", "IAS": "m/s", "CAS": "m/s", "TAS": "m/s"}
# The fields of T=, of which an attitude is there only if it has six or nine.
_PLACE, _ATTITUDE = ("Longitude", "Latitude", "Altitude"), ("Roll", "Pitch", "Yaw")
_WRAPS_FROM = {"Longitude": -180, "Roll": -180, "Yaw": 0}
_FACT = re.compile(r",(Type|Name|Pilot|CallSign|Registration|Reference[A-Za-z]+)=([^,]*)")
_CALLED = ("Registration", "CallSign", "Pilot")
# It stands in for an escaped comma, which separates nothing.
_COMMA = "\x1f"
# A writer leaves out a straight line's samples for a few seconds, and all those of a standstill.
_STRAIGHT_S, _STANDING_FPS = 10, 1
_FASTEST_HZ = 50
# Some writers count their frames from 1970.
_LATEST_S = 4e9


@dataclass
class _Object:
    """From its first line until it is removed. Its id may then be used again."""

    id: str
    facts: dict[str, str]
    stamps: list[float] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    # False once its type shows that it is no aircraft.
    wanted: bool = True

    def read_facts(self, line: str) -> None:
        found = ((name, text.replace(_COMMA, ",").strip()) for name, text in _FACT.findall(line))
        self.facts |= {name: text for name, text in found if text}
        if tags := set(filter(None, self.facts.get("Type", "").split("+"))):
            flies = tags & {"Air", "FixedWing", "Rotorcraft"}
            self.wanted = bool(flies and not tags & {"Weapon", "Parachutist", "Misc"})

    @cached_property
    def called(self) -> str | None:
        return next(filter(None, map(self.facts.get, _CALLED)), None)


# When a property changed, and to what.
_Changes = tuple[Floats, pa.Array]


def recognises(source: Source) -> bool:
    return any("filetype=text/acmi/" in line[:40].lower() for line in source.head[:5])


def decode(source: Source) -> Iterator[Recording]:
    limits.check_size("the Tacview file", source.size, limits.TACVIEW_BYTES)
    if not any(re.search(r"(?i)fileversion=2\.", line) for line in source.head[:10]):
        raise RecordingError("the file is not ACMI version 2; open it in Tacview and save it again")
    repairs: Counter[str] = Counter()
    world, objects = _objects(source, repairs)
    aircraft = [(each, _properties(each)) for each in _aircraft(objects)]
    # A property that the profile names may be one that only some of the aircraft have.
    names = sorted({name for _, properties in aircraft for name in properties} - {"T"})
    limits.check_fields(len(names))
    uses_of_id, moved = Counter[str](), False
    for each, properties in aircraft:
        uses_of_id[each.id] += 1
        stamps, arrays = _samples(properties, names, world)
        if len(stamps) == 0:
            continue
        moved = True
        airspeed = {"airspeed_kt": ("IAS" if "IAS" in properties else "CAS",)}
        read = known_columns.read_arrays(source, arrays, _COLUMNS | airspeed)
        read.repairs.update(repairs)
        recording = read.recording("tacview", stamps, _channels(read))
        yield replace(
            recording,
            tracks=[replace(track, counted=True) for track in recording.tracks],
            part=each.id if uses_of_id[each.id] == 1 else f"{each.id} ({uses_of_id[each.id]})",
            origin=_reference_time(world),
            aircraft=_name(each, [other for other, _ in aircraft]),
            fleet=each.facts.get("Name"),
            airframe=each.facts.get("Name"),
            category="helicopter" if "Rotorcraft" in each.facts.get("Type", "") else "trainer",
        )
    if not moved:
        raise EmptyRecordingError("no aircraft in the recording moves")


def _channels(read: Samples) -> dict[str, Floats]:
    found = read.channels()
    if "gear_down" in found:  # It is how far the gear has come out.
        found["gear_down"] = np.floor(found["gear_down"] + 0.01)
    return without_unfitted(found, _MAY_BE_UNFITTED)


def _lines(source: Source, repairs: Counter[str]) -> Iterator[str]:
    """Whole lines: a backslash carries one on, and the last may have been cut in mid-number."""
    held: list[str] = []
    for line in io.TextIOWrapper(io.BytesIO(source.data()), source.profile.encoding, "replace"):
        if line[-1] != "\n":
            repairs["cut_rows"] = 1
        elif "\\" not in line and not held:
            yield line.strip()
        elif line.endswith("\\\n"):
            held.append(line[:-2])
        else:
            yield " ".join([*held, line]).strip().replace("\\,", _COMMA)
            held = []


def _objects(source: Source, repairs: Counter[str]) -> tuple[dict[str, str], list[_Object]]:
    """The facts of the recording itself, which is object 0, and every other object."""
    world = _Object("0", {})
    present, removed, objects = {"0": world}, dict[str, _Object](), []
    now = 0.0
    for line in _lines(source, repairs):
        key, comma, _ = line.partition(",")
        if key[:1] == "#":
            now = _seconds(key[1:])
        elif key[:1] == "-" and key[1:] in present:
            removed[key[1:]] = present.pop(key[1:])
        elif comma and key[:2] != "//":
            if (each := present.get(key)) is None:
                again = key in removed and ",Name=" not in line and ",Type=" not in line
                each = present[key] = _Object(key, dict(removed[key].facts) if again else {})
                objects.append(each)
            if not each.stamps or "Type=" in line or each is world or "Name=" in line:
                each.read_facts(line)
            if each.wanted or not each.stamps:
                each.stamps.append(now)
                each.lines.append(line)
    return world.facts, objects


def _seconds(text: str) -> float:
    """NaN for a damaged time, which loses the lines of that frame alone."""
    try:
        return float(text) if abs(float(text)) < _LATEST_S else math.nan
    except ValueError:
        return math.nan


def _aircraft(objects: list[_Object]) -> list[_Object]:
    """An object with no type is one if it is alone, or has a crew, a registration or a speed."""
    placed = [o for o in objects if o.wanted and any(",T=" in line for line in o.lines)]
    found = [o for o in placed if "Type" in o.facts or o.called or ",IAS=" in o.lines[0]]
    if not placed:
        raise EmptyRecordingError("the recording holds no aircraft")
    if not found and len(placed) > 1:
        raise RecordingError(
            "no object has a Type, so aircraft cannot be told from weapons; "
            "open the file in Tacview and save it again"
        )
    return found or placed


def _name(each: _Object, aircraft: list[_Object]) -> str:
    """What it is called, with its id if another in the air with it is called the same."""
    namesakes = (other for other in aircraft if other.called == each.called and other is not each)
    together = (o.stamps[0] < each.stamps[-1] and each.stamps[0] < o.stamps[-1] for o in namesakes)
    if each.called and not any(together):
        return each.called
    return f"{each.called or each.facts.get('Name', 'aircraft')} {each.id}"


def _properties(each: _Object) -> dict[str, _Changes]:
    stamps = np.array(each.stamps)
    order = np.argsort(stamps, kind="stable")[: np.isfinite(stamps).sum()]
    split = pc.split_pattern(pa.array(each.lines, pa.string()).take(order), ",")
    each.lines.clear()
    pairs, stamps = split.flatten(), stamps[order][pc.list_parent_indices(split).to_numpy()]
    assigned = pc.match_substring(pairs, "=")
    pairs = pc.split_pattern(pairs.filter(assigned), "=", max_splits=1)
    names = pc.list_element(pairs, 0).dictionary_encode()
    values = pc.replace_substring(pc.list_element(pairs, 1), _COMMA, ",")
    limits.check_fields(len(names.dictionary))
    stamps, codes = stamps[np.asarray(assigned)], names.indices.to_numpy()
    return {
        name: (stamps[codes == code], values.filter(codes == code))
        for code, name in enumerate(names.dictionary.to_pylist())
    }


def _samples(
    properties: dict[str, _Changes], names: list[str], world: dict[str, str]
) -> tuple[Floats, dict[str, pa.Array]]:
    """A row for each new position, with each property as it then stood; no rows if parked."""
    nothing: _Changes = np.empty(0), pa.nulls(0, pa.string())
    placed, transform = _transform(properties.get("T", nothing), world)
    stamps = _with_pauses_filled(placed, transform)
    arrays = {}
    for name, values in transform.items():
        if len(stamps) > len(placed):
            lowest = _WRAPS_FROM.get(name)
            values = np.interp(stamps, placed, values if lowest is None else unwrap(values))
            values = values if lowest is None else wrap(values, lowest)
        arrays[name] = pa.array(values)
    for name in names:
        changed, texts = properties.get(name, nothing)
        latest = np.searchsorted(changed, stamps, "right") - 1
        arrays.setdefault(name, texts.take(pa.array(latest, mask=latest < 0)))
    return stamps, {f"{n} ({_UNITS[n]})" if n in _UNITS else n: each for n, each in arrays.items()}


def _transform(changes: _Changes, world: dict[str, str]) -> tuple[Floats, dict[str, Floats]]:
    """An empty field has not changed, and one that was never given is zero."""
    stamps, texts = changes
    split = pc.split_pattern(texts, "|")
    numbers = np.append(cells.numbers(split.flatten()), np.nan)
    firsts, counts = split.offsets.to_numpy()[:-1], np.diff(split.offsets.to_numpy())
    whole, turned = np.isin(counts, (3, 5, 6, 9)), np.isin(counts, (6, 9))
    last_of_frame = np.diff(stamps, append=np.inf) > 0
    fields = {}
    for at, name in enumerate(_PLACE + _ATTITUDE):
        values = numbers[np.where(whole if name in _PLACE else turned, firsts + at, -1)]
        latest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))
        unset = 0 if name in _PLACE or turned.any() else np.nan
        fields[name] = np.nan_to_num(values[latest], nan=unset)[last_of_frame]
    for name in ("Longitude", "Latitude"):
        fields[name] += cells.numbers(pa.array([world.get(f"Reference{name}", "0")]))
    return stamps[last_of_frame], fields


def _with_pauses_filled(stamps: Floats, transform: dict[str, Floats]) -> Floats:
    """Further instants, at the usual rate, where a pause in the samples is no gap in the record."""
    steps = np.diff(stamps)
    latitude, longitude = transform["Latitude"], transform["Longitude"]
    moved = np.abs(offset_ft(latitude[1:], longitude[1:], latitude[:-1], longitude[:-1]))
    moving = moved > _STANDING_FPS * steps
    if not moving.any():
        return stamps[:0]
    usual = max(float(np.median(steps[moving])), 1 / _FASTEST_HZ)
    longest = np.where(moving, _STRAIGHT_S, GROUND_STOP_S)
    counts = np.where((steps > max(1.5 * usual, 1)) & (steps <= longest), np.rint(steps / usual), 1)
    if counts.sum() > limits.SAMPLES:
        return stamps
    return np.interp(np.arange(counts.sum() + 1), np.append(0, counts.cumsum()), stamps)


def _reference_time(world: dict[str, str]) -> datetime | None:
    """The mission's own clock, which in a simulator need not be the day that it was flown."""
    try:
        start = datetime.fromisoformat(world.get("ReferenceTime", ""))
    except ValueError:
        return None
    return times.instant(start.replace(tzinfo=start.tzinfo or UTC).timestamp())
