"""Choosing a round: the top of the worklist for certain, and the rest with known chances."""

import numpy as np
import pandas as pd

from purisk._audit.inspections.count import HiddenCount
from purisk._audit.inspections.record import Record
from purisk._audit.inspections.stamp import RoundStamp, Stamp
from purisk._audit.inspections.worklist import Queue
from purisk._data.jobs import Seed, random_generator
from purisk._data.types import Floats, Ints

# The share of a round that is drawn. Drawing is cheap where the top is little better than the
# rest, so the share grows as that gap shrinks: it is a half at a gap of this much probability.
_EVEN_GAP = 0.22
_LEAST_DRAWN = 0.2  # however good the top is, the count needs draws
# The model may be blind to some positives. The draw supposes this many for each one that is known
# or expected, spread evenly. That is what finds the kinds that never get a ticket.
_BLIND_SHARE = 0.4


def chances(probabilities: Floats, size: int, n_known: int) -> Floats:
    """Each unit's chance of being in a round of `size`. `probabilities` are in falling order."""
    if size >= len(probabilities):
        return np.ones(len(probabilities))
    gap = probabilities[:size].mean() - probabilities.mean()
    share_drawn = max(_EVEN_GAP / (_EVEN_GAP + gap), _LEAST_DRAWN)
    top = min(round((1 - share_drawn) * size), size - 1)

    # Below the top, the places that remain are shared out in proportion to these weights.
    blind = _BLIND_SHARE * (n_known + probabilities.sum()) / len(probabilities)
    weights = probabilities + blind
    # Any unit whose chance would pass 1 becomes certain too.
    at = np.arange(top, size)
    weight_left = weights[top:].sum() - (weights[at].cumsum() - weights[at])
    fits = (size - at) * weights[at] <= weight_left
    certain = at[fits.argmax()]
    rest = weights[certain:]
    return np.r_[np.ones(certain), (size - certain) * rest / rest.sum()]


def draw(chances: Floats, rng: np.random.Generator) -> Ints:
    """Lay the chances end to end, and take the unit at every whole step from a random start.

    Each unit is then drawn with its chance, and the draws are spread evenly along the ranking.
    """
    ends = np.cumsum(chances)
    steps = rng.random() + np.arange(round(chances.sum()))
    return np.minimum(np.searchsorted(ends, steps, side="right"), len(chances) - 1)


def plan_round(
    record: Record, queue: Queue, hidden: HiddenCount, size: int, measure: bool, seed: Seed
) -> tuple[Ints, pd.DataFrame]:
    """The next round's units, and its sheet's columns from round to stamp, but for the reasons."""
    units, number = record.units, len(record.rounds) + 1
    probabilities, census = queue.probabilities, units.marks.census()
    n_positive = int(np.sum(record.outcomes == 1))
    if measure:
        chance = chances(probabilities, size, n_positive)
    else:
        chance = (np.arange(len(probabilities)) < size).astype(float)
    # One seed must not give every round, and every table, the same start.
    entropy = [int(random_generator(seed).integers(2**32)), number, *census]
    places = draw(chance, np.random.default_rng(entropy))  # in the queue

    # From here on, numbers are rounded as the stamp stores them.
    drawn = [_significant(value) for value in chance[places]]
    expected = probabilities[places].round(4).tolist()
    planned = RoundStamp(
        number,
        units.kind,
        n_units=len(units),
        n_positive=n_positive,
        n_open=len(probabilities),
        least_chance=_significant(chance.min(initial=1)),
        reach=round(sum(1 / value for value in drawn), 1),
        hidden=round(hidden.value, 3),
        low=round(hidden.low, 3),
        high=round(hidden.high, 3),
        census=census.hex(),
    )
    numbers = queue.order[places]
    names, contents = units.marks.name[numbers], units.marks.content[numbers]
    lines = zip(names, contents, drawn, expected, strict=True)
    columns = {"round": number, "chance": drawn, "probability": expected, "outcome": np.nan}
    stamps = [Stamp(planned, *line).write() for line in lines]
    return numbers, pd.DataFrame(columns | {"stamp": stamps})


def _significant(chance: float) -> float:
    return float(f"{chance:.4g}")
