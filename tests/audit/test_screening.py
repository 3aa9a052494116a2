from io import StringIO

import numpy as np
import pandas as pd
import polars as pl
import pytest

from purisk import audit
from purisk._audit.reading.intake import read_frame
from purisk._data.cells import to_dates
from purisk.datasets import make_pumps


def read(frame, features=None, ignore=(), trust=(), **roles):
    return read_frame(frame, {"label": "ticket"} | roles, features, ignore, None, "single", trust)


@pytest.fixture(scope="module")
def table(fleet):
    return fleet.X.assign(pump=fleet.groups, ticket=fleet.s)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize(
    "leak",
    [
        lambda s, r: np.where(s, r * 900, np.nan),
        lambda s, r: np.where(s, r * 900, 0),
        lambda s, r: np.where(s & (r < 0.4), r * 900, 0),
        lambda s, r: np.where(s, 500, np.where(r < 0.5, 0, np.nan)),
        lambda s, r: np.where(s | (r < 0.002), r + 1, 0),
        lambda s, r: np.where(s | (r < 0.025), 1 + 1000 * r % 1, 0),
        lambda s, r: np.where(s | (r < 0.025), 1 + 1000 * r % 1, np.nan),
        lambda s, r: s | (r < 0.008),
        lambda s, r: np.where(s, np.where(r < 0.5, "seal", "bearing"), "none"),
        lambda s, r: np.where(s, "repaired", [f"shift {int(6 * v)}" for v in r]),
        lambda s, r: np.where(s, "2024-03-15", None),
        lambda s, r: np.where(s, [f"WO-{i}" for i in range(len(s))], None),
        lambda s, r: pd.Series(pd.Timestamp("2024-03-15"), s.index).where(s),
        lambda s, r: np.where(s, np.nan, r),
        lambda s, r: np.where(s, r, r + 2),
        lambda s, r: s,
    ],
)
def test_a_column_that_gives_the_ticket_away(table, rng, leak):
    spoiled = table.assign(after=leak(table["ticket"] == 1, rng.random(len(table))))
    with pytest.raises(ValueError, match=r"^'after' would give the ticket away.*ignore=.*trust="):
        read(spoiled, asset="pump")


@pytest.mark.parametrize("filler", [0, np.nan])
@pytest.mark.parametrize(("covered", "strays"), [(1, 0.05), (1, 0.1), (1, 0.2), (0.7, 0.05)])
@pytest.mark.parametrize("seed", range(3))
def test_a_giveaway_with_stray_entries(g_table, seed, covered, strays, filler):
    X, s, _ = g_table(5000, seed)
    rng = np.random.default_rng(seed)
    repaired = rng.random(5000) < np.where(s, covered, strays)
    cost = np.where(repaired, rng.gamma(2, 300, 5000).round(), filler)
    # The two would vouch for each other.
    with pytest.raises(ValueError, match=r"^'cost', 'hours' would give the ticket away"):
        read(X.assign(cost=cost, hours=cost / 80, ticket=s))


@pytest.mark.parametrize("frequency", [0.3, 0.85])
@pytest.mark.parametrize("seed", range(3))
def test_strong_sensors_pass(g_table, rng, seed, frequency):
    X, s, y = g_table(4000, seed, frequency)
    noise = rng.random(4000)
    X = X.assign(alarm=y, level=y * (5 + noise), smooth=10 * y + noise, jumpy=y | (noise < 0.02))
    intake = read(X.assign(ticket=s))
    assert (intake.columns.features, intake.alerts) == (list(X), [])


def test_a_sensor_whose_highest_readings_all_have_tickets_passes(g_table):
    frame, _, y = g_table(2000)
    frame["a"] += 2 * y
    assert frame["a"][y == 1].median() > frame["a"][y == 0].max()
    assert "a" in audit(frame.assign(ticket=y), label="ticket").features


def test_trust_clears_one_column_and_no_other(table):
    spoiled = table.assign(cost=table["ticket"] * 9, paid=table["ticket"])
    with pytest.raises(ValueError, match=r"^'paid' would"):
        read(spoiled, trust="cost", asset="pump")
    assert "cost" in read(spoiled, trust="cost", ignore="paid", asset="pump").columns.features
    assert read(spoiled, ["paid", "site"], asset="pump").columns.features == ["paid", "site"]


def test_adjudicated_assets_have_no_say(table):
    judged = table.index >= 750
    leak_there = table.assign(
        cost=np.where(judged, table["ticket"] * 9, 0),
        seen=np.where(judged & (table.index % 3 == 0), table["ticket"], np.nan),
    )
    assert read(leak_there, asset="pump", adjudicated="seen").columns.constant == ["cost"]
    with pytest.raises(ValueError, match="'cost' would"):
        read(leak_there, asset="pump", mature="seen")


@pytest.mark.parametrize("names", [list("ABCDE"), [1, 2, 3, 4, 5], list(map(chr, range(65, 85)))])
@pytest.mark.parametrize("seed", range(3))
def test_tickets_from_one_site_only(g_table, rng, seed, names):
    X, s, y = g_table(5000, seed, frequency=0.6)
    site = rng.choice(names, 5000)
    home = site == names[1]
    for features in None, [*X, "site"]:
        (alert,) = read(X.assign(site=site, ticket=s * home), features).alerts
        assert f"'site' is {names[1]!r}. The other {np.sum(~home):,} rows" in alert
    assert not read(X.assign(site=site, ticket=s)).alerts
    only_one_fails = np.where(y, names[1], site)
    assert not read(X.assign(site=only_one_fails, ticket=s)).alerts


@pytest.mark.parametrize("spell", [lambda ids: ids, lambda ids: ids.str[2:].astype(int)])
@pytest.mark.parametrize("features", [None, ["site", "current_a"]])
def test_a_forgotten_asset(table, spell, features):
    table = table.assign(pump=spell(table["pump"]))
    with pytest.raises(ValueError, match=r"asset='pump'.*trust=\['pump'\]"):
        read(table, features)
    assert "pump" in read(table, features, trust="pump").columns.features


def test_an_asset_with_tickets_on_half_of_its_rows(rng):
    fleet = make_pumps(300, readings=10)
    ticket = fleet.s * (rng.random(len(fleet.s)) < 0.5)
    with pytest.raises(ValueError, match="asset='pump'"):
        read(fleet.X.assign(pump=fleet.groups, ticket=ticket))


def test_a_log_whose_tickets_come_in_runs(rng):
    run, second = np.divmod(np.arange(6000), 200)
    ticket = rng.permutation(np.arange(30) < 8)[run] & (second > 120)
    with pytest.raises(ValueError, match="asset='run'"):
        read(pd.DataFrame({"x": rng.random(6000), "run": run, "ticket": ticket}))


@pytest.mark.parametrize("frequency", [0.3, 0.85])
@pytest.mark.parametrize("apart", [0, 2])
@pytest.mark.parametrize("n_levels", [40, 200])
def test_a_predictive_category_is_no_asset(rng, n_levels, apart, frequency):
    level = np.sort(rng.integers(n_levels, size=4000))
    y = rng.random(4000) < rng.beta(0.2, 0.8, n_levels)[level]
    frame = pd.DataFrame({"x": rng.normal(apart * y), "soil": [f"soil{v}" for v in level]})
    intake = read(frame.assign(ticket=y & (rng.random(4000) < frequency)))
    assert intake.columns.features == ["x", "soil"]


def test_an_amount_that_is_mostly_zero_is_no_asset(gaussians, rng):
    X, s, y = gaussians(4000, frequency=0.8)
    gain = (rng.random(4000) < 0.2) * (200 * rng.integers(1, 30, 4000) + 100 * y)
    frame = pd.DataFrame({"x": X[:, 0], "gain": gain, "ticket": s})
    assert read(frame).columns.features == ["x", "gain"]


@pytest.mark.parametrize("name", ["runtime_hours", "lifetime_km", "body_mass_index", "id", "day"])
@pytest.mark.parametrize(("mean", "spread"), [(25, 4), (40_000, 2000), (1e9, 1e6)])
def test_a_name_changes_nothing(g_table, name, mean, spread):
    X, s, _ = g_table()
    frame = pd.DataFrame({name: (mean + spread * X["a"]).round(), "c": X["c"], "ticket": s})
    assert read(frame).columns.features == [name, "c"]


def test_columns_are_sorted_by_their_values(g_table, rng):
    X, s, _ = g_table(600)
    order = np.argsort(s, kind="stable")
    words = ["seal", "worn", "noisy", "checked", "oil", "leak", "fine", "belt"]
    others = {
        "u": range(600),
        "v": [f"north pump no {i}" for i in range(600)],
        "w": [f"{v:06}" for v in rng.choice(10**6, 600, replace=False)],
        "x": [" ".join(rng.choice(words, 4)) for _ in range(600)],
        "y": pd.period_range("1990Q1", periods=4, freq="Q").repeat(150)[rng.permutation(600)],
        "z": "north",
    }
    frame = X.assign(ticket=s).iloc[order].assign(**others)
    for copies in 0, 300:
        columns = read(pd.concat([frame, frame.tail(copies)])).columns
        assert (columns.features, columns.ids) == (list(X), ["u", "v", "w"])
        assert (columns.notes, columns.dates, columns.constant) == (["x"], ["y"], ["z"])
    listed = read(frame.assign(junk=[[1]] * 600), ["a", "x"]).columns
    assert (listed.features, listed.ids, listed.notes) == (["a", "x"], ["u", "v", "w"], [])


def test_another_name_for_the_asset_is_an_id(table):
    assert read(table.assign(tag="tag " + table["pump"]), asset="pump").columns.ids == ["tag"]


@pytest.mark.parametrize(
    "spell",
    [
        lambda days: days,
        lambda days: days.date,
        lambda days: days.strftime("%d.%m.%Y"),
        lambda days: days.strftime("%m/%d/%Y %H:%M"),
        lambda days: days.strftime("%Y%m%d").astype(int),
    ],
)
def test_dates_are_left_out(table, spell):
    days = pd.date_range("2022-01-01", periods=len(table))
    intake = read(table.assign(x=spell(days)), asset="pump")
    assert intake.columns.dates == ["x"]
    assert to_dates(intake.frame["x"]).dt.date.tolist() == days.date.tolist()


def test_ids_come_back_as_typed(g_table):
    X, s, _ = g_table(400)
    names = ["Насос №18", "Tank 5m³", "P-1①", "P-11", "Co\u0302te ", *(f"p{i}" for i in range(195))]
    again = [name.replace("Co\u0302te ", "Côte") for name in names]
    intake = read(X.assign(ticket=s, pump=names + again), asset="pump")
    assert (intake.asset_ids.tolist(), intake.asset_ids.name) == (names, "pump")

    text = X.assign(ticket=s, n=range(11125, 11525)).to_csv(index=False) + ",,,,,,\n"
    frame = pd.read_csv(StringIO(text))
    assert str(read(frame, asset="n").asset_ids[0]) == str(read(frame).frame["n"][0]) == "11125"
    assert frame["n"].dtype == float


def test_outcomes_are_merged(g_table):
    X, s, y = g_table(300)
    third = np.arange(300) % 3
    frame = X.assign(ticket=s, m=np.where(third == 0, y, np.nan), i=np.where(third == 1, y, None))
    intake = read(frame, mature="m", inspections="i")
    np.testing.assert_array_equal(intake.problem.outcomes, np.where(third < 2, y, np.nan))
    np.testing.assert_array_equal(intake.inspections, np.where(third == 1, y, np.nan))
    with pytest.raises(ValueError, match="'m', 'i' disagree"):
        read(frame.assign(i=1), mature="m", inspections="i")


def test_zeros_beside_blanks(g_table):
    X, s, _ = g_table(300)
    labels = s, np.where(s, 1, None), np.where(s | (X["c"] > 0), s, None)
    assert [read(X.assign(ticket=v)).zeros_beside_blanks for v in labels] == [False, False, True]


def test_a_no_data_code_in_the_last_row_is_no_total(g_table):
    X, s, _ = g_table()
    X.loc[[5, 2999], "a"] = 3.4e38
    assert read(X.assign(ticket=s)).columns.features == list(X)


def test_a_polars_table_is_audited_as_a_pandas_one(g_table):
    X, s, _ = g_table(600)
    frame = X.assign(ticket=s)
    first, second = (audit(t, label="ticket", priors=0.15) for t in (frame, pl.from_pandas(frame)))
    pd.testing.assert_frame_equal(first.queue, second.queue)


def test_refusals(table):
    total = table.sum(numeric_only=True).to_frame().T.assign(pump="all", ticket=0)
    cases = [
        ("Did you mean 'ticket'", table, {"label": "Ticket "}),
        ("Did you mean 'age_years'", table, {"trust": ["age_yaers"]}),
        ("reset_index", table.set_index("pump"), {}),
        ("both label and features", table, {"features": ["ticket", "site"]}),
        ("'pump' has a blank asset id", table.assign(pump=table["pump"].shift()), {}),
        ("single asset", table.assign(pump="P-1"), {}),
        ("'ticket'.*pos_label", table.assign(ticket=table["ticket"] + 1), {}),
        ("outcome 0", table.assign(seen=0), {"mature": "seen"}),
        ("No column is left", table[["pump", "ticket"]], {}),
        ("totals", pd.concat([table, total]), {}),
        ("limits are 5,000,000", pd.DataFrame(index=range(5_000_001)), {}),
    ]
    for message, frame, changes in cases:
        with pytest.raises(ValueError, match=message):
            read(frame, **{"asset": "pump"} | changes)


@pytest.mark.parametrize("n", [60, 200, 1000])
def test_ordinary_columns_of_a_well_ticketed_table_pass(n):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        y = rng.random(n) < 0.2
        columns = {
            "reading": rng.normal(2 * y),
            "count": rng.poisson(3 + 3 * y),
            "flag": rng.random(n) < 0.1 + 0.5 * y,
            "amount": (rng.random(n) < 0.1 + 0.4 * y) * rng.gamma(2, 9, n),
        }
        frame = pd.DataFrame(columns).assign(ticket=y & (rng.random(n) < 0.85))
        assert read(frame).columns.features == list(columns)


def test_a_giveaway_that_no_column_can_speak_to_opens_the_report(g_table, rng):
    X, s, _ = g_table()
    cost = (s | (rng.random(3000) < 0.1)) * rng.gamma(2, 300, 3000)
    frame = X[["c", "d"]].assign(cost=cost, ticket=s)
    (alert,) = read(frame).alerts
    assert alert.startswith("'cost' singles out nearly every confirmed row")
    assert not read(frame, trust="cost").alerts


@pytest.mark.parametrize("seed", range(3))
def test_a_site_with_many_tickets_is_no_giveaway(gaussians, rng, seed):
    X, s, _ = gaussians(5000, prior=0.35, frequency=0.85, seed=seed)
    site = rng.choice(list("ABCDE"), 5000)
    (alert,) = read(pd.DataFrame(X).assign(site=site, ticket=s * (site == "B"))).alerts
    assert "100% of tickets come from rows where 'site' is 'B'" in alert


def test_a_reporting_site_that_also_fails_more(g_table, rng):
    X, s, y = g_table(20_000, frequency=0.6)
    site = np.where(y & (rng.random(20_000) < 0.2), "B", rng.choice(list("ABCDE"), 20_000))
    (alert,) = read(X.assign(site=site, ticket=s * (site == "B"))).alerts
    assert "'site' is 'B'" in alert


def test_a_listed_giveaway_is_used_but_opens_the_report(table):
    spoiled = table.assign(cost=table["ticket"] * 9)
    (alert,) = read(spoiled, ["cost", "current_a"], asset="pump").alerts
    assert alert.startswith("'cost' singles out nearly every confirmed row")


def test_one_crowded_place_makes_no_asset(g_table):
    X, s, y = g_table(4000, frequency=0.1)
    place = np.argsort(np.argsort(y, kind="stable")) // 2  # pairs of rows, alike in their class
    place[np.flatnonzero(s)[:8]] = -1
    intake = read(X.assign(place=[f"cell {v}" for v in place], ticket=s))
    assert intake.columns.features == [*X, "place"]
