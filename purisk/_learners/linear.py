"""Logistic regression on the PU risk."""

from typing import Any

import numpy as np

from purisk._data.checks import check_nonnegative
from purisk._data.encoding import Encoder
from purisk._data.problem import Problem
from purisk._data.types import Floats, Sampling, Table
from purisk._learners.base import PULearner, score_in_blocks
from purisk._learners.newton import minimise_risk
from purisk._theory.calibration import intercept_for_prior
from purisk._theory.weights import table_weights


class PULogisticRegression(PULearner):
    """A linear model at the exact minimum of the logistic PU risk.

    There is no learning rate and there are no epochs. After the fit, the intercept is shifted so
    that the probabilities average the prior. Of a column of notes it reads the 1,000 commonest
    words, where :class:`PUClassifier` reads all.

    Parameters
    ----------
    prior, sampling, pos_label
        As in :class:`PUClassifier`.
    nonnegative : bool
        Minimise the nonnegative risk, or else the unbiased one.
    penalty : float
        The ridge on standardised features is ``penalty * prior / confirmed rows``.

    Attributes
    ----------
    coef_, intercept_ : ndarray
        The model in the table's own units. The shapes are (1, features) and (1,).
    coef_names_ : list of str
        The column, gap marker, category or word behind each coefficient. A column with a very
        long tail enters through an arcsinh, which its name spells out.
    optimum_ : LinearOptimum
        The minimum itself and its training risk, before the intercept was shifted.

    Examples
    --------
    >>> X = [[0.0], [0.2], [0.4], [0.6], [3.0], [3.2], [3.4], [3.6]] * 10
    >>> s = [0, 0, 0, 0, 1, 0, 1, 0] * 10
    >>> PULogisticRegression(prior=0.5).fit(X, s).predict([[0.3], [3.3]])
    array([0, 1])
    """

    _encoder: Encoder

    def __init__(
        self,
        prior: float,
        *,
        sampling: Sampling = "single",
        nonnegative: bool = True,
        penalty: float = 10.0,
        pos_label: Any = None,
    ) -> None:
        self.prior = prior
        self.sampling = sampling
        self.nonnegative = nonnegative
        self.penalty = penalty
        self.pos_label = pos_label

    def _fit(self, problem: Problem, prior: float, **options: Any) -> Floats:
        ridge = check_nonnegative("penalty", self.penalty, zero=False) * prior / problem.s.sum()
        self._encoder = encoder = Encoder()
        features, rows = encoder.fit_transform(problem.X), table_weights(problem, prior)
        self.optimum_ = minimise_risk(features, rows, ridge, nonnegative=self.nonnegative)
        scores = features @ self.optimum_.weights + self.optimum_.intercept
        # With the whole negative part in play, the optimum is calibrated as it stands.
        clamped = self.optimum_.multiplier < 1
        shift = intercept_for_prior(scores, rows.population, prior) if clamped else 0.0
        self._intercept = self.optimum_.intercept + shift

        # Undo the standardising. Numbers come first among the features, and only they had it.
        coef = self.optimum_.weights.copy()
        coef[: len(encoder.factor)] *= encoder.factor
        self.coef_ = coef[None]
        self.intercept_ = np.array([self._intercept - coef[: len(encoder.mean)] @ encoder.mean])
        self.coef_names_ = _spelled_out(encoder)
        return scores + shift

    def _score_table(self, X: Table) -> Floats:
        return score_in_blocks(X, self._encoder, self._scores)

    def _scores(self, features: Floats) -> Floats:
        return features @ self.optimum_.weights + self._intercept


def _spelled_out(encoder: Encoder) -> list[str]:
    names = list(encoder.feature_names)
    for j, tail in encoder.tails.items():
        if tail.is_long:
            names[j] = f"arcsinh(({names[j]} {-tail.centre:+.6g}) / {tail.width:.6g})"
    return names
