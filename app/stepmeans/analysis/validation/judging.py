"""How far a Fit can be trusted: its silhouette and its stability, with the words for them."""

from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable, cluster_column
from stepmeans.core.arrays import Floats
from stepmeans.core.errors import Refusal
from stepmeans.core.groups import members, sum_by
from stepmeans.core.quality.sampling import Sample, sample_by_cluster
from stepmeans.core.quality.silhouette import silhouette_widths
from stepmeans.core.quality.stability import jaccard_overlaps
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.words import listed, percent

EXACT_SILHOUETTE_ROWS = 50_000
SILHOUETTE_SAMPLE = 20_000
STABILITY_ROWS = 10_000
MOST_REFITTED = 5_000
"""Clusters. Beyond this, the refits for stability would take many minutes."""
STABLE, DOUBTFUL = 0.75, 0.6
NO_STRUCTURE = 0.25
"""A mean silhouette up to this shows no substantial structure (Kaufman and Rousseeuw, 1990)."""


@dataclass(frozen=True, eq=False)
class Silhouette:
    sample: Sample
    widths: Floats
    """For the sample's rows."""
    mean: float
    by_cluster: Floats
    cluster_weights: Floats
    outlines: list[tuple[Floats, Floats]]
    """For each cluster, enough falling widths to draw it, and the share of its weight up to each."""

    @property
    def exact(self) -> bool:
        return self.sample.is_whole

    @property
    def note(self) -> str:
        if self.exact:
            return f"The silhouette is exact, over all {self.sample.population:,} rows that count."
        return f"The silhouette is estimated from {_sampled(self.sample)}."

    @property
    def verdict(self) -> str:
        if self.mean <= NO_STRUCTURE:
            return "the clusters run into each other"
        if self.mean <= 0.5:
            return "the clusters are weakly separated"
        return "the clusters are fairly well separated" if self.mean <= 0.7 else "the clusters are well separated"


def silhouette_of(fit: Fit, progress: Progress = QUIET) -> Silhouette | None:
    """None for a single cluster, which has no other to be compared with."""
    if fit.k == 1:
        return None
    points, labels = fit.points, fit.run.labels
    sample = sample_by_cluster(
        points, labels, fit.k, EXACT_SILHOUETTE_ROWS, SILHOUETTE_SAMPLE, fit.recipe.seed, progress
    )
    widths, labels = silhouette_widths(points, labels, sample, progress), labels[sample.rows]
    totals = sum_by(labels, sample.weights, fit.k)
    by_cluster = sum_by(labels, widths * sample.weights, fit.k) / totals
    steps = max(10, 1500 // fit.k)
    outlines = [_outline(widths[rows], sample.weights[rows], steps) for rows in members(labels, fit.k)]
    return Silhouette(sample, widths, float(np.average(widths, weights=sample.weights)), by_cluster, totals, outlines)


def _outline(widths: Floats, weights: Floats, steps: int) -> tuple[Floats, Floats]:
    order = np.argsort(-widths, kind="stable")
    kept = np.linspace(0, len(order) - 1, min(steps, len(order))).round().astype(np.int64)
    return widths[order[kept]], np.cumsum(weights[order])[kept] / weights.sum()


@dataclass(frozen=True, eq=False)
class Stability:
    jaccard: Floats
    """(k,) the mean best overlap."""
    dissolved: Floats
    """(k,) the share of refits in which the best overlap was a half or less."""
    refits: int
    sample: Sample

    @property
    def verdicts(self) -> list[str]:
        return [stability_verdict(value) for value in self.jaccard]

    @property
    def summary(self) -> str:
        if not (shaky := [str(cluster + 1) for cluster in np.flatnonzero(~(self.jaccard >= STABLE))]):
            return "Every cluster is stable: it comes back when the rows are resampled."
        if len(shaky) == len(self.jaccard):
            return "No cluster is stable: other rows would give other clusters."
        which = f"Cluster {shaky[0]} is" if len(shaky) == 1 else f"Clusters {listed(shaky)} are"
        return f"{which} not stable: other rows could well be grouped differently there."

    @property
    def note(self) -> str:
        rows = "the rows" if self.sample.is_whole else _sampled(self.sample)
        return (
            f"Stability is a cluster's mean best Jaccard overlap over {self.refits} bootstrap refits of {rows}: "
            f"{STABLE} and above is stable, and below {DOUBTFUL} is unstable, not to be trusted."
        )


def stability_verdict(jaccard: float) -> str:
    if np.isnan(jaccard):
        return "Too small"
    return "Stable" if jaccard >= STABLE else "Doubtful" if jaccard >= DOUBTFUL else "Unstable"


def why_no_stability(fit: Fit) -> str:
    if fit.segments:
        return "Stability is not measured within segments. Judge model points by their totals."
    if fit.recipe.connected:
        return "Stability is not measured for connected territories. Test them on unseen claims."
    if fit.k > MOST_REFITTED:
        return f"Stability is measured for up to {MOST_REFITTED:,} clusters, and k is {fit.k:,}. Lower k."
    return ""


def stability_of(fit: Fit, progress: Progress = QUIET) -> Stability:
    if reason := why_no_stability(fit):
        raise Refusal(reason)
    size, seed = max(STABILITY_ROWS, 20 * fit.k), fit.recipe.seed
    sample = sample_by_cluster(fit.points, fit.run.labels, fit.k, size, size, seed, progress)
    refits = 50 if sample.population <= 2_000 else 25  # Overlaps vary most where rows are few.
    overlaps = jaccard_overlaps(fit.points, fit.run, sample, refits, seed, progress)
    drawn = np.isfinite(overlaps).sum(axis=0)
    drawn = np.where(drawn == 0, np.nan, drawn)
    return Stability(np.nansum(overlaps, axis=0) / drawn, (overlaps <= 0.5).sum(axis=0) / drawn, refits, sample)


def silhouette_table(fit: Fit, found: Silhouette) -> ResultTable:
    widths = ResultColumn("Silhouette", np.append(found.by_cluster, found.mean), "{:z.3f}".format, key="silhouette")
    headline = f"The mean silhouette is {'' if found.exact else 'about '}{found.mean:z.2f}: {found.verdict}."
    return ResultTable(
        "Silhouette", [cluster_column([*fit.cluster_titles, "All"], fit.k), widths], headline, [found.note], True
    )


def stability_table(fit: Fit, found: Stability) -> ResultTable:
    dissolved = "The share of refits in which no cluster overlapped it by more than half"
    shaky = [cluster for cluster, overlap in enumerate(found.jaccard) if not overlap >= STABLE]
    columns = [
        cluster_column(fit.cluster_titles, fit.k),
        ResultColumn("Dissolved", found.dissolved, lambda share: percent(share, 0), key="dissolved", tip=dissolved),
        ResultColumn("Stability", found.jaccard, "{:.2f}".format, (0.0, 1.0), key="stability"),
        ResultColumn("Verdict", found.verdicts, strong=shaky, key="verdict"),
    ]
    return ResultTable("Stability", columns, found.summary, [found.note])


def _sampled(sample: Sample) -> str:
    return f"a seeded sample of {len(sample.rows):,} of the {sample.population:,} rows"
