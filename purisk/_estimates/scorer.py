"""Scorers for scikit-learn's searches and cross-validation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import make_scorer

from purisk._data.checks import as_scores, check_aligned, check_choice, check_share
from purisk._data.design import check_sampling
from purisk._data.labels import confirmed, mark_confirmed
from purisk._data.types import Column, Sampling, Table
from purisk._estimates.metrics import Tally, flag_metrics, sums_by_unit
from purisk._learners.base import PULearner
from purisk._theory.auc import can_be_scored, estimate_auc

_METRICS = "auc", "f1", "error", "accuracy", "recall", "precision", "lee-liu"


@dataclass(frozen=True)
class PUScorer:
    metric: str
    prior: float
    sampling: Sampling
    pos_label: Any

    def __call__(self, estimator: Any, X: Table, y: Column) -> float:
        check_aligned(X=X, y=y)
        classes = getattr(estimator, "classes_", [0, 1])
        pos_label = self.pos_label if self._answers_in_labels(estimator, classes) else None
        if self.metric != "auc":
            return self.score(y, mark_confirmed(estimator.predict(X), pos_label))
        # Classes are sorted, so the positive one can come first, as "Yes" does before "no".
        positive = mark_confirmed(classes, pos_label)
        if hasattr(estimator, "decision_function") and len(classes) == 2:
            return self.score(y, (positive[1] - positive[0]) * estimator.decision_function(X))
        return self.score(y, estimator.predict_proba(X) @ positive)

    def _answers_in_labels(self, estimator: Any, classes: Column) -> bool:
        """An ordinary classifier does. A PU learner answers 0 or 1, however `y` is spelled."""
        if self.pos_label is None or not mark_confirmed(classes, self.pos_label).any():
            return False
        parts = [estimator, *estimator.get_params().values()]
        return list(classes) != [0, 1] or not any(isinstance(part, PULearner) for part in parts)

    def score(self, y: Column, predicted: Column) -> float:
        s = mark_confirmed(y, self.pos_label)
        if not can_be_scored(s):
            return np.nan
        if self.metric == "auc":
            return estimate_auc(s, as_scores("scores", predicted), self.prior, self.sampling)
        (sums,) = sums_by_unit(s, confirmed(predicted), wins=0.0, units=np.zeros_like(s))
        values = flag_metrics(Tally(*sums), self.prior, self.sampling)
        values["accuracy"] = 1 - values["error"]
        values["error"] = -values["error"]
        values["lee-liu"] = values["recall"] * values["precision"] / self.prior
        return float(values[self.metric])

    def __getattr__(self, name: str) -> Any:
        # TunedThresholdClassifierCV takes a scorer apart, and looks for the parts of make_scorer's.
        return getattr(make_scorer(self._score_without_the_model), name)

    def _score_without_the_model(self, y: Column, predicted: Column) -> float:
        if self.pos_label not in (None, 1):
            raise ValueError(
                "While a threshold is tuned, the scorer cannot see which class the model means by "
                f"each answer. Recode the labels with confirmed(y, pos_label={self.pos_label!r}), "
                "and leave pos_label out elsewhere."
            )
        return self.score(y, predicted)


def make_pu_scorer(
    metric: str, prior: float, *, sampling: Sampling = "single", pos_label: Any = None
) -> PUScorer:
    """Make a ``scoring`` for ``GridSearchCV`` or ``cross_validate`` that needs no negatives.

    Higher is better, so ``"error"`` is negated. Scores are not clipped to [0, 1], since that
    would tie good models, and a fold whose confirmed share exceeds the prior is still scored.
    Do not search over the prior: the scorer would hand back the one that it was given.

    Parameters
    ----------
    metric : {"auc", "f1", "error", "accuracy", "recall", "precision", "lee-liu"}
        ``"lee-liu"`` is recall squared over the flag rate, which does not depend on the prior.
    prior, sampling, pos_label
        As in :func:`pu_metrics`.

    Examples
    --------
    >>> from sklearn.model_selection import cross_val_score
    >>> from purisk import PULogisticRegression
    >>> X, s = [[0.0], [0.2], [3.0], [3.2]] * 10, [0, 0, 1, 0] * 10
    >>> recall = make_pu_scorer("recall", prior=0.5)
    >>> cross_val_score(PULogisticRegression(prior=0.5), X, s, scoring=recall, cv=2)
    array([1., 1.])
    """
    check_choice("metric", metric, _METRICS)
    check_sampling(sampling)
    return PUScorer(metric, check_share("prior", prior), sampling, pos_label)
