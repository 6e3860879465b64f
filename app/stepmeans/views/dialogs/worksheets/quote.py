"""Typed rows against the open clusters."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QWidget

from stepmeans.analysis.fit.applying import apply_rule
from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.rule import Rule, rule_of
from stepmeans.analysis.results.workings import Workings
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.settings.forms import exact
from stepmeans.data.steps.step import Reader
from stepmeans.files.read.tables import read_pasted
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.views.dialogs.worksheets.worksheet import Worksheet, as_text
from stepmeans.views.tables.typed_grid import TypedGrid
from stepmeans.views.widgets.controls import (
    column,
    read_number,
)
from stepmeans.views.widgets.text import label


class QuoteSheet(Worksheet):
    """It keeps the Fit that it was opened on."""

    def __init__(self, parent: QWidget, document: Document, fit: Fit) -> None:
        points = TypedGrid("Quote", lambda line: str(line + 1))
        super().__init__(parent, "A quote against these clusters", points, ("As fitted", "With your multipliers"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._fit, self._job = fit, Job(document.jobs)
        self._rule: Rule | None = None
        self._read = document.sources.read if document.sources else None
        about = label("In the file's own units. Type over the first row, or add more.", "muted")
        self.inputs.setDirection(QBoxLayout.Direction.LeftToRight)
        self.inputs.addLayout(column(about, points), 2)
        self.body.setDirection(QBoxLayout.Direction.TopToBottom)
        self.finished.connect(self._job.cancel)
        self._job.start(lambda _: rule_of(fit), self._begin)

    def _begin(self, rule: Rule) -> None:
        self._rule, table, row = rule, self._fit.table.as_read, int(self._fit.source_rows[0][0])
        columns = [table.column(name) for name in rule.sources]
        cells = [
            c.cell(row) if rule.sources[c.name] != "number" else _plain(table.numbers(c.name)[row]) for c in columns
        ]
        self.points.set_cells(list(rule.sources), [cells])
        features = [] if rule.lookup else rule.space.features
        self.set_features([f.name for f in features], np.array([f.multiplier for f in features]))
        self.points.setFocus()

    def work(self) -> None:
        if rule := self._rule:
            work = partial(_quoted, rule, [list(line) for line in self.points.lines], self._read)
            self._job.start(
                work, lambda found: self.show_workings(*found), lambda why: self.show_workings(None, str(why))
            )


def _quoted(rule: Rule, lines: list[list[str]], read: Reader | None, progress: Progress) -> tuple[Workings | None, str]:
    """Return the workings, and whatever else there is to say."""
    numeric = tuple(name for name, reading in rule.sources.items() if reading == "number")
    worded = tuple(name for name, reading in rule.sources.items() if reading == "text")
    lines = [
        [
            exact(read_number(cell)) if cell and name in numeric else cell
            for name, cell in zip(rule.sources, line, strict=True)
        ]
        for line in lines
    ]
    choices = ImportChoices(
        separator="\t", decimal=".", header_row=1, keep_totals=True, as_numbers=numeric, as_text=worded
    )
    table = read_pasted(as_text([list(rule.sources), *lines]), choices, progress)
    applied = apply_rule(rule, replace(table, notes=()), progress, read)
    labeling, titles = applied.labeling, [rule.cluster_title(cluster) for cluster in range(rule.k)]
    names = [f"Quote {row + 1}" for row in labeling.rows.tolist()]
    if labeling.z is None:
        found = (f"{name} is in cluster {titles[c]}." for name, c in zip(names, labeling.labels.tolist(), strict=True))
        return None, " ".join([*found, "That is by the lookup.", *applied.notes])
    squares = np.array([rule.space.per_feature(np.square(z - rule.centroids)) for z in labeling.z])
    if rule.segments:
        segments = np.array(rule.segments.of_clusters)
        squares[segments != segments[labeling.labels, None]] = np.inf
    return Workings(rule.space.names, names, titles, squares, places=4), " ".join(applied.notes)


def _plain(value: float) -> str:
    return "" if np.isnan(value) else exact(value)
