"""Keeping a few wild values from setting a column's scale.

One -9999, or a long tail, inflates the standard deviation until all other readings look alike.
A no-data code becomes a gap, and a long tail is drawn in. An ordinary column is left as it is.
"""

from dataclasses import dataclass, replace

import numpy as np

from purisk._data.types import Bools, Floats

# Distances are in widths: median absolute deviations, each 0.67 of a normal standard deviation.
_LONG_TAIL = 50  # a million normal values reach 8, and exponential ones 30
# A code lies this many times as far out as any reading. Alone, it could be a true spike.
_REPEATED_CODE = 5
_SINGLE_CODE = 1000
_SAME_CODE = 1e-3  # of its distance: 3.4e38 is written to more or fewer digits
_SAMPLE = 4096  # rows; gives a column's median and width to a few percent
_GLANCE = 256  # rows; enough to pass a plainly ordinary column


@dataclass(frozen=True)
class Tail:
    """How to tame one column."""

    centre: float
    width: float
    codes: tuple[float, ...] = ()
    is_long: bool = False

    def is_at(self, code: float, values: Floats) -> Bools:
        return np.abs(values - code) <= _SAME_CODE * abs(code - self.centre)

    def tame(self, values: Floats) -> Floats:
        for code in self.codes:
            values = np.where(self.is_at(code, values), np.nan, values)
        # arcsinh is a line near the centre and a logarithm far from it, so it keeps the order.
        return np.arcsinh((values - self.centre) / self.width) if self.is_long else values


def arcsinh(features: Floats) -> Floats:
    """For standardised features. NumPy's takes three times as long, unless it has AVX-512."""
    size = np.abs(features, dtype=float)
    return np.copysign(np.log(size + np.sqrt(size * size + 1)), features)


def find_tails(values: Floats, low: Floats, high: Floats) -> dict[int, Tail]:
    """The wild columns of `values`, by position. Each runs from its `low` to its `high`."""
    rows = np.random.default_rng(0).choice(len(values), min(len(values), _SAMPLE), replace=False)
    # A step between quintiles is about a width, unless many values are equal or blank.
    glance = np.sort(values[rows[:_GLANCE]], axis=0)
    step = np.diff(glance[len(glance) * np.arange(1, 5) // 5], axis=0).min(axis=0)
    doubtful = np.flatnonzero(~((high - low) / (_LONG_TAIL / 2) <= step))
    tails = {int(j): find_tail(values[:, j], values[rows, j], low[j], high[j]) for j in doubtful}
    return {j: tail for j, tail in tails.items() if tail is not None}


def find_tail(values: Floats, sample: Floats, low: float, high: float) -> Tail | None:
    """How to tame a column that runs from `low` to `high`, or None if it is ordinary."""
    # Each distinct value counts once, as a zero or a code may fill most of the column.
    distinct = np.unique(sample[~np.isnan(sample)])
    if len(distinct) < 2:
        return None
    centre = distinct[len(distinct) // 2]
    width = np.sort(np.abs(distinct - centre))[len(distinct) // 2]
    if max(high - centre, centre - low) <= 2 * _REPEATED_CODE * width:
        return None

    tail, readings = Tail(centre, width), values[~np.isnan(values)]
    for side in -1, 1:
        while (end := side * float(np.max(side * readings))) not in (0, centre):  # 0 is a reading
            at_end = tail.is_at(end, readings)
            reach = max(np.max(side * (readings[~at_end] - centre)), 2 * width)
            if abs(end - centre) <= reach * (_REPEATED_CODE if at_end.sum() > 1 else _SINGLE_CODE):
                break
            tail, readings = replace(tail, codes=(*tail.codes, end)), readings[~at_end]
    is_long = bool(np.abs(readings - centre).max() > _LONG_TAIL * width)
    return replace(tail, is_long=is_long) if is_long or tail.codes else None
