"""Moving nodes across borders, while every cluster stays in one piece and keeps its share."""

import math
from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Mask
from stepmeans.core.groups import sum_by
from stepmeans.core.runtime.jit import inlined, kernel
from stepmeans.core.runtime.progress import Progress
from stepmeans.core.spatial.network import Network, centroids, is_cut

_BATCH = 60_000  # Nodes looked at between two checks for a cancel.
_DETOUR = 64  # A way around a node is sought among this many others. If it is longer, the node stays.


class _State(NamedTuple):
    labels: Indices
    means: Floats
    weights: Floats
    shares: Floats
    sizes: Indices
    foreign: Indices
    """(n,) how many of a node's neighbors are in another cluster."""
    marks: Indices
    queue: Indices


def anneal(
    network: Network,
    labels: Indices,
    beta: float,
    least: float,
    temperatures: Floats,
    random: np.random.Generator,
    progress: Progress,
    loose: Mask | None = None,
) -> Indices:
    """Return the labels after a sweep at each temperature. Only the borders of `loose` clusters move, or all."""
    n = len(labels)
    means, weights = centroids(network, labels)
    foreign = np.bincount(network.edges[is_cut(network, labels)].ravel(), minlength=n)
    shares, sizes = sum_by(labels, network.shares, 0), np.bincount(labels)
    state = _State(labels.copy(), means, weights, shares, sizes, foreign, np.zeros(n, np.int64), np.empty(n, np.int64))
    loose = np.ones(len(weights), np.bool_) if loose is None else loose
    sweeps = max(1, _BATCH // (n + n * means.shape[1] // 16))
    for start in range(0, len(temperatures), sweeps):
        progress.check()
        _sweep(network, state, loose, beta, least, temperatures[start : start + sweeps], int(random.integers(2**62)))
    return state.labels


@kernel
def _sweep(
    network: Network, state: _State, loose: Mask, beta: float, least: float, temperatures: Floats, draw: int
) -> None:
    values, starts, neighbors = network.values, network.starts, network.neighbors
    labels, means, weights, shares, sizes, foreign, marks, queue = state
    mark = 0
    for node in range(len(labels)):
        marks[node] = 0
    for temperature in temperatures:
        for node in range(len(labels)):
            if foreign[node] == 0:
                continue
            # This is Knuth's linear congruential generator, of which only the high bits are used.
            draw = draw * 6364136223846793005 + 1442695040888963407
            pick = (((draw >> 48) & 0xFFFF) * foreign[node]) >> 16
            old = new = labels[node]
            for at in range(starts[node], starts[node + 1]):
                new = labels[neighbors[at]]
                pick -= new != old
                if pick < 0:
                    break
            if not (loose[old] or loose[new]) or sizes[old] == 1 or shares[old] - network.shares[node] < least:
                continue

            weight = network.weights[node]
            to_old = to_new = border = 0.0
            for j in range(values.shape[1]):
                to_old += (values[node, j] - means[old, j]) * (values[node, j] - means[old, j])
                to_new += (values[node, j] - means[new, j]) * (values[node, j] - means[new, j])
            for at in range(starts[node], starts[node + 1]):
                label = labels[neighbors[at]]
                border += network.lengths[network.via[at]] * ((label == old) - (label == new))
            joining, leaving = weight / (weights[new] + weight), weight / (weights[old] - weight)
            rise = joining * weights[new] * to_new - leaving * weights[old] * to_old + beta * border
            chance = (((draw >> 24) & 0xFFFFFF) + 1) / 2**24
            if rise >= 0 and (rise >= 12 * temperature or rise >= -temperature * math.log(chance)):
                continue
            mark += 2
            if not _has_detour(starts, neighbors, labels, node, marks, mark, queue):
                continue

            for j in range(values.shape[1]):
                means[old, j] -= leaving * (values[node, j] - means[old, j])
                means[new, j] += joining * (values[node, j] - means[new, j])
            for cluster, sign in (old, -1), (new, 1):
                weights[cluster] += sign * weight
                shares[cluster] += sign * network.shares[node]
                sizes[cluster] += sign
            labels[node] = new
            for at in range(starts[node], starts[node + 1]):
                change = (labels[neighbors[at]] == old) - (labels[neighbors[at]] == new)
                foreign[neighbors[at]] += change
                foreign[node] += change


@inlined
def _has_detour(
    starts: Indices, neighbors: Indices, labels: Indices, node: int, marks: Indices, mark: int, queue: Indices
) -> bool:
    """Return whether the node's neighbors in its cluster reach one another without it."""
    sought = 0
    for at in range(starts[node], starts[node + 1]):
        if labels[neighbors[at]] == labels[node]:
            marks[neighbors[at]], queue[0] = mark - 1, neighbors[at]
            sought += 1
    marks[node] = marks[queue[0]] = mark
    head, tail = 0, 1
    while sought > 1 and head < tail and head < _DETOUR:
        for at in range(starts[queue[head]], starts[queue[head] + 1]):
            other = neighbors[at]
            if marks[other] != mark and labels[other] == labels[node]:
                sought -= marks[other] == mark - 1
                marks[other], queue[tail] = mark, other
                tail += 1
        head += 1
    return sought <= 1
