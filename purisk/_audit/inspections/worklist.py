"""Queues: rows or assets with no ticket and no outcome, the likeliest hidden positive first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from purisk._data.types import Bools, Floats, Ints
from purisk._theory.calibration import shift_to_total
from purisk._theory.losses import sigmoid


@dataclass(frozen=True)
class Queue:
    order: Ints  # the numbers of its rows or assets
    log_odds: Floats  # at the middle prior
    by_prior: Floats  # probabilities, as (queue, priors)
    middle: int

    @classmethod
    def of(cls, log_odds: Floats, included: Bools, middle: int) -> "Queue":
        """`log_odds` has the shape (rows or assets, priors)."""
        numbers = np.flatnonzero(included)
        # Log-odds still order the rows where their probabilities have all reached 0 or 1. Rounding
        # keeps the last bits from breaking a tie.
        order = numbers[np.argsort(-log_odds[numbers, middle].round(9), kind="stable")]
        return cls(order, log_odds[order, middle], sigmoid(log_odds[order]), middle)

    @property
    def probabilities(self) -> Floats:
        return self.by_prior[:, self.middle]

    def raised_to(self, total: float) -> Floats:
        """The probabilities, if they had to add up to at least `total`."""
        return sigmoid(self.log_odds + max(shift_to_total(self.log_odds, total), 0))

    def table(self, labels: pd.Index, ids: pd.DataFrame) -> pd.DataFrame:
        """The queue under the user's own labels, with the columns that name each record."""
        table = self._across_priors(self.by_prior, "probability")
        names = ids.iloc[self.order].reset_index(drop=True)
        return pd.concat([table, names], axis=1).set_axis(labels[self.order])

    def expected_finds(self, budgets: Ints) -> pd.DataFrame:
        depth = np.minimum(budgets, len(self.order))
        sums = self.by_prior[: depth.max(initial=0)].cumsum(axis=0)
        finds = np.vstack([np.zeros(self.by_prior.shape[1]), sums])[depth]
        return self._across_priors(finds, "finds").set_axis(pd.Index(budgets, name="budget"))

    def _across_priors(self, values: Floats, name: str) -> pd.DataFrame:
        low, high = values.min(axis=1), values.max(axis=1)
        return pd.DataFrame(
            {name: values[:, self.middle], f"{name}_low": low, f"{name}_high": high}
        )


def asset_table(queue: Queue, ids: pd.Index, assets: Ints) -> pd.DataFrame:
    return queue.table(ids, pd.DataFrame({"rows": np.bincount(assets)}))
