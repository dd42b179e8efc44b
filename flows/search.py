"""The `search` flow."""

from pathlib import Path
from typing import TYPE_CHECKING

from flightlake.flows.runtime.lake_flow import lake_flow
from flightlake.flows.runtime.options import RunOptions
from flightlake.flows.runtime.task_calls import Opaque, call_task, edge_from, lake_task, result_of
from flightlake.flows.runtime.workers import Needs, start_workers
from flightlake.lake import Lake
from flightlake.lake.rows import Row
from flightlake.models.devices import CPU, on_device
from flightlake.tasks.fleet.search_results import SearchResult, merge_results

if TYPE_CHECKING:
    from flightlake.tasks.fleet.search import Query

# A worker takes about as long to start as this many recorded hours take to search.
_HOURS_A_WORKER = 2000


@lake_flow
def search(
    flight_id: str,
    start_s: float,
    end_s: float,
    lake: str | Path = "lake",
    *,
    top: int = 10,
    fleet: str | None = None,
    encoded: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    device: str = CPU,
) -> SearchResult:
    """The `top` stretches of the lake, or of one fleet, that are most like the given one."""
    from flightlake.tasks.fleet.search import flight_batches, prepare_query, recorded_hours

    options, opened = RunOptions(workers, scheduler, device), Lake(lake)
    query = Opaque(prepare_query(opened, flight_id, start_s, end_s, top, encoded))
    batches = flight_batches(opened, fleet)
    worthwhile = int(sum(map(recorded_hours, batches)) / _HOURS_A_WORKER)

    with start_workers(options, worthwhile) as cluster:
        cluster.check(Needs(opened.path))
        used = device if encoded else CPU  # The autoencoder is a search's only network.
        futures = [
            cluster.submit(_search, query, Opaque(each), used, gpu=encoded) for each in batches
        ]
        states = [cluster.state_of(each) for each in futures]

    results = Opaque([result_of(each).content for each in states])
    merged = call_task(_merge, results, top, after=list(map(edge_from, states)))
    result: SearchResult = result_of(merged).content
    return result


@lake_task("search")
def _search(
    query: Opaque["Query"], flights: Opaque[list[Row]], device: str
) -> Opaque[SearchResult]:
    from flightlake.tasks.fleet.search import search_flights

    with on_device(device):
        return Opaque(search_flights(query.content, flights.content))


@lake_task("merge")
def _merge(results: Opaque[list[SearchResult]], top: int) -> Opaque[SearchResult]:
    return Opaque(merge_results(results.content, top))
