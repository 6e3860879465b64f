"""The status bar: what is open, and what is running."""

from PySide6.QtCore import QMargins, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from stepmeans.analysis.results.narration import describe_outcome, describe_rows
from stepmeans.core.runtime import jit
from stepmeans.data.status import RowCode
from stepmeans.data.words import count
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.model.warm_up import warm_up
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.controls import button, holding, named, row
from stepmeans.views.widgets.text import Line, label

_PATIENCE_MS = 200  # Work that is over sooner would only flicker.


class Status(QWidget):
    def __init__(self, bar: QStatusBar, document: Document, actions: Actions) -> None:
        super().__init__()
        self._document, self._jobs = document, document.jobs
        self.summary, self.stage = Line(role="muted"), label()
        self.bar = named(QProgressBar(textVisible=False), "Progress")
        self.bar.setFixedWidth(140)
        self.cancel = button("Cancel", self._cancel, "link")
        self.busy = holding(row(self.stage, self.bar, self.cancel))
        self.notes = button("", actions["notes"].trigger, "link")
        self.notes.hide()
        bar.addPermanentWidget(self.notes)
        self.setLayout(row(self.summary, margin=QMargins(10, 0, 0, 0)))
        self.setMinimumHeight(self.cancel.sizeHint().height())
        bar.addWidget(self, 1)
        bar.addPermanentWidget(self.busy)
        self.busy.hide()
        self._stop = actions.on("cancel", self._cancel)
        self._waiting = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._waiting.timeout.connect(self.busy.show)
        self._waiting.timeout.connect(self._show_progress)
        self._jobs.changed.connect(self._show_progress)
        self._document.state_changed.connect(self._show_summary)
        self._warming = Job(self._jobs)
        self._warming.start(warm_up, lambda _: self._show_progress())

    def _cancel(self) -> None:
        if job := self._jobs.shown:
            job.cancel_for_user()

    def _show_progress(self) -> None:
        job = self._jobs.shown
        self._stop.setEnabled(job is not None)
        if job is None:
            self._waiting.stop()
            self.busy.hide()
            return
        compiling = self._warming.is_running and jit.has_compiled()
        self.stage.setText("Compiling for this processor, on the first start only…" if compiling else f"{job.stage}…")
        self.bar.setMaximum(1000 if job.fraction else 0)
        self.bar.setValue(round(1000 * (job.fraction or 0)))
        if self.busy.isHidden() and not self._waiting.isActive():
            self._waiting.start()

    def _show_summary(self) -> None:
        document = self._document
        if (table := document.table) is None:
            return
        rows = count(table.as_read.data_row_count, "row")
        if document.fit and document.is_current:
            held_out = int(document.fit.source_rows[2].has([RowCode.HELD_OUT]).sum())
            held = f", {count(held_out, 'row')} held out" if held_out else ""
            parts = [describe_rows(document.fit) + held, describe_outcome(document.fit)]
        elif document.problem:
            parts = [rows, "The picture is of earlier settings" if document.fit else "No result"]
        else:
            parts = [rows, "Updating"]
        self.summary.setText("   ·   ".join([table.name, *parts]))
        self.notes.setText(count(len(document.notes), "note"))
        self.notes.setVisible(bool(document.notes))
