"""What makes it one application: the keyboard, the menus and the theme."""

import re
from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractSpinBox, QApplication, QComboBox, QMenu, QWidget

from stepmeans.model.examples.lessons import LESSONS
from stepmeans.plots.palette import DARK, LIGHT
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.panels.features.feature_list import FeatureList
from stepmeans.views.widgets.style import choose_theme, chosen_theme


def press(driver, *keys):
    for key in keys:
        QTest.keySequence(QApplication.focusWidget(), key)
    driver.settle()


def write(driver, text):
    QTest.keyClicks(QApplication.focusWidget(), text)
    driver.settle()


def test_the_keyboard_reaches_every_panel(sample):
    press(sample, "Tab", "Down", "F2")
    write(sample, "Young")
    press(sample, "Return")
    assert "Young" in sample.document.fit.cluster_names

    press(sample, "F6")
    assert sample.workbench.details.close_button.hasFocus()
    press(sample, "F6", "Tab", "Up", "F6")
    write(sample, "annual")
    sample.wait(lambda: list(sample.find(FeatureList).rows) == ["annual_km"])
    press(sample, "Tab", "Tab", "Tab", "Tab")
    write(sample, "2")
    press(sample, "Return")
    assert (sample.document.fit.recipe.feature("annual_km").multiplier, sample.document.fit.k) == (2, 5)

    press(sample, "F6", "Home", "Right")
    assert sample.playback.index == 1
    press(sample, "Ctrl+Z", "Ctrl+Z")
    assert sample.document.fit.k == 4
    press(sample, "Ctrl+Y", "Shift+F6")
    assert sample.document.fit.k == 5 and sample.find(FeatureList).filter.hasFocus()


def test_the_key_of_a_tab_takes_the_keyboard_there(sample):
    press(sample, "F6", "Ctrl+2", "Home")
    assert sample.playback.index == 0
    for digit in range(1, 7):
        press(sample, "F6", f"Ctrl+{digit}")
        assert sample.workbench.tabs.isAncestorOf(QApplication.focusWidget())


def test_the_keyboard_stays_with_the_holdout(sample):
    sample.action("Test on a holdout").trigger()
    sample.settle()
    press(sample, "Space")
    assert sample.document.fit.recipe.holdout == 0.3 and sample.named("Held out").hasFocus()


def test_enter_picks_the_model_points(sample):
    sample.action("Pick model points").trigger()
    tab = sample.workbench.tabs.show_tab("Model points")
    assert tab.k.hasFocus()
    assert not sample.action("Export model points").isVisible()
    sample.type(tab.k, "25")
    sample.wait(lambda: tab.assessment)
    assert tab.assessment.points.fit.k == 25 and sample.action("Export model points").isVisible()


def test_no_two_entries_of_a_menu_share_a_letter(sample):
    for menu in sample.window.findChildren(QMenu):
        letters = Counter(letter.lower() for action in menu.actions() for letter in re.findall(r"&(\w)", action.text()))
        assert [letter for letter, times in letters.items() if times > 1] == [], menu.title()


def test_every_control_has_a_name(sample):
    tabs, seen = sample.workbench.tabs, set()
    for place in range(tabs.count()):
        sample.workbench.tabs.show_tab(tabs.tabText(place))
        sample.settle()
        seen |= {widget for widget in sample.window.centralWidget().findChildren(QWidget) if widget.isVisible()}
    controls = [widget for widget in seen if isinstance(widget, QAbstractButton | QAbstractSpinBox | QComboBox)]
    assert len(controls) > 50
    for control in controls:
        if control.focusPolicy() != Qt.FocusPolicy.NoFocus:
            assert control.accessibleName() or (isinstance(control, QAbstractButton) and control.text())


@pytest.fixture
def themes(sample):
    menu = next(menu for menu in sample.window.findChildren(QMenu) if menu.title() == "&Theme")
    yield {action.text().lstrip("&"): action for action in menu.actions()}
    choose_theme("System")


def test_the_theme_is_chosen_and_remembered(sample, themes):
    for name, ink in ("Dark", DARK), ("Light", LIGHT):
        themes[name].trigger()
        sample.settle()
        assert sample.map.grab().toImage().pixelColor(2, 2).name() == ink.paper
        assert chosen_theme() == name


def test_a_changed_lesson_is_left_without_a_question(driver):
    driver.workbench.opening.open_lesson(LESSONS[0])
    driver.settle()
    driver.document.edit(driver.document.recipe.with_feature("z1", multiplier=0.5), "the multiplier")
    driver.workbench.opening.open_lesson(LESSONS[1])
    driver.settle()
    assert driver.document.table.name == LESSONS[1].title


def test_file_dialogs_begin_in_a_folder_that_exists(driver, monkeypatch):
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(driver.folder / "absent"))
    assert FileChooser(driver.window).folder.is_dir()


def test_a_page_says_what_it_is_working_on(sample):
    page = sample.workbench.tabs.show_tab("Validate").show_section("silhouette")
    assert page.working.isVisible() and not page.body.isVisible()
    sample.settle()
    assert page.body.isVisible() and not page.working.isVisible()


def test_equal_multipliers_show_equal_shares(driver):
    rows = np.random.default_rng(0).gamma(2, size=(50, 8)).round(3)  # An eighth is on the edge of rounding.
    driver.open("\n".join(",".join(map(str, line)) for line in ("abcdefgh", *rows)))
    shares = [row.title.share for row in driver.find(FeatureList).rows.values()]
    assert len(shares) == 8 and len(set(shares)) == 1


@pytest.mark.parametrize("name", ["Multiplier of density, as a number", "Number of clusters, k"])
def test_undo_and_redo_work_from_the_box_that_was_typed_in(sample, name):
    box, before = sample.named(name), sample.document.recipe
    sample.type(box, "3")
    after = sample.document.recipe
    press(sample, "Ctrl+Z")
    assert sample.document.recipe == before != after
    press(sample, "Ctrl+Shift+Z")
    assert sample.document.recipe == after
    sample.type(box, "7", enter=False)
    press(sample, "Ctrl+Z")
    assert sample.document.recipe == after and box.text() != "7"
