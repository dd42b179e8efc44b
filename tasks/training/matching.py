"""Scoring maneuver detections on whole, uncut flights."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from flightlake.labels import OTHER, Label
from flightlake.models.maneuvers.detection import Detection
from flightlake.models.maneuvers.model import ManeuverModel
from flightlake.models.maneuvers.taught import Taught
from flightlake.numerics.spans import overlap
from flightlake.reference.catalogue import CATALOGUE
from flightlake.reference.catalogue.overlaps import inside
from flightlake.tasks.analysis.maneuvers import Search, find_maneuvers
from flightlake.tasks.training.examples import Example
from flightlake.tasks.training.scores import Scores

_METHODS = {
    "default": "best",
    "plain rules": "rules",
    "SDNN": "sdnn",
    "LSTM": "lstm",
    "UADTW": "uadtw",
}


def is_correct(detection: Label, labels: Iterable[Label]) -> bool:
    """Whether a label has the same name and an intersection over union of at least a half."""
    return any(
        each.label == detection.label and overlap(each.span, detection.span) >= 0.5
        for each in labels
    )


def detections_in(
    example: Example, model: ManeuverModel, recogniser: str = "best"
) -> list[Detection]:
    """The model's own detections, without those that it keeps from an earlier version."""
    search = Search(example.category, recogniser=recogniser)
    # The simulator labels no figure of the users' own, so a find of one could not be scored.
    examples = [e for e in model.taught.examples if e.name in CATALOGUE or not example.simulated]
    model = replace(model, taught=Taught(examples))
    return find_maneuvers(example.flight, example.context, example.smooth, search, model)


@dataclass
class DetectionCounts:
    true: Counter[str] = field(default_factory=Counter)
    found: Counter[str] = field(default_factory=Counter)
    right: Counter[str] = field(default_factory=Counter)
    # Each detection's confidence, and whether it was right.
    outcomes: list[tuple[float, bool]] = field(default_factory=list)
    # By (flown, found). `OTHER` stands for a miss, and for a detection where nothing was flown.
    confusion: Counter[tuple[str, str]] = field(default_factory=Counter)
    # Detections of classes that the flights were not labelled for.
    unlabelled: Counter[str] = field(default_factory=Counter)
    # How far each end of each correct detection lies from the label's.
    ends_off_s: list[float] = field(default_factory=list)
    hours: float = 0.0

    @classmethod
    def of(
        cls, examples: Iterable[Example], model: ManeuverModel, recogniser: str = "best"
    ) -> "DetectionCounts":
        counts = cls()
        for example in examples:
            counts.add(example, detections_in(example, model, recogniser))
        return counts

    def add(self, example: Example, detections: Sequence[Detection]) -> None:
        labels = example.maneuvers
        if not example.complete:  # A detection in unlabelled time is neither right nor wrong.
            detections = [each for each in detections if inside(each, labels)]
        detections = [
            each
            for each in detections
            if is_correct(each, labels) or not inside(each, example.unscored)
        ]
        if (classes := example.classes) is not None:
            self.unlabelled.update(each.label for each in detections if each.label not in classes)
            detections = [each for each in detections if each.label in classes]
            labels = [each for each in labels if each.label in classes]
        self.true.update(label.label for label in labels if label.label != OTHER)
        self.found.update(each.label for each in detections)
        self.right.update(label.label for label in labels if is_correct(label, detections))
        self.outcomes += [(each.confidence, is_correct(each, labels)) for each in detections]
        self._add_pairs([each for each in labels if each.label != OTHER], detections)
        airborne_s = example.flight.airborne.sum() / example.smooth.rate_hz
        self.hours += (
            airborne_s if example.complete else sum(e.end_s - e.start_s for e in labels)
        ) / 3600

    def _add_pairs(self, labels: Sequence[Label], detections: Sequence[Detection]) -> None:
        unmatched = list(detections)
        for label in labels:
            same = [each for each in unmatched if overlap(each.span, label.span) >= 0.5]
            detection = max(same, key=lambda each: each.label == label.label, default=None)
            self.confusion[label.label, detection.label if detection else OTHER] += 1
            if detection:
                unmatched.remove(detection)
            if detection and detection.label == label.label:
                self.ends_off_s += [
                    abs(detection.start_s - label.start_s),
                    abs(detection.end_s - label.end_s),
                ]
        self.confusion.update((OTHER, each.label) for each in unmatched)

    def overall(self) -> dict[str, float]:
        right = self.right.total()
        return {
            "weighted F1": self.weighted_f1(),
            "mean F1 of the classes": float(np.mean(list(self.f1().values()) or [np.nan])),
            "precision": right / max(self.found.total(), 1),
            "recall": right / max(self.true.total(), 1),
            "mean end error, s": float(np.mean(self.ends_off_s or [np.nan])),
            "false finds an hour": (self.found.total() - right) / max(self.hours, 1e-9),
            "calibration error": self.calibration_error(),
        }

    def by_class(self) -> Scores:
        return {
            name: {
                "precision": self.right[name] / max(self.found[name], 1),
                "recall": self.right[name] / self.true[name],
                "F1": score,
                "cases": self.true[name],
            }
            for name, score in self.f1().items()
        }

    def matrix(self) -> Scores:
        """The confusion matrix: true classes as rows, detected ones as columns numbered alike."""
        names = [*sorted(self.true.keys() | self.found.keys()), OTHER]
        return {
            f"{row} {flown}": {
                str(n): self.confusion[flown, found] for n, found in enumerate(names, 1)
            }
            for row, flown in enumerate(names, 1)
        }

    def f1(self) -> dict[str, float]:
        return {
            name: 2 * self.right[name] / (self.true[name] + self.found[name])
            for name in sorted(self.true)
        }

    def weighted_f1(self) -> float:
        """F1 weighted by cases. A detection of a class never flown counts against the total."""
        spurious = sum(count for name, count in self.found.items() if name not in self.true)
        weighted = sum(score * self.true[name] for name, score in self.f1().items())
        return weighted / (self.true.total() + spurious / 2) if self.true or spurious else 1.0

    def calibration_error(self) -> float:
        """The mean gap between confidence and the share right, over ten bins of confidence."""
        confidence, right = np.array(self.outcomes).reshape(-1, 2).T
        gaps = np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)
        return float(np.abs(gaps).sum() / max(len(right), 1))


def score_maneuvers(examples: Iterable[Example], model: ManeuverModel) -> dict[str, Scores]:
    by_method = {name: DetectionCounts() for name in _METHODS}
    for example in examples:
        for name, method in _METHODS.items():
            by_method[name].add(example, detections_in(example, model, method))
    default, f1 = by_method["default"], {name: each.f1() for name, each in by_method.items()}
    tables = {
        "by method": {name: each.overall() for name, each in by_method.items()},
        "the default, by class": default.by_class(),
        "F1 by class and method": {
            name: {method: each[name] for method, each in f1.items()} for name in f1["default"]
        },
        "the default's confusion matrix": default.matrix(),
    }
    if default.unlabelled:
        tables["the default's detections of classes that are not labelled"] = {
            name: {"found": count} for name, count in default.unlabelled.most_common()
        }
    return tables
