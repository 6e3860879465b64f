"""The options that write files from a Fit. Either all the files appear, or none."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.labeling import Labeling
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import Progress
from stepmeans.files.export.centroids import export_centroids
from stepmeans.files.export.labels import export_labels
from stepmeans.files.export.sql.literals import Dialect
from stepmeans.files.write.atomic import check_target, replacing
from stepmeans.files.write.tables import check_table_target


def _output(name: str, metavar: str | None, description: str) -> Any:
    return typer.Option(name, metavar=metavar, help=description, rich_help_panel="Output")


def check_distinct(paths: Sequence[Path]) -> None:
    if len({path.resolve() for path in paths}) < len(paths):
        raise Refusal("Two of the outputs would be the same file. Give each its own name.")


@dataclass(frozen=True)
class LabelOutputs:
    out: Annotated[Path | None, _output("--out", "FILE", "Every input row, plus its cluster and distance.")] = None
    key_only: Annotated[bool, _output("--key-only", None, "Write only the --key column and the cluster.")] = False
    scores: Annotated[bool, _output("--scores", None, "Add principal component scores to --out.")] = False
    verbatim: Annotated[bool, _output("--verbatim", None, "Leave text that looks like a formula unguarded.")] = False

    def __post_init__(self) -> None:
        if (self.key_only or self.scores) and not self.out:
            raise Refusal(f"{'--scores' if self.scores else '--key-only'} shapes the labeled table: add --out FILE.")

    def write_labels(self, labeling: Labeling, key: str | None, progress: Progress) -> list[str]:
        """Return notes."""
        if not self.out:
            return []
        if self.key_only and not key:
            raise Refusal("--key-only needs the key: add --key COLUMN.")
        key = labeling.table.column(key).name if key and self.key_only else None
        return export_labels(labeling, self.out, key=key, scores=self.scores, verbatim=self.verbatim, progress=progress)


@dataclass(frozen=True)
class Outputs(LabelOutputs):
    centroids_out: Annotated[Path | None, _output("--centroids-out", "FILE", "In the form --centroids reads.")] = None
    save: Annotated[Path | None, _output("--save", "FILE", "The project, as *.stepmeans.")] = None
    reports: Annotated[
        list[Path] | None, _output("--report", "FILE", "A report (.html, .pdf) or audit workbook (.xlsx). Repeatable.")
    ] = None
    purpose: Annotated[str | None, _output("--purpose", "TEXT", "What the grouping is for, for the report.")] = None
    author: Annotated[str | None, _output("--author", "NAME", "Who answers for it, for the report.")] = None
    sql: Annotated[Path | None, _output("--sql", "FILE", "An SQL expression for a row's cluster.")] = None
    sql_dialect: Annotated[Dialect, _output("--sql-dialect", "NAME", "standard, or spark for `quoted names`.")] = (
        "standard"
    )

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.out, self.centroids_out, self.save, *(self.reports or ()), self.sql) if path]

    def check(self, inputs: Sequence[Path | None]) -> None:
        """Refuse before any work is done or any file is written."""
        check_distinct(self.paths)
        for path in self.paths:
            (check_table_target if path in (self.out, self.centroids_out) else check_target)(path, inputs)
        if self.save:
            from stepmeans.files.project.project import check_project_name

            check_project_name(self.save)
        if self.reports:
            from stepmeans.report.formats import check_report_name

            for path in self.reports:
                check_report_name(path)

    def described(self, fit: Fit) -> Fit:
        """With the purpose and the author, where they are given."""
        given = {name: text for name, text in (("purpose", self.purpose), ("author", self.author)) if text is not None}
        return replace(fit, recipe=fit.recipe.with_notes(**given))

    def write(self, fit: Fit, progress: Progress) -> list[str]:
        """Return notes."""
        with self.writing(fit, progress) as notes:
            notes += self.write_labels(fit.labeling(), fit.recipe.notes.key, progress) if self.out else []
        return notes

    @contextmanager
    def writing(self, fit: Fit, progress: Progress) -> Iterator[list[str]]:
        """Write all but --out under temporary names, which become the real ones only if the block ends well."""
        fit = self.described(fit)
        with ExitStack() as stack:
            for path, content in self._contents(fit, progress):
                stack.enter_context(replacing(path)).write_bytes(content)
            yield (
                export_centroids(fit, stack.enter_context(replacing(self.centroids_out))) if self.centroids_out else []
            )

    def _contents(self, fit: Fit, progress: Progress) -> Iterator[tuple[Path, bytes]]:
        if self.save:
            from stepmeans.files.project.project import Work, project_bytes

            yield self.save, project_bytes(self.save, Work.of(fit), progress)
        if self.sql:
            from stepmeans.files.export.sql.expression import sql_expression

            yield self.sql, sql_expression(fit, self.sql_dialect, progress).encode()
        if self.reports:
            from stepmeans.report.formats import report_files

            yield from report_files(self.reports, fit, progress)
