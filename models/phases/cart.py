"""A pruned Gini tree (Wang, Xu and Yan), grown by scikit-learn and kept as arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from flightlake.models.kernels import kernel
from flightlake.models.stored import Weights
from flightlake.numerics.arrays import Floats, Ints

_GRID = {"max_depth": [8, 12, 16], "ccp_alpha": [1e-5, 5e-5, 2e-4]}


@dataclass(frozen=True)
class Tree:
    """One entry a node. A leaf's `left` is -1."""

    feature: Ints
    threshold: Floats
    left: Ints
    right: Ints
    shares: Floats
    # Training rows, class first, replayed beside new labels to prevent forgetting.
    replay: Floats = field(default_factory=lambda: np.empty((0, 0)))
    version: str = "unsaved"

    @classmethod
    def load(cls, weights: Weights) -> "Tree":
        nodes = weights.part("nodes")
        replay = nodes.pop("rehearsal")  # Its name in model files.
        return cls(**nodes, replay=replay, version=weights.version)

    def weights(self) -> Weights:
        nodes = {name: each for name, each in asdict(self).items() if name != "version"}
        nodes["rehearsal"] = nodes.pop("replay")
        return Weights.of({"nodes": nodes}, {})

    @classmethod
    def untuned(cls, features: Floats, classes: Ints, count: int, seed: int) -> "Tree":
        """Grown until every leaf is pure."""
        from sklearn.tree import DecisionTreeClassifier

        return cls._of(DecisionTreeClassifier(random_state=seed).fit(features, classes), count)

    @classmethod
    def tuned(cls, features: Floats, classes: Ints, flights: Ints, count: int, seed: int) -> "Tree":
        """Depth and pruning are cross-validated by flight, since neighbouring samples leak."""
        from sklearn.model_selection import GridSearchCV, GroupKFold
        from sklearn.tree import DecisionTreeClassifier

        tree = DecisionTreeClassifier(min_samples_leaf=10, random_state=seed)
        search = GridSearchCV(
            tree, _GRID, scoring="f1_macro", cv=GroupKFold(min(3, len(set(flights))))
        )
        return cls._of(search.fit(features, classes, groups=flights).best_estimator_, count)

    @classmethod
    def _of(cls, fitted: Any, count: int) -> "Tree":
        grown = fitted.tree_
        shares = np.zeros((grown.node_count, count), np.float32)
        shares[:, fitted.classes_] = grown.value[:, 0]
        return cls(
            grown.feature, grown.threshold, grown.children_left, grown.children_right, shares
        )

    def probabilities(self, features: Floats) -> Floats:
        rows = np.ascontiguousarray(features, np.float32)
        return self.shares[leaves(rows, 0, self.feature, self.threshold, self.left, self.right)]

    def rules(
        self, features: Sequence[str], classes: Sequence[str], node: int = 0
    ) -> Iterator[str]:
        """The tree as indented lines. A branch whose leaves all agree is printed as one leaf."""
        if len(answers := self._answers(node)) == 1:
            yield classes[answers.pop()]
            return
        for sign, child in (("<=", self.left[node]), (">", self.right[node])):
            first, *rest = self.rules(features, classes, child)
            test = f"{features[self.feature[node]]} {sign} {self.threshold[node]:.4g}:"
            yield from (
                [test, *(f"  {line}" for line in (first, *rest))] if rest else [f"{test} {first}"]
            )

    def _answers(self, node: int) -> set[int]:
        if self.left[node] < 0:
            return {int(self.shares[node].argmax())}
        return self._answers(self.left[node]) | self._answers(self.right[node])


def leaves(
    rows: Floats, root: int, feature: Ints, threshold: Floats, left: Ints, right: Ints
) -> Ints:
    """The node at which each row ends."""
    ends = np.empty(len(rows), np.int64)
    _find_leaves(rows, int(root), feature, threshold, left, right, ends)
    return ends


@kernel()
def _find_leaves(
    rows: Floats, root: int, feature: Ints, threshold: Floats, left: Ints, right: Ints, ends: Ints
) -> None:
    for n in range(len(rows)):
        node = root
        while left[node] >= 0:
            node = left[node] if rows[n, feature[node]] <= threshold[node] else right[node]
        ends[n] = node
