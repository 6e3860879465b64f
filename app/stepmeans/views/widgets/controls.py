"""Buttons, boxes and layouts, made the same way everywhere."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeVar

from PySide6.QtCore import QMargins, Qt, Signal
from PySide6.QtGui import QAction, QKeyEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QLayout,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QStyle,
    QToolButton,
    QWidget,
)

from stepmeans.core.errors import Refusal
from stepmeans.views.widgets.style import set_icon
from stepmeans.views.widgets.text import label, literal

Widget = TypeVar("Widget", bound=QWidget)
STRETCH = None
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""For `row` and `column`: a widget or layout, the same with a stretch factor, or STRETCH for empty space."""


def row(*parts: Part, margin: int | QMargins = 0, spacing: int = 8) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, margin, spacing)


def column(*parts: Part, margin: int | QMargins = 0, spacing: int = 8) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, margin, spacing)


def _box(direction: QBoxLayout.Direction, parts: Iterable[Part], margin: int | QMargins, spacing: int) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin if isinstance(margin, QMargins) else QMargins() + margin)
    layout.setSpacing(spacing)
    for part in parts:
        item, stretch = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item, stretch)
        else:
            layout.addWidget(item, stretch)
    return layout


def holding(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    """Up and down only, on the background of whatever holds it."""
    area, content = QScrollArea(widgetResizable=True), holding(layout)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    for widget in content, area.viewport():
        widget.setAutoFillBackground(False)
    return area


def rule() -> QFrame:
    line = QFrame()
    line.setProperty("role", "rule")
    return line


class _Button(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt lets Enter press only the default button of a dialog."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


def button(
    text: str, clicked: Callable[[], object], role: Literal["", "primary", "link", "page", "fold"] = ""
) -> QPushButton:
    widget = _Button(literal(text))
    widget.setProperty("role", role)
    widget.setAutoDefault(False)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: clicked())
    return widget


def named(widget: Widget, name: str) -> Widget:
    """For a control with no text of its own, which a screen reader could not otherwise announce."""
    widget.setAccessibleName(name)
    return widget


def check_box(text: str, checked: bool = False) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(checked)
    return box


def icon_button(icon: str, name: str, clicked: Callable[[], object] | None = None) -> QToolButton:
    widget = QToolButton()
    widget.setToolTip(name)
    widget.setAccessibleName(name)
    set_icon(widget, icon)
    if clicked:
        widget.clicked.connect(lambda: clicked())
    return widget


def action_button(action: QAction) -> QToolButton:
    widget = QToolButton()
    widget.setDefaultAction(action)
    return widget


def read_number(text: str) -> float:
    """With a decimal point or comma. A comma that could be a thousands mark is refused rather than guessed at."""
    text = text.strip().replace("−", "-")
    if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text):
        raise Refusal(f"“{text}” could be {text.replace(',', '')} or {text.replace(',', '.')}. Type one of those.")
    try:
        value = float(text.replace(",", "." if text.count(",") == 1 and "." not in text else ","))
    except ValueError:
        value = float("nan")
    if not abs(value) < float("inf"):
        raise Refusal(f"“{text}” is not a number. Type one such as 1.5, without thousands marks.")
    return value + 0.0


class Choice(QComboBox):
    """Texts that stand for values. `chosen` comes from the user alone."""

    chosen = Signal(object)

    def __init__(self, name: str, options: Iterable[tuple[str, Any]] = (), letters: int = 8) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(letters)
        self.setMaxVisibleItems(20)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._values: list[Any] = []
        self.set_options(options)
        self.activated.connect(lambda index: self.chosen.emit(self._values[index]))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def set_options(self, options: Iterable[tuple[str, Any]]) -> None:
        """The current value stays if it is still there."""
        pairs, before = list(options), self.value
        values = [value for _, value in pairs]
        if values != self._values:
            self._values = values
            self.clear()
            self.addItems([text for text, _ in pairs])
            self.setCurrentIndex(values.index(before) if before in values else 0)
        for index, (text, _) in enumerate(pairs):
            if self.itemText(index) != text:
                self.setItemText(index, text)

    def set_value(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(420, self.view().sizeHintForColumn(0) + 24))
        super().showPopup()

    def initStyleOption(self, option: Any) -> None:
        """Qt would cut a long text off with no sign of it."""
        super().initStyleOption(option)
        field = self.style().subControlRect(
            QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, Qt.TextElideMode.ElideRight, field.width()
        )

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past a setting must not change it.


class Count(QSpinBox):
    """A whole number. `chosen` comes from the user alone, once typing is finished."""

    chosen = Signal(int)

    def __init__(self, name: str, least: int, most: int) -> None:
        super().__init__(minimum=least, maximum=most)
        self.setKeyboardTracking(False)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.valueChanged.connect(self.chosen)

    def set_value(self, value: int) -> None:
        if value != self.value():
            self.blockSignals(True)
            self.setValue(min(value, self.maximum()))
            self.blockSignals(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Banner(QFrame):
    """A problem or a hint, beside its cause. Hidden while it has nothing to say."""

    def __init__(self, *extras: QWidget, role: Literal["banner", "hint"] = "banner") -> None:
        super().__init__()
        self.setProperty("role", role)
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(row((self.message, 1), *extras, margin=QMargins(10, 6, 6, 6)))
        self.hide()

    def say(self, text: str) -> None:
        self.message.setText(text)
        self.setVisible(bool(text))
