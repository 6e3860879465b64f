"""The tabs in the middle of the window. Each is built when it is first shown."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from stepmeans.model.document import Document
from stepmeans.plots.theme import current_ink
from stepmeans.views.widgets.actions import TABS, Actions
from stepmeans.views.widgets.controls import STRETCH, Banner, column, row
from stepmeans.views.widgets.panel import LazyPage, Tabs


class Veil(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        words = Banner()
        words.message.setWordWrap(False)
        words.message.setMinimumWidth(0)
        self.setLayout(column(STRETCH, row(STRETCH, words, STRETCH), STRETCH))
        words.say("This is the result of earlier settings. The current ones have none.")
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        color = QColor(current_ink().paper)
        color.setAlpha(185)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), color)


class TabSet(Tabs):
    def __init__(self, builders: dict[str, Callable[[], QWidget]], actions: Actions, document: Document) -> None:
        super().__init__()
        self._pages = {title: LazyPage(builders[title]) for title in TABS}
        for place, (title, page) in enumerate(self._pages.items(), 1):
            self.addTab(page, title)
            actions.on(f"tab-{place}", partial(self.go_to, title))
        self.currentChanged.connect(lambda index: self._pages[self.tabText(index)].content())
        self._document, self.veil = document, Veil(self)
        self.currentChanged.connect(self._cover)
        document.state_changed.connect(self._cover)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._cover()

    def _cover(self) -> None:
        """Results of earlier settings must not look current. The data is current whatever the settings."""
        top = self.tabBar().height()
        self.veil.setGeometry(0, top, self.width(), self.height() - top)
        is_outdated = bool(self._document.problem) and self._document.fit is not None
        self.veil.setVisible(is_outdated and self.tabText(self.currentIndex()) != "Data")
        self.veil.raise_()

    def show_tab(self, title: str) -> Any:
        """Return the tab's own widget."""
        self.setCurrentWidget(self._pages[title])
        return self._pages[title].content()

    def go_to(self, title: str) -> Any:
        """Show it and give it the keyboard."""
        content = self.show_tab(title)
        (content if content.focusProxy() else self).setFocus(Qt.FocusReason.TabFocusReason)
        return content
