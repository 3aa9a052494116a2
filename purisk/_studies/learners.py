"""The model family that a study refits, under priors of the study's own."""

from typing import Any, NamedTuple

from sklearn.base import clone
from sklearn.pipeline import Pipeline

from purisk._data.jobs import Seed
from purisk._data.problem import Problem, read_problem
from purisk._data.types import Column, Sampling, Table
from purisk._learners.base import PULearner
from purisk._learners.classifier import PUClassifier
from purisk._learners.crossfit import CrossFit, cross_fit


class Family(NamedTuple):
    """A study's `estimator`, taken apart."""

    # A learner to refit for each prior. Or the ranker of one cross-fit, None for the built-in ones.
    estimator: Any
    sampling: Sampling
    pos_label: Any
    random_state: Seed
    n_jobs: int | None

    def read(self, X: Table, s: Column, **columns: Column) -> Problem:
        return read_problem(X, s, sampling=self.sampling, pos_label=self.pos_label, **columns)

    def cross_fit(self, problem: Problem) -> CrossFit:
        seed = self.random_state
        return cross_fit(problem, self.estimator, random_state=seed, n_jobs=self.n_jobs)


def read_family(
    estimator: Any, sampling: Sampling | None, pos_label: Any, n_jobs: int | None
) -> Family:
    """`sampling`, `pos_label` and `n_jobs`, where given, overrule those of a learner."""
    if isinstance(estimator, Pipeline) and isinstance(estimator[-1], PULearner):
        raise TypeError(
            "estimator is a pipeline that ends in a PU learner. Pass the learner alone, which "
            "takes raw tables, or a pipeline that ends in an ordinary classifier."
        )
    if not isinstance(estimator, PULearner):
        return Family(estimator, "single" if sampling is None else sampling, pos_label, 0, n_jobs)
    sampling = estimator.sampling if sampling is None else sampling
    pos_label = estimator.pos_label if pos_label is None else pos_label
    if not isinstance(estimator, PUClassifier):
        return Family(estimator, sampling, pos_label, 0, n_jobs)
    own = clone(estimator)  # so that a RandomState in it is not used up
    n_jobs = own.n_jobs if n_jobs is None else n_jobs
    return Family(own.estimator, sampling, pos_label, own.random_state, n_jobs)


def refit(learner: PULearner, problem: Problem, prior: float) -> PULearner:
    """A copy of the learner, fitted to the problem under this prior."""
    copy = clone(learner).set_params(prior=prior, sampling=problem.sampling, pos_label=None)
    return copy.fit(problem.X, problem.s, problem.assets, propensity=problem.propensity)
