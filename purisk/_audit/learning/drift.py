"""Columns of a new table that hold what the model never saw in training.

A shift alone is no alarm: a table of failed pumps is far from the fleet's average, and the model
knows such rows well. The alarm is for values that training had next to none of.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import binom

from purisk._data.cells import column_kind, is_day_first, spellings, to_numbers, to_seconds
from purisk._data.checks import listed
from purisk._data.types import Bools, Floats

_SAMPLE = 50_000  # rows of each table
# Even among failed units, fewer than a quarter lie beyond all that training had. With these two,
# it takes five rows to raise an alarm.
_TOLERATED, _LEVEL = 0.25, 0.001


def moved_columns(training: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    """A sentence for each column of `training` that has moved far in `new`."""
    training, new = (
        table.sample(_SAMPLE, random_state=0) if len(table) > _SAMPLE else table
        for table in (training, new)
    )
    moves = ((name, next(_moves(old, new[name]), None)) for name, old in training.items())
    return [f"Column {listed([name])} {move}" for name, move in moves if move]


def _moves(old: pd.Series, new: pd.Series) -> Iterator[str]:
    kind = column_kind(old)
    day_first = kind == "date" and is_day_first(old)
    before, after = cell_values(old, kind, day_first), cell_values(new, kind, day_first)
    was_blank, is_blank = pd.isna(before), pd.isna(after)
    # Where training had gaps, they may be a sign of failure, and only nearly all is too many.
    if _too_many(is_blank, _TOLERATED if was_blank.mean() < 0.01 else max(0.9, was_blank.mean())):
        yield f"is blank in {is_blank.mean():.0%} of rows, and was in {was_blank.mean():.0%}."
    if is_blank.all():
        return
    if was_blank.all():
        if _too_many(~is_blank, _TOLERATED):
            yield "was blank in training, so the model makes nothing of its values."
        return
    before, after = before[~was_blank], after[~is_blank]
    unseen = ~pd.Series(after).isin(before).to_numpy()
    if kind in ("number", "date"):
        beyond = unseen & _outside(before, after)
        if kind == "date" and _too_many(beyond, _TOLERATED):
            yield f"has {beyond.mean():.0%} of its dates outside the period of training."
        if _too_many(beyond, _TOLERATED) or _has_shrunk(before, after):
            yield (
                f"has moved far: it is mostly {_span(after)}, and was mostly {_span(before)} in "
                "training. Check its unit."
            )
        return
    # The share of values that occur once is the chance that the next is new (Good 1953).
    once = (pd.Series(before).value_counts() == 1).sum() / len(before)
    if _too_many(unseen, once + _TOLERATED * (1 - once)):
        examples = listed(new[~is_blank][unseen].unique(), 3)
        yield f"has values that training did not have, in {unseen.mean():.0%} of rows: {examples}."


def cell_values(column: pd.Series, kind: str, day_first: bool | None = None) -> np.ndarray:
    """The cells as the model reads them, with NaN for a blank."""
    if kind == "number":
        return to_numbers(column, strict=False)
    if kind == "date":
        return to_seconds(column, day_first)
    codes, texts = spellings(column)
    return np.array([text or np.nan for text in texts], dtype=object)[codes]


def _too_many(marked: Bools, share: float) -> bool:
    return bool(binom.sf(marked.sum() - 1, len(marked), share) < _LEVEL)


def _outside(before: Floats, after: Floats) -> Bools:
    """Beyond training's range, less its two ends, which may be codes such as -9999."""
    distinct = np.unique(before)
    inner = distinct[1:-1] if len(distinct) > 3 else distinct
    return (after < inner[0]) | (after > inner[-1])


def _has_shrunk(before: Floats, after: Floats) -> bool:
    """Shares for percentages stay inside a range that starts at 0, but all crowd at that end."""
    varied = len(np.unique(after)) >= 20  # a few stopped pumps do not count
    return bool(varied and np.abs(after).max() < np.median(np.abs(before)) / 10)


def _span(values: Floats) -> str:
    low, high = np.quantile(values, [0.1, 0.9], method="nearest")
    digits = 3 + int(np.log10(max(abs(high) / (high - low), 1))) if high > low else 6
    ends = (np.format_float_positional(x, digits, fractional=False, trim="-") for x in (low, high))
    return " to ".join(dict.fromkeys(ends))
