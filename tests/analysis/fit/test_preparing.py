"""Row weights, transforms, ratios and categories, against the rules written out in numpy."""

import numpy as np
import pytest
from pytest import approx

from stepmeans.analysis.recipe.parts import Limit, Measure
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.analysis.results.overview import overview
from stepmeans.core.errors import Refusal
from stepmeans.data.steps.formula import Formula
from tests.tables import fit_of, fit_table, table_of

SCALES = ["zscore", "zscore-population", "range", "robust", "none"]
X, Y, V = np.random.default_rng(0).lognormal(size=(3, 60)).round(4)
KINDS = ["abc"[row % 7 % 3] for row in range(60)]


def fitted(columns, *features, k=3, **settings):
    table = table_of(**{name: np.asarray(values, object).tolist() for name, values in columns.items()})
    return fit_table(table, Recipe(tuple(Feature(f) if isinstance(f, str) else f for f in features), k=k, **settings))


def own_units(fit):
    return fit.space.to_own_units(fit.points.values)[:, 0]


def test_row_weights_reach_the_scaling_centroids_objective_and_components():
    fit = fitted({"x": X, "y": Y, "v": V}, Feature("x", multiplier=2), "y", row_weight="v")
    values, labels = np.column_stack([X, Y]), fit.run.labels
    z = (values - np.average(values, 0, V)) / np.sqrt(np.diag(np.cov(values.T, aweights=V)))
    means = np.array([np.average(z[labels == cluster], 0, V[labels == cluster]) for cluster in range(3)])
    assert fit.points.values == approx(z)
    assert fit.run.centroids == approx(means)
    assert fit.run.objective == approx(V @ np.square((z - means[labels]) * [2, 1]).sum(axis=1))
    assert fit.components.variances == approx(np.linalg.eigvalsh(np.cov((z * [2, 1]).T, aweights=V))[::-1])


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("unit", [365, 1e-9])
def test_the_unit_of_the_row_weight_changes_nothing(scale, unit):
    features = Feature("x", cap=Limit(90, percentile=True)), "y", "kind"
    first, second = (
        fitted({"x": X, "y": Y, "kind": KINDS, "v": v}, *features, row_weight="v", scale=scale, thorough=True)
        for v in (V, V * unit)
    )
    assert second.points.values == approx(first.points.values)
    assert np.array_equal(second.run.labels, first.run.labels)


@pytest.mark.parametrize("scale", SCALES)
def test_equal_row_weights_are_no_row_weights(scale):
    features = Feature("x", floor=Limit(12, percentile=True)), "kind"
    columns = {"x": X, "kind": KINDS, "v": [0.3] * 60}
    plain, weighted = (fitted(columns, *features, scale=scale, row_weight=name) for name in (None, "v"))
    assert weighted.points.values == approx(plain.points.values)


@pytest.mark.parametrize("scale", SCALES)
def test_a_weightless_row_is_labeled_and_changes_nothing(scale):
    features = Feature("x", cap=Limit(95, percentile=True)), "y", "kind"
    settings = {"row_weight": "v", "scale": scale, "restarts": 60}
    without = fitted({"x": X, "y": Y, "kind": KINDS, "v": V}, *features, **settings)
    fit = fitted({"x": [*X, 1e6], "y": [*Y, -1e6], "kind": [*KINDS, "new"], "v": [*V, 0]}, *features, **settings)
    assert len(fit.rows) == 61
    assert fit.run.centroids == approx(without.run.centroids)
    assert fit.components.variances == approx(without.components.variances)


@pytest.mark.parametrize(("weights", "words"), [([1, -2, 1, 1], "negative.*row 2"), ([0, 0, 0, 0], "zero in every")])
def test_impossible_row_weights_are_refused(weights, words):
    with pytest.raises(Refusal, match=words):
        fitted({"x": X[:4], "v": weights}, "x", row_weight="v")


def test_the_ratio_comes_first_then_the_floor_and_cap_then_the_log():
    feature = Feature("r", floor=Limit(0.5), cap=Limit(90, percentile=True), log=True)
    fit = fitted({"x": X - 0.3, "y": Y}, feature, formulas=(Formula.ratio("r", "x", "y"),))
    ratio = (X - 0.3) / Y
    assert own_units(fit) == approx(np.log(np.clip(ratio, 0.5, np.percentile(ratio, 90))))


def test_a_zero_denominator_is_a_gap():
    fit = fitted({"a": [1, 0, 3, 4], "b": [0, 0, 2, 1]}, "r", k=2, formulas=(Formula.ratio("r", "a", "b"),))
    assert fit.rows.tolist() == [2, 3]


def test_a_log_of_zero_is_refused_unless_a_floor_lifts_it():
    with pytest.raises(Refusal, match="“paid” is zero or negative in 1 row"):
        fitted({"paid": [0, 2, 8, 10]}, Feature("paid", log=True))
    assert own_units(fitted({"paid": [0, 2, 8, 10]}, Feature("paid", log=True, floor=Limit(1))))[0] == approx(0)


@pytest.mark.parametrize(("fill", "value"), [("mean", 4), ("median", 2)])
def test_gaps_are_filled(fill, value):
    fit = fitted({"x": [1, 2, None, 9], "y": Y[:4]}, Feature("x", fill=fill))
    assert own_units(fit) == approx([1, 2, value, 9])


def test_an_outlier_that_is_capped_does_not_pull_the_fill():
    fit = fitted({"x": [1, 2, None, 1e9], "y": Y[:4]}, Feature("x", fill="mean", cap=Limit(6)))
    assert own_units(fit) == approx([1, 2, 3, 6])


@pytest.mark.parametrize("row_weight", [None, "v"])
def test_a_text_feature_has_the_variance_of_one_feature(row_weight):
    fit = fitted({"x": X, "kind": KINDS, "v": V}, "x", Feature("kind", multiplier=2), row_weight=row_weight)
    assert fit.components.variances.sum() == approx(1 + 2**2)
    assert fit.prepared.distance_shares([1, 2]) == approx([0.2, 0.8])


def test_a_numeric_code_is_a_category_like_any_text():
    codes = [{"a": 1, "b": 20, "c": 300}[kind] for kind in KINDS]
    as_text = fitted({"x": X, "kind": KINDS}, "x", "kind")
    assert fitted({"x": X, "kind": codes}, "x", Feature("kind", category=True)).points.values == approx(
        as_text.points.values
    )


def test_a_code_is_one_level_however_it_is_written_and_a_missing_one_is_a_gap():
    fit = fitted({"x": X[:8], "code": ["1", "1.0", "2", "2", "NA", "2", "1", "1"]}, "x", Feature("code", category=True))
    assert len(fit.space.features[1].levels) == 2
    assert 4 not in fit.rows


def test_too_many_levels_are_refused_with_the_reason_unless_the_multiplier_is_zero():
    columns = {"x": np.arange(150) ** 0.5, "town": [f"t{row}" for row in range(150)]}
    with pytest.raises(Refusal, match="“town” has 150 levels"):
        fitted(columns, "x", "town")
    assert np.array_equal(
        fitted(columns, "x", Feature("town", multiplier=0)).run.labels, fitted(columns, "x").run.labels
    )


def test_clusters_are_numbered_by_a_ratio_of_sums():
    fit = fitted({"x": X, "y": Y, "v": V}, "x", k=5, order_by=Measure("y", "v"))
    assert (np.diff(np.bincount(fit.run.labels, Y) / np.bincount(fit.run.labels, V)) > 0).all()


def test_a_skewed_feature_says_so_until_it_is_transformed():
    fit = fitted({"x": np.random.default_rng(0).lognormal(0, 1.5, 500)}, "x")
    assert "log" in overview(fit.table, fit.recipe, Feature("x")).caution
    assert not overview(fit.table, fit.recipe, Feature("x", log=True)).caution


def test_outliers_without_row_weight_raise_no_caution():
    x = np.random.default_rng(0).normal(size=200)
    fit = fitted({"x": [*x, 1e3], "v": [1] * 200 + [0]}, "x", row_weight="v")
    assert not overview(fit.table, fit.recipe, Feature("x")).caution


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", ["zscore", "range", "robust", "none"])
def test_numbers_that_overflow_are_refused_by_name_unless_their_multiplier_is_zero(scale):
    table = table_of(wild=[1.7e308, -1.7e308, 0.5, 0.6, 0.7], tame=[1, 2, 8, 9, 9.5])
    with pytest.raises(Refusal, match="“wild” holds numbers too large"):
        fit_of(table, k=2, scale=scale)
    assert fit_of(table, {"wild": 0}, k=2, scale=scale).run.labels.tolist() == [0, 0, 1, 1, 1]
