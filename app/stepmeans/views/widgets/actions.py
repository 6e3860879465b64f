"""Every action, as a record with an id. The menus and shortcuts are built from these, in this order."""

from collections.abc import Callable, Iterator, Mapping
from typing import Literal, NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from stepmeans.model.document import Document
from stepmeans.views.widgets.style import set_icon


class Record(NamedTuple):
    id: str
    text: str
    needs: Literal["", "table", "fit", "points", "groups"] = "fit"
    keys: str = ""
    """Alternatives are separated by spaces."""
    icon: str = ""
    is_switch: bool = False
    is_menu: bool = False


TABS = ("Data", "Map", "Clusters", "Components", "Validate", "Model points")

MENUS: dict[str, list[Record | None]] = {
    "File": [
        Record("open", "&Open…", "", "Ctrl+O", "open"),
        Record("open-with-options", "Open with o&ptions…", ""),
        Record("read-again", "Read this table &differently…", "table"),
        Record("samples", "Open a synthetic sa&mple", "", is_menu=True),
        Record("worksheet", "&Type points and centroids…", "", "Ctrl+T"),
        Record("recent", "Open &recent", "", is_menu=True),
        None,
        Record("save", "&Save", "table", "Ctrl+S", "save"),
        Record("save-as", "Save &as…", "table", "Ctrl+Shift+S"),
        None,
        Record("rerun", "Rerun on &newer files…"),
        Record("apply", "Apply to another &file…"),
        Record("quote", "Type a quot&e…"),
        None,
        Record("quit", "&Quit", "", "Ctrl+Q"),
    ],
    "Export": [
        Record("export-labels", "&Labels…", keys="Ctrl+E"),
        Record("export-lookup", "Loo&kup table…", "groups"),
        Record("export-selection", "Selected r&ows…", ""),
        Record("export-centroids", "&Centroids…"),
        Record("export-loadings", "Loa&dings…"),
        Record("export-scores", "Componen&t scores…"),
        Record("export-points", "&Model points…", "points"),
        Record("export-map", "&Each policy's model point…", "points"),
        None,
        Record("export-report", "&Report…", keys="Ctrl+P"),
        Record("export-workbook", "Audit &workbook…"),
        Record("export-sql", "The rule as &SQL…"),
        Record("export-plot", "The plot as an &image…"),
        None,
        Record("copy-command", "Cop&y the command that repeats this", "table"),
    ],
    "Edit": [
        Record("undo", "&Undo", "", "Ctrl+Z", "undo"),
        Record("redo", "&Redo", "", "Ctrl+Y Ctrl+Shift+Z", "redo"),
        None,
        Record("paste", "&Paste a table", "", "Ctrl+V"),
        Record("find", "Fi&nd a row…", "table", "Ctrl+F"),
        Record("copy-plot", "Copy the p&lot", keys="Ctrl+Shift+C"),
        None,
        Record("copy-selection", "&Copy the selected rows", ""),
        Record("leave-out", "Lea&ve out the selected rows", ""),
        Record("deselect", "&Select nothing", "table"),
        None,
        Record("roles", "Roles and &groups…", "table"),
        Record("reset-multipliers", "Reset all &multipliers", "table"),
        Record("set-features", "Set the listed &features…", "table"),
        Record("features-off", "Switch all features &off", "table"),
        None,
        Record("add-join", "&Join a file…", "table", "Ctrl+J"),
        Record("add-formula", "&Add a formula or a ratio…", "table", "Ctrl+M"),
        Record("add-filter", "Fil&ter the rows…", "table", "Ctrl+L"),
        Record("changes", "Cluster c&hanges from row to row", "table", is_switch=True),
    ],
    "Run": [
        Record("first-step", "&First step", "", "Alt+Home", "first"),
        Record("previous-step", "&Previous step", "", "Alt+Left", "back"),
        Record("next-step", "&Next step", "", "Alt+Right", "next"),
        Record("last-step", "&Last step", "", "Alt+End", "last"),
        Record("play", "Pla&y or pause", "", "F5", "play"),
        None,
        Record("start-grouping", "Start from a &grouping column…"),
        Record("start-centroids", "&Type or load centroids…"),
        Record("start-click", "Click centroids onto the &map"),
        Record("start-rows", "Pick &rows as centroids"),
        Record("thorough", "Find a &better optimum", "table", is_switch=True),
        None,
        Record("pin", "Pin this result as the baseline", keys="Ctrl+B"),
        Record("pin-equal", "Use equal multipliers as the baseline"),
        Record("unpin", "Clear the baseline"),
        None,
        Record("stability", "Check &stability"),
        Record("score-k", "Score a range of &k", "table", "Ctrl+K"),
        Record("holdout", "Test on a &holdout"),
        Record("pick-points", "Pick m&odel points…", "table"),
        Record("point-settings", "Model point settings…", "points"),
        Record("check-points", "Check model points on a file…", "points"),
        Record("discard-points", "Discard model points", "points"),
        Record("cancel", "&Cancel what is running", "", "Ctrl+."),
    ],
    "View": [
        *(Record(f"tab-{place}", title, "table", f"Ctrl+{place}") for place, title in enumerate(TABS, 1)),
        None,
        Record("centroids", "&Centroids at this step", keys="Ctrl+D"),
        Record("notes", "&Notes", "table"),
        Record("next-panel", "Next &panel", "table", "F6"),
        Record("previous-panel", "P&revious panel", "table", "Shift+F6"),
        None,
        Record("whole-map", "Show the &whole map", keys="Ctrl+0", icon="whole"),
        Record("zoom-in", "Zoom &in", keys="Ctrl+="),
        Record("zoom-out", "Zoom &out", keys="Ctrl+-"),
        Record("loadings", "Feature &arrows", is_switch=True),
        Record("multiplied", "Components with &multipliers", is_switch=True),
        None,
        Record("theme", "&Theme", "", is_menu=True),
    ],
    "Help": [
        Record("lessons", "&Lessons", "", is_menu=True),
        None,
        Record("method", "The &method", "", "F1"),
        Record("shortcuts", "&Shortcuts", ""),
        Record("about", "&About Stepmeans", ""),
    ],
}


class Actions(QObject):
    def __init__(self, menus: Mapping[str, QMenu], document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._actions: dict[str, QAction] = {}
        self.menus: dict[str, QMenu] = {}
        """Those that records stand for, by id."""
        self._records = [record for records in MENUS.values() for record in records if record]
        for title, records in MENUS.items():
            for record in records:
                if record:
                    self._actions[record.id] = self._make(record, menus[title])
                else:
                    menus[title].addSeparator()
        document.fit_changed.connect(self._enable)
        document.recipe_changed.connect(self._enable)
        self._enable()

    def __getitem__(self, id: str) -> QAction:
        return self._actions[id]

    def __iter__(self) -> Iterator[QAction]:
        return iter(self._actions.values())

    def on(self, id: str, triggered: Callable[[], object]) -> QAction:
        self[id].triggered.connect(lambda: triggered())
        return self[id]

    def show_tab(self, title: str) -> None:
        self[f"tab-{TABS.index(title) + 1}"].trigger()

    def _make(self, record: Record, menu: QMenu) -> QAction:
        if record.is_menu:
            self.menus[record.id] = menu.addMenu(record.text)
            return self.menus[record.id].menuAction()
        action = menu.addAction(record.text)
        name = record.text.replace("&", "").rstrip("…")
        action.setObjectName(name := f"Export {name[0].lower()}{name[1:]}" if record.id.startswith("export-") else name)
        action.setCheckable(record.is_switch)
        action.setShortcuts([QKeySequence(keys) for keys in record.keys.split()])
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{name} ({keys})" if keys else name)
        if record.icon:
            set_icon(action, record.icon)
            action.setIconText(name)
            action.setIconVisibleInMenu(False)
        return action

    def _enable(self) -> None:
        document = self._document
        has: dict[str, object] = {"table": document.table, "fit": document.fit, "points": document.recipe.model_points}
        has["groups"] = document.recipe.by
        for record in self._records:
            if record.needs:
                self[record.id].setEnabled(has[record.needs] is not None)
            if record.needs in ("points", "groups"):  # Dead entries for one job would crowd everyone else's menus.
                self[record.id].setVisible(has[record.needs] is not None)
