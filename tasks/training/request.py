"""What a training or an evaluation is asked to do, checked before any of it starts."""

import hashlib
import json
from collections import Counter
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path

from flightlake.errors import UsageError
from flightlake.labels import Label
from flightlake.lake import Lake
from flightlake.lake.labelled import FlightLabels, labels_in_lake
from flightlake.lake.model_store import EVERY_FLEET
from flightlake.spans import shared_s

# Fewer labelled flights than this cannot spare any for the comparison.
_FEWEST_TO_HOLD_OUT = 4
_MOST_FORECAST_FLIGHTS = 200


@dataclass(frozen=True)
class Request:
    task: str
    lake: Path
    fleet: str = EVERY_FLEET
    seed: int = 0
    # The version to compare with and build on. None is the shipped one.
    current: Path | None = None
    # A forecaster's flights have no labels.
    labels: FlightLabels = field(default_factory=dict)
    # The flights whose unlabelled time holds nothing of note.
    complete: frozenset[str] = frozenset()
    target: str = "flight_path_deg"
    methods: tuple[str, ...] = ()

    def only(self, flights: set[str]) -> "Request":
        return replace(
            self, labels={key: each for key, each in self.labels.items() if key in flights}
        )

    def held_out(self) -> set[str]:
        """A quarter of the flights, the same ones every time, but never a class's last example."""
        fewest = 2 if self.task == "forecast" else _FEWEST_TO_HOLD_OUT
        if len(self.labels) < fewest:
            return set()
        names = {key: {label.label for label in each} for key, each in self.labels.items()}
        flights_with = Counter(name for each in names.values() for name in each)
        chosen: set[str] = set()
        for key in sorted(self.labels, key=_shuffled):
            if len(chosen) < max(len(self.labels) // 4, 1) and all(
                flights_with[name] > 1 for name in names[key]
            ):
                chosen.add(key)
                flights_with.subtract(names[key])
        return chosen

    def stored_labels(self) -> bytes:
        labels = {key: list(map(astuple, each)) for key, each in self.labels.items()}
        return json.dumps({"labels": labels, "complete": sorted(self.complete)}).encode()


def _shuffled(flight_id: str) -> bytes:
    return hashlib.sha256(flight_id.encode()).digest()


def with_labels(request: Request, file: Path, complete: bool) -> Request:
    labels = labels_in_lake(file, request.task, Lake(request.lake))
    return replace(request, labels=labels, complete=frozenset(labels if complete else ()))


def with_earlier_labels(request: Request) -> Request:
    """What the current version was taught is kept, except where the new labels overrule it."""
    lake = Lake(request.lake)
    earlier = json.loads(lake.models.labels(request.current) or '{"labels": {}, "complete": []}')
    present = {
        key
        for (key,) in lake.run(
            "select flight_id from flights union select flight_id from duplicates",
            lambda result: result.fetchall(),
        )
    }
    labels = dict(request.labels)
    for key in earlier["labels"].keys() & present - request.complete:
        new, old = labels.get(key, []), (Label(*each) for each in earlier["labels"][key])
        kept = [
            o
            for o in old
            if not any(
                2 * shared_s(o.span, n.span) > min(o.end_s - o.start_s, n.end_s - n.start_s)
                for n in new
            )
        ]
        labels[key] = sorted(new + kept, key=lambda each: each.span)
    return replace(
        request,
        labels=dict(sorted(labels.items())),
        complete=request.complete | set(earlier["complete"]),
    )


def flights_by_fleet(lake: Lake, fleet: str | None) -> dict[str, list[str]]:
    """Each fleet's flights, or a fair sample of a large one's. Flights of no fleet go under ""."""
    sql = "select coalesce(fleet, ''), list(flight_id) from flights group by 1 order by 1"
    fleets = dict(lake.run(sql, lambda result: result.fetchall()))
    if fleet is not None and fleet not in fleets:
        raise UsageError(
            f"the lake has no fleet '{fleet}'; it has {', '.join(filter(None, fleets)) or 'none'}"
        )
    return {
        name: sorted(ids, key=_shuffled)[:_MOST_FORECAST_FLIGHTS]
        for name, ids in fleets.items()
        if fleet in (None, name)
    }
