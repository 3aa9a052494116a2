"""Everything that is known of the units, from tickets, columns of outcomes and sheets."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.stats import hypergeom, rankdata

from purisk._audit.inspections.sheets import GONE, Sheets, find_units
from purisk._audit.inspections.stamp import RoundStamp
from purisk._audit.inspections.units import Units
from purisk._data.checks import listed
from purisk._data.types import Bools, Floats

# A random sample is wrongly set aside at most about this often.
_FALSE_ALARM = 0.002
# A false alarm of this kind costs only a somewhat wider range.
_TOO_MANY_TICKETS = 0.05


@dataclass(frozen=True)
class Record:
    units: Units
    rounds: list[RoundStamp]
    # One row per planned inspection: round, unit (or GONE), chance, probability and outcome.
    lines: pd.DataFrame
    inspected: Floats  # by unit, the outcome from any inspection but the adjudicated sample
    gone: list[object]  # the ids on lines whose units have left the table
    unstamped: int = 0  # lines that were added by hand
    sample_is_random: bool = True

    @cached_property
    def outcomes(self) -> Floats:
        """By unit: 1 if known to be positive, 0 if known not to be, else NaN. A ticket wins."""
        known = np.fmax.reduce([self.inspected, self.units.mature, self.units.adjudicated])
        return np.where(self.units.ticketed, 1.0, known)

    @property
    def open(self) -> Bools:
        """The worklist."""
        return np.isnan(self.outcomes)

    @property
    def on_sheet(self) -> Bools:
        return np.isin(np.arange(len(self.units)), self.lines["unit"])

    @property
    def finds(self) -> Bools:
        """Positive on inspection while they had no ticket. Some may have got one since."""
        positive = (self.inspected == 1) | (self.units.adjudicated == 1)
        return positive & (~self.units.ticketed | self.on_sheet)

    @property
    def n_finds(self) -> int:
        """The finds, with those that have since left the table."""
        gone = self.lines["unit"] == GONE
        return int(self.finds.sum() + self.lines["outcome"][gone].sum())

    @property
    def known_positives(self) -> Bools:
        return (self.outcomes == 1) & ~self.units.ticketed

    @property
    def line_is_settled(self) -> Bools:
        """For each line, whether its unit's outcome is known by now, from any source."""
        return np.append(~self.open, False)[self.lines["unit"]]  # GONE reads the last

    @property
    def sample(self) -> Bools:
        """The adjudicated units that measure the count, and so stay out of all fitting."""
        return ~np.isnan(self.units.adjudicated) & self.sample_is_random

    @cached_property
    def sample_pool(self) -> Bools:
        """The units that the sample stands for: as a rule, those with no ticket.

        If its finds have since got tickets, what is left of it looks healthier than the rest. It
        then holds too many tickets, and only the whole of it is still a sample, of all units.
        """
        ticketed, sampled = self.units.ticketed, ~np.isnan(self.units.adjudicated)
        tickets = hypergeom(len(ticketed), ticketed.sum(), sampled.sum())
        too_many = sampled.any() and tickets.sf(np.sum(sampled & ticketed) - 1) < _TOO_MANY_TICKETS
        return ~ticketed | too_many

    @property
    def teachers(self) -> Bools:
        """The units with no ticket whose outcome the model may learn from."""
        return ~self.open & ~self.units.ticketed & ~self.sample


def read_record(units: Units, sheets: Sheets) -> Record:
    columns = ["round", "unit", "chance", "probability", "outcome"]
    if sheets.lines.empty:
        return Record(units, [], pd.DataFrame(columns=columns, dtype=int), units.unplanned, [])
    numbers = find_units(sheets, units)
    here = numbers != GONE
    inspected = _merged(units, numbers[here], sheets.outcomes[here])

    planned = pd.DataFrame(
        [
            (stamp.round.number, unit, stamp.chance, stamp.probability, outcome, stamp.write())
            for stamp, unit, outcome in zip(sheets.stamps, numbers, sheets.outcomes, strict=True)
            if stamp
        ],
        columns=[*columns, "stamp"],
    )
    # A sheet that was given twice counts once, and the order of its lines does not matter.
    lines = planned.groupby(["stamp", "unit"], as_index=False).max()[columns]
    lines = lines.astype(dict.fromkeys(columns, float) | {"round": int, "unit": int})
    gone = sheets.lines.reindex(columns=units.ids.columns[:1])[~here].to_numpy().ravel()
    return Record(
        units, sheets.rounds, lines, inspected, list(pd.unique(gone)), sheets.stamps.count(None)
    )


def _merged(units: Units, numbers: np.ndarray, outcomes: Floats) -> Floats:
    """The sheets' outcomes by unit, added to the unplanned ones."""
    highest, lowest = units.unplanned.copy(), units.unplanned.copy()
    np.fmax.at(highest, numbers, outcomes)
    np.fmin.at(lowest, numbers, outcomes)
    # Two outcomes add up to 1 only if both are known, and differ.
    clash = (highest > lowest) | (highest + units.mature == 1) | (highest + units.adjudicated == 1)
    if (clash := clash & ~units.ticketed).any():
        raise ValueError(
            f"{clash.sum():,} {units.kind}(s) have both outcomes, on the sheets or in the table: "
            f"{listed(units.labels[clash])}. Correct one of them."
        )
    return highest


def check_sample(record: Record, scores: Floats) -> Record:
    """Set the adjudicated sample aside if it crowds one end of the ranking."""
    pool = record.sample_pool
    sampled = record.sample[pool]
    if not sampled.any():
        return record
    n_pool, n_sampled = len(sampled), int(sampled.sum())
    place = rankdata(-scores[pool], method="max")
    # A short cut-off shows a few top units among many random ones, and a long one shows a lean.
    cuts = n_sampled // 10, n_sampled, n_pool // 10, n_pool // 2
    tops = place <= np.array(cuts)[:, None]  # (cuts, pool)
    hits, by_chance = (tops & sampled).sum(axis=1), hypergeom(n_pool, tops.sum(axis=1), n_sampled)
    # Each cut-off is tested on both sides, and the tests share the false alarms.
    p_value = 2 * len(cuts) * min(*by_chance.sf(hits - 1), *by_chance.cdf(hits))
    return replace(record, sample_is_random=bool(p_value > _FALSE_ALARM))
