"""Capsule networks for forecasting (Zhang, Liu, Duan and Wang), and the paper's two rivals.

Each takes windows of (n, seconds, channels) and gives (n, outputs).
"""

import torch
from torch import Tensor, nn


def squash(capsules: Tensor) -> Tensor:
    """Lengths brought under one, directions kept."""
    squared = (capsules**2).sum(dim=-1, keepdim=True)
    return capsules * squared / (1 + squared) / torch.sqrt(squared + 1e-8)


class Routing(nn.Module):
    """Dynamic routing by agreement, from (n, below, width) capsules to (n, above, size)."""

    def __init__(self, below: int, width: int, above: int, size: int, rounds: int) -> None:
        super().__init__()
        self.votes = nn.Parameter(torch.randn(below, width, above, size) * (above / below) ** 0.5)
        self.rounds = rounds

    def forward(self, capsules: Tensor) -> Tensor:
        votes = torch.einsum("nbw,bwas->nbas", capsules, self.votes)
        agreement = torch.zeros_like(votes[..., :1])
        # Only the last round carries gradients; the others just settle the couplings.
        with torch.no_grad():
            for _ in range(self.rounds - 1):
                parents = squash((agreement.softmax(dim=2) * votes).sum(dim=1))
                agreement = agreement + (votes * parents[:, None]).sum(dim=-1, keepdim=True)
        return squash((agreement.softmax(dim=2) * votes).sum(dim=1))


def _convolved(size: int) -> int:
    """A side of the window after a 3x3 convolution and a halving."""
    return (size - 2) // 2


class PublishedCapsNet(nn.Module):
    def __init__(self, seconds: int, channels: int, rounds: int) -> None:
        super().__init__()
        self.convolve = nn.Sequential(
            nn.Conv2d(1, 32, 3), nn.ReLU(), nn.Conv2d(32, 32, 2, stride=2)
        )
        self.routing = Routing(4 * _convolved(seconds) * _convolved(channels), 8, 21, 1, rounds)
        self.output = nn.Linear(21, 1)

    def forward(self, windows: Tensor) -> Tensor:
        maps = self.convolve(windows[:, None]).permute(0, 2, 3, 1)
        return self.output(self.routing(squash(maps.reshape(len(windows), -1, 8))).flatten(1))


class Cnn(nn.Module):
    def __init__(self, seconds: int, channels: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            *(nn.Conv2d(1, 32, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()),
            *(nn.Linear(32 * _convolved(seconds) * _convolved(channels), 21), nn.ReLU()),
            nn.Linear(21, 1),
        )

    def forward(self, windows: Tensor) -> Tensor:
        return self.layers(windows[:, None])


class Lstm(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.recurrent, self.output = nn.LSTM(channels, 32, batch_first=True), nn.Linear(32, 1)

    def forward(self, windows: Tensor) -> Tensor:
        return self.output(self.recurrent(windows)[0][:, -1])


class ImprovedCapsNet(nn.Module):
    """Takes summaries of (n, features), where the published one slides kernels across channels
    that have no order. Its upper capsules are vectors, and one network serves every horizon.
    """

    def __init__(self, features: int, horizons: int) -> None:
        super().__init__()
        self.primary = nn.Sequential(
            nn.Dropout(0.05), nn.Linear(features, 128), nn.GELU(), nn.Linear(128, 96)
        )
        self.routing = Routing(12, 8, 6, 8, rounds=3)
        # A capsule's length saturates, so large changes also need a path around the routing.
        self.output = nn.Sequential(nn.Dropout(0.1), nn.Linear(48 + 96, horizons))

    def forward(self, summaries: Tensor) -> Tensor:
        primary = self.primary(summaries)
        routed = self.routing(squash(primary.reshape(len(primary), -1, 8)))
        return self.output(torch.cat([routed.flatten(1), nn.functional.gelu(primary)], dim=1))
