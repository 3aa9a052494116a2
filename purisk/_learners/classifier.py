"""The default learner."""

from typing import Any

import pandas as pd
from sklearn.utils import Tags, get_tags

from purisk._data.jobs import Seed
from purisk._data.problem import Problem
from purisk._data.types import Floats, Sampling, Table
from purisk._learners.base import PULearner
from purisk._learners.crossfit import CrossFit, cross_fit
from purisk._learners.refit import FoldMean, Refit
from purisk._learners.stack import fit_stack


class PUClassifier(PULearner):
    """The default learner: cross-fitted rankers, calibrated by the prior. It needs no tuning.

    Five rankers learn to tell confirmed rows from the rest, in five folds of whole assets: extra
    trees, boosting, an additive model, a kernel and a graph of neighbours. Notes get a ranker of
    words. Their held-out scores are combined into probabilities of the true class.

    The rankers that earned a weight are then fitted again, to those probabilities and not to the
    tickets. So the model does not mark down the hidden positives of its own training table. It
    holds no copy of that table, and a prediction depends on the model and the row alone. Like a
    forest, it does remember the confirmed rows: judge it on other rows, or by
    ``oob_decision_function_``.

    Case-control positives are seldom a random sample. Where they keep to a narrow range of most
    features, as a species does, predictions also lean toward the middle of that range.

    Parameters
    ----------
    prior : float
        The positive share of the population, confirmed rows included.
    estimator : classifier or pipeline, optional
        A ranker to use in place of the built-in ones. A pipeline gets ``X`` untouched, so it
        may start from text. A bare classifier gets the encoded table. For a sparse ``X`` the
        default is logistic regression. Your own ranker predicts by the mean of its five
        fits, which marks down hidden positives that it was trained on. For the training rows, use
        ``oob_decision_function_``.
    sampling : {"single", "case-control"}
        One table in which some positives were confirmed, or a separate sample of positives
        stacked on a sample of the population.
    pos_label : optional
        The label that means confirmed, if :func:`confirmed` cannot tell.
    random_state : int or RandomState, optional
        The seed of the folds and the rankers.
    n_jobs : int, optional
        How many folds joblib fits at once. By default one, or above 20,000 rows, one per core.
        It does not change the result.

    Attributes
    ----------
    oob_decision_function_ : ndarray
        The log-odds of each training row, from rankers that never saw its asset.
    weights_ : Series
        The weight of each ranker's standardised score.
    label_frequency_ : float
        The confirmed share of positives that the prior implies. All three learners have it.

    Examples
    --------
    >>> from purisk.datasets import make_pumps
    >>> fleet = make_pumps()
    >>> model = PUClassifier(prior=0.15).fit(fleet.X, fleet.s, groups=fleet.groups)
    >>> X, y = fleet.holdout
    >>> bool((model.predict(X) == y).mean() > 0.9)
    True
    """

    def __init__(
        self,
        prior: float,
        *,
        estimator: Any = None,
        sampling: Sampling = "single",
        pos_label: Any = None,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.prior = prior
        self.estimator = estimator
        self.sampling = sampling
        self.pos_label = pos_label
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, problem: Problem, prior: float, **options: Any) -> Floats:
        given: CrossFit | None = options.get("fit")
        fit = given or cross_fit(
            problem, self.estimator, random_state=self.random_state, n_jobs=self.n_jobs
        )
        stack = fit_stack(fit.held_out, problem, prior)
        self._encoder = fit.ranking.encoder
        self._model: Refit | FoldMean = (
            Refit(fit, stack, problem, prior)
            if self.estimator is None and given is None
            else FoldMean(fit.ranking, stack)
        )
        self.weights_ = pd.Series(stack.weights, fit.ranking.names, name="weight")
        self.oob_decision_function_ = stack.scores(fit.held_out)
        return self.oob_decision_function_

    def _score_table(self, X: Table) -> Floats:
        return self._model.scores(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inner = self.estimator
        tags.input_tags.sparse = inner is None or get_tags(inner).input_tags.sparse
        return tags


def calibrated(fit: CrossFit, problem: Problem, prior: float) -> PUClassifier:
    """The classifier that a prior makes of cross-fitted rankers, for new rows only.

    It predicts by the mean of the folds. The refit does best where many positives are hidden, so
    it would tilt a comparison of PU learning with supervised baselines.
    """
    return PUClassifier(prior, sampling=problem.sampling)._fit_problem(problem, prior, fit=fit)
