"""How many rows change cluster as one multiplier moves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable
from stepmeans.core.arrays import Floats
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.algorithm import run_lloyd
from stepmeans.core.lloyd.distinct import count_distinct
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

    def labels_under(multipliers: Floats) -> np.ndarray | None:
        changed = points.with_multipliers(multipliers)
        if not refit:
            return candidates.nearest(changed, centroids, progress) if multipliers.any() else None
        enough = multipliers.any() and count_distinct(changed, fit.k) == fit.k
        return run_lloyd(changed, centroids, progress=progress).labels if enough else None

    before = labels_under(points.multipliers)
    for place, (feature, block) in enumerate(zip(fit.space.features, fit.space.blocks, strict=True)):
        progress.report("Varying the multipliers", place / len(fit.space.features))
        if not feature.multiplier:
            continue
        shares = []
        for factor in FACTORS:
            multipliers = points.multipliers.copy()
            multipliers[block] *= factor
            after = labels_under(multipliers)
            shares.append(np.nan if after is None or before is None else np.mean(after != before))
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
