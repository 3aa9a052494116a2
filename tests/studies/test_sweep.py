import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression

from purisk import PUClassifier, PULogisticRegression, prior_sweep, pu_risk

PRIORS = [0.12, 0.16, 0.2, 0.25, 0.3]


def test_each_row_is_what_a_refit_gives(learner, fleet):
    sweep = prior_sweep(
        fleet.X, fleet.s, PRIORS[::-1], estimator=learner(0.9), groups=fleet.groups, top=50
    )
    middle, last = (learner(prior).fit(fleet.X, fleet.s, fleet.groups) for prior in (0.2, 0.3))
    unlabeled = fleet.X[fleet.s == 0]
    at_middle, scores = (
        model.oob_decision_function_
        if learner is PUClassifier
        else model.decision_function(fleet.X)
        for model in (middle, last)
    )
    a, b = at_middle[fleet.s == 0], scores[fleet.s == 0]
    hidden = expit(b + np.log(1 - fleet.s.mean() / 0.3))  # Bayes' rule, in odds

    row = sweep.table.loc[0.3]
    assert sweep.probabilities[0.3].to_numpy() == pytest.approx(hidden, abs=1e-4)
    assert sweep.probabilities.index.equals(unlabeled.index)
    assert row["review_volume"] == (hidden > 0.5).sum()
    assert row["rank_correlation"] == pytest.approx(spearmanr(a, b)[0], abs=1e-4)
    assert row["top_overlap"] == len(set(np.argsort(-a)[:50]) & set(np.argsort(-b)[:50])) / 50
    expected = pu_risk(scores[fleet.s == 1], scores, 0.3).negative_part
    assert row["negative_part"] == pytest.approx(expected, abs=1e-5)
    assert sweep.held_out == (learner is PUClassifier)


def test_a_propensity_enters_the_fit_and_the_probabilities(gaussians):
    X, s, _ = gaussians()
    learner, propensity = PULogisticRegression(0.3), np.where(X[:, 1] > 0, 0.6, 0.2)
    sweep = prior_sweep(X, s, [0.3], estimator=learner, propensity=propensity)
    hidden = learner.fit(X, s, propensity=propensity).predict_hidden_proba(X, propensity=propensity)
    assert sweep.probabilities[0.3].to_numpy() == pytest.approx(hidden[s == 0])


def test_nothing_is_hidden_at_the_confirmed_share(fleet):
    table = prior_sweep(fleet.X, fleet.s, [fleet.s.mean()], groups=fleet.groups).table
    assert table[["hidden_positives", "review_volume"]].iloc[0].tolist() == pytest.approx([0, 0])


def test_many_readings_do_not_put_healthy_assets_up_for_review():
    # 30 pumps failed with no ticket. Every healthy pump has some reading that looks failed.
    rng, pump = np.random.default_rng(0), np.repeat(np.arange(300), 50)
    y = pump < 60
    X = rng.standard_normal((len(y), 3)) + [2, 0, 0] * y[:, None]
    s = (pump < 30) & (np.arange(len(y)) % 50 == 49)
    sweep = prior_sweep(X, s, [0.2], groups=pump, estimator=PULogisticRegression(0.2))
    assert sweep.table["review_assets"].item() == pytest.approx(30, abs=4)


def test_workers_change_nothing(fleet):
    tables = [
        prior_sweep(fleet.X, fleet.s, PRIORS, estimator=LogisticRegression(), n_jobs=k).table
        for k in (1, 2)
    ]
    assert tables[0].to_numpy() == pytest.approx(tables[1].to_numpy(), abs=1e-9)


def test_the_learners_design_is_kept(gaussians):
    X, s, _ = gaussians()
    learner = PULogisticRegression(0.5, sampling="case-control")
    assert prior_sweep(X, s, [0.05], estimator=learner).table[
        "hidden_positives"
    ].item() == pytest.approx(44)


@pytest.mark.parametrize(
    ("priors", "message"), [([], "1 to 100"), ([0.2, 0.01], "below"), ([8], "0.08")]
)
def test_bad_priors(fleet, priors, message):
    with pytest.raises(ValueError, match=message):
        prior_sweep(fleet.X, fleet.s, priors)
