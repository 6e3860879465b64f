import numpy as np
import pytest

import stepmeans
from stepmeans.core.credibility import claim_credibility
from stepmeans.data.tariff.holdout import shuffled
from tests.located import changed, deviance, located_policies, says, sums_by

POLICIES = located_policies()
LATEST = POLICIES.year == 2026
WAYS = [{"by": "postcode"}, {"by": "postcode", "connected": True}, {"features": "longitude,latitude"}]


def saved(policies, held, relativities):
    fitted, unseen = policies[~held], policies[held]
    flat = unseen.exposure * fitted.claims.sum() / fitted.exposure.sum()
    return deviance(unseen.claims, flat) - deviance(unseen.claims, flat * relativities[held])


def row_relativities(result):
    return result.relativities.relativity.to_numpy()[result.labels.to_numpy(int) - 1]


@pytest.mark.parametrize("way", WAYS)
def test_deviance_saved_is_the_difference_of_two_poisson_deviances(way):
    result = stepmeans.fit(POLICIES, 4, holdout_where="year = 2026", compare="zone", **way)
    zones = sums_by(POLICIES[~LATEST], "zone")
    strength = claim_credibility(zones.claims.to_numpy(float), zones.exposure.to_numpy()).strength
    today = POLICIES.zone.map((zones.claims + strength) / (zones.expected + strength))
    found = result.test()
    assert found.deviance_saved.tolist() == pytest.approx(
        [saved(POLICIES, LATEST, relativities) for relativities in (row_relativities(result), today)]
    )
    assert (found.verdict == "Holds").equals(found.deviance_saved > 2 * found.error)


@pytest.mark.parametrize("way", [*WAYS, {"by": "postcode", "features": "credible_pure_premium,loss_ratio,age"}])
@pytest.mark.parametrize("holdout", [{"holdout_where": "year = 2026"}, {"holdout": 0.3}])
def test_held_out_claims_teach_nothing(way, holdout):
    held = shuffled(len(POLICIES), 0) < 900 if "holdout" in holdout else LATEST
    wild = changed(POLICIES, held & (POLICIES.postcode < "0100"), claims=4, claim_amount=1e6, exposure=9.0)
    one, other = (stepmeans.fit(data, 4, **way, **holdout) for data in (POLICIES, wild))
    assert one.labels.equals(other.labels) and one.relativities.equals(other.relativities)
    assert one.test().deviance_saved.iloc[0] != other.test().deviance_saved.iloc[0]


def test_a_holdout_gives_the_lookup_of_a_file_without_those_rows():
    held = stepmeans.fit(POLICIES, 4, by="postcode", holdout_where="year = 2026").lookup
    assert held.to_numpy(float) == pytest.approx(
        stepmeans.fit(POLICIES[~LATEST], 4, by="postcode").lookup.to_numpy(float)
    )


@pytest.mark.parametrize("way", WAYS[:2])
def test_choosing_k_sums_five_fits_that_each_miss_a_fifth(way):
    policies = POLICIES.assign(fold=shuffled(len(POLICIES), 0) % 5)
    fits = [stepmeans.fit(policies, 3, holdout_where=f"fold = {fold}", **way) for fold in range(5)]
    scores = stepmeans.choose_k(POLICIES, range="2-3", quick=True, **way).scores
    total = sum(saved(policies, policies.fold == fold, row_relativities(fit)) for fold, fit in enumerate(fits))
    assert scores.deviance_saved[3] == pytest.approx(total)
    assert scores.deviance_error[3] == pytest.approx(np.linalg.norm([fit.test().error.iloc[0] for fit in fits]))


@pytest.mark.parametrize("way", WAYS[::2])
def test_the_users_holdout_has_no_say_in_k(way):
    one, other = (
        stepmeans.choose_k(data, range="2-3", quick=True, holdout_where="year = 2026", **way).scores.deviance_saved
        for data in (POLICIES, changed(POLICIES, LATEST, claims=3, claim_amount=500))
    )
    assert one.notna().all() and one.equals(other)


def test_no_k_is_backed_where_risk_is_flat():
    assert not stepmeans.choose_k(located_policies(risk="flat"), by="postcode", range="2-4", quick=True).clear_groups


def test_what_restates_the_claims_gets_no_verdict():
    result = stepmeans.fit(POLICIES, 3, features="claims,age", holdout=0.3, compare="claims,zone")
    assert result.test().verdict.isin(["Holds", "May be noise"]).tolist() == [False, False, True]


def test_a_comparison_without_a_holdout_says_why_there_is_none():
    assert says(stepmeans.fit(POLICIES, 3, by="postcode", compare="zone"), "“zone” cannot be tested")
