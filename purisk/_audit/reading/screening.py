"""Sorting an audit's columns by their use, and stopping at those that would spoil it."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from purisk._audit.reading import suspects
from purisk._data.cells import Kind, column_kind, spellings, to_numbers, to_seconds
from purisk._data.checks import listed
from purisk._data.problem import Problem
from purisk._data.types import Bools, Floats, Ints

_FEWEST_IDS = 20  # fewer values are categories
_UNIQUE = 0.9  # of an id's values; a few records may be entered twice


@dataclass
class Screened:
    features: list[Hashable] = field(default_factory=list)
    ids: list[Hashable] = field(default_factory=list)
    dates: list[Hashable] = field(default_factory=list)
    constant: list[Hashable] = field(default_factory=list)
    notes: list[Hashable] = field(default_factory=list)


def screen_columns(
    problem: Problem, choices: dict[Hashable, str], *, has_assets: bool
) -> tuple[Screened, list[str]]:
    """The columns by their use, and the alerts that open the report.

    A column's choice is the argument that names it: "features", "trust" or "ignore". If none does,
    it is "default", or "unlisted" where the user listed other features.
    """
    problem = _without_repeated_records(problem, list(choices))
    frame, s, assets = problem.X, problem.s, problem.assets
    screened, split, clustered = Screened(), {}, {}
    for name, choice in choices.items():
        try:
            kind, values = _read(frame[name])
        except (TypeError, ValueError):
            if choice in ("ignore", "unlisted"):
                continue  # it is not learnt from, so it may hold anything
            raise
        use = _use(frame[name], kind, values, assets)
        if choice in ("features", "trust"):
            screened.features.append(name)
        elif choice == "default" or use == "ids":
            getattr(screened, use).append(name)
        if choice in ("ignore", "trust") or use in ("constant", "notes"):
            continue

        # A date or an id can give the ticket away only by being filled in, and not by its size.
        levels = suspects.levels_of(values, s, kind if use == "features" else None)
        if choice != "unlisted" and (loud := suspects.loud_rows(levels, s, assets)) is not None:
            split[name] = loud, levels
        may_be_asset = use == "features" and not has_assets and _is_whole(values)
        if may_be_asset and suspects.clusters_tickets(values, s, kind):
            clustered[name] = values

    # Two giveaways would vouch for each other, so no suspect is a witness.
    witnesses = [name for name in screened.features if name not in split | clustered]
    scores = suspects.witness_scores(frame[witnesses if split or clustered else []], s, assets)
    if names := [n for n, values in clustered.items() if suspects.is_asset(values, s, scores)]:
        raise ValueError(
            f"{listed(names)} looks like an asset: its values repeat, and rows that share one "
            f"share their ticket. Pass asset={names[0]!r}, so that no row is scored by a model "
            f"that saw its asset. If it is a category of independent rows, pass trust={names!r}."
        )
    unnamed = (name for name in split if choices[name] == "default")
    if names := [n for n in unnamed if suspects.gives_away(*split[n], s, assets, scores)]:
        raise ValueError(
            f"{listed(names)} would give the ticket away: its values single out confirmed rows, as "
            "if filled in after the ticket. A model would learn that, and find no hidden positive. "
            f"Pass ignore={names!r}. If the values are known before any ticket, pass "
            f"trust={names!r}."
        )
    if not screened.features:
        raise ValueError(
            "No column is left to learn from, once ids, dates, notes and constants are set aside. "
            "Name the columns to use in features."
        )
    return screened, [
        _blind_spot(frame[name], loud, s)
        for name, (loud, _) in split.items()
        if name in screened.features and suspects.is_blind_spot(loud, s, assets, scores)
    ]


def _without_repeated_records(problem: Problem, columns: list[Hashable]) -> Problem:
    """Rows that were appended twice would make ids repeat, and tickets cluster."""
    if problem.assets.max() + 1 < len(problem.s) or not columns:
        return problem
    copies = replace(problem, X=problem.X[columns]).clusters
    repeated = pd.Index(2 * copies + problem.s).duplicated()  # the same cells, and the same label
    return problem.take(np.flatnonzero(~repeated)) if repeated.any() else problem


def _read(column: pd.Series) -> tuple[Kind, Floats]:
    """The column's numbers, or codes for its texts, with NaN for blanks."""
    kind = column_kind(column)
    if kind == "number":
        return kind, to_numbers(column)
    if column.dtype.kind == "M":
        return kind, to_seconds(column)
    codes, texts = spellings(column)
    numbers = pd.Index(texts).factorize()[0]
    return kind, np.where(numbers == numbers[-1], np.nan, numbers)[codes]


def _is_whole(values: Floats) -> bool:
    sample = values[:: len(values) // 2000 + 1]
    return np.array_equal(sample, sample.round(), equal_nan=True)


def _use(column: pd.Series, kind: Kind, values: Floats, assets: Ints) -> str:
    """The field of `Screened` in which a column belongs."""
    present = values[~np.isnan(values)]
    if not len(present) or values.min() == values.max():
        return "constant"
    if kind in ("date", "notes"):
        return "dates" if kind == "date" else "notes"
    if not _is_whole(values):
        return "features"
    distinct = pd.unique(present)
    if distinct.min() > 1900_00_00 and distinct.max() < 2101_00_00:  # such as 20240315
        days = pd.to_datetime(distinct.astype(int).astype(str), format="%Y%m%d", errors="coerce")
        if not days.hasnans:
            return "dates"
    names_rows = len(distinct) > _UNIQUE * len(present)
    names_assets = (
        len(distinct) == assets.max() + 1 and pd.Series(values).groupby(assets).nunique().max() == 1
    )
    if len(distinct) < _FEWEST_IDS or not (names_rows or names_assets):
        return "features"
    # Whole numbers that never repeat could be readings, unless they count, climb or are padded.
    in_order = (np.diff(distinct) > 0).all() or (np.diff(distinct) < 0).all()
    padded = column.dtype.kind in "OU" and column.astype(str).str.match(r"0\d").any()
    return "ids" if in_order or padded or np.ptp(distinct) < 2 * len(distinct) else "features"


def _blind_spot(column: pd.Series, loud: Bools, s: Ints) -> str:
    name, values = [column.name], ["" if pd.isna(v) else v for v in column[loud].unique()]
    covered = loud[s == 1].mean()
    rows = "nearly every confirmed row" if covered >= suspects.NEARLY_ALL else "most confirmed rows"
    return (
        f"{listed(name)} singles out {rows}: {covered:.0%} of tickets come from rows where "
        f"{listed(name)} is {listed(values)}. The other {np.sum(~loud):,} rows "
        f"({np.mean(~loud):.0%}) look no healthier in their other columns. The column may be "
        "filled in after the ticket, or mark the places that file tickets. Either way the queue "
        "cannot see those rows' failures, and the count leaves them out. To rank them too, pass "
        f"ignore={name!r}. If they really do not fail, pass trust={name!r}."
    )
