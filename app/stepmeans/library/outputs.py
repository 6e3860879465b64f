"""The files that can be written from a Fit. Of one request, either all appear or none."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any

from stepmeans.analysis.fit.labeling import Labeling
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.inputs import Input
from stepmeans.data.settings.forms import FileName, Switch, Text, Word
from stepmeans.data.settings.setting import Columns, Setting
from stepmeans.data.value import Value
from stepmeans.files.export.centroids import export_centroids, export_loadings
from stepmeans.files.export.labels import export_labels
from stepmeans.files.export.lookup import export_lookup
from stepmeans.files.export.sql.dialects import DIALECT_NAMES
from stepmeans.files.project.project import Work, check_project_name, save_project
from stepmeans.files.write.atomic import CannotWrite, check_target, write_bytes, writing_together
from stepmeans.files.write.tables import check_table_target

OnMain = Callable[[Callable[[], Any]], Any]
"""Makes a call on the thread that may draw, and returns its result."""


class _OtherTable(FileName):
    def read(self, given: Any, table: Columns | None) -> Input:
        return Input.typed(given)


_VERBATIM = Setting("Verbatim", "Leave text that looks like a formula unguarded.", Switch())


class Output(Value, frozen=True):
    @property
    def paths(self) -> list[Path]:
        raise NotImplementedError

    @property
    def inputs(self) -> list[Path]:
        """The files that it reads, besides those of the work."""
        return []

    def check(self, rows: int) -> None:
        """Refuse what can be refused before any long work. The table has this many rows."""
        raise NotImplementedError

    def write(self, work: Work, progress: Progress, on_main: OnMain | None) -> list[str]:
        """Return notes."""
        raise NotImplementedError


class LabelOutput(Output, frozen=True):
    out: Annotated[
        Path | None, Setting("Labels", "Write every input row, plus its cluster and distance.", FileName())
    ] = None
    key_only: Annotated[bool, Setting("Key only", "Write only the key and the cluster.", Switch())] = False
    scores: Annotated[bool, Setting("Scores", "Add principal component scores to the labels.", Switch())] = False
    verbatim: Annotated[bool, _VERBATIM] = False

    @property
    def paths(self) -> list[Path]:
        return [self.out] if self.out else []

    def check(self, rows: int) -> None:
        if self.out:
            check_table_target(self.out, rows=rows)
        elif self.key_only or self.scores:
            raise Refusal(f"{'--scores' if self.scores else '--key-only'} shapes the labeled table: add --out FILE.")

    def write(self, work: Work, progress: Progress, on_main: OnMain | None) -> list[str]:
        return self.write_labels(work.fit.labeling(), work.recipe.key, progress) if self.out and work.fit else []

    def write_labels(self, labeling: Labeling, key: str | None, progress: Progress) -> list[str]:
        if not self.out:
            return []
        if self.key_only and not key:
            raise Refusal("--key-only needs the key: add --key COLUMN.")
        key = labeling.table.name_of(key) if key and self.key_only else None
        return export_labels(labeling, self.out, key=key, scores=self.scores, verbatim=self.verbatim, progress=progress)


class PointOutput(Output, frozen=True):
    out: Annotated[Path | None, Setting("Points", "Write the chosen rows, plus scale_factor.", FileName())] = None
    rows_from: Annotated[
        Input | None, Setting("Rows from", "Take those rows from this table, by the key.", _OtherTable())
    ] = None
    scale_into: Annotated[
        str | None, Setting("Scale into", "Multiply this column by the factor, and add none.", Text("COLUMN"))
    ] = None
    map: Annotated[Path | None, Setting("Map", "Write each policy's model point.", FileName())] = None
    verbatim: Annotated[bool, _VERBATIM] = False

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.out, self.map) if path]

    @property
    def inputs(self) -> list[Path]:
        return [Path(self.rows_from.path)] if self.rows_from and self.rows_from.path else []

    def check(self, rows: int) -> None:
        if (self.rows_from or self.scale_into) and not self.out:
            option = "--rows-from" if self.rows_from else "--scale-into"
            raise Refusal(f"{option} shapes the file of model points. Add --out FILE.")
        for path in self.paths:
            check_table_target(path, rows=rows if path == self.map else 0)

    def write(self, work: Work, progress: Progress, on_main: OnMain | None) -> list[str]:
        from stepmeans.analysis.model_points.saved import model_points
        from stepmeans.files.export.model_points import export_map, export_points

        assert work.fit
        points, notes = model_points(work.fit, progress), []
        if self.out:
            source = work.sources.read(self.rows_from, progress) if self.rows_from else None
            notes += export_points(
                points, self.out, source=source, scale_into=self.scale_into, verbatim=self.verbatim, progress=progress
            )
        return notes + (export_map(points, self.map, verbatim=self.verbatim, progress=progress) if self.map else [])


class Documents(Output, frozen=True):
    centroids_out: Annotated[Path | None, Setting("Centroids", "Write them as --centroids reads them.", FileName())] = (
        None
    )
    loadings_out: Annotated[Path | None, Setting("Loadings", "Write the components' loadings.", FileName())] = None
    lookup_out: Annotated[Path | None, Setting("Lookup", "Write each key's cluster and relativity.", FileName())] = None
    save: Annotated[Path | None, Setting("Project", "Save the project, as *.stepmeans.", FileName())] = None
    reports: Annotated[
        tuple[Path, ...],
        Setting(
            "Report", "Write a report (.html, .pdf) or audit workbook (.xlsx).", FileName(repeatable=True), "--report"
        ),
    ] = ()
    sql: Annotated[Path | None, Setting("SQL", "Write an SQL expression for a row's cluster.", FileName())] = None
    sql_dialect: Annotated[str, Setting("Dialect", f"{', '.join(DIALECT_NAMES)}.", Word.titled(DIALECT_NAMES))] = (
        "standard"
    )

    @property
    def paths(self) -> list[Path]:
        return [path for path in (*self._tables, self.save, *self.reports, self.sql) if path]

    @property
    def _tables(self) -> tuple[Path | None, ...]:
        return self.centroids_out, self.loadings_out, self.lookup_out

    def check(self, rows: int) -> None:
        for path in self.paths:
            (check_table_target if path in self._tables else check_target)(path)
        if self.save:
            check_project_name(self.save)
        for path in self.reports:
            if path.suffix.lower() not in (".html", ".htm", ".pdf", ".xlsx"):
                raise Refusal(
                    f"The name {path.name} asks for no known kind of report. End it with .html, .pdf or .xlsx."
                )

    def write(self, work: Work, progress: Progress, on_main: OnMain | None) -> list[str]:
        assert work.fit
        if self.save:
            save_project(self.save, work, progress)
        if self.sql:
            from stepmeans.files.export.sql.expression import sql_expression

            write_bytes(self.sql, sql_expression(work.fit, self.sql_dialect, progress).encode())
        if self.reports:
            from stepmeans.report.formats import report_files

            for path, content in report_files(self.reports, work, progress, on_main):
                write_bytes(path, content)
        notes = export_centroids(work.fit, self.centroids_out) if self.centroids_out else []
        notes += export_lookup(work.fit, self.lookup_out, progress) if self.lookup_out else []
        return notes + (export_loadings(work.fit, self.loadings_out) if self.loadings_out else [])


def check_outputs(outputs: Sequence[Output], inputs: Sequence[Path], rows: int = 0) -> None:
    paths = [path for output in outputs for path in output.paths]
    if len({path.resolve() for path in paths}) < len(paths):
        raise CannotWrite("Two of the outputs would be the same file. Give each its own name.")
    with writing_together([*inputs, *(path for output in outputs for path in output.inputs)]):
        for output in outputs:
            output.check(rows)


def write_outputs(
    work: Work, outputs: Sequence[Output], progress: Progress, on_main: OnMain | None = None
) -> list[str]:
    """Return notes. Without `on_main`, a report can be written only from the main thread."""
    inputs = work.sources.paths(work.recipe)
    check_outputs(outputs, inputs, work.sources.table.row_count)
    with writing_together(inputs):
        notes = [note for output in outputs for note in output.write(work, progress, on_main)]
        progress.check()
    return notes
