"""What an audit counts and sends crews to: assets where it can, and otherwise rows."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from purisk._audit.inspections.marks import Marks, mark_assets, mark_rows
from purisk._audit.reading.intake import Intake
from purisk._data.assets import has_ticket
from purisk._data.cells import tidy
from purisk._data.types import Bools, Floats, Ints
from purisk._estimates.assets import tickets_cover_assets

# The columns that purisk fills in. A user's column with one of these names gets a suffix.
_TAKEN = {"row", "round", "chance", "reasons", "outcome", "stamp", "rows"}
_TAKEN |= {"probability", "probability_low", "probability_high"}


@dataclass(frozen=True)
class Units:
    """Units are numbered in the table's order. The first two fields go by row."""

    X: pd.DataFrame
    of_row: Ints
    kind: str  # "asset" or "row"
    labels: pd.Index  # asset ids, or the frame's index
    ids: pd.DataFrame  # the user's columns that name a unit, under their names on a sheet
    ticketed: Bools
    # Outcomes by where they came from: 1, 0, or NaN where unknown.
    mature: Floats
    adjudicated: Floats
    unplanned: Floats

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def marks(self) -> Marks:
        if self.kind == "asset":
            return mark_assets(self.ids)
        return mark_rows(self.ids, self.labels, self.X)

    def names(self, numbers: Ints) -> pd.DataFrame:
        """The columns that tell a person which records these are."""
        names = self.ids.iloc[numbers].reset_index(drop=True)
        if self.kind == "row":
            names.insert(0, "row", self.labels[numbers].to_flat_index())
        return names


def id_columns(frame: pd.DataFrame, names: list[Hashable]) -> pd.DataFrame:
    return frame[names].set_axis([f"{n} (id)" if tidy(n) in _TAKEN else n for n in names], axis=1)


def read_units(intake: Intake, kind: str | None) -> Units:
    """`kind` is what earlier sheets counted. By default, assets if any is left to inspect."""
    ids = intake.asset_ids
    if kind == "asset" and ids is None:
        raise ValueError("The sheets were planned by asset. Name the same column with asset.")
    if ids is not None and kind != "row":
        assets = _assets(intake, ids)
        known = np.fmax.reduce([assets.mature, assets.adjudicated, assets.unplanned])
        if kind or (~assets.ticketed & np.isnan(known)).any():
            return assets
    s, unknown = intake.problem.s, np.full(len(intake.frame), np.nan)
    outcomes = intake.mature, intake.adjudicated, intake.inspections
    by_source = (unknown if values is None else values for values in outcomes)
    names = id_columns(intake.frame, [*([] if ids is None else [ids.name]), *intake.columns.ids])
    rows, labels = np.arange(len(s)), intake.frame.index
    return Units(intake.problem.X, rows, "row", labels, names, s == 1, *by_source)


def _assets(intake: Intake, ids: pd.Index) -> Units:
    problem = intake.problem
    return Units(
        problem.X,
        problem.assets,
        "asset",
        ids,
        id_columns(ids.to_frame(index=False), [ids.name]),
        has_ticket(problem.s, problem.assets),
        mature=_by_asset(intake.mature, problem.assets, one_row_decides=False),
        adjudicated=_by_asset(intake.adjudicated, problem.assets, one_row_decides=True),
        unplanned=_by_asset(intake.inspections, problem.assets, tickets_cover_assets(problem)),
    )


def _by_asset(outcomes: Floats | None, assets: Ints, one_row_decides: bool) -> Floats:
    """An asset is positive if any row is. To be negative, it must have been judged as a whole."""
    if outcomes is None:
        return np.full(assets.max() + 1, np.nan)
    unknown = np.isnan(outcomes)
    judged = has_ticket(~unknown, assets) if one_row_decides else ~has_ticket(unknown, assets)
    return np.where(has_ticket(outcomes == 1, assets), 1.0, np.where(judged, 0.0, np.nan))
