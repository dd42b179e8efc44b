"""Fitting and scoring the abnormal-state model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from flightlake.errors import UsageError
from flightlake.labels import ABNORMAL, Label
from flightlake.lake.schema import FEATURES
from flightlake.models.networks import Device
from flightlake.models.states.gp import GaussianProcess
from flightlake.models.states.srbm_gp import StateModel
from flightlake.numerics.arrays import Floats, Mask
from flightlake.profile.fleet import Category
from flightlake.tasks.analysis.disturbances import (
    CHECKS,
    UPSET,
    Disturbance,
)
from flightlake.tasks.analysis.features import Windows, window_features
from flightlake.tasks.analysis.states import assessable, find_states, model_inputs
from flightlake.tasks.training.added_disturbances import disturbed_windows
from flightlake.tasks.training.examples import Example
from flightlake.tasks.training.sample import Sample
from flightlake.tasks.training.scores import Scores
from flightlake.tasks.training.window_labels import (
    as_labels,
    centred_in,
    clear_windows,
    disturbances_in,
    is_unlabelled,
    true_states,
)

AS_STORED, CLEAR_ONLY = "SRBM-GP and limits", "SRBM-GP alone, on clear windows only"
_MOST_NORMAL, _MOST_ABNORMAL = 40_000, 12_000
_REPLAY_ROWS, _LABELLED_ROWS = 3000, 300
# In how many flights a disturbance must show to be routine, and the margin then put on its limit.
_FEWEST_FOR_ROUTINE, _ABOVE_ROUTINE = 3, 1.1
# The noise added to each input in training. The entropies depend on the recorder, and lateral load
# on the pilot's rudder work, so they get the most. The last input is the category, which gets none.
_JITTER = np.array(
    [*(1.0 if "entropy" in c.name else 0.7 if "lateral" in c.name else 0.1 for c in FEATURES), 0]
)


def _windows_of(example: Example) -> Windows:
    """The windows that the model can judge."""
    windows = window_features(example.smooth, example.flight.airborne)
    usable = assessable(windows)
    return replace(windows, start_s=windows.start_s[usable], features=windows.features[usable])


def fit_states(
    examples: Iterable[Example], seed: int, base: StateModel | None = None, device: Device = None
) -> StateModel:
    """With `base`, its stored windows are replayed, so that it does not forget them."""
    # Hours of a fleet's normal flying must not swamp the hazards that are replayed.
    most = [_REPLAY_ROWS, _REPLAY_ROWS] if base else [_MOST_NORMAL, _MOST_ABNORMAL]
    sample, rng = Sample(most, seed), np.random.default_rng(seed)
    fleet: dict[Category, list[list[Disturbance]]] = defaultdict(list)
    for example in examples:
        windows = _windows_of(example)
        calm, abnormal = clear_windows(example, windows, aerobatics=True)
        kept = calm | abnormal
        sample.add(model_inputs(windows, example.category)[kept], abnormal[kept], example.group)
        if base is None:
            for added in disturbed_windows(example.flight, windows.start_s[calm], rng):
                inputs = model_inputs(added, example.category)
                sample.add(inputs, np.ones(len(inputs), bool), example.group)
        if is_unlabelled(example):
            fleet[example.category].append(disturbances_in(example))
    if not len(sample.rows):
        raise UsageError("there is no airborne stretch of 25 s with pitch and roll to learn from")
    if base is None:
        model = StateModel.fit(sample.rows, sample.classes > 0, _JITTER, seed, device)
        return replace(model, replay=sample.replay(_REPLAY_ROWS))
    labelled = sample.rows[sample.classes > 0]
    inputs, classes = sample.with_replay(_uncontradicted(base.replay, labelled))
    # A few labelled windows would count for nothing beside whole flights of normal ones.
    extra = np.resize(labelled, (_LABELLED_ROWS if len(labelled) else 0, inputs.shape[1]))
    inputs, classes = np.vstack([inputs, extra]), np.append(classes, np.ones(len(extra), int))
    return replace(
        base.refitted(inputs, classes > 0, _JITTER, seed),
        labelled=labelled.astype(np.float16),
        limits=base.limits | {name: fleet_limits(each) for name, each in fleet.items()},
    )


def _uncontradicted(replay: Floats, labelled: Floats) -> Floats:
    """The replayed windows, less the normal ones that resemble what a user calls abnormal."""
    from sklearn.linear_model import LogisticRegression

    if not len(labelled):
        return replay
    normal = np.flatnonzero(replay[:, 0] == 0)
    # Only the features that the network relies on are compared.
    rows = np.nan_to_num(np.vstack([replay[normal, 1:], labelled])[:, _JITTER < 0.5])
    regression = LogisticRegression(C=0.1, class_weight="balanced", max_iter=1000)
    regression.fit(rows, np.arange(len(rows)) >= len(normal))
    return np.delete(replay, normal[regression.predict_proba(rows[: len(normal)])[:, 1] > 0.7], 0)


def fleet_limits(flights: Sequence[Sequence[Disturbance]]) -> dict[str, float]:
    """Higher limits for whatever is routine in a fleet, from each flight's disturbances.

    A size is routine if a tenth of the flights reach it, and three at least. An upset never is.
    """
    routine, limits = max(len(flights) // 10, _FEWEST_FOR_ROUTINE), {}
    for name, check in CHECKS.items():
        largest = [max((d.size for d in each if d.check == name), default=0) for each in flights]
        if check.kind != UPSET and np.count_nonzero(largest) >= routine:
            limits[name] = round(_ABOVE_ROUTINE * sorted(largest)[-routine], 3)
    return limits


def sampled_windows(examples: Iterable[Example], seed: int) -> Sample:
    """A sample of all the windows whose state is known."""
    sample = Sample([_MOST_NORMAL, _MOST_ABNORMAL], seed)
    for example in examples:
        windows = _windows_of(example)
        known, abnormal = true_states(example, windows)
        sample.add(model_inputs(windows, example.category)[known], abnormal[known], example.group)
    return sample


def _measures(flagged: Mask, abnormal: Mask) -> dict[str, float]:
    """Balanced accuracy is the mean over the classes that have any window."""
    shares = {"abnormal found": flagged[abnormal], "normal passed": ~flagged[~abnormal]}
    rates = {name: float(each.mean()) for name, each in shares.items() if len(each)}
    return {"balanced accuracy": float(np.mean(list(rates.values()))) if rates else 0.0, **rates}


def score_states(examples: Iterable[Example], model: StateModel) -> Scores:
    """The states as they are stored, beside each half of the method alone."""
    # For each method, pairs of what it flagged and what is abnormal.
    results: dict[str, list[Mask]] = defaultdict(list)
    for example in examples:
        windows = _windows_of(example)
        # What is routine in a real fleet says nothing about a simulated aircraft.
        used = replace(model, limits={}) if example.simulated else model
        rows = find_states(example.flight, windows, example.category, used)
        stored = [Label(r["start_s"], r["end_s"], ABNORMAL) for r in rows if r["state"] == ABNORMAL]
        flagged = model.probability(model_inputs(windows, example.category)) > 0.5
        known, abnormal = true_states(example, windows)
        for name, found in (
            (AS_STORED, centred_in(stored, windows)),
            ("SRBM-GP alone", flagged),
            ("limits alone", centred_in(as_labels(disturbances_in(example)), windows)),
        ):
            results[name].append(np.stack([found, abnormal])[:, known])
        calm, clear = clear_windows(example, windows, aerobatics=False)
        results[CLEAR_ONLY].append(np.stack([flagged, clear])[:, calm | clear])
    return {name: _measures(*np.hstack(each)) for name, each in results.items()}


@dataclass(frozen=True)
class LatentView:
    """One fold's test windows in a method's three dimensions, and its classifier there."""

    points: Floats
    abnormal: Mask
    process: GaussianProcess


def cross_validate(
    inputs: Floats, abnormal: Mask, flights: np.ndarray, jitter: Floats = _JITTER, seed: int = 0
) -> tuple[Scores, dict[str, LatentView]]:
    """Four folds by flight, with everything fitted afresh inside each."""
    from sklearn.decomposition import PCA
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import StratifiedGroupKFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    flagged = {
        name: np.zeros(len(inputs), bool) for name in ("SRBM-GP", "PCA-GP", "logistic regression")
    }
    folds = StratifiedGroupKFold(4, shuffle=True, random_state=seed)
    for train, test in folds.split(inputs, abnormal, flights):
        model = StateModel.fit(inputs[train], abnormal[train], jitter, seed)
        scaler = make_pipeline(SimpleImputer(keep_empty_features=True), StandardScaler())
        scaler.fit(inputs[train])
        seen, unseen = scaler.transform(inputs[train]), scaler.transform(inputs[test])
        pca = PCA(3, whiten=True, random_state=seed).fit(seen)
        views = {
            "SRBM-GP": LatentView(model.encode(inputs[test]), abnormal[test], model.process),
            "PCA-GP": LatentView(
                pca.transform(unseen),
                abnormal[test],
                GaussianProcess.fit(pca.transform(seen), abnormal[train], seed),
            ),
        }
        for name, each in views.items():
            flagged[name][test] = each.process.even_odds_probability(each.points) > 0.5
        regression = LogisticRegression(max_iter=1000, class_weight="balanced")
        regression.fit(seen, abnormal[train])
        flagged["logistic regression"][test] = regression.predict(unseen)
    return {name: _measures(each, abnormal) for name, each in flagged.items()}, views
