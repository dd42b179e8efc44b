"""The sliding-window LSTM (Wang, Wang, Yang, Mi and Qu): maneuvers without end points.

Every step of a window is labelled, not only its centre, so windows need hardly overlap.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor, nn

from flightlake.models.kernels.viterbi import viterbi
from flightlake.models.networks import outputs, softmax, tensor, train_loop, with_noise
from flightlake.numerics.arrays import Floats, Ints, Mask
from flightlake.numerics.spans import stretches

WINDOW, _EDGE = 160, 24
BATCH = 64
_HIDDEN = 32
_CHANGE_COST = 3.0


class SlidingLstm(nn.Module):
    def __init__(self, channels: int, classes: int) -> None:
        super().__init__()
        self.recurrent = nn.LSTM(channels, _HIDDEN, 2, batch_first=True, bidirectional=True)
        self.dense = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(2 * _HIDDEN, 48), nn.ReLU(), nn.Linear(48, classes)
        )

    def forward(self, windows: Tensor) -> Tensor:
        return self.dense(self.recurrent(windows)[0])

    def probabilities(self, series: Floats, wanted: Mask | None = None) -> Floats:
        """(steps, channels) as (steps, classes), each step classified well inside a window.

        Windows far from every `wanted` step are not run, and are given class 0.
        """
        stride = WINDOW - 2 * _EDGE
        pads = _EDGE, _EDGE + -len(series) % stride
        padded = np.pad(series, (pads, (0, 0)), mode="edge")
        windows = sliding_window_view(padded, WINDOW, axis=0)[::stride].transpose(0, 2, 1)
        run = np.ones(len(windows), bool)
        if wanted is not None:
            run &= sliding_window_view(np.pad(wanted, pads), WINDOW)[::stride].any(axis=1)
        (scores,) = outputs(self, windows[run], batch=BATCH)
        probabilities = np.zeros((len(windows), stride, scores.shape[-1]), np.float32)
        probabilities[..., 0], probabilities[run] = 1, softmax(scores[:, _EDGE:-_EDGE])
        return probabilities.reshape(-1, scores.shape[-1])[: len(series)]

    def segments(
        self, series: Floats, wanted: Mask | None = None
    ) -> list[tuple[int, int, int, float]]:
        """Each run of one class other than 0: class, first step, one past the last, probability."""
        if len(series) == 0 or (wanted is not None and not wanted.any()):
            return []
        probabilities = self.probabilities(series, wanted)
        # The path is sure to cross a step that can only be class 0, so one stands for a whole run.
        doubtful = probabilities[:, 0] < 1
        kept = doubtful | np.r_[True, doubtful[:-1]]
        classes = np.zeros(len(series), int)
        classes[kept] = viterbi(-np.log(probabilities[kept] + 1e-4), _CHANGE_COST)
        return [
            (int(classes[a]), a, b, float(probabilities[a:b, classes[a]].mean()))
            for a, b in stretches(classes)
            if classes[a]
        ]

    def fit(self, series: Sequence[Floats], classes: Sequence[Ints], epochs: int) -> None:
        """Each epoch cuts the series into windows afresh."""
        steps, targets = (
            tensor(np.concatenate(series), self),
            tensor(np.concatenate(classes), self).long(),
        )
        windows = len(steps) // WINDOW - 1
        # Without this the shortest maneuvers, a few steps each, would hardly count.
        counts = torch.bincount(targets).clamp(min=1)
        weight = (counts[0] / counts) ** 0.3

        def loss(chosen: Tensor) -> Tensor:
            firsts = chosen * WINDOW + torch.randint(WINDOW, chosen.shape)
            index = firsts[:, None] + torch.arange(WINDOW)
            scores = self(with_noise(steps[index])).transpose(1, 2)
            return nn.functional.cross_entropy(scores, targets[index], weight)

        train_loop(self, loss, windows, epochs, batch=24, rate=6e-3, decay=0.01)
