"""What sets each cluster apart: its centroid, the variance that is explained, its spread, and its telling rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.core import scaling
from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.groups import members
from stepmeans.core.lloyd.nearest import own_distances
from stepmeans.core.runtime.progress import QUIET, Progress

QUANTILES = [0.05, 0.25, 0.5, 0.75, 0.95]
_BINS = 48
_DIGITS = 12
"""Of a share. The rest is rounding, which would turn none into "<0.1%" and all into ">99.9%"."""


def standardized_centroids(fit: Fit) -> Floats:
    """(k, coordinates) in standard deviations from the mean, whichever scale the Recipe has, and unmultiplied."""
    offsets, _, variances = _offsets(fit)
    deviations = np.sqrt(variances)
    return offsets / np.where(deviations == 0, np.inf, deviations)


def variance_explained(fit: Fit) -> Floats:
    """(features,) the share of each one's variance that lies between clusters; NaN for a constant feature."""
    _, between, variances = _offsets(fit)
    totals = fit.space.per_feature(variances)
    return np.clip(fit.space.per_feature(between) / np.where(totals == 0, np.nan, totals), 0, 1).round(_DIGITS)


def share_explained(fit: Fit) -> float:
    """The same over all features together, multipliers included."""
    total = total_squares(fit)
    return max(0.0, round(1 - fit.run.objective / total, _DIGITS)) if total else 0.0


def total_squares(fit: Fit) -> float:
    """The objective of one cluster."""
    points, weights = fit.points, fit.points.weights_or_none
    weight = len(points.values) if weights is None else weights.sum()
    variance = fit.prepared.moments.variances @ np.square(points.multipliers)
    return float(variance * weight * scaling.degrees_of_freedom(len(points.values), weights))


def _offsets(fit: Fit) -> tuple[Floats, Floats, Floats]:
    """In z: the centroids less the mean, and each coordinate's variance between clusters and in all."""
    labels, weights, moments = fit.run.labels, fit.points.weights_or_none, fit.prepared.moments
    offsets, variances = fit.run.centroids - moments.means, moments.variances.copy()
    between = np.average(np.square(offsets), axis=0, weights=np.bincount(labels, weights, fit.k))
    between /= scaling.degrees_of_freedom(len(labels), weights)
    for feature, block in zip(fit.space.features, fit.space.blocks, strict=True):
        if feature.multiplier or feature.levels is not None or not feature.spread:
            continue
        # A zero multiplier lets gaps through as z = 0, which would water these figures down.
        z = feature.transform(fit.table.numbers(feature.name)[fit.rows]) / feature.spread
        known = ~np.isnan(z)
        z, own_weights = z[known], np.ones(known.sum()) if weights is None else weights[known]
        z -= scaling.mean(z, own_weights)
        totals = np.bincount(labels[known], own_weights, fit.k)
        means = np.bincount(labels[known], own_weights * z, fit.k) / np.where(totals == 0, np.nan, totals)
        offsets[:, block.start], variances[block] = means, scaling.standard_deviation(z, own_weights) ** 2
        between[block] = np.nansum(totals * means**2) / totals.sum() / scaling.degrees_of_freedom(len(z), own_weights)
    return offsets, between, variances


@dataclass(frozen=True, eq=False)
class Distribution:
    """One column of numbers by cluster, in the data's units and by row weight."""

    name: str
    log: bool
    """Whether the bins are even on a log scale, as they are for a feature with a log."""
    edges: Floats
    """(bins + 1,) over all but the farthest values, which count in the end bins."""
    shares: Floats
    """(k, bins) of each cluster."""
    quantiles: Floats
    """(k, 5) at QUANTILES; NaN for a cluster without a value."""


def distribution(fit: Fit, name: str, progress: Progress = QUIET) -> Distribution:
    values = fit.table.numbers(name)[fit.rows]
    labels, weights = fit.run.labels, fit.prepared.row_weights
    known = ~np.isnan(values) if weights is None else ~np.isnan(values) & (weights > 0)
    values, labels, weights = values[known], labels[known], None if weights is None else weights[known]
    quantiles, reach = np.full((fit.k, len(QUANTILES)), np.nan), []
    for cluster, rows in enumerate(members(labels, fit.k)):
        progress.check()
        if len(rows):
            own_weights = None if weights is None else weights[rows]
            low, *quantiles[cluster], high = scaling.quantiles(values[rows], own_weights, [0.005, *QUANTILES, 0.995])
            reach += [low, high]
    log = fit.recipe.feature(name).log and bool(len(values)) and bool(values.min() > 0)
    low, high = min(reach, default=0.0), max(reach, default=0.0)
    if log and high > low:
        edges = np.geomspace(low, high, _BINS + 1)
    elif high - low < 2**20 and (values == np.round(values)).all():
        width = np.ceil((high - low + 1) / _BINS)  # Whole numbers, evenly many to a bin, or the picture is a comb.
        edges, log = np.arange(np.floor(low) - 0.5, np.ceil(high) + width, width), False
    else:
        margin = (abs(low) / 2 or 0.5) * (low == high)
        edges, log = np.linspace(low - margin, high + margin, _BINS + 1), False
    bins = len(edges) - 1
    cells = labels * np.int64(bins) + np.searchsorted(edges[1:-1], values, side="right")
    shares = np.bincount(cells, weights, fit.k * bins).reshape(fit.k, bins)
    totals = shares.sum(axis=1, keepdims=True)
    return Distribution(name, log, edges, shares / np.where(totals == 0, 1, totals), quantiles)


@dataclass(frozen=True)
class TellingRow:
    row: int
    """Of the Table, from 0."""
    distance: float
    """To its centroid, not squared."""
    reason: str
    """What adds most to that distance, such as "high Severity"."""


def telling_rows(
    fit: Fit, count: int = 5, progress: Progress = QUIET, clusters: Sequence[int] | None = None
) -> list[tuple[list[TellingRow], list[TellingRow]]]:
    """For each cluster, the rows nearest its centroid and those farthest, the most extreme first. No row is both."""
    squared = own_distances(fit.points, fit.run.centroids, fit.run.labels)
    space = fit.space
    blocks, per_feature = space.blocks, space.per_feature

    def describe(position: int) -> TellingRow:
        offsets = (fit.points.values[position] - fit.run.centroids[fit.run.labels[position]]) * fit.points.multipliers
        place = int(per_feature(np.square(offsets)).argmax())
        feature, row = space.features[place], int(fit.rows[position])
        if feature.levels is None:
            reason = f"{'high' if offsets[blocks[place].start] > 0 else 'low'} {feature.name}"
        else:
            reason = f"{feature.name}: {fit.table.column(feature.name).cell(row).strip() or '(blank)'}"
        return TellingRow(row, float(np.sqrt(squared[position])), reason if squared[position] else "")

    found = []
    everyone = members(fit.run.labels, fit.k)
    for rows in everyone if clusters is None else [everyone[cluster] for cluster in clusters]:
        progress.check()
        typical = _lowest(squared[rows], min(count, (len(rows) + 1) // 2))
        rest = np.delete(rows, typical)
        unusual = rest[_lowest(-squared[rest], min(count, len(rest)))]
        found.append(([describe(position) for position in rows[typical]], [describe(position) for position in unusual]))
    return found


def _lowest(values: Floats, count: int) -> Indices:
    """Their positions, lowest first, and the earlier first among equals."""
    if not count:
        return np.empty(0, np.int64)
    near = np.flatnonzero(values <= np.partition(values, count - 1)[count - 1])
    return near[np.argsort(values[near], kind="stable")[:count]]
