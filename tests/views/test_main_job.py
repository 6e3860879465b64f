"""From an empty window to exported labels."""

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.cli.main import run_command
from stepmeans.views.panels.features.feature_list import FeatureList
from stepmeans.views.panels.features.settings import Settings
from stepmeans.views.shell.status import Status
from tests.driver import LEFT

TABLE = "policy_id,loss,age\n001,0,30\n002,2,35\n003,8,60\n004,10,62\n005,,40\n"
Key = Qt.Key


def drop(driver, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path))])
    rest = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(driver.window, QDragEnterEvent(QPointF(50, 200), *rest))
    QApplication.sendEvent(driver.window, QDropEvent(QPointF(50, 200), *rest))
    driver.settle()


def test_the_sample_is_one_click_from_a_clustered_picture(driver):
    driver.click(driver.window.welcome.sample_buttons[0])
    driver.settle()
    assert driver.map.image.isVisible() and len(driver.map.centroids.positions) == 4
    assert "4,988 of 5,000 rows used" in driver.find(Status).summary.text()
    driver.click(driver.find(FeatureList).unused)
    driver.wait(lambda: "policy_id" in driver.find(FeatureList).rows)
    identifier = driver.find(FeatureList).rows["policy_id"]
    assert not identifier.switch.isChecked() and "identifier" in identifier.detail.text()


def test_a_file_opens_by_dialog_and_by_dropping(driver):
    (driver.folder / "a.csv").write_text(TABLE)
    (driver.folder / "b.csv").write_text("x\n1\n2.5\n9\n")
    driver.click(driver.window.welcome.open_button)
    driver.name_file(driver.folder / "a.csv")
    assert driver.cells(driver.named("Clusters"))["Share"] == ["50.0%", "50.0%"]
    drop(driver, driver.folder / "b.csv")
    driver.click(driver.dialog().buttons["Open it instead"])
    driver.settle()
    assert (driver.document.table.name, len(driver.map.markers.data)) == ("b.csv", 3)


@pytest.mark.parametrize(
    "text, word", [("a,b\nx,y\nz,w\n", "no numeric column"), ("", "empty"), ('a,b\n1,"2\n3,4\n', "quot")]
)
def test_a_bad_file_leaves_what_was_open(sample, text, word):
    fit = sample.document.fit
    sample.open(text)
    assert word in sample.window.banner.message.text() and sample.window.banner.isVisible()
    assert sample.document.fit is fit


def test_bad_settings_are_explained_beside_their_cause(driver):
    driver.open(TABLE)
    run, loss = driver.document.fit.run, driver.find(FeatureList).rows["loss"]
    driver.type(loss.multiplier, "-2")
    assert "negative" in loss.warning.text() and loss.multiplier.text() == "1.00"
    driver.type(driver.find(Settings).k, "9")
    driver.settle()
    assert "4 distinct rows" in driver.find(Settings).problem.message.text()
    assert driver.document.fit.run is run
    driver.action("Export labels").trigger()
    assert "no result" in driver.window.banner.message.text()


def test_every_setting_is_undone_and_redone(sample):
    settings, age = sample.find(Settings), sample.find(FeatureList).rows["driver_age"]
    edits = [
        lambda: sample.type(age.multiplier, "2,5"),
        lambda: sample.type(age.squared, "9"),
        lambda: sample.click(age.switch),
        lambda: sample.type(settings.k, "6"),
        lambda: sample.choose(settings.scale, "Robust"),
        lambda: sample.choose(settings.row_weight, "exposure"),
        lambda: sample.choose(settings.start, "Random rows"),
        lambda: sample.type(settings.restarts, "3"),
        lambda: sample.type(settings.seed, "7"),
    ]
    recipes = [sample.document.recipe]
    for edit in edits:
        edit()
        recipes.append(sample.document.recipe)
    assert [recipe.feature("driver_age").multiplier for recipe in recipes[:3]] == [1, 2.5, 3]
    sample.map.setFocus()
    for expected in recipes[-2::-1]:
        QTest.keyClick(sample.map, Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
        assert sample.document.recipe == expected != recipes[-1]
    assert (age.multiplier.text(), settings.k.value(), settings.scale.value) == ("1.00", 4, "zscore")
    for _ in edits:
        sample.action("Redo").trigger()
    sample.settle()
    assert np.array_equal(sample.playback.frame.labels, make_fit(sample.document.table, recipes[-1]).run.labels)


def test_stepping_by_button_keys_and_scrubber(sample):
    transport, fit = sample.map_tab.transport, sample.document.fit
    assert transport.next_button.text() == "Step from the start"
    sample.click(transport.next_button)
    sample.settle()
    assert sample.playback.index == 0
    sample.action("Centroids at this step").trigger()
    sample.settle()
    assert sample.workbench.details.centroids.figures.text().startswith("After step 1\n")
    QTest.keyClick(sample.map, Key.Key_End)
    assert sample.playback.index == sample.playback.last
    QTest.keyClick(sample.map, Key.Key_Home)
    assert transport.next_button.text() == "Update centroids"
    sample.click(transport.next_button)
    assert transport.next_button.text() == "Assign rows"
    QTest.keyClick(sample.map, Key.Key_Right)
    sample.settle()
    moved = int((fit.labels(2) != fit.labels(0)).sum())
    assert transport.story.text() == f"Iteration 2: {moved} rows moved"
    assert len(sample.map.marked.data) == moved > 0
    assert np.allclose(sample.map.centroids.positions, fit.components.scores(fit.run.trail[1], 2))
    assert len(sample.map.trails.xData) == 2 * fit.k
    QTest.keyClick(transport.scrubber, Key.Key_Left)
    sample.settle()
    assert np.array_equal(sample.map.picture.frame.labels, fit.labels(0))
    assert sample.document.undo_stack.count() == 0


def test_play_shows_every_step_and_stops_at_the_end(sample):
    shown = []
    sample.playback.frame_changed.connect(lambda: shown.append(sample.playback.frame.index))
    sample.choose(sample.map_tab.transport.speed, "16")
    QTest.keyClick(sample.map, Key.Key_Space)
    sample.wait(lambda: not sample.playback.is_playing)
    sample.settle()
    assert shown == list(range(sample.playback.last + 1))
    assert "converged" in sample.map_tab.transport.story.text()


def test_axes_zoom_and_tooltip(driver):
    driver.open(TABLE)
    driver.choose(driver.map_tab.across, "PC1")
    driver.choose(driver.map_tab.up, "loss")
    driver.settle()
    assert driver.map.picture.xy[1].round(9).tolist() == [0, 2, 8, 10]
    QTest.mouseMove(driver.map.viewport(), driver.on_map(*driver.map.picture.xy[:, 2]))
    driver.wait(lambda: "policy_id 003" in QToolTip.text())
    whole = driver.map.picture.box
    driver.action("Zoom in").trigger()
    driver.settle()
    assert np.diff(driver.map.picture.box)[0] == pytest.approx(np.diff(whole)[0] / 1.5)
    driver.action("Show the whole map").trigger()
    driver.settle()
    assert driver.map.picture.box == pytest.approx(whole, rel=0.05)


@pytest.mark.parametrize("width", [1, 100])
def test_one_feature_or_a_hundred(driver, width):
    rows = np.random.default_rng(0).normal(size=(40, width)).round(3)
    driver.open("\n".join(",".join(map(str, line)) for line in ([f"term{j}" for j in range(width)], *rows)))
    assert len(driver.map.markers.data) == 40
    features = driver.find(FeatureList)
    QTest.keyClicks(features.filter, f"TERM{width - 1}")
    driver.wait(lambda: list(features.rows) == [f"term{width - 1}"])


def test_the_export_is_of_the_current_settings_and_equals_the_command(sample, capsys):
    sample.type(sample.find(FeatureList).rows["annual_km"].multiplier, "3")
    sample.playback.go(1)
    sample.action("Export labels").trigger()
    dialog = sample.dialog()
    assert any(
        "Step 2 is on screen" in label.text() for label in dialog.findChildren(type(sample.window.banner.message))
    )
    sample.click(dialog.ok)
    sample.name_file(sample.folder / "window.csv")
    options = (
        "-k 4 --features driver_age,vehicle_age,vehicle_value,annual_km,density --log density --multiplier annual_km=3"
    )
    run_command(["fit", str(sample.document.table.path), *options.split(), "--out", str(sample.folder / "command.csv")])
    assert (sample.folder / "window.csv").read_bytes() == (sample.folder / "command.csv").read_bytes()


def test_the_data_table_sorts_finds_selects_and_copies(driver):
    driver.open(TABLE.replace("005", "=1+1"))
    tab = driver.workbench.tabs.show_tab("Data")
    assert driver.cells(tab.table)["Cluster"] == ["1", "1", "2", "2", "left out"]
    header = tab.table.horizontalHeader()
    place = [series.title for series in tab.table.grid.columns].index("loss")
    for _ in range(2):
        driver.click(header.viewport(), QPoint(header.sectionViewportPosition(place) + 15, 8))
        driver.settle()
    assert driver.cells(tab.table)["loss"] == ["10", "8", "2", "0", ""]
    driver.click_cell(tab.table, 0)
    assert driver.document.selected == 3
    driver.type(tab.search, "002")
    driver.settle()
    assert (driver.document.selected, tab.table.currentIndex().row()) == (1, 2)
    tab.table.copy(whole=True)
    copied = QGuiApplication.clipboard().mimeData()
    assert copied.text().splitlines()[-1].endswith("\t'=1+1\t\t40")
    assert "\\@\"'>004</td>" in copied.html()


def test_the_data_is_copied_as_it_was_read(driver):
    driver.open("policy;sum;result\n007;1.234;(2,5)\n012;2.500,75;n/a\n031;980;4,25\n")
    driver.workbench.tabs.show_tab("Data").table.copy(whole=True)
    copied = QGuiApplication.clipboard().mimeData()
    cells = [line.split("\t")[-3:] for line in copied.text().splitlines()[1:]]
    assert cells == [["007", "1234", "-2.5"], ["012", "2500.75", "n/a"], ["031", "980", "4.25"]]
    assert "<td sdnum='1033;0;@' style='mso-number-format:\"\\@\"'>007</td><td>1234</td>" in copied.html()
    assert f"<tr><td>1</td><td>{driver.document.fit.run.labels[0] + 1}</td>" in copied.html()


def test_names_stay_text(driver):
    driver.open("<b>a&b</b>,y\n1,2.5\n2,1\n8,9\n9,7\n")
    row = driver.find(FeatureList).rows["<b>a&b</b>"]
    assert row.detail.textFormat() == Qt.TextFormat.PlainText
    assert driver.map.axis("bottom").label.toPlainText().strip() == "<b>a&b</b>"
    driver.type(row.multiplier, "2")
    assert driver.action("Undo").text().endswith("<b>a&&b</b>")
