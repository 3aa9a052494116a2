import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn import config_context
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from purisk import PUClassifier, load_digits_pu
from purisk._data.problem import read_problem
from purisk._learners.crossfit import cross_fit
from purisk._learners.envelope import Envelope
from purisk._learners.neighbours import NeighbourGraph, place
from purisk._learners.prototypes import Prototypes
from purisk._learners.relevance import relevant_features
from purisk._learners.stack import fit_stack
from purisk.datasets import make_pumps


@pytest.fixture(scope="module")
def notes():
    rng = np.random.default_rng(0)
    y = (np.arange(600) % 4 == 0).astype(int)
    words = [["fine", "quiet", "routine", "checked"], ["leak", "noise", "hot", "checked"]]
    texts = [" ".join([*rng.choice(words[k], 4), f"tag{rng.integers(300)}"]) for k in y]
    return texts, y * (rng.random(600) < 0.4), y


def test_rankers_that_earn_no_weight_still_order_the_rows():
    s = np.arange(200) % 5 == 0
    backwards = np.column_stack([np.linspace(0, 1, 200) - s] * 2)
    scores = fit_stack(backwards, read_problem(backwards, s), 0.4).scores(backwards)
    assert np.ptp(scores) < 0.001
    assert (np.diff(scores[~s]) > 0).all()


def test_it_learns_a_ring_and_is_calibrated():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((6000, 4))
    truth = 1 / (1 + np.exp(3 * (3 - (X[:, :2] ** 2).sum(axis=1))))
    y = rng.random(6000) < truth
    s = y & (rng.random(6000) < 0.4)
    probability = PUClassifier(truth.mean()).fit(X[:4000], s[:4000]).predict_proba(X[4000:])[:, 1]
    assert np.abs(probability - truth[4000:]).mean() < 0.06


@pytest.mark.parametrize("estimator", [None, KNeighborsClassifier()])
def test_no_row_is_scored_by_a_model_that_saw_its_asset(estimator):
    noise = make_pumps(400, readings=5, signal=0, prior=0.4, label_frequency=0.5)
    model = PUClassifier(0.4, estimator=estimator)
    leaky, honest = (
        roc_auc_score(noise.s, model.fit(noise.X, noise.s, groups).oob_decision_function_)
        for groups in (None, noise.groups)
    )
    assert honest < 0.6 < 0.9 < leaky


def test_the_graph_hides_a_fold_from_itself():
    rng = np.random.default_rng(0)
    X, folds, seeds = rng.standard_normal((200, 3)), np.arange(200) % 5, rng.random(200)
    changed = np.where(folds == 2, 1 - seeds, seeds)
    a, b = (
        NeighbourGraph(X, v, folds, np.random.default_rng(0)).held_out for v in (seeds, changed)
    )
    np.testing.assert_array_equal(a[folds == 2], b[folds == 2])
    assert (a != b)[folds != 2].all()


def test_held_out_scores_never_saw_their_own_ticket():
    rng = np.random.default_rng(0)
    X, s = rng.standard_normal((600, 6)), rng.random(600) < 0.3
    problem = read_problem(X, s)
    fit = cross_fit(problem)
    assert max(roc_auc_score(s, scores) for scores in fit.held_out.T) < 0.6
    # The wrong fold's rankers did see it, and the right fold's repeat the held-out scores.
    assert roc_auc_score(s, fit.ranking.scores(X, (fit.folds + 1) % 5)[:, 0]) > 0.7
    np.testing.assert_allclose(fit.ranking.scores(X[::7], fit.folds[::7]), fit.held_out[::7])


@pytest.mark.parametrize("frequency", [0.3, 0.8])
def test_hidden_positives_in_the_training_table_are_not_marked_down(gaussians, frequency):
    X, s, y = gaussians(2000, frequency=frequency, apart=2, columns=8)
    model, hidden = PUClassifier(0.3).fit(X, s), y[s == 0]
    held_out = expit(model.oob_decision_function_[s == 0] + np.log(1 - frequency))
    stated = model.predict_hidden_proba(X[s == 0])
    assert stated.sum() == pytest.approx(held_out.sum(), rel=0.1)
    assert stated.sum() == pytest.approx(hidden.sum(), rel=0.15)
    assert roc_auc_score(hidden, stated) > roc_auc_score(hidden, held_out) - 0.01


def test_a_prediction_depends_on_the_row_alone(g_table):
    frame, s, _ = g_table(1000)
    model = PUClassifier(0.15).fit(frame, s)
    probability = model.predict_proba(frame)
    assert model.predict_proba(frame.astype("float32")) == pytest.approx(probability, abs=1e-3)
    assert model.predict_proba(frame[5:6]) == pytest.approx(probability[5:6])
    gains = permutation_importance(model, frame, s, n_repeats=2, random_state=0).importances_mean
    assert gains[:2].min() > max(2 * gains[2:].max(), 0)


def test_a_model_stops_growing_with_its_table(gaussians):
    tables = (gaussians(n, frequency=0.02, columns=6)[:2] for n in (21_000, 63_000))
    small, large = (len(pickle.dumps(PUClassifier(0.3).fit(*table)._model)) for table in tables)
    assert large < 1.3 * small


def test_the_stack_bends_a_score_that_is_not_log_odds():
    rng = np.random.default_rng(0)
    z = rng.normal(-2, 3, 40_000)
    s = rng.random(len(z)) < 0.5 * expit(z)
    score = np.where(z > 0, z / 4, z)[:, None] / 2  # it flattens where rows become likely
    stack = fit_stack(score, read_problem(score, s), expit(z).mean())
    assert expit(stack.scores(score))[z > 2].mean() == pytest.approx(
        expit(z[z > 2]).mean(), abs=0.055
    )


def test_few_positives_among_many_columns():
    rng, y = np.random.default_rng(0), np.arange(4000) % 20 == 0
    X, s = rng.standard_normal((4000, 300)), (y & (np.arange(4000) < 600))[:2000].astype(int)
    X[y, :5] += 1.2
    kept, _ = relevant_features(X[:2000], s)
    assert set(kept[:5]) == set(range(5)) and len(kept) < 15
    ours = PUClassifier(0.05).fit(X[:2000], s).decision_function(X[2000:])
    best = average_precision_score(y[2000:], X[2000:, :5].sum(axis=1))
    assert average_precision_score(y[2000:], ours) > 0.85 * best


def test_the_model_that_predicts_keeps_what_the_graph_knew():
    digits = [load_digits_pu(100, random_state=seed) for seed in range(3)]
    errors = [
        np.mean(PUClassifier(d.prior).fit(d.X, d.s).predict(d.holdout[0]) != d.holdout[1])
        for d in digits
    ]
    assert np.mean(errors) < 0.045  # without the prototypes, it is 0.054


def test_shortlists_give_what_all_prototypes_would():
    rng = np.random.default_rng(0)
    X, new = rng.standard_normal((2, 4000, 4))
    target = (np.sin(3 * X[:, 0]) * X[:, 1] > 0).astype(float)
    model = Prototypes(NeighbourGraph(X, target, np.arange(4000) % 5, rng), target, rng)
    weights = cdist(place(new, model.metric), model.centres) ** -16
    difference = model.scores(new) - weights @ model.targets / weights.sum(axis=1)
    assert model.shortlists.shape[1] < len(model.centres) / 5
    assert np.quantile(np.abs(difference), 0.99) < 0.02


def test_a_few_sightings_give_a_niche_in_many_features():
    aucs = []
    for rng in map(np.random.default_rng, range(4)):
        sites = rng.standard_normal((30_000, 6))
        lives = rng.random(len(sites)) < np.exp(-((sites - 0.5) ** 2).sum(axis=1) / 2)
        X, s = np.vstack([sites[lives][-15:], sites[:1000]]), np.arange(1015) < 15
        model = PUClassifier(lives.mean(), sampling="case-control").fit(X, s)
        aucs.append(roc_auc_score(lives[1000:20_000], model.decision_function(sites[1000:20_000])))
    assert np.mean(aucs) > 0.765  # the true niche gives 0.85, and the other rankers alone 0.75


def test_the_envelope_by_hand():
    # Of two rows ±a, the variance is 2a² over the median of chi-squared, which is 0.6745².
    confirmed, others = 0.6745 * np.sqrt(np.array([[0.08, 1], [0.98, 0.25]]) / 2)
    envelope = Envelope(np.sinh([confirmed, -confirmed, others, -others]), np.array([1, 1, 0, 0]))
    # With 0.02 added, 1/0.1 - 1/1 = 9. The second feature is not narrow, and does not count.
    assert envelope.scores(np.sinh([[0, 5], [2, 0]])) == pytest.approx([0, -6], abs=1e-3)


@pytest.mark.parametrize("n_confirmed", [5, 30])
def test_few_rows_and_rare_categories_do_not_seem_narrow(n_confirmed):
    rng, s = np.random.default_rng(0), np.arange(1000) < n_confirmed
    categories = np.eye(60)[rng.integers(60, size=1000)]
    assert Envelope(rng.standard_normal((1000, 600)), s).narrowness < 0.1
    assert Envelope(categories, s).narrowness == 0
    assert Envelope(categories, s).scores(categories).std() == 0


def test_many_faint_columns_are_all_kept():
    rng, s = np.random.default_rng(0), (np.arange(1000) < 30).astype(int)
    kept, _ = relevant_features(rng.standard_normal((1000, 200)) + 0.25 * s[:, None], s)
    assert len(kept) > 150


def test_words_and_numbers_add_up():
    rng, y = np.random.default_rng(0), np.arange(2000) % 4 == 0
    said = np.where(rng.random(2000) < np.where(y, 0.8, 0.2), "hot leak", "all quiet")
    filler = rng.choice([a + b + "x" for a in "abcdefgh" for b in "aeiou"], (2000, 6))
    note = [" ".join([words, *rest]) for words, rest in zip(said, filler, strict=True)]
    X = pd.DataFrame({"note": note, "reading": rng.standard_normal(2000) + 1.2 * y})
    model = PUClassifier(0.25).fit(X[:1200], (y & (rng.random(2000) < 0.5))[:1200])
    # Either column alone allows an AUC of 0.80, and both together 0.89.
    assert roc_auc_score(y[1200:], model.decision_function(X[1200:])) > 0.85


@pytest.mark.parametrize("n", [400, 21_000])
def test_workers_change_nothing(gaussians, n):
    X, s, y = gaussians(n, frequency=0.2)
    serial, parallel = (PUClassifier(0.3, n_jobs=k).fit(X, s) for k in (1, 2))
    np.testing.assert_array_equal(serial.decision_function(X), parallel.decision_function(X))
    assert np.mean(serial.predict(X + 0.001) != y) < 0.1


@pytest.mark.parametrize("estimator", [RandomForestClassifier(30, min_samples_leaf=5), LinearSVC()])
def test_a_bare_classifier_gets_the_encoded_table(fleet, estimator):
    X, y = fleet.holdout
    first, second = (
        PUClassifier(0.2, estimator=estimator)
        .fit(fleet.X, fleet.s, fleet.groups)
        .decision_function(X)
        for _ in range(2)
    )
    assert roc_auc_score(y, first) > 0.85
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("container", [list, pd.Series])
def test_a_text_pipeline(notes, container):
    texts, s, y = notes
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression())
    model = PUClassifier(0.25, estimator=pipeline).fit(container(texts), s)
    assert np.mean(model.predict(container(texts)) != y) < 0.03
    assert model.predict(["hot leak", "quiet and fine"]).tolist() == [1, 0]


@pytest.mark.parametrize("estimator", [None, MultinomialNB()])
def test_sparse_features_stay_sparse(notes, estimator):
    texts, s, y = notes
    # Made dense, this would take a gigabyte.
    X = sparse.hstack([TfidfVectorizer().fit_transform(texts), sparse.coo_array((600, 200_000))])
    with config_context(transform_output="pandas"):
        assert np.mean(PUClassifier(0.25, estimator=estimator).fit(X, s).predict(X) != y) < 0.05


def test_too_few_to_cross_fit():
    with pytest.raises(ValueError, match=r"2 confirmed row\(s\)"):
        PUClassifier(0.1).fit(np.arange(200)[:, None], np.arange(200) < 2)


def test_constant_features_give_the_prior():
    model = PUClassifier(0.3).fit(np.ones((100, 2)), np.arange(100) < 10)
    assert model.predict_proba([[1, 1]])[0, 1] == pytest.approx(0.3, abs=0.01)
