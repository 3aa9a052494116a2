"""PU learning against the two things that one would do without it."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from purisk._data.assets import has_ticket
from purisk._data.bootstrap import bootstrap, interval, resampling_units
from purisk._data.checks import check_aligned, check_count, listed
from purisk._data.design import check_prior
from purisk._data.duplicates import join_copies
from purisk._data.jobs import Seed
from purisk._data.labels import (
    asset_numbers,
    check_outcomes_agree,
    id_keys,
    read_assets,
    read_outcomes,
    read_true_classes,
)
from purisk._data.problem import Problem
from purisk._data.splits import MIN_CONFIRMED_ASSETS
from purisk._data.tables import fingerprints, indexable, row_index
from purisk._data.types import Column, Floats, Ints, Sampling, Table
from purisk._learners.base import PULearner
from purisk._learners.classifier import calibrated
from purisk._learners.crossfit import CrossFit
from purisk._studies.holdout_metrics import METRICS, HoldoutMetrics
from purisk._studies.learners import Family, read_family, refit
from purisk._studies.result import Result

MATURE, TICKETS, PU = "mature-label supervised", "ticket-versus-unlabeled", "PU"
# Two nearly equal rankings can differ reliably by an amount that nobody would notice.
_NEGLIGIBLE = 0.01
_ROUNDING = 1e-9  # in a difference of zero
_RESAMPLES = 1000  # puts 25 draws beyond each end of an interval
_IN_A_SENTENCE = {
    "PU is better": "better",
    "PU is worse": "worse",
    "no clear difference": "not clearly different",
    "negligible difference": "all but the same",
}


@dataclass(frozen=True, eq=False, repr=False)
class BaselineComparison(Result):
    """What :func:`compare_baselines` returns. Every figure comes from the holdout.

    Attributes
    ----------
    table : DataFrame
        One row per model. Ranking: ``auc`` and ``average_precision``. Calibration: ``brier``,
        where lower is better. Decisions at probability 0.5: ``recall``, ``precision`` (NaN if
        nothing is flagged) and ``review_volume`` in rows.
    intervals : DataFrame
        By model and metric, the ``estimate`` and the ``low`` and ``high`` ends of a 95% interval.
    differences : DataFrame
        By baseline and metric, PU minus that baseline, its paired interval, and a ``verdict``.
        A ranking difference that is surely under 0.01 is called negligible.
    probabilities : DataFrame
        Each model's probability for each holdout row.
    """

    table: pd.DataFrame
    intervals: pd.DataFrame
    differences: pd.DataFrame
    probabilities: pd.DataFrame

    @property
    def summary(self) -> str:
        verdicts = self.differences["verdict"].map(_IN_A_SENTENCE)
        return " ".join(
            f"Beside the {baseline} model, PU's ranking (AUC) is {verdicts[baseline, 'auc']}, "
            f"and its probabilities (Brier score) are {verdicts[baseline, 'brier']}."
            for baseline in self.table.index.drop(PU)
        )

    def plot(self) -> Any:
        """Draw each model's metrics with their intervals. Returns the figure."""
        from purisk._show.studies import plot_baselines

        return plot_baselines(self.intervals)


def compare_baselines(
    X: Table,
    s: Column,
    prior: float,
    *,
    holdout: tuple[Table, Column],
    mature: Column = None,
    groups: Column = None,
    holdout_groups: Column = None,
    estimator: Any = None,
    sampling: Sampling | None = None,
    pos_label: Any = None,
    n_resamples: int = _RESAMPLES,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> BaselineComparison:
    """Compare PU learning with two supervised baselines on an adjudicated holdout.

    All three use one model family. Ticket-versus-unlabeled takes every unlabeled row as
    negative. Mature-label supervised learns only from rows whose outcome is known.

    Parameters
    ----------
    X, s, prior, groups
        The training table, as in :class:`PUClassifier`.
    holdout : (X, y)
        Other assets, judged regardless of any ticket or score, with their true outcomes.
    mature : array-like, optional
        For each training row, its outcome, or a blank if unknown. Without it, the mature-label
        baseline is left out.
    holdout_groups : array-like, optional
        The holdout's assets. Needed with `groups`, to check that no asset is on both sides.
    estimator, sampling, pos_label
        The model family and its settings, as in :func:`prior_sweep`.
    n_resamples, random_state, n_jobs
        The size and seed of the bootstrap over holdout assets, and joblib's workers.

    Returns
    -------
    BaselineComparison

    Examples
    --------
    >>> from purisk.datasets import make_pumps
    >>> fleet = make_pumps()
    >>> comparison = compare_baselines(
    ...     fleet.X, fleet.s, 0.15, holdout=fleet.holdout,
    ...     groups=fleet.groups, holdout_groups=fleet.holdout_groups,
    ... )
    >>> comparison.differences.loc[("ticket-versus-unlabeled", "brier"), "verdict"]
    'PU is better'
    """
    family = read_family(estimator, sampling, pos_label, n_jobs)
    check_aligned(X=X, s=s, mature=mature)
    problem = family.read(X, s, groups=groups)
    prior = check_prior(prior, problem.s, problem.sampling)
    check_count("n_resamples", n_resamples)
    if not isinstance(holdout, tuple | list) or len(holdout) != 2:
        raise TypeError("holdout must be a pair (X, y) of features and true outcomes.")
    test_X = indexable(holdout[0])
    check_aligned(holdout_X=test_X, holdout_y=holdout[1], holdout_groups=holdout_groups)
    y = read_true_classes("holdout", holdout[1], family.pos_label)
    if y.all() or not y.any():
        raise ValueError(f"Every holdout outcome is {y[0]}. Both classes are needed.")
    _check_independent(problem, groups, test_X, holdout_groups)
    if mature is not None:
        mature = read_outcomes("mature", mature, family.pos_label)[problem.positions]
        check_outcomes_agree("mature", mature, problem.s, problem.index)
        if not enough_of_each_class(mature, problem.assets):
            raise ValueError(
                f"mature has {np.sum(mature == 1):,} positive and {np.sum(mature == 0):,} negative "
                f"rows. The baseline needs {MIN_CONFIRMED_ASSETS} assets of each: add outcomes, "
                "or leave mature out."
            )

    probabilities = predict_baselines(problem, prior, test_X, mature, family)
    assets = join_copies(test_X, y, asset_numbers(holdout_groups, len(y), "holdout_groups"))
    return judge(probabilities, y, assets, random_state, n_jobs, n_resamples)


def enough_of_each_class(outcomes: Floats, assets: Ints) -> bool:
    return all(has_ticket(outcomes == c, assets).sum() >= MIN_CONFIRMED_ASSETS for c in (0, 1))


def _check_independent(
    problem: Problem, groups: Column, test_X: Table, holdout_groups: Column
) -> None:
    if (groups is None) != (holdout_groups is None):
        raise ValueError(
            "Pass groups and holdout_groups together, so that assets on both sides are caught."
        )
    if groups is not None:
        training = id_keys(problem.pick("groups", groups)).unique().str.casefold()
        held = read_assets(holdout_groups, "holdout_groups")[1]
        if len(shared := held[id_keys(held).str.casefold().isin(training)]):
            raise ValueError(
                f"The holdout shares {len(shared):,} asset(s) with the training table: "
                f"{listed(shared)}. Remove them from one side; split_by_asset does so."
            )
    # Where rows repeat anyway, as with a few categories, a match means nothing.
    seen = pd.Index(fingerprints(problem.X))
    copied = pd.Index(fingerprints(test_X)).isin(seen)
    if copied.mean() > 0.5 and seen.duplicated(keep=False).mean() < 0.1:
        raise ValueError(
            f"{copied.sum():,} holdout rows are also in the training table: "
            f"{listed(row_index(test_X)[copied])}. Remove them from one side."
        )


def predict_baselines(
    problem: Problem,
    prior: float,
    holdout_X: Table,
    mature: Floats | None,
    family: Family,
    fit: CrossFit | None = None,
) -> pd.DataFrame:
    """Each model's probabilities for the holdout. `fit` is the problem's cross-fit, if at hand.

    Supervised learning is the case in which the prior is the confirmed share.
    """
    tickets = replace(problem, sampling="single")
    tasks = {TICKETS: (tickets, tickets.share), PU: (problem, prior)}
    if mature is not None:
        known = np.flatnonzero(~np.isnan(mature))
        labelled = replace(tickets.take(known), s=mature[known].astype(int))
        tasks = {MATURE: (labelled, labelled.share)} | tasks

    if isinstance(family.estimator, PULearner):
        models = {name: refit(family.estimator, *task) for name, task in tasks.items()}
    else:
        # These two learn from the same tickets, and differ only in their calibration.
        fits = dict.fromkeys([TICKETS, PU], fit or family.cross_fit(problem))
        if mature is not None:
            fits[MATURE] = family.cross_fit(labelled)
        models = {name: calibrated(fits[name], *task) for name, task in tasks.items()}
    columns = {name: model.predict_proba(holdout_X)[:, 1] for name, model in models.items()}
    return pd.DataFrame(columns, row_index(holdout_X))


def judge(
    probabilities: pd.DataFrame,
    y: Ints,
    assets: Ints,
    random_state: Seed,
    n_jobs: int | None,
    n_resamples: int = _RESAMPLES,
) -> BaselineComparison:
    """All models are judged on the same resamples, so their differences are paired. PU is last."""
    names, units = probabilities.columns, resampling_units(assets)
    statistic = partial(_all_metrics, [HoldoutMetrics(y, p, units) for p in probabilities.T.values])
    ones = np.ones(units.max() + 1)
    estimates = statistic(ones[None])[0]  # (models, metrics)
    draws = bootstrap(statistic, ones, n_resamples, random_state, n_jobs)  # one such per resample

    differences = _with_intervals(
        estimates[-1] - estimates[:-1], draws[:, -1:] - draws[:, :-1], names[:-1], "baseline"
    )
    differences["verdict"] = [
        _verdict(metric, low, high) for (_, metric), _, low, high in differences.itertuples()
    ]
    table = pd.DataFrame(estimates, names.rename("model"), METRICS)
    table["review_volume"] = table["review_volume"].round().astype(int)
    intervals = _with_intervals(estimates, draws, names, "model")
    return BaselineComparison(table, intervals, differences, probabilities)


def _all_metrics(models: list[HoldoutMetrics], weights: Floats) -> Floats:
    return np.stack([metrics(weights) for metrics in models], axis=1)


def _with_intervals(estimates: Floats, draws: Floats, names: pd.Index, level: str) -> pd.DataFrame:
    low, high = interval(draws)
    return pd.DataFrame(
        {"estimate": estimates.ravel(), "low": low.ravel(), "high": high.ravel()},
        pd.MultiIndex.from_product([names, METRICS], names=[level, "metric"]),
    )


def _verdict(metric: str, low: float, high: float) -> str:
    if np.isnan(low):
        return "not defined"
    if low <= _ROUNDING and high >= -_ROUNDING:
        return "no clear difference"
    if metric in ("auc", "average_precision") and max(-low, high) < _NEGLIGIBLE:
        return "negligible difference"
    if metric == "review_volume":
        return "PU flags more" if low > 0 else "PU flags fewer"
    better = high < 0 if metric == "brier" else low > 0
    return "PU is better" if better else "PU is worse"
