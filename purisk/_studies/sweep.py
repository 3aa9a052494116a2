"""How the answer moves with the prior."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from purisk._data.checks import check_count
from purisk._data.design import check_prior
from purisk._data.jobs import run_jobs
from purisk._data.problem import Problem
from purisk._data.types import Column, Floats, Ints, Sampling, Table
from purisk._estimates.assets import AssetModel, asset_probabilities
from purisk._learners.base import PULearner
from purisk._learners.stack import fit_stacks
from purisk._studies.learners import read_family, refit
from purisk._studies.result import Result
from purisk._theory.losses import LOSSES, sigmoid
from purisk._theory.risk import weighted_risk
from purisk._theory.weights import hidden_probability, label_frequency, table_weights

# A row or an asset is flagged if it is more likely a hidden positive than not.
FLAG_ABOVE = 0.5
_MAX_PRIORS = 100  # each costs a fit, and a column as long as the table
_TOP = 100
# Enough for the second decimal of a correlation.
_ROWS_TO_CORRELATE = 5_000


@dataclass(frozen=True, eq=False, repr=False)
class PriorSweep(Result):
    """What :func:`prior_sweep` returns.

    Attributes
    ----------
    table : DataFrame
        One row per prior. ``hidden_positives`` is the expected number among the unlabeled rows.
        ``review_volume`` counts those that are more likely positive than not, and
        ``review_assets`` does so for assets with no ticket. ``rank_correlation`` (Spearman's, on
        up to 5,000 rows) and ``top_overlap`` compare the queue with that of the middle prior.
        ``negative_part`` is raw, and ``risk`` is the nonnegative logistic risk.
    probabilities : DataFrame
        For each unlabeled row and each prior, the probability of being a hidden positive.
    middle_prior : float
        The median prior. Of two, it is the lower.
    held_out : bool
        True for :class:`PUClassifier`. The other learners score the rows they were fitted on.
    """

    table: pd.DataFrame
    probabilities: pd.DataFrame
    middle_prior: float
    held_out: bool

    @property
    def summary(self) -> str:
        volume = self.table["review_volume"]
        scored = "held-out scores" if self.held_out else "the training rows' own scores"
        return (
            f"From prior {volume.index[0]:.3g} to {volume.index[-1]:.3g}, the review volume goes "
            f"from {volume.iloc[0]:,} to {volume.iloc[-1]:,} rows. The figures use {scored}."
        )

    def plot(self) -> Any:
        """Draw the review volume and the stability of the queue. Returns the figure."""
        from purisk._show.studies import plot_sweep

        return plot_sweep(self.table, self.middle_prior)


def prior_sweep(
    X: Table,
    s: Column,
    priors: Iterable[float],
    *,
    estimator: Any = None,
    groups: Column = None,
    sampling: Sampling | None = None,
    propensity: Column = None,
    top: int = _TOP,
    pos_label: Any = None,
    n_jobs: int | None = None,
) -> PriorSweep:
    """Refit for each prior, and record how the review queue moves.

    It takes no test labels, so it cannot tune the prior on them.

    Parameters
    ----------
    X, s, groups, propensity
        As in :meth:`PUClassifier.fit`.
    priors : sequence of float
        The priors that you cannot rule out. At most 100.
    estimator : optional
        A purisk learner, whose own prior is ignored, or an ordinary classifier to use as the
        ranker of :class:`PUClassifier`. By default, :class:`PUClassifier`.
    sampling, pos_label : optional
        By default, those of the learner.
    top : int
        How many rows count as the top of the queue.
    n_jobs : int, optional
        How many folds or priors joblib runs at once.

    Returns
    -------
    PriorSweep

    Examples
    --------
    >>> from purisk.datasets import make_pumps
    >>> fleet = make_pumps()
    >>> sweep = prior_sweep(fleet.X, fleet.s, [0.1, 0.15, 0.2], groups=fleet.groups)
    >>> sweep.table["review_volume"].is_monotonic_increasing
    True
    """
    family = read_family(estimator, sampling, pos_label, n_jobs)
    problem = family.read(X, s, groups=groups, propensity=propensity)
    priors, top = read_priors(priors, problem.s, problem.sampling), check_count("top", top)
    if isinstance(family.estimator, PULearner):
        tasks = ((family.estimator, problem, prior) for prior in priors)
        scores = run_jobs(_refitted_scores, tasks, len(priors), n_jobs, "priors")
        return summarise(problem, priors, scores, top=top, held_out=False)
    # Ranking needs no prior, so one cross-fit serves them all.
    fit = family.cross_fit(problem)
    stacks = fit_stacks(fit.held_out, problem, priors, family.n_jobs)
    scores = [stack.scores(fit.held_out) for stack in stacks]
    return summarise(problem, priors, scores, top=top)


def _refitted_scores(learner: PULearner, problem: Problem, prior: float) -> Floats:
    return refit(learner, problem, prior).decision_function(problem.X)


def read_priors(priors: Any, s: Ints, sampling: Sampling) -> list[float]:
    values = list(priors) if np.iterable(priors) and not isinstance(priors, str) else [priors]
    if not 0 < len(values) <= _MAX_PRIORS:
        raise ValueError(f"priors must hold 1 to {_MAX_PRIORS} values, but holds {len(values):,}.")
    return sorted({round(check_prior(prior, s, sampling), 12) for prior in values})


def summarise(
    problem: Problem,
    priors: list[float],
    scores: list[Floats],
    *,
    top: int = _TOP,
    held_out: bool = True,
    asset_model: AssetModel | None = None,
) -> PriorSweep:
    """`scores` holds, for each prior, each row's log-odds of being positive."""
    unlabeled, middle = np.flatnonzero(problem.s == 0), (len(priors) - 1) // 2
    hidden = np.empty((len(priors), len(unlabeled)))
    risks = []
    for i, (z, prior) in enumerate(zip(scores, priors, strict=True)):
        hidden[i] = hidden_probability(sigmoid(z), label_frequency(problem, prior))[unlabeled]
        risks.append(weighted_risk(z, table_weights(problem, prior), LOSSES["logistic"]))

    table = pd.DataFrame(index=pd.Index(priors, name="prior"))
    table["hidden_positives"] = hidden.sum(axis=1)
    table["review_volume"] = (hidden > FLAG_ABOVE).sum(axis=1)
    if problem.assets.max() + 1 < len(problem.s):
        by_asset = asset_probabilities(problem, scores[middle], priors, asset_model)
        table["review_assets"] = (by_asset > FLAG_ABOVE).sum(axis=0)
    # Scores order the rows even where the probabilities have all reached 0 or 1.
    order = hidden if problem.propensity is not None else np.array([z[unlabeled] for z in scores])
    table["rank_correlation"] = _rank_correlations(order, middle)
    table["top_overlap"] = _top_overlaps(order, middle, min(top, max(len(unlabeled) // 2, 1)))
    table["negative_part"] = [terms.negative_part for terms in risks]
    table["risk"] = [terms.nonnegative for terms in risks]
    probabilities = pd.DataFrame(hidden.T, problem.index[unlabeled], table.index, copy=False)
    return PriorSweep(table, probabilities, priors[middle], held_out)


def _rank_correlations(order: Floats, middle: int) -> Floats:
    """Spearman's, of each prior's order with the middle one's. `order` is (priors, rows)."""
    ranks = rankdata(order[:, :: ceil(order.shape[1] / _ROWS_TO_CORRELATE)], axis=1)
    # Constant scores have no ranking to correlate, and get NaN.
    return 1 - cdist(ranks, ranks[[middle]], "correlation")[:, 0]


def _top_overlaps(order: Floats, middle: int, top: int) -> Floats:
    """The share of each prior's top rows that the middle prior has too. Ties widen a top."""
    in_top = order >= np.partition(order, -top, axis=1)[:, [-top]]
    sizes = in_top.sum(axis=1)
    return (in_top & in_top[middle]).sum(axis=1) / np.maximum(sizes, sizes[middle])
