"""What the panels share: the models, and places in the window to put themselves."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFileDialog, QWidget

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.runtime.progress import Progress
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.model.placement import Placement
from stepmeans.model.playback import Playback
from stepmeans.views.commands.opening import Opening
from stepmeans.views.shell.main_window import MainWindow
from stepmeans.views.widgets.panel import LazyPage, Tabs
from stepmeans.views.widgets.style import set_icon

Needs = Literal["", "table", "fit"]

SECTIONS = {
    "File": ("open", "save", "export", "reuse", "quit"),
    "Edit": ("undo", "copy", "multipliers", "columns"),
    "Run": ("steps", "start", "baseline", "tasks"),
    "View": ("tabs", "panels", "map", "theme"),
    "Help": ("lessons", "about"),
}


class Workbench(QObject):
    closing = Signal()

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window, self.jobs = window, window.jobs
        self.document = Document(self.jobs, self)
        self.playback = Playback(self.document)
        self.placement = Placement(self.document, self.playback)
        self.opening = Opening(self)
        self.tabs = Tabs()
        self.guards: list[Callable[[], bool]] = []
        """Each is asked before the open work is replaced or closed, and can stop that."""
        self.openers: dict[str, Callable[[Path], object]] = {}
        """By suffix, for files that are not tables."""
        self.actions: dict[str, QAction] = {}
        """By text, without its & and ellipsis."""
        self._needs: dict[QAction, Needs] = {}
        self._pages: dict[str, LazyPage] = {}
        self._section_ends = {
            f"{menu}/{section}": window.menus[menu].addSeparator() for menu in SECTIONS for section in SECTIONS[menu]
        }
        self.document.fit_changed.connect(self._enable_actions)
        self.tabs.currentChanged.connect(lambda index: self._pages[self.tabs.tabText(index)].content())

    def add_action(
        self,
        place: str,
        text: str,
        triggered: Callable[[], object],
        shortcut: str | QKeySequence.StandardKey = "",
        icon: str = "",
        needs: Needs = "fit",
    ) -> QAction:
        """`place` is "Menu/section", from SECTIONS."""
        action = QAction(text, self)
        action.triggered.connect(lambda: triggered())
        if shortcut:
            action.setShortcut(QKeySequence(shortcut))
        name = text.replace("&", "").rstrip("…")
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{name} ({keys})" if keys else name)
        if icon:
            set_icon(action, icon)
            action.setIconVisibleInMenu(False)
        self.actions[name] = action
        self.place_action(place, action, needs)
        return action

    def place_action(self, place: str, action: QAction, needs: Needs = "") -> None:
        """Also for a submenu's `menuAction()`."""
        self.window.menus[place.split("/")[0]].insertAction(self._section_ends[place], action)
        if needs:
            self._needs[action] = needs
            self._enable_actions()

    def add_tab(
        self, title: str, build: Callable[[], QWidget], used_by: Callable[[Recipe], object] | None = None
    ) -> None:
        """The widget is built when first shown. With `used_by`, the tab is hidden until asked for or in use."""
        self._pages[title] = LazyPage(build)
        index = self.tabs.addTab(self._pages[title], title)

        def reveal() -> None:
            if used_by and used_by(self.document.recipe):
                self.tabs.setTabVisible(index, True)

        self.tabs.setTabVisible(index, used_by is None)
        self.document.recipe_changed.connect(reveal)
        self.add_action("View/tabs", title, partial(self.go_to_tab, title), f"Ctrl+{index + 1}", needs="table")

    def show_tab(self, title: str) -> QWidget:
        page = self._pages[title]
        self.tabs.setTabVisible(self.tabs.indexOf(page), True)
        self.tabs.setCurrentWidget(page)
        return page.content()

    def go_to_tab(self, title: str) -> QWidget:
        """Show it and give it the keyboard."""
        content = self.show_tab(title)
        (content if content.focusProxy() else self.tabs).setFocus(Qt.FocusReason.TabFocusReason)
        return content

    def open_path(self, path: Path) -> None:
        if self.may_discard():
            self.openers.get(path.suffix.lower(), self.opening.open_table)(path)

    def may_discard(self) -> bool:
        return all(guard() for guard in self.guards)

    def say(self, text: str) -> None:
        """News that needs no answer, in the status bar."""
        self.window.banner.hide()
        self.window.statusBar().showMessage(text, 12_000)

    def warn(self, text: str) -> None:
        """Across the top of the window, until dismissed."""
        self.window.banner.say(text)

    def export(self, path: Path, write: Callable[[Fit, Progress], list[str]], what: Callable[[Fit], str]) -> None:
        """Write from the finished Fit of the current settings, and show the notes that `write` returns."""

        def start(fit: Fit) -> None:
            def done(notes: list[str]) -> None:
                self.say(f"Exported {what(fit)} to {path.name}.")
                self.warn(" ".join(notes))

            # Its own Job, so that a second export does not cancel the first.
            Job(self.jobs, "Exporting").start(partial(write, fit), done)

        self.document.when_current(start)

    def ask_path(
        self,
        title: str,
        filters: str,
        chosen: Callable[[Path], object],
        save_as: str | None = None,
        parent: QWidget | None = None,
    ) -> QFileDialog:
        """A file dialog in the data's folder. It saves if `save_as` suggests a name, and otherwise opens."""
        dialog = QFileDialog(parent or self.window, title, str(self.opening.folder), filters)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if save_as is None:
            dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        else:
            dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
            dialog.setDefaultSuffix(Path(save_as).suffix)
            dialog.filterSelected.connect(
                lambda kind: dialog.setDefaultSuffix(kind.partition("*")[2].split()[0].rstrip(")"))
            )
            dialog.selectFile(save_as)
        dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
        dialog.open()
        return dialog

    def _enable_actions(self) -> None:
        for action, needs in self._needs.items():
            action.setEnabled(getattr(self.document, needs) is not None)
