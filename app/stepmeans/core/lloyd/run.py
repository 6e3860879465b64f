"""A finished run of Lloyd's algorithm, and its steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from stepmeans.core.arrays import Floats, Indices, Labels, Mask
from stepmeans.core.groups import members
from stepmeans.core.lloyd.candidates import Candidates
from stepmeans.core.lloyd.points import Points


@dataclass(frozen=True, eq=False)
class Step:
    kind: Literal["assign", "update", "pass"]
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
    candidates: Candidates = field(default_factory=Candidates)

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
        self.candidates.relabel(points, self.trail[position], np.flatnonzero(self.settled > position), labels)
        return labels

    def renumbered(self, order: Indices) -> "Run":
        """Return the same run with cluster order[i] as cluster i. Ties and refills keep their winners."""
        number = np.argsort(order).astype(np.int32)
        precedence, row_segments, cluster_segments = self.candidates
        if self.ties.any() or any(len(refilled) > 1 for refilled in self.refills.values()):
            precedence = number[self.candidates.clusters(len(order))].astype(np.int64)
            precedence = None if (np.diff(precedence) > 0).all() else precedence
        return replace(
            self,
            labels=number[self.labels],
            trail=np.ascontiguousarray(self.trail[:, order]),
            sizes=self.sizes[:, order],
            refills={at: {int(number[old]): row for old, row in rows.items()} for at, rows in self.refills.items()},
            grouping=None if self.grouping is None else number[self.grouping],
            candidates=Candidates(
                precedence, row_segments, None if cluster_segments is None else cluster_segments[order]
            ),
        )


def side_by_side(runs: Sequence[Run], segments: Labels, counted: Mask) -> Run:
    """Return one run from those of the segments, whose clusters are numbered one segment after another.

    A segment that has converged stands still while the others go on. Only those `counted` add to the objective.
    """
    iterations, sizes = max(run.iterations for run in runs), [len(run.centroids) for run in runs]

    def padded(values: np.ndarray, length: int = iterations) -> np.ndarray:
        return values[np.minimum(np.arange(length), len(values) - 1)]

    labels, settled = np.empty(len(segments), np.int32), np.empty(len(segments), np.uint16)
    refills: dict[int, dict[int, int]] = {}
    for run, rows, first in zip(runs, members(segments, len(runs)), np.cumsum([0, *sizes]).tolist(), strict=False):
        labels[rows], settled[rows] = run.labels + first, run.settled
        for at, refilled in run.refills.items():
            refills.setdefault(at, {}).update({first + cluster: int(rows[row]) for cluster, row in refilled.items()})
    moved = np.sum([padded(run.moved) for run in runs], axis=0)
    moved[0] = len(labels)
    objectives = [padded(run.objectives[run.grouping is not None :], 2 * iterations - 1) for run in runs]
    return Run(
        labels,
        settled,
        np.concatenate([padded(run.trail) for run in runs], axis=1),
        np.concatenate([padded(run.sizes) for run in runs], axis=1),
        moved,
        np.sum([padded(run.ties) for run in runs], axis=0),
        np.sum(np.array(objectives)[counted], axis=0),
        refills,
        None,
        all(run.converged for run in runs),
        Candidates(None, segments, np.repeat(np.arange(len(runs), dtype=np.int32), sizes)),
    )
