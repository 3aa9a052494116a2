"""From a table and its inspections to a report, in one call. It only composes the other steps."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from purisk._audit import studies
from purisk._audit.inspections.record import read_record
from purisk._audit.inspections.sheets import read_sheets
from purisk._audit.inspections.units import read_units
from purisk._audit.inspections.worklist import Queue, asset_table
from purisk._audit.learning.rescore import Layout
from purisk._audit.learning.search import Search, search
from purisk._audit.reading.intake import Intake, read_frame
from purisk._audit.report import Audit
from purisk._audit.telling import statements
from purisk._audit.telling.findings import write_findings
from purisk._audit.telling.progress import MeasuredPrior, rounds_table, share_found
from purisk._data.jobs import Seed, progress
from purisk._data.types import Sampling, Table
from purisk._estimates.prior import estimate_from_scores, refuse_repeated_readings
from purisk._studies.budget import batch_budget
from purisk._studies.learners import Family
from purisk._studies.sweep import read_priors, summarise

_BATCH_SIZE = 256  # the budget needs one, though the report says nothing of batches


def audit(
    frame: Table,
    *,
    label: Hashable,
    priors: Iterable[float] | float | None = None,
    asset: Hashable = None,
    features: Iterable[Hashable] | None = None,
    ignore: Iterable[Hashable] = (),
    trust: Iterable[Hashable] = (),
    mature: Hashable = None,
    adjudicated: Hashable = None,
    inspections: Any = None,
    estimator: Any = None,
    title: str | None = None,
    pos_label: Any = None,
    sampling: Sampling = "single",
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> Audit:
    """Say what to inspect, and from the inspections so far, how many positives are left.

    The table and the sheets are the whole state: the same ones always give the same report. The
    table may have up to 5,000,000 rows, 5,000 columns and 200,000,000 cells.

    Parameters
    ----------
    frame : DataFrame
        The table as it is, from pandas, polars or Arrow. It is not changed.
    label : str
        The column that marks confirmed rows.
    priors : sequence of float, optional
        The positive shares of the rows that you cannot rule out. By default, five that span the
        plausible middle of :func:`estimate_prior`. A measured count overrules them.
    asset : str, optional
        The column that names each row's asset.
    features : sequence of str, optional
        The columns to learn from, notes included. By default all others are used, except ids,
        dates and notes, and the audit stops at one that gives the ticket away.
    ignore : sequence of str
        Columns to leave out.
    trust : sequence of str
        Columns to learn from whatever they look like. The others are still checked.
    mature : str, optional
        A column of true outcomes whose follow-up is over, blank where unknown. They teach the
        model, but measure nothing.
    adjudicated : str, optional
        A column of true outcomes for a random sample of all assets, with a ticket or not. They
        measure the count, and are kept out of all fitting.
    inspections : DataFrame, list of DataFrames or str, optional
        The filled sheets of :meth:`Audit.plan`, all of them, in a list or concatenated. Or the
        name of a column of outcomes that were gathered in any way, blank where unknown: those
        teach the model, but measure nothing. A list may hold such a name beside the sheets.
    title : str, optional
        The heading of the report.
    estimator, pos_label, sampling, random_state, n_jobs
        As in :class:`PUClassifier`.

    Returns
    -------
    Audit

    Examples
    --------
    >>> from purisk.datasets import make_pumps
    >>> fleet = make_pumps()
    >>> table = fleet.X.assign(pump=fleet.groups, ticket=fleet.s)
    >>> sheet = audit(table, label="ticket", asset="pump").plan(50)
    >>> sheet["outcome"] = sheet["pump"].map(fleet.y.groupby(fleet.groups).max())
    >>> audit(table, label="ticket", asset="pump", inspections=sheet).hidden.measured
    True
    """
    column, sheets = read_sheets(inspections, pos_label)
    optional = {"asset": asset, "mature": mature, "adjudicated": adjudicated, "inspections": column}
    roles = {"label": label} | {role: name for role, name in optional.items() if name is not None}
    family = Family(estimator, sampling, pos_label, random_state, n_jobs)

    with progress("audit", total=4) as advance:
        intake = read_frame(frame, roles, features, ignore, pos_label, sampling, trust)
        table, rows = intake.problem, read_units(intake, "row")
        record = read_record(read_units(intake, sheets.kind), sheets)
        given = None if priors is None else read_priors(priors, table.s, sampling)
        held = studies.adjudicated_rows(table, rows)
        problem = table.take(np.flatnonzero(~held)) if held.any() else table
        advance()

        fit = family.cross_fit(problem)
        estimate = estimate_from_scores(fit.held_out, problem)
        budget = batch_budget(
            table.s, _BATCH_SIZE, groups=table.assets, X=table.X, sampling=sampling
        )
        if asset is None and studies.has_many_twins(budget):
            remedy = "Name their column with asset. If there is none, name a column of row numbers."
            refuse_repeated_readings(estimate, problem, remedy)
        advance()

        state = search(table, rows, held, problem, fit, estimate, given, record, family)
        record, hidden, forecast = state.record, state.hidden, state.model.forecast
        advance()

        scores = forecast.scores(fit.held_out)
        report = Audit(
            **_queues(state, intake),
            hidden=hidden,
            found=record.units.labels[record.finds & ~record.units.ticketed],
            known_positives=record.units.labels[record.known_positives],
            share_found=share_found(record, hidden),
            rounds=rounds_table(record, hidden),
            alerts=statements.alerts(state, intake),
            count_statement=statements.count_statement(state),
            findings=[],
            sweep=summarise(problem, forecast.priors, scores, asset_model=forecast.assets),
            prior_estimate=MeasuredPrior.of(*forecast.priors) if hidden.measured else estimate,
            budget=budget,
            baselines=studies.compare(state, held, fit, family),
            selection=studies.check_selection(state, family),
            ticket_rate=studies.ticket_rate(intake),
            features=tuple(intake.columns.features),
            title=title,
            _search=state,
            _layout=Layout(label, pos_label, asset, intake.columns.ids),
        )
        return replace(report, findings=write_findings(report, state, intake))


def _queues(state: Search, intake: Intake) -> dict[str, Any]:
    model, units, middle = state.model, state.record.units, state.model.forecast.middle
    by_row, open_rows = model.by_row(state.rankings), state.open_rows
    worklist = rows = Queue.of(by_row, open_rows, middle)
    asset_queue = None
    if units.kind == "asset":
        worklist = Queue.of(model.by_unit(state.rankings, units.of_row), state.record.open, middle)
        asset_queue = asset_table(worklist, units.labels, units.of_row)
    elif intake.asset_ids is not None:
        nobody = Queue.of(by_row, np.zeros(0, dtype=bool), middle)
        asset_queue = asset_table(nobody, intake.asset_ids, state.table.assets)
    return {
        "queue": rows.table(state.rows.labels, state.rows.ids),
        "asset_queue": asset_queue,
        "_worklist": worklist,
        "_in_ticketed_assets": Queue.of(by_row, open_rows & units.ticketed[units.of_row], middle),
    }
