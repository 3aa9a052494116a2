"""Which columns drive the ranking: how far known positives sink without each, on held-out rows."""

import numpy as np
import pandas as pd

from purisk._audit.telling.whatif import Score, largest_first, spliced
from purisk._data.encoding import row_blocks
from purisk._data.types import Bools, Floats, Ints

_OTHERS = 2000  # rows to rank the positives among, and to take cells from
# Swaps per column: 300 leave an error near 0.01 on a strong column, and far less on a weak one.
_SWAPS, _ROUGH_SWAPS = 300, 40
# Of a wider table, up to 120 groups of columns are tried roughly, and 30 are searched further.
_GROUPS, _KEPT = 120, 30


def importance(score: Score, X: pd.DataFrame, positive: Bools) -> pd.Series:
    """By column, the fall in AUC when known positives get that cell from some other row.

    The AUC is of known positives against the other rows, each scored by models that never saw it.
    Columns that repeat each other stand in for each other, so each gets less than it would alone.
    """
    rng = np.random.default_rng(0)
    positives = np.resize(rng.permutation(np.flatnonzero(positive)), _SWAPS)
    others = rng.permutation(np.flatnonzero(~positive))[:_OTHERS]
    origin = np.concatenate([positives, others])  # the table below: the positives come first
    table, n_columns = X.iloc[origin], X.shape[1]
    scores = score(table, origin).round(8)
    among = np.sort(scores[_SWAPS:])

    def share_beaten(z: Floats) -> Floats:
        """Its mean over positives is the AUC. A tie counts half."""
        return (among.searchsorted(z, "left") + among.searchsorted(z, "right")) / (2 * len(among))

    def falls(groups: list[Ints], swaps: int) -> Floats:
        """For each group of columns, the mean fall of `swaps` positives that lose those cells."""
        swapped = np.array([np.isin(np.arange(n_columns), group) for group in groups])
        group, row = np.divmod(np.arange(len(groups) * swaps), swaps)  # one for each copy
        donor = _SWAPS + row % len(others)
        after = np.empty(len(row))
        for part in row_blocks(len(row), n_columns):
            sources = np.where(swapped[group[part]], donor[part, None], row[part, None])
            after[part] = score(spliced(table, sources), origin[row[part]]).round(8)
        return (share_beaten(scores[row]) - share_beaten(after)).reshape(-1, swaps).mean(axis=1)

    result, columns = np.zeros(n_columns), np.arange(n_columns)
    while len(columns) > _KEPT:
        groups = np.array_split(columns, min(len(columns), _GROUPS))
        rough = falls(groups, _ROUGH_SWAPS)
        for group, fall in zip(groups, rough, strict=True):
            result[group] = fall / len(group)
        columns = np.concatenate([groups[k] for k in largest_first(rough)[:_KEPT]])
    result[columns] = falls(list(columns[:, None]), _SWAPS)
    return pd.Series(result, X.columns, name="importance").iloc[largest_first(result)]
