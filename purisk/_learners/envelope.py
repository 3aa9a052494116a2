"""A ranker that describes the confirmed rows, and does not set them against the rest.

A species lives within limits of heat, rain, soil and much else, so its sightings keep to a narrow
range of most features. A few dozen rows are too few for trees to find all those limits, but enough
to give each feature a mean and a variance. Far from every sighting, where the other rankers have
nothing to tell sites apart by, the distance still orders them.
"""

import numpy as np

from purisk._data.types import Floats, Ints

_MIN_VARIANCE = 0.02  # keeps a handful of positives, or a rare category, from seeming very narrow


class Envelope:
    """Minus the distance from the confirmed rows' centre, in the features where they are narrow."""

    def __init__(self, X: Floats, s: Ints) -> None:
        points = np.arcsinh(X, dtype=float)
        confirmed, others = (points[s == kind].var(axis=0) + _MIN_VARIANCE for kind in (1, 0))
        self.centre = points[s == 1].mean(axis=0)
        self.precision = np.maximum(1 / confirmed - 1 / others, 0)
        # From 0, where positives vary as much as any rows, to 1. Most tables give little.
        self.narrowness = max(1 - float(np.median(confirmed / others)), 0)

    def scores(self, X: Floats) -> Floats:
        return -np.sqrt((np.arcsinh(X, dtype=float) - self.centre) ** 2 @ self.precision)
