"""Which aircraft each flight met, among the flights of a few months."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache

from flightlake.lake.rows import Row
from flightlake.lake.store import Store
from flightlake.numerics.spans import shared_s
from flightlake.tasks.fleet.proximity.encounters import THRESHOLDS_FT, Encounter, find_encounters
from flightlake.tasks.fleet.proximity.index import BoundsIndex
from flightlake.tasks.fleet.proximity.same_aircraft import same_aircraft, same_name
from flightlake.tasks.fleet.proximity.track import Track

# Flights are taken in order of time, so only those in the air together need stay in memory.
_TRACKS_IN_MEMORY = 400
_SIMULATORS = {"tacview", "fslogger"}


@dataclass(frozen=True)
class Meeting:
    other: Row
    encounter: Encounter


class Traffic:
    """Every answer depends only on the flights given, and not on their order."""

    def __init__(self, store: Store, flights: Iterable[Row]) -> None:
        self._store, self._index = store, BoundsIndex(flights, 2 * THRESHOLDS_FT[0])
        self._track = lru_cache(_TRACKS_IN_MEMORY)(self._load)
        self._encounters = cache(self._find_encounters)

    def in_time_order(self, flights: Iterable[Row]) -> list[Row]:
        return sorted(flights, key=lambda each: self._index.rank[each["bounds"]])

    def meetings(self, flight: Row) -> list[Meeting]:
        """With every other flight, the nearest first."""
        found = [
            Meeting(other, encounter)
            for near in self._index.near(flight["bounds"])
            for encounter in self._encounters(*sorted((flight["bounds"], near)))
            for other in self._index.flights[near]
            if _could_meet(flight, other) and not same_name(flight, other)
        ]
        return sorted(found, key=lambda each: (each.encounter.least_ft, each.other["flight_id"]))

    def distinct_meetings(self, flight: Row) -> list[Meeting]:
        """An aircraft with two recorders is met once, as the nearer of its flights."""
        distinct: list[Meeting] = []
        for meeting in self.meetings(flight):
            if not any(self._is_same_meeting(meeting, each) for each in distinct):
                distinct.append(meeting)
        return distinct

    def _is_same_meeting(self, one: Meeting, other: Meeting) -> bool:
        spans = ((each.encounter.start_s, each.encounter.end_s) for each in (one, other))
        if not shared_s(*spans):
            return False
        a, b = (self._track(each.other["bounds"]) for each in (one, other))
        return same_name(one.other, other.other) or bool(a and b and same_aircraft(a, b))

    def _load(self, bounds: str) -> Track | None:
        flight = min(self._index.flights[bounds], key=lambda each: each["flight_id"])
        return Track.load(self._store, flight)

    def _find_encounters(self, one: str, other: str) -> list[Encounter]:
        a, b = self._track(one), self._track(other)
        return find_encounters(a, b) if a and b else []


def _could_meet(a: Row, b: Row) -> bool:
    """Replays of a simulator's mission share their times, so only aircraft in one file meet."""
    return _SIMULATORS.isdisjoint((a["format"], b["format"])) or a["file_hash"] == b["file_hash"]
