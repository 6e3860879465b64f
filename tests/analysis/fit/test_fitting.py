import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA

from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.recipe.parts import Start
from stepmeans.analysis.results.narration import describe_step
from stepmeans.core.errors import Refusal
from tests.tables import fit_of, random_table, table_of

X = np.array([1.0, 2, 4, 7, 11, 30])


def test_four_rows_step_by_step():
    table = table_of(a=[0, 0, 3, 4], b=[0, 2, 1, 3])
    fit = fit_of(table, {"b": 0.5}, {"a": (0, 4), "b": (1, 2)}, scale="none")
    assert fit.run.objectives.tolist() == [2, 1.5, 1.5]
    assert fit.centroids().tolist() == [[0, 1], [3.5, 2]]
    assert describe_step(fit, 2) == "Iteration 2: no row moved, so the run has converged"


def test_a_refill_is_told_with_the_row_of_the_file():
    fit = fit_of(table_of(x=[None, 0, 1, 5, 20, 22], tag=list("abcdef")), start={"x": (1, 21, 900)}, scale="none")
    assert describe_step(fit, 1) == "Iteration 1: cluster 3 was empty and restarts at row 4"
    assert fit.run.objective == 2.5


@pytest.mark.parametrize(
    "scale, z",
    [
        ("zscore", (X - X.mean()) / X.std(ddof=1)),
        ("zscore-population", (X - X.mean()) / X.std()),
        ("range", (X - 1) / 29),
        ("robust", (X - 5.5) / 7.5),
        ("none", X),
    ],
)
def test_the_five_scales(scale, z):
    assert_allclose(fit_of(table_of(x=X.tolist()), scale=scale).points.values[:, 0], z)


def test_components_are_those_of_the_multiplied_features():
    fit = fit_of(random_table(1, p=4), {"x1": 2, "x3": 0.5})
    coordinates = fit.points.values * (2, 1, 0.5, 1)
    peer = PCA().fit(coordinates)
    assert_allclose(fit.components.variances, peer.explained_variance_)
    assert_allclose(fit.components.loadings, peer.components_, atol=1e-10)
    assert_allclose(fit.components.scores(fit.points.values), peer.transform(coordinates), atol=1e-10)
    two = PCA(2).fit(coordinates)
    error = np.square(coordinates - two.inverse_transform(two.transform(coordinates))).sum() / 59
    assert fit.components.reconstruction_errors[1] == pytest.approx(error)


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("factor", [0.1, 3, 1e6])
def test_scaling_every_multiplier_changes_no_label_even_with_ties(seed, factor):
    a, b = np.random.default_rng(seed).integers(0, 5, (2, 24)).tolist()
    plain, scaled = (fit_of(table_of(a=a, b=b), {"a": w, "b": 0.7 * w}) for w in (1, factor))
    assert_array_equal(scaled.run.labels, plain.run.labels)
    assert scaled.run.objective == pytest.approx(factor**2 * plain.run.objective)


def test_a_zero_multiplier_removes_no_row_and_reports_the_mean_of_what_is_there():
    table = table_of(x=[0, 1, 2, 10, 11], extra=[4, None, 8, 100, 300])
    fit, without = fit_of(table, {"extra": 0}), fit_of(table_of(x=[0, 1, 2, 10, 11]))
    assert (len(fit.rows), fit.run.objective) == (5, without.run.objective)
    assert_allclose(fit.centroids(), [(1, 6), (10.5, 200)])


def test_earlier_work_never_changes_a_result():
    table = random_table(2, 200)
    first = fit_of(table, {"x1": 3})
    for recipe in first.recipe.with_feature("x2", multiplier=0.0), first.recipe.with_equal_multipliers().but(k=6):
        assert_array_equal(
            make_fit(table, recipe, previous=first.prepared).run.trail, make_fit(table, recipe).run.trail
        )


def test_clusters_are_numbered_along_the_first_unmultiplied_direction():
    fit = fit_of(random_table(3, 300), {"x2": 4}, k=6)
    assert (np.diff(fit.run.centroids @ fit.unmultiplied_components.loadings[0]) > 0).all()


def test_a_grouping_is_taken_in_numeric_order():
    table = table_of(x=[0, 1, 10, 11, 20, 21], start=[10, 10, 9, 9, 2, 2])
    recipe = fit_of(table).recipe.with_feature("start", enabled=False).but(start=Start("grouping", column="start"))
    fit = make_fit(table, recipe)
    assert (fit.run.step(0).kind, fit.run.labels.tolist()) == ("update", [2, 2, 1, 1, 0, 0])


def test_any_restart_can_be_kept():
    table = random_table(4, 200)
    best = fit_of(table, k=8)
    assert [fit_of(table, k=8, restart=i).run.objective for i in range(10)] == [r.objective for r in best.restarts]


@pytest.mark.parametrize(
    "settings, word",
    [
        ({"multipliers": {"x": -1}}, "negative"),
        ({"multipliers": {"x": 0}}, "zero"),
        ({"multipliers": {"x": float("nan")}}, "must be a number"),
        ({"k": 3}, "2 distinct rows"),
        ({"k": 10_001}, "10,000"),
        ({"seed": -1}, "Seed"),
    ],
)
def test_refusals(settings, word):
    with pytest.raises(Refusal, match=word):
        fit_of(table_of(x=[1.5, 1.5, 4.5, 4.5]), **settings)
