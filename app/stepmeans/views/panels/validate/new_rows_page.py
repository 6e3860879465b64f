"""Applying the current fit to another file. The result follows the fit as it changes."""

from functools import partial
from pathlib import Path

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.rule import rule_of
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.import_choices import ImportChoices
from stepmeans.data.inputs import Input
from stepmeans.files.project.rereading import read_like
from stepmeans.files.project.reusing import Relocation, apply_to
from stepmeans.files.project.sources import Sources
from stepmeans.model.document import Document
from stepmeans.model.jobs import Job
from stepmeans.model.saving.exports import Exports
from stepmeans.plots.maps.new_rows_map import Placed, place_rows
from stepmeans.views.commands.opening import Opening
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.panels.validate.applied_view import AppliedView
from stepmeans.views.widgets.controls import Banner, button, column, holding, row
from stepmeans.views.widgets.file_names import TABLE_FILTERS
from stepmeans.views.widgets.panel import Panel
from stepmeans.views.widgets.text import label

_INVITATION = (
    "Label another file, such as next quarter's policies. Its columns match by name, and it gets the fitted "
    "transforms, scaling and centroids. Nothing is refitted."
)
_UNCHOSEN = ImportChoices()


class NewRowsPage(Panel):
    def __init__(self, document: Document, exports: Exports, opening: Opening, files: FileChooser) -> None:
        super().__init__(document.state_changed)
        self._document, self._opening, self._files = document, opening, files
        self._sources: Sources | None = None
        self._shown: Fit | None = None
        self._reading = Job(document.jobs, "Opening")
        self._labeling = Job(document.jobs, "Labeling", lambda: self._refused(Refusal("Labeling was canceled.")))
        self._document.table_changed.connect(self._forget)

        self.problem, self.view = Banner(), AppliedView(document.jobs, exports, files, button("Change…", self.choose))
        self.choose_button = button("Choose a file…", self.choose, "primary")
        self.invitation = holding(row(self.choose_button, (label(_INVITATION, "muted", wrap=True), 1), spacing=12))
        self.setLayout(column(self.problem, self.invitation, self.view))
        self._invite(True)

    def _invite(self, is_empty: bool) -> None:
        self.invitation.setVisible(is_empty)
        self.view.setVisible(not is_empty)

    def choose(self) -> None:
        self._files.ask("Apply to another file", TABLE_FILTERS, self.read)

    def read(self, path: Path, choices: ImportChoices = _UNCHOSEN) -> None:
        def start(fit: Fit) -> None:
            def read(choices: ImportChoices, progress: Progress) -> Sources:
                return Sources(read_like(path, Input.of(fit.table.as_read), rule_of(fit).sources, choices, progress))

            if self._document.sources:
                self._document.sources.protected.add(path)
            self._opening.read(self._reading, path, choices, read, self._take, self.problem.say)

        self._document.when_current(start)

    def refresh(self) -> None:
        fit, sources, shown = self._document.fit if self._document.is_current else None, self._sources, self._shown
        if fit and shown and fit.run is shown.run and fit.cluster_names == shown.cluster_names:
            return
        # Labels under earlier settings stay in sight until the new ones come, but cannot be exported.
        self._labeling.cancel()
        self._shown = fit
        self.view.export_button.setEnabled(False)
        if fit and sources:
            self._labeling.start(
                partial(_placed, fit, sources),
                self._show,
                self._refused,
            )

    def _take(self, sources: Sources | None) -> None:
        self._sources, self._shown = sources, None
        self.problem.hide()
        self.invalidate()

    def _forget(self) -> None:
        self._reading.cancel()
        self._labeling.cancel()
        self.view.placed = None
        self._invite(True)
        self._take(None)

    def _show(self, placed: Placed) -> None:
        self.problem.hide()
        self._invite(False)
        self.view.export_button.setEnabled(True)
        self.view.show_placed(placed)

    def _refused(self, refusal: Refusal) -> None:
        self._invite(True)
        self.problem.say(str(refusal))


def _placed(fit: Fit, sources: Sources, progress: Progress) -> Placed:
    files = Relocation(Input.of(fit.table.as_read), (), sources, progress)
    return place_rows(apply_to(rule_of(fit), sources, files, progress), fit.points.values)
