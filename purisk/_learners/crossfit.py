"""Ranking every row with models that never saw its asset's labels. No prior is involved."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from purisk._data.encoding import Encoder
from purisk._data.jobs import Seed, one_thread, random_generator, run_jobs
from purisk._data.problem import Problem
from purisk._data.splits import asset_folds
from purisk._data.tables import take_rows
from purisk._data.types import Floats, Ints, Table
from purisk._learners.custom import CustomRanker, check_estimator
from purisk._learners.draws import draw
from purisk._learners.inputs import Inputs
from purisk._learners.neighbours import NeighbourGraph
from purisk._learners.rankers import ON_TICKETS, BuiltInRankers, Effort
from purisk._theory.weights import inverse_propensity

# Above this, the search for neighbours is too slow, as it is quadratic. And the other rankers
# spend so much of their time in compiled code that threads pay.
SMALL_TABLE = 20_000
# The built-in rankers learn from at most this many confirmed, and unlabeled, rows.
POOL = 20_000, 50_000
MIN_SPREAD = 1e-6  # keeps a ranker that says nothing from having its rounding errors magnified


@dataclass(frozen=True)
class Ranking:
    """The fitted rankers of every fold."""

    inputs: Inputs
    models: list[BuiltInRankers | CustomRanker]  # one for each fold
    n_jobs: int | None
    graph: NeighbourGraph | None = None  # one for all folds
    # Of each ranker's held-out scores.
    mean: Floats | float = 0.0
    spread: Floats | float = 1.0

    @property
    def encoder(self) -> Encoder | None:
        return self.inputs.encoder

    @property
    def names(self) -> list[str]:
        return self.models[0].names + (["neighbours"] if self.graph else [])

    def scores(self, X: Table, folds: Ints | None = None) -> Floats:
        """Standardised scores of a raw table, of shape (rows, rankers).

        With `folds`, each row is scored by what never saw that fold. Without, by the mean of all
        folds' rankers, which suits new rows only: it has seen the training rows' tickets.
        """
        runs = self.inputs.blocks(X)
        if len(runs) == 1:
            return self._score_block(X, folds)
        blocks = ((take_rows(X, rows), None if folds is None else folds[rows]) for rows in runs)
        built_in = self.inputs.built_in
        run = partial(_run, built_in=built_in, threads=built_in, n_jobs=self.n_jobs)
        return np.concatenate(run(self._score_block, blocks, len(runs), "rows"))

    def _score_block(self, X: Table, folds: Ints | None) -> Floats:
        features = self.inputs.read(X)
        if folds is None:
            scores = np.mean([model.scores(features) for model in self.models], axis=0)
        else:
            scores = np.empty((len(folds), len(self.models[0].names)))
            for fold in np.unique(folds):
                members = np.flatnonzero(folds == fold)
                scores[members] = self.models[fold].scores(take_rows(features, members))
        if self.graph:
            scores = np.column_stack([scores, self.graph.scores(features.dense, folds)])
        return (scores - self.mean) / self.spread


@dataclass(frozen=True)
class CrossFit:
    """Rankers of ``s`` fitted fold by fold, and each row's scores from those that never saw it."""

    folds: Ints  # (rows,)
    ranking: Ranking
    held_out: Floats  # (rows, rankers), standardised


def cross_fit(
    problem: Problem,
    estimator: Any = None,
    *,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    effort: Effort = ON_TICKETS,
) -> CrossFit:
    """Fit the built-in rankers, or a user's `estimator`, by fold, and score the held-out rows."""
    check_estimator(estimator)
    X, s, rng = problem.X, problem.s, random_generator(random_state)
    built_in, small = estimator is None, len(s) <= SMALL_TABLE
    fit = partial(BuiltInRankers, effort=effort) if built_in else partial(CustomRanker, estimator)
    run = partial(_run, built_in=built_in, threads=built_in and not small, n_jobs=n_jobs)

    inputs = Inputs(X, estimator)
    folds = asset_folds(s, problem.clusters, rng)
    pool = draw(s, *POOL, rng) if built_in else np.arange(len(s))
    features, tickets = inputs.read(take_rows(X, pool)), _tickets_without_propensity(problem)

    def training_set(fold: int, rng: np.random.Generator) -> tuple[Any, ...]:
        # A confirmed row that stands for 2.3 rows is repeated twice, or with chance 0.3 thrice.
        copies = np.where(s[pool], tickets[pool] + rng.random(len(pool)), 1).astype(int)
        rows = np.repeat(np.arange(len(pool)), copies * (folds[pool] != fold))
        return take_rows(features, rows), s[pool][rows], rng

    n_folds = int(folds.max()) + 1
    with one_thread(built_in):
        sets = map(training_set, range(n_folds), rng.spawn(n_folds))
        ranking = Ranking(inputs, run(fit, sets, n_folds, "folds"), n_jobs)
        scores = ranking.scores(X, folds)
        if built_in and small and effort.neighbours and features.dense.size:
            graph = NeighbourGraph(features.dense, tickets, folds, rng)
            ranking = replace(ranking, graph=graph)
            scores = np.column_stack([scores, graph.held_out])

    mean, spread = scores.mean(axis=0), np.maximum(scores.std(axis=0), MIN_SPREAD)
    return CrossFit(folds, replace(ranking, mean=mean, spread=spread), (scores - mean) / spread)


def _tickets_without_propensity(problem: Problem) -> Floats:
    """How many tickets each row would stand for, if all positives were confirmed equally often."""
    stands_for = inverse_propensity(problem.s, problem.propensity)
    return problem.s * (1.0 if stands_for is None else stands_for)


def _run(
    task: Callable[..., Any],
    arguments: Iterable[tuple[Any, ...]],
    n_tasks: int,
    what: str,
    *,
    built_in: bool,
    threads: bool,
    n_jobs: int | None,
) -> list[Any]:
    """Where threads pay, there is one for each core by default."""
    n_jobs = n_jobs or (-1 if threads else None)
    with one_thread(built_in):
        task = partial(_in_worker, built_in, task)
        return run_jobs(task, arguments, n_tasks, n_jobs, what, threads=threads)


def _in_worker(built_in: bool, task: Callable[..., Any], *arguments: Any) -> Any:
    with one_thread(built_in):  # a worker does not inherit the limit
        return task(*arguments)
