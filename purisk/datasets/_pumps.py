"""A simulated fleet of pumps, in which the truth behind every ticket is known."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import rankdata

from purisk._data.checks import check_choice, check_count, check_share
from purisk._data.types import Floats

# Per sensor: a healthy pump's reading, the spread between pumps, and the decimals logged.
_SENSORS = {
    "vibration_mm_s": (3.2, 0.6, 2),
    "bearing_temp_c": (58.0, 5.0, 1),
    "pressure_bar": (6.0, 0.45, 2),
    "flow_m3_h": (120.0, 11.0, 1),
    "current_a": (32.0, 2.4, 1),
}
# How far a fault of average severity moves each sensor, in spreads between pumps.
_FAULTS = {"bearing": [2.8, 2.2, 0.0, 0.0, 0.8], "leak": [0.4, 0.0, -2.4, -2.4, -0.6]}
# Each sensor's correlation with how hard the pump is run.
_DUTY = np.array([0.3, 0.5, 0.2, 0.5, 0.7])
_SITES = {"coast": 1.0, "hills": -2.0, "plain": 2.0}  # degrees added to the bearing temperature
_READING_NOISE = 0.15  # in spreads between pumps, so a pump's readings are near-duplicates
_AGE_SLOPE = 0.08  # log-odds of failure per year: the oldest have five times the newest's odds
_TICKET_SLOPE = 1.5  # log-odds of a selective ticket per spread of vibration


@dataclass(frozen=True, eq=False)
class Fleet:
    """What :func:`make_pumps` returns. All but the holdout and the frame share one index.

    Attributes
    ----------
    X : DataFrame
        Five sensors, the pump's age and its site, with one row per reading.
    s, groups : Series
        1 if the pump has a ticket, and the pump's id.
    mature : Series
        The outcome where follow-up is over, else NaN.
    y, propensity : Series
        What no analyst has: 1 if the pump has failed, and its chance of a ticket if so.
    holdout : (DataFrame, Series)
        The readings and true outcomes of other pumps, which were all adjudicated.
    holdout_groups : Series
        Those pumps' ids.
    frame : DataFrame
        All pumps as one table for :func:`purisk.audit`, with the columns ``pump``, ``ticket``,
        ``mature`` and ``adjudicated`` beside the features.
    """

    X: pd.DataFrame = field(repr=False)
    s: pd.Series = field(repr=False)
    groups: pd.Series = field(repr=False)
    mature: pd.Series = field(repr=False)
    y: pd.Series = field(repr=False)
    propensity: pd.Series = field(repr=False)
    holdout: tuple[pd.DataFrame, pd.Series] = field(repr=False)
    holdout_groups: pd.Series = field(repr=False)
    frame: pd.DataFrame = field(repr=False)
    prior: float


def make_pumps(
    n_pumps: int = 1000,
    *,
    readings: int = 4,
    prior: float = 0.15,
    label_frequency: float = 0.4,
    tickets: Literal["random", "selective"] = "random",
    signal: float = 1.0,
    mature_share: float = 0.15,
    holdout_pumps: int = 400,
    random_state: int | None = 0,
) -> Fleet:
    """Simulate a fleet in which only some failed pumps got a ticket.

    A failed pump has a worn bearing, which shakes and runs hot, or a leak, which loses pressure
    and flow. Faults vary in severity, and older pumps fail more often. Failure and ticket belong
    to the pump, and its readings differ only by measurement noise.

    Parameters
    ----------
    n_pumps, readings : int
        The pumps to learn from, and the rows for each.
    prior : float
        The share of pumps that have failed.
    label_frequency : float
        The share of failed pumps that have a ticket.
    tickets : {"random", "selective"}
        Any failure is as likely to get a ticket, or pumps that shake are more likely to.
    signal : float
        A factor on what a fault does to the sensors and on the effect of age. 0 is pure noise.
    mature_share : float
        The share of pumps, drawn at random, whose outcome is known.
    holdout_pumps : int
        The further pumps in the adjudicated holdout.
    random_state : int, optional
        The seed.

    Returns
    -------
    Fleet

    Examples
    --------
    >>> fleet = make_pumps()
    >>> fleet.X.shape, int(fleet.y.sum()), int(fleet.s.sum())
    ((4000, 7), 600, 240)
    """
    check_choice("tickets", tickets, ("random", "selective"))
    check_share("prior", prior)
    check_share("label_frequency", label_frequency)
    check_share("mature_share", mature_share)
    check_count("readings", readings)
    rng = np.random.default_rng(random_state)
    sizes = check_count("n_pumps", n_pumps), check_count("holdout_pumps", holdout_pumps, least=0)
    pumps = pd.concat(
        [_pumps(n, prior, label_frequency, tickets, signal, rng) for n in sizes if n],
        ignore_index=True,
    )
    in_holdout = pumps.index >= n_pumps
    is_mature = ~in_holdout & (rng.random(len(pumps)) < mature_share)
    numbers = rng.permutation(len(pumps)) + 1
    pumps = pumps.assign(
        pump=[f"P-{number:04d}" for number in numbers],
        mature=pumps["failed"].where(is_mature),
        adjudicated=pumps["failed"].where(in_holdout),
    )

    rows = pumps.loc[pumps.index.repeat(readings)].reset_index(drop=True)
    for name, (healthy, spread, decimals) in _SENSORS.items():
        level = rows[name] + _READING_NOISE * rng.standard_normal(len(rows))
        rows[name] = (healthy + spread * level).clip(lower=0).round(decimals)
    rows["bearing_temp_c"] = (rows["bearing_temp_c"] + rows["site"].map(_SITES)).round(1)

    features = [*_SENSORS, "age_years", "site"]
    fleet, holdout = rows.iloc[: n_pumps * readings], rows.iloc[n_pumps * readings :]
    return Fleet(
        X=fleet[features].copy(),
        s=fleet["ticket"].copy(),
        groups=fleet["pump"].copy(),
        mature=fleet["mature"].copy(),
        y=fleet["failed"].copy(),
        propensity=fleet["propensity"].copy(),
        holdout=(holdout[features].copy(), holdout["failed"].copy()),
        holdout_groups=holdout["pump"].copy(),
        frame=rows[["pump", *features, "ticket", "mature", "adjudicated"]].copy(),
        prior=prior,
    )


def _pumps(
    n: int, prior: float, frequency: float, tickets: str, signal: float, rng: np.random.Generator
) -> pd.DataFrame:
    """One row per pump, with sensor levels in spreads from a healthy pump."""
    age = rng.uniform(0.5, 20, n).round(1)
    failed = _top_share(signal * _AGE_SLOPE * age + rng.logistic(size=n), prior)
    duty, own = rng.standard_normal((n, 1)), rng.standard_normal((n, len(_SENSORS)))
    levels = _DUTY * duty + np.sqrt(1 - _DUTY**2) * own
    severity = signal * failed * rng.gamma(8, 1 / 8, n)  # 1 on average, give or take a third
    levels += severity[:, None] * rng.choice(list(_FAULTS.values()), n)

    # A ticket goes to the failures that are noticed most, and shaking gets noticed.
    loudness = (_TICKET_SLOPE if tickets == "selective" else 0) * levels[:, 0]
    noticed = loudness + rng.logistic(size=n)
    ticket = np.zeros(n, dtype=bool)
    ticket[failed] = _top_share(noticed[failed], frequency)
    propensity = np.full(n, frequency)
    if tickets == "selective" and ticket.any():
        propensity = expit(loudness - noticed[ticket].min())
    return pd.DataFrame(levels, columns=list(_SENSORS)).assign(
        age_years=age,
        site=rng.choice(list(_SITES), n),
        failed=failed.astype(int),
        ticket=ticket.astype(int),
        propensity=propensity,
    )


def _top_share(values: Floats, share: float) -> np.ndarray:
    return rankdata(-values, method="ordinal") <= round(share * len(values))
