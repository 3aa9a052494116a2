"""Batches that always hold confirmed rows."""

from collections.abc import Iterator
from math import ceil
from typing import Any

import numpy as np

from purisk._data.checks import check_aligned, check_count
from purisk._data.jobs import Seed, random_generator
from purisk._data.labels import asset_numbers, read_labels
from purisk._data.types import Column, Ints


class PUBatchSampler:
    """Draw batches with a fixed number of confirmed rows, spread across assets.

    One pass, or epoch, visits each unlabeled row once. Confirmed rows are reused as needed, and
    each is equally likely in each batch, whatever the size of its asset. Every pass is shuffled
    anew. The sampler works as the ``batch_sampler`` of a PyTorch ``DataLoader``.

    Parameters
    ----------
    s : array-like
        The confirmation of each row.
    batch_size : int
        The most rows in a batch. The unlabeled rows are shared evenly among the batches.
    groups : array-like, optional
        Each row's asset.
    positives_per_batch : int, optional
        By default a quarter of the batch, or the confirmed share if that is more, but no more
        than there are confirmed rows.
    pos_label : optional
        The label that means confirmed, if :func:`confirmed` cannot tell.
    random_state : int, optional
        The seed. Processes that share out an epoch's batches need the same one.

    Examples
    --------
    >>> s = [1] * 3 + [0] * 12
    >>> [sum(s[row] for row in batch) for batch in PUBatchSampler(s, 6, positives_per_batch=2)]
    [2, 2, 2]
    """

    def __init__(
        self,
        s: Column,
        batch_size: int,
        *,
        groups: Column = None,
        positives_per_batch: int | None = None,
        pos_label: Any = None,
        random_state: Seed = 0,
    ) -> None:
        check_aligned(s=s, groups=groups)
        s = read_labels(s, pos_label)
        check_count("batch_size", batch_size, least=2)
        self._confirmed, self._unlabeled = np.flatnonzero(s), np.flatnonzero(s == 0)
        assets = asset_numbers(groups, len(s))[self._confirmed]
        self._assets = np.unique(assets, return_inverse=True)[1]
        if positives_per_batch is None:
            wanted = max(batch_size // 4, round(batch_size * s.mean()), 1)
            positives_per_batch = int(min(wanted, batch_size - 1, s.sum()))
        self.positives_per_batch = check_count("positives_per_batch", positives_per_batch)
        if self.positives_per_batch >= batch_size:
            raise ValueError(
                f"positives_per_batch={positives_per_batch} leaves no room for unlabeled rows in "
                f"a batch of {batch_size}. Lower it, or raise batch_size."
            )
        # No attribute is called batch_size: Accelerate would drop every batch that is shorter.
        self._unlabeled_per_batch = batch_size - self.positives_per_batch
        self._rng = random_generator(random_state)

    def __len__(self) -> int:
        return ceil(len(self._unlabeled) / self._unlabeled_per_batch)

    def __iter__(self) -> Iterator[list[int]]:
        return (batch.tolist() for batch in self.epoch())

    def epoch(self) -> list[Ints]:
        """The batches of one pass, as arrays of row positions with the confirmed rows first."""
        rng, n_batches, n_confirmed = self._rng, len(self), len(self._confirmed)
        # Line the confirmed rows up asset by asset, then take evenly spaced ones.
        place = rng.permutation(self._assets.max() + 1)[self._assets] + rng.random(n_confirmed)
        lined_up = self._confirmed[np.argsort(place)]
        # Batches start at evenly spaced offsets, so an epoch uses the confirmed rows evenly.
        offsets = (rng.permutation(n_batches) + rng.random()) / n_batches
        picks = (offsets[:, None] + np.arange(self.positives_per_batch)) / self.positives_per_batch
        positives = lined_up[(picks * n_confirmed).astype(int) % n_confirmed]
        unlabeled = np.array_split(rng.permutation(self._unlabeled), n_batches)
        return [np.concatenate(parts) for parts in zip(positives, unlabeled, strict=True)]
