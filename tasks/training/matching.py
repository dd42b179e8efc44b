"""Scoring maneuver finds on whole, uncut flights."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from flightlake.labels import OTHER, Label
from flightlake.models.maneuver_model import ManeuverModel
from flightlake.models.motion import Motion
from flightlake.models.recogniser import Find
from flightlake.spans import overlap, shared_s
from flightlake.tasks.maneuvers import Search, find_maneuvers, resolved
from flightlake.tasks.training.examples import Example
from flightlake.tasks.training.scores import Scores

_METHODS = {"default": "best", "SDNN": "sdnn", "LSTM": "lstm", "UADTW": "uadtw"}


def is_right(find: Label, labels: Iterable[Label]) -> bool:
    """Its name matches a label with which it shares half of their union."""
    return any(each.label == find.label and overlap(each.span, find.span) >= 0.5 for each in labels)


def finds_in(example: Example, model: ManeuverModel, recogniser: str = "best") -> list[Find]:
    """The model's own finds: a label that it keeps for this very flight would be no test."""
    search = Search(example.category, recogniser=recogniser)
    finds = find_maneuvers(example.flight, example.smooth, search, replace(model, labelled={}))
    aliases = model.aliases if example.simulated else {}
    return [replace(find, label=aliases.get(find.label, find.label)) for find in finds]


@dataclass
class Tally:
    true: Counter[str] = field(default_factory=Counter)
    found: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)
    # Each find's confidence, and whether it was right.
    judged: list[tuple[float, bool]] = field(default_factory=list)

    @classmethod
    def of(
        cls, examples: Iterable[Example], model: ManeuverModel, recogniser: str = "best"
    ) -> "Tally":
        tally = cls()
        for example in examples:
            tally.add(example, finds_in(example, model, recogniser))
        return tally

    def add(self, example: Example, finds: Sequence[Find]) -> None:
        labels = example.maneuvers
        if not example.complete:  # A find in unlabelled time is neither right nor wrong.
            finds = [
                f
                for f in finds
                if 2 * sum(shared_s(f.span, e.span) for e in labels) > f.end_s - f.start_s
            ]
        self.true.update(label.label for label in labels if label.label != OTHER)
        self.found.update(find.label for find in finds)
        self.right.update(label.label for label in labels if is_right(label, finds))
        self.judged += [(find.confidence, is_right(find, labels)) for find in finds]

    def f1(self) -> dict[str, float]:
        return {
            name: 2 * self.right[name] / (self.true[name] + self.found[name])
            for name in sorted(self.true)
        }

    def weighted_f1(self) -> float:
        """Each class by its number of cases, a find of a class never flown counting against all."""
        strays = sum(count for name, count in self.found.items() if name not in self.true)
        weighted = sum(score * self.true[name] for name, score in self.f1().items())
        return weighted / (self.true.total() + strays / 2) if self.true or strays else 1.0

    def calibration_error(self) -> float:
        """The mean gap between confidence and the share right, over ten bins of confidence."""
        confidence, right = np.array(self.judged).reshape(-1, 2).T
        gaps = np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)
        return float(np.abs(gaps).sum() / max(len(right), 1))


def _networks_alone(example: Example, model: ManeuverModel) -> list[Find]:
    """UADTW and SDNN as published: a search for every class, and no definition applied."""
    motion = Motion.of(example.smooth, example.flight.airborne)
    return resolved(model.catalogued.find(motion, Search(example.category).wanted))


def score_maneuvers(examples: Iterable[Example], model: ManeuverModel) -> Scores:
    tallies = {name: Tally() for name in (*_METHODS, "SDNN, no definitions")}
    for example in examples:
        for name, method in _METHODS.items():
            tallies[name].add(example, finds_in(example, model, method))
        if example.simulated:
            tallies["SDNN, no definitions"].add(example, _networks_alone(example, model))
    scores: Scores = {
        name: {
            "weighted F1": each.weighted_f1(),
            **each.f1(),
            "calibration error": each.calibration_error(),
        }
        for name, each in tallies.items()
        if each.true or each.found
    }
    cases = tallies["default"].true
    return scores | {"cases": {"weighted F1": cases.total(), **cases}}
