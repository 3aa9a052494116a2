"""Assets as a PU problem of their own.

The highest of many noisy row probabilities is no probability. So each asset becomes one row: it is
confirmed if any of its rows is, its features sum up its rows' scores, and it has its own prior.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from purisk._data.assets import has_ticket
from purisk._data.problem import Problem
from purisk._data.types import Floats, Ints
from purisk._estimates.prior import PriorEstimate, estimate_from_scores
from purisk._learners.stack import Stack, fit_stack
from purisk._theory.losses import sigmoid
from purisk._theory.weights import NEARLY_ALL, hidden_log_odds

# The mean shows an asset that is positive throughout, and this quantile one with a bad spell.
_UPPER_QUANTILE = 0.9
# Tickets cover whole assets if this share of ticketed assets' rows have one. It allows for slips.
_WHOLE = 0.9


def tickets_cover_assets(problem: Problem) -> bool:
    in_ticketed_asset = has_ticket(problem.s, problem.assets)[problem.assets]
    return bool(problem.s[in_ticketed_asset].mean() >= _WHOLE)


def _features(scores: Floats, assets: Ints) -> Floats:
    """(assets, 2): the mean and an upper quantile of each asset's row scores."""
    by_asset = pd.Series(scores).groupby(assets)
    return np.column_stack([by_asset.mean(), by_asset.quantile(_UPPER_QUANTILE)])


@dataclass(frozen=True)
class AssetModel:
    """From the scores of rows to the log-odds that their asset is a hidden positive."""

    centre: Floats
    spread: Floats
    priors: Floats
    stacks: list[Stack]
    share: float

    def log_odds(self, scores: Floats, assets: Ints) -> Floats:
        """(assets, priors), given that the asset has no ticket."""
        features = (_features(scores, assets) - self.centre) / self.spread
        positive = np.column_stack([stack.scores(features) for stack in self.stacks])
        return hidden_log_odds(positive, self.share / self.priors)


class AssetProblem:
    """One row per asset, made from the held-out `scores` of a problem's rows."""

    def __init__(self, rows: Problem, scores: Floats) -> None:
        self.rows = rows
        features = _features(scores, rows.assets)
        self.centre, self.spread = features.mean(axis=0), np.maximum(features.std(axis=0), 1e-12)
        self.features = (features - self.centre) / self.spread
        s = has_ticket(rows.s, rows.assets).astype(int)
        numbers = np.arange(len(s))
        self.problem = Problem(None, s, numbers, rows.sampling, pd.Index(numbers), numbers)

    def estimate(self) -> PriorEstimate:
        return estimate_from_scores(self.features, self.problem)

    def priors_from_rows(self, row_priors: Sequence[float]) -> Floats:
        """The positive share of assets that goes with each positive share of rows."""
        rows, priors = self.rows, np.array(row_priors)
        if tickets_cover_assets(rows):
            # Rows and assets then have one label frequency.
            return priors * (self.problem.share / rows.share if rows.share else 1)
        # Hidden rows may all lie within ticketed assets. Only those that cannot fit there call for
        # hidden assets, and beyond that the assets' own tickets must tell.
        room = has_ticket(rows.s, rows.assets)[rows.assets].mean() if rows.share else 0
        return np.maximum(self.problem.share + priors - room, self.estimate().value)

    def fit(self, priors: Floats) -> AssetModel:
        share = self.problem.share
        priors = np.clip(priors, max(share, 1 - NEARLY_ALL), NEARLY_ALL)
        stacks = [fit_stack(self.features, self.problem, prior) for prior in priors]
        return AssetModel(self.centre, self.spread, priors, stacks, share)


def asset_probabilities(
    problem: Problem, scores: Floats, priors: Sequence[float], model: AssetModel | None
) -> Floats:
    """(assets with no ticket, priors). The `model` is fitted here, unless it is at hand."""
    ticketed = has_ticket(problem.s, problem.assets)
    if ticketed.all():
        return np.zeros((0, len(priors)))
    if model is None:
        assets = AssetProblem(problem, scores)
        model = assets.fit(assets.priors_from_rows(priors))
    return sigmoid(model.log_odds(scores, problem.assets)[~ticketed])
