"""Teaching from users' labels: which stretches become examples, and how close a match must be."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from flightlake.labels import OTHER, Label
from flightlake.lake.decisions.maneuvers import replaces
from flightlake.lake.label_matching import FlightLabels
from flightlake.models.maneuvers.model import ManeuverModel
from flightlake.models.maneuvers.motion import Motion
from flightlake.models.maneuvers.pattern import SHORTEST_S, Pattern
from flightlake.models.maneuvers.taught import WIDEST_LIMIT, Taught, TaughtExample
from flightlake.numerics.spans import shared_s
from flightlake.reference.catalogue import CATALOGUE
from flightlake.tasks.analysis.maneuver_inputs import can_find_maneuvers
from flightlake.tasks.training.examples import Example
from flightlake.tasks.training.lake_changes import kept_maneuvers
from flightlake.tasks.training.matching import detections_in, is_correct
from flightlake.tasks.training.request import Request, flights_served
from flightlake.tasks.training.stored_flights import stored_examples

# Every example is searched for in every flight, so a figure keeps only a few that differ.
_MOST_EXAMPLES, _ALIKE = 12, 0.05
# Unlabelled flights may hold the figure too, so their nearest matches are passed over. The
# distance to ordinary flying is that of the match ranked three times their number, or tenth.
_RANK_PER_FLIGHT, _LEAST_RANK = 3, 10
# A limit as a share of the distance to ordinary flying, and to what a user said is not the figure.
_SHARE_OF_ORDINARY, _SHARE_OF_REJECTED = 0.36, 0.8
# The lowest limit for a figure with much motion, even in a lake that is full of it.
_LEAST_LIMIT = 0.12
_ORDINARY_FLIGHTS, _MATCHES_PER_FLIGHT = 40, 12


def teach(request: Request, current: ManeuverModel) -> ManeuverModel:
    """The model with examples from the request's labels, and the earlier finds that it keeps."""
    new = replace(current, taught=Taught(learn_examples(request, current)))
    before = current if request.builds_on_current else replace(current, taught=Taught())
    return replace(new, taught=replace(new.taught, kept=kept_maneuvers(request, before, new)))


def learn_examples(request: Request, model: ManeuverModel) -> list[TaughtExample]:
    """From the labelled flights, with limits set against those and a sample of the others."""
    others = [key for key in flights_served(request) if key not in request.labels]
    unlabelled: FlightLabels = {key: [] for key in others[:_ORDINARY_FLIGHTS]}
    with_unlabelled = replace(request, labels=request.labels | unlabelled)
    return with_limits(
        choose_examples(stored_examples(request), model), stored_examples(with_unlabelled)
    )


def choose_examples(flights: Iterable[Example], model: ManeuverModel) -> list[TaughtExample]:
    """The labelled stretches that the catalogue's recognisers do not find by themselves."""
    examples: list[TaughtExample] = []
    for flight in flights:
        figures = [each for each in flight.maneuvers if _teachable(each.label)]
        if not figures or not (motion := _motion(flight)):
            continue
        found = detections_in(flight, replace(model, taught=Taught()))
        for label in figures:
            long_enough = label.end_s - label.start_s >= SHORTEST_S
            if long_enough and motion.usable(np.array([label.span]))[0]:
                example = TaughtExample(label.label, Pattern.of(motion, label.span))
                if not is_correct(label, found) and _adds_to(example, examples):
                    examples.append(example)
    return examples


def _teachable(name: str) -> bool:
    """An exercise defined by power and height, such as slow flight, has no shape to match."""
    return CATALOGUE[name].test is not None if name in CATALOGUE else name != OTHER


def _adds_to(new: TaughtExample, examples: Sequence[TaughtExample]) -> bool:
    peers = [each.pattern for each in examples if each.name == new.name]
    return len(peers) < _MOST_EXAMPLES and not any(
        each.distances(new.pattern.sequence[None])[0] < _ALIKE
        and 0.8 < each.duration_s / new.pattern.duration_s < 1.25
        for each in peers
    )


def with_limits(examples: list[TaughtExample], flights: Iterable[Example]) -> list[TaughtExample]:
    """Each example with a limit well short of these flights' ordinary flying and rejections."""
    unlabelled: list[list[float]] = [[] for _ in examples]
    rejected: list[list[float]] = [[] for _ in examples]
    count = 0
    for flight in flights if examples else ():
        if not (motion := _motion(flight)):
            continue
        count += 1
        for n, example in enumerate(examples):
            own = [each.span for each in flight.maneuvers if each.label == example.name]
            spans, distances = example.pattern.nearest(motion, _MATCHES_PER_FLIGHT, outside=own)
            for (start_s, end_s), distance in zip(spans.tolist(), distances.tolist(), strict=True):
                denied = _is_rejected(Label(start_s, end_s, example.name), flight)
                (rejected if denied else unlabelled)[n].append(distance)
    rank = max(_RANK_PER_FLIGHT * count, _LEAST_RANK)
    return [
        replace(example, limit=_limit(example.pattern, sorted(rest + denied)[:rank], denied))
        for example, rest, denied in zip(examples, unlabelled, rejected, strict=True)
    ]


def _is_rejected(match: Label, flight: Example) -> bool:
    """Whether the labels say that this match is not the figure.

    A match on another of the users' own figures does not count, since there the nearer one wins.
    """
    labels = flight.maneuvers
    if flight.complete and not any(shared_s(match.span, each.span) for each in labels):
        return True
    return any(replaces(e, match) for e in labels if e.label == OTHER or e.label in CATALOGUE)


def _limit(pattern: Pattern, nearest: list[float], rejected: list[float]) -> float:
    ordinary = _SHARE_OF_ORDINARY * max(nearest, default=np.inf)
    limit = min(max(ordinary, _LEAST_LIMIT * min(pattern.size, 1)), WIDEST_LIMIT)
    return min(limit, _SHARE_OF_REJECTED * min(rejected, default=np.inf))


def _motion(flight: Example) -> Motion | None:
    if not can_find_maneuvers(flight.smooth):
        return None
    return Motion.of(flight.smooth, flight.flight.airborne).without_roll_direction()
