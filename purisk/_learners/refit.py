"""The model that predicts: the rankers once more, on all rows, with the hidden positives filled in.

The folds' rankers would do badly here. There are five of each, and four have learnt that a hidden
positive of the training table has no ticket. So one more set learns every row's probability of
being positive, as its held-out score and its own ticket give it. That is one step of the EM
algorithm. Each ranker keeps the weight that it earned on held-out rows.
"""

from dataclasses import dataclass

import numpy as np

from purisk._data.jobs import one_thread
from purisk._data.problem import Problem
from purisk._data.tables import take_rows
from purisk._data.types import Floats, Table
from purisk._learners.crossfit import MIN_SPREAD, POOL, CrossFit, Ranking
from purisk._learners.draws import draw
from purisk._learners.envelope import Envelope
from purisk._learners.inputs import Features
from purisk._learners.prototypes import Prototypes
from purisk._learners.rankers import ON_PROBABILITIES, BuiltInRankers
from purisk._learners.stack import Stack, worth_of_a_ticket
from purisk._theory.likelihood import ticket_model
from purisk._theory.losses import sigmoid

# A ranker with a smaller share of the weights is not worth its time. The graph takes longest.
_LEAST_SHARE, _LEAST_GRAPH_SHARE = 0.05, 0.15
# A separate sample of positives is seldom random. Held-out rows share its bias, and give the
# envelope less weight than surveys do. So it gets this share, times its narrowness. The value was
# chosen on the benchmarks' species.
_ENVELOPE_SHARE = 1.5
# Log-odds that spread wider are scaled down to this. Otherwise most rows' target would be all but
# 0 or 1, and their order would be lost. The scale is put back at the end.
_MAX_SPREAD = 2.5
_STEP = 1.5  # EM moves slowly when most labels are missing, so its step is lengthened
_LEVELS = sigmoid(np.linspace(-8, 8, 41))  # quantiles that follow both tails
# The scale is set on unlabeled rows, as the models remember the confirmed ones. But where little
# is hidden, only those show its top. So every fifth of them joins in.
_CONFIRMED_STEP = 5


class Refit:
    """Log-odds for any row, from a model whose size does not grow with the table."""

    def __init__(self, fit: CrossFit, stack: Stack, problem: Problem, prior: float) -> None:
        rng = np.random.default_rng(0)  # the user's seed has already shaped the target
        held_out = stack.scores(fit.held_out)
        target = _target(held_out, problem, prior)
        rows = draw(target, *POOL, rng)
        self.inputs, s = fit.ranking.inputs, problem.s[rows]
        features = self.inputs.read(take_rows(problem.X, rows))
        shares = dict(zip(fit.ranking.names, stack.weights / stack.weights.sum(), strict=True))
        # The folds have many more trees, so they know better which features matter.
        folds = [model for model in fit.ranking.models if isinstance(model, BuiltInRankers)]
        importances = np.mean([model.importances for model in folds], axis=0)

        with one_thread():
            self.rankers = BuiltInRankers(
                features, s, rng, target[rows], ON_PROBABILITIES, importances
            )
            self.rankers.keep([name for name in shares if shares[name] > _LEAST_SHARE])
            self.others: dict[str, Prototypes | Envelope] = {}
            if fit.ranking.graph and shares["neighbours"] > _LEAST_GRAPH_SHARE:
                self.others["neighbours"] = Prototypes(fit.ranking.graph, target, rng)
            if problem.sampling == "case-control" and features.dense.size:
                self.others["envelope"] = envelope = Envelope(features.dense, s)
                shares["envelope"] = _ENVELOPE_SHARE * envelope.narrowness
            trusted = np.flatnonzero((s == 0) | (s.cumsum() % _CONFIRMED_STEP == 0))
            rankings = self._rankings(features[trusted])

        in_use = np.array([shares[name] for name in (*self.rankers.names, *self.others)])
        self.weights = in_use / np.maximum(rankings.std(axis=0), MIN_SPREAD)
        mixed = rankings @ self.weights
        self.knots, self.log_odds = _match_quantiles(mixed, held_out[rows[trusted]])

    def scores(self, X: Table) -> Floats:
        blocks = (take_rows(X, rows) for rows in self.inputs.blocks(X))
        rankings = np.concatenate([self._rankings(self.inputs.read(block)) for block in blocks])
        return np.interp(rankings @ self.weights, self.knots, self.log_odds)

    def _rankings(self, features: Features) -> Floats:
        """Of shape (rows, rankers in use)."""
        others = [model.scores(features.dense) for model in self.others.values()]
        return np.column_stack([*self.rankers.columns(features), *others])


@dataclass(frozen=True)
class FoldMean:
    """Log-odds from the folds' own rankers. A user's classifier cannot learn probabilities."""

    ranking: Ranking
    stack: Stack

    def scores(self, X: Table) -> Floats:
        return self.stack.scores(self.ranking.scores(X))


def _target(held_out: Floats, problem: Problem, prior: float) -> Floats:
    """Each row's held-out probability, moved by its own ticket. It can overshoot 0 and 1."""
    tempered = held_out / max(held_out.std() / _MAX_SPREAD, 1)
    tickets, p = ticket_model(problem, prior), sigmoid(tempered)
    # The models remember a little of each row's own ticket. That misleads most where nearly all
    # positives have one, and where an asset's rows all say the same. There, the step is shorter.
    step = _STEP * (1 - tickets.lost**2) * np.sqrt(worth_of_a_ticket(problem))
    target = p + step * (tickets.posterior(tempered, problem.s) - p)
    # Sums of half-precision numbers are exact, so that no split of a tree hinges on rounding.
    return target.astype(np.float16).astype(float)


def _match_quantiles(mixed: Floats, log_odds: Floats) -> tuple[Floats, Floats]:
    """A rising line that gives `mixed` the distribution of the calibrated `log_odds`."""
    mixed, log_odds = np.sort(mixed).round(9), np.sort(log_odds)  # rounded, so that ties stay ties
    edges = np.quantile(mixed, _LEVELS, method="lower")
    bins = np.unique(np.searchsorted(edges, mixed), return_inverse=True)[1]
    knots, levels = (np.bincount(bins, v) / np.bincount(bins) for v in (mixed, log_odds))
    # Past both ends it keeps rising gently, so that extreme rows stay in order.
    knots = np.r_[knots[0] - 100, knots, knots[-1] + 100]
    return knots, np.r_[levels[0] - 10, levels, levels[-1] + 10]
