"""The pane that slides in with whatever was last asked for, and closes again."""

from PySide6.QtCore import QEasingCurve, QMargins, Qt, QVariantAnimation
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QWidget

from stepmeans.analysis.results.narration import row_title
from stepmeans.model.playback import Playback
from stepmeans.model.selection import Selection
from stepmeans.views.panels.details.centroids import Centroids
from stepmeans.views.panels.details.inspector import Inspector
from stepmeans.views.panels.details.selected_rows import SelectedRows
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import column, holding, icon_button, row, scrolling
from stepmeans.views.widgets.text import Line, label

_SLIDE_MS = 120
_WIDTH_IN_DIGITS = 48


class Details(QFrame):
    def __init__(self, playback: Playback, selection: Selection, actions: Actions) -> None:
        super().__init__()
        self._document, self._selection, self._actions = playback.document, selection, actions
        self.inspector, self.centroids = Inspector(playback), Centroids(playback)
        self.selected = SelectedRows(playback, selection, actions)
        self.notes = label(wrap=True)
        self.notes.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._pages: tuple[QWidget, ...] = self.inspector, self.selected, self.centroids, self.notes
        self.page: QWidget | None = None
        self._asked: QWidget | None = None
        """The page that stays once nothing is selected."""
        self.title, self.close_button = Line(role="heading"), icon_button("close", "Close the details", self._close)
        top = row((self.title, 1), self.close_button, margin=QMargins(10, 4, 4, 0))
        area = scrolling(column(*self._pages, margin=QMargins(10, 0, 6, 10)))
        # The content has its full width from the start, so that it slides in rather than being squeezed.
        self._content = holding(column(top, (area, 1), spacing=2))
        self._content.setParent(self)
        self._content.move(1, 0)
        self.setFocusProxy(self.close_button)
        self.slide = QVariantAnimation(self, duration=_SLIDE_MS, easingCurve=QEasingCurve(QEasingCurve.Type.OutQuad))
        self.slide.valueChanged.connect(self.setFixedWidth)
        self.setFixedWidth(0)
        self.hide()

        actions.on("notes", lambda: self.toggle(self.notes))
        actions.on("centroids", lambda: self.toggle(self.centroids))
        self._document.selection_changed.connect(lambda: self._follow(self.inspector))
        selection.changed.connect(lambda: self._follow(self.selected))
        self._document.fit_changed.connect(self._describe)
        self._document.table_changed.connect(self._close)

    def toggle(self, page: QWidget) -> None:
        self._asked = None if self.page is page else page
        self._show(self._asked or self._selected_page())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._content.resize(self._full_width() - 1, self.height())

    def _full_width(self) -> int:
        return _WIDTH_IN_DIGITS * self.fontMetrics().horizontalAdvance("0")

    def _selected_page(self) -> QWidget | None:
        has_rows = self._selection.rows is not None
        return self.inspector if self._document.selected is not None else self.selected if has_rows else None

    def _follow(self, page: QWidget) -> None:
        if page is self.selected and self._selection.rows is not None:
            self._document.select(None)
        self._show(self._selected_page() or self._asked)

    def _close(self) -> None:
        self._asked = None
        self._actions["deselect"].trigger()
        self._show(None)

    def _show(self, page: QWidget | None) -> None:
        was_open, self.page = self.page is not None, page
        for each in self._pages:
            each.setVisible(each is page)
        self._describe()
        self.setVisible(page is not None)
        if page is not None and not was_open:
            self.slide.setStartValue(1)
            self.slide.setEndValue(self._full_width())
            self.slide.start()

    def _describe(self) -> None:
        fit, row = self._document.fit, self._document.selected
        titles = {self.selected: self._selection.title, self.centroids: "Centroids", self.notes: "Notes"}
        if self.page is self.inspector and fit and row is not None and row < fit.table.row_count:
            titles[self.inspector] = row_title(fit, row)
        self.title.setText(titles.get(self.page, "") if self.page else "")
        if self.page is self.notes:
            self.notes.setText("\n\n".join(self._document.notes) or "Nothing was assumed, set aside or left out.")
