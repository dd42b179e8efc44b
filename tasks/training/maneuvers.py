"""Fitting the catalogue's networks, and calibrating what they and the rules find."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from flightlake.models.maneuvers.lstm import SlidingLstm
from flightlake.models.maneuvers.model import (
    LSTM_INPUTS,
    LSTM_INSET,
    ManeuverModel,
    log_odds,
    lstm_series,
)
from flightlake.models.maneuvers.motion import WIDTH
from flightlake.models.maneuvers.recogniser import Recogniser
from flightlake.models.networks import Device, pick_device
from flightlake.reference.catalogue import CATALOGUE, SHAPES, SUSTAINED
from flightlake.tasks.analysis.catalogued import BY_RULE
from flightlake.tasks.analysis.maneuver_inputs import ManeuverInputs
from flightlake.tasks.training.examples import Example
from flightlake.tasks.training.matching import DetectionCounts, detections_in, is_correct
from flightlake.tasks.training.recogniser import LabelledMotion, Recipe, fit_recogniser

LSTM_NAMES = (*SHAPES, *SUSTAINED)
# One training flight in this many is given no height, so that the networks work without one.
_WITHOUT_HEIGHT = 7


def labelled_motions(examples: Sequence[Example]) -> list[LabelledMotion]:
    motions = []
    for n, example in enumerate(examples, 1):
        context = example.context
        if n % _WITHOUT_HEIGHT == 0:
            context = context.replaced(rough_height_ft=np.full(len(example.smooth), np.nan))
        inputs = ManeuverInputs.of(example.flight, context, example.smooth)
        motions.append(LabelledMotion(inputs.motion, example.maneuvers, proposed=inputs.turns))
    return motions


def fit_catalogued(examples: Sequence[Example], seed: int, device: Device = None) -> Recogniser:
    return fit_recogniser(labelled_motions(examples), list(SHAPES), Recipe(), seed, device)


def fit_lstm(
    examples: Sequence[Example],
    seed: int,
    names: Sequence[str] = LSTM_NAMES,
    epochs: int = 12,
    device: Device = None,
) -> SlidingLstm:
    torch.manual_seed(seed)
    series, classes = [], []
    for n, each in enumerate(labelled_motions(examples)):
        steps, instants_s = lstm_series(each.motion)
        # Every other sortie is mirrored in both its recordings, so no recorder favours one side.
        steps[:, :WIDTH] *= each.motion.mirror if n // 2 % 2 else 1
        series.append(steps)
        classes.append(np.zeros(len(steps), int))
        # A step has one class, so a figure is laid over the long exercise that holds it.
        for label in sorted(each.labels, key=lambda label: label.start_s - label.end_s):
            inset = LSTM_INSET * (label.end_s - label.start_s)
            inside = (instants_s > label.start_s + inset) & (instants_s < label.end_s - inset)
            classes[-1][inside] = names.index(label.label) + 1 if label.label in names else 0
    lstm = SlidingLstm(LSTM_INPUTS, len(names) + 1).to(pick_device(device))
    lstm.fit(series, classes, epochs)
    return lstm


def calibrated(model: ManeuverModel, validation: Sequence[Example]) -> ManeuverModel:
    """The model, with each confidence the chance of being right on the validation flights."""
    from sklearn.linear_model import LogisticRegression

    model = replace(model, calibration=(1.0, 0.0))
    precision: dict[str, float] = {}
    # A rule is right more often beside the networks, which explain away some of its mistakes.
    for method, names in (("rules", CATALOGUE), ("best", BY_RULE)):
        counts = DetectionCounts.of(validation, model, method)
        # Laplace smoothing keeps each estimate short of certainty.
        precision |= {n: (counts.right[n] + 1) / (counts.found[n] + 2) for n in names}
        model = replace(model, rule_precision=dict(precision))
    checked = [
        (log_odds(detection.confidence), is_correct(detection, each.maneuvers))
        for each in validation
        for detection in detections_in(each, model)
        if detection.label in SHAPES and detection.label not in BY_RULE
    ]
    odds, right = zip(*checked, (0.0, True), (0.0, False), strict=True)
    platt = LogisticRegression().fit(np.reshape(odds, (-1, 1)), right)
    return replace(model, calibration=(float(platt.coef_[0, 0]), float(platt.intercept_[0])))
