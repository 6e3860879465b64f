"""The report, or the audit workbook, in the format that a file's name asks for."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.files.project.project import Work
from stepmeans.files.write.atomic import refusing_failure


def report_files(
    paths: Sequence[Path],
    work: Work,
    progress: Progress = QUIET,
    on_main: Callable[[Callable[[], Any]], Any] | None = None,
) -> Iterator[tuple[Path, bytes]]:
    """Yield each path with its content. Without `on_main`, this must be the main thread."""
    assert work.fit
    report = None
    for path in paths:
        if path.suffix.lower() == ".xlsx":
            from stepmeans.files.export.audit.workbook import audit_workbook

            with refusing_failure(path):
                workbook = audit_workbook(work.fit, progress)
            yield path, workbook
            continue
        from stepmeans.report.building import build_report
        from stepmeans.report.html import html_report
        from stepmeans.report.pdf import pdf_report
        from stepmeans.report.pictures import Pictures

        report = report or build_report(work, Pictures(on_main) if on_main else Pictures.without_window(), progress)
        yield path, pdf_report(report, progress) if path.suffix.lower() == ".pdf" else html_report(report)
