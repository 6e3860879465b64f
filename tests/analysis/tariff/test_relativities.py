import numpy as np
import pytest
from scipy.stats import chi2

import stepmeans
from stepmeans.analysis.results.relativities import poisson_limits
from tests.located import changed, located_policies, sums_by


@pytest.mark.parametrize(
    "settings", [{"features": "age"}, {"features": "age", "weight": "exposure"}, {"by": "postcode"}]
)
def test_every_figure_is_a_ratio_of_sums_over_the_fitted_rows(settings):
    policies = located_policies()
    result = stepmeans.fit(policies, 3, holdout_where="year = 2026", **settings)
    sums = sums_by(policies.assign(cluster=result.labels)[policies.year < 2026], "cluster")
    expected = {
        "exposure": sums.exposure,
        "frequency": sums.claims / sums.exposure,
        "severity": sums.claim_amount / sums.claims,
        "pure_premium": sums.claim_amount / sums.exposure,
        "loss_ratio": sums.claim_amount / sums.premium,
        "observed" if "by" in settings else "relativity": sums.claims / sums.expected,
    }
    found = result.relativities
    for name, values in expected.items():
        assert found[name].to_numpy()[:-1] == pytest.approx(values.to_numpy())
    assert found.low.to_numpy()[:-1] == pytest.approx(chi2.ppf(0.025, 2 * sums.claims) / 2 / sums.expected, rel=1e-3)
    assert found.pure_premium["All"] == pytest.approx(sums.claim_amount.sum() / sums.exposure.sum())


def test_the_limits_are_near_the_exact_ones_down_to_no_claims():
    claims = np.array([0.0, 1, 2, 5, 30, 1000])
    low, high = poisson_limits(claims)
    assert low == pytest.approx(np.nan_to_num(chi2.ppf(0.025, 2 * claims)) / 2, abs=0.02)
    assert high == pytest.approx(chi2.ppf(0.975, 2 * claims + 2) / 2, abs=0.03)


def test_relativities_average_one_when_groups_with_other_claims_are_left_out():
    policies = located_policies()
    policies = changed(policies, policies.postcode < "0070", longitude=np.nan, claims=3 * policies.claims)
    found = stepmeans.fit(policies, 3, by="postcode", connected=True).relativities[:-1]
    assert np.average(found.relativity, weights=found.exposure) == pytest.approx(1)
