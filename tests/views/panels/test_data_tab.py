import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from stepmeans.data.steps.formula import Formula
from stepmeans.data.steps.join import Join
from stepmeans.views.dialogs.steps.join import JoinDialog

BOOK = "policy_id,age,Sum insured,fuel\n007,20,1000,Diesel\n008,25,4000,Petrol\n009,60,9000,Diesel\n010,70,500,Petrol\n"
CARS = "POLICY_ID;power\n10;90,5\n7;45,5\n99;1,5\n9;80,5\n"


@pytest.fixture
def tab(driver):
    driver.open(BOOK, "book.csv")
    return driver.workbench.tabs.show_tab("Data")


def join_dialog(driver, tab, text, name="cars.csv"):
    (path := driver.folder / name).write_text(text)
    driver.click(tab.steps.add["add-join"])
    driver.name_file(path)
    return driver.dialog()


def typed(driver, tab, kind, text):
    driver.click(tab.steps.add[kind])
    dialog = driver.dialog()
    driver.type(dialog.box, text, enter=False)
    dialog.box.names.popup().hide()
    driver.settle()
    return dialog


def accept(driver, dialog):
    driver.click(dialog.ok)
    driver.settle()


def add_formula(driver, tab, name, text):
    dialog = typed(driver, tab, "add-formula", text)
    driver.type(dialog.name, name)
    driver.settle()


def listed(tab):
    return [(line.title.text(), line.summary.text().split(".")[0]) for line in tab.steps.lines]


def test_a_dropped_file_is_joined_on_the_proposed_key_and_the_unmatched_rows_are_a_click_away(driver, tab):
    before = driver.document.recipe
    (path := driver.folder / "cars.csv").write_text(CARS)
    driver.workbench.drop(path)
    driver.click(driver.dialog().buttons["Join it"])
    driver.settle()
    dialog = driver.dialog()
    assert [choice.value for choice in dialog.keys[0]] == ["policy_id", "POLICY_ID"]
    assert dialog.summary.text() == "3 matched, 1 did not"
    accept(driver, dialog)
    assert listed(tab) == [("Join cars.csv by policy_id", "3 matched, 1 did not")]
    assert driver.cells(tab.table)["power"] == ["45.5", "", "80.5", "90.5"]
    driver.click(tab.steps.lines[0].rows)
    assert driver.cells(tab.table)["policy_id"] == ["008"]
    assert tab.subset.message.text().startswith("1 row found no match")
    driver.click_cell(tab.table, 0)
    assert driver.document.selected == 1
    driver.click(tab.show_all)
    assert tab.table.grid.rowCount() == 4
    driver.click(tab.steps.lines[0].remove)
    driver.settle()
    assert (driver.document.recipe, listed(tab)) == (before, [])


def test_a_repeated_key_proposes_sums_and_refuses_a_plain_join(driver, tab):
    dialog = join_dialog(driver, tab, "policy_id,paid\n007,100\n009,5\n007,50\n", "claims.csv")
    assert driver.cells(dialog.preview)["paid"] == ["150", "0", "5", "0"]
    driver.choose(dialog.sums, "The row")
    accept(driver, dialog)
    assert "first for “007”" in dialog.problem.message.text() and not driver.document.recipe.joins
    driver.choose(dialog.sums, "The sums")
    accept(driver, dialog)
    assert driver.cells(tab.table)["claims_count"] == ["2", "0", "1", "0"]


def test_a_join_is_edited_to_a_key_of_two_columns(driver, tab):
    accept(driver, join_dialog(driver, tab, "policy_id,fuel,power\n007,Diesel,45\n008,Diesel,60\n009,Diesel,81\n"))
    driver.click(tab.steps.lines[0].edit)
    driver.settle()
    driver.click((dialog := driver.dialog()).more)
    driver.choose(dialog.keys[1][0], "fuel")
    accept(driver, dialog)
    assert listed(tab) == [("Join cars.csv by policy_id and fuel", "2 matched, 2 did not")]


@pytest.mark.parametrize("text, word", [("policy_id,power\nA,1\nB,2\n", "No key"), ("", "empty")])
def test_a_join_that_fails_leaves_what_was_open(driver, tab, text, word):
    before = driver.document.recipe, driver.document.fit, driver.document.table
    (path := driver.folder / "cars.csv").write_text(text)
    driver.click(tab.steps.add["add-join"])
    driver.name_file(path)
    if dialog := driver.find(JoinDialog):
        accept(driver, dialog)
    assert word in (dialog.problem if dialog else driver.window.banner).message.text()
    assert (driver.document.recipe, driver.document.fit, driver.document.table) == before


def test_the_formula_box_completes_names_and_previews_values(driver, tab):
    driver.click(tab.steps.add["add-formula"])
    box = (dialog := driver.dialog()).box
    for letters, key in ("sq", Qt.Key.Key_Tab), ("sum", Qt.Key.Key_Return):
        QTest.keyClicks(box, letters)
        QTest.keyClick(box.names.popup(), key)
    QTest.keyClicks(box, " / 10)")
    driver.settle()
    assert box.text() == "SQRT([Sum insured] / 10)"
    assert list(map(float, driver.cells(dialog.preview)["result"][:3])) == [10, 20, 30]
    accept(driver, dialog)
    assert "a name" in dialog.problem.message.text()
    driver.type(dialog.name, "root")
    driver.settle()
    assert driver.document.fit.space.names[-1] == "root"


def test_the_formula_box_points_at_an_error_and_nothing_changes(driver, tab):
    before = driver.document.recipe
    dialog = typed(driver, tab, "add-formula", "2 * agee + 1")
    assert dialog.box.error_at == 4 and "agee" in dialog.problem.message.text()
    accept(driver, dialog)
    assert dialog.isVisible() and driver.document.recipe == before
    driver.type(dialog.box, "2 * age + 1", enter=False)
    driver.type(dialog.name, "AGE")
    driver.settle()
    assert dialog.box.error_at is None and "already is a column" in dialog.problem.message.text()
    assert driver.document.recipe == before


def test_a_ratio_names_itself_and_is_a_ratio(driver, tab):
    dialog = typed(driver, tab, "add-formula", "age / ")
    driver.choose(dialog.insert, "Sum insured")
    accept(driver, dialog)
    assert driver.document.table.column("age per Sum insured").ratio == ("age", "Sum insured")


def test_a_formula_is_edited_in_its_place_and_one_that_is_needed_stays(driver, tab):
    add_formula(driver, tab, "twice", "age * 2")
    add_formula(driver, tab, "more", "twice + 1")
    driver.click(tab.steps.lines[0].edit)
    driver.type(driver.dialog().box, "age * 3")
    driver.settle()
    assert driver.cells(tab.table)["more"] == ["61", "76", "181", "211"]
    driver.click(tab.steps.lines[0].remove)
    driver.settle()
    assert "a later step needs it" in driver.window.banner.message.text() and len(listed(tab)) == 2
    driver.action("Undo").trigger()
    driver.settle()
    assert driver.cells(tab.table)["more"] == ["41", "51", "121", "141"]


def test_the_filter_and_changes_are_listed_in_order(driver, tab):
    driver.click(tab.steps.changes, QPoint(8, tab.steps.changes.height() // 2))
    driver.settle()
    accept(driver, typed(driver, tab, "add-filter", "age <> 25"))
    assert [title for title, _ in listed(tab)] == ["Keep rows where age <> 25", "Changes from row to row"]
    assert driver.cells(tab.table)["age"] == ["", "", "40", "10"]
    driver.click(tab.steps.lines[0].rows)
    assert driver.cells(tab.table)["Cluster"] == ["left out"]
    driver.click(tab.steps.lines[1].remove)
    driver.settle()
    assert not tab.steps.changes.isChecked() and driver.cells(tab.table)["age"] == ["20", "25", "60", "70"]


def test_refused_changes_leave_the_switch_off(driver):
    driver.open("date,rate\n2026-01-05,1\n2026-01-05,2\n2026-01-06,4\n")
    tab = driver.workbench.tabs.show_tab("Data")
    driver.click(tab.steps.changes, QPoint(8, tab.steps.changes.height() // 2))
    driver.settle()
    assert "one row for each date" in driver.window.banner.message.text()
    assert not tab.steps.changes.isChecked() and not driver.workbench.actions["changes"].isChecked()


def test_steps_run_off_the_main_thread_and_a_multiplier_reruns_none(driver, tab, monkeypatch):
    threads = []
    for kind in Join, Formula:
        spy = lambda *given, run=kind.run: threads.append(threading.current_thread()) or run(*given)  # noqa: E731
        monkeypatch.setattr(kind, "run", spy)
    accept(driver, join_dialog(driver, tab, CARS))
    add_formula(driver, tab, "twice", "power * 2")
    typed(driver, tab, "add-filter", "age > 1").reject()
    assert threads and threading.main_thread() not in threads
    threads.clear()
    driver.document.edit(driver.document.recipe.with_feature("twice", multiplier=3.0), "a slider", gesture=tab)
    driver.settle()
    assert driver.document.is_current and not threads


def test_where_groups_are_clustered_each_row_has_its_groups_cluster(driver):
    driver.open("zone,size\nA,1\nB,9\nA,2\n,5\nC,8\nB,10\n")
    driver.document.change_steps("grouping", by="zone", k=2)
    driver.settle()
    tab = driver.workbench.tabs.show_tab("Data")
    a, b, again, none, c, _ = driver.cells(tab.table)["Cluster"]
    assert (a, none, c) == (again, "left out", b) and a != b
    driver.click_cell(tab.table, 5)
    assert (driver.document.selected, tab.table.currentIndex().row()) == (1, 5)
    driver.document.select(2)
    assert tab.table.currentIndex().row() == 4
    driver.type(tab.search, "a")
    driver.settle()
    QTest.keyClick(tab.search, Qt.Key.Key_Return)
    assert (driver.document.selected, tab.table.currentIndex().row()) == (0, 2)
    driver.click(tab.steps.lines[0].rows)
    assert driver.cells(tab.table)["size"] == ["5"]


def test_long_decimals_are_shown_short_and_copied_whole(driver, qapp):
    driver.open("pv,x\n5117.931212687173,1\n1563.198303102906,5\nNA,7\n12.5,9\n")
    table = driver.workbench.tabs.show_tab("Data").table
    assert driver.cells(table)["pv"] == ["5,117.9", "1,563.2", "NA", "12.5"]
    table.copy(whole=True)
    assert "5117.931212687173" in qapp.clipboard().text()
