import numpy as np
import pandas as pd
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPointF

from stepmeans.analysis.recipe.recipe import Feature
from stepmeans.model.examples.samples import SAMPLES


def opened(driver, job):
    driver.workbench.opening.open_sample(next(sample for sample in SAMPLES if sample.job == job))
    driver.settle()
    return driver.workbench.tabs.currentWidget().content()


def curves(plot):
    """The last line of a chart with named places is that of zero."""
    return [item.getData()[1] for item in plot.plotItem.items if isinstance(item, pg.PlotCurveItem)]


def test_the_yield_curve_shows_three_shapes_scores_over_time_and_centroids_as_curves(driver):
    tab = opened(driver, "Yield curve")
    fit = driver.document.fit
    assert [name for name, _ in tab.profiles.content.entries] == ["PC1 level", "PC2 slope", "PC3 curvature"]
    assert np.array_equal(curves(tab.profiles.content)[:3], fit.components.loadings[:3])
    assert np.allclose(curves(tab.curves.content)[:-1], fit.centroids())
    assert np.allclose(curves(tab.scores.content)[0], fit.components.scores(fit.points.values, 1)[:, 0])
    assert "2025-01" in [text for _, text in tab.scores.content.axis("bottom")._tickLevels[0]]
    assert not tab.directions.isVisible()

    new_year = tab.scores.content.plotItem.vb.mapViewToScene(QPointF(45_658, 0))
    driver.click(tab.scores.content.viewport(), tab.scores.content.mapFromScene(new_year))
    assert tab.rebuilt.title.text()[:7] in ("2024-12", "2025-01")
    driver.type(tab.kept, "12")
    assert np.allclose(*curves(tab.rebuilt.content)[:2]) and tab.rebuilt.content.entries[1][0] == "Rebuilt, 100%"

    for button, name in (tab.export_loadings, "loadings.csv"), (tab.export_scores, "scores.csv"):
        driver.click(button)
        driver.name_file(driver.folder / name)
    assert pd.read_csv(driver.folder / "loadings.csv").PC2.tolist() == pytest.approx(fit.components.loadings[1])
    assert pd.read_csv(driver.folder / "scores.csv").PC1[1:].tolist() == pytest.approx(curves(tab.scores.content)[0])


def test_two_features_show_each_points_drop_onto_the_first_direction(driver):
    points = np.array([[1, 2], [2, 2.5], [4, 5.5], [7, 6], [9, 9.5]])
    driver.open("x,y\n" + "".join(f"{x},{y}\n" for x, y in points))
    driver.document.change("the scale", scale="none")
    tab = driver.workbench.tabs.show_tab("Components")
    driver.settle()
    middle = points.mean(axis=0)
    first = np.linalg.svd(points - middle)[2][0]
    assert tab.directions.isVisible() and not tab.scores.isVisible() and not tab.curves.isVisible()
    assert np.allclose(tab.directions.content.feet, middle + np.outer((points - middle) @ first, first))
    assert tab.headline.text().startswith("Of the variance, PC1 holds 98%")


def test_small_variances_keep_their_digits(driver):
    driver.open("x,y\n0.001,0.004\n0.002,0.001\n0.005,0.003\n0.009,0.0035\n")
    driver.document.change("the scale", scale="none")
    tab = driver.workbench.tabs.show_tab("Components")
    driver.settle()
    shown = [float(text) for text in driver.cells(tab.variances.content)["Variance"]]
    assert shown == pytest.approx(driver.document.fit.components.variances, rel=1e-3)


def test_the_life_sample_opens_on_its_verdict(driver):
    tab = opened(driver, "Model points")
    assert tab.assessment.holds and tab.warning.message.text().startswith("All 8 tested totals are within")
    assert [len(column.alarms) for column in tab.results.table.grid.columns if column.title == "Impact"] == [1, 0]


@pytest.mark.parametrize(
    "text, changes",
    [
        ("x\n1\n2.5\n9\n", {}),
        ("x,y\n1.5,2.5\n1.5,2.5\n1.5,7\n", {"k": 1}),
        ("date,x,y\n2024-01-01,1,2.5\n,2,1\n2024-01-03,8,9\n2024-01-02,9,7\n", {}),
        ("zone,x,y\nA,1,2.5\nB,2,1\nC,8,9\nA,9,7\n", {"by": "zone"}),
        ("<b>a</b>,kind\n1.5,u\n2,v\n8,w\n9,u\n", {"features": (Feature("<b>a</b>"), Feature("kind"))}),
    ],
)
def test_small_and_odd_tables_have_components_too(driver, text, changes):
    driver.open(text)
    tab = driver.workbench.tabs.show_tab("Components")
    driver.document.change_steps("a change", **changes)
    driver.settle()
    driver.document.select(1)
    driver.settle()
    assert not driver.window.grab().isNull()
    assert tab.variances.content.grid.rowCount() == len(driver.document.fit.components.variances)
    assert tab.rebuilt.title.text() == ("B rebuilt" if "by" in changes else "Row 2 rebuilt")
