"""Connected territories: k clusters of places, each in one piece and with a least share of the exposure."""

from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.errors import Refusal
from stepmeans.core.groups import sum_by
from stepmeans.core.lloyd.points import Points
from stepmeans.core.runtime.progress import QUIET, Progress
from stepmeans.core.spatial.network import Network, errors, is_cut, make_network, pieces
from stepmeans.core.spatial.search import Search
from stepmeans.core.spatial.shares import default_share, percent, require_room, with_shares
from stepmeans.core.spatial.ward import ward_merges

# At the start, all the borders together cost this share of the objective. At a half, the search sometimes gave up
# more of the objective for short borders than it had won from Ward's start.
_BORDER_PRICE = 1 / 3
_GRID = 2.0**-20
_SHARE_GRID = 2.0**-44


class Territories(NamedTuple):
    """Every pass of the search. The first is Ward's start and the last is the result."""

    labels: Labels
    """(passes, n) from 0. In every pass, each cluster is one piece and has the least share."""
    centroids: Floats
    """(passes, k, p) unmultiplied. A cluster with no weight has its plain mean."""
    objectives: Floats
    """(passes,) of k-means, without the cost of borders."""
    cut_edges: Indices
    """(passes,) edges between two clusters."""
    beta: float
    """The cost of a cut edge. The objective plus β times the cut edges falls from pass to pass."""
    least_share: float


def connected_territories(
    points: Points,
    edges: Indices,
    exposure: Floats,
    k: int,
    least_share: float | None = None,
    seed: int = 0,
    progress: Progress = QUIET,
) -> Territories:
    """Return the passes of a search for k territories. With no share given, the default is used, or less if need be."""
    if not (np.isfinite(exposure).all() and (exposure >= 0).all()):
        raise Refusal("A place has negative or missing exposure. Correct its rows, or leave them out.")
    n, random = len(exposure), np.random.default_rng(seed)
    edges = edges.astype(np.int64).reshape(-1, 2)
    require_room(exposure, pieces(n, edges), k, least_share or 0.0)
    weights = points.row_weights if points.row_weights.any() else np.ones(n)
    network, unit = _rounded_network(points, weights, exposure, edges)
    merges = ward_merges(network, k, progress)

    default = default_share(exposure, k)
    for share in (default, default / 4, 0.0) if least_share is None else (least_share,):
        least = max(share - n * _SHARE_GRID, 0.0)
        start = with_shares(network, pieces(n, merges), least, random, progress)
        if start is not None:
            break
    if start is None:
        raise Refusal(
            f"No way was found to make {k:,} connected territories with {percent(share)} of the exposure each. "
            "Lower the least share, or k."
        )

    passes, beta = [start], 0.0
    objective, cut = float(errors(network, start).sum()), int(is_cut(network, start).sum())
    if cut and objective > _GRID**3:  # Otherwise there is no border to move, or nothing to gain by it.
        beta = _BORDER_PRICE * objective / cut
        passes += Search(network, merges, beta, least, random, progress).passes(start)
    centroids, objectives = zip(*(_measure(points, weights, labels, progress) for labels in passes), strict=True)
    cut_edges = np.array([is_cut(network, labels).sum() for labels in passes])
    return Territories(
        np.array(passes, np.int32), np.array(centroids), np.array(objectives), cut_edges, beta * unit, share
    )


def _rounded_network(points: Points, weights: Floats, exposure: Floats, edges: Indices) -> tuple[Network, float]:
    """Return the places in standard units, and the objective that one such unit stands for.

    The search would magnify a difference in the last digit, as from summing in another order, so all is rounded.
    """
    values = (points.values - points.origin) * points.multipliers
    # A wild value with no weight must not sway the search through the trace of weight that it gets below.
    low, high = values[weights > 0].min(axis=0), values[weights > 0].max(axis=0)
    values = np.clip(values, low, high) - low
    values -= np.average(values, axis=0, weights=weights)
    variance = float(np.average(np.square(values).sum(axis=1), weights=weights))
    values = _on_grid(values / np.sqrt(variance), _GRID) if variance else np.zeros_like(values)
    # A trace of weight gives every cluster a mean, and sends a place with no weight to the neighbors that it is like.
    rounded = np.maximum(_on_grid(weights / weights.mean(), _GRID), _GRID)
    shares = _on_grid(exposure / (exposure.sum() or 1.0), _SHARE_GRID)
    return make_network(values, rounded, shares, edges, np.ones(len(edges))), variance * float(weights.mean())


def _on_grid(values: Floats, step: float) -> Floats:
    return np.round(values / step) * step


def _measure(points: Points, weights: Floats, labels: Indices, progress: Progress) -> tuple[Floats, float]:
    """Return the centroids and the objective, from the values as they were given."""
    progress.check()
    offsets = points.values - points.origin
    counted = np.where(sum_by(labels, weights, 0)[labels] > 0, weights, 1.0)
    sums = np.column_stack([sum_by(labels, counted * column, 0) for column in offsets.T])
    means = sums / sum_by(labels, counted, 0)[:, None]
    squares = np.square((offsets - means[labels]) * points.multipliers).sum(axis=1)
    return points.origin + means, float((weights * squares).sum())
