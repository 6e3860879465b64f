import gc
from dataclasses import replace

import msgspec
import numpy as np
import pandas as pd
import pytest

from stepmeans.analysis.fit.segments import share_out
from stepmeans.analysis.model_points import saved
from stepmeans.analysis.model_points.choosing import choose_points
from stepmeans.analysis.model_points.points import SavedPoints, segments_of
from stepmeans.analysis.model_points.saved import model_points, save_points, with_saved_points
from stepmeans.core.errors import Canceled, Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.steps.formula import Formula
from tests.tables import fit_table

pytestmark = pytest.mark.filterwarnings("error")
AMOUNTS = ["age", "premium", "claims"]


def estimate(frame, points):
    return points.factors @ frame.iloc[points.rows].to_numpy(float)


def assert_holds(frame, points):
    assert points.factors.min() >= 0
    assert points.factors.sum() == pytest.approx(len(frame), rel=1e-12)
    assert estimate(frame, points) == pytest.approx(frame.sum().to_numpy(), rel=1e-9)


def test_each_cluster_of_the_fit_gets_one_of_its_rows_and_the_totals_hold(book, compress):
    points = compress(book).points
    assert compress.fit.run.labels[points.rows].tolist() == list(range(40))
    assert_holds(book[AMOUNTS], points)
    assert np.abs(points.factors / points.sizes - 1).max() < 0.25


def test_plain_counts_of_the_nearest_rows_are_the_textbook_method(book, compress):
    points = compress(book, calibrate=False, nearest=True).points
    z = (book[AMOUNTS] - book[AMOUNTS].mean()) / book[AMOUNTS].std()
    groups = z.groupby(compress.fit.run.labels)
    distances = np.square(z - groups.transform("mean")).sum(axis=1).round(10)
    assert points.rows.tolist() == distances.groupby(compress.fit.run.labels).idxmin().tolist()
    assert points.factors.tolist() == groups.size().tolist()


def test_chosen_totals_may_be_other_columns_and_counts_of_text(book, compress):
    points = compress(book, features=("age", "premium"), totals=("claims", "product")).points
    assert_holds(pd.get_dummies(book[["claims", "product"]]), points)


def test_transformed_and_derived_features_reproduce_the_columns_behind_them(book, compress):
    def change(recipe):
        recipe = recipe.but(formulas=(Formula.ratio("loss ratio", "claims", "premium"),)).with_feature("age", log=True)
        return recipe.with_feature("loss ratio", enabled=True)

    assert_holds(book[AMOUNTS], compress(book, features=("age",), change=change).points)


def test_a_zero_multiplier_is_the_same_as_leaving_the_feature_out(book, compress):
    zero = compress(book, change=lambda recipe: recipe.with_feature("age", multiplier=0)).points
    without = compress(book, features=("premium", "claims")).points
    assert zero.rows.tolist() == without.rows.tolist()
    assert zero.factors == pytest.approx(without.factors)


def test_a_columns_unit_and_origin_change_nothing(book, compress):
    plain = compress(book).points
    moved = compress(book.assign(age=book.age + 10**6, premium=book.premium * 1e-9)).points
    assert moved.rows.tolist() == plain.rows.tolist()
    assert moved.factors == pytest.approx(plain.factors)


def test_with_row_weights_totals_hold_per_row_and_per_unit_of_weight(book, compress):
    book["lives"] = np.random.default_rng(0).integers(0, 9, 600)
    points = compress(book, change=lambda recipe: recipe.but(row_weight="lives")).points
    assert_holds(book[[*AMOUNTS, "lives"]], points)
    assert_holds(book[AMOUNTS].mul(book.lives, axis=0), points)


def test_as_many_points_as_rows_is_the_portfolio_itself(book, compress):
    assert compress(book[:12], k=12).points.factors.tolist() == [1] * 12


def test_segments_never_mix_and_meet_their_own_totals(book, compress):
    points = compress(book, k=120, segments=("product", "sex")).points
    assert len(set(points.rows)) == 120
    for _, part in book.groupby(["product", "sex"]):
        assert set(points.rows[points.fit.run.labels[part.index]]) <= set(part.index)
        own = np.isin(points.rows, part.index)
        assert_holds(
            part[AMOUNTS], replace(points, rows=part.index.get_indexer(points.rows[own]), factors=points.factors[own])
        )


def test_tiny_blank_and_weightless_segments_keep_their_rows(book, compress):
    book.loc[0, "product"], book.loc[1:30, "product"] = "rare", ""
    book["lives"] = (book["product"] != "annuity").astype(int)
    result = compress(book, segments=("product",), change=lambda recipe: recipe.but(row_weight="lives"))
    points = result.points
    counts = dict(zip(points.fit.segments.names, np.bincount(segments_of(points.fit)[1], points.factors), strict=True))
    assert counts == pytest.approx(book["product"].replace("", "(blank)").value_counts().to_dict())
    assert_holds(book[AMOUNTS], points)


def test_segments_too_small_for_their_own_totals_are_named(book, compress):
    result = compress(book, k=12, segments=("product",))
    assert_holds(book[AMOUNTS], result.points)
    assert any("hold only overall" in note and "annuity" in note for note in result.notes)


def test_more_segments_than_points_is_refused(book, compress):
    with pytest.raises(Refusal, match=r"makes 6 segments.*k is 5"):
        compress(book, k=5, segments=("product", "sex"))


@pytest.mark.parametrize(
    ("k", "claims", "limits", "least", "shares"),
    [
        (100, [70, 25, 5], [99] * 3, 1, [70, 25, 5]),
        (10, [9, 1, 0], [3, 99, 99], 2, [3, 5, 2]),
        (3, [9, 0], [1, 2], 1, [1, 2]),
    ],
)
def test_sharing_out(k, claims, limits, least, shares):
    assert share_out(k, claims, limits, least) == shares


def test_totals_out_of_reach_are_named_with_their_miss(book, compress):
    result = compress(book, k=2)
    misses = dict(zip(AMOUNTS, estimate(book[AMOUNTS], result.points) - book[AMOUNTS].sum(), strict=True))
    assert {line.name: line.miss for line in result.unmet} == pytest.approx(misses)
    assert result.points.factors.sum() == pytest.approx(600)
    assert not result.holds
    assert "cannot all be met" in result.warnings[0]


@pytest.mark.parametrize("segments", [(), ("product",)])
def test_saved_points_come_back_whatever_would_be_chosen_now(book, compress, monkeypatch, segments):
    first = compress(book, segments=segments).points
    kept = msgspec.json.decode(msgspec.json.encode(save_points(compress.fit)), type=SavedPoints)
    again = fit_table(compress.fit.table, compress.fit.recipe)
    monkeypatch.setattr(saved, "choose_points", None)
    with_saved_points(again, kept)
    for part in "rows", "factors":
        assert getattr(model_points(again), part).tolist() == getattr(first, part).tolist()
    for damage in {"rows": kept.rows[::-1]}, {"rows": (10**30, *kept.rows[1:])}, {"factors": (-1.0,) * 40}:
        with pytest.raises(Refusal, match="damaged"):
            with_saved_points(again, kept.but(**damage))


def test_remembered_points_go_with_their_fit(book, compress):
    compress(book)
    gc.collect()
    before = len(saved._chosen)
    del compress.fit
    gc.collect()
    assert len(saved._chosen) == before - 1


def test_it_can_be_canceled(book, compress):
    compress(book)
    progress = Progress(lambda stage, _: stage == "Calibrating" and progress.cancel())
    with pytest.raises(Canceled):
        choose_points(compress.fit, progress)
