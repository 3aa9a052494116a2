"""What the explorers share."""

from dataclasses import dataclass, field
from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd

from purisk._data.types import Column, Ints
from purisk._show.viewer import View, as_json

# More dots would hide one another on a phone.
MAX_DOTS = 200
_HEIGHT = 640  # pixels: the picture takes what the sliders and the table leave


@dataclass(frozen=True, eq=False, repr=False)
class Explorer:
    """A figure with a slider. It shows itself as the last value of a notebook cell.

    Attributes
    ----------
    table : DataFrame
        The numbers behind it, with a row for each setting.
    """

    table: pd.DataFrame
    _view: View = field(kw_only=True)

    def to_html(self, path: str | Path | None = None) -> str:
        """The explorer as one self-contained page, also written to `path` if given."""
        from purisk._show.pages import render, save

        return save(render("explorer.html", view=self._view, data=as_json(self._view)), path)

    def _repr_html_(self) -> str:
        from purisk._show.pages import embed

        return embed(self.to_html(), self._view.title, height=_HEIGHT, scripts=True)

    def __repr__(self) -> str:
        return f"<{self._view.title}>"


def true_classes(truth: Column, index: pd.Index) -> Ints:
    """The true class, 0 or 1, of each label in `index`."""
    if not isinstance(truth, pd.Series):
        raise TypeError(
            f"truth must be a Series that is indexed by id, got {type(truth).__name__}."
        )
    if not truth.index.is_unique:
        raise ValueError("truth must have one value for each id, but its index has repeats.")
    classes = truth.reindex(index)
    unknown = ~classes.isin([0, 1]).to_numpy()
    if unknown.any():
        raise ValueError(
            f"truth must be 0 or 1 for every id, but is not for {unknown.sum():,} of them, "
            f"such as {index[unknown].tolist()[0]!r}."
        )
    return classes.to_numpy(dtype=int)


def spread_over(size: int) -> Ints:
    """Evenly spaced positions in `range(size)`, as many as a picture can hold."""
    return np.arange(0, size, max(ceil(size / MAX_DOTS), 1))
