"""The results of a training and of an evaluation."""

from dataclasses import dataclass
from typing import Any

# By method, then by measure. The first method is the model, and its first measure the headline.
Scores = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Trained:
    weights: bytes
    # Its data, settings, seed and scores.
    about: dict[str, Any]
    no_worse: bool


@dataclass(frozen=True)
class Evaluation:
    # By title.
    tables: dict[str, Scores]
    rules: str = ""
    page: str = ""
    note: str = ""
