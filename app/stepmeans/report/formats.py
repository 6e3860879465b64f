"""The report, or the audit workbook, in the format that a file's name asks for."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from stepmeans.analysis.fit.fit import Fit
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.files.write.atomic import refusing_failure

if TYPE_CHECKING:
    from stepmeans.analysis.results.choosing_k import Scoring
    from stepmeans.report.pictures import Studio

SUFFIXES = (".html", ".htm", ".pdf", ".xlsx")


def check_report_name(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise Refusal(f"The name {path.name} asks for no known kind of report. End it with .html, .pdf or .xlsx.")


def report_files(
    paths: Sequence[Path],
    fit: Fit,
    progress: Progress = QUIET,
    *,
    studio: "Studio | None" = None,
    baseline: Fit | None = None,
    scoring: "Scoring | None" = None,
) -> Iterator[tuple[Path, bytes]]:
    """Each path with its content. Without a `studio`, this must be the main thread."""
    report = None
    for path in paths:
        check_report_name(path)
        if path.suffix.lower() == ".xlsx":
            from stepmeans.files.export.audit.workbook import audit_workbook

            with refusing_failure(path):
                workbook = audit_workbook(fit, progress)
            yield path, workbook
            continue
        from stepmeans.report.building import build_report
        from stepmeans.report.html import html_report
        from stepmeans.report.pdf import pdf_report
        from stepmeans.report.pictures import Studio

        report = report or build_report(fit, studio or Studio.without_window(), progress, baseline, scoring)
        yield path, pdf_report(report, progress) if path.suffix.lower() == ".pdf" else html_report(report)
