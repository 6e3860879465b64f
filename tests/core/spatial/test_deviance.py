import numpy as np
import pytest
from scipy.stats import poisson

from stepmeans.core.spatial.deviance import deviance_saved


def test_it_is_twice_the_gain_in_log_likelihood_and_its_error_is_its_spread():
    random = np.random.default_rng(0)
    relativity, expected = random.lognormal(0, 0.2, 2000), random.uniform(0, 0.3, 2000)
    draws = random.poisson(relativity * expected, (400, 2000)).astype(float)
    savings = np.array([deviance_saved(relativity, claims, expected) for claims in draws])
    gain = poisson.logpmf(draws[0], relativity * expected) - poisson.logpmf(draws[0], expected)
    assert savings[0, 0] == pytest.approx(2 * gain.sum())
    assert savings[:, 1].mean() == pytest.approx(savings[:, 0].std(), rel=0.1)


def test_one_rate_for_all_and_no_rows_save_nothing():
    assert deviance_saved(np.ones(3), np.array([0.0, 1, 2]), np.ones(3)) == (0, 0)
    assert deviance_saved(*np.empty((3, 0))) == (0, 0)


def test_a_few_rows_without_claims_prove_nothing():
    saved, error = deviance_saved(np.full(5, 0.8), np.zeros(5), np.full(5, 0.1))
    assert 0 < saved < 2 * error


def test_a_claim_where_the_relativity_is_zero_costs_a_finite_amount():
    assert -np.inf < deviance_saved(np.zeros(2), np.array([0.0, 1.0]), np.full(2, 0.1)).deviance < -20
