"""What can be done with the selected rows: copy them, export them, or leave them out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.selected_rows import file_rows
from stepmeans.core.arrays import Indices
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.settings.row_numbers import rows_text
from stepmeans.data.steps.leaving_out import rows_in
from stepmeans.data.words import count
from stepmeans.files.export.labels import export_labels
from stepmeans.model.data_columns import data_columns
from stepmeans.model.jobs import Job
from stepmeans.model.playback import Playback
from stepmeans.model.saving.exports import Exports
from stepmeans.model.selection import Selection
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.tables.table_view import copy_cells
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.file_names import WRITTEN_TABLES, filters, named_after


class Selecting:
    def __init__(
        self, playback: Playback, selection: Selection, exports: Exports, files: FileChooser, actions: Actions
    ) -> None:
        self._document, self._playback, self._selection = playback.document, playback, selection
        self._exports, self._files = exports, files
        self._listing = Job(self._document.jobs)
        self._document.table_changed.connect(self._listing.cancel)
        self._uses = [
            actions.on(id, partial(self._with_rows, use))
            for id, use in (("copy-selection", self._copy), ("export-selection", self._ask), ("leave-out", self._leave))
        ]
        actions.on("deselect", selection.clear)
        actions.on("deselect", lambda: self._document.select(None))
        selection.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        for action in self._uses:
            action.setEnabled(self._selection.rows is not None)

    def _with_rows(self, use: Callable[[Fit, Indices], object]) -> None:
        def use_current(fit: Fit) -> None:
            if (chosen := self._selection.rows) is not None and chosen.any():
                use(fit, file_rows(fit.table, chosen))

        self._document.when_current(use_current)

    def _copy(self, fit: Fit, rows: Indices) -> None:
        columns = data_columns(fit.table, self._playback.frame, rows)
        copy_cells(self._files.window, columns, range(len(rows)), with_titles=True)

    def _ask(self, fit: Fit, rows: Indices) -> None:
        what = f"the selected {count(len(rows), 'row')}"

        def write(path: Path) -> None:
            self._exports.write(path, what, lambda p: export_labels(fit.labeling(), path, rows=rows, progress=p))

        name = named_after(fit.table.name, " selected.csv")
        self._files.ask("Export the selected rows", filters(*WRITTEN_TABLES), write, name)

    def _leave(self, fit: Fit, rows: Indices) -> None:
        def listed(_: Progress) -> str:
            return rows_text(np.union1d(rows_in(fit.recipe.leave_out, fit.table.as_read.row_count), rows))

        text = f"leaving out {count(len(rows), 'row')}"
        self._listing.start(listed, lambda all_rows: self._document.change_steps(text, leave_out=all_rows))
