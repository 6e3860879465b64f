"""The sections that test the clusters."""

from dataclasses import replace

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.validation.choosing_k import Scoring, suggest
from stepmeans.analysis.validation.comparison import compare, difference_table, migration_table
from stepmeans.analysis.validation.holdout import HOLDS, compare_holdout
from stepmeans.analysis.validation.judging import (
    NO_STRUCTURE,
    STABLE,
    silhouette_of,
    silhouette_table,
    stability_of,
    stability_table,
    why_no_stability,
)
from stepmeans.analysis.validation.scores import CRITERIA, score_table
from stepmeans.analysis.validation.unseen_claims import unseen_table
from stepmeans.core.runtime.progress import Progress
from stepmeans.core.starts.search import quick_objectives
from stepmeans.data.words import listed
from stepmeans.plots.charts.score_chart import ScoreChart
from stepmeans.plots.palette import LIGHT
from stepmeans.report.blocks import Paragraph, Picture, Section, with_words
from stepmeans.report.pictures import Pictures

_MOST_JUDGED = 200
"""Clusters. So many are a compression, whose test is the totals, and refitting them would take minutes."""
_MOST_PAIRS = 3
_MOST_IN_ELBOW = 15


def judging_section(fit: Fit, progress: Progress) -> Section | None:
    if fit.k > _MOST_JUDGED or fit.recipe.model_points or fit.recipe.connected:
        return None
    if (silhouette := silhouette_of(fit, progress)) is None:
        return None
    widths = silhouette_table(fit, silhouette)
    meaning = "A silhouette runs from −1 to 1, and is high where rows are much nearer their own cluster than the next."
    tables = [replace(widths, notes=[meaning, *widths.notes])]
    doubts = []
    if silhouette.mean <= NO_STRUCTURE and not fit.recipe.by:
        doubts.append(f"The data show no clear groups: the mean silhouette is {silhouette.mean:.2f}.")
    if not why_no_stability(fit):
        tables.append(stability_table(fit, stability := stability_of(fit, progress)))
        doubts += [] if (stability.jaccard >= STABLE).all() else [stability.summary]
    return Section("Separation and stability", with_words(*tables), doubts)


def unseen_claims_section(fit: Fit, progress: Progress) -> Section | None:
    if (table := unseen_table(fit, progress)) is None:
        return None
    doubts = [] if table["verdict"].values[0] == HOLDS else [table.headline]
    return Section("Test on unseen claims", with_words(table), doubts)


def holdout_section(fit: Fit, progress: Progress) -> Section | None:
    if (found := compare_holdout(fit, progress)) is None:
        return None
    parts = [found.part_table(pair) for pair in found.pairs[:_MOST_PAIRS]] or [found.part_table(None)]
    verdicts = found.verdict_table()
    failed = [line["figure"] for line in verdicts.records() if line["verdict"] not in (HOLDS, None)]
    doubts = [f"On the held-out rows, the differences do not clearly hold in {listed(failed)}."] if failed else []
    return Section("Holdout", with_words(verdicts, *parts), doubts)


def scoring_section(fit: Fit, scoring: Scoring | None, pictures: Pictures, progress: Progress) -> Section | None:
    """Scores under other settings would say nothing about this Fit, and are passed over."""
    if not (scoring and scoring.scores) or not scoring.recipe.scores_like(fit.recipe):
        return _elbow_alone(fit, pictures, progress)
    table, title = score_table(scoring, fit.recipe.scored_k), "The same settings at each k, with the one used in bold"
    if fit.recipe.scored_k is None:
        title = (
            "The same settings at each k. Each is the best of its restarts, whereas this fit's start was chosen by hand"
        )
    meanings = [f"{column.title}: {column.tip}" for column in table.columns[1:]]
    elbow = _elbow(fit, {score.k: score.objective for score in scoring.scores}, pictures)
    suggestion = suggest(scoring)
    doubts = [] if suggestion.clear_groups else [f"{suggestion.headline}. {suggestion.reason}"]
    return Section(
        "Choice of k", [elbow, *with_words(replace(table, title=title, notes=[*meanings, *table.notes]))], doubts
    )


def _elbow_alone(fit: Fit, pictures: Pictures, progress: Progress) -> Section | None:
    recipe = fit.recipe
    if recipe.model_points or recipe.connected or recipe.segments or fit.k > _MOST_IN_ELBOW:
        return None
    objectives = quick_objectives(fit.points, max(fit.k + 2, 8), recipe.seed, progress) | {fit.k: fit.run.objective}
    about = Paragraph(
        "Only the objective was worked out for other values of k, each from the best of three quick runs. On a large "
        "table those run on a sample, and their centroids are then measured against all the rows."
    )
    return Section("Choice of k", [about, _elbow(fit, objectives, pictures)]) if len(objectives) > 1 else None


def _elbow(fit: Fit, objectives: dict[int, float], pictures: Pictures) -> Picture:
    def chart() -> ScoreChart:
        plot = ScoreChart(next(each for each in CRITERIA if each.field == "objective"), LIGHT)
        plot.show_values(objectives, fit.k)
        plot.set_titles("k", "Objective")
        return plot

    return Picture(pictures.picture(chart, 220), "The objective falls with every further cluster. Look for an elbow.")


def baseline_section(fit: Fit, baseline: Fit | None) -> Section | None:
    if baseline is None or baseline.run is fit.run:
        return None
    tables = migration_table(baseline, compare(baseline, fit)), difference_table(baseline.settings, fit.settings)
    introduction = Paragraph("An earlier fit of the same data was kept as a baseline.")
    return Section("Comparison with the baseline", [introduction, *with_words(*tables)])
