import numpy as np
import pytest
from scipy.stats import norm

from purisk import check_selection
from purisk.datasets import make_pumps


def check(fleet):
    return check_selection(fleet.X, fleet.s, fleet.y, groups=fleet.groups, n_resamples=199)


def test_selective_tickets_are_found_and_modelled():
    fleet = make_pumps(2000, tickets="selective")
    result, failed = check(fleet), fleet.y == 1
    assert result.selective
    assert result.table.index[0] == "vibration_mm_s"
    assert np.abs(result.propensity(fleet.X) - fleet.propensity)[failed].mean() < 0.08
    assert result.propensity(fleet.X.assign(vibration_mm_s=-10.0)) == pytest.approx(0.02)


def test_false_alarms_stay_rare_with_repeated_rows():
    fleets = (
        make_pumps(200, readings=10, prior=0.25, holdout_pumps=0, random_state=k)
        for k in range(100)
    )
    assert np.mean([check(fleet).selective for fleet in fleets]) <= 0.11


def test_copied_rows_add_no_evidence(gaussians):
    X, s, y = gaussians(400)
    once, thrice = (check_selection(*(np.concatenate([v] * k) for v in (X, s, y))) for k in (1, 3))
    assert thrice.table["z"].tolist() == pytest.approx(once.table["z"].tolist())


def test_repeated_readings_do_not_sharpen_the_propensity(gaussians):
    (X, s, y), rows = gaussians(200), np.arange(200).repeat(5)
    repeated = check_selection(X[rows], s[rows], y[rows], groups=rows)
    assert repeated.propensity(X) == pytest.approx(check_selection(X, s, y).propensity(X))


def test_only_the_order_of_a_features_values_matters(gaussians):
    X, s, y = gaussians(400)
    plain, bent = (check_selection(table, s, y).table["z"] for table in (X, np.exp(X)))
    assert bent.tolist() == pytest.approx(plain.tolist())


def test_p_values_match_the_normal_law_for_one_feature(gaussians):
    result = check_selection(*gaussians(columns=1))
    assert result.p_value == pytest.approx(2 * norm.sf(abs(result.table["z"].item())), abs=0.03)


def test_too_few_outcomes(fleet):
    with pytest.raises(ValueError, match="0 without"):
        check_selection(fleet.X, fleet.s, fleet.s.where(fleet.s == 1), groups=fleet.groups)
