"""The result of an audit."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd

from purisk._audit.inspections.count import HiddenCount
from purisk._audit.inspections.worklist import Queue
from purisk._audit.learning.rescore import Layout, rescore
from purisk._audit.learning.search import Search
from purisk._audit.telling import lines
from purisk._audit.telling.importance import importance
from purisk._audit.telling.page import report_page
from purisk._audit.telling.progress import ShareFound
from purisk._data.checks import check_count, check_nonnegative
from purisk._data.jobs import Seed
from purisk._data.types import Table
from purisk._estimates.prior import PriorEstimate
from purisk._show.pages import embed, save
from purisk._studies.baselines import BaselineComparison
from purisk._studies.budget import BatchBudget
from purisk._studies.selection import SelectionCheck
from purisk._studies.sweep import FLAG_ABOVE, PriorSweep


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What :func:`audit` returns. In a notebook it shows itself as the report.

    Counts, plans and finds are of assets if the audit has assets without a ticket to inspect,
    and otherwise of rows: see `unit`.

    Attributes
    ----------
    queue : DataFrame
        The unlabeled rows whose outcome is unknown, likeliest hidden positive first, under the
        frame's own index and with its asset or id columns. ``probability`` is that of being
        positive, given no ticket. ``probability_low`` and ``probability_high`` show how far the
        priors move it, and are no range for the truth.
    asset_queue : DataFrame or None
        The same by asset, without the assets that have a ticket or a known outcome.
    hidden : HiddenCount
        The positives still in the worklist. The worklist's probabilities add up to its value.
    found : Index
        What was positive on inspection, and has no ticket.
    known_positives : Index
        All that are known to be positive and have no ticket, mature outcomes included.
    share_found : ShareFound
        The share of the hidden positives that has been found.
    rounds : DataFrame
        By round: how many were ``inspected``, the ``forecast`` of their finds, how many were
        ``found``, and the count that was left: ``hidden``, from ``low`` to ``high``.
    alerts : list of str
        What needs attention before the rest is read.
    count_statement : str
        The count in words, with its range or its condition.
    findings : list of str
        Those two, and then what else was checked, what was found, and what to do about it.
    sweep : PriorSweep
        The fitted rows across the priors, from the tickets alone. Once the count is measured,
        the priors are those of its value and range.
    prior_estimate : PriorEstimate
        What the data says of the prior, whether or not priors were given: the inspections if they
        measure it, and otherwise the tickets.
    budget : BatchBudget
        Unique confirmed assets and near-duplicates.
    baselines : BaselineComparison or None
        The comparison on held-out outcomes, if there were enough.
    selection : SelectionCheck or None
        The test for selective tickets, if there were enough outcomes.
    ticket_rate : DataFrame or None
        The confirmed share by period, if a date column was set aside.
    features : tuple
        The columns that the model learned from.
    """

    queue: pd.DataFrame
    asset_queue: pd.DataFrame | None
    hidden: HiddenCount
    found: pd.Index
    known_positives: pd.Index
    share_found: ShareFound
    rounds: pd.DataFrame
    alerts: list[str]
    count_statement: str
    findings: list[str]
    sweep: PriorSweep
    prior_estimate: PriorEstimate
    budget: BatchBudget
    baselines: BaselineComparison | None
    selection: SelectionCheck | None
    ticket_rate: pd.DataFrame | None
    features: tuple[Hashable, ...]
    title: str | None
    _search: Search
    _layout: Layout
    _worklist: Queue
    _in_ticketed_assets: Queue

    @property
    def unit(self) -> str:
        """What is counted, either "asset" or "row"."""
        return self._search.record.units.kind

    @property
    def worklist(self) -> pd.DataFrame:
        """The queue of the audit's unit."""
        return self.queue if self.unit == "row" else self.asset_queue

    @property
    def table(self) -> pd.DataFrame:
        """By prior, the worklist's expected ``hidden_positives`` and its ``review_volume``."""
        by_prior = self._worklist.by_prior
        flagged = by_prior > FLAG_ABOVE
        columns = {"hidden_positives": by_prior.sum(axis=0), "review_volume": flagged.sum(axis=0)}
        return pd.DataFrame(columns, self.sweep.table.index)

    @property
    def expected_hidden(self) -> float:
        """The value of `hidden`."""
        return self.hidden.value

    @property
    def always_flagged(self) -> pd.Index:
        """Those that are more likely positive than not under every prior."""
        return self.worklist.index[self.worklist["probability_low"] > FLAG_ABOVE]

    @property
    def hidden_in_ticketed_assets(self) -> float:
        """The forecast of positive rows with no ticket, within assets that have one."""
        return float(self._in_ticketed_assets.probabilities.sum())

    @cached_property
    def importance(self) -> pd.Series:
        """By column, how far the held-out AUC falls without it. The largest comes first."""
        table, model = self._search.table, self._search.model
        return importance(model.score, table.X, self._search.positive_rows)

    def plan(self, size: int, *, measure: bool = True, random_state: Seed = 0) -> pd.DataFrame:
        """Plan the next round of inspections.

        Have the crews fill in ``outcome`` with 1 or yes, and 0 or no. Then pass this sheet, with
        all earlier ones, to ``audit(inspections=...)``. It may be saved, sorted and annotated,
        as long as each line keeps its ``stamp``.

        Parameters
        ----------
        size : int
            How many can be inspected. Past the size of the worklist, the plan is all of it.
        measure : bool
            Take the likeliest positives for certain, and draw the rest with known chances, so
            that the results measure how many are left. If False, take just the top.
        random_state : int, optional
            The seed of the draw.

        Returns
        -------
        DataFrame
            The asset column, or with no asset, ``row`` (the frame's index label) and the id
            columns. Then ``round``, ``chance``, ``probability``, ``reasons``, a blank
            ``outcome``, and the ``stamp``.
        """
        size = check_count("size", size)
        return lines.sheet(self._search, self._worklist, size, measure, random_state)

    def worth_inspecting(self, miss_cost: float) -> int:
        """How many more inspections pay, if a missed positive costs `miss_cost` inspections.

        One pays if its probability times that cost is above 1. Ask again after each round. Before
        any outcome is known, the forecast can be far too low, and is no reason to stay at home.
        The answer then supposes that at least as many are hidden as have a ticket.
        """
        cost = check_nonnegative("miss_cost", miss_cost)
        search, probabilities = self._search, self._worklist.probabilities
        if not self.hidden.measured and search.model.lesson is None and len(probabilities):
            least = min(search.record.units.ticketed.sum(), len(probabilities) / 2)
            probabilities = self._worklist.raised_to(least)
        return int(np.sum(probabilities * cost > 1))

    def expected_finds(self, budgets: int | Iterable[int]) -> pd.DataFrame:
        """What inspecting the top of the worklist should find.

        Parameters
        ----------
        budgets : int or sequence of int
            How many can be inspected.

        Returns
        -------
        DataFrame
            By budget, ``finds``, and ``finds_low`` and ``finds_high`` across the priors. These
            are expectations; an actual count also varies by chance.
        """
        given = np.ravel(np.array(budgets, dtype=object))
        sizes = [check_count("budget", size, least=0) for size in given]
        return self._worklist.expected_finds(np.array(sizes, dtype=int))

    def top(self, n: int = 20) -> pd.DataFrame:
        """The first `n` of the worklist, with their ids, ``probability`` and ``reasons``."""
        return lines.top(
            self._search, self._search.record.units, self._worklist, check_count("n", n)
        )

    def rows_in_ticketed_assets(self, n: int = 20) -> pd.DataFrame:
        """As `top`, for the flagged rows with no ticket within assets that have one."""
        queue = self._in_ticketed_assets
        n = min(check_count("n", n), int(np.sum(queue.probabilities > FLAG_ABOVE)))
        return lines.top(self._search, self._search.rows, queue, n)

    def rescore(self, frame: Table) -> pd.DataFrame:
        """The worklist of another table, such as next month's readings, from the same fit.

        The table needs the features, and the asset column if assets are counted. If it has the
        label column, what is confirmed there is left out. Earlier outcomes are not, since a
        repaired asset can fail again. A warning names each column that has moved far from the
        audited table.
        """
        return rescore(self._search, self._layout, frame)

    def plot(self) -> Any:
        """Draw the rounds so far, or with none, the expected finds. Returns the figure."""
        from purisk._show.studies import plot_finds, plot_rounds

        if len(self.rounds):
            return plot_rounds(self.rounds, self.unit)
        # Four inspections for each hidden positive reach well past where the finds level off.
        reach = min(len(self.worklist), max(4 * self.hidden.value, 20))
        finds = self.expected_finds(np.unique(np.linspace(0, reach, 200).astype(int)))
        return plot_finds(finds, self.hidden.value, len(self.worklist), self.unit)

    def to_html(self, path: str | Path | None = None) -> str:
        """The report as one self-contained page, also written to `path` if given."""
        return save(report_page(self), path)

    def _repr_html_(self) -> str:
        return embed(self.to_html(), "Audit report", height=760)

    def __repr__(self) -> str:
        return "\n".join(
            fill(text, 88, initial_indent="- ", subsequent_indent="  ") for text in self.findings
        )
