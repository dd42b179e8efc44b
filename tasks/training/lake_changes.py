"""What a version of the maneuver model would change in the lake, and what it must not lose."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from flightlake.flight import Flight
from flightlake.labels import Label
from flightlake.lake import Lake
from flightlake.lake.decisions.maneuvers import label_of, lay_over, row_of, same_maneuver
from flightlake.models.maneuvers.detection import Detection
from flightlake.models.maneuvers.model import ManeuverModel
from flightlake.models.maneuvers.taught import KeptManeuver, Taught
from flightlake.profile import stored_profile
from flightlake.reference.catalogue import CATALOGUE
from flightlake.tasks.analysis.denoise import denoise
from flightlake.tasks.analysis.maneuvers import Search, find_maneuvers
from flightlake.tasks.analysis.taught import first_airborne_s
from flightlake.tasks.context import Context
from flightlake.tasks.ingest.stored_flight import flight_from
from flightlake.tasks.training.label_sources import maneuver_decisions
from flightlake.tasks.training.request import Request, flights_served

# Besides the labelled flights. In a larger lake the changes are counted on a fair sample.
_MOST_FLIGHTS = 200
_MOST_LISTED = 20
_RETIMED_S = 1.0
_LISTED = "flight_id in (select unnest(?::text[]))"
CHANGES = ("added", "removed", "retimed")


def lake_changes(request: Request, model: ManeuverModel) -> dict[str, Any]:
    """The model's maneuvers against the rows that the lake holds now, as a backfill would find.

    `counts` is by maneuver and then by kind of change. `rows` lists the first few of each kind.
    """
    lake, served = Lake(request.lake), flights_served(request)
    flights = {*served[:_MOST_FLIGHTS], *(request.labels.keys() & served)}
    stored = defaultdict(list)
    for key, *row in lake.tuples(
        f"select flight_id, start_s, end_s, maneuver from maneuvers where {_LISTED}", [[*flights]]
    ):
        stored[key].append(Label(*row))
    counts: dict[str, dict[str, int]] = defaultdict(lambda: dict.fromkeys(CHANGES, 0))
    rows: dict[str, list[Any]] = {each: [] for each in CHANGES}
    decisions = maneuver_decisions(lake)
    for flight, (found,) in _analysed(lake, flights, [model]):
        standing, _ = lay_over(list(map(row_of, found)), decisions.get(flight.flight_id, []))
        for change, each in _differences(stored[flight.flight_id], list(map(label_of, standing))):
            counts[each.label][change] += 1
            if len(rows[change]) < _MOST_LISTED:
                rows[change].append([each.label, flight.flight_id, *each.span])
    return {
        "flights": len(flights),
        "of_flights": len(served),
        "counts": dict(sorted(counts.items())),
        "rows": rows,
    }


def _differences(old: Sequence[Label], new: Sequence[Label]) -> Iterator[tuple[str, Label]]:
    yield from (("removed", each) for each in old if not same_maneuver(each, new))
    for each in new:
        if not (same := same_maneuver(each, old)):
            yield "added", each
        elif max(abs(each.start_s - same.start_s), abs(each.end_s - same.end_s)) > _RETIMED_S:
            yield "retimed", each


def kept_maneuvers(
    request: Request, current: ManeuverModel, new: ManeuverModel
) -> dict[str, list[KeptManeuver]]:
    """The current version's finds of a taught figure whose limit has since narrowed.

    Rejected ones are among them, so that undoing a rejection still restores what was found.
    """
    lake, names = Lake(request.lake), {each.name for each in new.taught.examples}
    if not current.taught.examples:
        return {}
    flights = {*request.labels, *current.taught.kept}
    flights |= {*_flights_with_taught_rows(lake, current.taught)}
    kept = {}
    for flight, (before, after) in _analysed(lake, flights - request.complete, [current, new]):
        if lost := [e for e in before if e.label in names and not same_maneuver(e, after)]:
            by_s = -first_airborne_s(flight)
            kept[flight.flight_id] = [
                KeptManeuver(*e.shifted(by_s).span, e.label, e.confidence) for e in lost
            ]
    return kept


def _flights_with_taught_rows(lake: Lake, taught: Taught) -> list[str]:
    names = {each.name for each in taught.examples}
    # Under a catalogue name, only a taught example's match has a distance and no attention.
    sql = """
        select distinct flight_id from maneuvers
        where list_contains(?::text[], maneuver) and (
            not list_contains(?::text[], maneuver)
            or (attention is null and uadtw_distance is not null)
        )
    """
    return [key for (key,) in lake.tuples(sql, [[*names], [*CATALOGUE]])]


def _analysed(
    lake: Lake, flights: Collection[str], models: list[ManeuverModel]
) -> Iterator[tuple[Flight, list[list[Detection]]]]:
    """Each flight, and its maneuvers by each model."""
    for row in lake.records(f"from flights where {_LISTED} order by flight_id", [[*flights]]):
        flight = flight_from(row, lake.signals_of(row))
        profile = stored_profile(row["profile"])
        context = Context(flight, row, profile)
        if context.aircraft.helicopter:
            continue
        smooth, search = denoise(flight.signals), Search.of(context.category, profile)
        yield flight, [find_maneuvers(flight, context, smooth, search, each) for each in models]
