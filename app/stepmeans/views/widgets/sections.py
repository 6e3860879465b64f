"""One page that scrolls, in sections that open and close. A closed one does no work."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from PySide6.QtCore import QMargins, QSize, QTimer
from PySide6.QtWidgets import QPushButton, QWidget

from stepmeans.model.jobs import Job, Jobs
from stepmeans.views.widgets.controls import STRETCH, button, column, rule, scrolling
from stepmeans.views.widgets.panel import LazyPage
from stepmeans.views.widgets.style import set_icon

Builders = Mapping[str, tuple[str, Callable[[], QWidget]]]
"""For the id of each section, its title and what builds it."""


def fold(text: str, toggled: Callable[[bool], object]) -> QPushButton:
    """Return a button that opens and closes something."""
    widget = button(text, lambda: None, "fold")
    widget.setCheckable(True)
    widget.setIconSize(QSize(12, 12))
    set_icon(widget, "right")
    widget.toggled.connect(lambda is_open: set_icon(widget, "opened" if is_open else "right"))
    widget.toggled.connect(toggled)
    return widget


class Section(QWidget):
    def __init__(self, title: str, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self.page, self.heading = LazyPage(build), fold(f" {title}", self._show)
        self.page.setContentsMargins(QMargins(22, 0, 4, 14))
        self.setLayout(column(self.heading, self.page, rule(), spacing=1))
        self.page.hide()

    def _show(self, is_open: bool) -> None:
        if is_open:
            self.page.content()
        self.page.setVisible(is_open)


class Sections(QWidget):
    def __init__(self, jobs: Jobs, sections: Builders, opened: Collection[str], *lead: QWidget) -> None:
        super().__init__()
        self.sections = {id: Section(title, build) for id, (title, build) in sections.items()}
        parts = *lead, *self.sections.values(), STRETCH
        self.area = scrolling(column(*parts, margin=QMargins(12, 6, 8, 12), spacing=1))
        self._wanted: Section | None = None
        # A section grows when its result comes, so it is kept in sight until the user scrolls.
        self.area.verticalScrollBar().rangeChanged.connect(self._scroll)
        self.area.verticalScrollBar().actionTriggered.connect(lambda: setattr(self, "_wanted", None))
        self.setLayout(column(self.area))
        self.setFocusProxy(next(iter(self.sections.values())).heading)
        for id, section in self.sections.items():
            section.heading.clicked.connect(lambda is_open, id=id: is_open and self.show_section(id))
        Job(jobs).in_turns(self._open_in_turn(opened))

    def show_section(self, id: str) -> Any:
        """Open it, bring it into sight, and return its widget."""
        section = self.sections[id]
        section.heading.setChecked(True)
        self._wanted = section
        QTimer.singleShot(0, self, self._scroll)
        return section.page.content()

    def go_to(self, id: str) -> Any:
        """Show it and give it the keyboard."""
        content = self.show_section(id)
        (content if content.focusProxy() else self.sections[id].heading).setFocus()
        return content

    def _open_in_turn(self, opened: Collection[str]) -> Iterator[None]:
        for id in opened:
            yield
            self.sections[id].heading.setChecked(True)

    def _scroll(self) -> None:
        if section := self._wanted:
            bar, below = self.area.verticalScrollBar(), section.geometry().bottom() - self.area.viewport().height()
            bar.setValue(min(section.y(), max(bar.value(), below)))
