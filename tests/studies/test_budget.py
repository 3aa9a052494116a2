import numpy as np
import pytest

from purisk import batch_budget


def test_counts_by_hand():
    budget = batch_budget([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], 3, groups=list("aaabcdefgh"))
    assert (budget.confirmed_rows, budget.confirmed_assets) == (4, 2)
    assert budget.effective_positives == pytest.approx(4**2 / (3**2 + 1))
    assert budget.chance_of_no_positive == pytest.approx(6 / 10 * 5 / 9 * 4 / 8)


def test_the_noise_matches_simulated_batches(gaussians):
    X, s, _ = gaussians(4000)
    losses, rng = np.logaddexp(0, X[:, 0]), np.random.default_rng(0)
    confirmed, unlabeled = (
        rng.choice(losses[s == k], (5000, n)).mean(axis=1) for k, n in ((1, 8), (0, 56))
    )
    simulated = np.std((1 - 0.12) * unlabeled - (0.3 - 0.12) * confirmed)
    budget = batch_budget(s, 64, prior=0.3, scores=X[:, 0])
    assert budget.table.loc[8, "noise"] == pytest.approx(simulated, rel=0.03)


def test_the_best_and_the_needed_count():
    # With unit spreads the variance is 1 / (100 - k) + 0.25 ** 2 / k: least at k = 20.
    budget = batch_budget(np.arange(500) < 50, 100, prior=0.25, sampling="case-control", noise=0.15)
    assert (budget.best_positives_per_batch, budget.positives_needed) == (20, 6)


def test_an_assets_rows_that_arrive_together_count_as_one():
    rows = np.arange(500)
    budget = batch_budget(rows < 48, 100, groups=rows // 4, prior=0.25, sampling="case-control")
    # 2 positives come from one asset, and 20 from five.
    variances = budget.table["noise_with_duplicates"][[2, 20]] ** 2
    assert variances.tolist() == pytest.approx([1 / 98 + 0.25**2, 1 / 80 + 0.25**2 / 5])


def test_near_duplicates_are_found_without_assets(gaussians):
    X, s, _ = gaussians(columns=8)
    rows = np.flatnonzero(s)
    X[rows[:15]] = X[rows[15:30]] + 0.01
    assert batch_budget(s, 32, X=X).near_duplicates == pytest.approx(30, abs=2)


def test_exact_copies_add_no_worth(gaussians):
    X, s, _ = gaussians(columns=8)
    budget = batch_budget(np.r_[s, s], 32, X=np.vstack([X, X]))
    assert (budget.confirmed_rows, budget.effective_positives) == pytest.approx((240, 120))


def test_a_crowded_table_has_few_near_duplicates(gaussians):
    X, s, _ = gaussians(20_000, columns=2)
    assert batch_budget(s, 32, X=X).near_duplicates < 0.04 * s.sum()


def test_unrelated_rows_of_an_asset_count_in_full(gaussians):
    X, s, _ = gaussians(columns=8)
    budget = batch_budget(s, 32, X=X, groups=np.arange(1000) % 20)
    assert budget.effective_positives == pytest.approx(120, rel=0.2)
