"""The book's figures, in the same style as each study's ``plot()``. Each returns the figure."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve

from purisk._data.types import Column
from purisk._show import style
from purisk._show.style import chart, colour, draw_lines, label_rows

__all__ = ["bars", "calibration", "curves", "draws", "history", "seen_and_hidden"]


def seen_and_hidden(points: pd.DataFrame, s: Column, y: Column) -> Figure:
    """Scatter two columns twice: as the labels show them, and as they really are."""
    s, y = np.asarray(s) == 1, np.asarray(y) == 1
    panels = {
        "What you see": {"unlabeled": ~s, "confirmed": s},
        "What is there": {"unlabeled": ~y, "hidden positive": y & ~s, "confirmed": s},
    }
    marks = {"unlabeled": (".", 18), "hidden positive": ("D", 16), "confirmed": ("^", 26)}
    with chart(1, 2, height=3.7, sharex=True, sharey=True) as (figure, axes):
        for ax, (title, kinds) in zip(axes, panels.items(), strict=True):
            for kind, rows in kinds.items():
                marker, size = marks[kind]
                across, up = points[rows].T.values
                ax.scatter(across, up, size, colour(kind), marker=marker, lw=0, label=kind)
            ax.set(title=title, xlabel=points.columns[0])
        axes[0].set_ylabel(points.columns[1])
    return figure


def curves(table: pd.DataFrame, ylabel: str, *, truth: float | None = None) -> Figure:
    """Draw each column against the index. `truth` marks a value of the index."""
    with chart(abreast=4) as (figure, (ax,)):
        draw_lines(ax, table)
        if truth is not None:
            ax.axvline(truth, color=colour("truth"), ls=":", lw=1.5, label="truth")
        ax.set(xlabel=table.index.name, ylabel=ylabel)
    return figure


def bars(values: pd.Series, xlabel: str) -> Figure:
    """Draw one bar for each value, with the first at the top."""
    with chart(height=1 + 0.25 * len(values)) as (figure, (ax,)):
        ax.barh(range(len(values)), values, color=style.BLUE)
        ax.axvline(0, color=style.INK, lw=1)
        label_rows(ax, values.index)
        ax.set_xlabel(xlabel)
    return figure


def draws(table: pd.DataFrame, xlabel: str, *, truth: float | None = None) -> Figure:
    """Show repeated draws as one strip of dots per column, with a bar at the mean."""
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(table))
    size, alpha = (8, 0.3) if len(table) > 100 else (30, 0.7)
    with chart(height=1.3 + 0.5 * table.shape[1]) as (figure, (ax,)):
        for row, (name, values) in enumerate(table.items()):
            ax.scatter(values, row + jitter, size, colour(name), alpha=alpha, lw=0)
            ax.plot([values.mean()] * 2, [row - 0.35, row + 0.35], color=style.INK, label="mean")
        if truth is not None:
            ax.axvline(truth, color=colour("truth"), ls=":", lw=1.5, label="truth")
        label_rows(ax, table.columns)
        ax.set_xlabel(xlabel)
    return figure


def history(unbiased: pd.DataFrame, nonnegative: pd.DataFrame) -> Figure:
    """Draw two networks' ``history_``: the risk that each trained on, and its test error."""
    runs = {"unbiased": unbiased, "nonnegative": nonnegative}
    with chart(1, 2) as (figure, (risk, error)):
        draw_lines(risk, pd.DataFrame({name: run[name] for name, run in runs.items()}))
        draw_lines(error, pd.DataFrame({name: run["test_error"] for name, run in runs.items()}))
        risk.axhline(0, color=style.INK, lw=1)
        risk.set(xlabel="epoch", ylabel="training risk")
        error.set(xlabel="epoch", ylabel="test error", ylim=0)
    return figure


def calibration(y: Column, probabilities: pd.DataFrame | Mapping[str, Column]) -> Figure:
    """Draw how often rows are positive against each model's probability, in five bins."""
    with chart(height=3.6) as (figure, (ax,)):
        for i, (name, values) in enumerate(probabilities.items()):
            observed, predicted = calibration_curve(y, values, n_bins=5)
            draw_lines(ax, pd.DataFrame({name: observed}, predicted), i)
        ax.plot([0, 1], [0, 1], ":", color=colour("truth"), lw=1.5, label="perfect")
        ax.set(xlabel="predicted probability", ylabel="share that is positive")
    return figure
