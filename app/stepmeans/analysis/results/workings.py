"""A few points against given centroids, worked as by hand. Nothing is fitted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.results.result_table import ResultColumn, ResultTable
from stepmeans.core.arrays import Floats
from stepmeans.core.lloyd.points import ROUNDING
from stepmeans.data.words import listed, number

_MOST_CENTROIDS = 6


@dataclass(frozen=True, eq=False)
class Workings:
    features: Sequence[str]
    points: Sequence[str]
    clusters: Sequence[str]
    squares: Floats
    """(points, clusters, features) (z - c)², infinite where a point may not join a cluster."""
    places: int | None = None
    """None for six digits, as exam answers have."""

    def nearest(self, point: int, multipliers: Floats) -> list[int]:
        """Return the nearest cluster, or all of those that tie."""
        totals = self._parts(point, multipliers).sum(axis=1)
        return np.flatnonzero(totals <= totals.min() * (1 + ROUNDING)).tolist()

    def table(self, point: int, multipliers: Floats) -> ResultTable:
        parts, nearest = self._parts(point, multipliers), self.nearest(point, multipliers)
        totals, line = parts.sum(axis=1), len(self.features)
        shown = np.sort(np.argsort(totals, kind="stable")[:_MOST_CENTROIDS])
        columns = [
            ResultColumn(
                f"to {cluster + 1}",
                [*parts[cluster], totals[cluster], np.sqrt(totals[cluster])],
                lambda value: f"{value:,.{self.places}f}" if self.places else number(round(value, 10), 6),
                strong=[line] if cluster in nearest else [],
                cluster=cluster,
            )
            for cluster in shown[np.isfinite(totals[shown])].tolist()
        ]
        names = ResultColumn("w² (z − c)²", [*self.features, "Total, d²", "Distance, d"], strong=[line])
        titles, name = listed([self.clusters[cluster] for cluster in nearest]), self.points[point]
        headline = f"{name} is tied between {titles}." if len(nearest) > 1 else f"{name} is nearest to {titles}."
        return ResultTable("Working", [names, *columns], headline)

    def _parts(self, point: int, multipliers: Floats) -> Floats:
        squares = self.squares[point]
        return np.where(np.isinf(squares), np.inf, np.nan_to_num(squares, posinf=0.0) * np.square(multipliers))
