"""The sections that test the clusters."""

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results import holdout
from stepmeans.analysis.results.choosing_k import Scoring, suggest
from stepmeans.analysis.results.comparison import compare, differences
from stepmeans.analysis.results.judging import silhouette_of, stability_of
from stepmeans.analysis.results.score_table import CRITERIA
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.words import count, fixed, number, percent
from stepmeans.report.blocks import Block, Bullets, Facts, Paragraph, Section, TableBlock
from stepmeans.report.tables import MOST_COLUMNS, cluster_table, cut_short

_MOST_JUDGED = 200
"""Clusters. So many are a compression, whose test is the totals, and refitting them would take minutes."""
_MOST_PAIRS = 5


def judging_section(fit: Fit, progress: Progress) -> Section | None:
    if fit.k > _MOST_JUDGED or fit.recipe.notes.model_points or (silhouette := silhouette_of(fit, progress)) is None:
        return None
    stability = stability_of(fit, progress)
    columns = [
        ("Silhouette", [fixed(width, 3) for width in silhouette.by_cluster]),
        ("Stability", [fixed(overlap, 2) for overlap in stability.jaccard]),
        ("Verdict", stability.verdicts),
    ]
    meaning = "A silhouette runs from −1 to 1, and is high where rows are much nearer their own cluster than the next."
    return Section(
        "Separation and stability",
        [
            Paragraph(f"The mean silhouette is {silhouette.mean:z.3f}: {silhouette.verdict}. {meaning}"),
            cluster_table(
                [fit.cluster_title(c) for c in range(fit.k)], fit, columns, "Each cluster on its own.", words=True
            ),
            Bullets([silhouette.note, stability.note]),
        ],
    )


def holdout_section(fit: Fit, progress: Progress) -> Section | None:
    if (found := holdout.compare_holdout(fit, progress)) is None:
        return None
    pairs = found.pairs[:MOST_COLUMNS]
    verdicts = [[pair.title + " (feature)" * pair.is_feature, pair.comes_back, pair.verdict] for pair in pairs]
    compared = [("Share", found.fitted_sizes[-1], found.held_out_sizes[-1])]
    compared += [(pair.title, pair.fitted, pair.held_out) for pair in pairs[:_MOST_PAIRS]]
    columns = [
        (f"{title}, {part}", [fitted.format(value) for value in figure.values.tolist()])
        for title, fitted, held_out in compared
        for figure, part in ((fitted, "fitted"), (held_out, "held out"))
    ]
    blocks: list[Block] = [Paragraph(f"{found.headline} {holdout.EXPLANATION}")]
    if verdicts:
        caption = "Whether the differences hold." + cut_short(MOST_COLUMNS, len(found.pairs), "figures")
        blocks.append(TableBlock(["Figure", "Comes back", "Verdict"], verdicts, caption, (0, 2)))
    for start in range(0, len(columns), 6):
        whole = "The two parts side by side." + cut_short(_MOST_PAIRS, len(found.pairs), "figures")
        blocks.append(cluster_table(found.lines, fit, columns[start : start + 6], "Continued." if start else whole))
    return Section("Holdout", blocks)


def scoring_section(fit: Fit, scoring: Scoring | None) -> Section | None:
    """Scores under other settings would say nothing about this Fit, and are passed over."""
    if not (scoring and scoring.scores) or not scoring.recipe.scores_like(fit.recipe):
        return None
    criteria = [c for c in CRITERIA if any(c.text(score, scoring) for score in scoring.scores)]
    lines = [
        [f"{score.k}{' (used)' * (score.k == fit.recipe.scored_k)}", *(c.text(score, scoring) for c in criteria)]
        for score in scoring.scores
    ]
    suggestion, caption = suggest(scoring), "The same settings at each k."
    if fit.recipe.scored_k is None:
        caption += " Each is the best of its restarts, whereas the start of this fit was chosen by hand."
    return Section(
        "Choice of k",
        [
            Paragraph(f"{suggestion.headline}. {suggestion.reason}"),
            TableBlock(["k", *(criterion.title for criterion in criteria)], lines, caption),
            Bullets([*(f"{criterion.title}: {criterion.meaning}" for criterion in criteria), *scoring.notes]),
        ],
    )


def baseline_section(fit: Fit, baseline: Fit | None) -> Section | None:
    if baseline is None or baseline.run is fit.run:
        return None
    found = compare(baseline, fit)
    facts = [
        (
            "Rows that move",
            f"{len(found.movers):,} of {count(found.rows, 'row')} in both ({percent(found.moved_share)})",
        ),
        ("Adjusted Rand index", f"{number(found.adjusted_rand, 3)} (1 for the same grouping, about 0 for chance)"),
    ]
    blocks: list[Block] = [Paragraph("An earlier fit of the same data was kept as a baseline."), Facts(facts)]
    if changes := differences(baseline.settings, fit.settings):
        blocks.append(TableBlock(["Setting", "Baseline", "This fit"], changes, "The settings that differ.", (0, 1, 2)))
    return Section("Comparison with the baseline", blocks)
