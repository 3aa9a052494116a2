"""Whether a column follows the failures, as a sensor does, or only the tickets.

A column is suspect if some of its values are loud, with many tickets, and the rest are quiet. The
other columns are then asked as witnesses: their `scores` say how confirmed each row looks. Among
the rows with no ticket, they compare the loud with the quiet.

- An alarm's loud rows hold more positives, since random tickets come with hidden ones.
- A giveaway's hold as many: a stray repair cost says nothing about failure.
- A blind spot's hold fewer: at the one site that reports, tickets have taken some out.

`values` are a column's numbers, or codes for its texts, with NaN for blanks. Rows with equal
`levels` count as having one value.
"""

from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import Ridge

from purisk._data.cells import FEW_VALUES, MAX_CATEGORIES, Kind
from purisk._data.encoding import Encoder, row_blocks
from purisk._data.types import Bools, Floats, Ints

Testimony = Literal["more", "as many", "fewer", "unsure"]

_SOME, _MOST, NEARLY_ALL = 0.1, 0.5, 0.9  # shares of the tickets or rows
_SAMPLE = 3000  # rows of each kind: plenty to find common values, and to fit a line
_RIDGE = 100.0  # in rows; keeps 300 noise columns from drowning five good ones
_LIFT = 4  # tickets crowd into rows that are this much more common among them than elsewhere
_CHANCE = 1e-5  # of a pattern in one innocent column; a table may have thousands
_CLEAR = 3  # standard errors
_STRONG = 1.5  # standard deviations between confirmed rows and the rest: an AUC of about 0.85
_FEWEST_ROWS = 5  # of a common value; fewer show no ticket rate
_FEWEST_ASSETS = 15  # fewer can all be confirmed by chance
# The more of the loud rows are confirmed, the less proof it takes to convict a column.
_PURE = 0.95  # no proof: random tickets hardly reach this, even among positives
_HIGH_AMOUNT, _HIGH_CODE = 0.6, 0.8  # doubt convicts; a code may well be an alarm, so needs more
_LOW = 0.25  # below this, a code is a place that reports, and no record of repairs
_SHARED = 0.25  # with a ticket on fewer of its rows, knowing an asset gives little away
_BLANK, _APART, _RARE = range(3)  # levels; the common values come after


def levels_of(values: Floats, s: Ints, kind: Kind | None) -> Ints:
    """A level for each common value, and one each for blanks, numbers set apart, and the rest."""
    unlabeled, confirmed = values[s == 0], values[s == 1]
    share = 1 / (MAX_CATEGORIES if kind == "category" else FEW_VALUES)
    common: set[float] = set()
    for rows in unlabeled, confirmed:
        sample = rows[:: len(rows) // _SAMPLE + 1]
        distinct, counts = np.unique(sample[~np.isnan(sample)], return_counts=True)
        common.update(distinct[counts >= max(share * len(sample), _FEWEST_ROWS)])
    levels = _RARE + 1 + pd.Index(sorted(common), dtype=float).get_indexer(values)  # rare is -1
    if kind == "number":
        # A good sensor's tail runs on past the last unlabeled row. A giveaway's values stand well
        # clear of it, or leave no ticket behind.
        low, high = np.fmin.reduce(unlabeled), np.fmax.reduce(unlabeled)
        leaves_none = np.mean((confirmed < low) | (confirmed > high)) >= NEARLY_ALL
        margin = 0 if leaves_none else (high - low) / 2
        levels[(values < low - margin) | (values > high + margin)] = _APART
    levels[np.isnan(values)] = _BLANK
    return levels


def loud_rows(levels: Ints, s: Ints, assets: Ints) -> Bools | None:
    """The rows that tickets crowd into, or else all but those that get next to none."""
    if levels.min() == levels.max():
        return None
    sizes, rates = _ticket_rates(levels, s)
    # Pearson's test of equal rates, with each ticketed asset counted once.
    statistic = _count(assets[s == 1]) * (sizes @ (rates / s.mean() - 1) ** 2) / len(s)
    is_real = stats.chi2.sf(statistic, np.count_nonzero(sizes) - 1) < _CHANCE
    loud, quiet = (rates > s.mean())[levels], (rates <= _SOME * s.mean())[levels]
    if _is_crowded(loud, s) and (is_real or s[loud].mean() >= _HIGH_AMOUNT):
        return loud
    # Low readings are quiet with good reason.
    return ~quiet if is_real and quiet.mean() >= _SOME and not _is_amount(levels[s == 1]) else None


def witness_scores(others: pd.DataFrame, s: Ints, assets: Ints) -> Floats:
    """How confirmed each row looks, to a line that was fitted on the other half of the assets."""
    rng, scores = np.random.default_rng(0), np.zeros(len(s))
    if others.empty or not assets.any():
        return scores
    encoder = Encoder(n_words=200).fit(others)  # more words would only slow the fit
    half = rng.permutation(assets.max() + 1)[assets] % 2
    for side in 0, 1:
        pool, held = rng.permutation(np.flatnonzero(half != side)), np.flatnonzero(half == side)
        train = np.concatenate([pool[s[pool] == kind][:_SAMPLE] for kind in (0, 1)])
        line = Ridge(_RIDGE).fit(np.arcsinh(encoder.transform(others.iloc[train])), s[train])
        for block in row_blocks(len(held), len(line.coef_)):
            features = np.arcsinh(encoder.transform(others.iloc[held[block]]))
            scores[held[block]] = features @ line.coef_
    return scores


def hidden_positives(loud: Bools, s: Ints, assets: Ints, scores: Floats) -> Testimony:
    """How many positives the loud rows with no ticket hold, compared with the quiet ones."""
    kinds = loud & (s == 1), loud & (s == 0), ~loud & (s == 0)
    if not all(rows.any() for rows in kinds):
        return "unsure"
    confirmed, inside, outside = (scores[rows].mean() for rows in kinds)
    # Each asset counts once, as its rows may all say the same.
    noise = scores.std() / np.sqrt([_count(assets[rows]) for rows in kinds])
    span = confirmed - outside
    if span <= _CLEAR * np.hypot(noise[0], noise[2]):
        return "unsure"  # the witnesses cannot even tell the confirmed rows
    # In shares of positives: a score of `outside` stands for 0, and one of `confirmed` for 1.
    excess, error = (inside - outside) / span, np.hypot(noise[1], noise[2]) / span

    # With label frequency c, each ticket implies (1 − c)/c hidden positives. The top rows give c,
    # though too low if the witnesses are weak. Those get a cap, and need nearly all tickets.
    top = s[scores >= np.quantile(scores[s == 1], 0.75)]
    c = top.mean() + 1 / np.sqrt(len(top))  # plus two standard errors
    strong = span >= _STRONG * scores[kinds[2]].std()
    implied = min(kinds[0].sum() / kinds[1].sum() * (1 - c) / c, 1 if strong else _MOST)
    too_few = (strong or loud[s == 1].mean() >= NEARLY_ALL) and excess + 2 * error < implied / 2
    if excess > _CLEAR * error:
        return "unsure" if too_few else "more"
    if too_few:
        return "fewer" if excess < -_CLEAR * error else "as many"
    return "unsure"


def gives_away(loud: Bools, levels: Ints, s: Ints, assets: Ints, scores: Floats) -> bool:
    """Whether the loud values were filled in because of the ticket."""
    if not _is_crowded(loud, s):
        return False
    covered, purity = loud[s == 1].mean(), s[loud].mean()
    if purity >= _PURE and _count(assets[loud]) >= _FEWEST_ASSETS:
        return True
    if covered < _MOST or _count(levels[~loud]) > FEW_VALUES:  # a giveaway has a filler or two
        return False
    testimony, is_amount = hidden_positives(loud, s, assets, scores), _is_amount(levels[loud])
    if testimony == "as many":
        return bool(is_amount or purity >= _LOW)
    is_high = purity >= (_HIGH_AMOUNT if is_amount else _HIGH_CODE)
    return bool(testimony != "more" and covered >= NEARLY_ALL and is_high)


def is_blind_spot(loud: Bools, s: Ints, assets: Ints, scores: Floats) -> bool:
    """Whether the quiet rows have few tickets, and nothing shows that they are healthy."""
    testimony = hidden_positives(loud, s, assets, scores)
    # With no testimony either way, only a column with four tickets in five is worth an alert.
    if testimony == "more" or loud[s == 1].mean() < (0.8 if testimony == "unsure" else _MOST):
        return False
    # Among many loud rows, a few hidden positives do not show. So count the confirmed ones too.
    alike = scores >= np.median(scores[s == 1])
    return _is_crowded(loud, s) or bool(alike[~loud].mean() >= alike[loud].mean() / 2)


def clusters_tickets(values: Floats, s: Ints, kind: Kind) -> bool:
    """Whether many values repeat, and their ticket rates differ by more than chance."""
    sizes, rates = _ticket_rates(pd.factorize(values, sort=True, use_na_sentinel=False)[0], s)
    sizes, rates = sizes[sizes > 1], rates[sizes > 1]
    # A fleet has ten assets or more. An amount seldom repeats, or is mostly one value such as 0.
    if len(sizes) < 10 or not sizes.max() < len(s) / 2 < sizes.sum():
        return False
    if kind == "number":  # a sensor's ticket rate drifts with its value, and an id's jumps
        between = np.mean(np.diff(rates) ** 2 / (1 / sizes[1:] + 1 / sizes[:-1]))
    else:
        between = sizes @ (rates - s.mean()) ** 2 / (len(sizes) - 1)
    within = sizes @ (rates * (1 - rates)) / (sizes.sum() - len(sizes))
    # An F test. Its degrees of freedom are halved, since neighbouring differences overlap.
    return bool(between > within * stats.f.isf(_CHANCE, len(sizes) / 2, sizes.sum() - len(sizes)))


def is_asset(values: Floats, s: Ints, scores: Floats) -> bool:
    """Whether values that cluster the tickets get them whole, or not at all.

    The positives of a category each have their own chance of a ticket, so a category that looks
    positive has some. An asset that looks positive often has none: it is hidden.
    """
    levels = pd.factorize(values, use_na_sentinel=False)[0]
    sizes, rates = _ticket_rates(levels, s)
    tickets = sizes * rates
    # The chance that another row with a confirmed row's value is confirmed too. Each ticket counts
    # once, or a single large value would speak for all.
    shared = tickets @ ((tickets - 1) / (sizes - 1).clip(1)) / max(tickets[sizes > 1].sum(), 1)
    # Or, in a log, that the very next row has that value and is confirmed too.
    continued = np.mean(((levels[1:] == levels[:-1]) * s[1:])[s[:-1] == 1])
    if max(shared, continued) >= _PURE:
        return True
    looks = np.bincount(levels, scores) / sizes
    typical = np.median(looks[levels][s == 1])
    if shared < _SHARED or typical <= scores.mean() + scores.std() / 2:
        return False  # the value gives little away, or the witnesses cannot tell
    alike = (looks >= typical) & (sizes > 1)
    hidden, by_chance = np.sum(rates[alike] == 0), np.sum((1 - shared) ** sizes[alike])
    return bool(hidden - by_chance >= max(alike.sum() / 4, 2))  # fewer may be flukes


def _ticket_rates(levels: Ints, s: Ints) -> tuple[Ints, Floats]:
    """Each level's number of rows, and the confirmed share of them."""
    sizes = np.bincount(levels)
    return sizes, np.bincount(levels, s) / sizes.clip(1)


def _is_crowded(rows: Bools, s: Ints) -> bool:
    return bool(rows[s == 1].mean() >= max(_SOME, _LIFT * rows[s == 0].mean()))


def _is_amount(levels: Ints) -> bool:
    """Whether most of these rows hold no common value."""
    return bool(np.median(levels) <= _RARE)


def _count(codes: Ints) -> int:
    """How many distinct codes there are."""
    return int(np.count_nonzero(np.bincount(codes)))
