import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication, QLineEdit

from stepmeans.data.inputs import Input
from stepmeans.data.steps.join import Join


@pytest.fixture
def book():
    random = np.random.default_rng(3)
    premium = random.lognormal(7, 0.5, 400).round(2)
    columns = {"product": random.choice(["<b>term</b>", "whole"], 400), "age": random.integers(20, 70, 400)}
    return pd.DataFrame({"policy_id": [f"{n:05}" for n in range(1, 401)], **columns, "premium": premium})


@pytest.fixture
def tab(driver, book):
    driver.open(book.to_csv(index=False), "book.csv")
    driver.action("Pick model points").trigger()
    tab = driver.workbench.tabs.currentWidget().content()
    driver.type(tab.k, "30", enter=False)
    driver.click(tab.begin)
    driver.settle()
    return tab


def give_path(driver, path):
    dialog = driver.dialog()
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()
    driver.settle()


def check_on(driver, tab, frame):
    frame.to_csv(path := driver.folder / "stress.csv", index=False)
    driver.click(tab.add)
    give_path(driver, path)
    return path


def stress(book, power=1.1):
    return book[["policy_id"]].assign(cost=(book.premium**power).round(2))


def settings(driver, tab):
    driver.click(tab.settings)
    return driver.dialog()


def accept(driver, dialog):
    driver.click(dialog.ok)
    driver.settle()


def tick(driver, ticks, line):
    area = ticks.visualItemRect(ticks.item(line))
    driver.click(ticks.viewport(), QPoint(area.left() + 9, area.center().y()))


def test_picking_shows_the_totals_and_is_one_step_to_undo(driver, tab, book):
    assert tab.headline.text() == "30 model points for 400 rows"
    cells = driver.cells(tab.results.table)
    assert cells["Total"] == ["Row count", "product: <b>term</b>", "product: whole", "age", "premium"]
    assert cells["Actual"][3:] == cells["Estimate"][3:] == [f"{book.age.sum():,}", f"{book.premium.sum():,.0f}"]
    assert cells["Result"] == ["Calibrated", "Outside", "Outside", "Calibrated", "Calibrated"]
    assert tab.warning.message.text().startswith("2 of 2 tested totals outside")
    driver.action("Undo").trigger()
    driver.settle()
    assert tab.begin.isVisible()
    assert driver.document.fit.k == 4
    assert not driver.action("Export model points").isEnabled()


def test_a_check_is_added_judged_copied_and_removed(driver, tab, book):
    check_on(driver, tab, stress(book))
    assert driver.cells(tab.results.table)["Total"][0] == "cost"
    driver.choose(tab.results.view, "Amounts of stress.csv")
    assert driver.cells(tab.results.table)["Result"] == ["Within"]
    tab.results.table.copy()
    copied = QApplication.clipboard().text().splitlines()[1].split("\t")
    assert float(copied[1].replace(",", ".")) == pytest.approx(stress(book).cost.sum(), abs=1e-6)

    dialog = settings(driver, tab)
    driver.type(dialog.tolerance, "0,00001 %", enter=False)
    accept(driver, dialog)
    assert driver.cells(tab.results.table)["Result"] == ["Outside"]
    assert tab.warning.message.text().startswith("3 of 3 tested totals outside")
    assert not tab.verdict.isVisible()

    tab.results.files.menu().actions()[1].trigger()
    driver.settle()
    assert not driver.document.recipe.checks and not tab.results.files.isVisible()
    assert tab.warning.message.text().startswith("2 of 2 tested")


def test_a_checked_file_that_changes_or_goes_is_noticed(driver, tab, book):
    def look_again():
        for title in "Map", "Model points":
            driver.workbench.tabs.show_tab(title)
        driver.settle()

    path = check_on(driver, tab, stress(book))
    driver.choose(tab.results.view, "Amounts of stress.csv")
    stress(book, 1.3)[5:].to_csv(path, index=False)
    look_again()
    assert driver.cells(tab.results.table)["Actual"] == [f"{stress(book, 1.3).cost[5:].sum():,.0f}"]
    assert "5 unmatched keys" in tab.warning.message.text()
    path.unlink()
    look_again()
    assert "stress.csv was not checked" in tab.warning.message.text()
    assert tab.results.table.grid.rowCount() == 0


def test_segments_and_totals_are_ticked(driver, tab, book):
    dialog = settings(driver, tab)
    tick(driver, dialog.segments, 1)
    tick(driver, dialog.totals, 2)
    accept(driver, dialog)
    assert tab.headline.text().endswith("in 2 segments")
    driver.choose(tab.results.segment, "whole")
    cells = driver.cells(tab.results.table)
    assert cells["Actual"][2] == cells["Estimate"][2] == f"{book.premium[book['product'] == 'whole'].sum():,.0f}"
    assert cells["Result"][1].endswith("feature")


def test_plain_counts_and_a_click_on_a_point(driver, tab):
    dialog = settings(driver, tab)
    driver.choose(dialog.factors, "Plain")
    assert not dialog.totals.isEnabled()
    accept(driver, dialog)
    driver.choose(tab.results.view, "The points")
    cells = driver.cells(tab.results.table)
    assert list(map(float, cells["Scale factor"])) == list(map(float, cells["Rows in cluster"]))
    driver.click_cell(tab.results.table, 2)
    assert f"{driver.document.selected + 1:05}" == cells["policy_id"][2]


def test_bad_settings_say_why_and_show_no_old_result(driver, tab):
    dialog = settings(driver, tab)
    driver.type(dialog.tolerance, "-1")
    assert "from 0% to 100%" in dialog.problem.message.text()
    driver.type(dialog.tolerance, "1", enter=False)
    tick(driver, dialog.segments, 0)
    accept(driver, dialog)
    assert "400 segments" in tab.problem.message.text()
    assert not tab.results.isVisible()
    driver.action("Undo").trigger()
    driver.settle()
    assert tab.results.isVisible()
    assert not tab.problem.isVisible()


def test_export_waits_for_the_current_settings(driver, tab, book):
    driver.action("Export model points").trigger()
    driver.click(driver.dialog().ok)
    driver.document.edit(driver.document.recipe.with_k(45), "k", gesture=tab)
    assert not tab.results.isEnabled()
    give_path(driver, driver.folder / "points.csv")
    driver.choose(tab.results.view, "The points")
    points = pd.read_csv(driver.folder / "points.csv", dtype={"policy_id": str})
    assert points.policy_id.tolist() == driver.cells(tab.results.table)["policy_id"]
    assert len(points) == 45
    assert points.scale_factor @ points.premium == pytest.approx(book.premium.sum())

    driver.action("Export each policy's model point").trigger()
    give_path(driver, driver.folder / "map.csv")
    assert set(pd.read_csv(driver.folder / "map.csv", dtype=str).model_point) == set(points.policy_id)


def test_canceling_offers_another_try(driver, tab):
    driver.document.edit(driver.document.recipe.but(key="policy_id"), "key")
    driver.workbench.jobs.shown.cancel_for_user()
    assert "canceled" in tab.problem.message.text()
    driver.click(tab.retry)
    driver.settle()
    assert tab.results.isVisible()


def test_another_table_starts_over(driver, tab):
    driver.ask_nothing()
    driver.open("x,y\n1,5\n2,3\n7,4\n")
    driver.action("Pick model points").trigger()
    assert tab.begin.isVisible()
    assert (tab.k.value(), tab.assessment) == (1, None)


def test_the_matrix_has_the_error_of_each_impact_beside_that_of_its_level(driver, tab, book):
    stressed = book[["policy_id"]].assign(premium=(book.premium * (1 + book.age / 200)).round(2), age=book.age)
    check_on(driver, tab, stressed)
    points, cells = tab.assessment.points, driver.cells(tab.results.table)
    impact = (stressed.premium - book.premium).to_numpy()
    error = points.factors @ impact[points.rows] / impact.sum() - 1
    assert list(cells) == ["Total", "book.csv", "stress.csv", "Impact"]
    assert (cells["Total"][0], cells["book.csv"][0]) == ("premium", "Calibrated") and "age" not in cells["Total"]
    assert cells["Impact"][:2] == [f"{error:+.2%}", ""]
    assert f"from the base, is {error:+.2%}" in tab.warning.message.text()


def test_each_checked_file_has_its_own_import_choices(driver, tab, book):
    check_on(driver, tab, stress(book))
    tab.results.files.menu().actions()[0].trigger()
    dialog = driver.dialog()
    driver.settle()
    dialog.accept()
    driver.settle()
    assert [file.name for file in driver.document.recipe.checks] == ["stress.csv"]
    (path := driver.folder / "other.csv").write_text(stress(book).to_csv(index=False, sep=";", decimal=","))
    driver.workbench.drop(path)
    driver.click(driver.dialog().buttons["Check the points on it"])
    driver.settle()
    cells = driver.cells(tab.results.table)
    assert cells["other.csv"] == cells["stress.csv"] and "Impact" not in cells


def test_the_policy_file_goes_back_with_its_count_scaled(driver, tab, book):
    policies = book[["policy_id", "age"]].assign(policy_count=2).to_csv(index=False, sep=";", lineterminator="\r\n")
    (source := driver.folder / "policies.csv").write_bytes(policies.encode())
    driver.click(tab.export)
    driver.click((dialog := driver.dialog()).another)
    driver.name_file(source)
    assert dialog.factor.value == "policy_count"
    driver.click(dialog.ok)
    driver.name_file(out := driver.folder / "points.csv")
    assert out.read_bytes().startswith(b"policy_id;age;policy_count\r\n")
    counts = pd.read_csv(out, sep=";", dtype=str).policy_count.str.replace(",", ".").astype(float)
    assert counts.tolist() == pytest.approx(2 * tab.assessment.points.factors)


def test_one_menu_item_reruns_it_on_next_quarters_files(driver, tab, book):
    (old := driver.folder / "extra.csv").write_text(stress(book, 0.5).to_csv(index=False))
    driver.document.change_steps("a join", joins=(Join(Input.at(old), (("policy_id", "policy_id"),)),))
    driver.settle()
    check_on(driver, tab, stress(book))
    (later := driver.folder / "later").mkdir()
    book[:300].to_csv(later / "book.csv", index=False)

    def rerun():
        driver.ask_nothing()
        driver.action("Rerun on newer files").trigger()
        driver.name_file(later / "book.csv")
        return driver.window.banner.message.text()

    before = driver.document.fit
    assert "no such file beside" in rerun() and driver.document.fit is before
    stress(book[:300], 0.6).to_csv(later / "extra.csv", index=False)
    stress(book[:300], 1.2).to_csv(later / "stress.csv", index=False)
    assert "Took stress.csv from the folder later" in rerun()
    assert tab.isVisible() and tab.headline.text() == "30 model points for 300 rows"
    assert [file.path for file in driver.document.recipe.files] == [str(later / n) for n in ("extra.csv", "stress.csv")]


def test_groups_are_told_to_become_rows_first(driver, book):
    driver.open(book.to_csv(index=False))
    driver.document.change_steps("grouping", by="age")
    driver.settle()
    tab = driver.workbench.tabs.show_tab("Model points")
    assert not tab.begin.isVisible()
    driver.click(tab.ungroup)
    driver.settle()
    assert tab.begin.isVisible() and driver.document.recipe.by is None
