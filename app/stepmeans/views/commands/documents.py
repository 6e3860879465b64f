"""Exporting the report, the audit workbook and the SQL, and copying the command that repeats the analysis."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QSettings
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit

from stepmeans.analysis.fit.fit import Fit
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.files.write.atomic import check_target, replacing
from stepmeans.model.jobs import Job
from stepmeans.model.k_scores import KScores
from stepmeans.views.commands.saving import Saving
from stepmeans.views.dialogs.file_names import KINDS, filters, named_after
from stepmeans.views.shell.workbench import Workbench
from stepmeans.views.widgets.controls import Choice
from stepmeans.views.widgets.dialog import FormDialog

if TYPE_CHECKING:
    from stepmeans.files.export.sql.literals import Dialect

_REPORT = "The data, every setting with its reason, the method, the clusters, the checks and the limits."
_WORKBOOK = "The fitted parameters, and rows that live formulas take to their clusters. Large tables are sampled."
_SQL = "One expression that gives a row's cluster number, for use in a SELECT on a table with the same columns."


class Documents(QObject):
    def __init__(self, workbench: Workbench, saving: Saving) -> None:
        super().__init__(workbench)
        self._workbench, self._document, self._saving = workbench, workbench.document, saving
        add = workbench.add_action
        add(
            "File/export",
            "Export a repor&t…",
            lambda: self._ask("Export a report", _REPORT, [".pdf", ".html"]),
            "Ctrl+P",
        )
        add(
            "File/export",
            "Export an audit &workbook…",
            lambda: self._ask("Export an audit workbook", _WORKBOOK, [".xlsx"]),
        )
        add("File/export", "Export the ru&le as SQL…", lambda: _SqlDialog(workbench, self._ask_sql_path).open())
        add("File/reuse", "Cop&y the command that repeats this", self._copy_command, needs="table")

    def write_report(self, path: Path) -> None:
        document, job = self._document, Job(self._workbench.jobs, "Making the report")
        baseline, scoring = document.baseline, KScores.of(document).scoring

        def content(fit: Fit, progress: Progress) -> bytes:
            from stepmeans.report.formats import report_files
            from stepmeans.report.pictures import Studio

            studio = Studio(lambda call: _on_main(job, progress, call))
            return next(report_files([path], fit, progress, studio=studio, baseline=baseline, scoring=scoring))[1]

        self._write(job, path, content)

    def write_sql(self, path: Path, dialect: "Dialect") -> None:
        def content(fit: Fit, progress: Progress) -> bytes:
            from stepmeans.files.export.sql.expression import sql_expression

            return sql_expression(fit, dialect, progress).encode()

        self._write(Job(self._workbench.jobs, "Writing the SQL"), path, content)

    def _ask(self, title: str, introduction: str, suffixes: list[str]) -> None:
        def chosen(suffix: str) -> None:
            self._ask_path(title, "audit" if suffix == ".xlsx" else "report", suffix, self.write_report)

        _ReportDialog(self._workbench, title, introduction, suffixes, chosen).open()

    def _ask_sql_path(self, dialect: "Dialect") -> None:
        self._ask_path("Export the rule as SQL", "rule", ".sql", lambda path: self.write_sql(path, dialect))

    def _ask_path(self, title: str, what: str, suffix: str, chosen: Callable[[Path], object]) -> None:
        if table := self._document.table:
            self._workbench.ask_path(title, filters(suffix), chosen, named_after(table.name, f" {what}{suffix}"))

    def _write(self, job: Job, path: Path, content: Callable[[Fit, Progress], bytes]) -> None:
        project = self._saving.path

        def work(fit: Fit, progress: Progress) -> None:
            points = fit.recipe.notes.model_points
            inputs = [fit.table.path, project, *map(Path, points.checks if points else ())]
            check_target(path, inputs)
            data = content(fit, progress)
            progress.check()
            with replacing(path, inputs) as temporary:
                temporary.write_bytes(data)

        self._document.when_current(
            lambda fit: job.start(
                lambda progress: work(fit, progress), lambda _: self._workbench.say(f"Exported {path.name}.")
            )
        )

    def _copy_command(self) -> None:
        from stepmeans.files.project.command import command_line, repeat_arguments

        table, project = self._document.table, None if self._saving.is_modified else self._saving.path
        assert table
        try:
            command = command_line(repeat_arguments(table, self._document.portable_recipe, project))
        except Refusal as refusal:
            self._workbench.warn(str(refusal))
        else:
            QGuiApplication.clipboard().setText(command)
            self._workbench.say("Copied the command. Add --out, --save or --report to it for files.")


class _ReportDialog(FormDialog):
    def __init__(
        self, workbench: Workbench, title: str, introduction: str, suffixes: list[str], chosen: Callable[[str], object]
    ) -> None:
        super().__init__(workbench.window, title, introduction, "Export…")
        self._document, notes = workbench.document, workbench.document.recipe.notes
        self.purpose = QPlainTextEdit(notes.purpose, tabChangesFocus=True, placeholderText="What the grouping is for")
        self.purpose.setFixedHeight(5 * self.fontMetrics().height())
        self.author = QLineEdit(
            notes.author or str(QSettings().value("author", "")), placeholderText="Who answers for it"
        )
        self.kind = Choice("Format", [(KINDS[suffix], suffix) for suffix in suffixes])
        for name, field in ("Purpose", self.purpose), ("Author", self.author), ("Format", self.kind):
            field.setAccessibleName(name)
            self.form.addRow(name, field)
        self.form.setRowVisible(self.kind, len(suffixes) > 1)
        self.accepted.connect(lambda: chosen(self.kind.value))

    def apply(self) -> None:
        purpose, author = self.purpose.toPlainText().strip(), self.author.text().strip()
        QSettings().setValue("author", author)
        self._document.edit(self._document.recipe.with_notes(purpose=purpose, author=author), "the purpose and author")


class _SqlDialog(FormDialog):
    def __init__(self, workbench: Workbench, chosen: Callable[["Dialect"], object]) -> None:
        super().__init__(workbench.window, "Export the rule as SQL", _SQL, "Export…")
        self.dialect = Choice(
            "Dialect", [('Standard SQL: "quoted names"', "standard"), ("Spark SQL: `quoted names`", "spark")]
        )
        self.form.addRow("Dialect", self.dialect)
        self.accepted.connect(lambda: chosen(self.dialect.value))

    def apply(self) -> None:
        """Every choice is valid."""


def _on_main(job: Job, progress: Progress, call: Callable[[], Any]) -> Any:
    """From within the job's work. A canceled job's call is never made, so the wait listens for that."""
    future: Future[Any] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    job.publish(progress, run)
    while not wait([future], timeout=0.05).done:
        progress.check()
    return future.result()
