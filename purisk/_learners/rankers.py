"""The built-in rankers: randomised trees, boosting, and the smooth ones.

Each is wrong in its own way, and the stack weighs them by how they do on held-out rows. All learn
a `target` of about 0 to 1: first the tickets, and later each row's probability of being positive.
"""

from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.tree import ExtraTreeRegressor

from purisk._data.types import Floats, Ints
from purisk._learners.draws import draw
from purisk._learners.inputs import Features
from purisk._learners.relevance import relevant_features
from purisk._learners.smooth import Additive, Kernel, Words


class Effort(NamedTuple):
    """How large the tree models are. The values were chosen on the benchmarks' tables."""

    n_trees: int
    smallest_split: int  # rows
    boosting_rounds: int
    boosting_leaves: int
    boosting_loss: str
    neighbours: bool = True  # whether a small table also gets the graph
    kernel_ridge: float | None = None  # larger for a noisier target; None for no kernel
    # Boosting cuts right at training values. Set this far above them, its cuts give a training row
    # the same prediction when the row comes back in single precision.
    margin: float = 0.0


# Hidden positives blur the tickets, so these models are small. Tickets are counts of rare events.
ON_TICKETS = Effort(50, 8, 30, 8, "poisson", kernel_ridge=3)
# Probabilities are far less noisy than tickets, so boosting can be finer, and fewer trees will do.
ON_PROBABILITIES = Effort(20, 10, 32, 16, "squared_error", kernel_ridge=0.3, margin=2e-6)
# Inspected outcomes are clean too. They are few, which leaves boosting little to do.
ON_OUTCOMES = Effort(30, 6, 15, 8, "poisson")

_STRONGEST = 40  # features for boosting, whose time grows with each one
_MIN_OTHERS = 300  # rows to set against even a handful of positives, in a model that is fitted once


class BuiltInRankers:
    """One model of each kind that the features call for.

    The kernel weighs the features by `importances`, or else by those that its own trees find.
    """

    def __init__(
        self,
        features: Features,
        s: Ints,
        rng: np.random.Generator,
        target: Floats | None = None,
        effort: Effort = ON_TICKETS,
        importances: Floats | None = None,
    ) -> None:
        target = s.astype(float) if target is None else target
        self.dense: dict[str, Trees | Boosting | Additive | Kernel] = {}
        self.kept: Ints = np.arange(0)
        self.importances = np.zeros(features.dense.shape[1])
        # Checking hundreds of small models' arguments would take as long as fitting them.
        with config_context(skip_parameter_validation=True, assume_finite=True):
            if features.dense.size:
                self.kept, relevance = relevant_features(features.dense, s)
                dense = features.dense[:, self.kept]
                self.dense["trees"] = trees = Trees(dense, target, effort, rng)
                self.dense["boosting"] = Boosting(dense, target, s.sum(), effort, rng)
                self.dense["additive"] = Additive(dense, target, s.sum(), relevance, rng)
                if effort.kernel_ridge:
                    self.importances[self.kept] = trees.importances()
                    metric = (self.importances if importances is None else importances)[self.kept]
                    ridge = effort.kernel_ridge
                    self.dense["kernel"] = Kernel(dense, target, s.sum(), metric, ridge, rng)
            self.words = None if features.words is None else Words(features.words, target, rng)

    @property
    def names(self) -> list[str]:
        return [*self.dense, *(["words"] if self.words else [])]

    def keep(self, names: list[str]) -> None:
        self.dense = {name: model for name, model in self.dense.items() if name in names}
        self.words = self.words if "words" in names else None

    def columns(self, features: Features) -> list[Floats]:
        """Each ranker's scores, on the scale that its model fits on."""
        dense = np.ascontiguousarray(features.dense.take(self.kept, axis=1))
        columns = [model.scores(dense) for model in self.dense.values()]
        return columns + ([self.words.scores(features.words)] if self.words else [])

    def scores(self, features: Features) -> Floats:
        return np.column_stack(self.columns(features))


class Trees:
    """Extra trees, each on the positives and a fresh draw of not many more other rows."""

    MAX_POSITIVES = 1500  # in a tree; bounds the model's size
    OTHERS_PER_POSITIVE = 2  # few, so that a hidden positive misleads few of the trees
    UPPER = 0.08  # an upper split parts at least this share of the rows
    TRIED = 0.4  # the share of the features that each split tries

    def __init__(self, X: Floats, target: Floats, effort: Effort, rng: np.random.Generator) -> None:
        n_positive = min(target.sum(), self.MAX_POSITIVES)
        # With a handful of positives, a tree must still be able to split its few rows.
        smallest_split = int(np.clip(n_positive / 2, 4, effort.smallest_split))
        # Among many features, a few times their square root is as good, and quicker.
        tried = max(round(min(self.TRIED * X.shape[1], 3 * np.sqrt(X.shape[1]))), 1)
        seeds = np.random.RandomState(rng.integers(2**32))
        X, self.trees = _squashed(X), []
        for _ in range(effort.n_trees):
            rows = draw(target, n_positive, max(self.OTHERS_PER_POSITIVE * n_positive, 10), rng)
            tree = ExtraTreeRegressor(
                min_samples_split=smallest_split, max_features=tried, random_state=seeds
            )
            self.trees.append(tree.fit(X[rows], target[rows], check_input=False).tree_)

    def scores(self, X: Floats) -> Floats:
        X = _squashed(X)
        return np.divide(sum(tree.predict(X)[:, 0] for tree in self.trees), len(self.trees))

    def importances(self) -> Floats:
        """Each feature's gain in the upper splits. The lower ones mostly fit noise."""
        total = np.zeros(self.trees[0].n_features)
        for tree in self.trees:
            size, left, right = tree.n_node_samples, tree.children_left, tree.children_right
            upper = np.flatnonzero((left > 0) & (size >= self.UPPER * size[0]))
            error = tree.impurity * size
            gain = error[upper] - error[left[upper]] - error[right[upper]]
            total += np.bincount(tree.feature[upper], np.maximum(gain, 0), len(total))
        return total


def _squashed(X: Floats) -> Floats:
    """Extra trees cut a range at random. With the tails drawn in, more cuts fall among the rows."""
    return X / (2 + np.abs(X))


class Boosting:
    """Gradient boosting on the strongest features."""

    MAX_POSITIVES = 10_000
    OTHERS_PER_POSITIVE = 5  # more add time, and little else

    def __init__(
        self, X: Floats, target: Floats, n_tickets: int, effort: Effort, rng: np.random.Generator
    ) -> None:
        n_positive = min(target.sum(), self.MAX_POSITIVES)
        rows = draw(
            target, n_positive, max(self.OTHERS_PER_POSITIVE * n_positive, _MIN_OTHERS), rng
        )
        # From 500 tickets up, the model grows with the root of the evidence, at most threefold.
        growth = np.clip(np.sqrt(n_tickets / 500), 1, 3)
        self.model = HistGradientBoostingRegressor(
            loss=effort.boosting_loss,
            learning_rate=0.2,
            max_iter=int(effort.boosting_rounds * np.sqrt(growth)),
            max_leaf_nodes=int(effort.boosting_leaves * growth),
            max_bins=int(63 * growth),
            min_samples_leaf=15,
            l2_regularization=5,
            max_features=0.4,
            early_stopping=False,
            random_state=int(rng.integers(2**32)),
        ).fit(X[rows, :_STRONGEST].astype(float) + effort.margin, target[rows])

    def scores(self, X: Floats) -> Floats:
        rate = self.model.predict(X[:, :_STRONGEST])
        return np.log(rate) if self.model.loss == "poisson" else rate
