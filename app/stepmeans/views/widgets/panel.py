"""Panels that do no work while they are out of sight."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QPushButton, QStackedWidget, QTabWidget, QWidget

from stepmeans.plots.theme import current_ink
from stepmeans.views.widgets.controls import STRETCH, button, column, row


class Panel(QWidget):
    """Calls `refresh` when one of the signals fires or the theme changes; if hidden, then when next shown."""

    def __init__(self, *signals: SignalInstance) -> None:
        super().__init__()
        self._stale, self._ink = True, current_ink()
        for signal in signals:
            signal.connect(self.invalidate)

    def refresh(self) -> None:
        raise NotImplementedError

    def invalidate(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            self.invalidate()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange) and self._ink is not current_ink():
            self._ink = current_ink()
            self.invalidate()


class LazyPage(QWidget):
    """Builds its content when that is first asked for."""

    def __init__(self, build: Callable[[], QWidget]) -> None:
        super().__init__()
        self._build = build
        self._content: QWidget | None = None
        self._layout = column()
        self.setLayout(self._layout)

    def content(self) -> QWidget:
        if self._content is None:
            self._content = self._build()
            self._layout.addWidget(self._content)
            if self._content.focusProxy():
                self.setFocusProxy(self._content)
            self._content.show()
        return self._content


class Tabs(QTabWidget):
    """Qt's own repaints the whole page, map and all, whenever a label on it gets a new text."""

    _needs: tuple[QSize, ...] = ()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            before, self._needs = self._needs, (self.minimumSizeHint(), self.tabBar().sizeHint())
            if before == self._needs:
                return True
        return super().event(event)


class Pages(QWidget):
    """A second level inside a tab: a row of quiet buttons, and one page at a time."""

    def __init__(self, pages: dict[str, QWidget], margin: int = 12) -> None:
        super().__init__()
        self.pages = pages
        self.stack = QStackedWidget()
        self.buttons: dict[str, QPushButton] = {}
        group = QButtonGroup(self)
        for title, page in pages.items():
            self.stack.addWidget(page)
            self.buttons[title] = button(title, lambda title=title: self.show_page(title), "page")  # type: ignore[misc]
            self.buttons[title].setCheckable(True)
            group.addButton(self.buttons[title])
        self.setLayout(column(row(*self.buttons.values(), STRETCH, spacing=2), (self.stack, 1), margin=margin))
        self.show_page(next(iter(pages)))

    def page(self, title: str) -> QWidget:
        page = self.pages[title]
        return page.content() if isinstance(page, LazyPage) else page

    def show_page(self, title: str) -> QWidget:
        page = self.page(title)
        self.buttons[title].setChecked(True)
        self.stack.setCurrentWidget(self.pages[title])
        if self.focusWidget() in self.buttons.values():  # Or two pages would look chosen.
            self.buttons[title].setFocus()
        self.setFocusProxy(self.buttons[title])
        return page
