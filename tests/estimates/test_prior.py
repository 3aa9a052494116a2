import numpy as np
import pytest
from scipy.special import expit

from purisk import estimate_prior
from purisk._data.problem import read_problem
from purisk._estimates.prior import estimate_from_scores
from purisk._theory.likelihood import prior_if_pure, ticket_model
from purisk.datasets import make_pumps


@pytest.mark.parametrize("prior", [0.1, 0.5])
def test_a_clear_signal_pins_the_prior_down(gaussians, prior):
    X, s, _ = gaussians(4000, prior=prior, apart=5)
    estimate = estimate_prior(X, s)
    assert estimate.value == pytest.approx(prior, rel=0.1)
    assert estimate.low == s.mean() < estimate.plausible[0] < estimate.value
    assert prior < estimate.high < 1.4 * prior
    assert estimate.informative
    assert "far too low" in str(estimate)


def test_case_control(gaussians):
    population = gaussians(3000, apart=5)[0]
    others, _, y = gaussians(2000, apart=5, seed=1)
    X, s = np.vstack([others[y == 1], population]), np.repeat([1, 0], [600, 3000])
    estimate = estimate_prior(X, s, sampling="case-control")
    assert estimate.value == pytest.approx(0.3, abs=0.03)
    assert estimate.low == 0 and estimate.high > 0.3


@pytest.mark.parametrize("seed", range(3))
def test_noise_claims_nothing(seed):
    noise = make_pumps(300, readings=8, signal=0, random_state=seed)
    estimate = estimate_prior(noise.X, noise.s, groups=noise.groups)
    assert (estimate.informative, estimate.high) == (False, 1)
    assert estimate.value < 0.3  # a flat ticket rate must not pass for a table of positives
    assert "cannot pin the prior down" in estimate.summary


def test_a_weak_signal_does_not_run_away(gaussians):
    X, s, _ = gaussians(3000, prior=0.06, frequency=0.28, apart=0.75)
    estimate = estimate_prior(X, s)
    assert estimate.value < 0.2
    assert estimate.low < 0.06 < estimate.high


def test_copies_of_rows_do_not_narrow_the_range(gaussians):
    X, s, _ = gaussians(600, apart=4)
    rows = np.repeat(np.arange(600), 8)
    once, copied = estimate_prior(X, s), estimate_prior(X[rows], s[rows], groups=rows)
    assert copied.high == pytest.approx(once.high, rel=0.15)


@pytest.mark.parametrize(("pumps", "readings"), [(300, 10), (600, 2)])
def test_repeated_readings_without_groups_are_refused(pumps, readings):
    fleet = make_pumps(pumps, readings=readings)
    with pytest.raises(ValueError, match=r"repeated readings.*groups"):
        estimate_prior(fleet.X, fleet.s)


def test_a_fully_confirmed_table_hides_little(gaussians):
    X, _, y = gaussians(apart=6)
    estimate = estimate_prior(X, y)
    assert estimate.high < 0.33
    assert "little is hidden" in estimate.summary


def test_on_a_large_table_the_top_decides():
    # Only the top 3% of rows are surely positive. Then comes a shoulder, which the curve lacks.
    rng, rank = np.random.default_rng(0), np.linspace(1, 0, 60_000)
    y = rng.random(len(rank)) < np.interp(rank, [0.6, 0.7, 0.94, 0.97], [0, 0.5, 0.55, 1])
    scores = (rank[:, None] - 0.5) / rank.std()
    estimate = estimate_from_scores(scores, read_problem(scores, y & (rng.random(len(y)) < 0.5)))
    assert estimate.value == pytest.approx(y.mean(), rel=0.085)


def test_positives_that_spread_wider_than_the_rest_are_not_undercounted():
    rng = np.random.default_rng(0)
    y, noise = rng.random(8000) < 0.3, rng.standard_normal(8000)
    scores = np.where(y, 4 + 3 * noise, noise)[:, None]
    scores = (scores - scores.mean()) / scores.std()
    estimate = estimate_from_scores(scores, read_problem(scores, y & (rng.random(8000) < 0.5)))
    assert estimate.value == pytest.approx(y.mean(), rel=0.08)


@pytest.mark.parametrize("sampling", ["single", "case-control"])
def test_scores_that_are_true_log_odds_give_the_prior_whatever_their_shape(sampling):
    # A long tail is far from the normal scores that the bands suppose. Alone, they say 9% too few.
    ratios = []
    for rng in np.random.default_rng(0).spawn(20):
        log_odds = 1.5 * rng.exponential(size=4000) - 3.5
        y = rng.random(4000) < expit(log_odds)
        s = y & (rng.random(4000) < 0.5)
        if sampling == "case-control":
            log_odds, s = np.r_[log_odds[s], log_odds], np.repeat([1, 0], [s.sum(), 4000])
        scores = (log_odds[:, None] - log_odds.mean()) / log_odds.std()
        problem = read_problem(scores, s, groups=range(len(s)), sampling=sampling)
        ratios.append(estimate_from_scores(scores, problem).value / y.mean())
    assert np.mean(ratios) == pytest.approx(1, abs=0.05)


def test_plain_copies_are_not_refused(g_table):
    frame, s, y = g_table(1500)
    rows = np.tile(np.arange(1500), 2)
    assert estimate_prior(frame.iloc[rows], s[rows]).value == pytest.approx(y.mean(), rel=0.2)


def test_tight_kinds_of_failure_are_not_refused():
    rng, y = np.random.default_rng(0), np.arange(1500) < 400
    X = rng.standard_normal((1500, 10))
    X[y] = 0.05 * X[y] + 2 * rng.standard_normal((8, 10))[np.arange(400) % 8]
    estimate = estimate_prior(X, y & (rng.random(1500) < 0.5))
    assert estimate.value == pytest.approx(y.mean(), rel=0.15)


@pytest.mark.parametrize(
    ("sampling", "rates"), [("single", [1 / 4, 1 / 2]), ("case-control", [5 / 21, 5 / 13])]
)
def test_ticket_rates_by_hand(sampling, rates):
    # 2 of 10 rows, at a prior of 0.4: half of the positives, or 2 for 3.2 among the 8 unlabeled.
    problem = read_problem(np.arange(10)[:, None], np.arange(10) < 2, sampling=sampling)
    tickets, z = ticket_model(problem, 0.4), np.array([0.0, 40.0])
    assert tickets.ticket_rate(z) == pytest.approx(rates)
    assert prior_if_pure(problem, rates[1]) == pytest.approx(0.4)
    for s, chance in (np.ones(2), np.array(rates)), (np.zeros(2), 1 - np.array(rates)):
        value, slope = tickets.log_likelihood(z, s)
        assert value == pytest.approx(np.log(chance))
        stepped, _ = tickets.log_likelihood(z + 1e-6, s)
        assert slope == pytest.approx((stepped - value) / 1e-6, abs=1e-5)


def test_a_few_tickets_do_not_pass_for_nearly_all_positives(gaussians):
    draws = (gaussians(2500, frequency=0.06, apart=1.5, seed=seed) for seed in range(4))
    value = np.median([estimate_prior(X, s).value for X, s, _ in draws])
    assert 0.3 / 2 < value < 0.3 * 2
