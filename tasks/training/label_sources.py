"""Where a request's labels come from: a file, the current version, and the lake's decisions."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from flightlake.labels import Label
from flightlake.lake import Lake
from flightlake.lake.clocks import Clock
from flightlake.lake.decisions import maneuvers
from flightlake.lake.label_matching import labels_in_lake, reference_in_lake
from flightlake.lake.rows import Row
from flightlake.numerics.spans import shared_s
from flightlake.tasks.training.request import Request, flight_clocks, flights_served


def with_labels(request: Request, file: Path, complete: bool) -> Request:
    labels = labels_in_lake(file, request.task, Lake(request.lake))
    reference = reference_in_lake(file, Lake(request.lake)) if request.task == "maneuvers" else None
    whole = frozenset(labels if complete else ())
    return replace(request, labels=labels, complete=whole, reference=reference)


def with_earlier_labels(request: Request) -> Request:
    """What the current version was taught is kept, except where the new labels overrule it."""
    lake = Lake(request.lake)
    clocks, labels, complete = flight_clocks(lake), dict(request.labels), set(request.complete)
    for old_id, earlier in lake.models.labels(request.current).items():
        if old_id not in clocks or clocks[old_id][0] in request.complete:
            continue
        key, clock = clocks[old_id]
        by_s = Clock(*earlier["clock"]).shift_to(clock)
        new, old = labels.get(key, []), (Label(*each).shifted(by_s) for each in earlier["labels"])
        kept = [each for each in old if not any(overrules(other, each) for other in new)]
        labels[key] = sorted(new + kept, key=lambda each: each.span)
        complete |= {key} if earlier["complete"] and key == old_id else set()
    labels = dict(sorted(labels.items()))
    return replace(request, labels=labels, complete=frozenset(complete), builds_on_current=True)


def with_decisions(request: Request) -> Request:
    """With the labels that the lake's decisions give, for its own flights and those it serves."""
    flights = {*request.labels, *flights_served(request)}
    decisions = maneuver_decisions(Lake(request.lake))
    labels = {key: maneuvers.as_labels(each) for key, each in decisions.items() if key in flights}
    return replace(request, labels=labels, complete=request.complete.intersection(labels))


def maneuver_decisions(lake: Lake) -> dict[str, list[Row]]:
    """By flight, oldest first."""
    sql = """
        select * exclude (replaced) from decisions where list_contains(?::text[], action)
        order by flight_id, decided_time, decision_id
    """
    by_flight = defaultdict(list)
    for each in lake.records(sql, [list(maneuvers.ACTIONS)]):
        by_flight[each["flight_id"]].append(each)
    return dict(by_flight)


def overrules(new: Label, old: Label) -> bool:
    return 2 * shared_s(new.span, old.span) > min(each.end_s - each.start_s for each in (new, old))
