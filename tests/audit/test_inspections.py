"""What inspections teach, and what they measure, held against the true labels."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from purisk import audit, make_pumps


def left(report, truth):
    return truth[report.worklist.index].sum()


def holds(report, truth):
    return report.hidden.low <= left(report, truth) <= report.hidden.high


def said(report):
    return " ".join(report.findings)


@pytest.fixture(scope="module")
def rounds(two_kinds, campaign):
    return campaign(*two_kinds, rounds=4)


@pytest.fixture(scope="module")
def pumps(campaign):
    fleet = make_pumps(800, readings=2, tickets="selective", holdout_pumps=0, random_state=2)
    table = fleet.X.assign(pump=fleet.groups, ticket=fleet.s)
    truth = fleet.y.groupby(fleet.groups).max()
    return table, truth, *campaign(table, truth, rounds=2, asset="pump")


def test_with_nothing_measured_the_forecast_has_its_condition(two_kinds, rounds):
    report = rounds[0][0]
    assert report.hidden.value < left(report, two_kinds[1]) / 2
    assert (report.hidden.low, report.hidden.high) == (0, len(report.worklist))
    assert not report.hidden.measured
    for words in "If tickets are a random sample", "far too low", "report.plan":
        assert words in report.count_statement


def test_the_range_holds_and_narrows_where_the_forecast_fails(two_kinds, rounds):
    reports, y = rounds[0], two_kinds[1]
    assert all(report.hidden.measured for report in reports[1:])
    assert sum(holds(report, y) for report in reports[1:]) >= 3  # a 95% range may miss once
    first, last = (report.hidden.high - report.hidden.low for report in (reports[1], reports[-1]))
    assert last < 0.7 * first
    assert "disagree with the tickets" in reports[-1].alerts[0]
    share = reports[-1].share_found
    assert share.low <= len(reports[-1].found) / (y - two_kinds[0]["ticket"]).sum()


def test_it_learns_a_kind_that_never_gets_a_ticket(two_kinds, rounds):
    # The last round leaves too few positives to judge by.
    (before, *_, after, _), y = rounds[0], two_kinds[1]
    rest = after.worklist.index
    aucs = [roc_auc_score(y[rest], r.worklist["probability"][rest]) for r in (before, after)]
    assert aucs[0] < 0.75 and aucs[1] > aucs[0] + 0.15
    assert {"c", "d"} <= set(after.importance.index[:4])


def test_what_is_left_stays_calibrated(campaign):
    stated, true = np.zeros(4), np.zeros(4)
    for seed in range(3):  # one campaign's ratio has a standard deviation of 0.15
        fleet = make_pumps(2500, readings=1, tickets="selective", random_state=seed)
        reports = campaign(fleet.X.assign(ticket=fleet.s), fleet.y, rounds=3, size=80)[0]
        tops = [report.worklist["probability"].head(80) for report in reports]
        stated += [top.sum() for top in tops]
        true += [fleet.y[top.index].sum() for top in tops]
    ratios = stated / true
    assert ratios[0] < 0.7
    assert np.mean(ratios[1:]) == pytest.approx(1, abs=0.25)


def test_the_report_agrees_with_the_sheets(rounds):
    report, sheets = rounds[0][-1], rounds[1]
    lines = pd.concat(sheets)
    assert sorted(report.found) == sorted(lines["row"][lines["outcome"] == 1])
    assert not report.worklist.index.isin(lines["row"]).any()
    assert report.worklist["probability"].sum() == pytest.approx(report.expected_hidden)
    assert report.rounds["found"].tolist() == [sheet["outcome"].sum() for sheet in sheets]
    assert report.rounds["forecast"].tolist() == pytest.approx(
        [s["probability"].sum() for s in sheets]
    )
    highs = [earlier.hidden.high for earlier in rounds[0][1:]]
    assert report.rounds["high"].tolist() == pytest.approx(highs, abs=0.05)


def test_worth_inspecting_stops_near_the_best_place(campaign):
    advised, best, ends = 0, 0, 0
    for seed in range(3):
        fleet = make_pumps(1500, readings=1, tickets="selective", random_state=seed)
        report = campaign(fleet.X.assign(ticket=fleet.s), fleet.y, rounds=2, size=80)[0][-1]
        ordered = fleet.y[report.worklist.index].to_numpy()
        cost = np.arange(len(ordered) + 1) + 10 * (ordered.sum() - np.r_[0, ordered.cumsum()])
        advised, best = advised + cost[report.worth_inspecting(10)], best + cost.min()
        ends += min(cost[0], cost[-1])
    assert advised < 1.25 * best < ends
    assert report.worth_inspecting(1) == 0


def test_a_forecast_of_nearly_nothing_is_no_reason_to_stop(g_table):
    frame, _, y = g_table(1500)
    report = audit(frame.assign(ticket=y * (frame["a"] + frame["b"] > 4.5)), label="ticket")
    assert (report.worklist["probability"] > 0.2).sum() < 50 < report.worth_inspecting(5)


def test_the_number_of_threads_changes_nothing():
    fleet = make_pumps(1500, readings=1)
    table = fleet.X.assign(ticket=fleet.s, seen=fleet.y.where(fleet.X.index % 8 == 0))
    worklists = []
    for n_threads in 1, 2:
        with threadpool_limits(n_threads):
            worklists.append(audit(table, label="ticket", inspections="seen").worklist)
    pd.testing.assert_frame_equal(*worklists)


def test_by_asset(pumps):
    _, truth, reports, sheets = pumps
    assert list(sheets[0])[:6] == ["pump", "round", "chance", "probability", "reasons", "outcome"]
    assert holds(reports[-1], truth)
    assert reports[-1].worklist["probability"].sum() == pytest.approx(reports[-1].hidden.value)
    assert not reports[-1].queue["pump"].isin(pd.concat(sheets)["pump"]).any()


def test_case_control(g_table, campaign):
    (population, _, y), (others, _, positive) = g_table(1000), g_table(600, seed=1)
    frame = pd.concat([population.assign(ticket=0), others[positive == 1].assign(ticket=1)])
    frame = frame.reset_index(drop=True)
    (*_, report), sheets = campaign(frame, y, 2, 150, sampling="case-control")
    frame.loc[report.found, "ticket"] = 1
    later = audit(frame, label="ticket", sampling="case-control", inspections=sheets)
    assert later.prior_estimate.value == pytest.approx(y.mean(), abs=0.04)
    assert holds(report, y)
    assert report.prior_estimate.low <= y.mean() <= report.prior_estimate.high
    total = len(report.found) + report.hidden.value
    assert report.prior_estimate.value == pytest.approx(total / 1000, abs=1e-6)


def test_the_top_alone_teaches_but_measures_nothing(two_kinds, campaign):
    (before, after), (sheet,) = campaign(*two_kinds, rounds=1, measure=False)
    assert sheet["row"].tolist() == before.worklist.index[:60].tolist()
    assert not after.hidden.measured
    assert after.hidden.high == len(after.worklist) == len(before.worklist) - 60


@pytest.mark.parametrize("priors", [None, [0.09]])
def test_the_count_and_the_prior_follow_a_random_sample(g_table, priors):
    frame, ticket, y = g_table(3000, frequency=0.4)
    y = y | (np.arange(3000) % 5 == 0)  # these look normal, and never get a ticket
    sample = np.where(np.random.default_rng(0).random(3000) < 0.15, y, np.nan)
    frame = frame.assign(ticket=ticket, sample=sample)
    report = audit(frame, label="ticket", adjudicated="sample", priors=priors)
    assert holds(report, y)
    assert report.hidden.value == pytest.approx(left(report, y), rel=0.15)
    assert (
        report.sweep.middle_prior
        == report.prior_estimate.value
        == pytest.approx(y.mean(), abs=0.04)
    )
    assert "inspections disagree" in report.alerts[0]


def test_the_top_of_the_queue_is_no_random_sample(g_table):
    counts = []
    for seed in range(3):
        frame, ticket, y = g_table(1000, seed)
        frame["ticket"] = ticket
        top = audit(frame, label="ticket").worklist.index[:40]
        report = audit(
            frame.assign(seen=pd.Series(y[top], top)), label="ticket", adjudicated="seen"
        )
        assert "not random" in report.alerts[0]
        assert not report.hidden.measured and report.baselines is None
        counts.append((report.hidden.value, left(report, y)))
    forecast, truth = np.sum(counts, axis=0)
    assert forecast == pytest.approx(truth, rel=0.35)


def test_unplanned_outcomes_teach_and_meet_their_forecast(two_kinds, rounds):
    frame, y = two_kinds
    seen = frame.index[(frame["c"] < -1) & (frame["ticket"] == 0)][:80]
    report = audit(frame.assign(seen=pd.Series(y[seen], seen)), label="ticket", inspections="seen")
    forecast = rounds[0][0].worklist["probability"][seen].sum()
    assert f"{forecast:.0f} finds forecast and {y[seen].sum()} found" in said(report)
    assert "outcomes contradict" in " ".join(report.alerts)
    rest = report.worklist.index
    assert roc_auc_score(y[rest], report.worklist["probability"]) > 0.85
    assert not report.hidden.measured


def test_zeros_beside_blanks(g_table):
    frame, ticket, _ = g_table(500)
    labels = np.where((ticket == 0) & (frame.index > 50), np.nan, ticket)
    assert "zeros were taken as unlabeled" in audit(frame.assign(s=labels), label="s").alerts[0]


@pytest.mark.parametrize("skip", [lambda s: s.index % 2 == 0, lambda s: s["probability"] < 0.1])
def test_a_sheet_half_done(pumps, skip):
    table, truth, reports, (sheet, _) = pumps
    blank, deleted = (
        audit(table, label="ticket", asset="pump", inspections=half)
        for half in (sheet.assign(outcome=sheet["outcome"].mask(skip(sheet))), sheet[~skip(sheet)])
    )
    assert blank.hidden == deleted.hidden
    assert holds(blank, truth) and blank.hidden.high > reports[1].hidden.high
    assert "blank or missing" in " ".join(blank.alerts)


def test_finds_that_got_tickets_count_once(pumps):
    table, truth, reports, sheets = pumps
    before = reports[-1]
    others = before.worklist.index[truth[before.worklist.index] == 1][::3]
    later = table.assign(ticket=table["ticket"] | table["pump"].isin([*before.found, *others]))
    report = audit(later, label="ticket", asset="pump", inspections=sheets)
    assert report.found.empty and holds(report, truth)
    assert report.rounds["found"].sum() == len(before.found)
    assert f"{len(before.found)} got a ticket since" in report.count_statement


def test_tickets_that_were_withdrawn_or_came_after_a_clean_inspection(pumps):
    table, truth, reports, sheets = pumps
    withdrawn = table["pump"].isin(table["pump"][table["ticket"] == 1].unique()[::2])
    later = table.assign(ticket=table["ticket"] * ~withdrawn)
    report = audit(later, label="ticket", asset="pump", inspections=sheets)
    assert holds(report, truth) and report.hidden.value > reports[-1].hidden.value + 5

    clean = sheets[1]["pump"][sheets[1]["outcome"] == 0].tail(10)
    later = table.assign(ticket=table["ticket"] | table["pump"].isin(clean))
    assert holds(audit(later, label="ticket", asset="pump", inspections=sheets), truth)


def test_finds_that_left_the_table_are_still_finds(pumps):
    table, truth, reports, sheets = pumps
    later = table[~table["pump"].isin(reports[-1].found)]
    report = audit(later, label="ticket", asset="pump", inspections=sheets)
    assert f"found {len(reports[-1].found)} hidden" in report.count_statement
    assert holds(report, truth)


def test_assets_that_came_and_went(pumps):
    table, truth, _, sheets = pumps
    # Every newcomer has failed, and looks as healthy as the pump that it copies.
    healthy = table[table["pump"].map(truth) == 0].tail(400)
    new = healthy.assign(pump="new " + healthy["pump"], current_a=healthy["current_a"] + 0.1)
    truth = pd.concat([truth, pd.Series(1, new["pump"].unique())])
    gone = [sheets[0]["pump"].iloc[-1], *table["pump"][:100]]
    later = pd.concat([table[~table["pump"].isin(gone)], new])
    report = audit(later, label="ticket", asset="pump", inspections=sheets)
    assert holds(report, truth)
    assert "No round has covered the new ones" in said(report)
    assert "no longer in the table" in said(report)
    assert report.rounds["inspected"].tolist() == [60, 60]


def test_with_nothing_hidden_the_range_starts_at_zero_and_narrows(g_table, campaign):
    frame, _, y = g_table(1000)
    reports = campaign(frame.assign(ticket=y), y, rounds=3)[0][1:]
    assert [report.hidden.low for report in reports] == [0, 0, 0]
    assert reports[0].hidden.high > reports[1].hidden.high > reports[2].hidden.high > 5


def test_a_plan_larger_than_the_worklist(g_table, campaign):
    frame, ticket, y = g_table(300)
    (_, report), (sheet,) = campaign(frame.assign(ticket=ticket), y, rounds=1, size=10**6)
    assert (len(sheet), set(sheet["chance"])) == (np.sum(ticket == 0), {1})
    assert (report.hidden.high, len(report.found)) == (0, (y - ticket).sum())
    assert report.plan(10).empty and report.worth_inspecting(100) == 0
    assert "Nothing is left" in report.to_html()


def test_positives_that_look_normal(g_table, campaign):
    held = []
    for seed in range(4):
        frame, _, ticket = g_table(1500, seed)
        y = ticket | (np.arange(1500) % 10 == 0)
        before, after = campaign(frame.assign(ticket=ticket), y, rounds=1, size=200)[0]
        assert after.hidden.low > before.hidden.value
        held.append(holds(after, y))
    assert sum(held) >= 3
