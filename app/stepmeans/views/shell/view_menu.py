"""Moving between the panels by keyboard, and choosing light or dark."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QApplication, QWidget

from stepmeans.views.shell.tab_set import TabSet
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.style import THEMES, choose_theme, chosen_theme


def install(actions: Actions, tabs: TabSet, panels: Sequence[QWidget]) -> None:
    actions.on("next-panel", partial(_move_focus, tabs, panels, 1))
    actions.on("previous-panel", partial(_move_focus, tabs, panels, -1))
    menu = actions.menus["theme"]
    group = QActionGroup(menu)
    for name in THEMES:
        action = group.addAction(menu.addAction(f"&{name}", partial(choose_theme, name)))
        action.setCheckable(True)
        action.setChecked(name == chosen_theme())


def _move_focus(tabs: TabSet, panels: Sequence[QWidget], step: int) -> None:
    """As in Excel. Tab alone would have to pass five controls for every feature."""
    focus, panels = QApplication.focusWidget(), [panel for panel in panels if panel.isVisible()]
    here = next((place for place, panel in enumerate(panels) if focus and panel.isAncestorOf(focus)), -1)
    target = panels[(here + step) % len(panels)]
    if target is tabs:
        tabs.go_to(tabs.tabText(tabs.currentIndex()))
    else:
        target.setFocus(Qt.FocusReason.TabFocusReason)
