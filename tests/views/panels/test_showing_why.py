"""Multipliers, the inspector, starts by hand, comparisons and lessons, by mouse and keys."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from stepmeans.analysis.recipe.parts import Limit, Start
from stepmeans.model.examples.lessons import LESSONS
from stepmeans.views.panels.features.feature_list import FeatureList
from stepmeans.views.panels.features.settings import Settings
from tests.driver import LEFT

SQUARE = "name,a,b,group\nA,0,0,y\nB,0,2,x\nC,6,0,y\nD,6,2,x\nE,7,3,x\n"


def lesson(driver, number):
    driver.click(driver.window.welcome.lesson_buttons[number])
    driver.settle()


def row_of(driver, name):
    return driver.find(FeatureList).rows[name]


def handle(slider, multiplier):
    return QPoint(round(7 + (slider.width() - 14) * multiplier / 4), slider.height() // 2)


def test_a_drag_previews_at_once_refits_at_rest_and_is_one_undo(sample):
    slider, before, previews = row_of(sample, "annual_km").slider, sample.document.fit, []
    sample.document.rest.setInterval(10**6)
    QTest.mousePress(slider, LEFT, pos=handle(slider, 1))
    for multiplier in 2, 3, 4:
        QTest.mouseMove(slider, handle(slider, multiplier))
        sample.wait(lambda: sample.map.picture.frame.multipliers[3] == sample.document.recipe.enabled[3].multiplier)
        previews.append(sample.map.picture.frame)
    QTest.mouseRelease(slider, LEFT, pos=handle(slider, 4))
    assert all(frame.is_preview and frame.fit.run is before.run for frame in previews)
    assert 0 < len(previews[0].marked) < len(previews[2].marked)
    assert f"{len(previews[2].marked)} rows" in sample.map_tab.transport.story.text()
    assert row_of(sample, "annual_km").title.share == pytest.approx(16 / 20, abs=0.01)
    sample.document.rest.start(0)
    sample.settle()
    assert not sample.playback.frame.is_preview and sample.document.undo_stack.count() == 1


def test_the_picture_does_not_mirror_when_a_sign_flips(sample):
    def on_screen():
        view, xy = sample.map.plotItem.vb, sample.map.picture.xy
        return xy * np.array([[-1 if view.xInverted() else 1], [-1 if view.yInverted() else 1]])

    before = on_screen()
    sample.type(row_of(sample, "vehicle_age").multiplier, "1.3")
    sample.settle()
    assert sample.map.plotItem.vb.xInverted()
    assert min(np.corrcoef(old, new)[0, 1] for old, new in zip(before, on_screen(), strict=True)) > 0.9


def test_the_first_lesson_shows_its_working_and_flips(driver):
    lesson(driver, 0)
    inspector = driver.workbench.details.inspector
    assert driver.cells(inspector.distances)["to 2"] == ["0.25", "1.69", "1.94", "1.39284"]
    assert [flip.multiplier for flip in row_of(driver, "z1").slider.flips] == [pytest.approx(0.6**0.5)]
    assert len(driver.map.boundaries.xData) == 2 and len(driver.map.spokes.xData) == 6
    assert driver.map.names.names == {(1.5, 0.7): ["P"], (0, 0): ["A"], (2, 2): ["B"]}
    driver.type(row_of(driver, "z1").multiplier, "0.5")
    driver.type(row_of(driver, "z2").squared, "4")
    driver.settle()
    shown = driver.cells(inspector.distances)
    assert (shown["to 1"][-2], shown["to 2"][-2], driver.playback.index) == ("2.5225", "6.8225", 0)
    QTest.keyClick(inspector.distances, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QGuiApplication.clipboard().text().splitlines()[1] == "z1\t0.5625\t0.0625"
    assert driver.cells(driver.workbench.tabs.show_tab("Data").table)["d² to 1"][0] == "2.5225"


@pytest.mark.parametrize("number, objectives", [(1, [2, 1.5, 1.5]), (2, [8, 4, 4])])
def test_lessons_give_the_numbers_that_they_quote(driver, number, objectives):
    lesson(driver, number)
    assert (driver.document.fit.run.objectives.tolist(), driver.playback.index) == (objectives, 0)
    assert driver.workbench.lesson.message.text() == LESSONS[number].text


def test_the_diagonal_lesson_in_the_components_tab(driver):
    lesson(driver, 3)
    tab = driver.workbench.tabs.show_tab("Components")
    driver.type(row_of(driver, "x").multiplier, "2")
    driver.settle()
    assert driver.cells(tab.loadings.content)["PC1"] == ["0.894", "0.447"]
    driver.click(tab.multiplied, QPoint(8, tab.multiplied.height() // 2))
    driver.settle()
    assert (driver.cells(tab.loadings.content)["PC1"], driver.cells(tab.variances.content)["Share"][0]) == (
        ["0.707"] * 2,
        "100.0%",
    )
    assert not driver.workbench.actions["multiplied"].isChecked()


def test_a_click_on_the_map_selects_everywhere_and_a_tie_is_called_one(driver):
    driver.open("x,y\n1,1\n0,0\n2,0\n5,5\n")
    driver.workbench.placement.start_with("", start=Start("centroids", {"x": (0, 2), "y": (0, 0)}))
    driver.settle()
    driver.click(driver.map.viewport(), driver.on_map(1, 1))
    driver.settle()
    assert driver.workbench.details.inspector.verdict.text().startswith("A tie between 1 and 2")
    assert (
        tuple(driver.map.ring.points()[0].pos()),
        driver.workbench.tabs.show_tab("Data").table.currentIndex().row(),
    ) == (
        pytest.approx((1, 1)),
        0,
    )


def test_dragging_a_centroid_starts_a_run_from_there(driver):
    driver.open(SQUARE)
    viewport, start = driver.map.viewport(), driver.on_map(*driver.map.centroids.positions[0])
    QTest.mousePress(viewport, LEFT, pos=start)

    def moved_until_held():  # pyqtgraph drops moves that come in quick succession.
        for x in 2, 3:
            QTest.mouseMove(viewport, driver.on_map(x, 2.5))
        return driver.map.centroids.held == 0

    driver.wait(moved_until_held)
    QTest.mouseRelease(viewport, LEFT, pos=driver.on_map(3, 2.5))
    driver.settle()
    assert driver.playback.index == 0
    assert np.allclose(driver.document.fit.centroids(0), [(3, 2.5), (19 / 3, 5 / 3)], atol=0.05)


@pytest.mark.parametrize("way, places", [("Click centroids", [(1, 1), (5, 2)]), ("Pick rows", [(6, 2), (0, 0)])])
def test_placing_centroids(driver, way, places):
    driver.open(SQUARE)
    driver.choose(driver.find(Settings).start, way)
    for number, place in enumerate(places, 1):
        driver.settle()
        assert f"centroid {number} of 2" in driver.map_tab.placing.message.text()
        driver.click(driver.map.viewport(), driver.on_map(*place))
    driver.settle()
    assert np.allclose(driver.document.fit.centroids(0), places, atol=0.05)
    assert not driver.map_tab.placing.isVisible()


def test_typing_and_loading_centroids(driver):
    driver.open(SQUARE)
    (driver.folder / "start.csv").write_text("a,b\n1,0\n3,2\n7,3\n")
    driver.choose(driver.find(Settings).start, "Type or load")
    dialog = driver.dialog()
    dialog.load(driver.folder / "start.csv")
    driver.settle()
    driver.click_cell(dialog.table, 1, 2)
    QTest.keyClick(dialog.table, Qt.Key.Key_F2)
    driver.type(dialog.table.findChild(QLineEdit), "4,5")
    driver.settle()
    driver.click(dialog.ok)
    driver.settle()
    assert np.allclose(driver.document.fit.centroids(0), [(1, 0), (3, 4.5), (7, 3)])


def test_a_grouping_starts_with_an_update_and_shows_the_variation(driver):
    driver.open(SQUARE)
    driver.choose(driver.find(Settings).scale, "None")
    driver.choose(driver.find(Settings).start, "From a grouping")
    driver.click(driver.dialog().ok)
    driver.settle()
    assert driver.playback.frame.labels.tolist() == [1, 0, 1, 0, 0]
    assert driver.map_tab.transport.figures.text() == "Objective 47.3333   ·   Within-cluster variation 94.6667"


def test_baseline_sensitivity_and_restarts(sample):
    sample.type(row_of(sample, "annual_km").multiplier, "3")
    baseline = sample.section("Validate", "baseline")
    sample.click(baseline.equal)
    sample.settle()
    assert sample.cells(baseline.settings) == {"Setting": ["annual_km"], "Baseline": ["w = 1"], "Now": ["w = 3"]}
    movers = len(sample.playback.frame.marked)
    assert movers and baseline.headline.text().startswith(f"{movers:,} of 4,988 rows moved")
    sample.click(baseline.pin)
    sample.settle()
    assert baseline.headline.text().startswith("0 of") and not len(sample.playback.frame.marked)

    sensitivity = sample.section("Validate", "sensitivity")
    assert sample.cells(sensitivity.table)["Feature"] == sample.document.fit.space.names

    restarts = sample.section("Validate", "restarts")
    sample.click_cell(restarts.table, 6)
    sample.click(restarts.step)
    sample.settle()
    fit = sample.document.fit
    assert (fit.recipe.restart, fit.run.iterations, sample.playback.index) == (6, fit.restarts[6].iterations, 0)


def test_a_refit_selects_the_restart_that_is_on_the_map(sample):
    table = sample.section("Validate", "restarts").table
    for seed in 1, 2:
        sample.click_cell(table, 9)
        sample.type(sample.find(Settings).seed, str(seed))
        sample.settle()
        assert table.currentIndex().row() == sample.cells(table)[""].index("on the map") != 9


def test_many_features_at_once_and_the_reset(sample):
    QTest.keyClicks(sample.find(FeatureList).filter, "vehicle")
    sample.action("Set the listed features").trigger()
    dialog = sample.dialog()
    sample.type(dialog.multiplier, "0.5")
    assert [feature.multiplier for feature in sample.document.recipe.enabled] == [1, 0.5, 0.5, 1, 1]
    sample.action("Reset all multipliers").trigger()
    assert {feature.multiplier for feature in sample.document.recipe.features} == {1}


def test_a_reason_or_a_name_needs_no_refit_and_a_cap_does(sample):
    run, value = sample.document.fit.run, row_of(sample, "vehicle_value")
    sample.click(value.more)
    sample.type(sample.dialog().reason, "Drives severity")
    sample.settle()
    clusters = sample.named("Clusters")
    sample.click_cell(clusters, 1)
    QTest.keyClick(clusters, Qt.Key.Key_F2)
    sample.type(clusters.findChild(QLineEdit), "Young")
    sample.settle()
    assert (sample.document.fit.run, sample.cells(clusters)["Cluster"][1]) == (run, "2 Young")
    counts = value.histogram.counts
    sample.click(value.more)
    sample.type(sample.dialog().cap, "95%")
    sample.settle()
    assert sample.document.fit.recipe.feature("vehicle_value").cap == Limit(95, percentile=True)
    assert value.detail.text().endswith("cap 95%, “Drives severity”") and value.histogram.counts[-1] > counts[-1]
