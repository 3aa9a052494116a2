"""What a cell is compared with in a reason, and how the two are shown."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from purisk._audit.learning.drift import cell_values
from purisk._data.cells import column_kind
from purisk._data.types import Floats, Ints

_USUAL_SHARE = 0.6  # a bare majority is not "usually"


class Contrast(NamedTuple):
    """One column's. Arrays have an entry for each explained row."""

    source: Ints  # the row whose cell takes this one's place
    weight: Floats  # the share of the effect that counts
    usual: int | None  # the row that holds the usual value, if there is one


def contrast(column: pd.Series, n: int) -> Contrast:
    """`column` has `n` cells to explain, and below them a sample that says what is usual."""
    kind = column_kind(column)
    values = cell_values(column, kind)
    if kind in ("number", "date"):
        readings = np.sort(values[n:][~np.isnan(values[n:])])
        if np.count_nonzero(np.diff(readings)) > 1:  # a flag has two values, and is a category
            return _with_the_median(values[n:], readings[len(readings) // 2], n)
    return _with_the_commonest(pd.factorize(values, use_na_sentinel=False)[0], n)


def _with_the_median(sample: Floats, median: float, n: int) -> Contrast:
    """A measurement is compared with the median, or with a gap if most rows have one."""
    gaps = np.isnan(sample)
    usual = n + int(np.argmax(gaps if gaps.mean() > 0.5 else sample == median))
    return Contrast(np.full(n, usual), np.ones(n), usual)


def _with_the_commonest(codes: Ints, n: int) -> Contrast:
    """A category is compared with the commonest other one."""
    _, firsts, counts = np.unique(codes[n:], return_index=True, return_counts=True)
    ranked = n + firsts[np.lexsort((firsts, -counts))]  # a row for each value, commonest first
    commonest, runner_up = ranked[0], ranked[min(1, len(ranked) - 1)]
    share, is_commonest = counts.max() / counts.sum(), codes[:n] == codes[commonest]
    return Contrast(
        source=np.where(is_commonest, runner_up, commonest),
        # The commonest value is a reason only as far as other values occur.
        weight=np.where(is_commonest, 1 - share, 1),
        usual=commonest if share > _USUAL_SHARE else None,
    )


def compared(column: pd.Series, row: int, usual: int | None) -> str:
    """Such as "4.1, usually 6.0", in the column's own units and spelling."""
    cells = [column.iloc[i] for i in ([row] if usual is None else [row, usual])]
    # By way of its text, a float32 keeps the digits that it was typed with.
    numbers = [float(str(c)) for c in cells if isinstance(c, float | np.floating) and pd.notna(c)]
    decimals = _decimals(numbers) if numbers else 0
    return ", usually ".join(dict.fromkeys(_shown(cell, decimals) for cell in cells))


def _decimals(numbers: list[float]) -> int:
    """As many as the numbers were typed with. Long ones get three digits of their difference."""
    size = max(numbers) - min(numbers) or abs(numbers[0]) or 1
    enough = max(2 - int(np.floor(np.log10(size))), 0)
    exact = (d for d in range(enough + 3) if all(round(x, d) == x for x in numbers))
    return next(exact, enough)


def _shown(cell: Any, decimals: int) -> str:
    if pd.isna(cell) or not str(cell).strip():
        return "blank"
    if isinstance(cell, float | np.floating):
        return f"{cell:z.{decimals}f}" if decimals <= 9 and -1e15 < cell < 1e15 else f"{cell:.4g}"
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, pd.Timestamp) else str(cell)
