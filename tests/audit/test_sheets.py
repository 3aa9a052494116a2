"""Sheets as they come back: saved, sorted, rounded and retyped."""

from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from purisk import audit
from purisk._audit.inspections.marks import Marks, turnover
from purisk._audit.inspections.plan import chances, draw

STORED = Path(__file__).with_name("stored")


def saved(table, **options):
    return pd.read_csv(StringIO(table.to_csv(index=False)), **options)


def same(a, b):
    assert a.hidden == b.hidden and a.hidden.measured
    pd.testing.assert_frame_equal(a.worklist, b.worklist)
    pd.testing.assert_frame_equal(a.rounds, b.rounds)


@pytest.fixture(scope="module")
def rows(g_table):
    frame, ticket, y = g_table(500)
    return frame.assign(ticket=ticket), y


@pytest.fixture(scope="module")
def pumps(rows, campaign):
    table = rows[0].assign(pump=[f"{number:05d}" for number in range(500)])
    reports, sheets = campaign(table, pd.Series(rows[1], table["pump"]), 2, 40, asset="pump")

    def again(inspections, table=table):
        return audit(table, label="ticket", asset="pump", inspections=inspections)

    return again, reports[-1], sheets, table


def test_a_sheet_saved_by_a_spreadsheet(pumps):
    again, clean, sheets, _ = pumps
    lines = saved(pd.concat(sheets).sort_values("pump"))
    assert lines["pump"].dtype.kind == "i"  # the leading zeros are lost
    lines = lines.round(1).assign(
        outcome=np.where(lines["outcome"], "Yes ", "no"),
        chance=lines["chance"].map("{:.0%}".format),
        note="seal replaced",
    )
    lines = lines.rename(columns={"outcome": "Outcome"}).reindex([*lines.index, -1])
    before = lines.copy()
    same(again(lines), clean)
    pd.testing.assert_frame_equal(lines, before)


def test_a_sheet_given_twice_or_beside_its_blank_copy(pumps):
    again, clean, (first, second), _ = pumps
    same(again([second, first, saved(first), second.assign(outcome=np.nan)]), clean)


def test_a_table_that_lost_its_leading_zeros(pumps):
    again, clean, sheets, table = pumps
    assert again(sheets, saved(table)).found.tolist() == clean.found.astype(int).tolist()


def test_a_line_added_by_hand_is_an_unplanned_inspection(pumps):
    again, clean, sheets, _ = pumps
    pump = clean.worklist.index[0]
    report = again([*sheets, pd.DataFrame({"pump": [int(pump)], "outcome": "yes"})])
    assert set(report.found) == {*clean.found, pump}
    assert report.rounds["inspected"].tolist() == [40, 40]


def test_refusals(pumps):
    again, _, (first, second), table = pumps
    other = again([]).plan(30).assign(outcome=0)
    cases = {
        "round 1 is missing": [second],
        "both round 1": [first, other],
        "no single record.*P-9": [first.assign(pump=["P-9", *first["pump"][1:]])],
        "no single record.*nobody": [first, pd.DataFrame({"pump": ["nobody"], "outcome": 1})],
        f"both outcomes.*{first['pump'][0]}": [
            first,
            first[:1].assign(outcome=1 - first["outcome"][0]),
        ],
        "stamp .* changed": [first.assign(stamp=first["stamp"].str[:50])],
        "no negative": [first.assign(outcome=np.where(first.index % 2, 1, np.nan))],
        "maybe": [first.assign(outcome="maybe")],
        "no column 'outcome'": [first.drop(columns="outcome")],
        "sep=';'": [pd.read_csv(StringIO(first[["pump", "outcome"]].to_csv(sep=";", index=False)))],
    }
    for message, inspections in cases.items():
        with pytest.raises(ValueError, match=message):
            again(inspections)
    with pytest.raises(ValueError, match="planned by asset"):
        audit(table, label="ticket", inspections=first)
    with pytest.raises(ValueError, match="no single record"):
        again(first, table.assign(pump="other " + table["pump"]))


@pytest.mark.parametrize("ids", ["none", "text", "renumbered"])
def test_rows_are_found_again_in_a_table_sorted_differently(rows, campaign, ids):
    def named(frame):
        names = {"text": "R-" + frame["a"].rank().astype(str), "renumbered": frame.index + 1}
        return frame if ids == "none" else frame.assign(record=names[ids])

    frame, y = rows
    (_, before), sheets = campaign(named(frame), y, rounds=1)
    assert ("record" in sheets[0]) == ("record" in before.queue) == (ids != "none")
    resorted = saved(named(frame.sort_values("b").reset_index(drop=True)))
    after = audit(resorted, label="ticket", inspections=saved(sheets[0]))
    assert sorted(resorted["a"][after.found]) == pytest.approx(sorted(frame["a"][before.found]))
    assert after.hidden.measured and not any("joined" in alert for alert in after.alerts)


def test_a_renumbered_table_that_lost_a_row_is_refused(rows, campaign):
    frame, y = rows
    sheets = campaign(frame.assign(n=range(500)), y, rounds=1)[1]
    later = frame.drop(sheets[0]["row"][0]).sort_values("b").assign(n=range(499))
    with pytest.raises(ValueError, match="1 line"):
        audit(later, label="ticket", inspections=sheets)


def test_an_id_column_that_came_after_the_plan(rows, campaign):
    (_, before), sheets = campaign(*rows, rounds=1)
    assert audit(rows[0].reset_index(), label="ticket", inspections=sheets).hidden == before.hidden


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("Outcome", [f"P{i}" for i in range(500)]),
        ("day", pd.date_range("2024-01-01", periods=500)),
        ("pump", pd.array(range(500), dtype="int64[pyarrow]")),
        ("pump", pd.Categorical([f"P{i}" for i in range(500)])),
    ],
)
def test_odd_asset_columns_survive_a_file(rows, name, ids):
    table = rows[0].assign(**{name: ids})
    sheet = saved(audit(table, label="ticket", asset=name).plan(20)).assign(outcome=[1, 0] * 10)
    report = audit(table, label="ticket", asset=name, inspections=sheet)
    assert len(report.found) == 10 and "<html" in report.to_html()


def test_new_readings_need_ids(rows, campaign):
    frame, y = rows
    named = frame.assign(record=[f"R-{i}" for i in frame.index])
    (_, before), sheets = campaign(named, y, rounds=1)
    later = named.assign(a=frame["a"] + 0.01)[::-1].reset_index(drop=True)
    after = audit(later, label="ticket", inspections=sheets)
    assert set(later["record"][after.found]) == set(named["record"][before.found])
    with pytest.raises(ValueError, match=r"no single record.*known by its features"):
        audit(later.drop(columns="record"), label="ticket", inspections=campaign(frame, y, 1)[1])


def test_no_cell_starts_as_a_formula(rows):
    frame = rows[0].rename(columns={"a": "=SUM(A1)", "b": "-b", "c": "+c", "d": "@d"})
    sheet = audit(frame, label="ticket").plan(100)
    assert sheet["reasons"].str.contains("=SUM(A1)", regex=False).any()
    assert not sheet.astype(str).stack().str.match(r"[=+\-@]").any()


@pytest.mark.parametrize("unit", ["asset", "row"])
def test_a_sheet_that_was_stored_still_opens(unit):
    table, sheet = pd.read_csv(STORED / "table.csv"), pd.read_csv(STORED / f"sheet_by_{unit}.csv")
    options = {"asset": "pump"} if unit == "asset" else {}
    table = table if unit == "asset" else table.drop(columns="pump")
    report = audit(table[::-1], label="ticket", inspections=sheet, **options)
    assert sorted(report.found) == sorted(sheet.iloc[:, 0][sheet["outcome"] == 1])
    assert report.rounds["inspected"].tolist() == [20, 20]
    assert report.hidden.measured and not any("joined" in alert for alert in report.alerts)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=60), st.integers(1, 70))
def test_a_plan_has_its_size_and_leaves_nobody_out(probabilities, size):
    chance = chances(np.sort(probabilities)[::-1], size, n_known=3)
    drawn = draw(chance, np.random.default_rng(0))
    assert len(set(drawn)) == len(drawn) == min(size, len(probabilities))
    assert 0 < chance.min() <= chance.max() <= 1


def test_each_unit_is_drawn_with_its_chance():
    chance, rng = chances(np.linspace(0.9, 0, 40) ** 3, 10, n_known=3), np.random.default_rng(0)
    counts = np.bincount(np.concatenate([draw(chance, rng) for _ in range(4000)]))
    assert counts / 4000 == pytest.approx(chance, abs=0.025)


@pytest.mark.parametrize(("came", "went"), [(0, 0), (300, 0), (200, 200), (0, 5000)])
def test_a_census_tells_how_many_came_and_went(came, went):
    ids = np.random.default_rng(0).integers(2**40, size=20_000 + came)
    then, now = (Marks(part, part, True).census() for part in (ids[:20_000], ids[went:]))
    assert turnover(then, now, came - went) == pytest.approx((came, went), abs=0.3 * (came + went))


@pytest.mark.parametrize("first_id", [10**18, 10**19, 9 * 10**19])
def test_a_polars_sheet_with_long_ids_and_an_empty_line(rows, first_id):
    table = rows[0].assign(pump=[str(first_id + i) for i in range(500)])
    sheet = audit(table, label="ticket", asset="pump").plan(20).assign(outcome=[1, 0] * 10)
    back = pl.read_csv(StringIO(sheet.to_csv(index=False) + ",,,,,,\n"))
    report = audit(table, label="ticket", asset="pump", inspections=back)
    assert set(report.found) == set(sheet["pump"][::2])


def test_a_files_name_in_place_of_its_sheet(pumps):
    with pytest.raises(ValueError, match=r"'round-1.csv' is not a column.*read it with pandas"):
        pumps[0]("round-1.csv")
