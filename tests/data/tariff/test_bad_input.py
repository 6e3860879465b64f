"""Bad exposure and bad locations get a refusal or a counted note, and no row is lost."""

import numpy as np
import pytest

import stepmeans
from stepmeans.core.errors import Refusal
from stepmeans.data.tariff.location import places_of
from tests.located import changed, located_policies, says

POLICIES = located_policies()
THREE, ONE_PLACE = POLICIES.index < 3, POLICIES.postcode == "0007"
EAST, NORTH = POLICIES.longitude, POLICIES.latitude


@pytest.mark.parametrize("connected", [False, True])
@pytest.mark.parametrize(
    ("policies", "settings", "words"),
    [
        (changed(POLICIES, THREE, exposure=-0.5), {}, "negative in 3 rows, first in row 1"),
        (changed(POLICIES, THREE, exposure=np.nan), {}, "blank in 3 rows"),
        (changed(POLICIES, THREE, exposure=0, claims=1), {}, "3 rows with no exposure, 3 of them with claims"),
        (changed(POLICIES, ONE_PLACE, exposure=0), {}, "1 group with a row weight of 0"),
        (changed(POLICIES, THREE, longitude=5.0), {}, "3 groups with more than one location"),
        (changed(POLICIES, THREE, longitude=0, latitude=0), {}, "3 rows with a location of 0, 0"),
        (POLICIES, {"location": "latitude,longitude"}, "“longitude” is taken as the longitude"),
        (POLICIES.assign(x=NORTH, y=EAST - 110), {"location": "x,y"}, "the two are swapped"),
        (POLICIES.assign(longitude=70_000 * EAST, latitude=111_000 * NORTH), {}, "taken as meters"),
        (POLICIES.assign(longitude=4.0, latitude=50.0), {"credibility": 5}, "40 places"),
        (POLICIES.assign(latitude=50.0), {"credibility": 5}, "40 places"),
    ],
)
def test_an_oddity_is_noted_and_every_row_is_labeled(policies, settings, words, connected):
    result = stepmeans.fit(policies, 3, by="postcode", connected=connected, **settings)
    assert says(result, words)
    assert result.labels.notna().all() and result.labels.nunique() == 3
    assert result.relativities.loc["All", "claims"] == policies.claims.sum()


@pytest.mark.parametrize(
    ("policies", "settings", "words"),
    [
        (changed(POLICIES, ONE_PLACE, exposure=-1), {}, "less than 0 in 1 group, first for postcode “0007”"),
        (POLICIES.assign(claims=0), {}, "nothing to weigh"),
        (POLICIES.assign(longitude=NORTH, latitude=EAST - 110), {}, "swapped"),
        (POLICIES.drop(columns="latitude"), {"connected": True}, "need a location"),
        (POLICIES, {"connected": True, "min_share": "40%"}, "cannot each have 40%"),
        (POLICIES, {"connected": True, "by": "model"}, "no places"),
        (POLICIES, {"by": "claims"}, "is an outcome"),
        (POLICIES, {"holdout_where": "year > 3000"}, "true for no row"),
    ],
)
def test_what_cannot_be_done_is_refused(policies, settings, words):
    with pytest.raises(Refusal, match=words):
        stepmeans.fit(policies, 3, **{"by": "postcode"} | settings)


def test_a_key_with_no_location_joins_a_band_but_no_connected_territory():
    policies = changed(POLICIES, ONE_PLACE, longitude=np.nan)
    bands, joined = (stepmeans.fit(policies, 3, by="postcode", connected=way) for way in (False, True))
    assert says(bands, "1 with no location") and bands.labels.notna().all()
    assert joined.labels.isna().equals(ONE_PLACE) and set(joined.left_out) == {"no value in location"}


def test_degrees_and_meters_give_the_distances_on_the_ground():
    grid = POLICIES.assign(longitude=70_000 * EAST, latitude=111_000 * NORTH)
    round_, flat = (places_of(stepmeans.fit(data, 2, by="postcode").fit.table).xy for data in (POLICIES, grid))
    assert round_ - round_[0] == pytest.approx(flat - flat[0], rel=0.02)
