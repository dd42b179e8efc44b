"""A stored flight searched again, for what the recogniser nearly accepted."""

from collections.abc import Sequence

from threadpoolctl import threadpool_limits

from flightlake.labels import Label
from flightlake.lake import Lake
from flightlake.lake.rows import Row
from flightlake.models.maneuvers.detection import Detection
from flightlake.models.maneuvers.recogniser import LIKELY
from flightlake.profile import stored_profile
from flightlake.tasks.analysis.denoise import denoise
from flightlake.tasks.analysis.maneuvers import Search, near_misses
from flightlake.tasks.analysis.model_set import load_models
from flightlake.tasks.context import Context
from flightlake.tasks.ingest.stored_flight import flight_from


def search_again(lake: Lake, row: Row, found: Sequence[Label]) -> list[tuple[Detection, str]]:
    """Each near miss of the flight in this row of `flights`, and why it was left out."""
    flight = flight_from(row, lake.signals_of(row))
    profile = stored_profile(row["profile"])
    context = Context(flight, row, profile)
    search = Search.of(context.category, profile)
    model = load_models(lake.models.pins(), row["fleet"]).maneuvers
    # The networks are so small that further threads only wait for one another.
    with threadpool_limits(1):
        misses = near_misses(flight, context, denoise(flight.signals), search, model, found)
    return [
        (
            each,
            "it fails its definition" if each.confidence > LIKELY else "the model was unsure",
        )
        for each in misses
    ]
