"""The smooth rankers: an additive model, a kernel model, and logistic regression on words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import solve
from scipy.spatial.distance import pdist, squareform
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from purisk._data.tails import arcsinh
from purisk._data.types import Floats, Table
from purisk._learners.draws import draw, weighted_draw


class Additive:
    """Logistic regression on each feature, and on three bumps that let its line bend."""

    ROWS = 1500, 6000  # of each kind: as many as there are tickets, within these limits
    MAX_CURVED = 40  # the strongest features; the time of a fit grows with each
    CENTRES, WIDTH = (-1, 0, 1), 0.6  # in standard deviations; neighbouring bumps just overlap
    HEIGHT = 1.2  # makes a bump vary about half as much as its feature, so that bends cost more
    VARIANCE = 0.15  # of a fully relevant feature's coefficient, before the data is seen

    def __init__(
        self, X: Floats, target: Floats, n_tickets: int, relevance: Floats, rng: np.random.Generator
    ) -> None:
        scale = np.sqrt(relevance)
        self.curved = np.flatnonzero(((X != 0) & (X != 1)).any(axis=0))[: self.MAX_CURVED]
        # Where the tickets cannot even vouch for every feature, they cannot pay for bends.
        height = self.HEIGHT * relevance.min() ** 0.25 * scale[self.curved]
        scales = np.concatenate([scale, *[height] * len(self.CENTRES)])
        rows, stands_for = weighted_draw(target, np.clip(n_tickets, *self.ROWS), rng)
        terms = np.hstack(list(self._terms(X[rows]))) * scales
        line = _fit_logistic(terms, target[rows], stands_for, self.VARIANCE)
        starts = X.shape[1] + len(self.curved) * np.arange(len(self.CENTRES))
        self.weights, self.intercept = np.split(line.weights * scales, starts), line.intercept

    def scores(self, X: Floats) -> Floats:
        terms = zip(self._terms(X), self.weights, strict=True)
        return np.sum([term @ weights for term, weights in terms], axis=0) + self.intercept

    def _terms(self, X: Floats) -> Iterator[Floats]:
        yield arcsinh(X)  # straight in the middle, with long tails drawn in
        curved = X.take(self.curved, axis=1)
        for centre in self.CENTRES:
            # exp(-(x - centre)² / 2 WIDTH²), in place, which halves the time.
            bump = np.subtract(curved, centre, dtype=float)
            bump *= bump
            bump *= -0.5 / self.WIDTH**2
            yield np.exp(bump, out=bump)


class Kernel:
    """Ridge regression on a row's likeness to some landmarks. It sees smooth interactions."""

    LANDMARKS = 75  # of each kind
    ROWS = 3000, 12_000  # of each kind: four for each ticket, within these limits
    MIN_SPREAD = 0.3  # keeps a rare category from being stretched over all other features

    def __init__(
        self,
        X: Floats,
        target: Floats,
        n_tickets: int,
        importances: Floats,
        ridge: float,
        rng: np.random.Generator,
    ) -> None:
        n_rows = np.clip(4 * n_tickets, *self.ROWS)
        rows = draw(target, n_rows, n_rows, rng)
        X, target = X[rows], target[rows]
        points = arcsinh(X)
        self.metric = np.sqrt(importances) / np.maximum(points.std(axis=0), self.MIN_SPREAD)
        self.landmarks = self.metric * points[draw(target, self.LANDMARKS, self.LANDMARKS, rng)]
        between = squareform(pdist(self.landmarks))
        self.width = np.median(between) or between.max() or 1.0
        likeness = self._likeness(X)
        centre = likeness.mean(axis=0)
        likeness -= centre
        # The penalty on the function's roughness, made invertible where landmarks coincide.
        penalty = ridge * (np.exp(-between / self.width) + 1e-6 * np.eye(len(between)))
        self.weights = solve(likeness.T @ likeness + penalty, target @ likeness, assume_a="pos")
        self.intercept = target.mean() - centre @ self.weights

    def scores(self, X: Floats) -> Floats:
        blocks = np.array_split(X, 1 + len(X) // 500)  # small enough for a processor's cache
        return np.concatenate([self._likeness(b) @ self.weights for b in blocks]) + self.intercept

    def _likeness(self, X: Floats) -> Floats:
        """Laplace's kernel, ``exp(−distance / width)``, of shape (rows, landmarks)."""
        points = arcsinh(X) * self.metric
        # The root would magnify the rounding error in a distance of zero, hence the small floor.
        values = squared_distances(points / self.width, self.landmarks / self.width, 1e-6)
        np.sqrt(values, out=values)
        return np.exp(np.negative(values, out=values), out=values)


def squared_distances(points: Floats, others: Floats, floor: float) -> Floats:
    """``|p|² − 2p·o + |o|² + floor`` as one product, since scikit-learn's takes several passes."""
    left = np.column_stack([points, np.sum(points**2, axis=1), np.ones(len(points))])
    right = np.column_stack([-2 * others, np.ones(len(others)), np.sum(others**2, axis=1) + floor])
    return left @ right.T


class Words:
    """Logistic regression on sparse rows, each scaled to length 1."""

    ROWS = 20_000  # of each kind; a rare word needs many
    VARIANCE = 1.0  # scikit-learn's default, which suits TF-IDF

    def __init__(self, X: sparse.csr_matrix, target: Floats, rng: np.random.Generator) -> None:
        rows, stands_for = weighted_draw(target, self.ROWS, rng)
        self.line = _fit_logistic(normalize(X[rows]), target[rows], stands_for, self.VARIANCE)

    def scores(self, X: sparse.csr_matrix) -> Floats:
        return normalize(X) @ self.line.weights + self.line.intercept


class _Line(NamedTuple):
    weights: Floats
    intercept: float


def _fit_logistic(terms: Table, target: Floats, stands_for: Floats, variance: float) -> _Line:
    """Ridge logistic regression, with the other rows weighted down to the positives' total."""
    target = target.clip(0, 1)  # it becomes weights, which cannot be negative
    as_positive, as_other = stands_for * target, stands_for * (1 - target)
    odds = as_positive.sum() / as_other.sum()
    # Each row enters as a positive and as a negative, wherever its weight is not zero.
    weights = np.r_[as_positive, odds * as_other]
    kind, rows = np.divmod(np.flatnonzero(weights), len(target))
    model = LogisticRegression(C=variance, max_iter=1000)
    model.fit(terms[rows], kind == 0, weights[weights > 0])
    return _Line(model.coef_[0], model.intercept_[0] + np.log(odds))
