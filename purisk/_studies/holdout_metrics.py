"""Ordinary metrics on true outcomes, for many reweightings of the rows at once.

scikit-learn's would sort the rows again for each of a thousand resamples.
"""

from math import ceil

import numpy as np
from scipy import sparse

from purisk._data.types import Floats, Ints

METRICS = ["auc", "average_precision", "brier", "recall", "precision", "review_volume"]
# Past this many rows, neighbouring scores share a level. That moves an AUC by under 0.0001.
_MAX_LEVELS = 2_000


class HoldoutMetrics:
    """One model's results, summed by resampling unit so that a resample is a matrix product."""

    def __init__(self, y: Ints, probability: Floats, units: Ints) -> None:
        # Rows count as one level until the next positive, since only then does a curve turn.
        cuts = np.unique(probability[y == 1])
        cuts = cuts[:: ceil(len(cuts) / _MAX_LEVELS)]
        levels = sum(np.searchsorted(cuts, probability, side) for side in ("left", "right"))
        n_levels, n_units = 2 * len(cuts) + 1, units.max() + 1
        # (2 × levels, units): the negatives by level from the top down, then the positives.
        self.counts = sparse.csr_array(
            (np.ones(len(y)), (y * n_levels + (n_levels - 1 - levels), units)),
            shape=(2 * n_levels, n_units),
        )
        flagged = probability > 0.5
        # (3, units)
        self.sums = np.array(
            [np.bincount(units, v) for v in ((probability - y) ** 2, flagged, flagged * y)]
        )
        self.n_rows = len(y)

    def __call__(self, weights: Floats) -> Floats:
        """One row of `METRICS` for each row of unit weights."""
        negatives, positives = np.split(self.counts @ weights.T, 2)  # each (levels, resamples)
        found, false = positives.cumsum(axis=0), negatives.cumsum(axis=0)  # down to each level
        n_positive, n_negative = found[-1], false[-1]
        n_rows = n_positive + n_negative
        # A negative is beaten by the positives above it, and by half of those level with it.
        auc = (negatives * (found - positives / 2)).sum(axis=0) / (n_positive * n_negative)
        precisions = found / (found + false + np.finfo(float).tiny)
        average_precision = (positives * precisions).sum(axis=0) / n_positive

        squared_error, flagged, hits = self.sums @ weights.T
        brier, review_volume = squared_error / n_rows, flagged / n_rows * self.n_rows
        recall, precision = hits / n_positive, hits / np.where(flagged > 0, flagged, np.nan)
        return np.column_stack([auc, average_precision, brier, recall, precision, review_volume])
