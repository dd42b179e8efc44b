"""A maneuver that a user has named or timed, measured and graded as a found one is."""

from collections.abc import Sequence

import pyarrow as pa

from flightlake.labels import Label
from flightlake.lake.rows import Row


def measure_decided(row: Row, signals: pa.Table, labels: Sequence[Label]) -> list[Row]:
    """`labels` is all of the flight's maneuvers, since a turn is measured with its neighbours."""
    # Most commits and most decisions measure nothing, and need not wait for these.
    from flightlake.models.maneuvers.detection import Detection
    from flightlake.profile import stored_profile
    from flightlake.tasks.analysis.denoise import denoise
    from flightlake.tasks.analysis.grading import grade
    from flightlake.tasks.analysis.maneuver_inputs import ManeuverInputs, can_find_maneuvers
    from flightlake.tasks.analysis.measures import measure
    from flightlake.tasks.analysis.variants import with_variants
    from flightlake.tasks.context import Context
    from flightlake.tasks.ingest.stored_flight import flight_from

    flight, profile = flight_from(row, signals), stored_profile(row["profile"])
    context = Context(flight, row, profile)
    detections = [Detection(*each.span, each.label) for each in labels]
    if can_find_maneuvers(flight.signals):
        inputs = ManeuverInputs.of(flight, context, denoise(flight.signals))
        detections = with_variants(detections, inputs)
    return grade(measure(detections, flight.signals, context.height_ft), flight, profile)
