"""What a fitted model keeps of the graph of neighbours: small clusters, and their targets."""

import numpy as np

from purisk._data.types import Floats
from purisk._learners.neighbours import NeighbourGraph, nearest, place
from purisk._learners.smooth import squared_distances

_MAX_PROTOTYPES = 1500  # bounds the size of a model and the time of a prediction
_CARRY = 0.6  # lower than for tickets, as probabilities are less noisy
_FAR_CARRY = 0.9  # reaches about ten links
_LEAST_NEED = 0.01  # so that a region of one class gets some prototypes too
_SQUARINGS = 3  # gives distance ** -16, under which only the nearest few count, in any dimension
_TOUCHING = 0.01  # added to each squared distance, where close rows are about 1 apart
_BLOCK = 100  # rows whose distances to all prototypes fit in a processor's cache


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
        cluster = np.unique(nearest(points[seeds], points, 1)[:, 0], return_inverse=True)[1]
        sums = [np.bincount(cluster, column) for column in (*graph.points.T, target)]
        means = (np.array(sums) / np.bincount(cluster)).T
        self.metric, self.centres, self.targets = graph.metric, means[:, :-1], means[:, -1]

    def scores(self, features: Floats) -> Floats:
        """The mean of the targets, weighted by a power of the distance (Shepard 1968)."""
        means = []
        for block in np.array_split(place(features, self.metric), 1 + len(features) // _BLOCK):
            weights = squared_distances(block, self.centres, _TOUCHING)
            np.reciprocal(weights, out=weights)
            for _ in range(_SQUARINGS):
                weights *= weights
            means.append(weights @ self.targets / weights.sum(axis=1))
        return np.concatenate(means)
