"""Which of two recordings of one flight the lake keeps. Rows are those of `flights`."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from datetime import datetime, timedelta

from flightlake.lake import traces
from flightlake.lake.profile_origin import ProfileOrigin
from flightlake.lake.rows import Row
from flightlake.numerics.spans import shared_s

# Two displays of one aircraft place lift-off and touchdown a few seconds apart.
_SLACK_S = 10
# `blocks` holds this many letters for each stretch of this many seconds.
BLOCK_LETTERS, BLOCK_S = 4, 30
# Possible copies of a flight are looked up by its first two blocks.
OPENING = 2 * BLOCK_LETTERS
# The columns that a commit needs of the flights that are in the lake already.
IDENTITY = (
    *("flight_id", "path", "file_hash", "fleet", "aircraft", "models", "start_time"),
    *("takeoff_time", "start_s", "end_s", "takeoff_s", "landing_s", "covered_s"),
    *("recorded_values", "fingerprint", "blocks", "trace", "date_only"),
    *("profile", "profile_from", "continued_in", "file_part"),
)
# The columns that say where in which file a copy is.
COPY = ["flight_id", "path", "file_hash", "file_part", "start_s", "end_s"]


class KeptFlights:
    """The flights that are kept, as newcomers arrive one by one."""

    def __init__(self, kept: Iterable[Row]) -> None:
        self.kept: dict[str, Row] = {}
        # Each flight set aside, with the id of the one that took its place.
        self.set_aside: list[tuple[Row, str]] = []
        # Each flight that met a copy with a profile that it lacks, and that copy.
        self.lacking_profile: list[tuple[Row, Row]] = []
        self._by_key: defaultdict[Hashable, set[str]] = defaultdict(set)
        for flight in kept:
            self._keep(flight)

    def reread(self, old: Sequence[Row], new: Sequence[Row]) -> None:
        """One file's flights, in place of those from an earlier reading of the same bytes."""
        for flight in old:
            self.kept.pop(flight["flight_id"], None)
        winners = list(map(self._admit, new))
        for n, flight in enumerate(old):
            alike = [to for each, to in zip(new, winners, strict=True) if same_part(each, flight)]
            # A new profile can change every time in the file, but not the order of its flights.
            in_turn = winners[n * len(new) // len(old)]
            self.set_aside.append((flight, alike[0] if len(alike) == 1 else in_turn))

    def from_bytes(self, file_hash: str | None) -> list[Row]:
        return [each for each in self._sharing([file_hash]) if each["file_hash"] == file_hash]

    def copies_of(self, flight: Row) -> list[Row]:
        return [f for f in self._sharing(_keys(flight)) if _covers(flight, f) or _covers(f, flight)]

    def _sharing(self, keys: Iterable[Hashable]) -> list[Row]:
        ids = {flight_id for key in keys for flight_id in self._by_key[key]}
        return [self.kept[flight_id] for flight_id in sorted(ids & self.kept.keys())]

    def _admit(self, new: Row) -> str:
        copies = self.copies_of(new)
        self.lacking_profile += [(old, new) for old in copies if lacks_profile_of(old, new)]
        # Even a fuller copy waits until it has been read again, under the profile that it lacks.
        profiled = [old for old in copies if lacks_profile_of(new, old)]
        self.lacking_profile += [(new, old) for old in profiled]
        if winners := profiled or [old for old in copies if _beats(old, new)]:
            winner = max(winners, key=_rank)["flight_id"]
            self.set_aside.append((new, winner))
            return winner
        for old in copies:
            if _covers(new, old):  # Between equals at one path, the later reading stands.
                self.set_aside.append((self.kept.pop(old["flight_id"]), new["flight_id"]))
        self._keep(new)
        return new["flight_id"]

    def _keep(self, flight: Row) -> None:
        self.kept[flight["flight_id"]] = flight
        for key in _keys(flight):
            self._by_key[key].add(flight["flight_id"])


def days(flight: Row) -> set[int]:
    """The days since 1970 that the flight touches."""
    if flight["start_time"] is None:
        return set()
    end = flight["start_time"] + timedelta(seconds=flight["end_s"] - flight["start_s"])
    first, last = (int(each.timestamp() // 86_400) for each in (flight["start_time"], end))
    return set(range(first, last + 1))


def opening(flight: Row) -> str | None:
    return flight["blocks"] and flight["blocks"][:OPENING]


def _keys(flight: Row) -> set[Hashable]:
    """Two flights can be the same one only if they share a key."""
    dated = {(flight["aircraft"], day) for day in days(flight) if flight["aircraft"]}
    digests = (flight[name] for name in ("flight_id", "fingerprint", "file_hash"))
    return {*digests, opening(flight), *dated} - {None}


def _contains(a: Row, b: Row) -> bool:
    """Whether they are one flight by id, or by being the same part of the same bytes."""
    same_bytes = a["file_hash"] == b["file_hash"] and same_part(a, b)
    return bool(same_bytes or a["flight_id"] == b["flight_id"])


def same_part(a: Row, b: Row) -> bool:
    """Whether `a` takes up most of the stretch of its file that `b` does of its own."""
    shared = shared_s((a["start_s"], a["end_s"]), (b["start_s"], b["end_s"]))
    return _same_recording(a, b) and bool(shared > (b["end_s"] - b["start_s"]) / 2)


def _same_recording(a: Row, b: Row) -> bool:
    """A file may hold several aircraft over the same seconds. Older removal notes name no part."""
    return bool(a.get("file_part") == b.get("file_part"))


def copy_row(flight: Row) -> Row:
    return {name: flight[name] for name in COPY}


def source_of(flight: Row) -> Row:
    return {name: flight[name] for name in ("path", "file_hash")}


def lacks_profile_of(copy: Row, original: Row) -> bool:
    """Whether a flight or a file, at another path, was read without the original's profile."""
    theirs, ours = (ProfileOrigin.parse(each["profile_from"]) for each in (original, copy))
    return bool(copy["path"] != original["path"] and theirs.outranks(ours))


def _beats(a: Row, b: Row) -> bool:
    if not (_covers(a, b) and _covers(b, a)):
        return _covers(a, b)
    return not lacks_profile_of(a, b) and _rank(a) > _rank(b)


def _covers(a: Row, b: Row) -> bool:
    if _contains(a, b):
        return True
    if a["file_hash"] == b["file_hash"] and not _same_recording(a, b):
        return False  # Two aircraft in formation, however alike their names and tracks.
    facts = [(a["aircraft"], b["aircraft"]), (_known_start(a), _known_start(b))]
    if any(None in pair for pair in facts):
        agree = all(None in pair or pair[0] == pair[1] for pair in facts)
        return agree and (a["fingerprint"] == b["fingerprint"] or _continues(a, b))
    if a["aircraft"] != b["aircraft"] or traces.differ(a["trace"], b["trace"]):
        return False
    spans_a, spans_b = _covered(a), _covered(b)
    shared = sum(shared_s(one, other) for one in spans_a for other in spans_b)
    flown = sum(end - start for start, end in spans_b)
    return shared >= max(flown - _SLACK_S, 0.8 * flown)


def _known_start(flight: Row) -> datetime | None:
    return None if flight["date_only"] else flight["start_time"]


def _continues(a: Row, b: Row) -> bool:
    """Whether `a` has the same samples as `b`, and goes on where that was cut."""
    if not (a["blocks"] and b["blocks"] and a["blocks"].startswith(b["blocks"])):
        return False
    # Two flights can stand alike on one apron, so the likeness must reach into the air.
    compared_s = b["start_s"] + len(b["blocks"]) / BLOCK_LETTERS * BLOCK_S
    flown = compared_s >= (b["takeoff_s"] or b["start_s"]) + BLOCK_S
    return a["end_s"] > b["end_s"] and (flown or a["path"] == b["path"])


def _covered(flight: Row) -> list[tuple[float, float]]:
    zero = flight["start_time"].timestamp() - flight["start_s"]
    return [(zero + start, zero + end) for start, end in json.loads(flight["covered_s"])]


def _rank(flight: Row) -> tuple[int, int, bool, int, list[int]]:
    """Fuller first, then with a profile of its own, then the plainer path; never arrival order."""
    known = ("aircraft", "start_time", "takeoff_s", "landing_s")
    return (
        sum(flight[name] is not None for name in known),
        flight["recorded_values"],
        ProfileOrigin.parse(flight["profile_from"]).inherited is None,
        -len(flight["path"]),
        [-ord(letter) for letter in flight["path"]],
    )
