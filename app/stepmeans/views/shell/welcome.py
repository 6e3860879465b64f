"""What an empty window offers."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPalette
from PySide6.QtWidgets import QLabel, QWidget

from stepmeans.bundled import resource
from stepmeans.model.examples.lessons import LESSONS, Lesson
from stepmeans.model.examples.samples import SAMPLES, Sample
from stepmeans.model.tooltips import tip
from stepmeans.views.widgets.controls import STRETCH, button, column, holding, row, rule
from stepmeans.views.widgets.text import TextRole, label


class Welcome(QWidget):
    def __init__(self, when_ready: Callable[[Callable[[Any], object]], None]) -> None:
        """`when_ready` calls its argument with the Workbench."""
        super().__init__()
        self._when_ready = when_ready
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        logo = QLabel()
        logo.setPixmap(QIcon(str(resource("icons/stepmeans.svg"))).pixmap(64, 64))
        title = column(label("Stepmeans", "title"), label("Exact k-means, one step at a time", "muted"), spacing=0)
        self.open_button = button("Open a table…", lambda: when_ready(lambda w: w.projects.choose()), "primary")
        self.type_button = button("Type a few points…", lambda: when_ready(lambda w: w.actions["worksheet"].trigger()))
        for large in self.open_button, self.type_button:
            large.setMinimumHeight(36)
        self.sample_buttons = [button(sample.job, partial(self._open_sample, sample), "link") for sample in SAMPLES]
        self.lesson_buttons = [button(lesson.title, partial(self._open_lesson, lesson), "link") for lesson in LESSONS]
        self._recent = column(spacing=0)
        described = (
            column(link, _under_link(sample.about), spacing=0)
            for link, sample in zip(self.sample_buttons, SAMPLES, strict=True)
        )
        samples = column(_over_links("Synthetic samples", "heading"), column(*described, spacing=6), STRETCH)
        lessons = column(_over_links("Lessons", "heading"), column(*self.lesson_buttons, spacing=0), STRETCH)
        recent = column(_over_links("Recent", "heading"), self._recent, STRETCH)
        hint = label(
            "Or drop a file here: CSV, Excel, Parquet or a saved project. Cells from Excel paste too.", "muted"
        )
        card = holding(
            column(
                row(logo, title, STRETCH, spacing=16),
                column(row(self.open_button, self.type_button, STRETCH), hint, spacing=10),
                rule(),
                row((recent, 1), (samples, 1), (lessons, 1), spacing=24),
                spacing=18,
            )
        )
        card.setMinimumWidth(900)
        layout = column(STRETCH, row(STRETCH, card, STRETCH), STRETCH, margin=24)
        self.setLayout(layout)
        self.set_recent([])

    def set_recent(self, paths: Sequence[Path]) -> None:
        while item := self._recent.takeAt(0):
            if old := item.widget():
                old.hide()
                old.deleteLater()
        for path in paths[:5]:
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 260)
            link = button(name, partial(self._open_path, path), "link")
            link.setToolTip(tip(str(path)))
            self._recent.addWidget(link)
        if not paths:
            self._recent.addWidget(_over_links("Nothing yet", "muted"))

    def _open_sample(self, sample: Sample) -> None:
        self._when_ready(lambda workbench: workbench.opening.open_sample(sample))

    def _open_lesson(self, lesson: Lesson) -> None:
        self._when_ready(lambda workbench: workbench.opening.open_lesson(lesson))

    def _open_path(self, path: Path) -> None:
        self._when_ready(lambda workbench: workbench.open_path(path))


def _over_links(text: str, role: TextRole) -> QLabel:
    """In line with the text of links, which have padding."""
    words = label(text, role)
    words.setContentsMargins(7, 4, 0, 0)
    return words


def _under_link(text: str) -> QLabel:
    words = label(text, "muted", wrap=True)
    words.setContentsMargins(7, 0, 0, 0)
    return words
