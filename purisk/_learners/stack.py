"""Combining held-out rankings into calibrated log-odds, by the likelihood of ``s``.

First the rankers are weighed. Then their weighted sum is bent, since no ranker's scale need be
log-odds all the way from the bottom to the top. The intercept is always set by the prior.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from purisk._data.assets import independent_rows
from purisk._data.jobs import one_thread, run_jobs
from purisk._data.problem import Problem
from purisk._data.types import Floats
from purisk._learners.draws import draw
from purisk._theory.calibration import intercept_for_prior
from purisk._theory.likelihood import ticket_model
from purisk._theory.losses import sigmoid
from purisk._theory.weights import population_weights

_MAX_ROWS_PER_KIND = 15_000  # confirmed, and unlabeled: plenty for a dozen numbers
# What is believed before the tickets are seen, as standard deviations.
_WEIGHTS_APART = 1.5  # the rankers deserve about equal weights
_WEIGHTS_SIZE = 7.0  # and finite ones, even if the classes never overlap
_SLOPES_APART = 0.4  # and their sum needs little bending
_BENDS = 0.1, 0.3, 0.5, 0.7, 0.9  # where it may bend, as quantiles among the confirmed rows
# If no ranker earns a weight, their mean still orders rows better than the file does.
_MIN_WEIGHT, _MIN_SLOPE = 1e-6, 0.1
_FAR = 1e4  # beyond any weighted sum of standardised scores


@dataclass(frozen=True)
class Stack:
    """Log-odds as a rising, broken line through a weighted sum of the rankers' scores."""

    weights: Floats  # (rankers,)
    knots: Floats  # values of the weighted sum
    log_odds: Floats  # at the knots

    def scores(self, rankings: Floats) -> Floats:
        return np.interp(rankings @ self.weights, self.knots, self.log_odds)


def fit_stack(rankings: Floats, problem: Problem, prior: float) -> Stack:
    """Calibrate standardised, held-out `rankings`, of shape (rows, rankers)."""
    with one_thread():
        evidence = _Evidence(problem, prior)
        weights = _weigh(rankings, evidence)
        combined = rankings @ weights
        knots = np.r_[-_FAR, np.quantile(combined[problem.s == 1], _BENDS), _FAR]
        # One column for each piece of the line: how far along that piece a row has come.
        pieces = np.clip(combined[evidence.rows, None], knots[:-1], knots[1:])
        straight = np.ones(pieces.shape[1])
        slopes = evidence.maximise(
            pieces, straight, np.diag(straight) / _SLOPES_APART**2, _MIN_SLOPE
        )
        line = np.clip(knots[:, None], knots[:-1], knots[1:]) @ slopes
        population = population_weights(problem.s, problem.share)
        shift = intercept_for_prior(np.interp(combined, knots, line), population, prior)
    return Stack(weights, knots, line + shift)


def fit_stacks(
    rankings: Floats, problem: Problem, priors: Sequence[float], n_jobs: int | None
) -> list[Stack]:
    labels_only = replace(problem, X=None, assets=problem.clusters)  # workers need no table
    arguments = ((rankings, labels_only, prior) for prior in priors)
    return run_jobs(fit_stack, arguments, len(priors), n_jobs, "priors")


def ranker_weights(rankings: Floats, problem: Problem, prior: float) -> Floats:
    """The first step of `fit_stack` alone, for when only the order of the rows matters."""
    with one_thread():
        return _weigh(rankings, _Evidence(problem, prior))


def worth_of_a_ticket(problem: Problem) -> float:
    """Rows of one asset repeat each other, so together they count as one."""
    return independent_rows(None, problem.clusters[problem.s == 1]) / int(problem.s.sum())


def _weigh(rankings: Floats, evidence: "_Evidence") -> Floats:
    n = rankings.shape[1]
    precision = (np.eye(n) - 1 / n) / _WEIGHTS_APART**2 + np.eye(n) / _WEIGHTS_SIZE**2
    return evidence.maximise(rankings[evidence.rows], np.zeros(n), precision, _MIN_WEIGHT)


class _Evidence:
    """The tickets of a bounded sample of rows, and their likelihood under one prior."""

    def __init__(self, problem: Problem, prior: float) -> None:
        s = problem.s
        self.rows = rows = draw(s, _MAX_ROWS_PER_KIND, _MAX_ROWS_PER_KIND, np.random.default_rng(0))
        self.s, self.prior, self.tickets = s[rows], prior, ticket_model(problem, prior).take(rows)
        stands_for = (np.bincount(s) / np.bincount(self.s))[self.s]
        self.population = stands_for * population_weights(s, problem.share)[rows]
        self.counts = stands_for * worth_of_a_ticket(problem)

    def maximise(self, terms: Floats, mean: Floats, precision: Floats, lowest: float) -> Floats:
        """The likeliest ``w`` in ``z = terms @ w + intercept``, given a normal belief about it."""

        def loss_and_gradient(w: Floats) -> tuple[float, Floats]:
            z = terms @ w
            z += intercept_for_prior(z, self.population, self.prior)
            log_likelihood, slope = self.tickets.log_likelihood(z, self.s)
            slope *= self.counts
            # To hold the prior, the intercept takes back a weighted mean of any change in z.
            sway = self.population * sigmoid(z) * sigmoid(-z)
            slope -= slope.sum() * sway / (sway.sum() or 1)
            pull = precision @ (w - mean)
            loss = pull @ (w - mean) / 2 - self.counts @ log_likelihood
            return float(loss), pull - slope @ terms

        return minimize(
            loss_and_gradient,
            np.maximum(mean, 0.5),
            jac=True,
            method="L-BFGS-B",
            bounds=[(lowest, None)] * len(mean),
            options={"ftol": 1e-11},
        ).x
