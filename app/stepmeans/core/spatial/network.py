"""Places and their edges, made ready for the search for territories."""

from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Mask
from stepmeans.core.groups import sum_by


class Network(NamedTuple):
    """n nodes, each a place or a connected block of places. Labels are int64 here, as the kernels take one type."""

    values: Floats
    """(n, p) already multiplied."""
    weights: Floats
    """(n,) all above 0."""
    shares: Floats
    """(n,) of the exposure."""
    edges: Indices
    """(m, 2) each pair once."""
    lengths: Floats
    """(m,) how many edges between places each edge stands for."""
    starts: Indices
    """(n + 1,) where each node's run begins in the next two."""
    neighbors: Indices
    via: Indices
    """The edge that leads to each neighbor."""


def make_network(values: Floats, weights: Floats, shares: Floats, edges: Indices, lengths: Floats) -> Network:
    """Return the network, with loops dropped and the edges between one pair of nodes added together."""
    n = len(weights)
    low, high = np.minimum(*edges.T), np.maximum(*edges.T)
    keys, same = np.unique((low * n + high)[low < high], return_inverse=True)
    edges = np.column_stack(np.divmod(keys, n))
    ends = edges.ravel()
    order = np.argsort(ends, kind="stable")
    starts = np.append(0, np.cumsum(np.bincount(ends, minlength=n)))
    lengths = sum_by(same, lengths[low < high], len(keys))
    return Network(np.ascontiguousarray(values), weights, shares, edges, lengths, starts, ends[order ^ 1], order // 2)


def merged(network: Network, labels: Indices) -> Network:
    """Return the network that has one node for each label."""
    means, weights = centroids(network, labels)
    shares = sum_by(labels, network.shares, len(weights))
    return make_network(means, weights, shares, labels[network.edges], network.lengths)


def centroids(network: Network, labels: Indices) -> tuple[Floats, Floats]:
    """Return each cluster's mean and its weight. No cluster may be empty."""
    weights = sum_by(labels, network.weights, 0)
    sums = np.column_stack([sum_by(labels, network.weights * column, 0) for column in network.values.T])
    return sums / weights[:, None], weights


def errors(network: Network, labels: Indices) -> Floats:
    """Return each cluster's part of the k-means objective."""
    squares = np.square(network.values - centroids(network, labels)[0][labels]).sum(axis=1)
    return sum_by(labels, network.weights * squares, 0)


def merge_rises(network: Network) -> Floats:
    """Return, for each edge, how much the objective rises if its two nodes become one."""
    (a, b), weights = network.edges.T, network.weights
    return squared_steps(network) * weights[a] * weights[b] / (weights[a] + weights[b])


def squared_steps(network: Network) -> Floats:
    """Return the squared distance between the values at the two ends of each edge."""
    return np.square(network.values[network.edges[:, 0]] - network.values[network.edges[:, 1]]).sum(axis=1)


def is_cut(network: Network, labels: Indices) -> Mask:
    """Return whether each edge lies between two clusters."""
    return labels[network.edges[:, 0]] != labels[network.edges[:, 1]]


def cost(network: Network, labels: Indices, beta: float) -> float:
    """Return the k-means objective plus β for each cut edge."""
    return float(errors(network, labels).sum() + beta * network.lengths[is_cut(network, labels)].sum())


def pieces(n: int, edges: Indices) -> Indices:
    """Return the number of the connected piece that each of n nodes is in."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(edges)), (edges[:, 0], edges[:, 1])), (n, n))
    return connected_components(links, directed=False)[1].astype(np.int64)
