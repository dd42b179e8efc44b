"""The candidates most worth a person's time.

Doubtful maneuvers come from one query of the whole lake. Near misses are not stored, so a few
flights are searched again for them, however many the lake holds.
"""

import hashlib
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from flightlake.labels import OTHER, Label
from flightlake.lake import Lake
from flightlake.lake.label_matching import FlightLabels, labels_in_lake
from flightlake.lake.rows import Row
from flightlake.numerics.spans import shared_s
from flightlake.report.review import Candidate, Review, context
from flightlake.report.series import TIMELINE
from flightlake.tasks.pages.queries import among, flights_by_id, rows_of, stored_signals
from flightlake.tasks.pages.selection import Selection


@dataclass(frozen=True)
class Scope:
    fleet: str | None
    # Ids; none stands for every flight.
    flights: Collection[str]
    # How many candidates to offer, and how many flights to search for near misses.
    count: int
    search: int


@dataclass(frozen=True)
class _ReviewItem:
    flight_id: str
    proposed: Label
    confidence: float
    near_miss: str | None = None


def gather_review(lake: Lake, scope: Scope, labels: Path | None = None) -> Review:
    given = labels_in_lake(labels, "maneuvers", lake) if labels else {}
    ids = [lake.flight(each)["flight_id"] for each in scope.flights]
    chosen = Selection.of_fleet(lake, scope.fleet).rows + (f" and {among(ids)}" if ids else "")

    found = _least_confident(lake, chosen, scope.count, given)
    missed = _near_misses(lake, _to_search(lake, chosen, scope.search, given), given)
    # Near misses take half the page, the nearest first, and more where little else is in doubt.
    missed = missed[: max(scope.count // 2, scope.count - len(found))]
    doubts = missed + found[: scope.count - len(missed)]

    names = {each.label for some in given.values() for each in some} - {OTHER}
    sql = "select distinct new_name from decisions where new_name is not null"
    return Review(
        hashlib.sha256(os.fsencode(lake.path)).hexdigest()[:12],
        sorted(_with_signals(lake, doubts), key=lambda each: each.confidence),
        sorted(names.union(name for (name,) in lake.tuples(sql))),
        [(row, given[key]) for key, row in flights_by_id(lake, given).items()],
    )


def _is_new(doubt: _ReviewItem, known: Mapping[str, Sequence[Label]]) -> bool:
    """No known stretch covers most of it, or lies mostly within it."""
    own = doubt.proposed
    return not any(
        2 * shared_s(each.span, own.span) > min(each.end_s - each.start_s, own.end_s - own.start_s)
        for each in known.get(doubt.flight_id, ())
    )


def _least_confident(lake: Lake, chosen: str, count: int, given: FlightLabels) -> list[_ReviewItem]:
    """The undecided maneuvers. All of a labelled flight's are read, since any may be skipped."""
    undecided = f"""
        select flight_id, start_s, end_s, maneuver, confidence from maneuvers
        where decision_id is null and confidence < 1 and {chosen}
    """
    order = "order by confidence, flight_id, start_s"
    sql = f"({undecided} and {among(given)} is not true {order} limit {count})"
    sql += f" union all ({undecided} and {among(given)})" if given else ""
    rows = lake.tuples(f"from ({sql}) {order}")
    doubts = (_ReviewItem(key, Label(*label), confidence) for key, *label, confidence in rows)
    return [each for each in doubts if _is_new(each, given)][:count]


def _to_search(lake: Lake, chosen: str, count: int, given: FlightLabels) -> list[Row]:
    """The newest first, and those with decisions last, so that each review moves on to others."""
    sql = f"""
        select flight_id from flights
        where {chosen} and list_contains(string_split(checks, ','), 'maneuvers')
        order by {among(given)} is true
                 or flight_id in (select flight_id from decisions where event_id is null),
                 start_time desc nulls last, flight_id
        limit {count}
    """
    return list(flights_by_id(lake, [key for (key,) in lake.tuples(sql)]).values()) if count else []


def _near_misses(lake: Lake, flights: list[Row], given: FlightLabels) -> list[_ReviewItem]:
    """Those not yet decided, the nearest first."""
    if not flights:
        return []
    # Only a search is worth the seconds that torch takes to load.
    from flightlake.tasks.pages.near_misses import search_again

    found = _stretches(lake, f"maneuver from maneuvers where {rows_of(flights)}")
    decided = _stretches(
        lake,
        f"subject from decisions where {among(row['flight_id'] for row in flights)} "
        "and action not in ('dismiss', 'annotate')",
    )
    doubts = [
        _ReviewItem(row["flight_id"], Label(*find.span, find.label), find.confidence, why)
        for row in flights
        for find, why in search_again(lake, row, found.get(row["flight_id"], []))
    ]
    undecided = (each for each in doubts if _is_new(each, given) and _is_new(each, decided))
    return sorted(undecided, key=lambda each: -each.confidence)


def _stretches(lake: Lake, name_and_source: str) -> FlightLabels:
    found: FlightLabels = {}
    for key, *label in lake.tuples(f"select flight_id, start_s, end_s, {name_and_source}"):
        found.setdefault(key, []).append(Label(*label))
    return found


def _with_signals(lake: Lake, doubts: list[_ReviewItem]) -> Iterator[Candidate]:
    """Each flight is read once, and one at a time. A run may have removed one meanwhile."""
    flights = flights_by_id(lake, {each.flight_id for each in doubts})
    found = _stretches(lake, f"maneuver from maneuvers where {rows_of(flights.values())}")
    in_order = sorted(doubts, key=lambda each: (each.flight_id, each.proposed.start_s))
    for key, its_own in groupby(in_order, lambda each: each.flight_id):
        if key not in flights or not (signals := stored_signals(lake, flights[key], TIMELINE)):
            continue
        for each in its_own:
            neighbours = [other for other in found.get(key, []) if other != each.proposed]
            around = context(signals, each.proposed)
            yield Candidate(
                flights[key], each.proposed, each.confidence, each.near_miss, around, neighbours
            )
