"""The working behind one row's cluster, and the multipliers at which it would change."""

from dataclasses import dataclass, replace

import numpy as np

from stepmeans.analysis.fit.fit import LAST, Fit
from stepmeans.analysis.results.result_table import ResultColumn, ResultTable, aligned
from stepmeans.core.arrays import Floats
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.nearest import own_distances
from stepmeans.core.lloyd.points import ROUNDING
from stepmeans.data.words import number


@dataclass(frozen=True)
class Flip:
    """With the centroids and the other multipliers held still, the row joins `cluster` just past `multiplier`."""

    multiplier: float
    cluster: int
    rising: bool


@dataclass(frozen=True, eq=False)
class Explanation:
    row: int
    z: Floats
    """(coordinates,)"""
    multipliers: Floats
    contributions: Floats
    """(k, features) w² (z - c)²"""
    squared_distances: Floats
    """(k,)"""
    order: list[int]
    """The clusters that the row may join, the nearest first."""
    tied: list[int]
    """The nearest clusters. The first one wins."""
    runner_up: int | None
    flips: list[list[Flip]]
    """For each feature, at most one flip below its multiplier and one above, the nearer first."""

    @property
    def cluster(self) -> int:
        return self.tied[0]

    @property
    def tie(self) -> bool:
        return len(self.tied) > 1

    @property
    def margin(self) -> float | None:
        if self.runner_up is None:
            return None
        return 0.0 if self.tie else float(self.squared_distances[self.runner_up] - self.squared_distances[self.cluster])


def explain(fit: Fit, row: int, step: int = LAST, multipliers: Floats | None = None) -> Explanation:
    """`row` counts the Table's rows from 0. `multipliers`, one per feature, stand in for the Fit's own."""
    if not 0 <= row < fit.table.row_count:
        raise Refusal(f"There is no row {row + 1:,}. Choose one from 1 to {fit.table.row_count:,}.")
    position = fit.position_of(row)
    if position is None:
        raise Refusal(f"Row {row + 1:,} is left out ({fit.prepared.status.reason(row)}), so it has no cluster.")
    if multipliers is None:
        multipliers = np.array([feature.multiplier for feature in fit.space.features])
    z = fit.points.values[position]
    all_squares = fit.space.per_feature(np.square(z - fit.run.step(step).centroids))
    all_parts = all_squares * np.square(multipliers)
    # From here on, only the clusters that the row may join count, in the order in which they win ties.
    clusters = fit.run.candidates.for_row(position, fit.k)
    squares, contributions = all_squares[clusters], all_parts[clusters]
    totals = contributions.sum(axis=1)
    tied = np.flatnonzero(totals <= totals.min() * (1 + ROUNDING)).tolist()
    others = tied[1:] or [place for place in np.argsort(totals, kind="stable")[:2].tolist() if place != tied[0]]
    # The other features' part is the sum before plus the sum after, since subtracting from the total would cancel.
    rest = np.zeros_like(contributions)
    rest[:, 1:] += np.cumsum(contributions[:, :-1], axis=1)
    rest[:, :-1] += np.cumsum(contributions[:, :0:-1], axis=1)[:, ::-1]
    flips = [
        [
            replace(flip, cluster=int(clusters[flip.cluster]))
            for flip in _flips(squares[:, j], rest[:, j], float(w), tied)
        ]
        if w or _has_value(fit, j, row)
        else []
        for j, w in enumerate(multipliers)
    ]
    runner_up = int(clusters[others[0]]) if others else None
    nearest_first = [*tied, *(place for place in np.argsort(totals, kind="stable").tolist() if place not in tied)]
    order = clusters[nearest_first].tolist()
    return Explanation(
        row, z, multipliers, all_parts, all_parts.sum(axis=1), order, order[: len(tied)], runner_up, flips
    )


def contribution_table(fit: Fit, why: Explanation) -> ResultTable:
    """Return each feature's part of each squared distance, the nearest centroids first."""
    total, values = len(why.multipliers), np.column_stack([why.contributions, why.squared_distances])
    nearest = why.order[:2]
    is_exam = fit.table.row_count <= 50  # Exam answers run to four decimals, and are often asked for unsquared.
    text = (lambda value: number(round(value, 8), 6)) if is_exam else aligned(why.squared_distances[nearest], 4)
    names, reach = [*fit.space.names, "Total, d²", "Distance, d"], (0.0, float(why.contributions[nearest].max()))
    columns = [
        ResultColumn(
            f"to {cluster + 1}",
            np.append(values[cluster], np.sqrt(values[cluster, -1])),
            text,
            reach if cluster in nearest else None,
            [total],
            cluster=cluster,
            without_bar=[total, total + 1],
        )
        for cluster in why.order
    ]
    first = ResultColumn("w² (z − c)²", names, strong=[total], tip="Each feature's contribution")
    state = "nearest to" if fit.recipe.connected else "in"
    subject = "Its group" if fit.recipe.by else f"Row {why.row + 1:,}"
    headline = f"{subject} is {state} cluster {why.cluster + 1}{', by a tie' if why.tie else ''}."
    return ResultTable("Contributions to each squared distance", [first, *columns], headline)


def input_table(fit: Fit, why: Explanation) -> ResultTable:
    space = fit.space
    z = [
        None if f.levels or f.location else why.z[block.start]
        for f, block in zip(space.features, space.blocks, strict=True)
    ]
    flips = [
        f"{flips[0].cluster + 1} at w = {number(flips[0].multiplier, 3)}" if flips else "never" for flips in why.flips
    ]
    about = "The cluster that this row would join, and at which multiplier, with the centroids held still"
    columns = [
        ResultColumn("Feature", space.names),
        ResultColumn("Value", raw_values(fit, why.row), lambda value: number(value, 5)),
        ResultColumn("z", z, "{:z.2f}".format),
        ResultColumn("w", why.multipliers, lambda value: number(value, 3)),
        ResultColumn("w²", why.multipliers**2, lambda value: number(value, 3)),
        ResultColumn("Would join", flips, tip=about),
    ]
    return ResultTable("Values, multipliers and flip points", columns)


def raw_values(fit: Fit, row: int, most: int | None = None) -> list[str | float]:
    """Return each feature's value before any fill, limit or log. A category gives its text."""
    return [
        float(fit.table.numbers(f.name)[row])
        if len(f.centers) == 1 and not f.levels
        else fit.table.column(f.name).cell(row)[:40]
        for f in fit.space.features[:most]
    ]


def distance_table(fit: Fit, step: int, multipliers: Floats) -> Floats:
    """(n, k) squared distances under these multipliers, one per feature."""
    points = fit.points.with_multipliers(fit.space.per_coordinate(multipliers.tolist()))
    centroids, rows = fit.run.step(step).centroids, len(fit.rows)
    return np.column_stack([own_distances(points, centroids, np.full(rows, c, np.int32)) for c in range(fit.k)])


def _has_value(fit: Fit, index: int, row: int) -> bool:
    feature = fit.space.features[index]
    if feature.levels is not None:
        return True
    return not np.isnan(feature.transform(np.asarray(feature.read(fit.table)[[row]], np.float64))).any()


def _flips(squares: Floats, rest: Floats, multiplier: float, tied: list[int]) -> list[Flip]:
    """d²(b) - d²(own) = lead_b + slope_b w² is a line in w², and the row flips where the first of them crosses 0."""
    own = tied[0]
    slopes, leads = _differences(squares, own), _differences(rest, own)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = -leads / slopes + 0.0
    crossings[tied] = multiplier**2
    flips = []
    if (falling := slopes < 0).any():
        cluster = int(np.flatnonzero(falling)[np.lexsort((slopes[falling], crossings[falling]))[0]])
        flips.append(Flip(float(np.sqrt(crossings[cluster])), cluster, True))
    # At exactly 0 the two are tied, which changes the cluster only if the other has the lower number.
    reached = (crossings > 0) | ((crossings == 0) & (np.arange(len(rest)) < own) & bool(rest.any()))
    if (rising := (slopes > 0) & reached).any():
        cluster = int(np.flatnonzero(rising)[np.lexsort((-slopes[rising], -crossings[rising]))[0]])
        flips.append(Flip(float(np.sqrt(crossings[cluster])), cluster, False))
    return sorted(flips, key=lambda flip: abs(flip.multiplier - multiplier))


def _differences(values: Floats, own: int) -> Floats:
    differences = values - values[own]
    return np.where(np.abs(differences) <= ROUNDING * values[own], 0.0, differences)
