"""Recall, precision and error against the true classes, with no negatives.

Two things can be counted on PU labels: the recall on confirmed rows, and the flagged share of the
population. With the prior, they fill in the whole confusion matrix.
"""

from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from purisk._data.assets import has_ticket
from purisk._data.bootstrap import bootstrap, interval, resampling_units
from purisk._data.checks import as_scores, check_aligned
from purisk._data.design import check_prior
from purisk._data.jobs import Seed
from purisk._data.labels import asset_numbers, read_labels, read_true_classes
from purisk._data.types import Column, Floats, Ints, Sampling
from purisk._estimates.auc import warn_prior_too_high
from purisk._theory.auc import pair_wins, true_auc

# The prior is blamed only if this share of the resamples says that it is too high.
_NEARLY_ALL = 0.995
# Each made-up asset counts as half a real one, which is Jeffreys' prior for a share.
_MADE_UP_WEIGHT = 0.5


@dataclass(frozen=True, eq=False)
class PUMetrics:
    """Estimates of how a model does against the true classes.

    Attributes
    ----------
    recall, precision, f1, error, false_positive_rate : float
        The estimates, kept within [0, 1].
    flag_rate : float
        The flagged share of the population.
    table : DataFrame
        Each ``estimate`` with the ``low`` and ``high`` ends of its 95% interval, which takes the
        prior as known. It has a row for ``auc`` if scores were given.
    """

    recall: float
    precision: float
    f1: float
    error: float
    false_positive_rate: float
    flag_rate: float
    table: pd.DataFrame = field(repr=False)

    def _repr_html_(self) -> str:
        return self.table.round(3).to_html()


class Tally(NamedTuple):
    """The sums over rows that all metrics rest on. Each is a number, or has one per resample."""

    confirmed: Floats
    confirmed_flagged: Floats
    confirmed_wins: Floats  # of `pair_wins`
    unlabeled: Floats
    unlabeled_flagged: Floats
    unlabeled_wins: Floats


def sums_by_unit(s: Ints, flags: Ints, wins: Floats | float, units: Ints) -> Floats:
    """Each unit's `Tally`, as (units, 6). Weighing the units is then a matrix product."""
    summed = (kind * value for kind in (s == 1, s == 0) for value in (1, flags, wins))
    return np.column_stack([np.bincount(units, values) for values in summed])


def flag_metrics(rows: Tally, prior: float, sampling: Sampling) -> dict[str, Any]:
    """The metrics of the flags, unclipped."""
    # Confirmed rows are typical positives, so their recall is that of all positives.
    recall = rows.confirmed_flagged / rows.confirmed
    # The population is the unlabeled rows, and in a single table the confirmed ones too.
    flagged, population = rows.unlabeled_flagged, rows.unlabeled
    if sampling == "single":
        flagged, population = flagged + rows.confirmed_flagged, population + rows.confirmed
    flag_rate = flagged / population
    # Three cells of the confusion matrix, as shares of the population.
    found = prior * recall
    missed = prior - found
    false_alarms = flag_rate - found
    return {
        "recall": recall,
        "precision": found / np.where(flag_rate > 0, flag_rate, np.inf),  # 0 if nothing is flagged
        "f1": 2 * found / (prior + flag_rate),
        "error": missed + false_alarms,
        "false_positive_rate": false_alarms / (1 - prior),
        "flag_rate": flag_rate,
    }


def _made_up_assets(s: Ints, assets: Ints) -> Floats:
    """The sums of four assets of typical size: with a ticket or not, and flagged or not.

    Resampled with the real ones, they keep a perfect record from looking certain.
    """
    kinds, flags = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    one_row_each = sums_by_unit(kinds, flags, wins=1.0 * (kinds == flags), units=np.arange(4))
    rows_per_asset = np.array([rows.sum() / has_ticket(rows, assets).sum() for rows in (1 - s, s)])
    return one_row_each * rows_per_asset[kinds, None]


def _weighted_sums(sums: Floats, weights: Floats) -> Floats:
    return weights @ sums


def _resampled_auc(rows: Tally, observed: float) -> Floats:
    """The AUC against tickets. To first order, it moves as each kind's mean wins do."""
    by_confirmed = rows.confirmed_wins / rows.confirmed - observed
    by_unlabeled = rows.unlabeled_wins / rows.unlabeled - observed
    return observed + by_confirmed + by_unlabeled


def pu_metrics(
    s: Column,
    predicted: Column,
    prior: float,
    *,
    sampling: Sampling = "single",
    groups: Column = None,
    scores: Column = None,
    pos_label: Any = None,
    n_resamples: int = 2000,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> PUMetrics:
    """Estimate recall, precision, F1 and error from held-out PU labels.

    It warns if an estimate lies outside [0, 1] by more than its noise, since the prior is then
    too high.

    Parameters
    ----------
    s : array-like
        The confirmation of rows that the model was **not** fitted on.
    predicted : array-like
        1 where the model flags the row, else 0.
    prior : float
        The positive share of the population.
    sampling : {"single", "case-control"}
        How these rows were sampled.
    groups : array-like, optional
        Each row's asset. The intervals then resample assets.
    scores : array-like, optional
        The model's scores, to add :func:`pu_auc` and its interval to the table.
    pos_label, n_resamples, random_state, n_jobs
        The label that means confirmed; the bootstrap's size, seed and joblib workers.

    Returns
    -------
    PUMetrics

    Examples
    --------
    >>> s = [1] * 27 + [0] * 973
    >>> perfect = [1] * 80 + [0] * 920
    >>> metrics = pu_metrics(s, perfect, prior=0.08)
    >>> metrics.recall, metrics.precision, metrics.error
    (1.0, 1.0, 0.0)
    """
    check_aligned(s=s, predicted=predicted, groups=groups, scores=scores)
    s = read_labels(s, pos_label)
    prior = check_prior(prior, s, sampling)
    flags = read_true_classes("predicted", predicted)
    wins = np.zeros(len(s)) if scores is None else pair_wins(s, as_scores("scores", scores))
    assets = asset_numbers(groups, len(s))

    real = sums_by_unit(s, flags, wins, resampling_units(assets))
    made_up = _made_up_assets(s, assets)
    weights = np.repeat([1, _MADE_UP_WEIGHT], [len(real), len(made_up)])
    add_up = partial(_weighted_sums, np.vstack([real, made_up]))
    resamples = Tally(*bootstrap(add_up, weights, n_resamples, random_state, n_jobs).T)

    estimates = flag_metrics(Tally(*real.sum(axis=0)), prior, sampling)
    draws = flag_metrics(resamples, prior, sampling)
    if np.quantile(draws["false_positive_rate"], _NEARLY_ALL) < 0:
        warn_prior_too_high(prior, "precision above 1")
    fields = {name: float(np.clip(value, 0, 1)) for name, value in estimates.items()}
    if scores is not None:
        auc_of_s = wins[s == 1].mean()
        estimates["auc"] = true_auc(auc_of_s, s, prior, sampling)
        draws["auc"] = true_auc(_resampled_auc(resamples, auc_of_s), s, prior, sampling)

    values = np.array(list(estimates.values()))
    low, high = interval(np.column_stack(list(draws.values())))
    columns = {"estimate": values, "low": np.minimum(low, values), "high": np.maximum(high, values)}
    return PUMetrics(**fields, table=pd.DataFrame(columns, list(estimates)).clip(0, 1))
