"""Groups of rows that must not share a model point, and how k is shared out among them."""

import heapq
from collections.abc import Callable, Sequence

import numpy as np

from stepmeans.analysis.fit.preparation import Prepared
from stepmeans.analysis.recipe.quantities import quantities, wanted_columns
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.errors import Refusal
from stepmeans.core.groups import members
from stepmeans.core.lloyd.distinct import count_distinct
from stepmeans.core.lloyd.points import Points
from stepmeans.core.lloyd.run import Run, side_by_side
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import Progress
from stepmeans.core.starts import search
from stepmeans.data.levels import Levels, as_fitted, levels_of
from stepmeans.data.table import Table
from stepmeans.data.value import Value
from stepmeans.data.words import count, quoted


class Segments(Value, frozen=True):
    """Which rows each cluster may hold."""

    columns: tuple[str, ...]
    values: tuple[tuple[str, ...], ...]
    """By segment, its level in each column; "" for a blank."""
    of_clusters: tuple[int, ...] = ()

    @property
    def names(self) -> list[str]:
        return [" / ".join(level or "(blank)" for level in levels) for levels in self.values]

    def of_rows(self, table: Table) -> Labels:
        """Return each row's segment, or -1 for a combination that is none of these."""
        wanted = [list(dict.fromkeys(levels)) for levels in zip(*self.values, strict=True)]
        found = [
            as_fitted(table, table.column(name), levels) for name, levels in zip(self.columns, wanted, strict=True)
        ]
        values, codes = _combinations(found, slice(None))
        places = {levels: place for place, levels in enumerate(self.values)}
        return np.array([places.get(levels, -1) for levels in values], np.int32)[codes]


def find_segments(prepared: Prepared, columns: tuple[str, ...], k: int) -> tuple[Segments, Labels]:
    """Return each combination of values that occurs, and which of them each clustered row has."""
    table = prepared.table
    values, codes = _combinations([levels_of(table, table.column(name)) for name in columns], prepared.rows)
    if len(values) > k:
        raise Refusal(
            f"Keeping {quoted(columns)} apart makes {len(values):,} segments, and each needs a model "
            f"point, but k is {k:,}. Raise k, or use fewer segments."
        )
    return Segments(columns, tuple(values)), codes


def _combinations(columns: Sequence[Levels], rows: Indices | slice) -> tuple[list[tuple[str, ...]], Labels]:
    """A blank is a value of its own."""
    codes = np.zeros(len(columns[0].codes[rows]), np.int64)
    values: list[tuple[str, ...]] = [()]
    for levels in columns:
        texts = ("", *levels.names)
        found, codes = np.unique(codes * len(texts) + levels.codes[rows] + 1, return_inverse=True)
        values = [(*values[both // len(texts)], texts[both % len(texts)]) for both in found.tolist()]
    return values, codes.astype(np.int32)


def run_in_segments(points: Points, codes: Labels, run: Callable[[list[Points]], list[Run]]) -> Run:
    """Return the one run that those of the segments make together. A segment with no weight counts its rows alike."""
    parts = [points.take(rows) for rows in members(codes, 1)]
    has_weight = np.array([part.weights_or_none is None or part.row_weights.any() for part in parts])
    parts = [part if weighty else part.with_row_weights(None) for part, weighty in zip(parts, has_weight, strict=True)]
    return side_by_side(run(parts), codes, has_weight)


def share_out(k: int, claims: Sequence[float], limits: Sequence[int], least: int) -> list[int]:
    """Give each up to `least`, then each further point to the highest claim per point (Huntington and Hill)."""
    shares = [min(least, limit) for limit in limits]

    def entry(place: int) -> tuple[float, int]:
        return -claims[place] / (shares[place] * (shares[place] + 1)) ** 0.5, place

    waiting = sorted(entry(place) for place, limit in enumerate(limits) if shares[place] < limit)
    for _ in range(k - sum(shares)):
        _, place = heapq.heappop(waiting)
        shares[place] += 1
        if shares[place] < limits[place]:
            heapq.heappush(waiting, entry(place))
    return shares


def cluster_segments(prepared: Prepared, recipe: Recipe, codes: Labels, k: int, progress: Progress) -> Run:
    """Return an ordinary run in each segment, in the coordinates of the whole portfolio."""
    table, masses = prepared.table, np.bincount(codes, prepared.points.weights_or_none)
    totals = sum(1 for _ in quantities(table, recipe, wanted_columns(table, recipe)))
    return run_in_segments(prepared.points, codes, lambda parts: _runs(parts, masses, recipe, k, totals, progress))


def _runs(
    parts: list[Points], masses: np.ndarray, recipe: Recipe, k: int, totals: int, progress: Progress
) -> list[Run]:
    limits = [count_distinct(part, k) for part in parts]
    if sum(limits) < k:
        raise Refusal(f"k is {k:,}, but the segments hold only {count(sum(limits), 'distinct row')}. Lower k.")
    claims = [float(mass) * _spread(part) for mass, part in zip(masses, parts, strict=True)]
    # A small segment still needs more points than totals if it is to meet its own; half of k is kept for claims.
    shares = share_out(k, claims, limits, max(1, min(2 * (totals + 1), k // (2 * len(parts)))))
    finished: list[int] = []

    def cluster(place: int) -> Run:
        kind: search.RandomStart = "k-means++"
        if recipe.start.kind == "random-rows" or recipe.start.kind == "random-grouping":
            kind = recipe.start.kind
        restarts = recipe.restarts if 1 < shares[place] < limits[place] else 1
        run = search.best_of(parts[place], shares[place], kind, restarts, recipe.seed, progress.muted()).run
        if recipe.thorough:
            from stepmeans.core.starts.swaps import improve

            run = min(run, improve(parts[place], run, recipe.seed, progress.muted()), key=lambda run: run.objective)
        finished.append(shares[place])
        progress.report("Clustering the segments", sum(finished) / k)
        return run

    progress.report("Clustering the segments", 0.0)
    return threads.each(cluster, range(len(parts)))


def _spread(points: Points) -> float:
    """The root mean square distance from the mean. Points in proportion to size times this is Neyman's allocation."""
    weights = points.weights_or_none
    offsets: Floats = points.values - np.average(points.values, axis=0, weights=weights)
    return float(np.sqrt(np.average(np.square(offsets, out=offsets) @ points.multipliers**2, weights=weights)))
