"""A ranker that lets confirmations spread along the graph of nearest neighbours.

It is the one ranker that learns from the shape of the unlabeled rows. A row's neighbours always
come from other folds, so one graph serves all folds, and none ever links an asset to itself.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import randomized_svd

from purisk._data.tables import fingerprints
from purisk._data.tails import arcsinh
from purisk._data.types import Bools, Floats, Ints

# The weights of a row's eight nearest neighbours. By rank, so that sparse regions count as dense.
_CLOSENESS = np.arange(1, 9) ** -1.2
_CARRY = 0.85  # the share of a row's value that comes from its neighbours, not its own ticket
_STEPS = 20  # of spreading; 0.85 ** 20 is under 4%
_TREE_DIMENSIONS = 6  # up to here, a k-d tree finds neighbours faster than trying all
_WIDE, _COMPONENTS = 80, 48  # to save time, a wider table is cut to so many principal components
_PROBES, _CANDIDATES = 600, 3000  # rows that suffice to see how close rows differ
_PASSES = 4  # each finds its close rows by the last one's metric; more change little
_NUDGE = 1e-6  # far above rounding, and far below the distance between two different rows


class NeighbourGraph:
    """`tickets`, spread over the graph once for each fold, without that fold's rows."""

    def __init__(
        self, features: Floats, tickets: Floats, folds: Ints, rng: np.random.Generator
    ) -> None:
        self.metric = _local_metric(_drawn_in(features), folds, rng)
        self.points = place(_set_apart(features), self.metric)
        self.outside = outside = folds[:, None] != np.unique(folds)  # (rows, folds)
        self.closeness = _CLOSENESS[: outside.sum(axis=0).min()]
        n_rows, k = len(folds), len(self.closeness)

        neighbours = self._neighbours(self.points, folds)  # (rows, k)
        edges = sparse.csr_array(
            (np.tile(self.closeness, n_rows), neighbours.ravel(), np.arange(n_rows + 1) * k),
            shape=(n_rows, n_rows),
        )

        self.links = edges + edges.T
        # One column per fold, in which that fold's rows neither give nor pass on anything.
        self.values = self.spread(tickets, _CARRY, outside)
        self.held_out = self._score(self.values[neighbours, folds[:, None]])

    def spread(self, own: Floats, carry: float, allowed: Bools) -> Floats:
        """Values that are part a row's `own`, and part the mean of its `allowed` neighbours'."""
        total = self.links @ allowed.astype(float)
        carried = carry * allowed / np.where(total, total, 1)
        values = start = allowed * own[:, None]
        for _ in range(_STEPS):
            values = (1 - carry) * start + carried * (self.links @ values)
        return values

    def scores(self, features: Floats, folds: Ints | None) -> Floats:
        """With `folds`, each row sees the graph as that fold's rows did. Without, it sees all."""
        points = place(features, self.metric)
        if folds is not None:
            return self._score(self.values[self._neighbours(points, folds), folds[:, None]])
        values = self.values.sum(axis=1) / self.outside.sum(axis=1)
        return self._score(values[nearest(self.points, points, len(self.closeness))])

    def _score(self, neighbours_values: Floats) -> Floats:
        return np.sqrt(neighbours_values @ self.closeness)  # evens out the noise, as for counts

    def _neighbours(self, points: Floats, folds: Ints) -> Ints:
        """For each point, the nearest training rows outside its fold."""
        found = np.empty((len(points), len(self.closeness)), dtype=int)
        for fold in np.unique(folds):
            others, members = np.flatnonzero(self.outside[:, fold]), folds == fold
            found[members] = others[nearest(self.points[others], points[members], found.shape[1])]
        return found


def place(features: Floats, metric: Floats) -> Floats:
    return _drawn_in(features) @ metric


def _drawn_in(features: Floats) -> Floats:
    """Long tails are shortened, but gently, since the metric relies on straight relations."""
    return arcsinh(features / 2)


def _set_apart(features: Floats) -> Floats:
    """Nudge the copies of a row. The search would break their ties by its number of threads."""
    copies = pd.Index(fingerprints(features)).duplicated()
    nudged = features.astype(float)
    nudged[copies] += _NUDGE * np.random.default_rng(0).standard_normal(nudged[copies].shape)
    return nudged


def nearest(points: Floats, queries: Floats, k: int) -> Ints:
    algorithm = "kd_tree" if points.shape[1] <= _TREE_DIMENSIONS else "brute"
    search = NearestNeighbors(n_neighbors=k, algorithm=algorithm).fit(points)
    return search.kneighbors(queries, return_distance=False)


def _local_metric(points: Floats, folds: Ints, rng: np.random.Generator) -> Floats:
    """A linear map that shrinks the directions in which close rows differ. It uses no labels."""
    rows = rng.permutation(len(points))
    first = folds[rows] == folds[0]
    probes, pool = points[rows[first][:_PROBES]], points[rows[~first][:_CANDIDATES]]
    basis = np.eye(points.shape[1])
    if len(basis) > _WIDE:
        centred = pool - pool.mean(axis=0)
        basis = randomized_svd(centred, _COMPONENTS, n_iter=2, random_state=0)[2].T
        probes, pool = probes @ basis, pool @ basis
    metric = np.eye(basis.shape[1])
    for _ in range(_PASSES):
        found = nearest(pool @ metric, probes @ metric, min(3, len(pool)))
        steps = (probes[:, None] - pool[found]).reshape(-1, len(metric))
        variances, axes = np.linalg.eigh(steps.T @ steps / len(steps))
        # A tenth of the mean variance keeps a direction with none from swamping the others.
        metric = axes / np.sqrt(variances + (0.1 * variances.mean() or 1))
    return basis @ metric
