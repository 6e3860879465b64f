import numpy as np
import pytest

import stepmeans
from stepmeans.analysis.results.relativities import credibility_working
from stepmeans.data.tariff.derived import claim_experience
from stepmeans.data.tariff.location import places_of
from tests.located import changed, located_policies, says, sums_by


@pytest.mark.parametrize("seed", range(3))
def test_outcomes_are_summed_and_other_numbers_are_averaged_by_exposure(seed):
    policies = located_policies(seed).sample(frac=0.8, random_state=seed)
    result = stepmeans.fit(policies, 3, by="postcode", features=["age", "severity", "loss_ratio", "frequency"])
    sums = sums_by(policies, "postcode")
    expected = sums.drop(columns="expected").assign(
        age=(policies.age * policies.exposure).groupby(policies.postcode).sum() / sums.exposure,
        severity=sums.claim_amount / sums.claims,
        loss_ratio=sums.claim_amount / sums.premium,
        frequency=sums.claims / sums.exposure,
    )
    assert list(result.lookup.index) == list(sums.index) and result.recipe.row_weight == "exposure"
    for name, values in expected.items():
        assert result.fit.table.numbers(name) == pytest.approx(values.to_numpy(), nan_ok=True)
    assert result.labels.equals(policies.postcode.map(result.lookup.cluster))


def test_without_a_location_credibility_is_that_of_buhlmann_and_straub():
    policies = located_policies().drop(columns="latitude")
    sums, lookup = sums_by(policies, "postcode"), stepmeans.fit(policies, 3, by="postcode", credibility=12).lookup
    assert lookup.raw_relativity.to_numpy() == pytest.approx(sums.claims / sums.expected)
    assert lookup.credible_relativity.to_numpy() == pytest.approx((sums.claims + 12) / (sums.expected + 12))
    means = (lookup.credible_relativity * sums.exposure).groupby(lookup.cluster).transform("sum")
    assert lookup.relativity.to_numpy() == pytest.approx(means / sums.exposure.groupby(lookup.cluster).transform("sum"))
    assert lookup.sort_values("cluster").relativity.is_monotonic_increasing


@pytest.mark.parametrize("credibility", [None, 7])
@pytest.mark.parametrize("unlocated", [0, 10])
def test_the_working_of_a_place_gives_its_credible_relativity(credibility, unlocated):
    policies = located_policies()
    lost = policies.postcode.astype(int) < 7 * unlocated
    policies = changed(policies, lost, longitude=np.nan, claims=3 * policies.claims)
    fit = stepmeans.fit(policies, 3, by="postcode", credibility=credibility).fit
    sums, found, places = sums_by(policies, "postcode"), claim_experience(fit.table), places_of(fit.table)
    assert credibility in (None, found.strength)
    for row in range(unlocated, len(sums)):
        near = found.relativities[places.neighbors_of(row)]
        above, below = sums.claims.iloc[row], sums.expected.iloc[row]
        theta = (above + found.strength * near.sum()) / (below + found.strength * len(near))
        assert found.relativities[row] == pytest.approx(theta)
        assert float(credibility_working(fit, row).headline.split("= ")[1]) == pytest.approx(theta, rel=1e-3)


def test_claims_with_no_exposure_are_no_part_of_a_working():
    policies = located_policies()
    fit = stepmeans.fit(changed(policies, policies.postcode == "0000", exposure=0), 3, by="postcode").fit
    theta = claim_experience(fit.table).relativities
    assert theta[0] == pytest.approx(theta[places_of(fit.table).neighbors_of(0)].mean())
    assert "no fitted exposure" in credibility_working(fit, 0).notes[0]


def test_a_key_whose_rows_lie_all_over_the_map_borrows_from_no_neighbors():
    policies = located_policies()
    with_, without = (stepmeans.fit(data, 2, by="model") for data in (policies, policies.drop(columns="latitude")))
    assert says(with_, "are no places") and places_of(with_.fit.table) is None
    assert with_.lookup.equals(without.lookup)


def test_addresses_around_a_postcode_still_make_a_place():
    policies = located_policies()
    policies["longitude"] += np.random.default_rng(0).normal(0, 0.1, len(policies))
    assert says(stepmeans.fit(policies, 2, by="postcode"), "borrowing from neighbors")


@pytest.mark.parametrize(("risk", "by_chance"), [("flat", True), ("smooth", False)])
def test_differences_that_are_only_chance_are_called_so(risk, by_chance):
    result = stepmeans.fit(located_policies(risk=risk), 3, by="postcode")
    assert says(result, "no more than by chance") == by_chance
    assert (np.ptp(result.relativities.relativity) < 0.02) == by_chance


def test_losses_are_capped_by_row_before_they_are_weighed():
    policies = located_policies()
    capped = policies.assign(claim_amount=policies.claim_amount.clip(upper=1500))
    one, other = (
        stepmeans.fit(data, 3, by="postcode", features="credible_pure_premium", loss_cap=cap).lookup
        for data, cap in ((policies, 1500), (capped, None))
    )
    assert one.credible_pure_premium.to_numpy() == pytest.approx(other.credible_pure_premium.to_numpy())
