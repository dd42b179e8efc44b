"""Fitting the catalogue's recognisers, choosing between them, and calibrating the result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from flightlake.catalogue import CATALOGUE
from flightlake.models.lstm import SlidingLstm
from flightlake.models.maneuver_model import (
    LSTM_HZ,
    LSTM_INSET,
    ManeuverModel,
    log_odds,
    lstm_series,
)
from flightlake.models.motion import WIDTH, Motion
from flightlake.models.networks import Device, pick_device
from flightlake.models.recogniser import Recogniser
from flightlake.tasks.maneuvers import airborne_turns
from flightlake.tasks.training.examples import Example
from flightlake.tasks.training.matching import Tally, finds_in, is_right
from flightlake.tasks.training.recogniser import Flown, Recipe, fit_recogniser

# The LSTM must win a class by this much F1, since running it too takes time.
_CLEARLY_BETTER = 0.01


def fit_catalogued(examples: Sequence[Example], seed: int, device: Device = None) -> Recogniser:
    flown = []
    for each in examples:
        motion = Motion.of(each.smooth, each.flight.airborne)
        flown.append(
            Flown(motion, each.maneuvers, proposed=airborne_turns(each.flight.signals, motion))
        )
    return fit_recogniser(flown, list(CATALOGUE), Recipe(), seed, device)


def fit_lstm(
    examples: Sequence[Example], seed: int, epochs: int = 12, device: Device = None
) -> SlidingLstm:
    torch.manual_seed(seed)
    series, classes = [], []
    for n, example in enumerate(examples):
        motion = Motion.of(example.smooth, example.flight.airborne)
        series.append(lstm_series(motion) * (motion.mirror if n % 2 else 1))
        instants = motion.start_s + (np.arange(len(series[-1])) + 0.5) / LSTM_HZ
        classes.append(np.zeros(len(instants), int))
        for label in example.maneuvers:
            inset = LSTM_INSET * (label.end_s - label.start_s)
            inside = (instants > label.start_s + inset) & (instants < label.end_s - inset)
            classes[-1][inside] = list(CATALOGUE).index(label.label) + 1
    lstm = SlidingLstm(WIDTH, len(CATALOGUE) + 1).to(pick_device(device))
    lstm.fit(series, classes, epochs)
    return lstm


def tuned(model: ManeuverModel, validation: Sequence[Example]) -> ManeuverModel:
    """With each class given to the method that finds it best here, and confidence calibrated."""
    from sklearn.linear_model import LogisticRegression

    sdnn, lstm = (Tally.of(validation, model, method).f1() for method in ("sdnn", "lstm"))
    better = tuple(
        name for name in CATALOGUE if lstm.get(name, 0) > sdnn.get(name, 1) + _CLEARLY_BETTER
    )
    model = replace(model, by_lstm=better, calibration=(1.0, 0.0))
    judged = [
        (find, is_right(find, each.maneuvers))
        for each in validation
        for find in finds_in(each, model)
    ]
    odds = [[log_odds(find.confidence)] for find, _ in judged]
    # One right and one wrong at even odds keep the fit defined when every find is right.
    platt = LogisticRegression().fit(
        [*odds, [0], [0]], [*(right for _, right in judged), True, False]
    )
    return replace(model, calibration=(float(platt.coef_[0, 0]), float(platt.intercept_[0])))
