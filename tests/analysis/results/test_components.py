import numpy as np
import pytest

from stepmeans.analysis.results.components import read_components
from stepmeans.plots.components.scores import date_ticks
from tests.tables import fit_of, random_table, table_of


def wandering(names, **others):
    """Each column is the one before, plus a little."""
    walks = np.random.default_rng(0).normal(size=(len(names), 40)) * np.array([3, *[1] * (len(names) - 1)])[:, None]
    return dict(zip(names, walks.cumsum(axis=0).round(4).tolist(), strict=True)) | others


@pytest.mark.parametrize(
    "names",
    [["X3M", "X6M", "X1Y", "X10Y"], ["age 20", "age 30", "age 40", "age 100"], ["1 wk", "1 mo", "1 yr", "2.5 yr"]],
)
def test_numbered_features_that_move_together_are_a_series_in_any_order(names):
    columns = wandering(names)
    reading = read_components(fit_of(table_of(**{name: columns[name] for name in sorted(names, reverse=True)})))
    assert reading.is_series and reading.names == names
    assert reading.titles[:2] == ["PC1 level", "PC2 slope"]


def test_other_features_are_no_series():
    assert not read_components(fit_of(random_table(0, p=6))).is_series
    reading = read_components(fit_of(table_of(**wandering(["age", "value", "km", "power"]))))
    assert not reading.is_series and reading.titles == ["PC1", "PC2", "PC3"]


def test_only_one_row_for_each_date_makes_a_timeline():
    dates = np.arange("2024-01-01", "2024-02-10", dtype="datetime64[D]").astype(str)
    assert read_components(fit_of(table_of(**wandering(["a", "b"], date=dates)))).days[0] == 45_292
    assert read_components(fit_of(table_of(**wandering(["a", "b"], date=dates[:20].repeat(2))))).days is None


@pytest.mark.parametrize("kept", [1, 2, 4])
def test_a_rebuilt_row_is_that_of_a_truncated_svd(kept):
    fit = fit_of(random_table(1, p=4), {"x2": 3.0})
    weighted = fit.points.values * fit.points.multipliers
    left, lengths, right = np.linalg.svd(weighted - weighted.mean(axis=0), full_matrices=False)
    expected = (left[7, :kept] * lengths[:kept]) @ right[:kept]
    _, rebuilt, share = read_components(fit).rebuilt(7, kept)
    assert rebuilt * fit.points.multipliers == pytest.approx(expected + weighted.mean(axis=0))
    assert share == pytest.approx(expected @ expected / np.square(left[7] * lengths).sum())


def test_ticks_fall_on_whole_days_months_or_years():
    assert date_ticks(45_290, 45_292, 5)[-1] == (45_292, "2024-01-01")
    assert [text for _, text in date_ticks(45_290, 45_660, 5)] == [
        "2024-01",
        "2024-04",
        "2024-07",
        "2024-10",
        "2025-01",
    ]
    assert [text for _, text in date_ticks(39_080, 40_018, 4)] == ["2007", "2008", "2009"]
