"""What a training or an evaluation is asked to do, checked before any of it starts."""

import hashlib
import json
from collections import Counter
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path

from flightlake.lake import Lake
from flightlake.lake.clocks import Clock
from flightlake.lake.label_matching import FlightLabels, Reference
from flightlake.lake.model_store import EVERY_FLEET
from flightlake.storage.locations import Location

# Fewer labelled flights than this cannot spare any for the comparison.
_FEWEST_TO_HOLD_OUT = 4
_MOST_FORECAST_FLIGHTS = 200


@dataclass(frozen=True)
class Request:
    task: str
    lake: str | Path
    fleet: str = EVERY_FLEET
    seed: int = 0
    # The version to compare with and build on. None is the shipped one.
    current: Location | None = None
    # A forecaster's flights have no labels.
    labels: FlightLabels = field(default_factory=dict)
    # The flights whose unlabelled time holds nothing of note.
    complete: frozenset[str] = frozenset()
    # The flights that the current version learned, on which it cannot be tested.
    learned: frozenset[str] = frozenset()
    # False where the current version's teaching is to be left behind.
    builds_on_current: bool = False
    target: str = "flight_path_deg"
    methods: tuple[str, ...] = ()
    reference: Reference | None = None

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
        # A forecaster cannot do without a validation flight, so it takes a learned one if it must.
        eligible = self.labels.keys() - self.learned or (
            self.labels.keys() if self.task == "forecast" else ()
        )
        for key in sorted(eligible, key=_shuffled):
            if len(chosen) < max(len(self.labels) // 4, 1) and all(
                flights_with[name] > 1 for name in names[key]
            ):
                chosen.add(key)
                flights_with.subtract(names[key])
        return chosen

    def stored_labels(self) -> bytes:
        """The labels as JSON, with each flight's clock, since a fuller copy may start earlier."""
        clocks = flight_clocks(Lake(self.lake))
        flights = {
            key: {
                "clock": clocks[key][1],
                "complete": key in self.complete,
                "labels": list(map(astuple, each)),
            }
            for key, each in self.labels.items()
        }
        return json.dumps(flights).encode()


def flight_clocks(lake: Lake) -> dict[str, tuple[str, Clock]]:
    """For each id, old ones too: the kept flight's id and clock."""
    sql = """
        with ids as (
            select flight_id as id, kept_flight_id as flight_id from duplicates
            union select flight_id, flight_id from flights
        )
        select id, flight_id, epoch(start_time) - start_s, (covered_s::json ->> '$[0][0]')::double
        from ids join flights using (flight_id)
    """
    return {key: (kept, Clock(*clock)) for key, kept, *clock in lake.tuples(sql)}


def _shuffled(flight_id: str) -> bytes:
    return hashlib.sha256(flight_id.encode()).digest()


def flights_served(request: Request) -> list[str]:
    """The flights that the new version would analyse, shuffled so that the first are a sample."""
    lake = Lake(request.lake)
    own = {fleet for task, fleet in lake.models.current() if task == request.task}

    def served(fleet: str) -> bool:
        return fleet == request.fleet or (request.fleet == EVERY_FLEET and fleet not in own)

    rows = lake.tuples("select flight_id, coalesce(fleet, '') from flights")
    return sorted((key for key, fleet in rows if served(fleet)), key=_shuffled)


def flights_by_fleet(lake: Lake, fleet: str | None) -> dict[str, list[str]]:
    """Each fleet's flights, or a fair sample of a large one's. Flights of no fleet go under ""."""
    sql = "select coalesce(fleet, ''), list(flight_id) from flights group by 1 order by 1"
    fleets = dict(lake.tuples(sql))
    if fleet is not None:
        lake.require_fleet(fleet)
    return {
        name: sorted(ids, key=_shuffled)[:_MOST_FORECAST_FLIGHTS]
        for name, ids in fleets.items()
        if fleet in (None, name)
    }
