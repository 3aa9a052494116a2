"""The exact minimum of a linear model's logistic PU risk.

The nonnegative risk is ``positive part + max(negative part, 0)``. That is the largest value of
``positive part + m * negative part`` for a multiplier ``m`` in [0, 1], and with the logistic loss
each such sum is convex. So each step on the path

1. solves Newton's equations once for each part,
2. mixes the two solutions by the ``m`` that lands the negative part nearest to zero, and
3. is halved until the risk really falls.

SciPy's solvers take no such step, and need dozens of passes over the table where this needs eight.
"""

import warnings
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import logit
from sklearn.exceptions import ConvergenceWarning

from purisk._data.encoding import row_blocks
from purisk._data.types import Floats
from purisk._theory.losses import LOSSES, sigmoid
from purisk._theory.risk import RiskTerms, part_slopes, weighted_risk
from purisk._theory.weights import RowWeights

_LOGISTIC = LOSSES["logistic"]
# A fit takes 6 to 16 steps, so this many means that it is stuck.
_MAX_STEPS = 200
# The gain at which to stop. It leaves the weights right to about five decimals.
_TOLERANCE = 1e-10
# After a step that gains less, the curvature has hardly moved and is used again.
_SMALL_GAIN = 1e-4
# Gradients are exact, so the curvature of a sample of rows changes the path and not the end.
_SAMPLE_ROWS_PER_PARAMETER = 100
# A sample can miss a rare feature, and then the fit drags on.
_MAX_ROUGH_STEPS = 15
# Armijo's rule, with its customary share of the promised gain. The last length is lost in rounding.
_ENOUGH_OF_THE_GAIN, _LENGTHS = 1e-4, 0.5 ** np.arange(40)


@dataclass(frozen=True)
class LinearOptimum:
    """The minimum of the penalised risk, before the intercept is shifted.

    Attributes
    ----------
    weights, intercept : ndarray and float
        The score is ``standardised features @ weights + intercept``.
    ridge : float
        The penalty that was added to the risk is ``ridge / 2 * sum(weights ** 2)``.
    risk : RiskTerms
        The training risk at the minimum, without the penalty.
    multiplier : float
        The weight of the negative part at the minimum. It is below 1 where the clamp binds.
    n_steps : int
        The Newton steps taken.
    """

    weights: Floats
    intercept: float
    ridge: float
    risk: RiskTerms
    multiplier: float
    n_steps: int


class _Point(NamedTuple):
    parameters: Floats  # the weights, then the intercept
    scores: Floats
    terms: RiskTerms
    objective: float


class _Step(NamedTuple):
    direction: Floats
    multiplier: float
    gain: float  # how far the objective would fall if both parts were linear


def minimise_risk(
    features: Floats, rows: RowWeights, ridge: float, *, nonnegative: bool
) -> LinearOptimum:
    """Take Newton steps from the model that gives every row the prior."""
    n_rows, n_features = features.shape
    if n_features > n_rows:
        # A ridge keeps the weights within the span of the rows, which is then the smaller space.
        basis, triangle = np.linalg.qr(features.T)
        optimum = minimise_risk(triangle.T, rows, ridge, nonnegative=nonnegative)
        return replace(optimum, weights=basis @ optimum.weights)

    risk = _PenalisedRisk(features, rows, ridge, nonnegative)
    start = np.append(np.zeros(n_features), logit(rows.positive.sum()))
    point = risk.at(start, scores=np.full(n_rows, start[-1]))
    step = _Step(direction=start, multiplier=1.0, gain=np.inf)
    # The curvature is the costly part. While all goes well, it is sampled or kept.
    rough, stride = True, max(n_rows // (_SAMPLE_ROWS_PER_PARAMETER * len(start)), 1)
    for n_steps in range(1, _MAX_STEPS + 1):
        if not rough or step.gain > _SMALL_GAIN:
            curvature = risk.curvature(point, step.multiplier, stride if rough else 1)
        step = risk.newton_step(point, curvature)
        point, length = risk.line_search(point, step)
        if step.gain < _TOLERANCE:
            break
        if length < 0.5 or n_steps == _MAX_ROUGH_STEPS:
            rough = False
    else:
        warnings.warn("The linear fit did not converge.", ConvergenceWarning, stacklevel=2)
    weights, intercept = point.parameters[:-1], float(point.parameters[-1])
    return LinearOptimum(weights, intercept, ridge, point.terms, step.multiplier, n_steps)


class _PenalisedRisk:
    """The objective. The penalty counts with the positive part, which is never clamped."""

    def __init__(self, features: Floats, rows: RowWeights, ridge: float, nonnegative: bool) -> None:
        self.features, self.rows, self.nonnegative = features, rows, nonnegative
        self.confirmed_features = features[rows.confirmed]
        self.penalty = np.append(np.full(features.shape[1], ridge), 0.0)

    def clamp(self, negative_part: float) -> float:
        return max(negative_part, 0.0) if self.nonnegative else negative_part

    def at(self, parameters: Floats, scores: Floats) -> _Point:
        terms = weighted_risk(scores, self.rows, _LOGISTIC)
        risk = terms.positive_part + self.clamp(terms.negative_part)
        return _Point(parameters, scores, terms, risk + float(self.penalty @ parameters**2) / 2)

    def gradients(self, point: _Point) -> tuple[Floats, Floats]:
        """Those of the positive and of the negative part, by the parameters."""
        positive, negative = part_slopes(point.scores, self.rows, _LOGISTIC)
        positive = np.append(positive @ self.confirmed_features, positive.sum())
        negative = np.append(negative @ self.features, negative.sum())
        return positive + self.penalty * point.parameters, negative

    def curvature(self, point: _Point, multiplier: float, stride: int) -> Floats:
        """The Hessian of ``positive part + multiplier * negative part``, from every nth row."""
        sample = slice(None, None, stride)
        features, p = self.features[sample], sigmoid(point.scores[sample])
        positive, population = self.rows.positive[sample], self.rows.population[sample]
        # The loss curves by p(1 - p), whether a row is scored as positive or as negative.
        root = np.sqrt(stride * (positive + multiplier * (population - positive)) * p * (1 - p))
        hessian = np.diag(self.penalty + 1e-12)  # never singular, even if every p is 0 or 1
        # The last row and column are the intercept's, whose feature is 1.
        for block in row_blocks(len(features), len(hessian)):
            scaled = features[block] * root[block, None]
            hessian[:-1, :-1] += scaled.T @ scaled
            hessian[-1, :-1] += root[block] @ scaled
        hessian[:-1, -1] = hessian[-1, :-1]
        hessian[-1, -1] += root @ root
        return hessian

    def newton_step(self, point: _Point, curvature: Floats) -> _Step:
        """Steps 1 and 2."""
        positive, negative = self.gradients(point)
        for_positive, for_negative = np.linalg.solve(curvature, -np.array([positive, negative]).T).T
        # To first order, the step leaves a negative part of `left - multiplier * drop`.
        before = point.terms.negative_part
        left = before + negative @ for_positive
        drop = max(-(negative @ for_negative), np.finfo(float).eps)
        multiplier = min(max(float(left / drop), 0.0), 1.0) if self.nonnegative else 1.0
        direction = for_positive + multiplier * for_negative
        after = before + negative @ direction
        gain = self.clamp(before) - self.clamp(after) - positive @ direction
        return _Step(direction, multiplier, float(gain))

    def line_search(self, point: _Point, step: _Step) -> tuple[_Point, float]:
        """Step 3: the next point, and the share of the step that leads there."""
        change = self.features @ step.direction[:-1] + step.direction[-1]  # in the scores
        for length in _LENGTHS:
            parameters = point.parameters + length * step.direction
            trial = self.at(parameters, point.scores + length * change)
            gained = point.objective - trial.objective
            if gained >= _ENOUGH_OF_THE_GAIN * length * step.gain or step.gain < _TOLERANCE:
                break
        return trial, length
