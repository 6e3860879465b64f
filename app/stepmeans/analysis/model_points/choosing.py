"""From clusters to one row and one scale factor for each."""

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.preparation import Prepared
from stepmeans.analysis.model_points.points import SavedPoints, point_settings, segments_of
from stepmeans.analysis.recipe.quantities import quantities, wanted_columns
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core import scaling
from stepmeans.core.arrays import Floats
from stepmeans.core.compression.calibration import calibrate_segments
from stepmeans.core.compression.representatives import balanced_rows, nearest_rows
from stepmeans.core.errors import Refusal
from stepmeans.core.groups import members
from stepmeans.core.lloyd.nearest import own_distances
from stepmeans.core.runtime.progress import QUIET, Progress

MAX_TOTALS = 1_000


def choose_points(fit: Fit, progress: Progress = QUIET) -> SavedPoints:
    settings, labels, k = point_settings(fit.recipe), fit.run.labels, fit.k
    progress.report("Choosing model points")
    of_rows, of_clusters = segments_of(fit)
    segments = members(of_rows, 1)
    values, zeros, wanted = _standardized(fit.prepared, fit.recipe, progress)
    if settings.nearest:
        chosen = nearest_rows(own_distances(fit.points, fit.run.centroids, labels), labels, k)
    else:
        random = np.random.default_rng([fit.recipe.seed, 0, 2])  # This stream is apart from those of the restarts.
        chosen = np.empty(k, np.int64)
        for rows, clusters in zip(segments, members(of_clusters, 1), strict=True):
            own = np.searchsorted(clusters, labels[rows]).astype(np.int32)
            chosen[clusters] = rows[balanced_rows(values[rows], zeros, own, len(clusters), random, progress)]
    factors = np.bincount(labels, minlength=k).astype(np.float64)
    if settings.calibrate and wanted:
        progress.report("Calibrating")
        totals = np.array([values[rows, :wanted].sum(axis=0) for rows in segments])
        factors = calibrate_segments(values[chosen, :wanted], factors, totals, of_clusters, progress)
    return SavedPoints(tuple(fit.rows[chosen].tolist()), tuple(factors.tolist()))


def _standardized(prepared: Prepared, recipe: Recipe, progress: Progress) -> tuple[Floats, Floats, int]:
    """(n, m) z-scores of the wanted quantities, then of the coordinates that they miss.

    Also return the z-score of each one's zero, and how many of them are wanted.
    """
    table, space = prepared.table, prepared.space
    names = wanted_columns(table, recipe)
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
