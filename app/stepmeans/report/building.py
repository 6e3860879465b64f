"""The report's sections, in the order in which they are read."""

from collections.abc import Callable
from datetime import date

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.choosing_k import Scoring
from stepmeans.analysis.results.profile import Profile
from stepmeans.core.errors import Refusal
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.words import count
from stepmeans.report import checks, inputs, results
from stepmeans.report.blocks import Paragraph, Report, Section
from stepmeans.report.pictures import Studio


def build_report(
    fit: Fit, studio: Studio, progress: Progress = QUIET, baseline: Fit | None = None, scoring: Scoring | None = None
) -> Report:
    profile, quiet = Profile.of_fit(fit), progress.muted()
    makers: list[Callable[[], Section | None]] = [
        lambda: results.summary_section(fit, profile, studio),
        lambda: _model_points(fit, studio, quiet),
        lambda: inputs.data_section(fit),
        lambda: inputs.features_section(fit),
        lambda: inputs.method_section(fit),
        lambda: results.run_section(fit, studio),
        lambda: results.profile_section(fit, profile, studio, quiet),
        lambda: results.components_section(fit, studio),
        lambda: checks.judging_section(fit, quiet),
        lambda: checks.holdout_section(fit, quiet),
        lambda: checks.scoring_section(fit, scoring),
        lambda: checks.baseline_section(fit, baseline),
        inputs.limits_section,
    ]
    sections = []
    for done, make in enumerate(makers):
        progress.report("Making the report", done / len(makers))
        sections.append(make())
    today = date.today()
    subtitle = f"{fit.table.name} · {count(fit.k, 'cluster')} · {today:%B} {today.day}, {today.year}"
    return Report("Cluster analysis", subtitle, list(filter(None, sections)))


def _model_points(fit: Fit, studio: Studio, progress: Progress) -> Section | None:
    if fit.recipe.notes.model_points is None:
        return None
    from stepmeans.files.export.model_points import assess
    from stepmeans.report.model_points import model_points_section

    try:
        return model_points_section(assess(fit, progress), studio)
    except Refusal as refusal:
        return Section("Model points", [Paragraph(f"No model points could be chosen. {refusal}")])
