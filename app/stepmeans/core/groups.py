"""Working with labels alone: who is in each cluster, and how far two groupings agree."""

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Labels


def members(labels: Labels, k: int) -> list[Indices]:
    """For each cluster, the positions of its rows, rising."""
    order = np.argsort(labels.astype(np.uint16) if k <= 2**16 else labels, kind="stable")  # 16 bits get a radix sort.
    return np.split(order, np.cumsum(np.bincount(labels, minlength=k))[:-1])


def sum_by(labels: Labels | Indices, values: Floats | None, k: int) -> Floats:
    """(k,) the sum of the values, or the number of rows, that each label has."""
    return np.bincount(labels, values, k).astype(np.float64, copy=False)


def contingency(first: Labels, second: Labels, shape: tuple[int, int], weights: Floats | None = None) -> Floats:
    """How many rows, or how much weight, each pair of labels has."""
    return sum_by(first.astype(np.int64) * shape[1] + second, weights, shape[0] * shape[1]).reshape(shape)


def best_pairs(counts: Floats | Indices) -> tuple[Indices, Indices]:
    """Lines of a contingency table, rising, and the column of each, paired so that they share the most rows."""
    from scipy.optimize import linear_sum_assignment

    return linear_sum_assignment(counts, maximize=True)


def adjusted_rand(counts: Floats) -> float:
    """Hubert and Arabie's index, from a table of row counts: 1 for the same grouping, about 0 for chance."""

    def pairs(sizes: Floats) -> float:
        return float((sizes * (sizes - 1)).sum() / 2)

    both, first, second = pairs(counts), pairs(counts.sum(axis=1)), pairs(counts.sum(axis=0))
    chance = first * second / (pairs(counts.sum(keepdims=True)) or 1.0)
    most = (first + second) / 2
    return 1.0 if most == both else (both - chance) / (most - chance)
