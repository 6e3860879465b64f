"""The report's sections, in the order in which they are read."""

from collections.abc import Callable
from datetime import date

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.profile import Profile
from stepmeans.analysis.results.result_table import ResultTable, shortened
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.words import count
from stepmeans.files.project.project import Work
from stepmeans.files.project.sources import Sources
from stepmeans.report import checks, inputs, results
from stepmeans.report.blocks import Paragraph, Report, Section
from stepmeans.report.pictures import Pictures


def build_report(work: Work, pictures: Pictures, progress: Progress = QUIET) -> Report:
    fit, baseline, scoring = work.fit, work.baseline, work.scoring
    assert fit
    profile, quiet = Profile(fit), progress.muted()
    makers: list[Callable[[], Section | None]] = [
        lambda: _model_points(fit, work.sources, pictures, quiet),
        lambda: checks.unseen_claims_section(fit, quiet),
        lambda: results.profile_section(fit, profile, pictures, quiet),
        lambda: inputs.data_section(fit, work.sources),
        lambda: inputs.features_section(fit),
        lambda: inputs.method_section(fit),
        lambda: results.run_section(fit, pictures),
        lambda: results.components_section(fit, pictures),
        lambda: checks.judging_section(fit, quiet),
        lambda: checks.holdout_section(fit, quiet),
        lambda: checks.scoring_section(fit, scoring, pictures, quiet),
        lambda: checks.baseline_section(fit, baseline),
        inputs.limits_section,
    ]
    sections = []
    for done, make in enumerate(makers):
        progress.report("Making the report", done / len(makers))
        sections.append(make())
    doubts = [doubt for section in sections if section for doubt in section.doubts]
    sections.insert(1, results.summary_section(fit, profile, doubts, pictures))  # After any verdict on model points.
    today = date.today()
    subtitle = f"{fit.table.name} · {count(fit.k, 'cluster')} · {today:%B} {today.day}, {today.year}"
    return Report(fit.recipe.title or "Cluster analysis", subtitle, list(map(_readable, filter(None, sections))))


def _model_points(fit: Fit, sources: Sources, pictures: Pictures, progress: Progress) -> Section | None:
    if fit.recipe.model_points is None:
        return None
    from stepmeans.files.export.model_points import assess
    from stepmeans.report.model_points import model_points_section

    try:
        return model_points_section(assess(fit, sources.read, progress), pictures)
    except Refusal as refusal:
        return Section("Model points", [Paragraph(f"No model points could be chosen. {refusal}")])


def _readable(section: Section) -> Section:
    return Section(section.title, [shortened(b) if isinstance(b, ResultTable) else b for b in section.blocks])
