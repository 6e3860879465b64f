"""Thousands of actions in any order. Whenever the window calls itself up to date, it must agree with a fresh fit.

A short walk runs with the tests. For long ones: STEPMEANS_WALK=3000 pytest tests/views/test_random_walk.py
"""

import os
import random

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.data.import_choices import ImportChoices
from stepmeans.files.read.tables import read_table
from stepmeans.model.examples.lessons import LESSONS
from stepmeans.views.dialogs.worksheets.worksheet import Worksheet
from stepmeans.views.panels.features.feature_list import FeatureList
from stepmeans.views.panels.features.settings import Settings
from stepmeans.views.tables.table_view import TableView
from stepmeans.views.widgets.controls import Choice
from tests.driver import LEFT

LENGTH = int(os.environ.get("STEPMEANS_WALK", 150))


def write_tables(folder):
    generator = np.random.default_rng(0)
    for name, rows, width in ("tiny", 5, 1), ("small", 60, 2), ("wide", 300, 14), ("long", 20_000, 4):
        table = pd.DataFrame(generator.gamma(2, size=(rows, width)).round(1)).add_prefix("x")
        table = table.mask(generator.random(table.shape) < 0.01).assign(
            kind=generator.choice(list("abc"), rows), flat=0.1
        )
        table.to_csv(folder / f"{name}.csv", index=False)
    (folder / "broken.csv").write_text('a,b\n1,"2\n3,4\n')
    return sorted(folder.glob("*.csv"))


class Walker:
    def __init__(self, driver, seed):
        self.driver, self.workbench, self.document = driver, driver.workbench, driver.document
        self.random = random.Random(seed)
        self.tables = write_tables(driver.folder)
        self.exports = {}
        self.checks = 0
        driver.ask_nothing()
        self.moves = [self.open, *[self.menu] * 5, *[self.slide] * 2, *[self.choose] * 3, self.switch, self.count]
        self.moves += [
            self.on_map,
            self.on_map,
            self.select,
            self.press,
            self.press,
            self.in_table,
            self.export,
            self.undo,
            self.rest,
        ]

    def visible(self, kind):
        found = [w for w in self.driver.window.findChildren(kind) if w.isVisible() and w.isEnabled()]
        return self.random.choice(found) if found else None

    def feature(self):
        rows = list(self.driver.find(FeatureList).rows.values())
        return self.random.choice(rows) if rows else None

    def open(self):
        choice = self.random.choice([*self.tables, *self.tables, *LESSONS])
        self.workbench.opening.open_lesson(choice) if choice in LESSONS else self.workbench.open_path(choice)

    def menu(self):
        self.random.choice([action for action in self.workbench.actions if action.objectName() != "Quit"]).trigger()

    def undo(self):
        self.driver.action(self.random.choice(["Undo", "Undo", "Redo"])).trigger()

    def slide(self):
        if row := self.feature():
            row.slider.setSliderDown(self.random.random() < 0.7)
            row.slider.setValue(self.random.choice([0, self.random.randrange(401)]))

    def switch(self):
        if row := self.feature():
            row.switch.click()

    def select(self):
        if (row := self.feature()) and self.random.random() < 0.5:
            row.title.click()
            row.histogram.chosen.emit(*sorted(self.random.choices(range(10), k=2)))
        elif picture := self.driver.map.picture:
            corners = [[self.random.uniform(*ends) for _ in range(5)] for ends in (picture.box[:2], picture.box[2:])]
            self.driver.map_tab.pointer.lasso.closed.emit(np.array(corners))

    def count(self):
        settings = self.driver.find(Settings)
        if self.document.table:
            self.random.choice([settings.k, settings.k, settings.seed, settings.restarts]).setValue(
                self.random.randint(1, 9)
            )

    def choose(self):
        if (box := self.visible(Choice)) and box.count():
            box.setCurrentIndex(self.random.randrange(box.count()))
            box.activated.emit(box.currentIndex())

    def press(self):
        if (button := self.visible(QPushButton)) and not button.menu():  # A menu would wait for an answer.
            button.click()

    def in_table(self):
        if table := self.visible(TableView):
            target = self.random.choice([table, table.horizontalHeader()]).viewport()
            self.driver.click(target, QPoint(self.random.randrange(5, 200), self.random.randrange(5, 60)))
            QTest.keyClick(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)

    def on_map(self):
        view = self.driver.map
        if view.isVisible() and len(view.centroids.positions):
            start = self.driver.on_map(*self.random.choice(view.centroids.positions))
            end = QPoint(self.random.randrange(60, view.width()), self.random.randrange(view.height() - 50))
            QTest.mousePress(view.viewport(), LEFT, pos=self.random.choice([start, end]))
            QTest.mouseMove(view.viewport(), end)
            QTest.mouseRelease(view.viewport(), LEFT, pos=end)

    def export(self):
        if self.document.table:
            path = self.driver.folder / f"labels{self.random.random()}.csv"
            self.driver.workbench.exporting.write_labels(path)
            self.document.when_current(
                lambda _: self.exports.update({path: (self.document.table, self.document.recipe)})
            )

    def rest(self):
        self.workbench.playback.go(self.workbench.playback.index)
        self.driver.settle()
        self.answer_dialogs()
        self.driver.settle()
        self.check()

    def answer_dialogs(self):
        while dialog := QApplication.activeModalWidget():
            if hasattr(dialog, "apply") and self.random.random() < 0.5:
                dialog.accept()
            dialog.reject()
        for sheet in self.driver.window.findChildren(Worksheet):
            sheet.reject()

    def check(self):
        document, frame = self.document, self.workbench.playback.frame
        if not document.is_current:
            return
        fresh = make_fit(document.table, document.recipe)
        assert np.array_equal(document.fit.run.trail, fresh.run.trail), document.recipe
        labels, picture = fresh.labels(self.workbench.playback.index), self.driver.map.picture
        assert np.array_equal(frame.labels, labels) and not frame.is_preview
        assert picture.frame is frame
        assert np.allclose(picture.xy[0], picture.projection.place_rows(fresh.points.values, fresh.rows)[0][0])
        legend, weights = self.driver.map_tab.legend, fresh.prepared.row_weights
        if legend.isVisible() and self.driver.map.look.bands is None:
            amounts = np.bincount(labels, weights, fresh.k)
            assert np.allclose(legend.table.grid.columns[1].values, amounts / amounts.sum())
        if (chosen := self.workbench.selection.rows) is not None:
            assert np.array_equal(picture.marked, np.flatnonzero(chosen[fresh.rows]))
        self.checks += 1

    def walk(self):
        self.open()
        for _ in range(LENGTH):
            self.random.choice(self.moves)()
            for _ in range(self.random.choice([0, 1, 5])):
                QApplication.processEvents()
            self.answer_dialogs()
            if self.document.is_current and not self.workbench.jobs.running and not self.driver.map.is_moving:
                self.check()

    def check_exports(self):
        for path, (table, recipe) in self.exports.items():
            if path.exists():  # Unless it was canceled.
                fresh = make_fit(table, recipe).labeling()
                written = read_table(path, ImportChoices(header_row=1, keep_totals=True)).columns
                clusters = written[len(fresh.table.columns)]
                assert [clusters.cell(row) for row in fresh.rows] == [str(label + 1) for label in fresh.labels]


@pytest.mark.parametrize("seed", range(2 if LENGTH < 1000 else 6))
def test_random_walk(driver, seed):
    walker = Walker(driver, seed)
    walker.walk()
    walker.workbench.opening.open_sample()
    walker.rest()
    walker.export()
    driver.window.close()
    walker.check_exports()
    assert walker.checks
    assert not list(driver.folder.glob(".stepmeans-*"))
