"""Fitting and scoring the phase tree."""

from collections.abc import Callable, Sequence

import numpy as np

from flightlake.arrays import Ints, moving_mean
from flightlake.labels import Label
from flightlake.models.cart import Tree
from flightlake.tasks.phases import PHASES, as_labels, find_phases, phase_features
from flightlake.tasks.training.examples import Example

# Of each phase in each flight, so that the short phases count as much as cruise.
_MOST_SECONDS = 60


def by_second(labels: Sequence[Label], example: Example) -> Ints:
    """The index of each second's phase; -1 where it has none."""
    signals = example.smooth
    seconds = np.arange(signals.start_s, signals.end_s + 1e-6)
    which = np.searchsorted([each.start_s for each in labels], seconds, side="right") - 1
    return np.array([PHASES.index(e.label) if e.label in PHASES else -1 for e in labels])[which]


def fit_phases(examples: Sequence[Example], seed: int) -> Tree:
    rng = np.random.default_rng(seed)
    rows, classes, sorties = [], [], []
    for example in examples:
        features, _, _ = phase_features(example.smooth, example.flight.airborne)
        truth = by_second(example.phases, example)
        for phase in range(len(PHASES)):
            chosen = rng.permutation(np.flatnonzero(truth == phase))[:_MOST_SECONDS]
            rows.append(features[chosen])
            classes.append(truth[chosen])
            sorties.append(np.full(len(chosen), example.sortie))
    return Tree.fit(np.concatenate(rows), np.concatenate(classes), np.concatenate(sorties), seed)


def by_thresholds(example: Example) -> list[Label]:
    """The baseline: fixed limits on speed, bank and vertical speed, second by second."""
    seconds = example.smooth.resampled(1.0)
    flying = np.interp(seconds.time_s, example.smooth.time_s, example.flight.airborne) > 0.5
    speed = moving_mean(seconds.first_of("ground_speed_kt", "airspeed_kt"), 3)
    climb = seconds["vertical_speed_fpm"]
    rules = {
        "ground": ~flying & (speed < 20),
        "takeoff_roll": ~flying & (np.gradient(speed) > 0),
        "landing": ~flying,
        "turn": np.abs(seconds["roll_deg"]) > 10,
        "climb": climb > 250,
        "descent": climb < -250,
    }
    classes = np.select(list(rules.values()), list(map(PHASES.index, rules)), PHASES.index("level"))
    return as_labels(classes, example.smooth)


def score_phases(examples: Sequence[Example], tree: Tree) -> dict[str, dict[str, float]]:
    from sklearn.metrics import accuracy_score, precision_recall_fscore_support

    methods: dict[str, Callable[[Example], list[Label]]] = {
        "CART": lambda each: find_phases(each.smooth, each.flight.airborne, tree),
        "fixed thresholds": by_thresholds,
    }
    truth = np.concatenate([by_second(each.phases, each) for each in examples])
    scores = {}
    for name, method in methods.items():
        found = np.concatenate([by_second(method(each), each) for each in examples])
        precision, recall, _, _ = precision_recall_fscore_support(
            truth, found, labels=range(len(PHASES)), average="macro", zero_division=0
        )
        scores[name] = {
            "accuracy": accuracy_score(truth, found),
            "precision": precision,
            "recall": recall,
        }
    return scores
