"""The entries of the menus that hand something over. It is always the finished Fit that is written."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication

from stepmeans.analysis.fit.fit import Fit
from stepmeans.core.errors import Refusal
from stepmeans.data.words import count
from stepmeans.files.export.command import command_line, repeat_arguments
from stepmeans.library.outputs import Documents, LabelOutput, Output, PointOutput
from stepmeans.model.notices import Notices
from stepmeans.model.playback import Playback
from stepmeans.model.saving.exports import Exports
from stepmeans.model.saving.project_file import ProjectFile
from stepmeans.views.dialogs.documents import ReportDialog, SqlDialog
from stepmeans.views.dialogs.export import ExportDialog
from stepmeans.views.dialogs.file_chooser import FileChooser
from stepmeans.views.widgets.actions import Actions
from stepmeans.views.widgets.file_names import WRITTEN_TABLES, filters, named_after

_REPORT = "The data, every setting with its reason, the method, the clusters, the checks and the limits."
_WORKBOOK = "The fitted parameters, and rows that live formulas take to their clusters. Large tables are sampled."


class Exporting:
    def __init__(
        self, playback: Playback, exports: Exports, project: ProjectFile, notices: Notices, files: FileChooser
    ) -> None:
        self._playback, self._document, self._exports = playback, playback.document, exports
        self._project, self._notices, self._files = project, notices, files

    def connect_to(self, actions: Actions) -> None:
        window = self._files.window
        actions.on("export-labels", lambda: self._document.when_current(self._ask_labels))
        actions.on("export-centroids", lambda: self._ask("the centroids", lambda path: Documents(centroids_out=path)))
        actions.on("export-lookup", lambda: self._ask("the lookup", lambda path: Documents(lookup_out=path)))
        actions.on("export-report", partial(self._ask_report, "a report", _REPORT, [".pdf", ".html"]))
        actions.on("export-workbook", partial(self._ask_report, "an audit workbook", _WORKBOOK, [".xlsx"]))
        actions.on("export-sql", lambda: SqlDialog(window, self._ask_sql).open())
        actions.on("export-loadings", lambda: self._ask("the loadings", lambda path: Documents(loadings_out=path)))
        actions.on("export-scores", lambda: self._ask("the scores", lambda path: LabelOutput(path, scores=True)))
        actions.on("export-map", lambda: self._ask("each policy's model point", lambda path: PointOutput(map=path)))
        actions.on("copy-command", self._copy_command)

    def write_labels(self, path: Path, key: str | None = None, scores: bool = False, verbatim: bool = False) -> None:
        rows = count(self._document.table.as_read.row_count, "row") if self._document.table else ""
        self._exports.export(LabelOutput(path, key is not None, scores, verbatim), f"the final labels of {rows}", key)

    def _ask(self, what: str, output: Callable[[Path], Output], *suffixes: str) -> None:
        if table := self._document.table:
            suffixes = suffixes or WRITTEN_TABLES
            name = named_after(table.name, f" {what.split(' ', 1)[1]}{suffixes[0]}")
            self._files.ask(
                f"Export {what}", filters(*suffixes), lambda path: self._exports.export(output(path), what), name
            )

    def _ask_labels(self, fit: Fit) -> None:
        playback = self._playback
        earlier = f"Step {playback.index + 1:,} is on screen, but the labels exported are those of the last step."
        notice = earlier if playback.index < playback.last else ""
        ExportDialog(self._files, fit, self._exports.inputs, notice, self.write_labels).open()

    def _ask_report(self, what: str, introduction: str, suffixes: list[str]) -> None:
        ask = partial(self._ask, what, lambda path: Documents(reports=(path,)))
        ReportDialog(self._files.window, self._document, f"Export {what}", introduction, suffixes, ask).open()

    def _ask_sql(self, dialect: str) -> None:
        self._ask("the rule", lambda path: Documents(sql=path, sql_dialect=dialect), ".sql")

    def _copy_command(self) -> None:
        table, project = self._document.table, None if self._project.is_modified else self._project.path
        assert table
        try:
            command = command_line(repeat_arguments(table, self._document.portable_recipe, project))
        except Refusal as refusal:
            self._notices.warn(str(refusal))
        else:
            QGuiApplication.clipboard().setText(command)
            self._notices.say("Copied the command. Add --out, --save or --report to it for files.")
