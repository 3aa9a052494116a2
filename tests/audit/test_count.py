"""The count's arithmetic, with no model in the way."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

from purisk._audit.inspections.count import count_hidden
from purisk._audit.inspections.plan import plan_round
from purisk._audit.inspections.record import read_record
from purisk._audit.inspections.sheets import read_sheets
from purisk._audit.inspections.units import Units
from purisk._audit.inspections.worklist import Queue


def assets(n, adjudicated=None):
    ids, blank = pd.DataFrame({"id": range(n)}), np.full(n, np.nan)
    sample = blank if adjudicated is None else adjudicated
    ticketed = np.arange(n) == n - 1
    return Units(ids, np.arange(n), "asset", ids.index, ids, ticketed, blank, sample, blank)


def counts(y, probabilities, rounds, size, seed):
    """The count and the truth after each round, under a model that never learns."""
    units, sheets = assets(len(y)), []
    for _ in range(rounds + 1):
        record = read_record(units, read_sheets(sheets, None)[1])
        hidden = count_hidden(record, probabilities)
        yield hidden, y[record.open].sum()
        queue = Queue.of(np.log(probabilities / (1 - probabilities))[:, None], record.open, 0)
        numbers, sheet = plan_round(record, queue, hidden, size, True, seed)
        sheets.append(sheet.assign(id=numbers, outcome=y[numbers]))


def test_an_equal_chance_sample_by_hand():
    # 10 positives in a sample of 100 stand for 90 among the other 900, whatever the model says.
    sample = np.r_[np.ones(10), np.zeros(90), np.full(901, np.nan)]
    record = read_record(assets(1001, sample), read_sheets(None, None)[1])
    for guess in 0.01, 0.4:
        hidden = count_hidden(record, np.full(1001, guess))
        assert hidden.value == pytest.approx(90)
        # Wilson's interval for 10 of 100 runs from 5.5% to 17.4%.
        assert (hidden.low, hidden.high) == pytest.approx((0.055 * 900, 0.174 * 900), rel=0.2)


def test_finds_of_a_sample_that_got_tickets_still_count():
    # 30 positives in a sample of 100 stand for 270 among the other 900.
    sample = np.r_[np.ones(30), np.zeros(70), np.full(901, np.nan)]
    units = assets(1001, sample)
    units.ticketed[:30] = True
    hidden = count_hidden(read_record(units, read_sheets(None, None)[1]), np.full(1001, 0.1))
    assert hidden.value == pytest.approx(270, abs=2)


@pytest.mark.parametrize("size", [1, 3, 10])
def test_a_few_draws_do_not_vouch_for_a_forecast_that_is_too_high(size):
    probabilities = np.linspace(0.99, 0.1, 400) ** 8
    y = (probabilities > 0.75).astype(int)
    lows = [list(counts(y, probabilities, 1, size, seed))[1] for seed in range(20)]
    assert sum(hidden.low > left for hidden, left in lows) <= 2


def test_no_find_leaves_room_for_three():
    sample = np.r_[np.zeros(100), np.full(901, np.nan)]
    record = read_record(assets(1001, sample), read_sheets(None, None)[1])
    hidden = count_hidden(record, np.full(1001, 1e-9))
    assert (hidden.low, hidden.high) == pytest.approx((0, 3 * 9), abs=0.5)  # the rule of three


@pytest.mark.parametrize("model", ["right", "blind", "backwards"])
def test_the_range_holds_whatever_the_model(model):
    truth = np.linspace(0.95, 0.1, 1000) ** 6
    probabilities = {"right": truth, "blind": truth / 50, "backwards": truth[::-1]}[model]
    held = []
    for seed in range(40):
        y = (np.random.default_rng(seed).random(1000) < truth).astype(int)
        _, *measured = counts(y, probabilities, 2, 60, seed)
        held += [hidden.low <= left <= hidden.high for hidden, left in measured]
        assert measured[-1][0].high < 600  # a range over the whole worklist would always hold
    assert np.mean(held) >= 0.9


# By kind of asset: its ticket, the model's probability, its truth, and how many there are.
KINDS = {
    "ticketed": (1, 0.9, 1, 1000),
    "odd ticket": (1, 0.01, 1, 1000),
    "suspect": (0, 0.5, 1, 1000),
    "false alarm": (0, 0.5, 0, 2000),
    "overlooked": (0, 0.01, 1, 2000),
    "healthy": (0, 0.01, 0, 3000),
}


def count_of(fleet, sheet):
    ids, ticketed = fleet[["id"]], fleet["ticket"].to_numpy() == 1
    known = {"ticketed": ticketed, "mature": fleet["mature"].to_numpy()}
    units = replace(assets(len(fleet)), ids=ids, labels=pd.Index(ids["id"]), **known)
    record = read_record(units, read_sheets(sheet, None)[1])
    return record, count_hidden(record, fleet["p"].to_numpy())


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("overlooked", lambda some: some.assign(ticket=1)),
        ("odd ticket", lambda some: some.assign(ticket=0)),
        ("false alarm", lambda some: some.assign(mature=0.0)),
        ("overlooked", lambda some: some.head(0)),
        ("false alarm", lambda some: some.head(0)),
        ("false alarm", lambda some: pd.concat([some, some.assign(id=some["id"] + 10**4)])),
        ("false alarm", None),
    ],
    ids=["ticketed", "withdrawn", "cleared", "positives went", "negatives went", "came", "skipped"],
)
def test_the_range_holds_through_the_worst_change_of_each_kind(kind, change):
    fleet = pd.DataFrame.from_dict(KINDS, "index", columns=["ticket", "p", "y", "n"])
    fleet = fleet.loc[fleet.index.repeat(fleet["n"])]
    fleet = fleet.assign(id=range(len(fleet)), mature=np.nan)
    record, hidden = count_of(fleet, None)
    queue = Queue.of(logit(fleet[["p"]].to_numpy()), record.open, 0)
    numbers, sheet = plan_round(record, queue, hidden, 1500, True, 0)
    sheet = sheet.assign(id=numbers, outcome=fleet["y"].to_numpy()[numbers])
    if change is None:
        sheet = sheet[fleet.index[numbers] != kind]
    else:
        changed = (fleet.index == kind) & ~fleet["id"].isin(numbers)
        fleet = pd.concat([fleet[~changed], change(fleet[changed])])
    record, hidden = count_of(fleet, sheet)
    assert hidden.measured and hidden.low <= fleet["y"][record.open].sum() <= hidden.high
