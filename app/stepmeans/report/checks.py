"""The sections that test the clusters."""

from dataclasses import replace

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.choosing_k import Scoring
from stepmeans.analysis.results.comparison import compare, difference_table, migration_table
from stepmeans.analysis.results.holdout import compare_holdout
from stepmeans.analysis.results.judging import silhouette_of, silhouette_table, stability_of, stability_table
from stepmeans.analysis.results.scores import score_table
from stepmeans.core.runtime.progress import Progress
from stepmeans.report.blocks import Paragraph, Section, with_words

_MOST_JUDGED = 200
"""Clusters. So many are a compression, whose test is the totals, and refitting them would take minutes."""
_MOST_PAIRS = 3


def judging_section(fit: Fit, progress: Progress) -> Section | None:
    if fit.k > _MOST_JUDGED or fit.recipe.model_points or (silhouette := silhouette_of(fit, progress)) is None:
        return None
    widths = silhouette_table(fit, silhouette)
    meaning = "A silhouette runs from −1 to 1, and is high where rows are much nearer their own cluster than the next."
    tables = replace(widths, notes=[meaning, *widths.notes]), stability_table(fit, stability_of(fit, progress))
    return Section("Separation and stability", with_words(*tables))


def holdout_section(fit: Fit, progress: Progress) -> Section | None:
    if (found := compare_holdout(fit, progress)) is None:
        return None
    parts = [found.part_table(pair) for pair in found.pairs[:_MOST_PAIRS]] or [found.part_table(None)]
    return Section("Holdout", with_words(found.verdict_table(), *parts))


def scoring_section(fit: Fit, scoring: Scoring | None) -> Section | None:
    """Scores under other settings would say nothing about this Fit, and are passed over."""
    if not (scoring and scoring.scores) or not scoring.recipe.scores_like(fit.recipe):
        return None
    table, title = score_table(scoring, fit.recipe.scored_k), "The same settings at each k, with the one used in bold"
    if fit.recipe.scored_k is None:
        title = (
            "The same settings at each k. Each is the best of its restarts, whereas this fit's start was chosen by hand"
        )
    meanings = [f"{column.title}: {column.tip}" for column in table.columns[1:]]
    return Section("Choice of k", with_words(replace(table, title=title, notes=[*meanings, *table.notes])))


def baseline_section(fit: Fit, baseline: Fit | None) -> Section | None:
    if baseline is None or baseline.run is fit.run:
        return None
    tables = migration_table(baseline, compare(baseline, fit)), difference_table(baseline.settings, fit.settings)
    introduction = Paragraph("An earlier fit of the same data was kept as a baseline.")
    return Section("Comparison with the baseline", [introduction, *with_words(*tables)])
