"""Exporting labels and centroids. It is always the finished Fit of the current settings that is written."""

from pathlib import Path

from PySide6.QtCore import QObject

from stepmeans.analysis.fit.fit import Fit
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.words import count
from stepmeans.files.export.centroids import export_centroids
from stepmeans.files.export.labels import export_labels
from stepmeans.views.dialogs.file_names import filters, named_after
from stepmeans.views.shell.workbench import Workbench


class Exporting(QObject):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._workbench, self._document = workbench, workbench.document
        self.action = workbench.add_action("File/export", "&Export labels…", self.ask_labels, "Ctrl+E", "export")
        workbench.add_action("File/export", "Export &centroids…", self._ask_centroids)

    def ask_labels(self) -> None:
        self._document.when_current(self._show_dialog)

    def write_labels(self, path: Path, key: str | None = None, scores: bool = False, verbatim: bool = False) -> None:
        def write(fit: Fit, progress: Progress) -> list[str]:
            return export_labels(fit.labeling(), path, key=key, scores=scores, verbatim=verbatim, progress=progress)

        self._workbench.export(path, write, lambda fit: f"the final labels of {count(fit.table.row_count, 'row')}")

    def _show_dialog(self, fit: Fit) -> None:
        from stepmeans.views.dialogs.export import ExportDialog

        playback = self._workbench.playback
        earlier = f"Step {playback.index + 1:,} is on screen, but the labels exported are those of the last step."
        dialog = ExportDialog(
            self._workbench, fit, earlier if playback.index < playback.last else "", self.write_labels
        )
        dialog.open()

    def _ask_centroids(self) -> None:
        def chosen(path: Path) -> None:
            self._workbench.export(
                path, lambda fit, _: export_centroids(fit, path), lambda fit: f"the {fit.k:,} final centroids"
            )

        if table := self._document.table:
            name = named_after(table.name, " centroids.csv")
            self._workbench.ask_path("Export centroids", filters(".csv", ".xlsx"), chosen, name)
