import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from purisk import PUClassifier, PULogisticRegression, compare_baselines
from purisk._studies.baselines import judge
from purisk._studies.holdout_metrics import HoldoutMetrics


def compare(fleet, **changes):
    options = {
        "holdout": fleet.holdout,
        "mature": fleet.mature,
        "groups": fleet.groups,
        "holdout_groups": fleet.holdout_groups,
        "estimator": PULogisticRegression(0.2),
    }
    return compare_baselines(fleet.X, fleet.s, 0.2, **options | changes)


@given(st.integers(0, 1000))
def test_weighted_metrics_match_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    y, probability = np.arange(40) % 2, np.r_[0.9, rng.random(39).round(1)]
    units, weights = np.arange(40) // 4, rng.exponential(size=10)
    by_row, flags = {"sample_weight": weights[units]}, probability > 0.5
    expected = [
        metrics.roc_auc_score(y, probability, **by_row),
        metrics.average_precision_score(y, probability, **by_row),
        metrics.brier_score_loss(y, probability, **by_row),
        metrics.recall_score(y, flags, **by_row),
        metrics.precision_score(y, flags, **by_row),
        40 * np.average(flags, weights=weights[units]),
    ]
    assert HoldoutMetrics(y, probability, units)(weights[None])[0] == pytest.approx(expected)


def test_the_three_models_are_what_they_claim(fleet):
    probabilities, known = compare(fleet).probabilities, fleet.mature.notna()
    fits = {
        "PU": (0.2, fleet.X, fleet.s),
        "ticket-versus-unlabeled": (fleet.s.mean(), fleet.X, fleet.s),
        "mature-label supervised": (fleet.mature.mean(), fleet.X[known], fleet.mature[known]),
    }
    for name, (prior, X, labels) in fits.items():
        expected = PULogisticRegression(prior).fit(X, labels).predict_proba(fleet.holdout[0])[:, 1]
        assert probabilities[name].to_numpy() == pytest.approx(expected)


def test_pu_and_tickets_share_one_cross_fit(fleet):
    fits = []

    class Counted(LogisticRegression):
        def fit(self, X, y):
            fits.append(len(y))
            return super().fit(X, y)

    compare(fleet, estimator=Counted(), mature=None)
    in_the_comparison = len(fits)
    PUClassifier(0.2, estimator=Counted()).fit(fleet.X, fleet.s, fleet.groups)
    assert len(fits) == 2 * in_the_comparison > 0


def test_pu_gains_calibration(fleet):
    verdicts = compare(fleet, estimator=None).differences["verdict"]
    assert verdicts["ticket-versus-unlabeled", "brier"] == "PU is better"
    assert verdicts["ticket-versus-unlabeled", "review_volume"] == "PU flags more"


def test_a_tie_is_called_a_tie(gaussians):
    (X, _, y), (X_test, _, y_test) = gaussians(), gaussians(seed=1)
    differences = compare_baselines(X, y, 0.3, holdout=(X_test, y_test)).differences
    assert set(differences["verdict"]) == {"no clear difference"}


@pytest.mark.parametrize(
    ("noise", "better", "verdicts"),
    [
        (2, "PU", ["PU is better", "PU is better"]),
        (2, "other", ["PU is worse", "PU is worse"]),
        # Only paired resamples can see this: it is far less than either model's own interval.
        (0.3, "PU", ["negligible difference", "PU is better"]),
    ],
)
def test_verdicts_on_a_model_and_its_noisy_copy(gaussians, noise, better, verdicts):
    X, _, y = gaussians(5000, prior=0.5, apart=2)
    log_odds = 2 * X[:, 0] - 2
    models = {name: log_odds + (name != better) * noise * X[:, 1] for name in ("other", "PU")}
    differences = judge(expit(pd.DataFrame(models)), y, np.arange(5000), 0, None, 250).differences
    assert differences["verdict"]["other"][["auc", "brier"]].tolist() == verdicts


def test_intervals_widen_with_repeated_readings(fleet):
    by_asset, by_row = compare(fleet), compare(fleet, groups=None, holdout_groups=None)
    widths = [np.ptp(r.intervals.loc[("PU", "brier"), ["low", "high"]]) for r in (by_asset, by_row)]
    assert widths[0] / widths[1] == pytest.approx(np.sqrt(3), rel=0.2)


def test_refusals(fleet):
    X, y = fleet.holdout
    shared = fleet.holdout_groups.replace(fleet.holdout_groups.iloc[0], fleet.groups[0].lower())
    cases = {
        f"(?i)shares 1 asset.*{fleet.groups[0]}": {"holdout_groups": shared},
        "together": {"holdout_groups": None},
        "also in the training table": {
            "holdout": (fleet.X, fleet.y),
            "groups": None,
            "holdout_groups": None,
        },
        "blank outcome": {"holdout": (X, y.where(y == 1))},
        "Both classes": {"holdout": (X, 0 * y)},
        "outcome 0 to": {"mature": fleet.mature.fillna(0)},
        "needs 3 assets": {"mature": fleet.mature.where(fleet.mature == 1)},
    }
    for message, changes in cases.items():
        with pytest.raises(ValueError, match=message):
            compare(fleet, **changes)
