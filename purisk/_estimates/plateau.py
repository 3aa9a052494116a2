"""What the sizes of the scores say about the prior.

If the scores were log-odds up to a slope and a shift, the ticket rate would rise along a sigmoid
whose plateau is the label frequency. Every ticket helps to place that plateau, and not only those
at the top. That makes the answer steadier, but only as right as the sigmoid is.
"""

import numpy as np
from scipy.special import logsumexp

from purisk._data.assets import independent_rows
from purisk._data.problem import Problem
from purisk._data.types import Floats, Ints
from purisk._theory.likelihood import random_tickets
from purisk._theory.losses import sigmoid
from purisk._theory.weights import population_weights

_SLOPES = np.geomspace(0.3, 30, 16)  # in log-odds per standard deviation of the scores
_LOG_BELIEF = -np.log(3**2 + _SLOPES**2)  # slopes above about 3 are ever less likely
# Rows are binned at these quantiles, of all rows and of the confirmed ones.
_LEVELS = np.arange(1, 16) / 16
_N_SHIFTS, _FAR = 100, 10  # shifts are tried until all log-odds lie beyond -10, and beyond 10
# Real scores follow no sigmoid exactly. From about so many tickets on, that error is larger than
# the noise at the top of the ranking. So this evidence fades, and the top decides.
_ENOUGH_TICKETS = 500


def sigmoid_evidence(scores: Floats, problem: Problem, priors: Floats, power: float) -> Floats:
    """For each of `priors`, the log of the tickets' likelihood to this `power`, over all slopes."""
    s, scores = problem.s, ((scores - scores.mean()) / scores.std()).round(9)
    bins = _bins(scores, s)
    rows, tickets = np.bincount(bins), np.bincount(bins, s)
    centres = np.bincount(bins, scores) / rows
    population = np.bincount(bins, population_weights(s, problem.share)).astype(float)

    # Axes: slope, prior, bin.
    log_odds = np.array([_shifted(slope * centres, population, priors) for slope in _SLOPES])
    model = random_tickets(problem, priors[:, None])
    confirmed, unlabeled = (model.log_likelihood(log_odds, np.array(kind))[0] for kind in (1, 0))
    log_likelihood = confirmed @ tickets + unlabeled @ (rows - tickets)

    # What the scores leave unexplained may still be shared within an asset.
    worth = independent_rows(s - (tickets / rows)[bins], problem.clusters) / len(s)
    worth /= 1 + (worth * s.sum() / _ENOUGH_TICKETS) ** 2
    return np.asarray(logsumexp(power * worth * log_likelihood + _LOG_BELIEF[:, None], axis=0))


def _bins(scores: Floats, s: Ints) -> Ints:
    """Each row's bin, from the lowest scores up. None is empty."""
    edges = np.quantile(scores, _LEVELS), np.quantile(scores[s == 1], _LEVELS)
    bins = np.searchsorted(np.sort(np.concatenate(edges)), scores)
    return (np.cumsum(np.bincount(bins) > 0) - 1)[bins]


def _shifted(log_odds: Floats, population: Floats, priors: Floats) -> Floats:
    """(priors, bins): the `log_odds`, shifted so that their probabilities average each prior."""
    shifts = np.linspace(-log_odds.max() - _FAR, -log_odds.min() + _FAR, _N_SHIFTS)
    averages = sigmoid(log_odds + shifts[:, None]) @ population
    return log_odds + np.interp(np.log(priors), np.log(averages), shifts)[:, None]
