"""A selection stands out in every view, and can be profiled, copied, exported and left out."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

import stepmeans
from stepmeans.data.settings.row_numbers import rows_text
from stepmeans.data.steps.leaving_out import rows_in
from stepmeans.plots.maps.lasso import inside
from stepmeans.plots.saving import plot_image, svg_bytes
from stepmeans.views.panels.features.feature_list import FeatureList
from stepmeans.views.tables.table_view import TableSaver
from stepmeans.views.widgets.style import choose_theme
from tests.driver import LEFT

TABLE = "name,x,y,zone\nA,0,0.5,n\nB,1,2,s\nC,1,1,n\nD,8,8,s\nE,9,6,s\nF,9,9,s\n"


@pytest.fixture
def small(driver):
    driver.open(TABLE)
    return driver


def selected(driver):
    return np.flatnonzero(driver.workbench.selection.rows).tolist()


def lasso(driver, corners):
    viewport, loop = driver.map.viewport(), driver.map_tab.pointer.lasso
    QTest.mousePress(viewport, LEFT, pos=driver.on_map(*corners[0]))

    def is_taken(corner, before):  # pyqtgraph drops moves that come in quick succession.
        for offset in QPoint(1, 0), QPoint():
            QTest.mouseMove(viewport, driver.on_map(*corner) + offset)
        return len(loop.corners) > before

    for corner in corners[1:]:
        driver.wait(partial(is_taken, corner, len(loop.corners)))
    QTest.mouseRelease(viewport, LEFT, pos=driver.on_map(*corners[-1]))
    driver.settle()


def test_a_lasso_selects_everywhere_and_is_profiled(small):
    lasso(small, [(7, 7.2), (9.6, 7.2), (9.6, 9.4), (7, 9.4)])
    assert selected(small) == small.map.picture.marked.tolist() == [3, 5]
    profile = small.workbench.details.selected.profile
    assert profile.headline.text() == "2 rows, 33.3% of the rows"
    assert [float(small.cells(profile.table)[part][0]) for part in ("These", "The rest")] == [8.5, 2.75]
    grid = small.workbench.tabs.show_tab("Data").table.grid
    assert [line for line in range(6) if grid.is_marked(line)] == [3, 5]


def test_the_loop_holds_the_points_that_a_ray_finds_inside(qapp):
    random = np.random.default_rng(0)
    for _ in range(10):
        xy, corners = random.normal(size=(2, 500)), 2 * random.normal(size=(2, 7))
        (x, y), (a, b), (c, d) = xy[:, :, None], corners, np.roll(corners, 1, axis=1)
        crossings = ((b > y) != (d > y)) & (x < a + (y - b) * (c - a) / (d - b))
        assert len(np.setxor1d(inside(xy, corners), np.flatnonzero(crossings.sum(axis=1) % 2))) <= 3


def test_a_bar_a_cluster_a_band_and_the_table_select_too(small):
    row = small.find(FeatureList).rows["x"]
    small.click(row.title)
    small.click(row.histogram, QPoint(row.histogram.width() * 3 // 20, 20))
    assert (selected(small), small.workbench.details.title.text()) == ([1, 2], "x = 1")
    small.click_cell(small.named("Clusters"), 1)
    assert selected(small) == [3, 4, 5] and row.histogram.selected.tolist() == [0] * 8 + [1, 2]

    small.choose(small.map_tab.color, "zone")
    small.settle()
    assert small.map.picture.codes.tolist() == [0, 1, 0, 1, 1, 1]
    small.click_cell(small.named("Clusters"), 0)
    assert selected(small) == [0, 2]

    table = small.workbench.tabs.show_tab("Data").table
    small.click_cell(table, 1)
    shift, control = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
    for line, key in (3, shift), (5, control):
        QTest.mouseClick(table.viewport(), LEFT, key, table.visualRect(table.grid.index(line, 0)).center())
    assert selected(small) == [1, 2, 3, 5]


def test_a_selection_is_copied_exported_and_left_out(small):
    small.workbench.selection.select(np.array([1, 4]), "Two")
    small.action("Copy the selected rows").trigger()
    assert [line.split("\t")[-4] for line in QGuiApplication.clipboard().text().splitlines()] == ["name", "B", "E"]
    small.action("Export selected rows").trigger()
    small.name_file(small.folder / "two.csv")
    assert pd.read_csv(small.folder / "two.csv")[["name", "cluster"]].values.tolist() == [["B", 1], ["E", 2]]

    small.action("Leave out the selected rows").trigger()
    small.settle()
    assert small.document.fit.rows.tolist() == [0, 2, 3, 5] and small.workbench.selection.rows is None
    small.workbench.tabs.show_tab("Data").steps.lines[0].remove.click()
    small.settle()
    assert len(small.document.fit.rows) == 6


def test_rows_left_out_by_number_are_those_of_one_file(tmp_path):
    for name, more in ("a", ""), ("b", "G,5,5,n\n"):
        (tmp_path / f"{name}.csv").write_text(TABLE + more)
    result = stepmeans.fit(tmp_path / "a.csv", k=2, leave_out="2,4-5")
    assert result.labels.isna().tolist() == [False, True, False, True, True, False]
    result.save(project := tmp_path / "a.stepmeans")
    assert stepmeans.load(project).labels.equals(result.labels)
    assert stepmeans.load(project).apply(tmp_path / "b.csv").labels.notna().all()
    assert stepmeans.fit(tmp_path / "b.csv", recipe=project).labels.notna().all()
    for bad, word in ("7", "no row 7"), ("0", "no row number"), ("1-6", "every row"):
        with pytest.raises(ValueError, match=word):
            stepmeans.fit(tmp_path / "a.csv", k=2, leave_out=bad)
    for seed in range(20):
        rows = np.flatnonzero(np.random.default_rng(seed).random(30) < 0.6)
        assert np.array_equal(rows_in(rows_text(rows), 30), rows)


def test_a_table_is_saved_where_it_stands(small):
    small.action("Centroids at this step").trigger()
    small.settle()
    small.find(TableSaver).asked.emit(small.named("Centroids"))
    small.name_file(small.folder / "centroids.csv")
    assert pd.read_csv(small.folder / "centroids.csv").iloc[0].tolist() == [
        "x",
        pytest.approx(2 / 3),
        pytest.approx(26 / 3),
    ]


def test_a_saved_map_is_on_white_with_its_names_and_without_the_ring(small):
    small.document.rename(0, "Small <ones>")
    small.document.select(2)
    choose_theme("Dark")
    small.settle()
    ringed, drawing = plot_image(small.map), svg_bytes(small.map)
    small.map.ring_row(None)
    is_the_same, is_dark = ringed == plot_image(small.map), small.map.grab().toImage().pixelColor(2, 2).lightness() < 99
    choose_theme("System")
    assert is_the_same and is_dark and ringed.pixelColor(2, 2).name() == "#ffffff"
    assert b"1 Small &lt;ones&gt;" in drawing
