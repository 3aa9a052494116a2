"""The studies that an audit runs where its table allows: baselines, selection and ticket rates."""

import numpy as np
import pandas as pd

from purisk._audit.inspections.units import Units
from purisk._audit.learning.search import Search
from purisk._audit.reading.intake import Intake
from purisk._data.assets import has_ticket
from purisk._data.cells import to_dates
from purisk._data.problem import Problem
from purisk._data.splits import split_by_asset
from purisk._data.types import Bools, Floats
from purisk._learners.crossfit import CrossFit
from purisk._studies.baselines import (
    BaselineComparison,
    enough_of_each_class,
    judge,
    predict_baselines,
)
from purisk._studies.budget import BatchBudget
from purisk._studies.learners import Family
from purisk._studies.selection import SelectionCheck, run_check, too_few_positives

# Chance alone gives about one confirmed row in a hundred a near-duplicate.
_MANY_TWINS = 0.2
_PERIODS = 8  # as many rates as one sentence can list


def adjudicated_rows(table: Problem, rows: Units) -> Bools:
    """The rows of assets with an adjudicated outcome, which no model may learn from."""
    held = has_ticket(~np.isnan(rows.adjudicated), table.assets)[table.assets]
    if not table.s[~held].any():
        raise ValueError(
            "Every asset with a ticket has an adjudicated outcome, so none is left to learn from. "
            "Leave adjudicated blank, not 0, except for a random sample of assets."
        )
    return held


def has_many_twins(budget: BatchBudget) -> bool:
    return (budget.near_duplicates or 0) > _MANY_TWINS * budget.confirmed_rows


def compare(
    search: Search, held: Bools, fit: CrossFit | None, family: Family
) -> BaselineComparison | None:
    """The baselines on the adjudicated sample, whose `held` rows the `fit` never saw."""
    table, mature, truth = search.table, search.rows.mature, search.rows.adjudicated
    if not search.record.sample.any():
        if not enough_of_each_class(mature, table.assets):
            return None
        # With no random sample, a third of the mature assets stand in, and all is refitted.
        known = ~np.isnan(mature)
        assets, seed = table.assets[known], family.random_state
        _, chosen = split_by_asset(mature[known], assets, test_size=1 / 3, random_state=seed)
        held, truth, fit = np.isin(table.assets, assets[chosen]), mature, None

    judged = np.flatnonzero(held & ~np.isnan(truth))
    holdout, y = table.take(judged), truth[judged].astype(int)
    training = table.take(np.flatnonzero(~held))
    sides = (y, holdout.assets), (training.s, training.assets)
    if not all(enough_of_each_class(*side) for side in sides):
        return None
    labels = mature[~held] if enough_of_each_class(mature[~held], training.assets) else None
    prior = max(search.model.forecast.prior, training.share)
    probabilities = predict_baselines(training, prior, holdout.X, labels, family, fit)
    return judge(probabilities, y, holdout.assets, family.random_state, family.n_jobs)


def unbiased_outcomes(search: Search) -> Floats:
    """The outcomes that were gathered regardless of tickets and scores. Inspections were not."""
    rows = search.rows
    return np.fmax(rows.mature, rows.adjudicated) if search.record.sample_is_random else rows.mature


def check_selection(search: Search, family: Family) -> SelectionCheck | None:
    outcomes = unbiased_outcomes(search)
    if too_few_positives(search.table, outcomes):
        return None
    return run_check(search.table, outcomes, family.random_state, family.n_jobs)


def ticket_rate(intake: Intake) -> pd.DataFrame | None:
    """The confirmed share by period, in the first date column that can be read."""
    for name in intake.columns.dates:
        try:
            dates = to_dates(intake.frame[name]).dt.tz_localize(None).to_numpy()
        except ValueError:  # the findings say that the dates could not be read
            continue
        rows = pd.DataFrame({"date": dates, "s": intake.problem.s}).dropna()
        period = (rows["date"].rank(method="min") - 1) * _PERIODS // len(rows)
        rates = rows.groupby(period.to_numpy()).agg(
            start=("date", "min"), rows=("s", "size"), ticket_rate=("s", "mean")
        )
        return rates.set_index("start").rename_axis(str(name))
    return None
