"""Row weights: how the sampling design and the propensity enter the risk."""

from typing import NamedTuple

import numpy as np

from purisk._data.problem import Problem
from purisk._data.types import Floats, Ints

# A prior of 0 or 1, or a label frequency of 1, has no finite log-odds.
NEARLY_ALL = 1 - 1e-9


class RowWeights(NamedTuple):
    """How much each row counts as a positive, and how much as a member of the population."""

    positive: Floats
    population: Floats
    # The rows with a positive weight. There are few, so their losses are worth taking alone.
    confirmed: Ints


def population_weights(s: Ints, share: float) -> Floats:
    """Weights under which confirmed rows make up `share` of the population."""
    n_confirmed = int(np.count_nonzero(s))
    return np.where(s, share / max(n_confirmed, 1), (1 - share) / max(len(s) - n_confirmed, 1))


def row_weights(
    s: Ints, prior: float, share: float, stands_for: Floats | None = None
) -> RowWeights:
    """The weights of a table, or of a batch from a table whose confirmed share is `share`.

    `stands_for` holds these rows' `inverse_propensity`, if there is one.
    """
    confirmed, positive = np.flatnonzero(s == 1), np.zeros(len(s))
    positive[confirmed] = prior / max(len(confirmed), 1)
    if stands_for is not None:
        positive *= stands_for
    return RowWeights(positive, population_weights(s, share), confirmed)


def inverse_propensity(s: Ints, propensity: Floats | None) -> Floats | None:
    """How many positives each row stands for if confirmed, relative to the average confirmed row.

    Take it on the whole table. Rescaled in each batch, it would favour the often confirmed.
    """
    return None if propensity is None else 1 / propensity / np.mean(1 / propensity[s == 1])


def propensity_scale(s: Ints, prior: float, propensity: Floats) -> float:
    """The factor that makes a propensity imply the given prior."""
    return float(np.mean(s / propensity) / prior)


def hidden_probability(probability: Floats, label_frequency: Floats | float) -> Floats:
    """The probability that a row is positive, given that it has no ticket."""
    missed = (1 - np.minimum(label_frequency, 1)) * probability
    return missed / np.maximum(missed + (1 - probability), np.finfo(float).tiny)


def hidden_log_odds(log_odds: Floats, label_frequency: Floats | float) -> Floats:
    """The same in log-odds, which keep the order: no ticket multiplies the odds by ``1 − c``."""
    return log_odds + np.log1p(-np.minimum(label_frequency, NEARLY_ALL))


def hidden_share(prior: float, share: float) -> float:
    """The positive share of the unlabeled rows."""
    return max(prior - share, 0.0) / (1 - share)


def table_weights(problem: Problem, prior: float) -> RowWeights:
    stands_for = inverse_propensity(problem.s, problem.propensity)
    return row_weights(problem.s, prior, problem.share, stands_for)


def label_frequency(problem: Problem, prior: float) -> Floats | float:
    """The chance that a positive of the population is confirmed, by row where it varies."""
    if problem.propensity is None:
        return min(problem.share / prior, 1.0)
    scale = propensity_scale(problem.s, prior, problem.propensity)
    return np.minimum(problem.propensity * scale, 1)
