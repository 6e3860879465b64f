"""Groups of rows that must not share a model point, and how k is shared out among them."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stepmeans.analysis.fit.preparation import Prepared
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.errors import Refusal
from stepmeans.core.groups import members
from stepmeans.core.lloyd.distinct import count_distinct
from stepmeans.core.lloyd.points import Points
from stepmeans.core.lloyd.run import Run
from stepmeans.core.runtime import threads
from stepmeans.core.runtime.progress import Progress
from stepmeans.core.starts import search
from stepmeans.data.levels import levels_of
from stepmeans.data.words import count, quoted


@dataclass(frozen=True, eq=False)
class Segments:
    names: tuple[str, ...]
    codes: Labels
    """(n,) for each clustered row, its place in `names`."""

    @cached_property
    def positions(self) -> list[Indices]:
        return members(self.codes, len(self.names))


def find_segments(prepared: Prepared, columns: Sequence[str], k: int) -> Segments:
    """Each combination of values that occurs. A blank is a value of its own."""
    table, codes = prepared.table, np.zeros(len(prepared.rows), np.int64)
    values: list[tuple[str, ...]] = [()]
    for name in columns:
        levels = levels_of(table, table.column(name))
        texts = ("(blank)", *levels.names)
        found, codes = np.unique(codes * len(texts) + levels.codes[prepared.rows] + 1, return_inverse=True)
        if len(found) > k:
            raise Refusal(
                f"Keeping {quoted(columns)} apart makes at least {len(found):,} segments, and each needs a model "
                f"point, but k is {k:,}. Raise k, or use fewer segments."
            )
        values = [(*values[both // len(texts)], texts[both % len(texts)]) for both in found.tolist()]
    return Segments(tuple(" / ".join(parts) for parts in values), codes.astype(np.int32))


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


def cluster_segments(
    prepared: Prepared, recipe: Recipe, segments: Segments, k: int, totals: int, progress: Progress
) -> list[Run]:
    """An ordinary run in each segment, in the coordinates of the whole portfolio."""
    parts = []
    for positions in segments.positions:
        progress.check()
        part = prepared.points.take(positions)
        parts.append(part if part.row_weights.any() else part.with_row_weights(None))
    limits = [count_distinct(part, k) for part in parts]
    if sum(limits) < k:
        raise Refusal(f"k is {k:,}, but the segments hold only {count(sum(limits), 'distinct row')}. Lower k.")
    weights = prepared.points.weights_or_none
    masses = np.bincount(segments.codes, weights)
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
