"""From clusters to one row and one scale factor for each."""

import numpy as np

from stepmeans.analysis.fit.preparation import Prepared
from stepmeans.analysis.model_points.points import ModelPoints, SavedPoints, settings_of
from stepmeans.analysis.model_points.quantities import quantities, wanted_columns
from stepmeans.analysis.model_points.segments import Segments, cluster_segments, find_segments
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core import scaling
from stepmeans.core.arrays import Floats, Labels
from stepmeans.core.compression.calibration import calibrate_segments
from stepmeans.core.compression.representatives import balanced_rows, nearest_rows
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.nearest import own_distances
from stepmeans.core.lloyd.run import Run
from stepmeans.core.runtime.progress import QUIET, Progress

MAX_TOTALS = 1_000


def choose_points(
    prepared: Prepared, recipe: Recipe, run: Run | None, progress: Progress = QUIET
) -> tuple[ModelPoints, SavedPoints]:
    """`run` is the ordinary fit's. Segments are clustered on their own, and take only its k; it can then be None."""
    settings, k = settings_of(recipe), len(run.centroids) if run else recipe.k
    progress.report("Choosing model points")
    segments = find_segments(prepared, settings.segments, k)
    values, zeros, wanted = _standardized(prepared, recipe, progress)
    runs = [run] if run and not settings.segments else cluster_segments(prepared, recipe, segments, k, wanted, progress)
    centroids = np.concatenate([run.centroids for run in runs])
    labels = joined_labels(segments, [run.labels for run in runs])

    progress.report("Choosing model points")
    if settings.nearest:
        chosen = nearest_rows(own_distances(prepared.points, centroids, labels), labels, k)
    else:
        random = np.random.default_rng([recipe.seed, 0, 2])  # A stream of its own, apart from the restarts'.
        chosen = np.concatenate(
            [
                own[balanced_rows(values[own], zeros, run.labels, len(run.centroids), random, progress)]
                for own, run in zip(segments.positions, runs, strict=True)
            ]
        )
    factors = np.bincount(labels, minlength=k).astype(np.float64)
    if settings.calibrate and wanted:
        progress.report("Calibrating")
        totals = np.array([values[own, :wanted].sum(axis=0) for own in segments.positions])
        factors = calibrate_segments(values[chosen, :wanted], factors, totals, segments.codes[chosen], progress)

    rows = prepared.rows[chosen]
    own_centroids = tuple(map(tuple, centroids.tolist())) if settings.segments else ()
    saved = SavedPoints(tuple(rows.tolist()), tuple(factors.tolist()), own_centroids)
    return ModelPoints(prepared, recipe, segments, labels, rows, factors), saved


def joined_labels(segments: Segments, by_segment: list[Labels]) -> Labels:
    labels, first = np.empty(len(segments.codes), np.int32), 0
    for positions, own in zip(segments.positions, by_segment, strict=True):
        labels[positions] = own + first
        first += int(own.max()) + 1
    return labels


def _standardized(prepared: Prepared, recipe: Recipe, progress: Progress) -> tuple[Floats, Floats, int]:
    """(n, m) z-scores of the wanted quantities, then of the coordinates that they miss.

    Also return the z-score of each one's zero, and how many of them are wanted.
    """
    table, space = prepared.table, prepared.space
    names = wanted_columns(table, recipe, settings_of(recipe))
    wanted = []
    for quantity in quantities(table, recipe, names):
        progress.check()
        wanted.append(quantity.values if len(prepared.rows) == table.row_count else quantity.values[prepared.rows])
        if len(wanted) > MAX_TOTALS:
            raise Refusal(f"At most {MAX_TOTALS:,} totals can be reproduced. Choose fewer columns for the totals.")
    others = []
    for feature, block in zip(space.features, space.blocks, strict=True):
        transformed = feature.log or (feature.fill, feature.floor, feature.cap) != (None, None, None)
        if feature.multiplier and (transformed or feature.name not in names):
            others += list(prepared.points.values[:, block].T)

    values = np.empty((len(prepared.rows), len(wanted) + len(others)))
    zeros = np.full(values.shape[1], np.inf)
    for place, column in enumerate(wanted + others):
        progress.check()
        mean, spread = scaling.mean(column, None), scaling.standard_deviation(column, None) or 1.0
        values[:, place] = (column - mean) / spread
        if place < len(wanted):
            zeros[place] = -mean / spread
    return values, zeros, len(wanted)
