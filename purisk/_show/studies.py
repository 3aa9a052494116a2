"""The plots behind each result's ``plot()``, drawn from plain tables and numbers."""

from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from purisk._show import style
from purisk._show.style import Chart, chart, colour, draw_lines, label_rows

_METRIC_TITLES = {
    "auc": "AUC",
    "average_precision": "average precision",
    "brier": "Brier (low is good)",
    "recall": "recall",
    "precision": "precision",
    "review_volume": "rows flagged",
}


def _spoken(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    return table[columns].rename(columns=lambda name: name.replace("_", " "))


def plot_sweep(table: pd.DataFrame, middle_prior: float) -> Chart:
    with chart(1, 2, height=3.6, abreast=2) as (figure, axes):
        draw_lines(axes[0], _spoken(table, ["review_volume", "hidden_positives"]))
        draw_lines(axes[1], _spoken(table, ["rank_correlation", "top_overlap"]), 2)
        axes[0].set(title="How many", xlabel="assumed prior", ylabel="unlabeled rows", ylim=0)
        axes[1].set(title="Which ones", xlabel="assumed prior", ylim=(0, 1.05))
        for ax in axes:
            ax.locator_params(axis="x", nbins=4)
        axes[1].set_ylabel(f"agreement with prior {middle_prior:.3g}")
    return figure


def plot_baselines(intervals: pd.DataFrame) -> Chart:
    with chart(2, 3, height=3.9, sharey=True) as (figure, axes):
        for ax, (metric, title) in zip(axes, _METRIC_TITLES.items(), strict=True):
            rows = intervals.xs(metric, level="metric")
            for y, (model, estimate, low, high) in enumerate(rows.itertuples()):
                ax.plot([low, high], [y, y], color=colour(model))
                ax.plot(estimate, y, style.MARKERS[y], color=colour(model), ms=7, label=model)
            label_rows(ax, [""] * len(rows))
            ax.set_xlabel(title)
            ax.locator_params(axis="x", nbins=3)
    return figure


def plot_counts(counts: dict[str, float]) -> Chart:
    with chart() as (figure, (ax,)):
        ax.barh(range(len(counts)), list(counts.values()), color=colour("confirmed"))
        label_rows(ax, counts)
        ax.set_xlabel("count")
    return figure


def plot_noise(table: pd.DataFrame, batch_size: int, target: float) -> Chart:
    table = table.set_axis(["rows drawn independently", "each asset's rows together"], axis=1)
    with chart() as (figure, (ax,)):
        draw_lines(ax, table)
        ax.axhline(target, color=style.INK, lw=1, ls=":", label="target")
        ax.set(xlabel=f"positives in a batch of {batch_size:,}", xscale="log")
        ax.set(ylabel="noise of the negative part", ylim=(0, 1.1 * table.iloc[0].max() or 1))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter("")
    return figure


def plot_prior_estimate(weights: pd.Series, value: float, low: float, high: float) -> Chart:
    priors = weights.index.to_numpy()
    density = weights / priors  # the grid's steps grow with the prior
    density /= density.max()
    with chart(height=2.8) as (figure, (ax,)):
        ax.axvspan(low, high, color=style.GREY, alpha=0.2, lw=0, label="range")
        ax.fill_between(priors, density, color=style.BLUE, alpha=0.7, lw=0, label="evidence")
        ax.axvline(value, color=style.INK, ls="--", lw=1.5, label="value")
        ax.set(xlabel="prior", ylabel="relative weight", ylim=(0, 1.05))
        ax.set_xlim(0, min(1.3 * high, 1))
    return figure


def plot_selection(table: pd.DataFrame, level: float) -> Chart:
    table = table.head(8)
    # Wrapped and never cut, since long names often differ only at the end.
    names = [fill(name, 32 if name.isascii() else 20) for name in table.index]
    row_height = 0.1 + 0.2 * max(name.count("\n") + 1 for name in names)
    with chart(height=1.3 + row_height * len(table)) as (figure, (ax,)):
        clear = (table["p_value"] <= level).to_numpy()
        for rows, label, shade in (
            (clear, "clear link", style.VERMILLION),
            (~clear, "within chance", style.GREY),
        ):
            if rows.any():
                ax.barh(np.flatnonzero(rows), table["z"][rows], color=shade, label=label)
        label_rows(ax, names)
        ax.axvline(0, color=style.INK, lw=1)
        ax.set_xlabel("link with tickets among positives (z)")
    return figure


def plot_finds(finds: pd.DataFrame, hidden: float, size: int, unit: str) -> Chart:
    """Expected ``finds`` by budget, in a worklist of `size` that holds `hidden` positives."""
    at_random = hidden * finds.index / max(size, 1)
    with chart() as (figure, (ax,)):
        ax.plot(finds["finds"], color=style.BLUE, label="queue order")
        ax.plot(finds.index, at_random, "--", color=style.GREY, label="random order")
        ax.set(xlabel=f"{unit}s inspected", ylabel="expected finds", xlim=0, ylim=0)
    return figure


def plot_rounds(rounds: pd.DataFrame, unit: str) -> Chart:
    """By round: the ``forecast`` beside what was ``found``, and ``hidden`` from low to high."""
    at = np.arange(len(rounds))
    with chart(1, 2, height=3.6, abreast=4) as (figure, (finds, left)):
        finds.bar(at - 0.2, rounds["forecast"], 0.4, color=style.GREY, label="forecast")
        finds.bar(at + 0.2, rounds["found"], 0.4, color=style.GREEN, label="found")
        finds.set(title="Each round's finds", ylabel=f"positive {unit}s")
        ends = rounds["low"], rounds["high"]
        left.vlines(at, *ends, color=style.BLUE, alpha=0.3, lw=8, label="95% range")
        left.plot(at, rounds["hidden"], "o-", color=style.BLUE, label="estimate")
        left.set(title="Still hidden after it", ylabel=f"positive {unit}s", ylim=0)
        every = slice(None, None, 1 + len(rounds) // 10)
        for ax in finds, left:
            ax.set_xticks(at[every], rounds.index[every])
            ax.set(xlabel="round", xlim=(-0.6, len(rounds) - 0.4))
            ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
            ax.grid(axis="x", visible=False)
    return figure
