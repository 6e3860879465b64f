"""How many rows change cluster as one multiplier moves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable
from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.algorithm import run_lloyd
from stepmeans.core.lloyd.distinct import count_distinct
from stepmeans.core.quality.steadiness import steady_ranges
from stepmeans.core.runtime.progress import QUIET, Progress

FACTORS = np.array([0, 0.25, 0.5, 0.625, 0.75, 0.875, 1, 1.125, 1.25, 1.5, 1.75, 2, 2.5, 3, 3.5, 4])
MOST_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Curve:
    feature: str
    shares: Floats
    """For each of FACTORS times the multiplier. NaN where no clustering is left."""


def sensitivity(fit: Fit, refit: bool, progress: Progress = QUIET) -> Iterator[Curve]:
    """One curve per feature in use, on a seeded sample of MOST_ROWS if there are more.

    The centroids are held still or, with `refit`, Lloyd's algorithm goes on from them.
    """
    points, centroids, candidates = fit.points, fit.run.centroids, fit.run.candidates
    if refit and fit.segments:
        raise Refusal("Within segments, only the centroids as they stand can be tried. Hold them still.")
    if len(fit.rows) > MOST_ROWS:
        rows = np.sort(np.random.default_rng(fit.recipe.seed).choice(len(fit.rows), MOST_ROWS, False))
        points, candidates = points.take(rows), candidates.take(rows)

    before = candidates.nearest(points, centroids, progress)
    # A refit goes nowhere unless a row moves at once, provided that the centroids are the means of these rows.
    is_settled = not refit or (points is fit.points and fit.run.converged and not fit.recipe.connected)
    lows, highs = steady_ranges(points, centroids, before, fit.space.blocks, progress)
    if refit:
        before = run_lloyd(points, centroids, progress=progress).labels

    def share(block: slice, factor: float, doubtful: Indices) -> float:
        if is_settled and not len(doubtful):
            return 0.0
        multipliers = points.multipliers.copy()
        multipliers[block] *= factor
        changed, after = points.with_multipliers(multipliers), before.copy()
        if not multipliers.any() or (refit and count_distinct(changed, fit.k) < fit.k):
            return np.nan
        if refit:
            after = run_lloyd(changed, centroids, progress=progress).labels
        else:
            candidates.relabel(changed, centroids, doubtful, after, progress)
        return float(np.mean(after != before))

    for place, (feature, block) in enumerate(zip(fit.space.features, fit.space.blocks, strict=True)):
        progress.report("Varying the multipliers", place / len(fit.space.features))
        if feature.multiplier:
            unsure = (np.square(FACTORS)[:, None] <= lows[place]) | (np.square(FACTORS)[:, None] >= highs[place])
            shares = [share(block, factor, np.flatnonzero(rows)) for factor, rows in zip(FACTORS, unsure, strict=True)]
            yield Curve(feature.name, np.array(shares))


def sensitivity_table(curves: Sequence[Curve]) -> ResultTable:
    shares = np.reshape([curve.shares for curve in curves], (-1, len(FACTORS)))
    shown = (0, 0.5, 0.75, 1.25, 1.5, 2, 3, 4)
    columns = [
        ResultColumn(f"{factor:g}×", shares[:, FACTORS.tolist().index(factor)], kind="share") for factor in shown
    ]
    return ResultTable(
        "Share of rows that change cluster", [ResultColumn("Feature", [c.feature for c in curves]), *columns]
    )
