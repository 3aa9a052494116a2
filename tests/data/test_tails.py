import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

from purisk._data.encoding import Encoder
from purisk._data.tails import arcsinh

RNG = np.random.default_rng(0)


def test_wild_values_cost_no_accuracy(g_table, learner):
    (X, s, _), (new, _, y) = g_table(1500), g_table(4000, seed=1)

    def auc(spoil):
        train, test = (t.drop(columns="b").assign(a=spoil(t["a"])) for t in (X, new))
        return roc_auc_score(y, learner(0.15).fit(train, s).decision_function(test))

    clean = auc(lambda a: a)
    assert clean > 0.89
    assert auc(lambda a: a.mask(a.index == 7, -9999)) > clean - 0.02
    assert auc(lambda a: a.mask(a.index % 50 == 7, 3.4e38)) > clean - 0.02
    assert auc(lambda a: np.exp(2 * a)) > clean - 0.02


@pytest.mark.parametrize(
    "codes",
    [
        [-9999],
        [3.4e38],
        [-1.7e308],
        [-999] * 20,
        [-9999, -999, 9999] * 5,
        [3.4e38, 3.4001e38] * 900,
    ],
)
@pytest.mark.parametrize("readings", [RNG.normal(size=1000), RNG.integers(4, size=1000)])
def test_a_no_data_code_is_a_gap(readings, codes):
    coded, blank = (np.r_[readings, v][:, None] for v in (codes, np.full(len(codes), np.nan)))
    before, encoder = coded.copy(), Encoder()
    assert encoder.fit_transform(coded) == pytest.approx(Encoder().fit_transform(blank))
    assert encoder.transform(coded[-1:]).tolist() == [[0, 1]]
    assert (coded == before).all()


def test_a_lone_spike_is_a_reading():
    encoder = Encoder()
    features = encoder.fit_transform(np.r_[RNG.normal(size=1000), 200][:, None])
    assert (encoder.feature_names, features.argmax()) == (["0"], 1000)
    assert features[:1000].std() > 0.95


def test_ordinary_columns_are_only_standardised():
    n = 20_000
    rare = RNG.random(n) < 0.001
    X = np.c_[RNG.normal(size=n), RNG.exponential(size=n), RNG.poisson(0.2, n), rare]
    X = np.c_[X, rare * RNG.uniform(50, 100, n), RNG.standard_t(8, n)]
    assert np.allclose(Encoder().fit_transform(X), StandardScaler().fit_transform(X))


def test_a_code_first_seen_at_prediction_does_not_overflow():
    encoder = Encoder(dtype=np.float32).fit(RNG.normal(0, 0.01, (50, 1)))
    assert encoder.transform([[3.4e38]]).item() == 1e6


def test_arcsinh_agrees_with_numpy_on_all_of_single_precision():
    sizes = np.r_[0, np.geomspace(1e-30, 3.4e38, 500)].astype(np.float32)
    values = np.r_[sizes, -sizes]
    assert arcsinh(values) == pytest.approx(np.arcsinh(values, dtype=float), rel=1e-14, abs=1e-15)
