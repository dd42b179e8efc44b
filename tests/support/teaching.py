"""Training as the flow does it, without the seconds that Prefect takes to start."""

from dataclasses import astuple, replace

from flightlake.lake.decisions.maneuvers import label_of, lay_over, row_of
from flightlake.lake.model_store import EVERY_FLEET
from flightlake.models.maneuvers.detection import Detection
from flightlake.tasks.planning.training import plan_teaching
from flightlake.tasks.training import fit_and_compare
from flightlake.tasks.training.label_sources import maneuver_decisions
from flightlake.tasks.training.lake_changes import _analysed
from flightlake.tasks.training.request import Request


def train(lake, labels, fresh=False, **options):
    """Teach, make the version current, and return what `train` would print from."""
    current = lake.models.pins().of("maneuvers", None)
    request = Request("maneuvers", lake.path, current=current, labels=labels, **options)
    request = plan_teaching(request, fresh)
    request = replace(request, learned=lake.models.learned(current))
    trained = fit_and_compare.compare(request, fit_and_compare.fit(request), [])
    stored = trained.weights, request.stored_labels(), trained.about
    lake.models.register("maneuvers", *stored, EVERY_FLEET, trained.no_worse)
    return trained.about


def maneuvers(lake):
    """By flight, what a backfill with the current version would store."""
    request = Request("maneuvers", lake.path, current=lake.models.pins().of("maneuvers", None))
    model = fit_and_compare.current_models(request).maneuvers
    flights = [key for (key,) in lake.tuples("select flight_id from flights")]
    decisions, by_flight = maneuver_decisions(lake), {}
    for flight, (found,) in _analysed(lake, flights, [model]):
        rows = [row_of(each) | {"found": each} for each in found]
        standing, _ = lay_over(rows, decisions.get(flight.flight_id, []))
        by_flight[flight.flight_id] = [
            each.get("found") or Detection(*astuple(label_of(each))) for each in standing
        ]
    return by_flight
