"""From a table and its record to a model and a count: the steps of an audit that learn."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from purisk._audit.inspections.count import HiddenCount, count_hidden
from purisk._audit.inspections.record import Record, check_sample
from purisk._audit.inspections.units import Units
from purisk._audit.learning.forecast import Forecast, follow_count, make_forecast
from purisk._audit.learning.lesson import learn
from purisk._audit.learning.model import Model, Rankings
from purisk._data.cells import column_kind
from purisk._data.jobs import random_generator
from purisk._data.problem import Problem
from purisk._data.tables import take_rows
from purisk._data.types import Bools, Floats
from purisk._estimates.prior import PriorEstimate
from purisk._learners.crossfit import CrossFit
from purisk._studies.learners import Family
from purisk._theory.losses import sigmoid


@dataclass(frozen=True)
class Search:
    """Where the search for hidden positives stands."""

    table: Problem
    rows: Units  # the table's rows, whether or not they are the record's units
    given: list[float] | None  # the user's priors
    record: Record
    model: Model
    rankings: Rankings  # of every row, by models that never saw its asset
    hidden: HiddenCount
    # What random tickets would imply: the calibration, and its probabilities by unit and prior.
    by_tickets: Forecast
    forecasts: Floats

    @cached_property
    def notes(self) -> list[Hashable]:
        return [name for name, column in self.table.X.items() if column_kind(column) == "notes"]

    @property
    def open_rows(self) -> Bools:
        """The rows with no ticket and no outcome, outside the units that are settled."""
        assert self.table.outcomes is not None
        settled = ~np.isnan(self.record.inspected) | (self.record.outcomes == 0)
        unknown = (self.table.s == 0) & np.isnan(self.table.outcomes)
        return unknown & ~settled[self.record.units.of_row]

    @property
    def positive_rows(self) -> Bools:
        found = self.record.inspected[self.record.units.of_row] == 1
        return (self.table.s == 1) | (self.table.outcomes == 1) | found

    def unit_priors(self, hidden: Floats) -> Floats:
        """The positive share of the population's units, if so many are still hidden."""
        record = self.record
        population = ~record.units.ticketed | record.finds | (self.table.sampling == "single")
        return (np.sum(record.outcomes[population] == 1) + hidden) / population.sum()


def search(
    table: Problem,
    rows: Units,
    held: Bools,
    problem: Problem,
    fit: CrossFit,
    estimate: PriorEstimate,
    given: list[float] | None,
    record: Record,
    family: Family,
) -> Search:
    """`fit` and `estimate` come from `problem`, which is `table` without its `held` rows."""
    units, by_asset = record.units.of_row, record.units.kind == "asset"
    estimator, rng, n_jobs = family.estimator, random_generator(family.random_state), family.n_jobs

    # What the tickets say, then what the outcomes teach, then what the inspections measure.
    forecast = make_forecast(fit, problem, estimate, given, by_asset=by_asset, n_jobs=n_jobs)
    model, rankings = _rank_all(table, held, fit, forecast)
    log_odds = model.by_unit(rankings, units)
    forecasts, middle = sigmoid(log_odds), forecast.middle
    record = check_sample(record, log_odds[:, middle])

    if record.teachers.any():
        lesson, taught = learn(table, record, forecast, rankings.tickets, estimator, rng, n_jobs)
        model, rankings = replace(model, lesson=lesson), rankings._replace(outcomes=taught)
        log_odds = model.by_unit(rankings, units)
    hidden = count_hidden(record, sigmoid(log_odds[:, middle]))
    state = Search(table, rows, given, record, model, rankings, hidden, forecast, forecasts)

    # The worklist's probabilities are to add up to the count.
    if hidden.measured:
        totals = np.array([hidden.low, hidden.value, hidden.high])
        followed = follow_count(forecast, fit, problem, state.unit_priors(totals), n_jobs)
        model = replace(model, forecast=followed)
    elif model.lesson is not None:
        # Outcomes move the forecast, and the other priors' forecasts move with it.
        by_prior = forecasts[record.open].sum(axis=0)
        totals = hidden.value * by_prior / max(by_prior[middle], np.finfo(float).tiny)
    else:
        return state
    model = model.adding_up_to(totals, rankings, units, record.open, state.open_rows)
    return replace(state, model=model)


def _rank_all(
    table: Problem, held: Bools, fit: CrossFit, forecast: Forecast
) -> tuple[Model, Rankings]:
    """No model saw the held rows. Each gets one fold's, so that its scores are like the others'."""
    if not held.any():
        return Model(fit.ranking, fit.folds, forecast), Rankings(fit.held_out)
    folds = table.assets % (fit.folds.max() + 1)
    rankings = np.empty((len(held), fit.held_out.shape[1]))
    folds[~held], rankings[~held] = fit.folds, fit.held_out
    rankings[held] = fit.ranking.scores(take_rows(table.X, np.flatnonzero(held)), folds[held])
    return Model(fit.ranking, folds, forecast), Rankings(rankings)
