"""Fitting and scoring the abnormal-state model."""

from collections.abc import Sequence

import numpy as np

from flightlake.arrays import Floats, Mask
from flightlake.labels import Label
from flightlake.lake.schema import FEATURES
from flightlake.models.networks import Device
from flightlake.models.srbm_gp import StateModel
from flightlake.tasks.features import Windows, window_features
from flightlake.tasks.states import assessable, model_inputs
from flightlake.tasks.training.examples import Example

# A window with less trouble than this in it is neither normal nor abnormal.
_EVIDENCE_S = {"upset": 6.0, "turbulence": 15.0}
_NORMAL_PER_ABNORMAL = 3


def _seconds_of(label: Label, windows: Windows) -> Floats:
    shared = np.minimum(windows.end_s, label.end_s) - np.maximum(windows.start_s, label.start_s)
    return np.maximum(shared, 0)


def labelled_windows(examples: Sequence[Example]) -> tuple[Floats, Mask]:
    """The model's inputs for each window that is clearly one or the other, and which it is."""
    inputs, abnormal = [], []
    for example in examples:
        windows = window_features(example.smooth, example.flight.airborne)
        # Aerobatics look like upsets, and only a profile can say that they were meant.
        figures = [
            each for each in example.maneuvers if each.label not in ("steep_turn", "chandelle")
        ]
        troubled, calm = np.zeros(len(windows.start_s), bool), assessable(windows)
        for label in (*example.hazards, *example.unusual, *figures):
            calm &= _seconds_of(label, windows) == 0
        for hazard in example.hazards:
            troubled |= _seconds_of(hazard, windows) >= _EVIDENCE_S[hazard.label]
        inputs.append(model_inputs(windows, example.category)[calm | troubled])
        abnormal.append(troubled[calm | troubled])
    return np.concatenate(inputs), np.concatenate(abnormal)


def _balanced(examples: Sequence[Example], seed: int) -> tuple[Floats, Mask]:
    inputs, abnormal = labelled_windows(examples)
    normal = np.random.default_rng(seed).permutation(np.flatnonzero(~abnormal))
    kept = np.append(np.flatnonzero(abnormal), normal[: _NORMAL_PER_ABNORMAL * abnormal.sum()])
    return inputs[kept], abnormal[kept]


def fit_states(examples: Sequence[Example], seed: int, device: Device = None) -> StateModel:
    # The entropies say as much about the recorder as the flight, so the model leans on them least.
    jitter = np.array([1.0 if "entropy" in column.name else 0.1 for column in FEATURES] + [0.0])
    return StateModel.fit(*_balanced(examples, seed), jitter, seed, device)


def score_states(
    examples: Sequence[Example], model: StateModel, training: Sequence[Example], seed: int
) -> dict[str, dict[str, float]]:
    """Beside logistic regression on the same features, fitted to `training`."""
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    baseline = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression(max_iter=1000))
    baseline.fit(*_balanced(training, seed))
    inputs, abnormal = labelled_windows(examples)
    flagged = {
        "SRBM-GP": model.probability(inputs) > 0.5,
        "logistic regression": baseline.predict(inputs),
    }
    return {
        name: {
            "balanced accuracy": float(each[abnormal].mean() + (~each[~abnormal]).mean()) / 2,
            "abnormal found": float(each[abnormal].mean()),
            "normal flagged": float(each[~abnormal].mean()),
        }
        for name, each in flagged.items()
    }
