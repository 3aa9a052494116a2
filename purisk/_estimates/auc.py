"""AUC against the true classes, with no negatives."""

import warnings
from typing import Any

import numpy as np

from purisk._data.checks import as_scores, check_aligned
from purisk._data.design import check_prior
from purisk._data.labels import asset_numbers, read_labels
from purisk._data.types import Column, Floats, Ints, Sampling
from purisk._theory.auc import pair_wins, true_auc

# A sound prior should almost never be blamed, so the AUC must be this many standard errors out.
_CLEAR_ERRORS = 3


def warn_prior_too_high(prior: float, evidence: str) -> None:
    warnings.warn(
        f"prior={prior:.4g} looks too high: it puts {evidence} by more than sampling noise. "
        "Lower the prior, or check that the rows were held out and that the confirmed rows are "
        "typical positives.",
        stacklevel=3,
    )


def pu_auc(
    s: Column,
    scores: Column,
    prior: float,
    *,
    sampling: Sampling = "single",
    groups: Column = None,
    pos_label: Any = None,
) -> float:
    """Estimate the ROC AUC against the true classes from held-out PU labels.

    The estimate is kept within [0, 1]. It warns if it lay outside by more than its noise, since
    the prior is then too high. :func:`pu_metrics` gives an interval.

    Parameters
    ----------
    s, prior, sampling, pos_label
        As in :func:`pu_metrics`: the model must **not** have been fitted on these rows.
    scores : array-like
        The model's scores. Higher means more likely positive.
    groups : array-like, optional
        Each row's asset, to judge the noise by.

    Examples
    --------
    >>> round(pu_auc([1, 0, 0, 0, 0], [3, 4, 1, 2, 0], prior=0.4), 3)
    0.833
    """
    check_aligned(s=s, scores=scores, groups=groups)
    s = read_labels(s, pos_label)
    prior = check_prior(prior, s, sampling)
    wins = pair_wins(s, as_scores("scores", scores))
    auc_of_s = wins[s == 1].mean()
    auc = true_auc(auc_of_s, s, prior, sampling)
    if not 0 <= auc <= 1:
        noise = _CLEAR_ERRORS * _standard_error(wins, s, asset_numbers(groups, len(s)))
        low, high = (true_auc(auc_of_s + move, s, prior, sampling) for move in (-noise, noise))
        if round(float(low), 9) > 1 or round(float(high), 9) < 0:
            warn_prior_too_high(prior, f"the AUC at {auc:.3f}, outside [0, 1],")
    return float(np.clip(auc, 0, 1))


def _standard_error(wins: Floats, s: Ints, assets: Ints) -> float:
    """That of the AUC against tickets, from each asset's pull on its kind's mean wins."""
    pull = (wins - wins[s == 1].mean()) / np.bincount(s)[s]
    return float(np.linalg.norm(np.bincount(assets, pull)))
