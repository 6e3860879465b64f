"""Light and dark, and the icons that go with them."""

from dataclasses import asdict
from functools import cache
from string import Template
from typing import cast

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication

from stepmeans.bundled import resource
from stepmeans.plots.palette import DARK, LIGHT, Ink
from stepmeans.plots.theme import current_ink

Role = QPalette.ColorRole
THEMES = {"System": None, "Light": LIGHT, "Dark": DARK}


def install_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    application.styleHints().colorSchemeChanged.connect(lambda: _apply_theme(application))
    _apply_theme(application)


def chosen_theme() -> str:
    name = str(QSettings().value("theme"))
    return name if name in THEMES else "System"


def choose_theme(name: str) -> None:
    QSettings().setValue("theme", name)
    _apply_theme(cast(QApplication, QApplication.instance()))


def _apply_theme(application: QApplication) -> None:
    system = DARK if application.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
    ink = THEMES[chosen_theme()] or system
    palette = QPalette(QColor(ink.panel))
    texts = Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText, Role.HighlightedText
    for color, roles in {
        ink.paper: (Role.Base, Role.ToolTipBase),
        ink.panel: (Role.Window, Role.Button, Role.AlternateBase),
        ink.text: texts,
        ink.muted: (Role.PlaceholderText,),
        ink.tint: (Role.Highlight,),
        ink.accent: (Role.Link, Role.Accent),
    }.items():
        for role in roles:
            palette.setColor(role, QColor(color))
    for role in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(_disabled(ink)))
    application.setPalette(palette)
    sheet = Template(resource("window.qss").read_text("utf-8"))
    extras = {"disabled": _disabled(ink), "strong": LIGHT.accent, "icons": resource("icons").as_posix()}
    application.setStyleSheet(sheet.substitute(asdict(ink) | extras))
    for window in application.topLevelWidgets():
        targets: list[QAction | QAbstractButton] = [
            *window.findChildren(QAction),
            *window.findChildren(QAbstractButton),
        ]
        for target in targets:
            if name := target.property("icon_name"):
                set_icon(target, name)


def set_icon(target: QAction | QAbstractButton, name: str) -> None:
    """Use resources/icons/NAME.svg in the color of text, now and after a change of theme."""
    target.setProperty("icon_name", name)
    target.setIcon(_icon(name, current_ink()))


@cache
def _icon(name: str, ink: Ink) -> QIcon:
    icon, drawing = QIcon(), resource(f"icons/{name}.svg").read_text("utf-8")
    for mode, color in (QIcon.Mode.Normal, ink.text), (QIcon.Mode.Disabled, _disabled(ink)):
        renderer = QSvgRenderer(drawing.replace("currentColor", color).encode())
        for side in 16, 32, 48:
            pixmap = QPixmap(QSize(side, side))
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            icon.addPixmap(pixmap, mode)
    return icon


def _disabled(ink: Ink) -> str:
    return "#a3abb5" if ink is LIGHT else "#66707d"
