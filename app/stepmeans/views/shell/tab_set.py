"""The tabs in the middle of the window. Each is built when it is first shown."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from stepmeans.views.widgets.actions import TABS, Actions
from stepmeans.views.widgets.panel import LazyPage, Tabs


class TabSet(Tabs):
    def __init__(self, builders: dict[str, Callable[[], QWidget]], actions: Actions) -> None:
        super().__init__()
        self._pages = {title: LazyPage(builders[title]) for title in TABS}
        for place, (title, page) in enumerate(self._pages.items(), 1):
            self.addTab(page, title)
            actions.on(f"tab-{place}", partial(self.go_to, title))
        self.currentChanged.connect(lambda index: self._pages[self.tabText(index)].content())

    def show_tab(self, title: str) -> Any:
        """Return the tab's own widget."""
        self.setCurrentWidget(self._pages[title])
        return self._pages[title].content()

    def go_to(self, title: str) -> Any:
        """Show it and give it the keyboard."""
        content = self.show_tab(title)
        (content if content.focusProxy() else self).setFocus(Qt.FocusReason.TabFocusReason)
        return content
