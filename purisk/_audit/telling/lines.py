"""The lines that people read, on a sheet or in the report: which record, how likely, and why."""

import numpy as np
import pandas as pd

from purisk._audit.inspections.plan import plan_round
from purisk._audit.inspections.units import Units
from purisk._audit.inspections.worklist import Queue
from purisk._audit.learning.search import Search
from purisk._audit.telling.reasons import reasons
from purisk._data.jobs import Seed
from purisk._data.types import Ints

# Each reason takes dozens of predictions. Nobody reads this many, so the rest go without.
_MOST_REASONS = 2000


def sheet(search: Search, queue: Queue, size: int, measure: bool, seed: Seed) -> pd.DataFrame:
    units = search.record.units
    numbers, columns = plan_round(search.record, queue, search.hidden, size, measure, seed)
    drawn = np.where(columns["chance"] < 1, "; drawn to measure what is left", "")
    why = [text + tail for text, tail in zip(_why(search, units, numbers), drawn, strict=True)]
    columns.insert(columns.columns.get_loc("outcome"), "reasons", why)
    return pd.concat([units.names(numbers), columns], axis=1)


def top(search: Search, units: Units, queue: Queue, n: int) -> pd.DataFrame:
    numbers = queue.order[:n]
    why = _why(search, units, numbers)
    return units.names(numbers).assign(probability=queue.probabilities[:n], reasons=why)


def _why(search: Search, units: Units, numbers: Ints) -> list[str]:
    """An asset's reasons are those of its highest-scoring row."""
    rows = np.flatnonzero(np.isin(units.of_row, numbers))
    scores = search.model.by_row(search.rankings.take(rows))[:, search.model.forecast.middle]
    highest = pd.Series(scores.round(9), rows).groupby(units.of_row[rows]).idxmax()
    explained = highest[numbers[:_MOST_REASONS]].to_numpy()
    why = reasons(search.model.score, search.table.X, explained, search.notes)
    return why + ["further down the worklist"] * (len(numbers) - len(why))
