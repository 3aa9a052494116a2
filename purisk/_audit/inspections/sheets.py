"""Reading filled sheets back: which round and which unit each line is, and what was found."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from purisk._audit.inspections.marks import Marks, mark_names
from purisk._audit.inspections.stamp import RoundStamp, Stamp, read_stamp
from purisk._audit.inspections.units import Units
from purisk._data.cells import tidy
from purisk._data.checks import listed
from purisk._data.labels import id_keys, read_outcomes
from purisk._data.tables import as_frame, blank_rows, check_read_properly, to_pandas
from purisk._data.types import Floats, Ints

GONE = -1  # the unit of a line whose record has left the table
_FEWEST_FINDS = 3  # fewer finds with no negative may just be a crew's first visits


@dataclass(frozen=True)
class Sheets:
    """The lines of all sheets. One that was added by hand has no stamp, and is unplanned."""

    lines: pd.DataFrame
    stamps: list[Stamp | None]
    outcomes: Floats
    rounds: list[RoundStamp]

    @property
    def kind(self) -> str | None:
        return self.rounds[0].kind if self.rounds else None


def read_sheets(inspections: Any, pos_label: Any) -> tuple[Hashable, Sheets]:
    """The name of a column of outcomes, if one was given, and the sheets."""
    given = inspections if isinstance(inspections, list | tuple) else [inspections]
    names = [item for item in given if isinstance(item, str | int)]
    if len(names) > 1:
        raise ValueError(
            f"inspections takes one column's name at most, got {listed(names)}. Read a sheet's "
            "file with pandas."
        )
    tables = [item for item in given if not isinstance(item, str | int | None)]
    sheets, column = [_read_sheet(table, pos_label) for table in tables], next(iter(names), None)
    if not sheets:
        return column, Sheets(pd.DataFrame(), [], np.empty(0), [])
    lines = pd.concat(sheets, ignore_index=True)
    texts = id_keys(lines["stamp"]) if "stamp" in lines else [""] * len(lines)
    stamps = [read_stamp(text) if text else None for text in texts]
    rounds = sorted({stamp.round for stamp in stamps if stamp}, key=lambda r: r.number)
    _check_rounds([planned.number for planned in rounds])
    _check_negatives(stamps, lines["outcome"].to_numpy(dtype=float))
    return column, Sheets(lines, stamps, lines["outcome"].to_numpy(dtype=float), rounds)


def _read_sheet(sheet: Any, pos_label: Any) -> pd.DataFrame:
    sheet = to_pandas(sheet)
    if not isinstance(sheet, pd.DataFrame):
        raise TypeError(
            "inspections must be a filled sheet, a list of them, or the name of a column; got "
            f"a {type(sheet).__name__}. Read a sheet's file with pandas."
        )
    if sheet.index.name is not None:
        sheet = sheet.reset_index(drop=sheet.index.name in sheet)
    for ours in "outcome", "stamp":
        # A spreadsheet's user may have retyped the header, in only some of the joined sheets.
        if spelled := sorted(
            (name for name in sheet if tidy(name) == ours), key=lambda n: n != ours
        ):
            columns = (sheet[name].astype(object) for name in spelled)
            merged = reduce(lambda first, second: first.where(first.notna(), second), columns)
            sheet = sheet.drop(columns=spelled).assign(**{ours: merged})
    if "outcome" not in sheet:
        check_read_properly(as_frame(sheet))
        raise ValueError(
            f"A sheet has no column 'outcome', only {listed(sheet.columns)}. If those are not its "
            "header, check pandas.read_csv's sep and skiprows. To pass a column of outcomes, give "
            "its name."
        )
    sheet = sheet[~blank_rows(sheet)]
    outcomes = read_outcomes("A sheet's outcome", sheet["outcome"], pos_label)
    return sheet.astype(object).assign(outcome=outcomes)


def _check_rounds(numbers: list[int]) -> None:
    for place, number in enumerate(numbers, 1):
        if number > place:
            raise ValueError(
                f"The sheet of round {place} is missing, though round {number} is here. Pass every "
                "sheet, even one that was never filled in."
            )
        if number < place:
            raise ValueError(
                f"Two different sheets are both round {number}: the second was planned without "
                "the first. Drop the column 'stamp' from one, and its results count as unplanned."
            )


def _check_negatives(stamps: list[Stamp | None], outcomes: Floats) -> None:
    """A crew that marks only its finds leaves blanks that do not mean "not inspected"."""
    planned = [
        (stamp.round.number, stamp.name, stamp.probability, outcome)
        for stamp, outcome in zip(stamps, outcomes, strict=True)
        if stamp
    ]
    lines = pd.DataFrame(planned, columns=["round", "name", "probability", "outcome"])
    for number, sheet in lines.groupby(["round", "name"]).max().groupby("round"):
        done, blank = sheet.dropna(), sheet[sheet["outcome"].isna()]
        passed_over = blank["probability"].max() > done["probability"].min()
        if len(done) >= _FEWEST_FINDS and done["outcome"].all() and passed_over:
            raise ValueError(
                f"The sheet of round {number} has finds and blanks, but no negative. Write 0 or no "
                "where nothing was found, and delete the lines that were not inspected."
            )


def find_units(sheets: Sheets, units: Units) -> Ints:
    """Each line's unit, or GONE. A line that could be either of two units is refused."""
    marks, found = units.marks, np.full(len(sheets.lines), GONE)
    stamped = np.flatnonzero([stamp is not None for stamp in sheets.stamps])
    stamps = [stamp for stamp in sheets.stamps if stamp]
    name, content = np.array([(s.name, s.content) for s in stamps], dtype=int).reshape(-1, 2).T
    found[stamped] = _by_stamp(name, content, marks)

    shown = list(units.ids) if marks.has_ids else ["row"]
    written = sheets.lines.reindex(columns=shown)
    typed = mark_names(written)
    by_hand = np.setdiff1d(np.arange(len(found)), stamped)
    found[by_hand] = _only_match(typed[by_hand], marks.name)

    # An id that was typed over no longer says what its stamp says.
    doubtful = found == GONE
    retyped = written.notna().all(axis=1).to_numpy()[stamped] & (typed[stamped] != name)
    if marks.has_ids:
        doubtful[stamped] &= np.isin(name, marks.name)  # or else the record has left the table
        doubtful[stamped] |= retyped
    else:
        doubtful[stamped] |= retyped & np.isin(typed[stamped], marks.name)
    if doubtful.any() or (found == GONE).all():
        _refuse(written[doubtful] if doubtful.any() else written, marks.has_ids)
    return found


def _by_stamp(name: Ints, content: Ints, marks: Marks) -> Ints:
    by_both = _only_match(2 * name + content, 2 * marks.name + marks.content)
    by_name, by_content = _only_match(name, marks.name), _only_match(content, marks.content)
    # If most lines' readings are still there but under other ids, the table was sorted and numbered
    # afresh. Otherwise ids can be trusted, and find a record whose readings are newer.
    moved = (by_both == GONE) & (by_content != GONE)
    renumbered = moved.sum() > np.isin(content, marks.content, invert=True).sum()
    return np.where(
        by_both != GONE, by_both, by_name if marks.has_ids and not renumbered else by_content
    )


def _only_match(wanted: Ints, marks: Ints) -> Ints:
    """The position of each wanted mark, or GONE unless it occurs exactly once."""
    candidates = np.flatnonzero(pd.Index(marks).isin(wanted))
    candidates = candidates[~pd.Index(marks[candidates]).duplicated(keep=False)]
    return np.append(candidates, GONE)[pd.Index(marks[candidates]).get_indexer(wanted)]


def _refuse(written: pd.DataFrame, has_ids: bool) -> None:
    if has_ids:
        remedy = (
            "Write each id as the table and the plan have it. If a file changed them, read it "
            "with dtype=str. For a record that was inspected in place of another, add a line."
        )
    else:
        remedy = (
            "With no asset or id column, a row is known by its features, which must be those that "
            "the plan was made from. Audit that table, or if the row labels are still right, drop "
            "the sheets' column 'stamp', and their results count as unplanned."
        )
    raise ValueError(
        f"{len(written):,} line(s) of the sheets match no single record of the table, by "
        f"{listed(written.columns)}: {listed(written.iloc[:, 0])}. {remedy}"
    )
