"""How much the confirmed rows are worth, and how many a batch needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from purisk._data.assets import independent_rows
from purisk._data.checks import as_scores, check_aligned, check_count, check_nonnegative
from purisk._data.design import check_prior, confirmed_share
from purisk._data.duplicates import count_near_duplicates, join_copies
from purisk._data.encoding import Encoder
from purisk._data.labels import asset_numbers, read_labels
from purisk._data.tables import as_frame
from purisk._data.types import Column, Floats, Ints, Sampling, Table
from purisk._studies.result import Result
from purisk._theory.losses import LOSSES

# The noise table has a row for each count of positives.
_MAX_BATCH = 1_000_000
# So many unlabeled rows are enough to set the scale of each feature.
_ROWS_FOR_SCALE = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class BatchBudget(Result):
    """What :func:`batch_budget` returns.

    Attributes
    ----------
    confirmed_rows, confirmed_assets : int
        The confirmed rows, and the unique assets that they come from.
    effective_positives : float
        How many independent rows the confirmed rows are worth. With neither scores nor features
        to judge by, rows of one asset are taken as identical.
    near_duplicates : int or None
        Confirmed rows with a near twin among the confirmed. It needs ``X``.
    chance_of_no_positive : float
        The chance that a batch drawn uniformly has no confirmed row.
    table : DataFrame
        By positives per batch: the ``noise``, or standard deviation, of the batch's negative
        part if its rows are drawn independently, and ``noise_with_duplicates`` if each asset's
        rows arrive together. It is empty without a prior.
    best_positives_per_batch, positives_needed : int or None
        The count with the least noise, and the smallest count that meets the target noise, if
        any does.
    """

    batch_size: int
    confirmed_rows: int
    confirmed_assets: int
    effective_positives: float
    near_duplicates: int | None
    chance_of_no_positive: float
    target_noise: float
    best_positives_per_batch: int | None
    positives_needed: int | None
    table: pd.DataFrame

    @property
    def worth(self) -> str:
        twins = self.near_duplicates
        return (
            f"The {self.confirmed_rows:,} confirmed rows come from {self.confirmed_assets:,} "
            f"unique assets, and are worth about {self.effective_positives:,.0f} independent rows."
        ) + ("" if twins is None else f" {twins:,} of them have a near-duplicate.")

    @property
    def summary(self) -> str:
        if self.best_positives_per_batch is None:
            advice = "Give a prior to size the positives per batch."
        elif self.positives_needed is None:
            advice = f"No batch of this size gets the noise down to {self.target_noise:g}."
        else:
            advice = (
                f"A noise of {self.target_noise:g} needs {self.positives_needed:,} positives per "
                f"batch. The noise is lowest with {self.best_positives_per_batch:,}."
            )
        return (
            f"{self.worth} A uniform batch of {self.batch_size:,} has no confirmed row "
            f"{self.chance_of_no_positive:.1%} of the time. {advice}"
        )

    def _shown(self) -> pd.DataFrame:
        counts = self.table.index.to_numpy()
        return self.table[counts & (counts - 1) == 0]  # the powers of two

    def plot(self) -> Any:
        """Draw the noise against the positives per batch. Returns the figure."""
        from purisk._show.studies import plot_counts, plot_noise

        if len(self.table):
            return plot_noise(self.table, self.batch_size, self.target_noise)
        counts = {
            "confirmed rows": self.confirmed_rows,
            "worth in independent rows": self.effective_positives,
            "unique assets": self.confirmed_assets,
        }
        return plot_counts(counts)


def batch_budget(
    s: Column,
    batch_size: int,
    *,
    groups: Column = None,
    X: Table = None,
    prior: float | None = None,
    scores: Column = None,
    noise: float = 0.05,
    sampling: Sampling = "single",
    pos_label: Any = None,
) -> BatchBudget:
    """Count what the confirmed rows are worth, and size the positives in a batch.

    Parameters
    ----------
    s : array-like
        The confirmation of each row.
    batch_size : int
        The rows in a batch.
    groups : array-like, optional
        Each row's asset.
    X : DataFrame or array, optional
        The features, to look for near-duplicates.
    prior : float, optional
        The positive share of the population, to work out the noise.
    scores : array-like, optional
        A model's scores for these rows. Without them, losses are taken to have a spread of 1.
    noise : float
        The standard deviation that a batch's negative part should not exceed.
    sampling, pos_label
        As in :class:`PUClassifier`.

    Returns
    -------
    BatchBudget

    Examples
    --------
    >>> budget = batch_budget([1, 1, 1, 0, 0, 0], 2, groups=list("aabcde"))
    >>> budget.confirmed_assets, round(budget.chance_of_no_positive, 2)
    (2, 0.2)
    """
    check_aligned(s=s, groups=groups, X=X, scores=scores)
    s = read_labels(s, pos_label)
    share = confirmed_share(s, sampling)
    if check_count("batch_size", batch_size, least=2) > _MAX_BATCH:
        raise ValueError(f"batch_size={batch_size:,} is past the limit of {_MAX_BATCH:,}.")
    noise = check_nonnegative("noise", noise, zero=False)
    prior = None if prior is None else check_prior(prior, s, sampling)
    assets = asset_numbers(groups, len(s))
    features, clusters = (None, assets[s == 1]) if X is None else _read_confirmed(X, s, assets)
    losses = None if scores is None else LOSSES["logistic"].value(-as_scores("scores", scores))
    # How alike an asset's rows are shows best in their losses, and else in their features.
    evidence = features if losses is None else losses[s == 1]
    residuals = None if evidence is None else evidence - evidence.mean(axis=0)
    effective = independent_rows(residuals, clusters, cautious=False)

    table = _noise_table(s, losses, batch_size, prior, share, redundancy=s.sum() / effective)
    quiet = table.index[table["noise"] <= noise]
    return BatchBudget(
        batch_size=batch_size,
        confirmed_rows=int(s.sum()),
        confirmed_assets=len(np.unique(assets[s == 1])),
        effective_positives=effective,
        near_duplicates=None if features is None else count_near_duplicates(features),
        chance_of_no_positive=float(hypergeom.pmf(0, len(s), s.sum(), min(batch_size, len(s)))),
        target_noise=noise,
        best_positives_per_batch=int(table["noise"].idxmin()) if len(table) else None,
        positives_needed=int(quiet[0]) if len(quiet) else None,
        table=table,
    )


def _read_confirmed(X: Table, s: Ints, assets: Ints) -> tuple[Floats, Ints]:
    """The confirmed rows' features, and their assets with exact copies joined."""
    every_nth = np.arange(len(s)) % (1 + len(s) // _ROWS_FOR_SCALE) == 0
    rows = np.flatnonzero(every_nth | (s == 1))
    sample, confirmed = as_frame(X).take(rows), s[rows] == 1
    clusters = join_copies(sample, s[rows], pd.factorize(assets[rows])[0])
    return Encoder().fit_transform(sample)[confirmed], clusters[confirmed]


def _noise_table(
    s: Ints,
    losses: Floats | None,
    batch_size: int,
    prior: float | None,
    share: float,
    redundancy: float,
) -> pd.DataFrame:
    """The noise of ``(1 − share) × mean unlabeled loss − (prior − share) × mean confirmed loss``.

    That is a batch's negative part. `redundancy` is how many confirmed rows are worth one.
    """
    positives = np.arange(1, 1 if prior is None else batch_size)
    variances = [1 if losses is None else losses[s == kind].var() for kind in (0, 1)]
    from_unlabeled = (1 - share) ** 2 * variances[0] / (batch_size - positives)
    from_confirmed = ((prior or 0) - share) ** 2 * variances[1] / positives
    # A batch cannot hold more repeats of one row than it holds positives.
    repeats = np.minimum(redundancy, positives)
    return pd.DataFrame(
        {
            "noise": np.sqrt(from_unlabeled + from_confirmed),
            "noise_with_duplicates": np.sqrt(from_unlabeled + repeats * from_confirmed),
        },
        pd.Index(positives, name="positives_per_batch"),
    )
