"""A ranker that describes the confirmed rows, and does not set them against the rest.

A species lives within limits of heat, rain, soil and much else, so its sightings keep to a narrow
range of most features. A few dozen rows are too few for trees to find all those limits, but enough
to give each feature a mean and a variance. Far from every sighting, where the other rankers have
nothing to tell sites apart by, the distance still orders them.
"""

import numpy as np
from scipy import stats

from purisk._data.tails import arcsinh
from purisk._data.types import Floats, Ints

_MIN_VARIANCE = 0.02  # keeps a feature in which the positives happen to agree from deciding alone


class Envelope:
    """Minus the distance from the confirmed rows' centre, in the features where they are narrow."""

    def __init__(self, X: Floats, s: Ints) -> None:
        self.graded = np.flatnonzero(((X != 0) & (X != 1)).any(axis=0))  # a category has no range
        positives, rest = (self._points(X[s == kind]) for kind in (1, 0))
        confirmed, others = _variances(positives), _variances(rest)
        self.centre = positives.mean(axis=0)
        self.precision = np.maximum(1 / confirmed - 1 / others, 0)
        # From 0, where positives vary as much as any rows, to 1. Most tables give little.
        self.narrowness = max(1 - float(np.median([*confirmed / others] or 1)), 0)

    def scores(self, X: Floats) -> Floats:
        return -np.sqrt((self._points(X) - self.centre) ** 2 @ self.precision)

    def _points(self, X: Floats) -> Floats:
        return arcsinh(X[:, self.graded])


def _variances(points: Floats) -> Floats:
    """Estimates that are too low just half the time. The usual ones make a few rows seem narrow."""
    squares = len(points) * points.var(axis=0)
    return np.asarray(squares / stats.chi2.median(max(len(points) - 1, 1)) + _MIN_VARIANCE)
