"""Every action at a million rows: the longest stall of the event loop, and how soon a cancel takes effect."""

import time
from functools import partial

import numpy as np
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from tests.benchmarks.portfolio import write_portfolio
from tests.benchmarks.timed_window import open_with_k, slider, timed_window
from tests.benchmarks.timing import Result

LONG_SECTIONS = {"stability", "sensitivity"}


def wiggle(driver):
    for notch in range(100, 200, 2):
        slider(driver).setValue(notch)
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def tour(driver, title):
    """Open a tab, and each section of it that does no long work."""
    tab = driver.workbench.tabs.show_tab(title)
    driver.settle()
    for section in getattr(tab, "sections", {}).keys() - LONG_SECTIONS:
        driver.section(title, section)
        tab.sections[section].heading.setChecked(False)


def edit(driver, **settings):
    driver.document.edit(driver.document.recipe.but(**settings), "")


def long_actions(driver, path):
    """Those that show progress, and can be canceled."""
    folder, tab = driver.folder, driver.workbench.tabs.show_tab

    def validate(wanted):
        """Close the other sections first, or they would all set to work."""
        for name, section in tab("Validate").sections.items():
            section.heading.setChecked(name == wanted)
        return tab("Validate").show_section(wanted)

    def apply():
        validate("new-rows").read(path)

    def search():
        driver.type(tab("Data").search, f"1000.{driver.document.recipe.seed}")

    def pick_points():
        tab("Model points").k.set_value(8)
        tab("Model points").begin.click()

    yield "export", lambda: driver.workbench.exporting.write_labels(folder / "labels.csv")
    for suffix in "html", "pdf", "xlsx":
        yield f"{suffix} report", partial(driver.write_report, folder / f"report.{suffix}")
    yield "sort", lambda: tab("Data").table.horizontalHeader().sectionClicked.emit(4)
    yield "search", search
    yield "score k", lambda: validate("k").score()
    yield "stability", partial(validate, "stability")
    yield "sensitivity", partial(validate, "sensitivity")
    yield "apply", apply
    yield "model points", pick_points
    yield "better optimum", lambda: edit(driver, thorough=True)
    yield "k = 200", lambda: edit(driver, k=200, thorough=False, restarts=1)


def actions(driver, path):
    workbench = driver.workbench
    yield "open", partial(open_with_k, driver, path)
    yield "drag and refit", partial(wiggle, driver)
    yield "select a row", lambda: driver.document.select(500_000)
    loop = np.array([np.cos(turn := np.linspace(0, 2 * np.pi, 200)), np.sin(turn)])
    yield "lasso", lambda: driver.map_tab.pointer.lasso.closed.emit(2 * loop)
    yield "leave out", driver.workbench.actions["leave-out"].trigger
    yield "undo", driver.workbench.actions["undo"].trigger
    yield "select a cluster", lambda: driver.workbench.selection.select_cluster(1)
    yield "color by a column", lambda: driver.choose(driver.map_tab.color, driver.document.fit.space.names[0])
    yield "select nothing", driver.workbench.actions["deselect"].trigger
    yield "pin a baseline", workbench.actions["pin-equal"].trigger
    for title in "Clusters", "Validate", "Components", "Data", "Map":
        yield f"{title} tab", partial(tour, driver, title)
    yield "save", lambda: driver.workbench.project.write(driver.folder / "project.stepmeans")
    yield "holdout", lambda: (workbench.actions["holdout"].trigger(), edit(driver, holdout=0.3))
    yield from long_actions(driver, path)


def longest_stall(driver, begin):
    clock = driver.qtbot
    clock.reset()
    begin()
    driver.settle()
    clock.tick()
    return clock.longest


def cancel_time(driver, begin):
    """From the click until the threads have stopped, at worst over the moments at which the work was still going on."""
    jobs, times, recipe = driver.workbench.jobs, [], driver.document.recipe
    for delay in 0.0, 0.03, 0.1, 0.25, 0.6:
        driver.workbench.tabs.show_tab("Map")
        driver.document.edit(recipe.but(seed=driver.document.recipe.seed + 1), "")  # So that no answer is at hand.
        driver.settle()
        begin()
        later = time.perf_counter() + delay
        driver.wait(lambda later=later: time.perf_counter() > later)
        if jobs.shown:
            start = time.perf_counter()
            while jobs.shown:
                jobs.shown.cancel_for_user()
            jobs.join()
            times.append(time.perf_counter() - start)
        driver.settle()
    driver.document.edit(recipe, "")
    return max(times)


def worst(work, times):
    listed = ", ".join(f"{action} {1000 * seconds:.0f}" for action, seconds in times.items())
    return Result(work, max(times.values()), remark=f"in ms: {listed}")


def measure():
    with timed_window() as driver:
        path = write_portfolio(driver.folder / "table.csv", 1_000_000)
        yield worst("Longest stall", {name: longest_stall(driver, begin) for name, begin in actions(driver, path)})
        open_with_k(driver, path)
        cancelable = [*long_actions(driver, path), ("open", partial(driver.workbench.open_path, path))]
        yield worst("Slowest cancel", {name: cancel_time(driver, begin) for name, begin in cancelable})
