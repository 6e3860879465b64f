import numpy as np
import pandas as pd
import pytest

import stepmeans
from stepmeans.core.errors import Refusal
from tests.located import changed, located_policies, says

POLICIES = located_policies()
PLACES = POLICIES.drop_duplicates("postcode")[["postcode", "longitude", "latitude"]]


@pytest.fixture(scope="module")
def bands():
    return stepmeans.fit(POLICIES, 4, by="postcode")


def test_a_known_key_needs_no_other_column_and_no_leading_zeros(bands):
    assert bands.apply(POLICIES[["postcode"]].astype(int)).labels.equals(bands.labels)


def test_a_new_key_takes_the_cluster_of_the_nearest_place(bands):
    random = np.random.default_rng(0)
    east, north = random.uniform(4.5, 8, 60), random.uniform(50.2, 52.5, 60)
    new = bands.apply(pd.DataFrame({"postcode": np.arange(9000, 9060), "longitude": east, "latitude": north}))
    squeeze = np.cos(np.radians(PLACES.latitude.median()))
    distances = np.hypot(squeeze * (east - PLACES[["longitude"]].to_numpy()), north - PLACES[["latitude"]].to_numpy())
    assert new.labels.tolist() == bands.labels[distances.argmin(axis=0)].tolist()
    assert says(new, "60 rows with a new “postcode”") and not says(new, "Check the locations")


def test_a_new_key_with_no_location_and_a_blank_one_are_left_out_with_reasons(bands):
    new = bands.apply(pd.DataFrame({"postcode": ["0007", "9999", None], "age": [30, 40, 50]}))
    assert new.labels.notna().tolist() == [True, False, False]
    assert new.left_out.tolist() == ["the fit never saw this postcode", "no value in postcode"]


def test_new_places_that_are_swapped_or_in_meters_do_not_pass_in_silence(bands):
    new = PLACES.assign(postcode="9999")
    assert says(bands.apply(new.assign(longitude=new.latitude, latitude=new.longitude)), "Check the locations")
    with pytest.raises(Refusal, match="no latitude"):
        bands.apply(new.assign(longitude=3e5, latitude=5e6))


@pytest.mark.parametrize(
    "settings",
    [
        {"by": "postcode", "holdout": 0.3},
        {"by": "postcode", "connected": True, "holdout_where": "year = 2026"},
        {"by": "postcode", "features": "age,location"},
        {"by": "model"},
    ],
)
def test_a_saved_project_reopens_and_labels_its_own_file_as_the_fit_did(tmp_path, settings):
    policies = changed(POLICIES, POLICIES.postcode == "0007", age=np.nan)
    changed(policies, POLICIES.postcode == "0014", longitude=np.nan).to_csv(file := tmp_path / "p.csv", index=False)
    result = stepmeans.fit(file, 4, save=tmp_path / "p.stepmeans", **settings)
    again = stepmeans.load(tmp_path / "p.stepmeans")
    assert again.apply(file).labels.equals(result.labels)
    assert again.labels.equals(result.labels) and again.lookup.equals(result.lookup)
    assert again.steps.equals(result.steps) and again.relativities.equals(result.relativities)


def test_the_lookup_file_has_each_key_as_it_was_written(tmp_path, bands):
    bands.export(lookup_out=tmp_path / "lookup.csv")
    written = pd.read_csv(tmp_path / "lookup.csv", dtype={"postcode": str}, index_col="postcode")
    assert list(written.index) == list(PLACES.postcode) and list(written.columns[:2]) == ["cluster", "relativity"]
    assert written.to_numpy() == pytest.approx(bands.lookup.to_numpy(float))
