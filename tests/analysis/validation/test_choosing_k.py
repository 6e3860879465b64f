from dataclasses import astuple

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.recipe.defaults import default_recipe
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.analysis.validation.choosing_k import Score, Scoring, score_range, suggest
from stepmeans.analysis.validation.judging import stability_of
from stepmeans.core.errors import Refusal
from tests.tables import random_table, table_of


def scored(table, ks, recipe=None, **options):
    return list(score_range(table, recipe or default_recipe(table), ks, **options))[-1]


def test_indices_equal_scikit_learns_on_the_very_fit_that_make_fit_gives():
    table = random_table(0, 150, 4)
    recipe = default_recipe(table).with_feature("x1", multiplier=3).but(seed=7, restarts=2, thorough=True)
    for score in scored(table, range(2, 6), recipe).scores:
        fit = make_fit(table, recipe.with_k(score.k))
        places, labels = fit.points.values * fit.points.multipliers, fit.run.labels
        assert score.objective == fit.run.objective
        assert score.share_explained == approx(1 - score.objective / (149 * 12))
        assert score.silhouette == approx(metrics.silhouette_score(places, labels))
        assert score.calinski_harabasz == approx(metrics.calinski_harabasz_score(places, labels))
        assert score.davies_bouldin == approx(metrics.davies_bouldin_score(places, labels))
        assert score.stability == stability_of(fit).jaccard.min()
        assert (score.smallest_rows, score.smallest_share) == (min(np.bincount(labels)), min(np.bincount(labels)) / 150)


def test_scores_come_one_at_a_time_and_do_not_depend_on_the_range():
    table = random_table(1)
    steps = list(score_range(table, default_recipe(table), range(2, 5)))
    assert [len(step.scores) for step in steps] == [1, 2, 3]
    assert scored(table, [4]).scores[0] == steps[-1].scores[-1]


def test_the_unit_of_the_row_weight_and_weightless_rows_change_no_index():
    x, y, v = np.random.default_rng(0).random((3, 90)).tolist()
    recipe = Recipe((Feature("x"), Feature("y")), row_weight="v", restarts=50)
    years = scored(table_of(x=x, y=y, v=v), [3], recipe).scores[0]
    days = scored(table_of(x=[*x, 99], y=[*y, 99], v=[365 * w for w in v] + [0]), [3], recipe).scores[0]
    assert days.objective == approx(365 * years.objective)
    for field in "share_explained", "silhouette", "calinski_harabasz", "davies_bouldin", "gap", "stability":
        assert getattr(days, field) == approx(getattr(years, field)), field


def test_the_gap_of_evenly_spread_rows_is_zero_even_from_a_smaller_reference():
    scoring = scored(table_of(x=np.random.default_rng(0).random(9000).tolist()), [2, 3])
    assert [scoring.ungrouped_gap, *(score.gap for score in scoring.scores)] == approx([0, 0, 0], abs=0.03)
    assert "20 evenly spread tables of 3,000 rows" in " ".join(scoring.notes)


def test_the_gap_of_two_tight_groups_is_as_worked_by_hand():
    """Evenly spread over 11, two clusters each have a variance of 5.5² / 12. Here each has 1 / 12."""
    x = np.linspace(0, 1, 1000) + 10 * (np.arange(1000) % 2)
    assert scored(table_of(x=x.tolist()), [2]).scores[0].gap == approx(np.log(5.5**2), abs=0.03)


@pytest.mark.parametrize("k", [2, 3, 5])
def test_it_suggests_the_number_of_groups(k):
    values = np.random.default_rng(k).normal(size=(200, 5)) + 9 * np.eye(5)[np.arange(200) % k]
    table = table_of(**{f"x{j}": column.tolist() for j, column in enumerate(values.T)})
    suggestion = suggest(scored(table, range(1, 7), default_recipe(table).but(scale="none")))
    assert (suggestion.k, suggestion.clear_groups, suggestion.headline) == (k, True, f"Suggested: k = {k}")


@pytest.mark.parametrize("p", [1, 2, 8])
def test_it_says_so_when_there_is_one_cloud(p):
    assert suggest(scored(random_table(p, 300, p), range(2, 6))).headline == "The data show no clear groups"


def test_a_stable_k_is_preferred_and_the_reason_names_the_rival_and_the_cautions():
    rival = Score(2, 9, 0.5, 0.8, True, 1, 1, 2, 0.3, 2.0, 0.1, 0.55)
    stable = Score(3, 5, 0.7, 0.6, True, 1, 1, 2, 0.002, 2.0, 0.1, 0.9)
    suggestion = suggest(Scoring(Recipe(()), (2, 3), (rival, stable), 0.0, ()))
    assert suggestion.k == 3
    for words in "k = 2 scores 0.80", "only 0.2%", "end of the range":
        assert words in suggestion.reason


def test_a_k_that_the_gap_statistic_speaks_against_is_passed_over():
    rival = Score(2, 9, 0.5, 0.8, True, 1, 1, 2, 0.3, 0.9, 0.1, 0.9)
    backed = Score(3, 5, 0.7, 0.6, True, 1, 1, 2, 0.3, 2.0, 0.1, 0.9)
    suggestion = suggest(Scoring(Recipe(()), (2, 3), (rival, backed), 1.0, ()))
    assert (suggestion.k, suggestion.clear_groups) == (3, True)
    assert "gap is below" in suggestion.reason


def test_the_range_stops_at_the_number_of_distinct_rows():
    scoring = scored(table_of(x=[0.1, 0.1, 0.1, 5, 5, 9, 9]), range(1, 9))
    assert [score.k for score in scoring.scores] == [1, 2, 3]
    assert "stops at 3" in scoring.notes[0]
    assert np.isnan([scoring.scores[0].silhouette, scoring.scores[2].calinski_harabasz]).all()
    assert suggest(scoring).k == 3


def test_a_constant_table_has_only_one_cluster():
    scoring = scored(table_of(x=[0.1] * 5), range(1, 4))
    assert astuple(suggest(scoring))[:2] == (1, False)


@pytest.mark.parametrize(
    ("ks", "words"),
    [(range(5, 3), "low to high"), ([0, 1], "low to high"), (range(1, 500), "Narrow"), ([70], "distinct")],
)
def test_impossible_ranges_are_refused(ks, words):
    with pytest.raises(Refusal, match=words):
        scored(random_table(0), ks)
