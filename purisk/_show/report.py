"""The audit's report as one page. Its charts are rows of HTML, so the browser draws all text."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from purisk._show.pages import render

_MOST_BARS = 10
_LEAST_IMPORTANCE = 0.005  # rounds to 0.00


class Mark(NamedTuple):
    """One row of a chart: a span along its scale, and perhaps a dot."""

    label: str
    text: str
    start: float
    end: float
    dot: float | None = None
    faint: bool = False


def draw(**data: Any) -> str:
    """The page, from the names that `assets/report.html` and the charts here ask for."""
    charts = {
        "finds": (Mark(f"top {n:,}", f"{x:,.0f}", 0, x) for n, x in data["finds"].items()),
        "rounds": _rounds(data["rounds"]),
        "ranges": _ranges(data["rounds"]),
        "importance": _importance(data["importance"]),
        "auc": _accuracy(data["accuracy"], "auc"),
        "brier": _accuracy(data["accuracy"], "brier"),
        "links": _links(data["links"]),
        "ticket_rate": _ticket_rate(data["ticket_rate"]),
    }
    data["charts"] = {name: _to_scale(marks) for name, marks in charts.items()}
    data["top"] = _records(data["top"])
    data["in_ticketed_assets"] = _records(data["in_ticketed_assets"])
    data["known"] = _names(data["known"])
    return render("report.html", **data)


def _to_scale(rows: Iterable[Mark]) -> list[Mark]:
    """Positions in whole percent of a scale that includes 0: finer ones would vary by processor."""
    marks = list(rows)
    ends = [0, *(x for mark in marks for x in (mark.start, mark.end))]
    least, width = min(ends), max(ends) - min(ends) or 1

    def at(x: float) -> int:
        return round(100 * (x - least) / width)

    return [
        m._replace(start=at(m.start), end=at(m.end), dot=None if m.dot is None else at(m.dot))
        for m in marks
    ]


def _rounds(rounds: pd.DataFrame) -> Iterable[Mark]:
    for row in rounds.itertuples():
        label = f"round {row.Index}: {row.inspected:,.0f} inspected"
        if not np.isnan(row.forecast):
            yield Mark(label, f"{row.forecast:,.0f} forecast", 0, row.forecast, faint=True)
            label = ""
        yield Mark(label, f"{row.found:,.0f} found", 0, row.found)


def _ranges(rounds: pd.DataFrame) -> Iterable[Mark]:
    for name, (value, low, high) in rounds[["hidden", "low", "high"]].dropna().iterrows():
        yield Mark(f"after round {name}", f"{low:,.0f} to {high:,.0f}", low, high, value)


def _importance(importance: pd.Series) -> Iterable[Mark]:
    for name, fall in importance[importance >= _LEAST_IMPORTANCE].head(_MOST_BARS).items():
        yield Mark(str(name), f"{fall:.2f}", 0, fall)


def _accuracy(intervals: pd.DataFrame | None, metric: str) -> Iterable[Mark]:
    if intervals is not None:
        for model, value, low, high in intervals.xs(metric, level="metric").itertuples():
            yield Mark(model, f"{value:.2f} ({low:.2f} to {high:.2f})", low, high, value)


def _links(links: pd.DataFrame | None) -> Iterable[Mark]:
    if links is not None:
        for name, z, clear in links.head(_MOST_BARS).itertuples():
            text = f"{z:+z.1f}, {'clear' if clear else 'could be chance'}"
            yield Mark(str(name), text, min(z, 0), max(z, 0), faint=not clear)


def _ticket_rate(rates: pd.Series | None) -> Iterable[Mark]:
    if rates is not None:
        for start, rate in rates.items():
            yield Mark(f"from {start:%Y-%m-%d}", f"{rate:.1%}", 0, rate)


def _names(table: pd.DataFrame) -> list[list[str]]:
    return [
        ["" if pd.isna(cell) else str(cell) for cell in row] for row in table.astype(object).values
    ]


def _records(table: pd.DataFrame) -> dict[str, Any]:
    """`table` has the columns that name a record, then its probability and its reasons."""
    if table.empty:
        return {}
    names = table.iloc[:, :-2]
    lines = zip(_names(names), table.iloc[:, -2], table.iloc[:, -1], strict=True)
    return {"headers": list(names.columns), "lines": list(lines)}
