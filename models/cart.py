"""A pruned Gini tree (Wang, Xu and Yan), grown by scikit-learn and kept as arrays."""

from dataclasses import asdict, dataclass

import numpy as np

from flightlake.arrays import Floats, Ints
from flightlake.models.kernels import kernel
from flightlake.models.stored import Weights

_GRID = {"max_depth": [6, 10, 14], "ccp_alpha": [2e-5, 1e-4, 5e-4]}


@dataclass(frozen=True)
class Tree:
    """One entry a node. A leaf's `left` is -1."""

    feature: Ints
    threshold: Floats
    left: Ints
    right: Ints
    shares: Floats
    version: str = "unsaved"

    @classmethod
    def load(cls, weights: Weights) -> "Tree":
        return cls(**weights.part("nodes"), version=weights.version)

    def weights(self) -> Weights:
        nodes = {name: each for name, each in asdict(self).items() if name != "version"}
        return Weights.of({"nodes": nodes}, {})

    @classmethod
    def fit(cls, features: Floats, classes: Ints, flights: Ints, seed: int) -> "Tree":
        """Depth and pruning are tuned in folds by flight, since neighbouring samples leak."""
        from sklearn.model_selection import GridSearchCV, GroupKFold
        from sklearn.tree import DecisionTreeClassifier

        search = GridSearchCV(
            DecisionTreeClassifier(min_samples_leaf=10, random_state=seed),
            _GRID,
            scoring="f1_macro",
            cv=GroupKFold(3),
        )
        best = search.fit(features, classes, groups=flights).best_estimator_
        grown = best.tree_
        shares = np.zeros((grown.node_count, classes.max() + 1), np.float32)
        shares[:, best.classes_] = grown.value[:, 0]
        return cls(
            grown.feature, grown.threshold, grown.children_left, grown.children_right, shares
        )

    def probabilities(self, features: Floats) -> Floats:
        rows = np.ascontiguousarray(features, np.float32)
        return self.shares[_leaves(rows, self.feature, self.threshold, self.left, self.right)]


@kernel()
def _leaves(rows: Floats, feature: Ints, threshold: Floats, left: Ints, right: Ints) -> Ints:
    leaves = np.empty(len(rows), np.int64)
    for n in range(len(rows)):
        node = 0
        while left[node] >= 0:
            node = left[node] if rows[n, feature[node]] <= threshold[node] else right[node]
        leaves[n] = node
    return leaves
