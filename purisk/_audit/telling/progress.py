"""How far the search has come: round by round, as a share of all, and as a prior."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from purisk._audit.inspections.count import HiddenCount
from purisk._audit.inspections.record import Record
from purisk._estimates.prior import PriorEstimate


@dataclass(frozen=True)
class ShareFound:
    """The share of the hidden positives that inspections have found.

    Attributes
    ----------
    value : float
        The finds, over the finds and those still hidden. A find counts even if it has since got
        a ticket.
    low : float
        The same, if as many are hidden as the count's range allows.
    """

    value: float
    low: float


def share_found(record: Record, hidden: HiddenCount) -> ShareFound:
    finds = record.n_finds
    return ShareFound(*(finds / (finds + n) if n else 1.0 for n in (hidden.value, hidden.high)))


def rounds_table(record: Record, hidden: HiddenCount) -> pd.DataFrame:
    numbers = pd.Index([planned.number for planned in record.rounds], name="round", dtype=int)
    done = record.lines.dropna(subset="outcome").groupby("round")
    sums = done.agg(
        inspected=("unit", "size"), forecast=("probability", "sum"), found=("outcome", "sum")
    )
    table = sums.reindex(numbers, fill_value=0).astype({"forecast": float, "found": int})
    # Each sheet remembers the count that the round before it left.
    counts = [(planned.hidden, planned.low, planned.high) for planned in record.rounds]
    counts.append((hidden.value, hidden.low, hidden.high))
    table[["hidden", "low", "high"]] = np.array(counts)[1:]
    return table


class MeasuredPrior(PriorEstimate):
    """The prior that follows from a measured count."""

    @classmethod
    def of(cls, low: float, value: float, high: float) -> "MeasuredPrior":
        priors = pd.Index([low, value, high], name="prior")
        table = pd.DataFrame({"weight": [0.0, 1.0, 0.0]}, priors)
        return cls(value, low, high, (low, high), informative=True, beats_chance=True, table=table)

    @property
    def summary(self) -> str:
        return (
            f"The prior is about {self.value:.3f}, and lies between {self.low:.3f} and "
            f"{self.high:.3f}. That is measured by inspections, and assumes nothing about tickets."
        )
