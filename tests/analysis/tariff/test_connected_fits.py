from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import stepmeans
from stepmeans.data.tariff.location import places_of
from stepmeans.model.examples.samples import SAMPLES
from tests.core.spatial.layouts import LAYOUTS, country, pieces
from tests.located import located_policies, says


@pytest.mark.parametrize(("layout", "at_one_point"), [*((layout, 1) for layout in LAYOUTS), ("even", 6)])
def test_in_every_pass_each_territory_is_one_piece_on_the_map_and_has_its_share(layout, at_one_point):
    xy, exposure, _, claims = country(layout, "smooth", 600, 20_000, 0)
    east, north = xy[np.arange(600) // at_one_point].T
    places = pd.DataFrame({"key": range(600), "easting": east, "northing": north, "exposure": exposure})
    result = stepmeans.fit(places.assign(claims=claims), 10, by="key", connected=True, min_share="4%")
    cells = places_of(result.fit.table).cells
    islands = cells.island.max()
    assert says(result, "counted as touching the nearest land") == (layout == "bay") == bool(islands)
    for labels in result.fit.run.every:
        assert 10 <= pieces(cells.side_places, labels) <= 10 + islands
        assert np.bincount(labels, exposure).min() >= 0.04 * exposure.sum() * (1 - 1e-9)
    assert result.relativities.relativity[:-1].is_monotonic_increasing


def test_rows_at_one_point_that_are_parted_are_pointed_out():
    policies = located_policies(places=3, rows=60)
    assert says(stepmeans.fit(policies, 4, features="age", connected=True), "rows at one point")


@pytest.mark.parametrize("seed", range(3))
def test_with_one_feature_no_way_to_cut_the_groups_beats_the_proven_optimum(seed):
    result = stepmeans.fit(located_policies(seed, places=14), 4, by="postcode", thorough=True, scale="none")
    groups = result.lookup.sort_values("credible_frequency")
    values, weights = groups.credible_frequency.to_numpy(), groups.exposure.to_numpy()

    def objective(cuts):
        parts = zip(np.split(values, cuts), np.split(weights, cuts), strict=True)
        return sum(own @ (part - np.average(part, weights=own)) ** 2 for part, own in parts)

    assert result.objective == pytest.approx(min(map(objective, combinations(range(1, 14), 3))))
    assert says(result, "optimum is proven")


def test_the_samples_territories_beat_its_zones_on_the_latest_year():
    sample = next(sample for sample in SAMPLES if sample.job == "Territories")
    settings = {**sample.settings, "connected": True, "holdout_where": "year = 2026", "compare": "zone"}
    found = stepmeans.fit(sample.path, **settings).test()
    assert found.verdict.iloc[0] == "Holds" and found.deviance_saved.is_monotonic_decreasing
