import xml.etree.ElementTree as ElementTree

import duckdb
import openpyxl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from stepmeans.plots.palette import cluster_color
from stepmeans.plots.plot import Plot
from stepmeans.plots.saving import svg_bytes
from stepmeans.views.panels.validate.holdout_page import HoldoutPage
from stepmeans.views.panels.validate.new_rows_page import NewRowsPage
from stepmeans.views.shell.status import Status

BOOK = "age,loss,value\n" + "".join(f"{20 + row},{row * row % 17},{row % 7}.5\n" for row in range(60))


@pytest.fixture
def book(driver):
    driver.open(BOOK, "book.csv")
    return driver


def export(driver, action, name):
    driver.action(action).trigger()
    driver.click(driver.dialog().ok)
    driver.name_file(driver.folder / name)
    return driver.folder / name


def test_the_report_takes_the_typed_purpose_and_author(book):
    book.action("Export report").trigger()
    dialog = book.dialog()
    QTest.keyClicks(dialog.purpose, "Watch <losses>")
    QTest.keyClicks(dialog.author, "Pricing team")
    book.choose(dialog.kind, "Web page")
    book.click(dialog.ok)
    book.name_file(book.folder / "a")
    page = (book.folder / "a.html").read_text("utf-8")
    assert "Watch &lt;losses&gt;" in page and "Pricing team" in page and page.count("<img") == 5
    assert export(book, "Export report", "a.pdf").read_bytes().startswith(b"%PDF")
    summary = dict(openpyxl.load_workbook(export(book, "Export audit workbook", "a.xlsx"))["Summary"].values)
    assert (summary["Purpose"], summary["Author"]) == ("Watch <losses>", "Pricing team")


def test_a_canceled_report_writes_nothing_and_its_worker_ends(book):
    book.write_report(book.folder / "a.pdf")
    book.workbench.jobs.close()  # Joins the worker, with the main thread no longer drawing for it.
    assert not list(book.folder.glob("*.pdf"))


def test_the_sql_is_that_of_the_current_settings(book):
    book.document.edit(book.document.recipe.with_k(3), "k")
    expression = export(book, "Export the rule as SQL", "a.sql").read_text("utf-8")
    labels = duckdb.read_csv(str(book.folder / "book.csv")).project(expression).fetchall()
    assert [label - 1 for (label,) in labels] == book.document.fit.run.labels.tolist() and book.document.fit.k == 3


def test_new_rows_are_labeled_shown_and_exported(book):
    (book.folder / "wrong.csv").write_text("age,value\n30,1\n")
    (book.folder / "new.csv").write_text("Value,LOSS,age\n0.5,0,20\n1.5,,21\n3.5,900,50\n")
    book.action("Apply to another file").trigger()
    book.name_file(book.folder / "wrong.csv")
    page = book.find(NewRowsPage)
    assert "“loss”" in page.problem.message.text()
    book.click(page.choose_button)
    book.name_file(book.folder / "new.csv")
    cells = book.cells(page.view.table)
    assert (cells["Rows"][-1], cells["Farther out"][-1], page.problem.isVisible()) == ("2", "1", False)
    assert len(page.view.map.rings.data) == 1 and page.view.map.new.image[..., 3].any()

    book.document.edit(book.document.recipe.with_k(2), "k")
    assert not page.view.export_button.isEnabled()
    book.settle()
    assert book.cells(page.view.table)["Cluster"] == ["1", "2", "All"]
    book.click(page.view.export_button)
    book.name_file(book.folder / "out.csv")
    lines = (book.folder / "out.csv").read_text("utf-8-sig").splitlines()
    assert lines[1].startswith(f"0.5,0,20,{book.document.fit.run.labels[0] + 1},") and "no value in loss" in lines[2]


def test_a_holdout_is_set_and_compared(book):
    book.action("Test on a holdout").trigger()
    page = book.find(HoldoutPage)
    book.click(page.start_button)
    book.settle()
    assert page.headline.text() == "Fitted on 42 rows, with 18 held out."
    assert "18 rows held out" in book.find(Status).summary.text()
    book.type(page.percent, "50")
    book.settle()
    book.click_cell(page.verdicts, 1)
    fit = book.document.fit
    mean = fit.table.column("loss").numbers[fit.prepared.held_out].mean()
    assert page.title.text() == "loss, by cluster" and fit.prepared.held_out.sum() == 30
    assert float(book.cells(page.parts)["Held out"][-1]) == pytest.approx(mean, abs=0.01)
    book.type(page.percent, "0")
    book.settle()
    assert page.start_button.isVisible() and book.document.fit.prepared.held_out is None


def right_click(driver, plot, text):
    at = QPoint(100, 60)
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, plot.viewport().mapToGlobal(at))
    QApplication.sendEvent(plot.viewport(), event)
    menu = QApplication.activePopupWidget()
    menu.setActiveAction(next(action for action in menu.actions() if action.text().startswith(text)))
    QTest.keyClick(menu, Qt.Key.Key_Return)


def test_a_plot_goes_to_the_clipboard_png_and_svg(book):
    right_click(book, book.map, "Copy")
    copied = QApplication.clipboard().image()
    assert copied.width() == 2 * book.map.viewport().width() and copied.height() > 2 * book.map.viewport().height()
    colors = {copied.pixelColor(x, y).name() for x in range(0, copied.width(), 6) for y in range(0, copied.height(), 6)}
    assert {cluster_color(cluster) for cluster in range(4)} <= colors
    QApplication.clipboard().clear()

    right_click(book, book.map, "Save as PNG")
    book.name_file(book.folder / "map")
    assert QImage(str(book.folder / "map.png")).size() == copied.size()
    right_click(book, book.map, "Save as SVG")
    book.name_file(book.folder / "map")
    drawing = ElementTree.parse(book.folder / "map.svg").getroot()
    assert "PC1" in "".join(drawing.itertext()) and not drawing.findall(".//{*}image")


def test_every_tabs_plots_make_valid_svg(sample):
    for title in "Clusters", "Components":
        page = sample.workbench.tabs.show_tab(title)
        sample.settle()
        for plot in page.findChildren(Plot):
            assert ElementTree.fromstring(svg_bytes(plot)).findall(".//{*}g")
