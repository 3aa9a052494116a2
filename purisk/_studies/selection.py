"""Do tickets favour some positives? A test that needs outcomes gathered regardless of tickets.

1. Among the known positives, take the covariance of the ticket with each feature's ranks. It is a
   sum of one part for each asset.
2. If tickets were random, each part would be as likely negative as positive. So a draw tosses a
   coin for each part's sign, and notes the strongest link that any feature then shows.
3. A feature's p-value is the share of draws that are at least as strong as it is. Since a draw
   takes the strongest of all features, that allows for how many were tried.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression

from purisk._data.assets import has_ticket
from purisk._data.bootstrap import repeat_draws, resampling_units
from purisk._data.checks import check_aligned, listed
from purisk._data.encoding import Encoder
from purisk._data.jobs import Seed
from purisk._data.problem import Problem, read_problem
from purisk._data.tables import as_frame, like_columns
from purisk._data.types import Column, Floats, Ints, Table
from purisk._studies.result import Result

LEVEL = 0.05
_RESAMPLES = 1999  # and the table itself, so that a p-value can be exactly the level
# Fewer assets than this, with a ticket or without, leave the test no power.
_MIN_ASSETS = 5
# A smaller propensity would let one confirmed row stand for too many positives.
_LEAST_PROPENSITY = 0.02
# The commonest words of any notes. Each feature that is tried costs the test some power.
_WORDS_TRIED = 50


@dataclass(frozen=True, eq=False, repr=False)
class SelectionCheck(Result):
    """What :func:`check_selection` returns.

    Attributes
    ----------
    p_value : float
        The chance of so strong a link between tickets and any feature, if tickets were random.
    selective : bool
        Whether that chance is at most 5%.
    table : DataFrame
        By feature, strongest first: ``z``, which is positive where high values get more
        tickets, and a ``p_value`` that allows for the number of features tried.
    n_positive_assets : int
        The assets with a known positive outcome, on which the test rests.
    """

    p_value: float
    selective: bool
    table: pd.DataFrame
    n_positive_assets: int
    _encoder: Encoder
    _columns: pd.Index | None
    _model: LogisticRegression

    def propensity(self, X: Table) -> Floats:
        """Each row's chance of a ticket if it is positive, for a learner's ``fit``.

        It comes from a logistic regression on the known positives, and is at least 0.02.
        """
        features = self._encoder.transform(like_columns(X, self._columns))
        return np.maximum(self._model.predict_proba(features)[:, 1], _LEAST_PROPENSITY)

    @property
    def summary(self) -> str:
        basis = f"Among {self.n_positive_assets:,} assets known to be positive"
        p_value = "p < 0.001" if self.p_value < 0.001 else f"p = {self.p_value:.3f}"
        if not self.selective:
            return (
                f"{basis}, tickets show no clear link to any feature ({p_value}). That does not "
                "prove them random: a small sample can miss a real link."
            )
        mirrored = self.table["z"].abs().round(9).duplicated()  # the second of two categories
        linked = self.table.index[(self.table["p_value"] <= LEVEL) & ~mirrored]
        return f"{basis}, tickets are selective ({p_value}): they depend on {listed(linked, 4)}."

    def _shown(self) -> pd.DataFrame:
        return self.table.head(10)

    def plot(self) -> Any:
        """Draw the features with the strongest link to tickets. Returns the figure."""
        from purisk._show.studies import plot_selection

        return plot_selection(self.table, LEVEL)


def check_selection(
    X: Table,
    s: Column,
    outcomes: Column,
    *,
    groups: Column = None,
    pos_label: Any = None,
    n_resamples: int = _RESAMPLES,
    random_state: Seed = 0,
    n_jobs: int | None = None,
) -> SelectionCheck:
    """Test whether, among true positives, the ticket depends on the features.

    Each feature's ranks are correlated with the ticket. The largest correlation is judged
    against resamples that flip the sign of whole assets. The test sees trends; it can miss
    tickets that favour both extremes of a feature.

    Parameters
    ----------
    X, s, groups
        The features, the confirmation and the assets.
    outcomes : array-like
        True outcomes, blank where unknown. Whether an outcome is known must not depend on the
        ticket.
    pos_label, n_resamples, random_state, n_jobs
        The label that means confirmed; the resamples' number, seed and joblib workers.

    Returns
    -------
    SelectionCheck

    Examples
    --------
    >>> from purisk.datasets import make_pumps
    >>> fleet = make_pumps(tickets="selective")
    >>> check_selection(fleet.X, fleet.s, fleet.y, groups=fleet.groups).table.index[0]
    'vibration_mm_s'
    """
    check_aligned(X=X, s=s, outcomes=outcomes)
    problem = read_problem(X, s, groups=groups, pos_label=pos_label, outcomes=outcomes)
    if (known := problem.outcomes) is None:
        raise TypeError("outcomes must hold one value per row, such as a column; got None.")
    if shortage := too_few_positives(problem, known):
        raise ValueError(f"Selection cannot be tested: {shortage}")
    return run_check(problem, known, random_state, n_jobs, n_resamples)


def too_few_positives(problem: Problem, outcomes: Floats) -> str:
    """Why the test cannot run, or nothing if it can."""
    ticketed, missed = (
        has_ticket((outcomes == 1) & (problem.s == k), problem.assets).sum() for k in (1, 0)
    )
    if min(ticketed, missed) >= _MIN_ASSETS:
        return ""
    return (
        f"the known positives come from {ticketed:,} asset(s) with a ticket and {missed:,} "
        f"without, and the test needs {_MIN_ASSETS} of each. Gather more outcomes."
    )


def run_check(
    problem: Problem,
    outcomes: Floats,
    random_state: Seed,
    n_jobs: int | None,
    n_resamples: int = _RESAMPLES,
) -> SelectionCheck:
    positives = problem.take(np.flatnonzero(outcomes == 1))
    frame, s, encoder = as_frame(positives.X), positives.s, Encoder(n_words=_WORDS_TRIED)
    features = encoder.fit_transform(frame)
    parts = _covariance_parts(features, s, resampling_units(positives.clusters))
    z = parts.sum(axis=0)
    draws = repeat_draws(partial(_strongest_by_chance, parts), n_resamples, random_state, n_jobs)

    # Rounded, so that an exact tie is one on every machine. The table itself counts as a draw.
    strength = np.abs(z).round(9)
    as_strong = (draws.round(9)[:, None] >= strength).sum(axis=0)
    p_values = (1 + as_strong) / (1 + n_resamples)
    names = pd.Index(encoder.feature_names, name="feature")
    table = pd.DataFrame({"z": z, "p_value": p_values}, names)
    table = table.iloc[np.argsort(-strength, kind="stable")]

    # The model of the propensity. Its penalty is per asset, so repeated readings do not weaken it.
    n_assets = int(positives.assets.max() + 1)
    model = LogisticRegression(solver="newton-cholesky", tol=1e-8)
    model.fit(features, s, np.full(len(s), n_assets / len(s)))
    p_value = float(p_values.min())
    columns = frame.columns if isinstance(problem.X, pd.DataFrame) else None
    return SelectionCheck(p_value, p_value <= LEVEL, table, n_assets, encoder, columns, model)


def _covariance_parts(features: Floats, s: Ints, units: Ints) -> Floats:
    """Step 1, as (units, features). Columns have length 1, so their sums are z-scores."""
    ranks = rankdata(features, axis=0) - (len(s) + 1) / 2  # centred, as the tickets are
    tickets = sparse.csr_array((s - s.mean(), (units, np.arange(len(s)))))  # (units, rows)
    parts = tickets @ ranks
    return parts / np.maximum(np.linalg.norm(parts, axis=0), 1e-12)  # a constant feature has none


def _strongest_by_chance(parts: Floats, n: int, rng: np.random.Generator) -> Floats:
    """Step 2, `n` times over: the largest z of any feature."""
    signs = rng.choice([-1.0, 1.0], (n, len(parts)))
    return np.abs(signs @ parts).max(axis=1)
