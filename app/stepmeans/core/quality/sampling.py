"""A seeded sample of rows that stands in for a large table when clusters are judged."""

from typing import NamedTuple

import numpy as np

from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.groups import members
from stepmeans.core.lloyd.points import Points, weighty_rows
from stepmeans.core.runtime.progress import QUIET, Progress


class Sample(NamedTuple):
    rows: Indices
    """(m,) positions, cluster by cluster. Rows without weight are never among them."""
    weights: Floats
    """(m,) what each stands for. Those of a cluster add up to its whole row weight."""
    population: int
    """How many rows have weight."""

    @property
    def is_whole(self) -> bool:
        return len(self.rows) == self.population


def sample_by_cluster(
    points: Points, labels: Labels, k: int, whole_up_to: int, size: int, seed: int, progress: Progress = QUIET
) -> Sample:
    """Every row if there are few enough; otherwise about `size`, shared out by weight, but some from every cluster.

    A plain sample would lose a small cluster of outliers. Within a cluster this is priority sampling (Duffield,
    Lund and Thorup, 2007), which always keeps the heaviest rows.
    """
    weights = points.row_weights if len(points.row_weights) else np.ones(len(labels))
    population, totals = weighty_rows(points), np.bincount(labels, weights, k)
    quotas = np.maximum(np.rint(totals / totals.sum() * size), max(5, size // (20 * k))).astype(np.int64)
    chances = np.random.default_rng([seed, 0, 3]).random(len(labels))
    chosen, stands_for = [], []
    for rows, quota, total in zip(members(labels, k), quotas, totals, strict=True):
        progress.check()
        rows = rows[weights[rows] > 0]
        own = weights[rows]
        if population > whole_up_to and len(rows) > quota:
            delays = chances[rows] / own
            order = np.argpartition(delays, quota)
            kept = np.sort(order[:quota])
            rows, own = rows[kept], np.maximum(own[kept], 1 / delays[order[quota]])
            own *= total / own.sum()
        chosen.append(rows)
        stands_for.append(own)
    return Sample(np.concatenate(chosen), np.concatenate(stands_for), population)
