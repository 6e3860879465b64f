"""Typed points, quotes and the lessons."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from stepmeans.model.examples.lessons import LESSONS
from stepmeans.views.dialogs.worksheets.worksheet import Worksheet
from stepmeans.views.panels.features.feature_list import FeatureList


def opened(driver, action):
    driver.action(action).trigger()
    driver.settle()
    sheet = driver.find(Worksheet)
    sheet.activateWindow()
    driver.wait(sheet.isActiveWindow)
    return sheet


def type_in(driver, grid, line, place, *cells):
    grid.setFocus()
    grid.setCurrentIndex(grid.grid.index(line, place))
    for cell in cells:
        for letter in f"{cell}\t":
            QTest.keyClick(QApplication.focusWidget(), letter)
        driver.settle()


def totals(driver, answer):
    return [values[-2] for values in list(driver.cells(answer.table).values())[1:]]


def test_one_observation_is_worked_under_both_multipliers(driver):
    sheet = opened(driver, "Type points and centroids")
    before = sheet.plot.boundaries.getData()
    for (_, box), text in zip(sheet.sliders, ("0.5", "2"), strict=True):
        driver.type(box, text)
    assert [totals(driver, answer) for answer in sheet.answers] == [["2.74", "1.94"], ["2.5225", "6.8225"]]
    assert [answer.headline.text() for answer in sheet.answers] == ["A is nearest to 2.", "A is nearest to 1."]
    slopes = [np.diff(y)[0] / np.diff(x)[0] for x, y in (before, sheet.plot.boundaries.getData())]
    assert slopes == pytest.approx([-1, -1 / 16]) and not sheet.step_button.isEnabled()

    type_in(driver, sheet.points, 0, 1, "1", "1")
    assert sheet.answers[0].headline.text() == "A is tied between 1 and 2."
    type_in(driver, sheet.points, 0, 1, "x")
    assert "not a number" in sheet.problem.message.text() and sheet.answers[0].isHidden()


def test_typed_and_pasted_points_are_stepped_through_unscaled(driver):
    sheet = opened(driver, "Type points and centroids")
    sheet.count.setValue(1)
    type_in(driver, sheet.centroids, 0, 1, "0", "8")
    QGuiApplication.clipboard().setText("0\n2\n8\n10\n")
    QTest.keySequence(sheet.points, "Ctrl+V")
    driver.click(sheet.step_button)
    driver.settle()
    assert (driver.document.fit.run.objectives.tolist(), driver.playback.index) == ([8, 4, 4], 0)
    assert "Within-cluster variation 8" in driver.workbench.details.centroids.figures.text()


def test_a_quote_gets_the_working_of_a_row_with_its_values(sample):
    sheet, fit = opened(sample, "Type a quote"), sample.document.fit
    row = int(fit.rows[40])
    type_in(sample, sheet.points, 1, 1, *(fit.table.column(name).cell(row) for name in sheet.points.titles_typed))
    sheet.points.setCurrentIndex(sheet.points.grid.index(1, 1))
    assert sheet.answers[0].headline.text() == f"Quote 2 is nearest to {fit.run.labels[40] + 1}."
    assert min(map(float, totals(sample, sheet.answers[0]))) == pytest.approx(
        fit.labeling().squared_distances[40], abs=1e-4
    )


def lesson(driver, title):
    driver.workbench.opening.open_lesson(next(lesson for lesson in LESSONS if title in lesson.title))
    driver.settle()
    return driver.find(FeatureList).rows


def agreement(driver):
    """The share of the rows that are in the commonest group of their cluster."""
    driver.settle()
    fit = driver.document.fit
    groups = np.unique(fit.table.column("group").cells.to_pylist(), return_inverse=True)[1]
    return sum(np.bincount(groups[fit.run.labels == cluster]).max() for cluster in range(fit.k)) / len(groups)


def test_the_lessons_on_shape_do_what_they_say(driver):
    features = lesson(driver, "Elongated")
    assert agreement(driver) < 0.65
    driver.type(features["y"].multiplier, "4")
    assert agreement(driver) == 1
    lesson(driver, "Unequal")
    assert 0.85 < agreement(driver) < 0.98
    lesson(driver, "local optimum")
    stuck = driver.document.fit.run.objective
    assert agreement(driver) < 0.7
    driver.map.centroids.dropped.emit(0, 10, 3)
    assert agreement(driver) == 1 and driver.document.fit.run.objective < stuck / 3


def test_the_lessons_on_units_do_what_they_say(driver):
    features = lesson(driver, "identifier")
    assert agreement(driver) < 0.65 and 10 < driver.map.picture.box[2] < driver.map.picture.box[3] < 90
    features["customer"].switch.click()
    assert agreement(driver) == 1
    features = lesson(driver, "Meters")
    assert agreement(driver) == 1
    driver.wait(lambda: "height_mm" in driver.find(FeatureList).rows)
    for name in "height_m", "height_mm":
        driver.find(FeatureList).rows[name].switch.click()
    assert agreement(driver) < 0.65


def test_the_lessons_on_judging_do_what_they_say(driver):
    lesson(driver, "falling objective")
    assert driver.section("Validate", "k").headline.text() == "The data show no clear groups"
    lesson(driver, "first component")
    fit = driver.document.fit
    claimed = np.array(fit.table.column("claimed").cells.to_pylist()) == "yes"
    first, second = (
        abs(np.corrcoef(scores, claimed)[0, 1]) for scores in fit.components.scores(fit.points.values, 2).T
    )
    assert fit.components.shares[0] > 0.9 and first < 0.15 and second > 0.7


def test_typed_points_can_be_mended_after_stepping(driver):
    driver.ask_nothing()
    sheet = opened(driver, "Type points and centroids")
    assert sheet.too_few.isVisible()
    type_in(driver, sheet.points, 1, 1, "4", "5")
    sheet.step_button.setFocus()
    QTest.keyClick(sheet.step_button, Qt.Key.Key_Enter)
    driver.settle()
    assert not sheet.isVisible() and driver.document.table.numbers("z1").tolist() == [1.5, 4]
    type_in(driver, opened(driver, "Type points and centroids").points, 1, 1, "3")
    driver.click(sheet.step_button)
    driver.settle()
    assert driver.document.table.numbers("z1").tolist() == [1.5, 3]
