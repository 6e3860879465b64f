"""The tab itself: an invitation, and then the points of the current Fit with a verdict on them."""

from pathlib import Path

from PySide6.QtCore import QMargins
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout

from stepmeans.analysis.model_points.assessment import Assessment
from stepmeans.analysis.recipe.parts import MAX_K
from stepmeans.analysis.recipe.recipe import ModelPointSettings
from stepmeans.files.export.model_points import assess
from stepmeans.files.project.sources import file_stamp
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.views.commands.model_points import PointActions
from stepmeans.views.panels.model_points.results import Results
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import STRETCH, Banner, Count, button, column, holding, row
from stepmeans.views.widgets.invitation import invitation
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.text import Line, label

_INVITATION = (
    "Compress the portfolio",
    "Let a few real rows stand for the whole portfolio, so that a slow projection model can run on them. Each cluster "
    "gives one row and a scale factor, set so that the totals hold. Then test them on files that they never saw.",
)

_NEEDS_ROWS = (
    "Model points are rows of the file",
    "Groups or territories are being clustered now. Undo brings them back.",
)


class ModelPointsTab(Panel):
    def __init__(self, document: Document, points: PointActions, actions: Actions) -> None:
        super().__init__(document.state_changed)
        self._document = document
        self._job = Job(document.jobs, "Choosing model points", lambda: self._refused("That was canceled."))
        self._asked: object = None
        self.assessment: Assessment | None = None
        """None unless it is of the current Recipe."""

        self.k = Count("Number of model points", 1, MAX_K)
        self.begin = button("Pick model points", self._begin, "primary")
        self.k.returnPressed.connect(self._begin)
        self.headline, self.outline = Line(role="heading"), label(role="muted", wrap=True)
        self.settings = button("Settings…", points.open_settings)
        self.export = button("Export the points…", actions["export-points"].trigger)
        self.add = button("Check on a file…", actions["check-points"].trigger)
        self.add.setToolTip("A stress scenario or yearly cash flows, matched by key")
        self.first_check = button("Check on a file…", actions["check-points"].trigger, "primary")
        self.choose_key = button("Choose the key…", points.open_settings, "primary")
        self.verdict, self.warning = Banner(self.first_check, role="hint"), Banner(self.choose_key)
        self.retry = button("Try again", self._retry, "link")
        self.problem = Banner(self.retry)
        self.results = Results(points, self.add, document.select)

        head = row((column(self.headline, self.outline, spacing=0), 1), self.settings, self.export)
        self._pages = QStackedLayout(self)
        self._pages.addWidget(invitation(*_INVITATION, label("Points"), self.k, self.begin))
        self.ungroup = button("Cluster the rows", self._ungroup, "primary")
        parts = head, self.problem, self.verdict, self.warning, (self.results, 1000), STRETCH
        self._pages.addWidget(holding(column(*parts, margin=QMargins(12, 10, 12, 6))))
        self._pages.addWidget(invitation(*_NEEDS_ROWS, self.ungroup))
        document.table_changed.connect(self._start_over)
        self._start_over()

    def refresh(self) -> None:
        document, fit, settings = self._document, self._document.fit, self._document.recipe.model_points
        page = 2 if document.recipe.by or document.recipe.connected else int(settings is not None)
        self._pages.setCurrentIndex(page)
        self.setFocusProxy((self.k, self.settings, self.ungroup)[page])
        if settings is None or fit is None or not document.is_current:
            self._job.cancel()
            self._asked = None
            if settings is None or document.problem:
                self._refused(document.problem)
            else:
                self._wait()
            return
        stamps, sources = [file_stamp(Path(file.path or "")) for file in settings.checks], document.work(fit).sources
        asked = fit.run, fit.recipe.key, settings, fit.recipe.features, stamps
        if asked != self._asked:
            self._asked = asked
            self._wait()
            self._job.start(lambda progress: assess(fit, sources.read, progress), self._show, self._refused)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.invalidate()  # A checked file may have changed meanwhile.

    def _start_over(self) -> None:
        self._job.cancel()
        self._asked = None
        self.results.forget()
        self._refused("")
        rows = self._document.table.data_row_count if self._document.table else 0
        self.k.set_value(max(1, min(1_000, int(float(f"{rows / 20:.0e}")))))

    def _begin(self) -> None:
        self.k.interpretText()
        self._document.change_steps("picking model points", k=self.k.value(), model_points=ModelPointSettings())

    def _ungroup(self) -> None:
        self._document.change_steps("clustering the rows", by=None, connected=False)

    def _retry(self) -> None:
        self._asked = None
        self._document.refit()
        self.invalidate()

    def _wait(self) -> None:
        """What is on show stays, grayed, so that nothing jumps."""
        self.assessment = None
        self.outline.setText("Working…")
        self.problem.say("")
        for part in self.results, self.verdict, self.warning:
            part.setEnabled(False)

    def _show(self, assessment: Assessment) -> None:
        self.assessment = assessment
        if self._document.sources:
            self._document.sources.keep_only(self._document.recipe.files)
        self.headline.setText(assessment.headline)
        self.outline.setText(assessment.outline)
        warnings = assessment.warnings
        more = [f"And {len(warnings) - 2} more, under Notes."] if len(warnings) > 2 else []
        is_calm = assessment.holds and not assessment.has_doubtful_impact
        self.verdict.say(assessment.verdict if is_calm else "")
        self.warning.say("" if is_calm else " ".join([assessment.verdict, *warnings[:2], *more]))
        is_wanted = assessment.holds and not assessment.points.settings.checks
        self.first_check.setVisible(is_wanted)
        self.add.setVisible(not is_wanted)
        self.choose_key.setVisible(assessment.key is None and bool(assessment.points.settings.checks))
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
