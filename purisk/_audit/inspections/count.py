"""How many positives are left, from inspections with known chances.

The model's probabilities add up to a first guess. A unit drawn with chance ``h`` stands for
``1 / h`` units, so its surprise ``y − p`` corrects that guess ``1 / h`` times over (Horvitz and
Thompson 1952). The result is unbiased whatever the model gets wrong, and however tickets arose.

Each round gives one such `Correction`, and `_pooled` averages them into a count and its range.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.stats import pearson3

from purisk._audit.inspections.marks import census, turnover
from purisk._audit.inspections.record import Record
from purisk._audit.inspections.sheets import GONE
from purisk._audit.inspections.stamp import RoundStamp
from purisk._data.types import Floats

# Each end of the range allows for this much of the heaviest surprise that the draw could have met,
# after Fay and Feuer (1997). Without it, the range fails whenever no such surprise has turned up.
# With this much, no find at all leaves room for three, which is right 95% of the time at worst.
_JUST_MISSED = 0.7
_TAIL = 0.025  # on each side of a 95% range
_LEAST_SCALE = 0.01  # so that a count of zero does not erase the probabilities
_TINY = 1e-12  # stands in for the variance of a round that inspected everything


@dataclass(frozen=True)
class HiddenCount:
    """The positives that are still in the worklist.

    Attributes
    ----------
    value : float
        The best guess. Unless it is measured, it is a forecast that holds only if tickets are a
        random sample of the positives, and it can be far too low.
    low, high : float
        A range that holds the truth 95% of the time, however tickets arose. With nothing
        measured, it runs from 0 to the size of the worklist.
    measured : bool
        Whether the count rests on inspections with known chances.
    """

    value: float
    low: float
    high: float
    measured: bool


class Correction(NamedTuple):
    """What one round says is missing from the sum of today's probabilities."""

    surprises: Floats  # (inspections,): y − p
    chances: Floats  # (inspections,)
    least_chance: float  # that any unit had, whether or not it was drawn
    # The surprises of the units that it stood for, but which have left the worklist since.
    spent: float
    # How far the truth could lie below and above, through what the round never saw.
    slack: tuple[float, float]
    taught_the_model: bool = True

    @property
    def value(self) -> float:
        return float(np.sum(self.surprises / self.chances)) - self.spent

    @property
    def noise(self) -> Floats:
        """Each inspection's part in the error of `value`. The squares add up to its variance."""
        return self.surprises * np.sqrt(1 - self.chances) / self.chances

    @property
    def n_drawn(self) -> int:
        return int(np.sum(self.chances < 1))

    @property
    def measures(self) -> bool:
        """Whether it speaks for all units: some drawn line is done, or every unit was planned."""
        return self.n_drawn > 0 or (self.least_chance == 1 and len(self.chances) > 0)


def count_hidden(record: Record, probabilities: Floats) -> HiddenCount:
    """`probabilities` are by unit, each from a model that never saw that unit."""
    size, guess = int(record.open.sum()), float(probabilities[record.open].sum())
    if not size:
        return HiddenCount(0.0, 0.0, 0.0, measured=True)
    if not (rounds := _corrections(record, probabilities)):
        return HiddenCount(guess, 0.0, float(size), measured=False)
    count = _pooled(rounds, guess, guess, size)
    if count.value >= guess:
        return count
    # Probabilities that are much too high make every negative a surprise, and the range wide.
    scale = max(count.value / guess, _LEAST_SCALE)
    return _pooled(_corrections(record, scale * probabilities), scale * guess, guess, size)


def _pooled(rounds: list[Correction], total: float, guess: float, size: int) -> HiddenCount:
    """The count in a worklist of `size`. The rounds correct `total`, and the model says `guess`."""
    # Rounds count by how precise their plans make them, and never by what they found.
    heaviest_find = np.array([1 / r.least_chance - 1 for r in rounds])  # the others it stands for
    slack = np.array([r.slack for r in rounds])  # (rounds, 2)
    precision = 1 / (heaviest_find * (guess + 1) + slack.max(axis=1) ** 2 + _TINY)
    shares = precision / precision.sum()
    estimate = total + shares @ [r.value for r in rounds]

    # One more draw might have been the heaviest find, or have refuted its part of the total.
    refuted = [total / r.n_drawn if r.n_drawn else 0 for r in rounds]
    noise = np.concatenate([share * r.noise for share, r in zip(shares, rounds, strict=True)])
    below = _margin(-noise, np.max(shares * refuted))
    above = _margin(noise, np.max(shares * heaviest_find))
    slack_below, slack_above = shares @ slack
    # However far the correction overshoots, what was just missed may still be there.
    high = min(max(estimate + above, above / 2) + slack_above, size)
    low = np.clip(estimate - below - slack_below, 0, high)

    # A model that learned from the rounds errs about as much as they do, but in other ways.
    trust = shares @ [r.taught_the_model for r in rounds] / 2
    value = np.clip(trust * guess + (1 - trust) * max(estimate, 0), low, high)
    return HiddenCount(float(value), float(low), float(high), measured=True)


def _margin(noise: Floats, heaviest: float) -> float:
    """How far the truth may lie beyond the estimate, given each draw's part in its noise.

    A few heavy surprises make that lopsided, so the quantile is that of a gamma curve with the same
    variance and skew.
    """
    variance = np.sum(noise**2) + _JUST_MISSED * heaviest**2 + _TINY
    skew = 2 * (np.sum(noise**3) + _JUST_MISSED * heaviest**3) / variance**1.5
    return float(_JUST_MISSED * heaviest + np.sqrt(variance) * pearson3.ppf(1 - _TAIL, skew))


def _corrections(record: Record, probabilities: Floats) -> list[Correction]:
    """One for each round that measures. The adjudicated sample is a round with equal chances."""
    # A unit that outranks all that is left stands for nothing that is left, and only adds noise.
    left = probabilities[record.open]
    alike = probabilities <= left.max()
    # A ticket that came after a clean inspection is a new failure, and no surprise of that round.
    outcomes = np.where(np.isnan(record.inspected), record.outcomes, record.inspected)
    surprises = alike * (outcomes - probabilities)  # (units,), NaN in the worklist
    drawn = [planned for planned in record.rounds if planned.least_chance > 0]
    rounds = [_planned_round(record, planned, surprises, left) for planned in drawn]
    if (record.sample & record.sample_pool).any():
        rounds.append(_equal_chances(record, surprises))
    return [r for r in rounds if r.measures]


def _equal_chances(record: Record, surprises: Floats) -> Correction:
    pool, outside = record.sample_pool, ~record.sample_pool  # all outside have a ticket
    sample = record.sample & pool
    chance = sample.sum() / pool.sum()
    # Tickets in the sample beyond its share may be finds that have since left the pool.
    excess = max(np.sum(record.sample & outside) / chance - outside.sum(), 0)
    equal, spent = np.full(sample.sum(), chance), float(np.nansum(surprises[pool]))
    return Correction(surprises[sample], equal, chance, spent, (0, excess), taught_the_model=False)


def _planned_round(
    record: Record, planned: RoundStamp, surprises: Floats, left: Floats
) -> Correction:
    """`left` holds the probabilities of today's worklist."""
    # A unit that has left the table has no probability today, so its line's own serves.
    lines, here = record.lines, record.lines["unit"] != GONE
    as_planned = (lines["outcome"] - lines["probability"]) * (lines["probability"] <= left.max())
    by_line = as_planned.mask(here, surprises[lines["unit"]])
    done = by_line.notna() & (lines["round"] == planned.number)
    chances = lines["chance"][done].to_numpy()

    # The round stood for the worklist of its day. It and later rounds have settled some of that.
    since = by_line.notna() & (lines["round"] >= planned.number)
    settled = lines["unit"][since & here].unique()
    spent = surprises[settled].sum() + by_line[since & ~here].sum()

    # What else has changed is known only in number.
    skipped = max(round(planned.reach - np.sum(1 / chances)), 0)
    came, went = came_and_went(record, planned)
    positive = record.outcomes == 1
    more_positives = positive.sum() - planned.n_positive - positive[settled].sum()
    ticketed, withdrawn = max(more_positives, 0), max(-more_positives - went, 0)
    dropped = max(planned.n_open + came + withdrawn - len(settled) - ticketed - len(left), 0)
    removed = min(went, dropped)  # the others dropped out of the worklist as negatives
    cleared = -surprises[(record.outcomes == 0) & ~record.on_sheet]  # all such, as probabilities
    # The value takes tickets that came or were withdrawn to be like the others.
    typical = float(surprises[record.units.ticketed].mean())
    spent += (ticketed - withdrawn) * typical

    # The range allows for the worst. Each line says how far the truth could lie below, and above.
    doubts = [
        (skipped * left.max(), skipped),  # blank or missing lines would have stood for them
        (_largest(left, came), came),  # they joined the table, so the round never covered them
        (went, removed * left.max()),  # they left the table
        (0, _largest(cleared, dropped - removed)),  # they turned out negative, on no sheet
        (ticketed * (1 - typical), ticketed * typical),  # they turned out positive, on no sheet
        (withdrawn * typical, withdrawn * (1 - typical)),  # they lost their ticket
    ]
    slack = tuple(np.sum(doubts, axis=0))
    return Correction(by_line[done].to_numpy(), chances, planned.least_chance, spent, slack)


def _largest(probabilities: Floats, n: int) -> float:
    """The most that `n` of these units can add up to."""
    return float(np.sort(probabilities)[::-1][:n].sum()) if n else 0.0


def came_and_went(record: Record, planned: RoundStamp) -> tuple[int, int]:
    """About how many units have joined the table since the round was planned, and have left it."""
    marks, growth = record.units.marks, len(record.units) - planned.n_units
    # The table may have gained its id column since, so either kind of mark may be the plan's.
    then = bytes.fromhex(planned.census)
    return min(turnover(then, census(m), growth) for m in (marks.name, marks.content))
