import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from purisk import PUClassifier, audit, estimate_prior
from purisk.datasets import make_pumps

PRIORS = [0.15, 0.2, 0.25]
ROLES = {"label": "ticket", "asset": "pump"}


@pytest.fixture(scope="module")
def table(fleet):
    return fleet.X.assign(pump=fleet.groups, ticket=fleet.s)


@pytest.fixture(scope="module")
def clean(table):
    return audit(table, priors=PRIORS, **ROLES)


def said(report):
    return " ".join(report.findings)


def test_the_queue_is_the_default_learners(fleet, clean):
    unlabeled = fleet.X[fleet.s == 0]
    scores = PUClassifier(0.2).fit(fleet.X, fleet.s, fleet.groups).oob_decision_function_
    p = expit(scores[fleet.s == 0])
    hidden = 0.6 * p / (1 - 0.4 * p)
    queue = clean.queue
    assert queue.loc[unlabeled.index, "probability"].to_numpy() == pytest.approx(hidden)
    assert len(queue) == len(unlabeled)
    assert queue["probability"].is_monotonic_decreasing
    assert queue["probability"].between(queue["probability_low"], queue["probability_high"]).all()


def test_assets_are_counted_once(fleet, clean):
    failed = fleet.y.groupby(fleet.groups).max()
    assert len(clean.asset_queue) == 460
    assert not clean.asset_queue.index.isin(fleet.groups[fleet.s == 1]).any()
    assert clean.expected_hidden == pytest.approx(60, rel=0.1)
    finds = clean.expected_finds([0, 40, 10**6])["finds"]
    assert finds.tolist() == pytest.approx(
        [0, clean.asset_queue["probability"][:40].sum(), clean.expected_hidden]
    )
    assert finds[40] == pytest.approx(failed[clean.asset_queue.index[:40]].sum(), abs=6)
    assert len(clean.always_flagged) == clean.table["review_volume"].min() > 0


def test_an_assets_reasons_are_those_of_its_likeliest_row(table, clean):
    likeliest = clean.queue.drop_duplicates("pump").reset_index().set_index("pump")["index"]
    for pump, _, reasons in clean.top(10).itertuples(index=False):
        name, value = reasons.split(",")[0].split()
        assert float(value) == table.loc[likeliest[pump], name]


def test_without_priors_it_says_so(fleet, table):
    report = audit(table, **ROLES)
    assert "No priors were given" in said(report)
    assert report.sweep.middle_prior == pytest.approx(
        estimate_prior(fleet.X, fleet.s, groups=fleet.groups).value
    )
    assert report.table.index.min() > fleet.s.mean()


def test_contradicted_priors(table, clean):
    assert "contradicts a prior of 80.0%" in audit(table, priors=[0.2, 0.8], **ROLES).alerts[0]
    assert "contradicts" not in said(clean)


def test_without_outcomes_nothing_is_claimed(clean):
    assert clean.baselines is clean.selection is None
    assert "Accuracy was not tested" in said(clean)
    assert "selective was not tested" in said(clean)


def test_adjudicated_assets_stay_out_of_all_fitting(fleet):
    roles = ROLES | {"mature": "mature", "adjudicated": "adjudicated", "priors": PRIORS}
    report = audit(fleet.frame, **roles)
    judged = fleet.frame["adjudicated"].notna()
    ages = fleet.frame["age_years"]
    other = audit(fleet.frame.assign(age_years=ages.mask(judged, ages.shift(3))), **roles)
    assert other.worklist.index.equals(report.worklist.index)
    assert len(report.baselines.table) == 3
    assert len(report.baselines.probabilities) == 900
    assert not report.selection.selective
    failed = fleet.frame[(fleet.frame["mature"] == 1) & (fleet.frame["ticket"] == 0)]["pump"]
    assert set(report.known_positives) - set(report.found) == set(failed)


@pytest.mark.parametrize("priors", [None, [0.2]])
@pytest.mark.parametrize("seed", range(2))
def test_a_ticket_on_the_last_reading_alone(seed, priors):
    rng, pump = np.random.default_rng(seed), np.repeat(np.arange(300), 20)
    X = rng.standard_normal((6000, 5))
    X[pump < 60, :2] += 2.12
    ticket = (pump < 30) & (np.arange(6000) % 20 == 19)
    frame = pd.DataFrame(X).add_prefix("x").assign(pump=pump, ticket=ticket)
    report = audit(frame, priors=priors, **ROLES)
    assert report.hidden.value == pytest.approx(30, abs=8)
    assert (report.worklist["probability"].loc[range(60, 300)] > 0.5).sum() <= 3


def test_the_sweep_flags_as_many_assets_as_the_worklist():
    rng, pump = np.random.default_rng(0), np.repeat(np.arange(300), 10)
    X = rng.standard_normal((3000, 2)) + (pump < 60)[:, None]
    ticket = (pump < 30) & (np.arange(3000) % 10 == 9)
    frame = pd.DataFrame(X).add_prefix("x").assign(pump=pump, ticket=ticket)
    report = audit(frame, estimator=LogisticRegression(), **ROLES)
    flagged = [(report.worklist[f"probability{end}"] > 0.5).sum() for end in ("_low", "", "_high")]
    assert report.sweep.table["review_assets"].iloc[::2].tolist() == flagged
    assert flagged[0] < flagged[1] < flagged[2]


def test_hidden_rows_inside_ticketed_assets(g_table):
    frame, ticket, y = g_table(3000, frequency=0.25)
    pump = np.where(y, 0, 10) + np.arange(3000) % np.where(y, 10, 50)
    report = audit(frame.assign(pump=pump, ticket=ticket), **ROLES)
    assert report.hidden.value < 3 and not len(report.always_flagged)
    assert report.hidden_in_ticketed_assets == pytest.approx((y - ticket).sum(), rel=0.35)
    assert y[report.rows_in_ticketed_assets(20)["row"]].tolist() == [1] * 20


def test_with_a_ticket_on_every_asset_rows_are_counted(g_table, campaign):
    held = []
    for frame, ticket, y in (g_table(1000, seed) for seed in range(3)):
        (report, after), (sheet,) = campaign(
            frame.assign(pump=frame.index % 6, ticket=ticket), y, 1, asset="pump"
        )
        assert (report.unit, len(report.asset_queue)) == ("row", 0)
        assert list(sheet)[:2] == ["row", "pump"]
        held.append(after.hidden.low <= y[after.worklist.index].sum() <= after.hidden.high)
    assert sum(held) >= 2  # a 95% range misses twice in three under 1% of the time


def test_an_estimator_of_ones_own(g_table):
    frame, ticket, y = g_table(1500)
    frame[["a", "b"]] *= np.where(frame.index % 2, 1, -1)[:, None]  # no line can rank these
    reports = [
        audit(frame.assign(ticket=ticket), label="ticket", estimator=estimator)
        for estimator in (LogisticRegression(), None)
    ]
    linear, default = (roc_auc_score(y[r.queue.index], r.queue["probability"]) for r in reports)
    assert linear < 0.65 and default > 0.85


def test_rescore_ranks_next_months_pumps_and_names_what_moved(clean):
    fleet = make_pumps(500, readings=3, prior=0.2, holdout_pumps=0, random_state=6)
    later = fleet.X.assign(pump=fleet.groups, ticket=fleet.s)
    worklist = pickle.loads(pickle.dumps(clean)).rescore(later.iloc[:, ::-1])
    failed = fleet.y.groupby(fleet.groups).max()[worklist.index]
    assert (list(worklist), len(worklist)) == (list(clean.worklist), 460)
    assert roc_auc_score(failed, worklist["probability"]) > 0.9
    assert worklist["probability"].sum() == pytest.approx(failed.sum(), rel=0.25)
    assert len(clean.rescore(later.drop(columns="ticket"))) == 500
    with pytest.warns(UserWarning, match="bearing_temp_c"):
        clean.rescore(later.assign(bearing_temp_c=later["bearing_temp_c"] * 1.8 + 32))


def test_a_rescored_row_of_gaps_is_not_cleared(g_table):
    frame, ticket, _ = g_table(1500)
    report = audit(frame.assign(ticket=ticket), label="ticket", priors=0.15)
    later = frame.assign(a=frame["a"].mask(frame.index == 0), b=frame["b"].mask(frame.index == 0))
    assert report.rescore(later)["probability"][0] > 0.04


def test_mature_outcomes_alone_are_held_out_by_asset():
    fleet = make_pumps(tickets="selective", mature_share=0.4, holdout_pumps=0)
    report = audit(fleet.frame, priors=PRIORS, mature="mature", ignore="adjudicated", **ROLES)
    assert len(report.baselines.probabilities) == pytest.approx(fleet.mature.count() / 3, rel=0.02)
    assert "tickets are selective" in said(report)


def test_the_compared_models_never_saw_the_mature_assets_that_judge_them(fleet):
    table = fleet.X.assign(pump=fleet.groups, ticket=fleet.s, mature=fleet.mature)
    roles = ROLES | {"mature": "mature", "priors": 0.2, "estimator": LogisticRegression()}
    before = audit(table, **roles).baselines.probabilities
    altered, others = before.index[::2], before.index[1::2]
    table.loc[altered, "current_a"] += 5
    after = audit(table, **roles).baselines.probabilities
    pd.testing.assert_frame_equal(after.loc[others], before.loc[others])


def test_untidy_tables_give_the_same_queue(table, clean):
    untidy = table.assign(
        ticket=np.where(table["ticket"], " Yes", None),
        pump=table["pump"].where(table.index % 2 == 0, table["pump"] + " "),
        site=table["site"].where(table.index % 3 == 0, table["site"].str.upper()),
        flow_m3_h=table["flow_m3_h"].astype(str),
        nothing=np.nan,
        fleet="north",
        row=range(len(table)),
        reading_id=[f"r{i}" for i in range(len(table))],
        pump_name="pump " + table["pump"],
    )
    untidy = untidy.reindex([-1, *table.index[:700], -2, *table.index[700:], -3])
    untidy.index = (1500 - untidy.index) // 2
    before = untidy.copy()
    report = audit(untidy, priors=PRIORS, **ROLES)
    pd.testing.assert_frame_equal(untidy, before)
    pd.testing.assert_frame_equal(report.asset_queue.rename(str.strip), clean.asset_queue)
    assert report.queue.index.tolist() == ((1500 - clean.queue.index) // 2).tolist()
    assert "'row', 'reading_id', 'pump_name'" in said(report)


def test_repeated_readings_with_no_asset_column():
    fleet = make_pumps(300, readings=10)
    with pytest.raises(ValueError, match=r"repeated readings.*asset"):
        audit(fleet.X.assign(ticket=fleet.s), label="ticket")


@pytest.mark.parametrize(
    "spell",
    [
        lambda days: days,
        lambda days: days.strftime("%d.%m.%Y"),
        lambda days: days.strftime("%m/%d/%Y %H:%M"),
        lambda days: days.strftime("%Y%m%d").astype(int),
    ],
)
def test_dates_are_left_out_and_late_tickets_are_noticed(table, spell):
    days = pd.date_range("2022-01-01", periods=len(table))
    dated = table.assign(day=spell(days), ticket=table["ticket"] * (table.index < 1200))
    report = audit(dated, priors=PRIORS, **ROLES)
    assert "day" not in report.features
    assert report.ticket_rate["ticket_rate"].iloc[0] == dated["ticket"][:188].mean()
    assert report.ticket_rate.index[1] == days[188]
    assert "fallen by more than half" in said(report)


def test_noise_is_called_noise():
    noise = make_pumps(300, signal=0, holdout_pumps=0).frame
    assert "no better than a random order" in said(
        audit(noise, ignore=["mature", "adjudicated"], **ROLES)
    )


def test_refusals(table):
    total = pd.concat(
        [table, table.sum(numeric_only=True).to_frame().T.assign(pump="all", ticket=0)]
    )
    cases = [
        ("Did you mean 'ticket'", table, {"label": "Ticket "}),
        ("Did you mean 'age_years'", table, {"ignore": ["age_yaers"]}),
        ("reset_index", table.set_index("pump"), {}),
        ("both label and features", table, {"features": ["ticket", "site"]}),
        (
            "'pump' has a blank asset id",
            table.assign(pump=table["pump"].mask(table.index == 4)),
            {},
        ),
        ("single asset", table.assign(pump="P-1"), {}),
        ("'ticket'.*pos_label", table.assign(ticket=table["ticket"] + 1), {}),
        ("outcome 0", table.assign(seen=0), {"mature": "seen"}),
        (
            "'current_a'.*infinite",
            table.assign(current_a=table["current_a"].replace(table["current_a"][0], np.inf)),
            {},
        ),
        ("below the confirmed share", table, {"priors": [0.01, 0.2]}),
        ("totals", total, {}),
        ("limits are 5,000,000", pd.DataFrame(index=range(5_000_001)), {}),
    ]
    for message, frame, changes in cases:
        with pytest.raises(ValueError, match=message):
            audit(frame, **ROLES | changes)
