"""Scoring maneuver finds on whole, uncut flights."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from flightlake.labels import Label
from flightlake.models.motion import Motion
from flightlake.models.recogniser import Find, Recogniser
from flightlake.models.uadtw import STEPS
from flightlake.spans import overlap
from flightlake.tasks.maneuvers import find_maneuvers, wanted_in, without_overlaps
from flightlake.tasks.training.examples import Example


def f1_scores(flights: Iterable[tuple[Sequence[Label], Sequence[Find]]]) -> dict[str, float]:
    """A find is right if its name matches and it shares half of its union with the label."""
    true, found, right = Counter[str](), Counter[str](), Counter[str]()
    for labels, finds in flights:
        true.update(label.label for label in labels)
        found.update(find.maneuver for find in finds)
        right.update(
            label.label
            for label in labels
            if any(
                find.maneuver == label.label
                and overlap(label.span, (find.start_s, find.end_s)) >= 0.5
                for find in finds
            )
        )
    scores = {name: 2 * right[name] / (true[name] + found[name]) for name in sorted(true)}
    return {"weighted F1": sum(scores[name] * true[name] for name in true) / true.total(), **scores}


def _by_uadtw_alone(example: Example, model: Recogniser) -> list[Find]:
    """The baseline: each candidate takes the name of its nearest standard, nearest first."""
    motion, names = Motion(example.smooth, example.flight.airborne), list(model.uadtw.standards)
    spans, classes = model.uadtw.search(motion, wanted_in(example.category))
    if len(spans) == 0:
        return []
    distances = model.uadtw.match(motion.sequences(spans, STEPS)).distances
    # The search's limits are loose on purpose; alone, it does best with much tighter ones.
    limits = np.array([each.warped_limit for each in model.uadtw.standards.values()]) / 3
    finds = [
        Find(names[k], spans[n, 0], spans[n, 1], 1.0, float(distances[n, k]))
        for n, k in enumerate(classes)
        if k == distances[n].argmin() and distances[n, k] < limits[k]
    ]
    return without_overlaps(sorted(finds, key=lambda find: find.uadtw_distance))


def _without_definitions(example: Example, model: Recogniser) -> list[Find]:
    motion = Motion(example.smooth, example.flight.airborne)
    return without_overlaps(model.find(motion, wanted_in(example.category)))


def score_maneuvers(examples: Sequence[Example], model: Recogniser) -> dict[str, dict[str, float]]:
    methods: dict[str, Callable[[Example], list[Find]]] = {
        "UADTW, SDNN, definitions": lambda e: find_maneuvers(e.flight, e.smooth, e.category, model),
        "UADTW, SDNN": lambda each: _without_definitions(each, model),
        "UADTW alone": lambda each: _by_uadtw_alone(each, model),
    }
    return {
        name: f1_scores((each.maneuvers, method(each)) for each in examples)
        for name, method in methods.items()
    }
