"""An audit in plain sentences: what was checked, what was found, and what to do about it."""

from collections.abc import Iterator

import numpy as np

from purisk._audit.learning.search import Search
from purisk._audit.reading.intake import Intake
from purisk._audit.report import Audit
from purisk._audit.studies import has_many_twins, unbiased_outcomes
from purisk._audit.telling.statements import counted, percent_range
from purisk._data.checks import listed
from purisk._data.types import Floats
from purisk._estimates.assets import tickets_cover_assets
from purisk._studies.baselines import MATURE, PU
from purisk._studies.selection import too_few_positives

# Below this, one more ticket visibly reorders the queue.
_FEW_POSITIVES = 30


def write_findings(audit: Audit, search: Search, intake: Intake) -> list[str]:
    return [
        *audit.alerts,
        audit.count_statement,
        *_inspections(audit, search),
        *_priors(audit, search.given),
        *_worklist(audit, intake),
        *_evidence(audit, intake),
        *_baselines(audit, intake, bool(search.record.sample.any())),
        *_selection(audit, intake, unbiased_outcomes(search)),
        *_columns(audit, intake),
        *_dates(audit, intake),
    ]


def _inspections(audit: Audit, search: Search) -> Iterator[str]:
    for number, inspected, forecast, found, *_ in audit.rounds.itertuples():
        yield (
            f"Round {number}: {inspected:,} inspected, with {forecast:,.0f} finds forecast and "
            f"{found:,} found."
        )
    record = search.record
    unplanned = record.teachers & ~record.on_sheet
    if unplanned.any():
        found = record.outcomes[unplanned].sum()
        forecast = search.forecasts[unplanned, search.by_tickets.middle].sum()
        yield (
            f"The model also learned from {counted(unplanned.sum(), 'outcome')} outside any plan, "
            f"with {forecast:,.0f} finds forecast and {found:,.0f} found."
        )
    if len(audit.known_positives):
        known, ids = record.known_positives, record.units.ids
        names = ids.iloc[known, 0] if ids.shape[1] else audit.known_positives
        yield (
            f"Known to be positive, but with no ticket: {counted(known.sum(), audit.unit)} "
            f"({listed(names)})."
        )


def _priors(audit: Audit, given: list[float] | None) -> Iterator[str]:
    estimate, prior = audit.prior_estimate, "prior (the share of all rows that are positive)"
    possible = percent_range(estimate.low, estimate.high)
    if audit.hidden.measured:
        yield f"The {prior} follows from the count: {possible}."
    elif given:
        yield (
            f"The {prior} was given as {', '.join(f'{p:.1%}' for p in given)}. Random tickets "
            f"would allow {possible}, and suggest {estimate.value:.1%}."
        )
    else:
        yield (
            f"No priors were given, so the {prior} was estimated from the tickets: about "
            f"{estimate.value:.1%}. That assumes that tickets are random, and that the top-ranked "
            f"rows are nearly all positive. With random tickets alone, the range is {possible}."
        )


def _worklist(audit: Audit, intake: Intake) -> Iterator[str]:
    if len(audit.sweep.table) > 1 and not audit.hidden.measured:
        yield (
            f"Whichever prior is used, at least {audit.sweep.table['top_overlap'].min():.0%} of "
            "the rows at the top of the queue stay there."
        )
    if intake.asset_ids is None:
        return
    if audit.unit == "row":
        yield "Every asset has a ticket or a known outcome, so the counts are of rows."
    elif not tickets_cover_assets(intake.problem):
        doubt = (
            "" if audit.prior_estimate.informative else " That figure is little more than a guess."
        )
        yield (
            "Tickets mark single rows, and an asset counts as positive if any row is. Assets with "
            "a ticket are not in the worklist, but if tickets are random, about "
            f"{audit.hidden_in_ticketed_assets:,.0f} of their other rows are positive too. Those "
            f"are in the queue by row.{doubt}"
        )


def _evidence(audit: Audit, intake: Intake) -> Iterator[str]:
    budget = audit.budget
    if intake.asset_ids is not None:
        yield f"{budget.worth} No row was scored by a model that saw its asset's labels."
    else:
        yield (
            f"No asset column was given, so each of the {budget.confirmed_rows:,} confirmed rows "
            f"counts as a unique asset. {budget.near_duplicates:,} of them have a near-duplicate."
        ) + (
            " If rows repeat an asset, name it with asset; until then the model looks surer than "
            "it is."
            if has_many_twins(budget)
            else " No row was scored by a model that saw its label."
        )
    if budget.effective_positives < _FEW_POSITIVES:
        yield "That is little to learn from. Expect the queue to change as tickets come in."


def _baselines(audit: Audit, intake: Intake, adjudicated: bool) -> Iterator[str]:
    comparison = audit.baselines
    if comparison is None:
        given = intake.mature is not None or intake.adjudicated is not None
        need = "more assets with each outcome" if given else "mature or adjudicated outcomes"
        yield f"Accuracy was not tested, and no baseline was compared: that needs {need}."
        return
    source = "adjudicated rows" if adjudicated else "mature rows, set aside by asset,"
    auc = comparison.intervals.loc[PU, "auc"]
    yield (
        f"On {len(comparison.probabilities):,} {source} that none of the compared models was "
        f"fitted on, PU learning has an AUC of {auc['estimate']:.2f} (95% interval "
        f"{auc['low']:.2f} to {auc['high']:.2f}; 0.5 is chance). {comparison.summary}"
    )
    if MATURE not in comparison.table.index:
        yield "The mature-label baseline was not tested: it needs more mature outcomes."
    if not adjudicated:
        yield "Mature assets may differ from the rest. An adjudicated sample is the better test."


def _selection(audit: Audit, intake: Intake, outcomes: Floats) -> Iterator[str]:
    check = audit.selection
    if check is None:
        reason = (
            "that needs mature or adjudicated outcomes."
            if np.isnan(outcomes).all()
            else too_few_positives(intake.problem, outcomes)
        )
        yield f"Whether tickets are selective was not tested: {reason}"
    elif check.selective:
        yield (
            f"{check.summary} Tickets alone therefore underrate the positives that rarely get "
            "one. Planned inspections find and count those too."
        )
    else:
        yield check.summary


def _columns(audit: Audit, intake: Intake) -> Iterator[str]:
    features = audit.features
    yield f"The model learned from {counted(len(features), 'column')}: {listed(features, 12)}."
    if intake.columns.ids:
        yield f"Left out as row numbers or ids: {listed(intake.columns.ids, 12)}."
    if notes := intake.columns.notes:
        yield (
            f"Left out as notes, since they are often written after the ticket: {listed(notes)}. "
            "If they were not, list them in trust or features, and their words will count."
        )
    if intake.columns.constant:
        yield f"Left out as empty or constant: {listed(intake.columns.constant, 12)}."
    X = intake.problem.X
    gaps = X.isna().any(axis=1).to_numpy() & (intake.problem.s == 0)
    if gaps.any():
        yield (
            f"There are gaps in {counted(gaps.sum(), 'unlabeled row')}. Such a row is scored on "
            "what it does have, so a low rank is weak evidence of health."
        )


def _dates(audit: Audit, intake: Intake) -> Iterator[str]:
    if not intake.columns.dates:
        return
    left_out = (
        f"Left out as dates: {listed(intake.columns.dates)}. Recent rows have had less time to "
        "get a ticket, and a model would take that for health."
    )
    if audit.ticket_rate is None:
        yield (
            f"{left_out} The ticket rate over time is not shown, because the dates follow no "
            "single format or could be day-first or month-first. Convert them with "
            "pandas.to_datetime."
        )
        return
    rates = audit.ticket_rate["ticket_rate"]
    by_period = ", ".join(f"{rate:.1%} from {start:%Y-%m-%d}" for start, rate in rates.items())
    yield f"{left_out} The ticket rate over time is {by_period}."
    if rates.iloc[-1] < rates.iloc[:-1].median() / 2:
        yield (
            "The ticket rate has fallen by more than half in the latest period. If tickets are "
            "still to come, recent rows hide more positives than the queue says."
        )
