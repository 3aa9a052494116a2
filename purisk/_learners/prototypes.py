"""What a fitted model keeps of the graph of neighbours: small clusters, and their targets."""

import numpy as np

from purisk._data.types import Floats
from purisk._learners.neighbours import NeighbourGraph, nearest, place
from purisk._learners.smooth import squared_distances

_MAX_PROTOTYPES = 2000  # bounds the size of a model
_CARRY = 0.7  # lower than for tickets, as probabilities are less noisy
_FAR_CARRY = 0.9  # reaches about ten links
_LEAST_NEED = 0.01  # so that a region of one class gets some prototypes too
_SQUARINGS = 3  # gives distance ** -16, under which only the nearest few count, in any dimension
_TOUCHING = 0.01  # added to each squared distance, where close rows are about 1 apart
# A row is compared with the hubs, and then with its nearest hub's shortlist alone.
_HUBS, _SHORTLIST = 48, 256
_HUB_MOVES = 2  # steps of k-means, which give the hubs regions of more equal size


class Prototypes:
    def __init__(self, graph: NeighbourGraph, target: Floats, rng: np.random.Generator) -> None:
        def spread(values: Floats, carry: float) -> Floats:
            return graph.spread(values, carry, np.ones((len(values), 1), dtype=bool))[:, 0]

        target = spread(target, _CARRY)
        # Detail is needed where the classes meet, so that rows differ from their surroundings.
        need = spread(np.abs(target - spread(target, _FAR_CARRY)), _CARRY) + _LEAST_NEED
        n_seeds = min(len(target) // 2, _MAX_PROTOTYPES)
        seeds = rng.choice(len(target), n_seeds, replace=False, p=need / need.sum())

        # A last coordinate sets likely positives far apart, so that no cluster mixes the classes.
        points = np.column_stack([graph.points, np.ptp(graph.points) * (target > 0.5)])
        means = _cluster_means(points, points[seeds], np.column_stack([graph.points, target]))
        self.metric, self.centres, self.targets = graph.metric, means[:, :-1], means[:, -1]

        self.hubs = self.centres[:_HUBS]
        for _ in range(_HUB_MOVES):
            self.hubs = _cluster_means(self.centres, self.hubs, self.centres)
        # Each hub lists the prototypes that it is nearest to, and those that it misses by least.
        # Rounding, here and below, keeps ties the same on every processor.
        to_hubs = squared_distances(self.hubs, self.centres, 0)
        missed_by = (to_hubs - to_hubs.min(axis=0)).round(6)
        self.shortlists = np.argsort(missed_by, axis=1, kind="stable")[:, :_SHORTLIST]

    def scores(self, features: Floats) -> Floats:
        """The mean of the targets, weighted by a power of the distance (Shepard 1968)."""
        points, means = place(features, self.metric), np.empty(len(features))
        hubs = squared_distances(points, self.hubs, 0).round(6).argmin(axis=1)
        for hub in np.unique(hubs):
            rows, listed = np.flatnonzero(hubs == hub), self.shortlists[hub]
            weights = squared_distances(points[rows], self.centres[listed], _TOUCHING)
            np.reciprocal(weights, out=weights)
            for _ in range(_SQUARINGS):
                weights *= weights
            means[rows] = weights @ self.targets[listed] / weights.sum(axis=1)
        return means


def _cluster_means(points: Floats, seeds: Floats, values: Floats) -> Floats:
    """For each seed that is nearest to some points, the mean of those points' rows of `values`."""
    cluster = np.unique(nearest(seeds, points, 1)[:, 0], return_inverse=True)[1]
    return np.column_stack([np.bincount(cluster, v) / np.bincount(cluster) for v in values.T])
