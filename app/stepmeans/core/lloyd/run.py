"""A finished run of Lloyd's algorithm, and its steps."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.lloyd.nearest import relabel
from stepmeans.core.lloyd.points import Points


@dataclass(frozen=True, eq=False)
class Step:
    kind: Literal["assign", "update"]
    iteration: int
    """From 1."""
    objective: float
    centroids: Floats
    """(k, p) after the step."""
    sizes: Indices
    moved: int
    """Rows that changed cluster; all of them in a first assignment."""
    ties: int
    """Rows that were equally near two centroids."""
    refills: dict[int, int]
    """Each empty cluster, with the row that became its centroid."""


@dataclass(frozen=True, eq=False)
class Run:
    """Centroids are kept for every iteration. Labels would not fit, so `labels_at` derives them."""

    labels: Labels
    """(n,) from 0, after the last step."""
    settled: NDArray[np.uint16]
    """(n,) the position in `trail` from which a row has its last label."""
    trail: Floats
    """(iterations, k, p) the centroids that each assign step used."""
    sizes: Indices
    """(iterations, k) after each assign step."""
    moved: Indices
    ties: Indices
    objectives: Floats
    """After each step."""
    refills: dict[int, dict[int, int]]
    """By position in `trail`."""
    grouping: Labels | None
    """The start, where the run began with an update step."""
    converged: bool

    @property
    def centroids(self) -> Floats:
        return self.trail[-1]

    @property
    def objective(self) -> float:
        return float(self.objectives[-1])

    @property
    def iterations(self) -> int:
        return len(self.trail)

    @property
    def step_count(self) -> int:
        return len(self.objectives)

    def position(self, step: int) -> tuple[int, bool]:
        """Where in `trail` a step's centroids are, and whether it is an assign step."""
        position, assigns = divmod(range(self.step_count)[step] + (self.grouping is None), 2)
        return position, bool(assigns)

    def step(self, step: int) -> Step:
        position, assigns = self.position(step)
        iteration, objective = step % self.step_count // 2 + 1, float(self.objectives[step])
        centroids = self.trail[position]
        if assigns:
            moved, ties = int(self.moved[position]), int(self.ties[position])
            return Step("assign", iteration, objective, centroids, self.sizes[position], moved, ties, {})
        if position == 0 and self.grouping is not None:
            sizes = np.bincount(self.grouping, minlength=len(centroids))
        else:
            sizes = self.sizes[position - 1]
        return Step("update", iteration, objective, centroids, sizes, 0, 0, self.refills.get(position, {}))

    def labels_at(self, points: Points, step: int) -> Labels:
        position, assigns = self.position(step)
        position -= not assigns
        if position < 0 and self.grouping is not None:
            return self.grouping
        if position == self.iterations - 1:
            return self.labels
        labels = self.labels.copy()
        relabel(points, self.trail[position], np.flatnonzero(self.settled > position), labels)
        return labels

    def renumbered(self, order: Indices) -> "Run":
        """Cluster order[i] becomes cluster i. Ties are not broken again; see `search.in_order`."""
        number = np.argsort(order).astype(np.int32)
        grouping = None if self.grouping is None else number[self.grouping]
        trail, sizes = np.ascontiguousarray(self.trail[:, order]), self.sizes[:, order]
        refills = {at: {int(number[old]): row for old, row in rows.items()} for at, rows in self.refills.items()}
        return replace(self, labels=number[self.labels], trail=trail, sizes=sizes, refills=refills, grouping=grouping)
