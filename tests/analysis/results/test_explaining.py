import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.metrics import adjusted_rand_score

import stepmeans
from stepmeans.analysis.fit.frame import make_frame
from stepmeans.analysis.fit.projection import Axis, make_projection
from stepmeans.analysis.recipe.describing import differences
from stepmeans.analysis.results.explanation import explain
from stepmeans.analysis.results.overview import overview
from stepmeans.analysis.validation.comparison import compare
from stepmeans.analysis.validation.sensitivity import FACTORS, sensitivity
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.algorithm import run_lloyd
from tests.naive import squared_distances
from tests.tables import fit_of, random_table, table_of


def assigned(fit, feature, multiplier):
    multipliers = fit.space.multipliers
    multipliers[fit.space.blocks[feature]] = multiplier
    return squared_distances(fit.points.values, fit.run.centroids, multipliers).argmin(axis=1)


@settings(max_examples=25)
@given(seed=st.integers(0, 10**6))
def test_a_row_changes_cluster_at_each_flip_point_and_not_before(seed):
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, 30)).round(5).tolist()
    table = table_of(a=a, b=b, c=c, kind=random.choice(list("xyz"), 30).tolist())
    fit = fit_of(table, {"a": 2.0, "b": 0.0, "kind": 0.7}, k=int(random.integers(2, 6)))
    confirmed = 0
    for row in range(10):
        why = explain(fit, row)
        assert why.cluster == fit.run.labels[row]
        for feature, flips in enumerate(why.flips):
            for flip in flips:
                inside, beyond = (1 - 1e-6, 1 + 1e-6) if flip.rising else (1 + 1e-6, 1 - 1e-6)
                assert assigned(fit, feature, flip.multiplier * inside)[row] == why.cluster
                assert assigned(fit, feature, flip.multiplier * beyond)[row] == flip.cluster
                confirmed += 1
            for rising, far in (True, 1e4), (False, 1e-6):
                if all(flip.rising != rising for flip in flips):
                    assert assigned(fit, feature, far)[row] == why.cluster
    assert confirmed


def test_the_worked_example():
    table = table_of(z1=[1.5, 0, 2], z2=[0.7, 0, 2])
    fit = fit_of(table, {"z1": 0.5, "z2": 2}, {"z1": (0, 2), "z2": (0, 2)}, scale="none")
    why = explain(fit, 0, step=0)
    assert_allclose(why.contributions, [(0.5625, 1.96), (0.0625, 6.76)])
    assert (why.cluster, why.runner_up, why.margin) == (0, 1, pytest.approx(4.3))


def test_a_tie_survives_standardizing():
    fit = fit_of(table_of(x=[0.1, 0.3, 0.5, 0.7]), {"x": 0.3}, {"x": (0.5, 0.1)})
    why = explain(fit, 1, step=0)
    assert (why.tied, why.margin, fit.labels(0)[1]) == ([0, 1], 0, 0)


@pytest.mark.parametrize("row, word", [(0, "left out"), (9, "no row 10")])
def test_rows_with_no_cluster_are_refused(row, word):
    with pytest.raises(Refusal, match=word):
        explain(fit_of(table_of(x=[None, 1, 5, 9], tag=list("abcd"))), row)


def test_a_preview_and_the_sensitivity_both_reassign_to_standing_centroids():
    fit = fit_of(random_table(1, 300))
    changed = assigned(fit, 1, 2.0) != fit.run.labels
    assert changed.any()
    frame = make_frame(fit, preview=np.array([1.0, 2.0, 1.0]))
    assert frame.marked.tolist() == np.flatnonzero(changed).tolist()
    least = squared_distances(fit.points.values, fit.run.centroids, frame.multipliers).min(axis=1)
    assert_allclose([frame.objective, *frame.sums_of_squares()], [least.sum(), *np.bincount(frame.labels, least)])
    curve = list(sensitivity(fit, refit=False))[1]
    assert (curve.shares[FACTORS == 2], curve.shares[FACTORS == 1]) == (changed.mean(), 0)
    assert list(sensitivity(fit, refit=True))[1].shares[FACTORS == 2] > changed.mean()


def test_comparison_matches_clusters_whatever_their_numbers():
    table = table_of(x=[0, 1, 10, 11, 20, 21])
    first, second = fit_of(table, start={"x": (0, 10, 20)}), fit_of(table, start={"x": (20, 0, 10)})
    found = compare(first, second)
    assert (found.matches, len(found.movers), found.adjusted_rand) == ({0: 1, 1: 2, 2: 0}, 0, 1)


def test_comparison_of_different_fits():
    table = random_table(5, 300)
    first, second = fit_of(table, k=3), fit_of(table, {"x1": 3}, k=5)
    found = compare(first, second)
    assert found.adjusted_rand == pytest.approx(adjusted_rand_score(first.run.labels, second.run.labels))
    assert len(found.movers) == 300 - sum(found.migration[pair] for pair in found.matches.items())
    assert differences(first.recipe, second.recipe) == [("x1", "w = 1", "w = 3"), ("k", "3", "5")]


def test_a_drag_keeps_the_other_components():
    fit = fit_of(random_table(2, p=5), {"x1": 2.5, "x4": 0.3})
    projection, centroid = make_projection(fit), fit.run.centroids[1]
    before, after = fit.components.scores(np.array([centroid, projection.moved_to(centroid, 3.0, -2.0)]))
    assert_allclose(after, [3, -2, *before[2:]], atol=1e-10)


@pytest.mark.parametrize(
    "multipliers, axes, holds",
    [
        ({"x3": 0}, (("coordinate", 0), ("coordinate", 1)), True),
        ({"x3": 0, "x1": 3}, (("component", 0), ("component", 1)), True),
        ({"x3": 0}, (("coordinate", 0), ("coordinate", 2)), False),
        ({"x3": 0}, (("component", 0), ("component", 0)), False),
        ({"x3": 0, "x2": 0}, (("coordinate", 0), ("row", 0)), True),
        ({"x3": 0.01}, (("component", 0), ("component", 1)), False),
    ],
)
def test_boundaries_are_offered_only_where_the_map_holds_the_whole_distance(multipliers, axes, holds):
    fit = fit_of(random_table(3), multipliers)
    projection = make_projection(fit, tuple(Axis(*axis) for axis in axes))
    assert (projection.metric() is not None) == holds
    if holds:
        gaps = projection.place(fit.points.values)[:, None] - projection.place(fit.run.centroids)
        expected = squared_distances(fit.points.values, fit.run.centroids, fit.points.multipliers)
        assert_allclose(np.einsum("nki,ij,nkj->nk", gaps, projection.metric(), gaps), expected)


def test_skew_is_cautioned_against_until_a_log_mends_it():
    table = table_of(amount=np.random.default_rng(0).lognormal(5, 1.3, 2_000).round(2).tolist())
    recipe = fit_of(table).recipe
    plain, logged = (overview(table, recipe, recipe.features[0].but(log=log)) for log in (False, True))
    assert ("Try a log" in plain.caution, logged.caution, logged.counts.sum()) == (True, "", 2_000)


@pytest.mark.parametrize("refit", [False, True])
def test_the_sensitivity_of_a_wide_table_is_that_of_labeling_every_row_again(refit):
    random = np.random.default_rng(3)
    fit = stepmeans.fit(pd.DataFrame(random.integers(3, size=(40, 120)) / 2).add_prefix("x"), 4).fit
    curves = list(sensitivity(fit, refit))
    assert any(curve.shares.any() for curve in curves)
    for place in range(0, 120, 7):
        for factor, share in zip(FACTORS, curves[place].shares, strict=True):
            points = fit.points.with_multipliers(np.where(np.arange(120) == place, factor, 1.0))
            again = run_lloyd(points, fit.run.centroids, max_iterations=1000 if refit else 1)
            assert share == np.mean(again.labels != fit.run.labels)
