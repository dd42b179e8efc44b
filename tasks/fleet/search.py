"""The stretches of a lake that are most like a given one."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from flightlake.errors import UsageError
from flightlake.flight import Signals
from flightlake.lake import Lake
from flightlake.lake.model_store import Pins
from flightlake.lake.rows import Row
from flightlake.models.maneuvers.motion import CHANNELS_READ, NEEDS, Motion
from flightlake.models.maneuvers.pattern import SHORTEST_S, STEPS, Pattern
from flightlake.tasks.fleet.search_results import Match, SearchResult

MOST_MATCHES = 10_000
# Slower than this, a fast roll could not be followed from one sample to the next.
_SLOWEST_HZ = 2
# A batch takes a few seconds, beside which a task costs little. A small lake is split too.
_BATCH_HOURS, _FEWEST_BATCHES = 300, 4


@dataclass(frozen=True)
class Query:
    lake: str | Path
    flight_id: str
    span: tuple[float, float]
    pattern: Pattern
    top: int
    # An example that was flown in the air is looked for only there.
    in_air: bool
    # Whether the shipped autoencoder encodes the series before DTW.
    encoded: bool = False


def prepare_query(
    lake: Lake, flight_id: str, start_s: float, end_s: float, top: int = 10, encoded: bool = False
) -> Query:
    """Raises `UsageError` if the stretch cannot be looked for."""
    if not 1 <= top <= MOST_MATCHES:
        raise UsageError(f"--top must be from 1 to {MOST_MATCHES:,}")
    if not (math.isfinite(start_s) and math.isfinite(end_s) and end_s - start_s >= SHORTEST_S):
        raise UsageError(f"--to must be at least {SHORTEST_S} s after --from")
    row = lake.flight(flight_id)
    if start_s < row["start_s"] - 1 or end_s > row["end_s"] + 1:
        raise UsageError(f"{flight_id} runs from {row['start_s']:g} to {row['end_s']:g} s")
    span = start_s, end_s
    for in_air in (True, False):
        motion = stored_motion(lake, row, end_s - start_s, in_air)
        if motion and motion.usable(np.array([span]))[0]:
            pattern = Pattern.of(motion, span)
            return Query(lake.path, row["flight_id"], span, pattern, top, in_air, encoded)
    raise UsageError("that stretch lacks pitch, roll, heading or altitude, which a search needs")


def flight_batches(lake: Lake, fleet: str | None = None) -> list[list[Row]]:
    """The lake's flights, or one fleet's, in batches of about equal work."""
    if fleet is not None:
        lake.require_fleet(fleet)
    flights = lake.records(
        "select flight_id, month, rate_hz, start_s, end_s from flights "
        "where $1::text is null or coalesce(fleet, '') = $1 order by flight_id",
        [fleet],
    )
    count = max(math.ceil(recorded_hours(flights) / _BATCH_HOURS), _FEWEST_BATCHES)
    return [flights[first::count] for first in range(min(count, len(flights)))]


def recorded_hours(flights: Sequence[Row]) -> float:
    return float(sum(each["end_s"] - each["start_s"] for each in flights)) / 3600


def search_flights(query: Query, flights: Sequence[Row]) -> SearchResult:
    """The nearest stretches in one batch."""
    lake, pattern = Lake(query.lake), _encoded(query.pattern) if query.encoded else query.pattern
    nearest: list[Match] = []
    searched = []
    for row in flights:
        if motion := stored_motion(lake, row, pattern.duration_s, query.in_air):
            searched.append(row)
            example = [query.span] if row["flight_id"] == query.flight_id else []
            within = nearest[-1].distance if len(nearest) == query.top else math.inf
            spans, distances = pattern.nearest(motion, query.top, within, example)
            matches = [
                Match(distance, row["flight_id"], *span)
                for distance, span in zip(distances.tolist(), spans.tolist(), strict=True)
            ]
            nearest = heapq.nsmallest(query.top, nearest + matches)
    hours = recorded_hours(searched)
    return SearchResult(nearest, len(searched), hours, len(flights) - len(searched))


def stored_motion(lake: Lake, row: Row, duration_s: float, in_air: bool = True) -> Motion | None:
    """A flight's motion, at no higher a rate than a pattern of this duration can use.

    None if it lacks a channel that is needed, or has been removed since it was listed.
    """
    samples = lake.rows_of(row, "signals", [*CHANNELS_READ, "airborne"])
    stride = max(int(row["rate_hz"] / max(_SLOWEST_HZ, STEPS / duration_s)), 1)
    airborne = samples["airborne"].to_numpy()
    # Taxiing is left out, but for a moment at each end that shows the speed on the runway.
    flown = np.flatnonzero(airborne if in_air else np.ones_like(airborne))
    present = [name for name in CHANNELS_READ if samples[name].null_count < len(samples)]
    if len(flown) <= 2 * stride or not set(NEEDS) <= set(present):
        return None
    kept = slice(max(flown[0] - stride, 0), flown[-1] + stride + 1, stride)
    channels = {name: samples[name].to_numpy()[kept].astype(np.float64) for name in present}
    start_s = row["start_s"] + kept.start / row["rate_hz"]
    motion = Motion.of(Signals(row["rate_hz"] / stride, start_s, channels), airborne[kept])
    motion = motion.without_roll_direction()
    if in_air:
        return motion
    missing = np.isnan([channels[name] for name in NEEDS]).any(axis=0)
    return replace(motion, unusable=missing.cumsum())


def _encoded(pattern: Pattern) -> Pattern:
    from flightlake.tasks.analysis.model_set import load_models  # Only this search needs torch.

    autoencoder = load_models(Pins({}), None).maneuvers.catalogued.uadtw.autoencoder
    return replace(pattern, encode=autoencoder.encode)
