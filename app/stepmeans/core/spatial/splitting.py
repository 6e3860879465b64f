"""Cutting a cluster in two connected parts, at an edge of a random spanning tree."""

import numpy as np

from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.runtime.jit import kernel
from stepmeans.core.spatial.network import Network, squared_steps
from stepmeans.core.spatial.tournament import empty_queue, set_key


class Splitter:
    def __init__(self, network: Network, least: float, random: np.random.Generator) -> None:
        self._network, self._least, self._random = network, least, random
        self._steps = squared_steps(network) / network.lengths
        self._typical = float(self._steps.sum()) / max(len(self._steps), 1) + 1e-12
        self._queue = empty_queue(len(network.weights))

    def merge_and_split(self, labels: Indices, kept: int, gone: int, divided: int) -> Indices | None:
        """Return labels with two neighboring clusters as one and `divided` in two, or None if it is a single node.

        The cut leaves the parts as little short of their share as it can, and then lowers the objective most.
        """
        labels = np.where(labels == gone, kept, labels)
        nodes = np.flatnonzero(labels == (kept if divided == gone else divided))
        if len(nodes) < 2:
            return None
        # A tree of small steps keeps like with like. How much chance has a say varies from one tree to the next.
        blur = self._typical * 10 ** self._random.uniform(-2, 1)
        steps = (self._steps + blur) * self._random.random(len(self._steps))
        sums = np.zeros((len(nodes), 2 + self._network.values.shape[1]))
        links = np.full(len(labels), -1)
        _split(self._network, labels, nodes, gone, self._least, steps, *self._queue, links, sums)
        return labels


@kernel
def _split(
    network: Network,
    labels: Indices,
    order: Indices,
    spare: int,
    least: float,
    steps: Floats,
    keys: Floats,
    winners: Indices,
    parents: Indices,
    sums: Floats,
) -> None:
    """Give the best branch of the cluster that holds the nodes in `order` the label `spare`. The queue ends empty."""
    cluster, p = labels[order[0]], network.values.shape[1]

    # Prim's algorithm puts the nodes in an order in which each follows its parent. Those in the tree are labeled -1.
    node = order[0]
    for position in range(len(order)):
        order[position], labels[node] = node, -1
        for j in range(p):
            sums[position, j] = network.weights[node] * network.values[node, j]
        sums[position, p], sums[position, p + 1] = network.weights[node], network.shares[node]
        set_key(keys, winners, node, np.inf)
        for at in range(network.starts[node], network.starts[node + 1]):
            other = network.neighbors[at]
            if labels[other] == cluster and steps[network.via[at]] < keys[other]:
                parents[other] = position
                set_key(keys, winners, other, steps[network.via[at]])
        node = winners[1]
    for position in range(len(order) - 1, 0, -1):
        for j in range(p + 2):
            sums[parents[order[position]], j] += sums[position, j]

    best, least_short, most_gain = 1, np.inf, 0.0
    for position in range(1, len(order)):
        short = max(least - min(sums[position, p + 1], sums[0, p + 1] - sums[position, p + 1]), 0.0)
        weight, rest, gain = sums[position, p], sums[0, p] - sums[position, p], 0.0
        for j in range(p):
            difference = sums[position, j] / weight - (sums[0, j] - sums[position, j]) / rest
            gain += difference * difference * weight * rest
        if short < least_short or (short == least_short and gain > most_gain):
            best, least_short, most_gain = position, short, gain
    labels[order[0]] = cluster
    for position in range(1, len(order)):
        labels[order[position]] = spare if position == best else labels[order[parents[order[position]]]]
