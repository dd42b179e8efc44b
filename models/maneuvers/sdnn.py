"""The self-selecting deep network (Li et al. 2023, section 2.2).

Beyond the paper it sees a margin around each candidate and says where the maneuver really starts
and ends, because a search cuts candidates more roughly than a person does.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from flightlake.models.maneuvers.motion import CHANGES, CIRCUMSTANCES, WIDTH
from flightlake.models.maneuvers.standard import STEPS
from flightlake.models.networks import outputs, softmax, tensor, train_loop, with_noise
from flightlake.numerics.arrays import Floats, Ints

MARGIN = 6
# An end moves no further out than the middle of the margin's last step.
MOST_SHIFT = (MARGIN - 0.5) / STEPS
BATCH = 128
_RECURRENT, _SIDE, _FUSED = 32, 20, 64


@dataclass(frozen=True)
class Inputs:
    # (n, STEPS + 2 MARGIN, WIDTH), (n, STEPS), and the rows of `Motion.summary`.
    sequences: Floats
    path_costs: Floats
    changes: Floats

    @property
    def arrays(self) -> tuple[Floats, Floats, Floats]:
        return self.sequences, self.path_costs, self.changes


@dataclass(frozen=True)
class Predictions:
    # (n, classes), with "other" first.
    probabilities: Floats
    # (n, 2): how far the start and the end should move, as shares of the duration.
    shifts: Floats
    # (n, steps + 2): the weight of each time step, then of the path costs and of the changes.
    attention: Floats


class Sdnn(nn.Module):
    def __init__(self, classes: int, self_selecting: bool = True) -> None:
        """Without self-selection it is the paper's plain DNN."""
        super().__init__()
        self.self_selecting = self_selecting
        self.recurrent = nn.LSTM(WIDTH, _RECURRENT, 2, batch_first=True, bidirectional=True)
        self.moments = nn.Linear(2 * _RECURRENT, _SIDE)
        self.path = nn.Linear(STEPS, _SIDE)
        self.changes = nn.Linear(CHANGES + len(CIRCUMSTANCES), _SIDE)
        self.fuse = nn.Linear(2 * _RECURRENT + 2 * _SIDE, _FUSED)
        self.asks = nn.Linear(_FUSED, _SIDE)
        self.offers = nn.Linear(_SIDE, _SIDE, bias=False)
        self.score = nn.Linear(_SIDE, 1, bias=False)
        self.classify = nn.Linear(_FUSED + _SIDE, classes)
        self.locate = nn.Linear(2 * _RECURRENT, 2)

    def forward(
        self, sequences: Tensor, path: Tensor, changes: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        states, (last, _) = self.recurrent(sequences)
        sides = [torch.tanh(self.path(torch.sqrt(path))), torch.tanh(self.changes(changes))]
        fused = torch.tanh(self.fuse(torch.cat([last[-2], last[-1], *sides], dim=1)))

        offered = torch.cat([torch.tanh(self.moments(states)), torch.stack(sides, dim=1)], dim=1)
        scores = self.score(torch.tanh(self.asks(fused)[:, None] + self.offers(offered)))
        attention = torch.softmax(scores, dim=1)
        selected = (attention * offered).sum(dim=1) * self.self_selecting

        # Each end is the mean position of the steps that look like it.
        places = (torch.arange(states.shape[1], device=states.device) + 0.5 - MARGIN) / STEPS
        ends = (torch.softmax(self.locate(states), dim=1) * places[:, None]).sum(dim=1)
        shifts = ends - ends.new_tensor([0, 1])
        return self.classify(torch.cat([fused, selected], dim=1)), shifts, attention[..., 0]

    def predict(self, inputs: Inputs) -> Predictions:
        scores, shifts, attention = outputs(self, *inputs.arrays, batch=BATCH)
        return Predictions(softmax(scores), shifts, attention)

    def fit(self, inputs: Inputs, classes: Ints, shifts: Floats, epochs: int) -> None:
        """`shifts` is NaN for examples with no maneuver to locate."""
        sequences, path, changes = (tensor(each, self) for each in inputs.arrays)
        targets, moves = tensor(classes, self).long(), tensor(np.nan_to_num(shifts), self)
        located = tensor(np.isfinite(shifts), self)

        def loss(chosen: Tensor) -> Tensor:
            scores, moved, _ = self(with_noise(sequences[chosen]), path[chosen], changes[chosen])
            missed = ((moved - moves[chosen]).abs() * located[chosen]).mean()
            return nn.functional.cross_entropy(scores, targets[chosen]) + 10 * missed

        train_loop(self, loss, len(targets), epochs, batch=64, rate=3e-3, decay=0.01)
