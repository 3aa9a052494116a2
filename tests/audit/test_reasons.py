import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from purisk._audit.telling.importance import importance
from purisk._audit.telling.reasons import NO_REASON, reasons
from purisk._data.problem import read_problem
from purisk._learners.crossfit import cross_fit
from purisk._learners.stack import fit_stack


def explain(rule, table, rows=(0,), notes=()):
    """The reasons of a model that is known exactly."""
    frame = pd.DataFrame(table)
    return reasons(lambda t, _: np.asarray(rule(t), dtype=float), frame, np.array(rows), notes)


def planted(n, columns, causes, correlation):
    """A tenth fail, each by one of the causes. Columns are correlated in runs of five."""
    rng = np.random.default_rng(0)
    shared = rng.standard_normal((n, columns // 5)).repeat(5, axis=1)
    X = np.sqrt(1 - correlation) * rng.standard_normal((n, columns)) + np.sqrt(correlation) * shared
    y, cause = rng.random(n) < 0.1, rng.choice(causes, n)
    X[y, cause[y]] += np.where(cause[y] % 2, 3, -3)
    X, s = pd.DataFrame(X).add_prefix("x"), (y & (rng.random(n) < 0.3)).astype(int)
    problem = read_problem(X, s)
    fit = cross_fit(problem)
    stack = fit_stack(fit.held_out, problem, 0.1)
    return X, s, y, cause, lambda t, o: stack.scores(fit.ranking.scores(t, fit.folds[o]))


def test_the_first_reason_is_the_planted_cause_among_correlated_columns():
    X, s, y, cause, score = planted(4000, 40, causes=[1, 6, 11], correlation=0.8)
    top = np.argsort(np.where(s, np.inf, -score(X, np.arange(len(X)))), kind="stable")[:50]
    firsts = np.array([line.split()[0] for line in reasons(score, X, top)])
    assert np.mean(y[top] & (firsts == X.columns[cause[top]])) >= 0.9


def test_noise_columns_have_no_importance_with_30_tickets_and_300_columns():
    X, s, _, _, score = planted(1000, 300, causes=[171], correlation=0)
    result = importance(score, X, s == 1)
    assert result.index[0] == "x171" and result.iloc[0] > 0.25
    assert len(result) == 300 and result.iloc[1:].abs().max() < 0.03


def test_importance_is_the_fall_in_auc():
    # Unit Gaussians 2 apart have an AUC of Φ(2/√2) = 0.921, and 0.5 once the column is swapped.
    rng = np.random.default_rng(0)
    positive = np.arange(4000) < 1000
    X = pd.DataFrame({"noise": rng.random(4000), "real": rng.normal(2.0 * positive)})
    result = importance(lambda t, _: t["real"].to_numpy(), X, positive)
    assert list(result.items()) == [("real", pytest.approx(0.421, abs=0.04)), ("noise", 0)]


def test_every_copy_is_scored_as_the_row_that_it_came_from():
    X = pd.DataFrame({"a": np.arange(100.0), "b": np.arange(100.0)})

    def score(table, origin):
        assert ((table["a"] == origin) | (table["b"] == origin)).all()
        return np.where(origin % 2, table["a"], table["b"])

    assert reasons(score, X, np.array([99, 98])) == ["a 99, usually 50", "b 98, usually 50"]
    assert (importance(score, X, np.arange(100) >= 80) > 0.1).all()


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([4.1, 5.9, 6.0, 6.0, 6.2], "x 4.1, usually 6.0"),
        ([1e9 + 7.25, 1e9, 1e9 + 1, 1e9 + 1, 1e9], "x 1000000007.25, usually 1000000001.00"),
        ([0.004123456789, 0.001, 0.002, 0.002, 0.001], "x 0.00412, usually 0.00200"),
        (np.float32([145, 0.6, 0.7, 0.7, 0.8]), "x 145.0, usually 0.7"),
        ([3.4e38, 1, 2, 2, 1], "x 3.4e+38, usually 2"),
        ([np.nan, 5.0, 6.0, 7.0, 6.0], "x blank, usually 6"),
        ([9.5, 1.0, 2.0, *[np.nan] * 4], "x 9.5, usually blank"),
        (pd.array([2019, 2001, 2003, 2002, None, 2002], dtype="Int64"), "x 2019, usually 2002"),
        (["4.10", "5.90", "6.00", "6.00", "6.20"], "x 4.10, usually 6.00"),
        ([True, False, False, False], "x True, usually False"),
        (["ICU\\2", "Ward", "Ward", "Ward"], "x ICU\\2, usually Ward"),
        (pd.Categorical(["Coast", "Coast", "hills", "plain"]), "x Coast"),
        (pd.date_range("2024-01-01", periods=5), "x 2024-01-01, usually 2024-01-03"),
    ],
)
def test_a_reason_is_in_the_users_own_units_and_spelling(cells, expected):
    first = str(pd.Series(cells).iloc[0])
    assert explain(lambda t: [str(cell) == first for cell in t["x"]], {"x": cells}) == [expected]


def test_reasons_are_ordered_and_a_row_with_none_says_so():
    table = {"a": [3, 0, 1, 1, -9], "b": [9, 0, 1, 1, 0], "c": [7, 0, 1, 1, 0]}
    lines = explain(lambda t: t.sum(axis=1), table, rows=[0, 4])
    assert lines == ["b 9, usually 1; c 7, usually 1", NO_REASON]
    assert explain(lambda t: t.sum(axis=1), table, rows=[]) == []


def test_neither_a_slight_effect_nor_what_nearly_all_rows_share_is_a_reason():
    assert explain(lambda t: 0.01 * t["a"], {"a": [3, 0, 1, 1, 0]}) == [NO_REASON]
    status = {"status": ["running"] * 99 + ["retired"]}
    assert explain(lambda t: 3 * (t["status"] == "running"), status) == [NO_REASON]


def test_a_wide_table_is_searched_in_few_copies():
    X = pd.DataFrame(np.random.default_rng(0).integers(-1, 2, (200, 1000))).add_prefix("x")
    X.loc[0, ["x3", "x777"]], copies = [6, 8], []

    def rule(table):
        copies.append(len(table))
        return table["x3"] + table["x777"]

    assert explain(rule, X) == ["x777 8, usually 0; x3 6, usually 0"]
    assert sum(copies) < 100


def test_notes_are_explained_by_their_words_as_typed():
    filler = " ".join(f"w{i}" for i in range(200))
    notes = pd.Series([f"Seal LEAKING, {filler} (रिसाव).", "all fine", None], dtype="category")

    def rule(table):
        text = table["notes"].astype(object).fillna("").str.lower()
        return 2 * text.str.contains("leaking") + text.str.contains("रिसाव")

    lines = explain(rule, {"notes": notes}, rows=[0, 1, 2], notes=["notes"])
    assert lines == ["notes mentions “LEAKING”, “रिसाव”", NO_REASON, NO_REASON]


@given(st.text("=+-@ \t\\aé圧", max_size=4))
def test_no_line_starts_as_a_formula_and_the_name_is_kept(name):
    (line,) = explain(lambda t: t[name], {name: [9, 1, 2, 2, 3]})
    assert line[0].isalpha() and line.endswith(f"{name} 9, usually 2")
