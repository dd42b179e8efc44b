"""Format 1 kept users' labels of maneuvers with each model that was trained on them."""

from collections import defaultdict
from datetime import datetime

from flightlake.labels import Label
from flightlake.lake.clocks import Clock
from flightlake.lake.decisions.deciding import Signature, decide_labels
from flightlake.lake.decisions.overlay import Overlay
from flightlake.lake.model_store import ModelStore


def decide_trained_labels(overlay: Overlay, models: ModelStore) -> None:
    """The labels of every version become decisions, in the order in which they were given."""
    versions = {k: v for k, v in models.versions().items() if v["task"] == "maneuvers"}
    stored = {key: models.labels(models.path(key)) for key in versions}
    kept = overlay.kept_ids({key for each in stored.values() for key in each})
    by_flight = defaultdict(list)
    for version, about in versions.items():
        time = datetime.fromisoformat(about["created"])
        signature = Signature(None, time, f"A label that {version} was trained on")
        # A version repeats the labels of the one that it was built on.
        inherited = stored.get(about["settings"].get("compared_with"), {})
        for key, each in stored[version].items():
            earlier = inherited.get(key, {}).get("labels", [])
            labels = [Label(*label) for label in each["labels"] if label not in earlier]
            by_flight[kept[key]].append((labels, Clock(*each["clock"]), signature))
    for flight in map(overlay.load, overlay.flights(by_flight)):
        for labels, clock, signature in by_flight[flight.row["flight_id"]]:
            by_s = clock.shift_to(Clock.of(flight.row))
            decide_labels(flight, [each.shifted(by_s) for each in labels], signature)
        overlay.save(flight)
