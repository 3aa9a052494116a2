"""Estimating the prior from held-out rankings."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.special import softmax
from sklearn.neighbors import NearestNeighbors

from purisk._data.duplicates import count_near_duplicates
from purisk._data.encoding import Encoder
from purisk._data.jobs import Seed
from purisk._data.problem import Problem, read_problem
from purisk._data.tables import as_frame
from purisk._data.types import Column, Floats, Ints, Sampling, Table
from purisk._estimates.plateau import sigmoid_evidence
from purisk._estimates.top import band_evidence, beats_chance, upper_bound
from purisk._learners.crossfit import cross_fit
from purisk._learners.draws import draw
from purisk._learners.stack import ranker_weights

_N_PRIORS = 48  # steps of a few percent, between which the quantiles are interpolated
_RAREST = 0.01  # case-control data has no lower bound, so its grid starts here, or lower
# Positives are a minority: the middle half of this distribution runs from 0.01 to 0.16.
_PRIOR_BELIEF = stats.beta(0.5, 4)
_PINNED = 2.5  # a prior that is known only to a larger factor is of little use
_MANY_TWINS = 0.6  # of the confirmed rows; real tables of independent rows reach 0.45
_NEARLY_ALL = 0.9  # of their nearest rows; independent rows reach only the label frequency
_PROBES = 300  # gives a share near 0.9 to within 3 points


@dataclass(frozen=True, eq=False, repr=False)
class PriorEstimate:
    """An estimate of the prior. Print it to read what it rests on.

    Attributes
    ----------
    value : float
        The best guess. It assumes that the top-ranked rows are nearly all positive.
    low, high : float
        A range that holds the truth at least 95% of the time without that assumption. ``low``
        is the confirmed share, since no data can rule out that nothing is hidden.
    plausible : (float, float)
        The middle 80% of the estimate, if the assumption holds.
    informative : bool
        False if the data cannot pin the prior down. ``value`` is then little more than a guess.
    beats_chance : bool
        False if the features do not clearly tell confirmed rows from the rest. ``high`` is then 1.
    summary : str
        All of this in words.
    table : DataFrame
        The ``weight`` of evidence for each prior on a grid. The weights sum to 1.
    """

    value: float
    low: float
    high: float
    plausible: tuple[float, float]
    informative: bool
    beats_chance: bool
    table: pd.DataFrame

    @property
    def leaves_little_hidden(self) -> bool:
        """Whether the value implies that over nine in ten positives are confirmed."""
        return self.beats_chance and self.low > 0.9 * self.value

    @property
    def summary(self) -> str:
        span = f"between {self.low:.3f} and {self.high:.3f}"
        assumptions = (
            "The value assumes that the top-ranked rows are nearly all positive; if they are "
            "not, the truth is lower. The value and the range both assume that confirmed rows "
            "are a random sample of the positives. If tickets go to the obvious cases, or to one "
            "kind, both can be far too low. Inspections measure it: see audit(...).plan."
        )
        if self.leaves_little_hidden:
            assumptions += (
                " Nearly all top-ranked rows are confirmed. Either little is hidden, or a column "
                "gives the ticket away."
            )
        if self.informative:
            return f"The prior is about {self.value:.3f}, and lies {span}. {assumptions}"
        return (
            f"The data cannot pin the prior down: it could be anywhere {span}, and the value "
            f"{self.value:.3f} is little more than a guess. {assumptions}"
        )

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return f"<blockquote><p>{self.summary}</p></blockquote>"

    def plot(self) -> Any:
        """Draw the weight of evidence, the value and the range. Returns the figure."""
        from purisk._show.studies import plot_prior_estimate

        return plot_prior_estimate(self.table["weight"], self.value, self.low, self.high)


def estimate_prior(
    X: Table,
    s: Column,
    *,
    groups: Column = None,
    sampling: Sampling = "single",
    estimator: Any = None,
    pos_label: Any = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> PriorEstimate:
    """Estimate the positive share of the population, with a range.

    Where nearly all rows are positive, the confirmed share is the label frequency, and that
    gives the prior. Where no such region exists, the data gives only an upper bound.

    Parameters
    ----------
    X, s, groups
        The features, the confirmation and the assets. Repeated readings need `groups`: without
        it they count as independent evidence, and the worst such tables are refused.
    sampling, estimator, pos_label, random_state, n_jobs
        As in :class:`PUClassifier`.

    Returns
    -------
    PriorEstimate

    Examples
    --------
    >>> from purisk.datasets import make_pumps
    >>> fleet = make_pumps()
    >>> estimate = estimate_prior(fleet.X, fleet.s, groups=fleet.groups)
    >>> estimate.low < fleet.prior < estimate.high
    True
    """
    problem = read_problem(X, s, groups=groups, sampling=sampling, pos_label=pos_label)
    fit = cross_fit(problem, estimator, random_state=random_state, n_jobs=n_jobs)
    estimate = estimate_from_scores(fit.held_out, problem)
    if groups is None and not sparse.issparse(problem.X) and problem.X.ndim == 2:
        refuse_repeated_readings(
            estimate, problem, "Pass the assets as groups, or if there are none, the row numbers."
        )
    return estimate


def estimate_from_scores(held_out: Floats, problem: Problem) -> PriorEstimate:
    """The estimate, from standardised held-out scores of shape (rows, rankers)."""
    low = problem.share
    # Two mixes of the rankers. A high prior asks for a wide top of positives, which makes the
    # tightest bound. A low prior asks for the purest top. The value needs both.
    generous = min(upper_bound(held_out.sum(axis=1), problem), (1 + low) / 2)
    wide, pure = (_mix(held_out, problem, prior) for prior in (generous, max(low, generous / 3)))
    signal = beats_chance(wide, problem)
    high = upper_bound(wide, problem) if signal else 1.0

    edges = np.geomspace(low or min(_RAREST, high / 20), high, _N_PRIORS + 1)
    priors = np.sqrt(edges[1:] * edges[:-1])
    log_evidence = _evidence(wide + pure, problem, priors, signal)
    weights = softmax(log_evidence + _lean(priors, problem, signal))
    start, value, end = np.interp([0.1, 0.5, 0.9], np.r_[0, weights.cumsum()], edges).tolist()
    informative = signal and high <= _PINNED * value and end <= _PINNED * start
    table = pd.DataFrame({"weight": weights}, pd.Index(priors, name="prior"))
    return PriorEstimate(value, low, high, (start, end), informative, signal, table)


def _mix(held_out: Floats, problem: Problem, prior: float) -> Floats:
    scores = held_out @ ranker_weights(held_out, problem, prior)
    return scores / (scores.std() or 1)


def _evidence(scores: Floats, problem: Problem, priors: Floats, signal: bool) -> Floats:
    """The log-likelihood of each prior, by the order of the scores and by their sizes."""
    by_order = band_evidence(scores, problem, priors, signal)
    if not signal:  # noise has no sigmoid to fit
        return by_order
    # The two err in different ways. But they read the same tickets, so each counts half.
    return by_order / 2 + sigmoid_evidence(scores, problem, priors, power=1 / 2)


def _lean(priors: Floats, problem: Problem, signal: bool) -> Floats:
    """The log of the belief in each prior of a logarithmic grid, before the tickets are seen."""
    if signal:  # the density, times the width of the grid's step
        return np.asarray(_PRIOR_BELIEF.logpdf(priors) + np.log(priors))
    # Scores that say nothing give no reason to think that much is hidden, so all label frequencies
    # are equally likely. Case-control data has none, and leans half as much to rare positives.
    return -np.log(priors) * (1.0 if problem.sampling == "single" else 0.5)


def refuse_repeated_readings(estimate: PriorEstimate, problem: Problem, remedy: str) -> None:
    """Rankers that recognise ticketed assets make it seem, with confidence, that few are hidden."""
    if not estimate.beats_chance:
        return
    # Exact copies already share a fold, and give nothing away. So each is looked at once.
    distinct = ~pd.Index(2 * problem.clusters + problem.s).duplicated()
    frame, confirmed = as_frame(problem.X), distinct & (problem.s == 1)
    twins = count_near_duplicates(Encoder().fit_transform(frame[confirmed]))
    # Tight kinds of failure make twins too, but then a row's twin is often a hidden positive.
    if twins > _MANY_TWINS * confirmed.sum() and (
        _twins_confirmed(frame[distinct], problem.s[distinct]) > _NEARLY_ALL
    ):
        raise ValueError(
            f"The rows look like repeated readings of assets: {twins:,} of {confirmed.sum():,} "
            f"confirmed rows have a near-duplicate, which gives their ticket away. {remedy}"
        )


def _twins_confirmed(frame: pd.DataFrame, s: Ints) -> float:
    """The share of confirmed rows whose nearest other row is confirmed too."""
    features = Encoder(dtype=np.float32).fit_transform(frame)
    probes = draw(s, _PROBES, 0, np.random.default_rng(0))
    search = NearestNeighbors(n_neighbors=2, algorithm="brute").fit(features)
    return float(s[search.kneighbors(features[probes])[1][:, 1]].mean())
