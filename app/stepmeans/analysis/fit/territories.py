"""Connected territories as a run that can be stepped through. Its steps are passes, not those of Lloyd's algorithm."""

from dataclasses import dataclass, field, replace

import numpy as np

from stepmeans.analysis.fit.preparation import Prepared
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.arrays import Indices, Labels
from stepmeans.core.groups import sum_by
from stepmeans.core.lloyd.algorithm import objective
from stepmeans.core.lloyd.points import Points
from stepmeans.core.lloyd.run import Run, Step
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.tariff.location import Places, places_of
from stepmeans.data.words import count, number, percent


@dataclass(frozen=True, eq=False)
class Passes(Run):
    every: Labels = field(kw_only=True)
    """(passes, n) the labels after each pass."""

    @classmethod
    def of(cls, points: Points, every: Labels) -> "Passes":
        k, weights = int(every.max()) + 1, points.weights_or_none

        def means(labels: Labels) -> np.ndarray:
            # A territory with no weight has its plain mean.
            own = np.ones(len(labels)) if weights is None else weights + (sum_by(labels, weights, k) == 0)[labels]
            return (
                np.column_stack([sum_by(labels, x * own, k) for x in points.values.T]) / sum_by(labels, own, k)[:, None]
            )

        trail = np.array([means(labels) for labels in every])
        return cls(
            labels=every[-1],
            settled=np.zeros(every.shape[1], np.uint16),
            trail=trail,
            sizes=np.array([np.bincount(labels, minlength=k) for labels in every]),
            moved=np.append(every.shape[1], (every[1:] != every[:-1]).sum(axis=1)),
            ties=np.zeros(len(every), np.int64),
            objectives=np.array([objective(points, *pair) for pair in zip(trail, every, strict=True)]),
            refills={},
            grouping=None,
            converged=True,
            every=every,
        )

    def position(self, step: int) -> tuple[int, bool]:
        return range(self.step_count)[step], True

    def step(self, step: int) -> Step:
        return replace(super().step(step), kind="pass", iteration=step % self.step_count + 1)

    def labels_at(self, points: Points, step: int) -> Labels:
        return self.labels if step % self.step_count == self.step_count - 1 else self.every[step]

    def renumbered(self, order: Indices) -> Run:
        return replace(super().renumbered(order), every=np.argsort(order).astype(np.int32)[self.every])  # type: ignore[call-arg]


def connected_run(prepared: Prepared, recipe: Recipe, progress: Progress) -> tuple[Passes, list[str]]:
    """Return the passes, and notes."""
    from stepmeans.core.spatial.cells import land_edges
    from stepmeans.core.spatial.territories import connected_territories

    table, points, rows = prepared.table, prepared.points, prepared.rows
    places = places_of(table)
    assert places
    places = places if len(places.rows) == len(rows) else Places(places.location, places.xy, rows)
    progress.report("Finding neighbors")
    edges = land_edges(places.xy[rows], places.edges, places.cells)
    measure = recipe.exposure or recipe.row_weight
    exposure = np.nan_to_num(table.numbers(measure)[rows]) if measure else np.ones(len(rows))
    exposure = exposure if prepared.held_out is None else np.where(prepared.held_out, 0.0, exposure)
    found = connected_territories(points, edges, exposure, recipe.k, recipe.min_share, recipe.seed, progress)
    notes = [
        f"Each territory is one piece, with at least {percent(found.least_share, 2)} of the {measure or 'places'}. "
        "This is not Lloyd's algorithm: its steps are passes, and a place need not be with its nearest centroid.",
        f"Each of the {count(int(found.cut_edges[-1]), 'border')} between neighbors costs {number(found.beta)} "
        "besides the objective, which keeps the territories compact.",
    ]
    if islands := int(places.cells.island.max()):
        notes.append(f"{count(islands, 'island')} counted as touching the nearest land.")
    spots = np.column_stack([places.xy[rows], found.labels[-1]])
    if not recipe.by and len(np.unique(spots, axis=0)) > len(np.unique(spots[:, :2], axis=0)):
        notes.append(
            "Some rows at one point are in different territories, and a new row there joins the first of them. "
            "To keep them together, cluster by a key such as the postcode."
        )
    return Passes.of(points, found.labels.astype(np.int32)), notes
