"""Puts the panels, menus and toolbar into the window. This is the only module that knows them all."""

from functools import partial

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from stepmeans.views.commands.exporting import Exporting
from stepmeans.views.panels.components_tab import ComponentsTab
from stepmeans.views.panels.data_tab import DataTab
from stepmeans.views.panels.features.feature_list import FeatureList
from stepmeans.views.panels.features.settings import Settings
from stepmeans.views.panels.map.map_tab import MapTab
from stepmeans.views.panels.side.side_panel import SidePanel
from stepmeans.views.shell import choose_k, clusters, compare, handover, help, model_points, view_menu
from stepmeans.views.shell.main_window import MainWindow
from stepmeans.views.shell.shortcuts import ShortcutsFirst
from stepmeans.views.shell.status import Status
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.controls import button, column, holding, rule
from stepmeans.views.widgets.style import set_icon

Keys = QKeySequence.StandardKey


def furnish(window: MainWindow) -> Workbench:
    workbench = Workbench(window)
    _add_file_and_edit_actions(workbench)
    exporting = Exporting(workbench)
    features, settings = FeatureList(workbench), Settings(workbench)
    map_tab = MapTab(workbench)
    workbench.add_tab("Map", lambda: map_tab)
    workbench.show_tab("Map")
    clusters.install(workbench)
    choose_k.install(workbench)
    compare.install(workbench)
    workbench.add_tab("Components", partial(ComponentsTab, workbench))
    workbench.add_tab("Data", partial(DataTab, workbench))
    handover.install(workbench)
    model_points.install(workbench)
    help.install(workbench)
    Status(workbench)
    ShortcutsFirst(workbench)
    _fill_toolbar(workbench, exporting)
    side = SidePanel(workbench)
    splitter = _split(workbench, holding(column((features, 1), rule(), settings, spacing=0)), side)
    view_menu.install(workbench, [features, settings, workbench.tabs, side])

    def show_table() -> None:
        window.banner.hide()
        window.statusBar().clearMessage()
        window.pages.setCurrentWidget(splitter)
        workbench.go_to_tab("Map")

    workbench.document.table_changed.connect(show_table)
    return workbench


def _add_file_and_edit_actions(workbench: Workbench) -> None:
    add, opening, stack = workbench.add_action, workbench.opening, workbench.document.undo_stack
    add("File/open", "&Open…", opening.choose, Keys.Open, "open", needs="")
    add("File/open", "Open with o&ptions…", opening.choose_with_options, needs="")
    add("File/open", "Read this table &differently…", opening.read_again, needs="table")
    add("File/open", "Open the synthetic sa&mple", opening.open_sample, needs="")
    add("File/quit", "&Quit", workbench.window.close, "Ctrl+Q", needs="")
    redo_keys = dict.fromkeys([*QKeySequence.keyBindings(Keys.Redo), QKeySequence("Ctrl+Y")])  # Excel's, everywhere.
    for name, create, keys in (
        ("Undo", stack.createUndoAction, QKeySequence.keyBindings(Keys.Undo)),
        ("Redo", stack.createRedoAction, list(redo_keys)),
    ):
        action = workbench.actions[name] = create(workbench, f"&{name}")
        action.setObjectName(name)
        action.setIconText(name)
        action.setToolTip(name)
        action.setShortcuts(keys)
        action.setIconVisibleInMenu(False)
        set_icon(action, name.lower())
        workbench.place_action("Edit/undo", action)
    add("Edit/copy", "&Paste a table", opening.paste, Keys.Paste, needs="")
    add("Edit/copy", "Fi&nd a row…", lambda: workbench.go_to_tab("Data"), Keys.Find, needs="table")


def _fill_toolbar(workbench: Workbench, exporting: Exporting) -> None:
    toolbar, gap = workbench.window.toolbar, QWidget()
    toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    toolbar.addActions([workbench.actions[name] for name in ("Open", "Save", "Undo", "Redo")])
    gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    toolbar.addWidget(gap)
    export = button("Export labels…", exporting.ask_labels, "primary")
    export.setToolTip(exporting.action.toolTip())
    toolbar.addWidget(export).setEnabled(False)
    exporting.action.enabledChanged.connect(toolbar.actions()[-1].setEnabled)


def _split(workbench: Workbench, left: QWidget, right: QWidget) -> QSplitter:
    splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
    for part, stretch in (left, 0), (workbench.tabs, 1), (right, 0):
        splitter.addWidget(part)
        splitter.setStretchFactor(splitter.count() - 1, stretch)
    unit = left.fontMetrics().horizontalAdvance("0")
    splitter.setSizes([40 * unit, 80 * unit, 45 * unit])
    if isinstance(saved := QSettings().value("panels"), QByteArray):
        splitter.restoreState(saved)
    workbench.closing.connect(lambda: QSettings().setValue("panels", splitter.saveState()))
    workbench.window.pages.addWidget(splitter)
    return splitter
