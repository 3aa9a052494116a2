"""The worklist of another table, from an audit's fit."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from purisk._audit.inspections.units import id_columns
from purisk._audit.inspections.worklist import Queue, asset_table
from purisk._audit.learning.drift import moved_columns
from purisk._audit.learning.search import Search
from purisk._data.assets import has_ticket
from purisk._data.labels import as_typed, mark_confirmed, read_assets
from purisk._data.tables import as_frame, blank_rows, check_column, like_columns, to_pandas
from purisk._data.types import Table
from purisk._learners.gaps import fill_gaps, neutral_readings


@dataclass(frozen=True)
class Layout:
    """What the columns of the audited table were for."""

    label: Hashable
    pos_label: Any
    asset: Hashable
    ids: list[Hashable]


def rescore(search: Search, layout: Layout, table: Table) -> pd.DataFrame:
    frame = as_frame(to_pandas(table))
    frame = frame[~blank_rows(frame)]
    X = like_columns(frame, search.table.X.columns)
    rankings = search.model.rank(_without_gaps(search, X))
    for sentence in moved_columns(search.table.X, X):
        warnings.warn(sentence, stacklevel=3)

    s, middle = np.zeros(len(frame), dtype=int), search.model.forecast.middle
    if layout.label in frame:
        s = mark_confirmed(frame[layout.label], layout.pos_label)
    if search.record.units.kind == "row":
        ids = id_columns(frame, [name for name in (layout.asset, *layout.ids) if name in frame])
        queue = Queue.of(search.model.by_row(rankings), s == 0, middle)
        return queue.table(frame.index, ids.apply(as_typed))
    check_column(frame, "asset", layout.asset)
    assets, ids = read_assets(frame[layout.asset], f"Column {layout.asset!r}")
    queue = Queue.of(search.model.by_unit(rankings, assets), ~has_ticket(s, assets), middle)
    return asset_table(queue, ids.rename(layout.asset), assets)


def _without_gaps(search: Search, X: pd.DataFrame) -> pd.DataFrame:
    """As in the learners, a gap in a column that had none must not read as healthy."""
    model = search.model
    if model.ranking.encoder is None or not np.isnan(model.ranking.encoder.numbers(X)).any():
        return X
    stack, prior = model.forecast.stacks[model.forecast.middle], model.forecast.prior
    neutral = neutral_readings(
        model.ranking.encoder,
        search.table.X,
        stack.scores(search.rankings.tickets),
        prior,
        lambda rows: stack.scores(model.ranking.scores(rows)),
    )
    return fill_gaps(model.ranking.encoder, X, neutral)
