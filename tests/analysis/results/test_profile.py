from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import adjusted_rand_score

from stepmeans.analysis.fit.naming import Naming
from stepmeans.analysis.recipe.parts import Measure
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.analysis.results import traits
from stepmeans.analysis.results.cross_tab import MOST_GROUPS, cross_tab
from stepmeans.analysis.results.profile import Profile
from stepmeans.data.status import RowCode
from stepmeans.data.steps.formula import Formula
from tests.tables import fit_of, fit_table, random_table, table_of

FREQUENCY = Measure("claims", "years")


@pytest.fixture
def fit():
    """Two clusters, and a last row that is left out."""
    table = table_of(
        age=[20, 22, 60, 64, None],
        years=[1, 3, 2, 2, 2],
        claims=[1, 1, 0, 1, 2],
        paid=[100, None, 0, 50, 30],
        zone=["a", "b", "b", None, "a"],
    )
    recipe = Recipe((Feature("age"),), k=2, row_weight="years", cluster_names=("Young",), measures=(FREQUENCY,))
    return fit_table(table, recipe)


def values(figures):
    return {figure.title: figure.values.tolist() for figure in figures}


def test_a_profile_worked_by_hand(fit):
    profile = Profile(fit)
    assert profile.lines == ["1 Young", "2", "Left out", "All"]
    sizes = values(profile.sizes())
    assert (sizes["Rows"], sizes["years"]) == ([2, 2, 1, 5], [4, 4, 2, 10])
    assert sizes["Share"] == approx([0.5, 0.5, np.nan, 1], nan_ok=True)
    assert values(profile.measures()) == {"claims / years": [0.5, 0.25, 1, 0.5], "Relativity": [1, 0.5, 2, 1]}
    assert values(profile.totals())["paid"] == [100, 50, 30, 180]
    assert values(profile.means())["age"] == approx([21.5, 62, np.nan, 41.75], nan_ok=True)
    assert [profile.mean("age").shown(line) for line in range(4)] == ["21.50", "62.00", "", "41.75"]


def test_a_gap_counts_neither_above_nor_below_the_line_and_is_named(fit):
    figures = Profile(fit).measure(Measure("paid", "years"))
    assert figures[0].values == approx([100, 12.5, 15, 180 / 7])
    assert "1 row in “paid / years”" in Profile(fit).table_of("", figures).notes[0]


def test_a_subset_is_its_own_portfolio(fit):
    profile = Profile(fit, only=np.array([True, False, True, True, False]))
    assert profile.lines[-2:] == ["2", "All"]
    assert values(profile.measures())["claims / years"] == [1, 0.25, 0.4]


def test_a_totals_row_is_not_counted(fit):
    table = replace(fit.table, status=fit.table.status.marked(np.array([4]), RowCode.TOTAL))
    assert values(Profile(fit_table(table, fit.recipe)).sizes())["years"] == [4, 4, 8]


def test_means_are_in_original_units_and_derived_ratios_have_no_total(fit):
    recipe = fit.recipe.but(formulas=(Formula.ratio("rate", "claims", "years"),)).with_feature("age", log=True)
    profile = Profile(fit_table(fit.table, recipe))
    assert values(profile.means())["age"][0] == 21.5
    assert values(profile.means())["rate"] == approx([0.5, 0.25, 1, 0.5])
    assert "rate" not in values(profile.totals())


def test_a_cross_tab_adds_up_and_keeps_blanks(fit):
    table = cross_tab(Profile(fit), "ZONE")
    assert table.groups == ["a", "b", "(blank)", "All"]
    assert table.rows.tolist() == [[1, 1, 0, 2], [0, 1, 1, 2], [1, 0, 0, 1], [2, 2, 1, 5]]
    assert table.shares[0].tolist() == [0.25, 0.75, 0, 1]


@pytest.mark.parametrize("levels", [1, 3, MOST_GROUPS + 15])
def test_cross_tab_agrees_with_pandas_and_scikit_learn(levels):
    random = np.random.default_rng(levels)
    zones = [f"z{i % levels:02}" for i in range(200)]
    fit = fit_of(table_of(x=(random.random(200) + np.arange(200) % levels).tolist(), zone=zones), k=3)
    table = cross_tab(Profile(fit), "zone")
    if levels > MOST_GROUPS:
        assert table.groups[-2] == "(15 others)"
        assert table.rows[-1, :-1].sum() == 200
        assert "share one column" in table.verdict
    else:
        assert table.rows.tolist() == pd.crosstab(fit.run.labels, np.array(zones), margins=True).to_numpy().tolist()
        assert table.agreement == approx(adjusted_rand_score(zones, fit.run.labels))


def test_a_column_of_many_numbers_is_put_in_round_bands():
    fit = fit_of(table_of(rate=[None, *(step / 100 for step in range(70))], note=["a"] * 71), k=2)
    table = cross_tab(Profile(fit), "rate")
    assert table.groups[:3] + table.groups[-3:] == ["<0.1", "0.1 to <0.2", "0.2 to <0.3", "0.6+", "(blank)", "All"]
    assert table.rows[-1].tolist() == [10] * 7 + [1, 71]


@pytest.mark.parametrize("scale", ["zscore", "range", "none"])
def test_centroids_and_variance_explained_agree_with_pandas_under_any_scale(scale):
    x, y, z = np.random.default_rng(0).normal(5, 3, size=(3, 80))
    gapped = [None if row % 4 == 0 else value for row, value in enumerate(z + x)]
    fit = fit_of(table_of(x=x.tolist(), y=y.tolist(), z=gapped), {"x": 2, "z": 0}, k=3, scale=scale)
    frame = pd.DataFrame({"x": x, "y": y, "z": gapped}, dtype=float)
    by_cluster = frame.groupby(fit.run.labels)
    within = ((frame - by_cluster.transform("mean")) ** 2).sum()
    assert traits.standardized_centroids(fit) == approx(((by_cluster.mean() - frame.mean()) / frame.std()).to_numpy())
    assert traits.variance_explained(fit) == approx((1 - within / ((frame - frame.mean()) ** 2).sum()).to_numpy())


def test_a_category_is_explained_as_one_feature_and_a_constant_not_at_all():
    fit = fit_of(table_of(same=[0.1] * 6, kind=list("aabbcc")), {"same": 1, "kind": 1}, k=3)
    assert traits.variance_explained(fit) == approx([np.nan, 1], nan_ok=True)
    assert traits.share_explained(fit) == approx(1)


def test_distributions_have_each_clusters_percentiles():
    fit = fit_of(random_table(0, 400), k=3)
    found, numbers = traits.distribution(fit, "x2"), fit.table.column("x2").numbers
    for cluster in range(3):
        own = numbers[fit.run.labels == cluster]
        assert found.quantiles[cluster] == approx(np.quantile(own, traits.QUANTILES))
        assert found.shares[cluster, 1:-1] == approx(np.histogram(own, found.edges)[0][1:-1] / len(own))


def test_whole_numbers_get_a_bin_each_and_go_by_row_weight(fit):
    found = traits.distribution(fit, "claims")
    assert found.edges.tolist() == [-0.5, 0.5, 1.5]
    assert found.shares.tolist() == [[0, 1], [0.5, 0.5]]


def test_telling_rows_are_the_nearest_and_the_farthest():
    table = table_of(x=[None, 0.5, 1, 2, 3, 9, 100], y=[1, 0, 0, 0, 0.5, 0, 0])
    (typical, unusual), alone = traits.telling_rows(fit_of(table, k=2, scale="none"), 2)
    assert [found.row for found in typical] == [4, 3]
    assert [(found.row, found.reason) for found in unusual] == [(5, "high x"), (1, "low x")]
    assert unusual[0].distance == approx(np.hypot(5.9, 0.1))
    assert alone == ([traits.TellingRow(6, 0, "")], [])


def test_names_follow_their_clusters_when_they_are_renumbered(fit):
    naming = Naming().renamed(fit, fit.cluster_names)
    new = naming.onto(fit_table(fit.table, fit.recipe.but(order_by=FREQUENCY)))
    assert new.cluster_names == ("", "Young")
    assert np.array_equal(new.run.labels, [1, 1, 0, 0])
    assert naming.onto(fit_table(fit.table, new.recipe.but(order_by=None))).cluster_names == fit.cluster_names
