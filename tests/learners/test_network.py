from functools import partial

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from purisk import PUMLPClassifier, load_digits_pu, pu_risk
from purisk._data import jobs
from purisk._learners.perceptron import Perceptron


def test_backpropagation_matches_finite_differences():
    rng = np.random.default_rng(0)
    network = Perceptron([3, 5, 4], np.dtype(float), rng)
    X, slope = rng.standard_normal((8, 3)), rng.standard_normal(8)
    gradient = network.gradient(network.forward(X)[1], slope)

    def objective(parameters):
        network.parameters = parameters
        return network.forward(X)[0] @ slope

    assert gradient == pytest.approx(approx_fprime(network.parameters, objective), abs=1e-6)


def test_the_clamp_stops_overfitting_and_the_history_holds_the_risk():
    digits = load_digits_pu()
    unbiased, clamped = (
        PUMLPClassifier(
            digits.prior,
            nonnegative=flag,
            loss="sigmoid",
            epochs=200,
            weight_decay=0.001,
            scale=False,
        )
        .fit(digits.X, digits.s, monitor=digits.holdout)
        .history_
        for flag in (False, True)
    )
    assert unbiased["unbiased"].iloc[-1] < -0.2
    assert unbiased["clamp_rate"].max() == 0
    assert clamped["clamp_rate"].iloc[-50:].mean() > 0.1
    assert clamped["negative_part"].min() > -0.1
    assert (clamped["nonnegative"] >= clamped["unbiased"].clip(lower=0)).all()
    assert clamped["test_error"].iloc[-1] < unbiased["test_error"].iloc[-1] - 0.1


def test_beta_and_gamma_reach_the_clamp(gaussians):
    X, s, _ = gaussians(300)

    def risks(**settings):
        return PUMLPClassifier(0.8, epochs=40, **settings).fit(X, s).history_["unbiased"].tolist()

    assert risks(beta=100) == risks(nonnegative=False) != risks() != risks(gamma=0.1)


def test_small_batches_give_the_tables_risk_under_a_propensity(gaussians):
    X, s, _ = gaussians(2000)
    propensity = np.where(X[:, 0] > 2, 0.9, 0.03)
    frozen = PUMLPClassifier(
        0.3, epochs=200, positives_per_batch=2, learning_rate=1e-12, scale=False
    )
    frozen.fit(10 * X, s, propensity=propensity)
    scores = frozen.decision_function(10 * X) - frozen.shift_
    whole = pu_risk(scores[s == 1], scores, 0.3, propensity=propensity[s == 1])
    assert abs(whole.unbiased - pu_risk(scores[s == 1], scores, 0.3).unbiased) > 0.3
    assert frozen.history_["unbiased"].mean() == pytest.approx(whole.unbiased, abs=0.1)


def test_a_long_fit_shows_progress(gaussians, monkeypatch, capsys):
    monkeypatch.setattr(jobs, "PROGRESS_DELAY", 0)
    monkeypatch.setattr(jobs, "tqdm", partial(jobs.tqdm, mininterval=0))
    PUMLPClassifier(0.3, epochs=7).fit(*gaussians(100)[:2])
    assert "7/7" in capsys.readouterr().err


def test_monitoring_does_not_touch_training(gaussians):
    X, s, y = gaussians(300)
    plain = PUMLPClassifier(0.3, epochs=5).fit(X, s)
    watched = PUMLPClassifier(0.3, epochs=5).fit(X, s, monitor=(X, y))
    np.testing.assert_array_equal(plain.decision_function(X), watched.decision_function(X))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_precision_follows_the_input(gaussians, dtype):
    X, s, _ = gaussians(300)
    assert PUMLPClassifier(0.3, epochs=1).fit(X.astype(dtype), s)._network.parameters.dtype == dtype


@pytest.mark.parametrize("setting", [{"loss": "zero-one"}, {"epochs": 0}, {"learning_rate": -1}])
def test_bad_settings(gaussians, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        PUMLPClassifier(0.3, **setting).fit(*gaussians(100)[:2])
