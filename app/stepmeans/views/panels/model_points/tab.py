"""The tab itself: an invitation, and then the points of the current Fit with a verdict on them."""

from pathlib import Path

from PySide6.QtCore import QMargins
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QStackedLayout

from stepmeans.analysis.model_points.assessment import Assessment
from stepmeans.analysis.recipe.recipe import MAX_K, ModelPointSettings
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.table import Table
from stepmeans.files.export.model_points import assess, read_beside
from stepmeans.model.jobs import Job
from stepmeans.views.commands.model_points import PointActions
from stepmeans.views.dialogs.file_names import file_stamp
from stepmeans.views.panels.model_points.results import Results
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.controls import STRETCH, Banner, Count, button, column, holding, row
from stepmeans.views.widgets.invitation import invitation
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.text import Line, label

_INVITATION = (
    "Compress the portfolio",
    "Let a few real rows stand for the whole portfolio, so that a slow projection model can run on them. Each cluster "
    "gives one row and a scale factor, set so that the totals hold. Then test them on files that they never saw.",
)


class ModelPointsTab(Panel):
    def __init__(self, workbench: Workbench, actions: PointActions) -> None:
        document = workbench.document
        super().__init__(document.state_changed)
        self._document, self._actions = document, actions
        self._job = Job(workbench.jobs, "Choosing model points", lambda: self._refused("That was canceled."))
        self._asked: object = None
        self._tables: dict[Path, tuple[object, Table]] = {}
        self.assessment: Assessment | None = None
        """None unless it is of the current Recipe."""

        self.k = Count("Number of model points", 1, MAX_K)
        self.begin = button("Pick model points", self._begin, "primary")
        self.k.returnPressed.connect(self._begin)
        self.headline, self.outline = Line(role="heading"), Line(role="muted")
        self.settings = button("Settings…", actions.open_settings)
        self.export = button("Export", lambda: None, "primary")
        self.export.setMenu(QMenu(self.export))
        self.export.menu().addActions(actions.exports)
        self.verdict, self.warning = Banner(role="hint"), Banner()
        self.retry = button("Try again", self._retry, "link")
        self.problem = Banner(self.retry)
        self.results = Results(actions, document.select)

        head = row((column(self.headline, self.outline, spacing=0), 1), self.settings, self.export)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(invitation(*_INVITATION, label("Points"), self.k, self.begin))
        parts = head, self.problem, self.verdict, self.warning, (self.results, 1000), STRETCH
        self._pages.addWidget(holding(column(*parts, margin=QMargins(12, 10, 12, 6))))
        document.table_changed.connect(self._start_over)
        self._start_over()

    def refresh(self) -> None:
        document, fit, settings = self._document, self._document.fit, self._actions.settings
        self._pages.setCurrentIndex(settings is not None)
        self.setFocusProxy(self.k if settings is None else self.settings)
        if settings is None or fit is None or not document.is_current:
            self._job.cancel()
            self._asked = None
            if settings is None or document.problem:
                self._refused(document.problem)
            else:
                self._wait()
            return
        notes = fit.recipe.notes
        asked = fit.run, notes.key, settings, fit.recipe.features, [file_stamp(Path(path)) for path in settings.checks]
        if asked != self._asked:
            self._asked = asked
            self._wait()
            self._job.start(lambda progress: assess(fit, progress, self._read), self._show, self._refused)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.invalidate()  # A checked file may have changed meanwhile.

    def _start_over(self) -> None:
        self._job.cancel()
        self._asked, self._tables = None, {}
        self.results.forget()
        self._refused("")
        rows = self._document.table.data_row_count if self._document.table else 0
        self.k.set_value(max(1, min(1_000, int(float(f"{rows / 20:.0e}")))))

    def _begin(self) -> None:
        self.k.interpretText()
        recipe = self._document.recipe
        recipe = recipe if recipe.k == self.k.value() else recipe.with_k(self.k.value())
        self._document.edit(recipe.with_notes(model_points=ModelPointSettings()), "picking model points")

    def _retry(self) -> None:
        self._asked = None
        self._document.refit()
        self.invalidate()

    def _read(self, path: Path, portfolio: Table, progress: Progress) -> Table:
        """On the job's thread. A checked file is read again only once it has changed."""
        tables, stamp = self._tables, file_stamp(path)
        if path not in tables or tables[path][0] != stamp:
            tables[path] = stamp, read_beside(path, portfolio, progress)
        return tables[path][1]

    def _wait(self) -> None:
        """What is on show stays, grayed, so that nothing jumps."""
        self.assessment = None
        self.outline.setText("Working…")
        self.problem.say("")
        for part in self.results, self.verdict, self.warning:
            part.setEnabled(False)

    def _show(self, assessment: Assessment) -> None:
        self.assessment = assessment
        kept = {table.path for table in assessment.tables}
        self._tables = {path: entry for path, entry in list(self._tables.items()) if path in kept}
        self.headline.setText(assessment.headline)
        self.outline.setText(assessment.outline)
        warnings = assessment.warnings
        more = [f"And {len(warnings) - 2} more, under Notes."] if len(warnings) > 2 else []
        self.verdict.say(assessment.verdict if assessment.holds else "")
        self.warning.say("" if assessment.holds else " ".join([assessment.verdict, *warnings[:2], *more]))
        self.results.show_assessment(assessment)
        self.results.show()
        for part in self.results, self.verdict, self.warning:
            part.setEnabled(True)

    def _refused(self, why: object) -> None:
        self.assessment = None
        self.headline.setText("Model points")
        self.outline.setText("")
        self.problem.say(str(why))
        for part in self.results, self.verdict, self.warning:
            part.hide()
