"""What the tickets at the top of a ranking say about the prior.

Where every row is positive, the ticket rate is the label frequency, and that gives the prior.
Only the order of the scores is used, so no ranker's scale can bend the answer.
"""

import numpy as np
from scipy import stats
from scipy.special import logit, logsumexp, ndtri

from purisk._data.assets import independent_rows
from purisk._data.problem import Problem
from purisk._data.types import Floats, Ints
from purisk._theory.likelihood import prior_if_pure, random_tickets
from purisk._theory.losses import sigmoid

# In standard errors. Choosing a mix of rankers finds a lift of two or three in pure noise.
_CHANCE_LIFT = 4

# For the bound, the ranking is cut at these multiples of the number of confirmed rows.
_CUTS = (0.5, 1, 2, 4)
_MISS_RATE = 0.03  # of the 5% that the range may miss; the rest allows for the choice of a mix

# For the value, it is cut into bands that end at these shares of the confirmed rows.
_RECALLS = np.array([0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.97])
# A few tickets that fall close together lift each other to the very top, so a thin first band is
# noisier than its count says. It gets this share of the confirmed assets, within these limits.
_FIRST_SHARE, _FIRST_ASSETS = 0.2, (3, 100)
# How far apart the classes' scores may be, in standard deviations: from AUC 0.58 to perfect.
_SEPARATIONS = np.geomspace(0.3, 8, 16)
# Before the tickets are seen: near 1.8, which is AUC 0.9, to within a factor of about 2.
_LOG_BELIEF = -((np.log(_SEPARATIONS / 1.8) / 0.8) ** 2) / 2
# Scores that do not beat chance most likely separate nothing. Without that choice, only a table of
# positives alone would explain their flat ticket rate. A rig of few assets can still overrule it.
_LOG_BELIEF_IN_NO_SEPARATION = 6.0
# Real scores are not quite normal. Their curve can be this much flatter or steeper.
_TILTS = np.array([0.9, 1.1, 1.35])
# A row's rank depends on its neighbours' tickets, so the ticket rate of the top positives varies
# more than that of independent rows. On real tables, it is by about this share.
_EXTRA_VARIANCE = 0.4
_MISFIT = 0.5  # how far a band's log-odds of being positive strays from the curve, on real tables


def beats_chance(scores: Floats, problem: Problem) -> bool:
    """Whether the scores clearly go with the tickets."""
    tickets = problem.s - problem.s.mean()
    correlation = np.mean(scores * tickets) / (scores.std() * tickets.std() or 1)
    return bool(correlation * np.sqrt(independent_rows(tickets, problem.clusters)) > _CHANCE_LIFT)


def upper_bound(scores: Floats, problem: Problem) -> float:
    """The top rows are at most all positive, so a floor under their ticket rate caps the prior."""
    s, order, bound = problem.s, _best_first(scores), 1.0
    for cut in _CUTS:
        top = order[: int(np.ceil(cut * s.sum()))]
        trials = independent_rows(s[top] - s[top].mean(), problem.clusters[top])
        if hits := trials * s[top].mean():
            # Clopper and Pearson's bound, with the miss rate shared among the cuts.
            floor = stats.beta.ppf(_MISS_RATE / len(_CUTS), hits, trials - hits + 1)
            bound = min(bound, prior_if_pure(problem, max(floor, np.finfo(float).eps)))
    return float(bound)


def band_evidence(scores: Floats, problem: Problem, priors: Floats, signal: bool) -> Floats:
    """For each of `priors`, the log-likelihood of the ticket rates down the ranking.

    If the classes' scores were unit normals ``d`` apart, the rows at which a share ``u`` of the
    positives has been passed would have the log-odds ``logit(prior) + d²/2 − d·Φ⁻¹(u)``. Confirmed
    rows tell ``u``. So each prior and ``d`` predict the ticket rate of each band of the ranking.
    `signal` says whether the scores beat chance.
    """
    order = _best_first(scores)
    s = problem.s[order]
    tickets, rows, recall = _bands(s, problem.clusters[order])
    observed_rate = tickets / rows
    # What the ranking leaves unexplained may still be shared within an asset.
    residuals: Floats = np.subtract(s[: rows.sum()], np.repeat(observed_rate, rows), dtype=float)
    worth = independent_rows(residuals, problem.clusters[order[: rows.sum()]]) / rows.sum()
    evidence = tickets * worth

    separations = np.r_[0, _SEPARATIONS]
    log_belief = np.r_[-np.inf if signal else _LOG_BELIEF_IN_NO_SEPARATION, _LOG_BELIEF]

    # Axes: tilt, prior, separation, band.
    prior, d = priors[:, None, None].clip(max=1 - 1e-9), separations[:, None]
    log_odds = logit(prior) + d**2 / 2 - d * _TILTS[:, None, None, None] * ndtri(recall)
    positive = sigmoid(log_odds)
    rate = random_tickets(problem, prior).ticket_rate(log_odds)
    # The log of a band's observed rate is nearly normal, once its small-sample bias is taken off.
    observed = np.log(observed_rate) - (1 - observed_rate) / (2 * evidence)
    # Half a row more without a ticket keeps a wholly confirmed band from seeming certain.
    sampling = (1 - rate + 0.5 / evidence) / evidence * (1 + _EXTRA_VARIANCE * positive)
    # The curve is only roughly right. That matters little where nearly all rows are positive, so
    # as a table grows and its sampling error shrinks, the top bands come to decide alone.
    misfit = _MISFIT * (1 - positive)
    log_likelihood = stats.norm.logpdf(observed, np.log(rate), np.sqrt(sampling + misfit**2))

    return np.asarray(logsumexp(log_likelihood.sum(axis=3) + log_belief, axis=(0, 2)))


def _bands(s: Ints, assets: Ints) -> tuple[Ints, Ints, Floats]:
    """For tickets in ranked order: each band's tickets and rows, and the recall at its middle."""
    depths = np.flatnonzero(s) + 1  # how many rows it takes to pass each confirmed one
    ends = np.unique(np.ceil(_RECALLS * len(depths)).astype(int))
    n_assets = len(np.unique(assets[s == 1]))
    first = np.clip(_FIRST_SHARE * n_assets, *_FIRST_ASSETS) * len(depths) / n_assets
    ends = ends[ends >= min(int(first), ends[-1])]
    tickets = np.diff(ends, prepend=0)
    return tickets, np.diff(depths[ends - 1], prepend=0), (ends - tickets / 2) / len(depths)


def _best_first(scores: Floats) -> Ints:
    # Ties are broken at random, since the table may be sorted by label. Rounding keeps them ties.
    shuffled = np.random.default_rng(0).permutation(len(scores))
    return shuffled[np.argsort(-scores[shuffled].round(9), kind="stable")]
