"""Applying the current fit to another file. The result follows the fit as it changes."""

from pathlib import Path

from PySide6.QtWidgets import QStackedWidget

from stepmeans.analysis.fit.applying import apply_rule
from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.rule import rule_of
from stepmeans.core.errors import Refusal
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.table import Table
from stepmeans.files.project.file_format import Source
from stepmeans.files.project.rereading import read_like
from stepmeans.files.read.errors import Ambiguous
from stepmeans.model.jobs import Job
from stepmeans.plots.new_rows_map import Placed, place_rows
from stepmeans.views.dialogs.file_names import TABLE_FILTERS
from stepmeans.views.panels.validate.applied_view import AppliedView
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.controls import Banner, button, column
from stepmeans.views.widgets.invitation import invitation
from stepmeans.views.widgets.panel import Panel

_INVITATION = (
    "Label another file with these clusters",
    "Such as next quarter's policies. Its columns match by name, and it gets the fitted transforms, scaling and "
    "centroids. Nothing is refitted.",
)
_UNCHOSEN = ImportChoices()


class NewRowsPage(Panel):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench.document.state_changed)
        self._workbench, self._document = workbench, workbench.document
        self._table: Table | None = None
        self._shown: Fit | None = None
        self._reading = Job(workbench.jobs, "Opening")
        self._labeling = Job(workbench.jobs, "Labeling", lambda: self._refused(Refusal("Labeling was canceled.")))
        self._document.table_changed.connect(self._forget)

        self.problem, self.view = Banner(), AppliedView(workbench, button("Change…", self.choose))
        self.choose_button = button("Choose a file…", self.choose, "primary")
        self.stack = QStackedWidget()
        self.stack.addWidget(invitation(*_INVITATION, self.choose_button))
        self.stack.addWidget(self.view)
        self.setLayout(column(self.problem, (self.stack, 1)))

    def choose(self) -> None:
        self._workbench.ask_path("Apply to another file", TABLE_FILTERS, self.read)

    def read(self, path: Path, choices: ImportChoices = _UNCHOSEN) -> None:
        def refused(refusal: Refusal) -> None:
            if isinstance(refusal, Ambiguous):
                self._workbench.opening.ask_how(path, choices, lambda chosen: self.read(path, chosen), refusal)
            else:
                self.problem.say(str(refusal))

        def start(fit: Fit) -> None:
            source, features = Source.of(fit.table), fit.space.features
            self._reading.start(
                lambda progress: read_like(path, source, features, choices, progress), self._take, refused
            )

        self._document.when_current(start)

    def refresh(self) -> None:
        fit, table, shown = self._document.fit if self._document.is_current else None, self._table, self._shown
        if fit and shown and fit.run is shown.run and fit.cluster_names == shown.cluster_names:
            return
        # Labels under earlier settings stay in sight until the new ones come, but cannot be exported.
        self._labeling.cancel()
        self._shown = fit
        self.view.export_button.setEnabled(False)
        if fit and table:
            self._labeling.start(
                lambda progress: place_rows(apply_rule(rule_of(fit), table, progress), fit.points.values),
                self._show,
                self._refused,
            )

    def _take(self, table: Table | None) -> None:
        self._table, self._shown = table, None
        self.problem.hide()
        self.invalidate()

    def _forget(self) -> None:
        self._reading.cancel()
        self._labeling.cancel()
        self.view.placed = None
        self.stack.setCurrentIndex(0)
        self._take(None)

    def _show(self, placed: Placed) -> None:
        self.problem.hide()
        self.stack.setCurrentWidget(self.view)
        self.view.export_button.setEnabled(True)
        self.view.show_placed(placed)

    def _refused(self, refusal: Refusal) -> None:
        self.stack.setCurrentIndex(0)
        self.problem.say(str(refusal))
