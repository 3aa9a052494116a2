"""Reading the user's frame for an audit."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from purisk._audit.reading.screening import Screened, screen_columns
from purisk._data.assets import has_ticket
from purisk._data.checks import listed
from purisk._data.labels import as_typed, check_outcomes_agree, read_labels, read_outcomes
from purisk._data.problem import Problem, read_problem
from purisk._data.tables import as_frame, blank_rows, check_column, check_read_properly, to_pandas
from purisk._data.types import Floats, Ints, Sampling, Table

MAX_ROWS = 5_000_000
MAX_CELLS = 200_000_000


@dataclass(frozen=True)
class Intake:
    frame: pd.DataFrame  # without its wholly empty rows
    problem: Problem
    columns: Screened
    asset_ids: pd.Index | None
    zeros_beside_blanks: bool  # in the label column, where the zeros may mean "inspected"
    alerts: list[str]
    mature: Floats | None = None
    adjudicated: Floats | None = None
    inspections: Floats | None = None


def read_frame(
    frame: Table,
    roles: dict[str, Hashable],
    features: Iterable[Hashable] | None,
    ignore: Iterable[Hashable],
    pos_label: Any,
    sampling: Sampling,
    trust: Iterable[Hashable] = (),
) -> Intake:
    """`roles` maps label, and any of asset, mature, adjudicated and inspections, to columns."""
    frame = _checked(to_pandas(frame))
    choices = _read_choices(frame, roles, features=features, trust=trust, ignore=ignore)
    positions = np.flatnonzero(~blank_rows(frame))
    frame = frame.iloc[positions] if len(positions) < len(frame) else frame
    _check_no_total(frame)

    labels, groups = frame[roles["label"]], frame[roles["asset"]] if "asset" in roles else None
    try:
        s = read_labels(labels, pos_label)
    except ValueError as error:
        raise ValueError(f"Column {labels.name!r}: {error}") from None
    name = f"Column {roles.get('asset')!r}"
    problem = read_problem(frame, s, groups=groups, sampling=sampling, groups_name=name)
    outcomes, known = _read_outcomes(frame, roles, s, pos_label)

    # Adjudicated assets judge the model, so they have no say in its columns.
    judged = ~np.isnan(outcomes.get("adjudicated", np.full(len(s), np.nan)))
    free = np.flatnonzero(~has_ticket(judged, problem.assets)[problem.assets])
    screened = problem.take(free) if judged.any() and s[free].any() else problem
    columns, alerts = screen_columns(screened, choices, has_assets=groups is not None)

    frame = frame.copy(deep=False)
    for column in [*columns.ids, *([] if groups is None else [groups.name])]:
        frame[column] = as_typed(frame[column])
    first_rows = ~pd.Index(problem.assets).duplicated()
    ids = None if groups is None else pd.Index(frame[groups.name][first_rows])
    blank = blank_rows(labels.to_frame())
    zeros = bool(blank.any() and (~blank & (s == 0)).any())
    problem = replace(problem, X=frame[columns.features], positions=positions, outcomes=known)
    return Intake(frame, problem, columns, ids, zeros, alerts, **outcomes)


def _checked(frame: Any) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise TypeError(
            f"frame must be a DataFrame, got {type(frame).__name__}. Read the file with pandas."
        )
    if len(frame) > MAX_ROWS or frame.size > MAX_CELLS:
        raise ValueError(
            f"The table has {len(frame):,} rows and {frame.size:,} cells; the limits are "
            f"{MAX_ROWS:,} and {MAX_CELLS:,}. Audit a sample of whole assets, or fewer columns."
        )
    check_read_properly(as_frame(frame))
    return frame


def _read_choices(
    frame: pd.DataFrame, roles: dict[str, Hashable], **lists: Any
) -> dict[Hashable, str]:
    """For each column with no role, the last of the `lists` that names it."""
    named = list(roles.items())
    for argument, names in lists.items():
        if names is not None:
            named += [(argument, n) for n in ([names] if isinstance(names, str | int) else names)]
    for argument, name in named:
        check_column(frame, argument, name)
    for role, name in roles.items():
        if others := [other for other, n in named if n == name and other not in (role, "ignore")]:
            raise ValueError(f"Column {name!r} cannot be both {role} and {others[0]}. Choose one.")
    order = [*(name for argument, name in named if argument == "features"), *frame.columns]
    choices = dict.fromkeys(order, "default" if lists["features"] is None else "unlisted")
    choices |= {name: argument for argument, name in named}
    return {name: choice for name, choice in choices.items() if name not in roles.values()}


def _read_outcomes(
    frame: pd.DataFrame, roles: dict[str, Hashable], s: Ints, pos_label: Any
) -> tuple[dict[str, Floats], Floats]:
    """Each role's outcomes, and all of them merged."""
    outcomes: dict[str, Floats] = {}
    known = np.full(len(s), np.nan)
    for role in (role for role in roles if role not in ("label", "asset")):
        name = f"Column {roles[role]!r}"
        outcomes[role] = values = read_outcomes(name, frame[roles[role]], pos_label)
        check_outcomes_agree(name, values, s, frame.index)
        if (clash := known + values == 1).any():
            raise ValueError(
                f"Columns {listed(roles[other] for other in outcomes)} disagree in "
                f"{clash.sum():,} row(s): {listed(frame.index[clash])}. Correct one of them."
            )
        known = np.fmax(known, values)
    return outcomes, known


def _check_no_total(frame: pd.DataFrame) -> None:
    numbers = frame.select_dtypes("number", exclude="timedelta")
    if len(frame) < 10 or numbers.empty:  # so few rows can add up by chance
        return
    last = numbers.iloc[-1].astype(float)
    large = numbers.iloc[:-1].loc[:, last.abs() > 3 * numbers.iloc[:-1].tail(1000).abs().max()]
    # A no-data code in the last row and one other would add up too.
    is_sum = np.isclose(large.sum(), last[large.columns], rtol=1e-4)
    if (is_sum & (large.abs().max() < 0.99 * last[large.columns].abs())).any():
        raise ValueError(
            f"The last row ({listed(frame.index[-1:])}) holds the totals of the rows above it. "
            "Drop it, with frame.iloc[:-1] or pandas.read_csv's skipfooter."
        )
