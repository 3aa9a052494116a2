import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.exceptions import UndefinedMetricWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from purisk import PULogisticRegression, make_pu_scorer, pu_auc, pu_metrics

scores = st.lists(st.integers(-3, 3), min_size=1, max_size=15)


@given(scores, scores, st.sampled_from(["single", "case-control"]))
def test_a_perfectly_typical_sample_gives_the_true_metrics(positives, negatives, sampling):
    # The confirmed rows are an exact copy of the hidden ones, so there is no sampling noise.
    values = np.r_[positives, positives, negatives]
    s = np.arange(len(values)) < len(positives)
    y = np.arange(len(values)) < 2 * len(positives)
    population = np.ones_like(s) if sampling == "single" else ~s
    truth, flags = y[population], values[population] > 0
    result = pu_metrics(s, values > 0, truth.mean(), sampling=sampling, n_resamples=200)
    expected = metrics.precision_recall_fscore_support(
        truth, flags, average="binary", zero_division=0
    )
    assert (result.precision, result.recall, result.f1) == pytest.approx(expected[:3])
    assert result.error == pytest.approx(np.mean(truth != flags))
    assert result.false_positive_rate == pytest.approx(flags[~truth].mean())
    assert result.flag_rate == pytest.approx(flags.mean())
    auc = pu_auc(s, values, truth.mean(), sampling=sampling)
    assert auc == pytest.approx(metrics.roc_auc_score(truth, values[population]))


def test_a_perfect_classifier():
    rows = np.arange(1000)
    result = pu_metrics(rows < 27, rows < 80, 0.08)
    assert (result.precision, result.recall, result.error) == pytest.approx((1, 1, 0))
    # Jeffreys' interval for 27 of 27 starts at 0.912.
    assert result.table.loc["recall", "low"] == pytest.approx(0.912, abs=0.015)


def test_intervals_resample_assets(gaussians):
    X, s, _ = gaussians(600, apart=1.5)
    rows = np.repeat(np.arange(600), 9)

    def widths(picked, **options):
        table = pu_metrics(s[picked], X[picked, 0] > 1, 0.3, scores=X[picked, 0], **options).table
        return (table["high"] - table["low"]).to_numpy()

    assert widths(rows, groups=rows) == pytest.approx(widths(np.arange(600)), rel=0.12)
    assert widths(rows) == pytest.approx(widths(np.arange(600)) / 3, rel=0.2)


def test_intervals_cover_the_truth():
    rng, covered = np.random.default_rng(0), []
    for _ in range(150):
        y = rng.random(600) < 0.3
        flags = rng.random(600) < np.where(y, 0.8, 0.1)
        table = pu_metrics(y & (rng.random(600) < 0.4), flags, 0.3, n_resamples=250).table
        covered.append(
            table.loc["precision", "low"] <= 0.24 / 0.31 <= table.loc["precision", "high"]
        )
    assert 0.9 <= np.mean(covered) < 1


def test_the_aucs_interval_is_as_wide_as_mann_and_whitneys():
    s, noise = np.arange(800) < 400, np.random.default_rng(0).random(800)
    table = pu_metrics(s, noise > 0.5, 0.2, scores=noise, sampling="case-control").table
    # With no signal, the variance is (m + n + 1) / 12mn. A fifth of the pairs are two positives.
    width = 2 * 1.96 * np.sqrt(801 / (12 * 400 * 400)) / 0.8
    assert table.loc["auc", "high"] - table.loc["auc", "low"] == pytest.approx(width, rel=0.08)


def test_a_sound_prior_is_not_blamed_for_noise(gaussians):
    tables = (gaussians(apart=10, seed=seed) for seed in range(20))
    # About half of these estimates lie above 1. A warning would fail the test.
    assert sum(pu_auc(s, X[:, 0], 0.3) == 1 for X, s, _ in tables) >= 5


def test_too_high_a_prior_is_reported(gaussians):
    X, s, y = gaussians(apart=6)
    with pytest.warns(UserWarning, match="too high"):
        assert pu_metrics(s, y, 0.6).precision == 1
    with pytest.warns(UserWarning, match="too high"):
        assert pu_auc(s, X[:, 0], 0.6) == 1


@pytest.mark.parametrize("metric", [pu_metrics, pu_auc])
def test_too_low_a_prior_is_refused(gaussians, metric):
    _, s, y = gaussians()
    with pytest.raises(ValueError, match=r"0\.05 is below the confirmed share 0\.12"):
        metric(s, y, 0.05)


def test_probabilities_are_not_taken_for_flags():
    with pytest.raises(ValueError, match="predicted"):
        pu_metrics([1, 0, 0], [0.9, 0.2, 0.4], 0.5)


@pytest.mark.parametrize("metric", ["f1", "error", "accuracy", "recall", "lee-liu"])
def test_a_search_rejects_a_model_that_flags_nothing(gaussians, metric):
    X, s, _ = gaussians()
    search = GridSearchCV(
        PULogisticRegression(0.3), {"penalty": [1e6, 10]}, scoring=make_pu_scorer(metric, 0.3)
    )
    assert search.fit(X, s).best_params_ == {"penalty": 10}


@pytest.mark.parametrize("metric", ["f1", "error"])
def test_a_threshold_can_be_tuned(gaussians, metric):
    # Trained on tickets alone, the model flags under half of the positives at 0.5.
    X, s, y = gaussians(3000, frequency=0.3)
    scorer = pickle.loads(pickle.dumps(make_pu_scorer(metric, 0.3)))
    tuned = TunedThresholdClassifierCV(PULogisticRegression(s.mean()), scoring=scorer).fit(X, s)
    assert np.mean(tuned.estimator_.predict(X) != y) > 0.2
    assert np.mean(tuned.predict(X) != y) < 0.08  # the Bayes error is 0.06


@pytest.mark.parametrize(("yes", "no"), [(0, 1), (-1, 1), ("no", "yes"), (False, True)])
def test_a_threshold_is_not_tuned_for_the_wrong_class(gaussians, yes, no):
    X, s, _ = gaussians()
    scorer = make_pu_scorer("f1", 0.3, pos_label=yes)
    with pytest.raises(ValueError, match="Recode the labels"):
        TunedThresholdClassifierCV(LogisticRegression(), scoring=scorer).fit(
            X, np.where(s, yes, no)
        )


@pytest.mark.parametrize(
    ("yes", "no", "pos_label"),
    [(1, 0, None), ("Yes", "no", None), ("fail", "ok", "fail"), (2, 1, 2), (0, 1, 0)],
)
@pytest.mark.parametrize("kind", ["scores", "probabilities", "PU"])
def test_a_scorer_knows_the_positive_class_however_it_is_spelled(kind, yes, no, pos_label):
    # Half of the 40 positives are confirmed. They, and 10 of the 60 negatives, lie at x = 1.
    X, rows = (np.arange(100) < 50)[:, None] * 1.0, np.arange(100)
    labels = np.where(rows < 20, yes, no)
    model = {
        "scores": LogisticRegression(class_weight="balanced"),
        "probabilities": DecisionTreeClassifier(class_weight="balanced"),
        "PU": make_pipeline(StandardScaler(), PULogisticRegression(0.4, pos_label=pos_label)),
    }[kind].fit(X, labels)
    expected = {"auc": 11 / 12, "recall": 1, "precision": 0.8, "f1": 8 / 9, "lee-liu": 2}
    expected |= {"error": -0.1, "accuracy": 0.9}
    scorers = {name: make_pu_scorer(name, 0.4, pos_label=pos_label) for name in expected}
    assert {name: s(model, X, labels) for name, s in scorers.items()} == pytest.approx(expected)


def test_no_scorer_fails_on_a_fold(gaussians):
    X, s, _ = gaussians()
    model, rich = PULogisticRegression(0.3).fit(X, s), np.argsort(-s)[:200]
    assert model.score(X[rich], s[rich]) > 0.5
    with pytest.warns(UndefinedMetricWarning):
        assert np.isnan(make_pu_scorer("f1", 0.3)(model, X[s == 0], s[s == 0]))
