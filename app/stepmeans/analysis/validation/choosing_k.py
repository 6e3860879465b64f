"""Scoring a range of k, and suggesting one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.fitting import make_fit
from stepmeans.analysis.fit.preparation import Prepared, prepare_rows
from stepmeans.analysis.recipe.parts import MAX_K
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.analysis.results.fit_tables import share_column
from stepmeans.analysis.results.traits import share_explained, total_squares
from stepmeans.analysis.validation import judging
from stepmeans.analysis.validation.unseen_claims import Folds, restates_claims
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.distinct import count_distinct, require_distinct
from stepmeans.core.pca import principal_components
from stepmeans.core.quality import indices
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.data.table import Table
from stepmeans.data.value import Value
from stepmeans.data.words import count, percent

MOST_SCORED = 200


class Score(Value, frozen=True):
    """NaN stands for a score that this k cannot have, or that was not asked for."""

    k: int
    objective: float
    share_explained: float
    silhouette: float
    silhouette_exact: bool
    calinski_harabasz: float
    davies_bouldin: float
    smallest_rows: int
    smallest_share: float
    """Of the row weight, in the cluster that has least."""
    gap: float = np.nan
    gap_error: float = np.nan
    stability: float = np.nan
    """Of the least stable cluster."""
    mean_stability: float = np.nan
    deviance_saved: float = np.nan
    """On unseen claims, over five folds."""
    deviance_error: float = np.nan


class Scoring(Value, frozen=True):
    """The scores so far. The fit behind each is that of `recipe.with_k(k)`."""

    recipe: Recipe
    ks: tuple[int, ...]
    scores: tuple[Score, ...]
    ungrouped_gap: float
    """The gap statistic of k = 1."""
    notes: tuple[str, ...]


def check_range(ks: Sequence[int]) -> None:
    if not ks or ks[0] < 1 or ks[-1] > MAX_K:
        raise Refusal(f"A range of k runs from low to high, between 1 and {MAX_K:,}, such as 2 to 10.")
    if len(ks) > MOST_SCORED:
        raise Refusal(f"That is {len(ks):,} values of k, and {MOST_SCORED} can be scored at once. Narrow the range.")


def score_range(
    table: Table,
    recipe: Recipe,
    ks: Sequence[int],
    progress: Progress = QUIET,
    previous: Prepared | None = None,
    resample: bool = True,
) -> Iterator[Scoring]:
    """Yield after each of the rising `ks`. Without `resample` there is no gap statistic and no stability."""
    check_range(ks)
    prepared = prepare_rows(table, recipe.with_k(ks[0]), progress, previous)
    points, inner = prepared.points, progress.muted()
    require_distinct(points, ks[0])
    distinct = count_distinct(points, ks[-1])
    notes = [f"The range stops at {distinct:,}, the number of distinct rows."] if distinct < ks[-1] else []
    notes += (
        ["Each k starts from k-means++, since the given start suits only its own k."] if recipe.start.is_given else []
    )
    ks = tuple(k for k in ks if k <= distinct)
    components = principal_components(prepared.moments, points.multipliers)
    reference = indices.GapReference(points, components, recipe.seed, inner) if resample else None

    scores: list[Score] = []
    ungrouped, folds = np.nan, None
    for done, k in enumerate(ks):
        progress.report(f"Scoring k = {k}", done / len(ks))
        fit = make_fit(table, recipe.with_k(k), inner, prepared)
        if reference and not done and total_squares(fit):
            ungrouped, _ = reference.gap(1, total_squares(fit), inner)
        score, methods = _score(fit, reference, inner)
        if recipe.roles.has_frequency and (done == 0 or folds):
            try:
                folds = folds or (None if restates_claims(fit, inner) else Folds(prepared, recipe, inner))
                saving = folds.saved(k, inner) if folds else (np.nan, np.nan)
                score = score.but(deviance_saved=saving[0], deviance_error=saving[1])
            except Refusal as refusal:
                folds, notes = None, [*notes, f"From k = {k} there is no test on unseen claims. In one fold: {refusal}"]
        scores.append(score)
        yield Scoring(recipe, ks, tuple(scores), ungrouped, (*notes, *methods))


def _score(fit: Fit, reference: indices.GapReference | None, progress: Progress) -> tuple[Score, list[str]]:
    points, run = fit.points, fit.run
    silhouette = judging.silhouette_of(fit, progress)
    notes, resampled = [silhouette.note] if silhouette else [], {}
    if reference and total_squares(fit):
        gap, error = reference.gap(fit.k, run.objective, progress)
        resampled = {"gap": gap, "gap_error": error}
        rows = count(reference.rows(fit.k), "row")
        notes.append(f"The gap statistic uses {indices.REFERENCES} evenly spread tables of {rows}.")
        if not judging.why_no_stability(fit):
            stability = judging.stability_of(fit, progress)
            resampled["stability"] = float(np.nanmin(stability.jaccard))
            resampled["mean_stability"] = float(np.nanmean(stability.jaccard))
            notes.append(stability.note)
    weights = np.bincount(run.labels, fit.prepared.row_weights, fit.k)
    return Score(
        k=fit.k,
        objective=run.objective,
        share_explained=share_explained(fit),
        silhouette=silhouette.mean if silhouette else np.nan,
        silhouette_exact=silhouette is None or silhouette.exact,
        calinski_harabasz=indices.calinski_harabasz(points, run, total_squares(fit)),
        davies_bouldin=indices.davies_bouldin(points, run),
        smallest_rows=int(run.sizes[-1].min()),
        smallest_share=float(share_column(weights, None).values.min()),
        **resampled,
    ), notes


@dataclass(frozen=True)
class Suggestion:
    k: int
    clear_groups: bool
    """If not, `k` is only the most defensible way to cut up one cloud."""
    reason: str

    @property
    def headline(self) -> str:
        return f"Suggested: k = {self.k}" if self.clear_groups else "The data show no clear groups"


def suggest(scoring: Scoring) -> Suggestion:
    """The best silhouette among the k whose clusters hold up best. docs/judging.md gives the rule."""
    scores = [score for score in scoring.scores if score.k > 1]
    if not scores:
        return Suggestion(1, False, "One cluster leaves nothing to compare. Score a range such as 2 to 10.")
    if scoring.recipe.by and (tested := [score for score in scores if not np.isnan(score.deviance_saved)]):
        return _by_unseen_claims(tested)
    top = max(scores, key=lambda score: score.silhouette)
    doubt = _doubt(scoring, scores, top)
    backed = scores if doubt else [score for score in scores if not score.gap <= scoring.ungrouped_gap]
    stable = [score for score in backed if score.stability >= judging.STABLE]
    tenable = stable or [score for score in backed if score.stability >= judging.DOUBTFUL]
    best = max(tenable or backed, key=lambda score: score.silhouette)

    merit = f"the highest silhouette, {best.silhouette:.2f}"
    if best is not top:
        merit += ", of those that pass the other checks"
    elif stable:
        merit += ", and every cluster is stable"
    sentences = (
        [doubt, f"Clusters can still serve as bands: k = {best.k} has {merit}."] if doubt else [f"It has {merit}."]
    )
    if best is not top:
        flaw = f"a cluster's stability is {top.stability:.2f}" if top in backed else "its gap is below that of k = 1"
        sentences.append(f"k = {top.k} scores {top.silhouette:.2f}, but {flaw}.")
    if best.stability < judging.STABLE and not doubt:
        sentences.append(f"The weakest cluster of k = {best.k} has a stability of only {best.stability:.2f}.")
    if best.smallest_share < 0.1 / best.k:
        sentences.append(f"Its smallest cluster holds only {percent(best.smallest_share)}, so look for outliers.")
    if best is scores[-1] and best.share_explained < 1:
        sentences.append("That is the end of the range, so try larger k too.")
    return Suggestion(best.k, not doubt, " ".join(sentences))


def _by_unseen_claims(scores: list[Score]) -> Suggestion:
    """The fewest clusters that predict nearly as well as any."""
    top = max(scores, key=lambda score: score.deviance_saved)
    if not top.deviance_saved > 2 * top.deviance_error:
        return Suggestion(scores[0].k, False, "No k predicts unseen claims clearly better than one rate for all.")
    best = next(score for score in scores if score.deviance_saved >= top.deviance_saved - top.deviance_error)
    reason = f"It saves a deviance of {best.deviance_saved:,.0f} on unseen claims"
    if best is not top:
        reason += f", within a standard error of the most, {top.deviance_saved:,.0f} at k = {top.k}"
    more = " That is the end of the range, so try larger k too." if best is scores[-1] else ""
    return Suggestion(best.k, True, f"{reason}.{more}")


def _doubt(scoring: Scoring, scores: list[Score], top: Score) -> str:
    """Why the data seem to be one cloud, if they do."""
    scope = f"For k = {top.k}" if len(scores) == 1 else f"From k = {scores[0].k} to {scores[-1].k}"
    if top.silhouette <= judging.NO_STRUCTURE:
        return f"{scope}, the silhouette never passes {judging.NO_STRUCTURE}: the clusters run into each other."
    # Cutting up any cloud in few dimensions gives a fair silhouette, so the gap statistic has to agree.
    # Both gaps have an error, and several k are tried, so two errors would be passed by noise too often.
    leads = [score.gap - 3 * score.gap_error - scoring.ungrouped_gap for score in scores]
    if not np.isnan(leads).all() and np.nanmax(leads) <= 0:
        return f"{scope}, the gap statistic never clearly beats that of a single cluster."
    if all(score.stability < judging.DOUBTFUL for score in scores):
        return f"{scope}, some cluster always dissolves when the rows are resampled."
    return ""
