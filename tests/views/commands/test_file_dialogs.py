import openpyxl
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from stepmeans.data.import_choices import ImportChoices
from stepmeans.views.dialogs import export
from stepmeans.views.dialogs.export import ExportDialog
from stepmeans.views.dialogs.importing import ImportDialog

DOUBTFUL = "policy_id;premium;age\n007;1.250;30\n008;2.400;41\n009;9.100;58\n"
BOOK = "policy_id,remark,loss\n007,=1+1,0\n008,,2\n009,,8\n010,,10\n"


def previewed(driver):
    dialog = driver.dialog()
    driver.wait(lambda: not driver.workbench.jobs.running)
    assert isinstance(dialog, ImportDialog)
    return dialog


def with_options(driver, path):
    opening = driver.workbench.opening
    opening.ask_how(path, ImportChoices(), lambda choices: opening.open_table(path, choices))
    return previewed(driver)


def choose(driver, name, text):
    driver.choose(driver.named(name, driver.dialog()), text)
    driver.wait(lambda: not driver.workbench.jobs.running)


def tick(driver, box):
    driver.click(box, QPoint(8, box.height() // 2))


def test_an_ordinary_file_opens_without_a_dialog(driver):
    driver.open("Motor book\n\n" + BOOK)
    assert QApplication.activeModalWidget() is None
    assert driver.document.table.row_count == 4


@pytest.mark.parametrize("mark, shown", [(",", "1250"), (".", "1.25")])
def test_an_ambiguous_file_asks_and_the_preview_follows_the_answer(driver, mark, shown):
    driver.open(DOUBTFUL)
    dialog = previewed(driver)
    assert "“1.250”" in dialog.question.message.text() and not dialog.ok.isEnabled()
    assert "007;1.250;30" in dialog.lines.toPlainText() and dialog.lines.isVisible()
    driver.click(dialog.answers[mark])
    cells = driver.cells(previewed(driver).table)
    assert (cells["premium"][:2], cells["policy_id"][:2]) == (["number", shown], ["identifier", "007"])
    assert dialog.table.isVisible() and not dialog.question.isVisible()
    driver.click(dialog.ok)
    driver.settle()
    table = driver.document.table
    assert (table.choices.decimal, table.column("premium").numbers[0]) == (mark, float(shown))


def test_canceling_leaves_the_open_table_alone(driver):
    driver.open(BOOK)
    before = driver.document.table
    driver.workbench.opening.open_table(DOUBTFUL)
    previewed(driver).reject()
    driver.settle()
    assert driver.document.table is before


def test_every_guess_can_be_overruled(driver):
    path = driver.folder / "book.csv"
    path.write_text("a,b,c\nzone,paid,age\n1,-999,30\n2,5,41\nTotal,7,58\n3,1,1\n")
    dialog = with_options(driver, path)
    assert driver.named("Separator", dialog).currentText() == "Automatic (Comma)"
    choose(driver, "Header row", "Line 2:")
    choose(driver, "Skip at the end", "1 row")
    assert driver.cells(dialog.table)["Row"][-1] == "totals row"
    tick(driver, dialog.options.switches["keep_totals"])
    driver.type(dialog.options.missing, "-999", enter=False)
    driver.click_cell(previewed(driver).table, 1, 3)
    choose(driver, "Read it as", "Text")
    assert driver.cells(dialog.table)["paid"] == ["number", "missing", "5", "7"]
    driver.click(dialog.ok)
    driver.settle()
    table = driver.document.table
    assert (table.names, table.data_row_count, table.column("age").kind) == (["zone", "paid", "age"], 3, "text")


def test_a_broken_file_shows_its_fault_until_a_choice_mends_it(driver):
    path = driver.folder / "book.csv"
    path.write_text('name,paid\n"Ann,1\nBo,2\n')
    dialog = with_options(driver, path)
    assert "line 2" in dialog.question.message.text() and not dialog.ok.isEnabled()
    tick(driver, dialog.options.switches["plain_quotes"])
    assert previewed(driver).ok.isEnabled()


def test_another_sheet_starts_from_automatic_choices(driver):
    book = openpyxl.Workbook()
    for sheet, rows in (
        (book.active, [["Title"], ["a", "b"], [1, 2], [3, 4]]),
        (book.create_sheet("Home"), [["c"], [5]]),
    ):
        for row in rows:
            sheet.append(row)
    book.save(driver.folder / "book.xlsx")
    dialog = with_options(driver, driver.folder / "book.xlsx")
    assert not dialog.options.boxes["separator"].isVisible()
    choose(driver, "Header row", "Line 2:")
    choose(driver, "Sheet", "Home")
    assert driver.cells(dialog.table)["c"] == ["number", "5"]
    dialog.reject()


def exporting(driver):
    driver.open(BOOK)
    action = driver.action("Export labels")
    action.trigger()
    dialog = driver.dialog()
    assert isinstance(dialog, ExportDialog)
    return dialog


def save(driver, dialog, name):
    driver.click(dialog.ok)
    driver.wait(lambda: isinstance(QApplication.activeModalWidget(), QFileDialog))
    files = QApplication.activeModalWidget()
    files.setOption(QFileDialog.Option.DontConfirmOverwrite)
    suggested = files.selectedFiles()[0]
    driver.type(files.findChild(QLineEdit, "fileNameEdit"), name, enter=False)
    files.accept()
    driver.settle()
    return suggested


def test_export_with_the_defaults(driver):
    assert save(driver, exporting(driver), "out.csv").endswith("table labels.csv")
    lines = (driver.folder / "out.csv").read_text("utf-8-sig").splitlines()
    assert lines[0] == "policy_id,remark,loss,cluster,distance" and lines[1].startswith("007,'=1+1,0,1,")


def test_export_of_a_key_with_scores_to_a_workbook(driver):
    dialog = exporting(driver)
    choose(driver, "Columns", "A key")
    choose(driver, "Format", "Excel")
    tick(driver, dialog.scores)
    save(driver, dialog, "out")
    rows = list(openpyxl.load_workbook(driver.folder / "out.xlsx").active.values)
    assert (rows[0], rows[1][:2]) == (("policy_id", "cluster", "PC1"), ("007", 1))


def test_the_input_is_refused_as_a_target_and_the_choices_stay(driver):
    dialog = exporting(driver)
    tick(driver, dialog.verbatim)
    save(driver, dialog, "table.csv")
    assert "never overwritten" in dialog.problem.message.text()
    save(driver, dialog, "out.csv")
    assert "007,=1+1," in (driver.folder / "out.csv").read_text("utf-8-sig")


def test_a_table_too_long_for_a_sheet_cannot_be_sent_to_one(driver, monkeypatch):
    monkeypatch.setattr(export, "SHEET_ROWS", 3)
    dialog = exporting(driver)
    choose(driver, "Format", "Excel")
    assert dialog.problem.isVisible() and not dialog.ok.isEnabled()
    dialog.reject()
