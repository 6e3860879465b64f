"""The window at 1280 × 720."""

import numpy as np
from PySide6.QtWidgets import QApplication, QScrollArea, QTabWidget

from stepmeans.model.examples.samples import SAMPLES
from stepmeans.views.panels.features.feature_list import FeatureList
from stepmeans.views.panels.features.settings import Settings
from stepmeans.views.widgets.actions import MENUS, TABS


def test_the_map_has_its_room_beside_many_features(driver):
    rows = np.random.default_rng(0).normal(size=(300, 32)).round(3)
    driver.open("\n".join(",".join(map(str, line)) for line in ([f"term{j}" for j in range(32)], *rows)))
    driver.wait(lambda: len(driver.find(FeatureList).rows) > 20)
    QApplication.processEvents()
    sliders = [row.slider for row in driver.find(FeatureList).rows.values()]
    assert sum(not slider.visibleRegion().isEmpty() for slider in sliders) >= 12
    assert (
        driver.window.size().toTuple() == (1280, 720) and driver.map.width() * driver.map.height() > 0.45 * 1280 * 720
    )


def test_each_sample_fills_six_tabs_that_fit_the_window(driver):
    driver.ask_nothing()
    tabs = driver.workbench.tabs
    for place, sample in enumerate(SAMPLES):
        driver.workbench.opening.open_sample(sample)
        driver.settle()
        assert driver.document.is_current and tabs.tabText(tabs.currentIndex()) == sample.tab
        assert driver.window.welcome.sample_buttons[place].text() == sample.job
        for title in "Data", "Map", "Clusters", "Components", "Model points":
            assert tabs.show_tab(title).minimumSizeHint().width() <= tabs.width(), (sample.job, title)
            driver.settle()
    assert tabs.count() == 6 and driver.window.findChildren(QTabWidget) == [tabs]


def test_every_page_fits_beside_open_details(sample):
    sample.document.change("holding out", holdout=0.3)
    sample.settle()
    sample.workbench.actions["pin"].trigger()
    sample.document.change("k", k=6)
    sample.document.select(5)
    tabs = sample.workbench.tabs
    for title in TABS:
        tab = tabs.show_tab(title)
        sample.settle()
        for section in getattr(tab, "sections", ()):
            sample.section(title, section)
        assert sample.workbench.details.isVisible() and tab.minimumSizeHint().width() <= tabs.width(), title
        for area in tab.findChildren(QScrollArea):
            assert area.widget().minimumSizeHint().width() <= area.viewport().width(), title


def test_the_map_says_when_it_is_not_yet_drawn_and_is_ringed_when_reached_by_keys(driver):
    seen = []
    driver.document.fit_changed.connect(lambda: seen.append(driver.map_tab.waiting.isVisible()))
    driver.open("x\n1\n2\n8\n9\n20\n")
    assert seen[-1] and not driver.map_tab.waiting.isVisible()
    assert not driver.map.picture.xy[1].any() and not driver.map.axis("left").style["showValues"]
    assert driver.map.hasFocus() and not driver.map.property("ringed")
    for action in "previous-panel", "next-panel":
        driver.workbench.actions[action].trigger()
    assert driver.map.hasFocus() and driver.map.property("ringed")


def test_every_export_is_in_the_one_menu():
    exports = {title for title, records in MENUS.items() for record in records if record and "export" in record.id}
    assert exports == {"Export"}


def test_a_refused_setting_veils_the_old_result_but_not_the_data(sample):
    tabs = sample.workbench.tabs
    sample.type(sample.find(Settings).k, "9000")
    sample.settle()
    assert tabs.veil.isVisible()
    tabs.show_tab("Data")
    assert not tabs.veil.isVisible()
    tabs.show_tab("Clusters")
    sample.action("Undo").trigger()
    assert not tabs.veil.isVisible()


def test_a_log_that_cannot_be_taken_is_refused_in_its_dialog(driver):
    driver.open("a,b\n0,1.5\n2,1\n8,9\n9,7\n")
    driver.find(FeatureList).rows["a"].more.click()
    dialog = driver.dialog()
    dialog.log.click()
    driver.click(dialog.ok)
    assert "no log" in dialog.problem.message.text() and not driver.document.recipe.feature("a").log
    driver.type(dialog.floor, "1")
    driver.settle()
    assert driver.document.fit.recipe.feature("a").log


def test_long_names_are_whole_in_the_legend(sample):
    for cluster, name in enumerate(("Older drivers in the country", "Older drivers in the city")):
        sample.document.rename(cluster, name)
    sample.settle()
    table = sample.map_tab.legend.table
    assert table.columnWidth(0) > table.fontMetrics().horizontalAdvance("1 Older drivers in the country") + 20
