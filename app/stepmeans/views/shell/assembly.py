"""Puts the models, commands and panels together. This is the only module that knows them all."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QWidget

from stepmeans.data.words import quoted
from stepmeans.model.document import Document
from stepmeans.model.examples.lessons import Lesson
from stepmeans.model.k_scores import KScores
from stepmeans.model.notices import Notices
from stepmeans.model.placement import Placement
from stepmeans.model.playback import Playback
from stepmeans.model.saving.exports import Exports
from stepmeans.model.saving.project_file import ProjectFile
from stepmeans.model.selection import Selection
from stepmeans.model.stability_watch import StabilityWatch
from stepmeans.plots.maps.new_rows_map import Placed
from stepmeans.views.commands.data_steps import StepActions
from stepmeans.views.commands.exporting import Exporting
from stepmeans.views.commands.in_place import InPlace
from stepmeans.views.commands.model_points import PointActions
from stepmeans.views.commands.opening import Opening
from stepmeans.views.commands.other_files import OtherFiles
from stepmeans.views.commands.project_opening import ProjectOpening
from stepmeans.views.commands.recent_menu import RecentMenu
from stepmeans.views.commands.recovery_offer import RecoveryOffer
from stepmeans.views.commands.rerun import Rerun
from stepmeans.views.commands.saving import Saving
from stepmeans.views.commands.selecting import Selecting
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.dialogs.worksheets.question import QuestionSheet
from stepmeans.views.dialogs.worksheets.quote import QuoteSheet
from stepmeans.views.panels.clusters.tab import ClustersTab
from stepmeans.views.panels.components.tab import ComponentsTab
from stepmeans.views.panels.data.tab import DataTab
from stepmeans.views.panels.details.details import Details
from stepmeans.views.panels.features.feature_list import FeatureList
from stepmeans.views.panels.features.settings import Settings
from stepmeans.views.panels.map.map_tab import MapTab
from stepmeans.views.panels.model_points.tab import ModelPointsTab
from stepmeans.views.panels.validate.applied_view import AppliedDialog
from stepmeans.views.panels.validate.baseline import BaselinePage
from stepmeans.views.panels.validate.choose_k import ChooseKPage
from stepmeans.views.panels.validate.holdout_page import HoldoutPage
from stepmeans.views.panels.validate.new_rows_page import NewRowsPage
from stepmeans.views.panels.validate.restarts import RestartsPage
from stepmeans.views.panels.validate.sensitivity import SensitivityPage
from stepmeans.views.panels.validate.stability import SilhouettePage, StabilityPage
from stepmeans.views.shell import help, view_menu
from stepmeans.views.shell.main_window import MainWindow
from stepmeans.views.shell.shortcuts import ShortcutsFirst
from stepmeans.views.shell.status import Status
from stepmeans.views.shell.tab_set import TabSet
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import Banner, action_button, button, column, holding, icon_button, row, rule
from stepmeans.views.widgets.sections import Builders, Sections


class Workbench:
    def __init__(self, window: MainWindow) -> None:
        self.window, self.jobs = window, window.jobs
        self.document = document = Document(window.jobs, window)
        self.notices = notices = Notices(window)
        self.playback = Playback(document)
        self.placement = Placement(document, self.playback)
        self.selection = Selection(self.playback)
        self.scores = KScores(document)
        self.project = ProjectFile(document, notices)
        self.exports = Exports(document, notices)
        StabilityWatch(document)

        self.actions = actions = Actions(window.menus, document)
        self.files = files = FileChooser(window)
        self.saving = Saving(document, self.project, files, actions)
        self.opening = Opening(document, self.project, notices, files, lambda: self.saving.may_discard())
        self.projects = ProjectOpening(self.opening, self.project, notices, files, self._show_applied)
        self.exporting = Exporting(self.playback, self.exports, self.project, notices, files)
        others = OtherFiles(document, self.opening, files)
        self.steps = StepActions(document, others, notices, actions)
        self.points = PointActions(document, others, self.exports, actions)
        self.open_path = self.projects.open_path
        self.drop = partial(self.steps.offer, open_path=self.open_path, check=self.points.add_check)
        Rerun(document, self.opening, notices, files, actions)
        self.opening.connect_to(actions)
        self.exporting.connect_to(actions)
        InPlace(document, self.exports, notices, files, actions)
        self.selecting = Selecting(self.playback, self.selection, self.exports, files, actions)

        self._add_panels()
        self._connect_actions()
        self._connect_frame()
        self._fill_toolbar()

    def _add_panels(self) -> None:
        document, playback, actions = self.document, self.playback, self.actions
        selection, self.details = self.selection, Details(playback, self.selection, actions)
        features, settings = (
            FeatureList(playback, selection, actions),
            Settings(self.placement, playback, self.files, actions),
        )
        map_tab = MapTab(playback, self.placement, selection, actions)
        builders: dict[str, Callable[[], QWidget]] = {
            "Map": lambda: map_tab,
            "Clusters": partial(ClustersTab, document, selection),
            "Validate": self._validate_tab,
            "Components": partial(ComponentsTab, playback, actions),
            "Data": partial(DataTab, playback, selection, self.steps, actions, self.opening),
            "Model points": partial(ModelPointsTab, document, self.points, actions),
        }
        self.tabs = TabSet(builders, actions, document)
        self.tabs.show_tab("Map")
        settings.placing.connect(lambda: self.tabs.show_tab("Map"))
        self.opening.sample_opened.connect(self.tabs.go_to)
        self.opening.lesson_opened.connect(self._begin_lesson)
        self.lesson = Banner(icon_button("close", "Close the lesson's text", lambda: self.lesson.hide()), role="hint")
        self.window.body.insertWidget(0, self.lesson)
        document.table_changed.connect(self.lesson.hide)
        self._splitter = self._split(holding(column(settings, rule(), (features, 1), spacing=0)))
        view_menu.install(actions, self.tabs, [settings, features, self.tabs, self.details])

    def _validate_tab(self) -> Sections:
        document, actions = self.document, self.actions
        new_rows = partial(NewRowsPage, document, self.exports, self.opening, self.files)
        sections: Builders = {
            "k": ("How many clusters?", partial(ChooseKPage, self.scores, document)),
            "holdout": ("Do they hold on unseen rows?", partial(HoldoutPage, document)),
            "stability": ("Would other rows give the same clusters?", partial(StabilityPage, document)),
            "silhouette": ("Are they well apart?", partial(SilhouettePage, document)),
            "sensitivity": ("How much do the multipliers matter?", partial(SensitivityPage, document)),
            "restarts": ("Would another start end elsewhere?", partial(RestartsPage, self.placement, actions)),
            "baseline": ("What has moved since the baseline?", partial(BaselinePage, self.playback, actions)),
            "new-rows": ("Where do the rows of another file fall?", new_rows),
        }
        return Sections(self.jobs, sections, ["k", "holdout"])

    def _connect_actions(self) -> None:
        document, actions, tabs, stack = self.document, self.actions, self.tabs, self.document.undo_stack
        actions.on("open", self.projects.choose)
        # It is kept, so that a typing error can be mended after stepping.
        sheet = cache(partial(QuestionSheet, self.window, self.opening.open_lesson))
        actions.on("worksheet", lambda: sheet().show())
        actions.on("worksheet", lambda: sheet().activateWindow())
        actions.on("quote", lambda: document.when_current(lambda fit: QuoteSheet(self.window, document, fit).show()))
        actions.on("quit", self.window.close)
        actions.on("find", lambda: tabs.go_to("Data"))
        actions.on("pin", lambda: document.when_current(document.set_baseline))
        actions.on("pin-equal", lambda: document.when_current(document.pin_equal_multipliers))
        actions.on("unpin", lambda: document.set_baseline(None))
        actions.on("stability", lambda: tabs.show_tab("Validate").go_to("stability"))
        actions.on("score-k", lambda: tabs.show_tab("Validate").go_to("k").score())
        actions.on("holdout", lambda: tabs.show_tab("Validate").go_to("holdout"))
        actions.on("apply", lambda: tabs.show_tab("Validate").go_to("new-rows").choose())
        for name, step, enabled, text in (
            ("undo", stack.undo, stack.canUndoChanged, stack.undoTextChanged),
            ("redo", stack.redo, stack.canRedoChanged, stack.redoTextChanged),
        ):
            action = actions.on(name, step)
            action.setEnabled(False)
            enabled.connect(action.setEnabled)
            text.connect(partial(_name_the_edit, action))
        self.window.closing.connect(lambda: stack.blockSignals(True))  # A stack that is deleted announces changes.
        help.install(self.window, actions, self.opening.open_lesson)
        ShortcutsFirst(self.window, actions)

    def _connect_frame(self) -> None:
        window, document = self.window, self.document
        self.notices.said.connect(window.banner.hide)
        self.notices.said.connect(lambda text: window.statusBar().showMessage(text, 12_000))
        self.notices.warned.connect(window.banner.say)
        document.names_dropped.connect(
            lambda names: self.notices.say(
                f"The clusters changed, so {quoted(names)} came off. A name returns with its cluster."
            )
        )
        document.table_changed.connect(self._show_table)
        self.project.changed.connect(self._show_title)
        window.may_close = lambda: self.saving.may_close(self.exports)
        Status(window.statusBar(), document, self.actions)
        recent = RecentMenu(self.actions.menus["recent"], self.project, self.open_path)
        recent.changed.connect(window.welcome.set_recent)
        recent.announce()
        offer = RecoveryOffer(document, self.project, self.opening, self.projects)
        window.body.insertWidget(0, offer.banner)
        window.closing.connect(offer.close)

    def _fill_toolbar(self) -> None:
        top = self.window.top
        top.insertSpacing(1, 16)
        for place, name in enumerate(("open", "save", "undo", "redo"), 2):
            tool = action_button(self.actions[name])
            tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            top.insertWidget(place, tool)
        export = button("", lambda: None, "primary")
        export.setText("E&xport  ▾")
        export.setMenu(self.window.menus["Export"])
        export.setEnabled(False)
        self.document.table_changed.connect(lambda: export.setEnabled(True))
        top.addWidget(export)

    def _split(self, left: QWidget) -> QSplitter:
        splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for part, stretch in (left, 0), (holding(row((self.tabs, 1), self.details, spacing=0)), 1):
            splitter.addWidget(part)
            splitter.setStretchFactor(splitter.count() - 1, stretch)
        self.tabs.setMinimumWidth(400)  # A page that needs more is cut, rather than pushing the window off the screen.
        unit = left.fontMetrics().horizontalAdvance("0")
        splitter.setSizes([42 * unit, 120 * unit])
        if isinstance(saved := QSettings().value("split"), QByteArray):
            splitter.restoreState(saved)
        self.window.closing.connect(lambda: QSettings().setValue("split", splitter.saveState()))
        self.window.pages.addWidget(splitter)
        return splitter

    def _show_table(self) -> None:
        self.window.banner.hide()
        self.window.statusBar().clearMessage()
        self.window.pages.setCurrentWidget(self._splitter)
        self.tabs.show_tab("Map").setFocus()

    def _begin_lesson(self, lesson: Lesson) -> None:
        self.lesson.say(lesson.text)
        self.tabs.go_to(lesson.tab)
        if self.document.recipe.start.is_given:
            self.playback.begin_at_first_step()
            if lesson.selected is None:
                self.details.toggle(self.details.centroids)

    def _show_title(self) -> None:
        if table := self.document.table:
            self.window.setWindowTitle(f"{(self.project.path or table).name.replace('[*]', '')}[*] – Stepmeans")
        self.window.setWindowModified(self.project.is_modified)

    def _show_applied(self, placed: Placed) -> None:
        AppliedDialog(self.jobs, self.exports, self.files, placed).open()


def _name_the_edit(action: QAction, edit: str) -> None:
    action.setText(f"&{action.objectName()} {edit}".strip())
