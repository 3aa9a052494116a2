import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from purisk import PULogisticRegression


@pytest.mark.parametrize(
    ("n", "columns", "prior", "nonnegative", "binds"),
    [
        (300, 3, 0.3, True, False),
        (300, 20, 0.6, True, True),
        (300, 20, 0.6, False, False),
        (30, 50, 0.5, True, True),
        (6000, 3, 0.7, True, True),
    ],
)
def test_the_optimum_matches_a_general_solver(gaussians, n, columns, prior, nonnegative, binds):
    X, s, _ = gaussians(n, apart=2, columns=columns)
    Z, ridge = scale(X), 10 * prior / s.sum()

    def parts(v):
        g = Z @ v[:-2] + v[-2]
        negative = np.logaddexp(0, g).mean() - prior * np.logaddexp(0, g[s == 1]).mean()
        return prior * np.logaddexp(0, -g[s == 1]).mean() + ridge * v[:-2] @ v[:-2] / 2, negative

    # The last variable stands in for the negative part, or for its clamp.
    reference = minimize(
        lambda v: parts(v)[0] + v[-1],
        np.r_[np.zeros(columns + 1), 1],
        method="SLSQP",
        bounds=[(None, None)] * (columns + 1) + [(0 if nonnegative else None, None)],
        constraints={"type": "ineq", "fun": lambda v: v[-1] - parts(v)[1]},
        options={"ftol": 1e-13, "maxiter": 500},
    )
    model = PULogisticRegression(prior, nonnegative=nonnegative).fit(X, s)
    optimum = model.optimum_
    assert np.r_[optimum.weights, optimum.intercept] == pytest.approx(reference.x[:-1], abs=1e-4)
    assert optimum.risk.negative_part == pytest.approx(parts(reference.x)[1], abs=1e-5)
    assert (optimum.multiplier < 1) == binds
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(prior, abs=1e-4)


def test_a_prior_at_the_confirmed_share_is_supervised_learning(gaussians):
    X, s, _ = gaussians()
    supervised = LogisticRegression(tol=1e-10).fit(scale(X), s, np.full(len(s), 0.1))
    ours = PULogisticRegression(s.mean()).fit(X, s)
    assert ours.predict_proba(X) == pytest.approx(supervised.predict_proba(scale(X)), abs=1e-6)


def test_coefficients_are_in_the_tables_units(gaussians):
    X, s, _ = gaussians()
    X = X * [100, 1, 0.01] + 50
    model = PULogisticRegression(0.3).fit(X, s)
    assert X @ model.coef_[0] + model.intercept_ == pytest.approx(model.decision_function(X))


def test_a_long_tails_coefficient_says_what_it_multiplies(gaussians):
    X, s, _ = gaussians(columns=1)
    x = np.exp(3 * X[:, 0])
    model = PULogisticRegression(0.3).fit(pd.DataFrame({"x": x}), s)
    feature = eval(model.coef_names_[0], {"arcsinh": np.arcsinh, "x": x})
    scores = model.decision_function(pd.DataFrame({"x": x}))
    assert feature * model.coef_[0] + model.intercept_ == pytest.approx(scores, abs=1e-3)


def test_rare_features_converge_on_a_tall_table(gaussians):
    X, s, _ = gaussians(20_000)
    # The curvature is first taken from every 50th row, and none of those has this feature.
    X[:, 2] = np.isin(np.arange(20_000), np.arange(1, 1500, 50))
    assert PULogisticRegression(0.3, penalty=1).fit(X, s).optimum_.n_steps < 25


def test_sparse_input_names_the_learner_to_use(gaussians):
    X, s, _ = gaussians()
    with pytest.raises(TypeError, match="PUClassifier"):
        PULogisticRegression(0.3).fit(sparse.csr_array(X), s)
