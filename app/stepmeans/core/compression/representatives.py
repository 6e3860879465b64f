"""Choosing one real row to stand for each cluster.

The row nearest a centroid is less extreme than its cluster, always in the same way, so such rows understate whatever
is convex in the features and the errors add up. Here the rows are chosen together instead, so that their errors
cancel: counted by their clusters' sizes, they should match the portfolio in each column and in a few hundred random
probes, while each stays near the middle of its cluster.
"""

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Labels, Singles
from stepmeans.core.compression.probes import probe_gaps, whitening
from stepmeans.core.runtime import lanes
from stepmeans.core.runtime.jit import kernel
from stepmeans.core.runtime.progress import QUIET, Progress

_PROBES = 384
_LINEAR = 0.55  # The columns count for less than the probes, since calibration mends what is left of them.
_CANDIDATES = 40_000
_COOLING = np.geomspace(2, 0.06, 40)  # Temperatures, as shares of the cost per cluster after a plain descent.
_SWEEPS = 30
_LANES = 16
_BLOCK = 2**14


def nearest_rows(squared_distances: Floats, labels: Labels, k: int) -> Indices:
    """(k,) the row nearest each centroid; the first, among equals."""
    least = np.full(k, np.inf)
    np.minimum.at(least, labels, squared_distances)
    rows = np.flatnonzero(squared_distances <= least[labels] * (1 + 1e-9))
    return rows[np.unique(labels[rows], return_index=True)[1]]


def balanced_rows(
    values: Floats, zeros: Floats, labels: Labels, k: int, random: np.random.Generator, progress: Progress = QUIET
) -> Indices:
    """(k,) a row of each cluster, for (n, p) values on a common scale. `zeros` is where each column's own 0 is."""
    (n, p), sizes = values.shape, np.bincount(labels, minlength=k)
    if n == k:
        return np.argsort(labels)
    stretch = whitening(values)
    middles = np.column_stack([np.bincount(labels, column, k) / sizes for column in values.T])
    distances = np.empty(n)
    for block in (slice(start, start + _BLOCK) for start in range(0, n, _BLOCK)):
        progress.check()
        distances[block] = np.square((values[block] - middles[labels[block]]) @ stretch).sum(axis=1)
    rows, starts = _candidates(distances, labels, sizes)

    count = min(_PROBES, 32 * (1 + k // 8))  # Few points can balance only few probes.
    gaps = np.zeros((len(rows), count + p + -p % _LANES), np.float32)
    gaps[:, :count] = probe_gaps(values, zeros, stretch, rows, count, random, progress)
    gaps[:, count : count + p] = _LINEAR * (values[rows] - sizes @ middles / n) @ stretch
    return rows[_anneal(gaps, distances[rows], starts, sizes.astype(np.float32), random, progress)]


def _candidates(distances: Floats, labels: Labels, sizes: Indices) -> tuple[Indices, Indices]:
    """Rows by cluster, from its middle outward and thinned evenly if many; and where each cluster starts."""
    order = np.lexsort((distances.astype(np.float32), labels))
    kept = np.minimum(sizes, max(8, _CANDIDATES // len(sizes)))
    starts = np.append(0, np.cumsum(kept))
    owners = np.repeat(np.arange(len(sizes)), kept)
    ranks = (np.arange(starts[-1]) - starts[owners]) * sizes[owners] // kept[owners]
    return order[(np.cumsum(sizes) - sizes)[owners] + ranks], starts


def _anneal(
    gaps: Singles, distances: Floats, starts: Indices, sizes: Singles, random: np.random.Generator, progress: Progress
) -> Indices:
    """One candidate per cluster, for a low cost |sum size gap|² + sum size² distance."""
    chosen = starts[:-1].copy()
    costs = (distances + np.einsum("ij,ij->i", gaps, gaps)) * np.repeat(sizes.astype(np.float64) ** 2, np.diff(starts))
    mismatch = sizes @ gaps[chosen]

    def sweep(costs: Floats) -> int:
        progress.check()
        return int(_sweep(gaps.reshape(-1), costs, starts, sizes, chosen, mismatch))

    def descend() -> float:
        for _ in range(_SWEEPS):
            if not sweep(costs):
                break
        return float(mismatch @ mismatch + np.square(sizes) @ distances[chosen])

    # The least cost after Gumbel noise is a draw from the Boltzmann distribution at that temperature.
    noise = random.gumbel(size=2 * len(costs))
    for temperature in _COOLING * descend() / len(sizes):
        sweep(costs - temperature * noise[random.integers(len(costs)) :][: len(costs)])
    descend()
    return chosen


@kernel
def _sweep(gaps: Singles, costs: Floats, starts: Indices, sizes: Singles, chosen: Indices, mismatch: Singles) -> int:
    """Give each cluster in turn its best row, given all the others. Return how many changed.

    With the cluster's own row taken out of the mismatch, row i adds 2 size (mismatch · gap_i) + cost_i.
    """
    width, changed = len(mismatch), 0
    parts = np.empty(_LANES, np.float32)
    for cluster in range(len(chosen)):
        size, best, least = sizes[cluster], chosen[cluster], np.inf
        for j in range(width):
            mismatch[j] -= size * gaps[best * width + j]
        for row in range(starts[cluster], starts[cluster + 1]):
            products = lanes.repeat(np.float32(0), _LANES)
            for j in range(0, width, _LANES):
                products = products + lanes.load(mismatch, j, _LANES) * lanes.load(gaps, row * width + j, _LANES)
            lanes.store(parts, 0, products)
            cost = costs[row]
            for lane in range(_LANES):
                cost += 2 * size * parts[lane]
            if cost < least:
                best, least = row, cost
        for j in range(width):
            mismatch[j] += size * gaps[best * width + j]
        changed += best != chosen[cluster]
        chosen[cluster] = best
    return changed
