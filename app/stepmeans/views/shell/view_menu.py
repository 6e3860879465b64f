"""Moving between the panels by keyboard, and choosing light or dark."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.style import THEMES, choose_theme, chosen_theme


def install(workbench: Workbench, panels: Sequence[QWidget]) -> None:
    for text, keys, step in ("Next &panel", "F6", 1), ("P&revious panel", "Shift+F6", -1):
        workbench.add_action("View/panels", text, partial(_move_focus, workbench, panels, step), keys, needs="table")

    menu = QMenu("&Theme", workbench.window)
    group = QActionGroup(menu)
    for name in THEMES:
        action = group.addAction(menu.addAction(f"&{name}", partial(choose_theme, name)))
        action.setCheckable(True)
        action.setChecked(name == chosen_theme())
    workbench.place_action("View/theme", menu.menuAction())


def _move_focus(workbench: Workbench, panels: Sequence[QWidget], step: int) -> None:
    """As in Excel. Tab alone would have to pass five controls for every feature."""
    focus = QApplication.focusWidget()
    here = next((place for place, panel in enumerate(panels) if focus and panel.isAncestorOf(focus)), -1)
    target = panels[(here + step) % len(panels)]
    if target is workbench.tabs:
        workbench.go_to_tab(workbench.tabs.tabText(workbench.tabs.currentIndex()))
    else:
        target.setFocus(Qt.FocusReason.TabFocusReason)
