"""One moment of a Fit, with the labels worked out: what the views draw."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from stepmeans.analysis.fit.fit import LAST, Fit
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.lloyd.algorithm import cluster_objectives

Marks = Literal["step", "preview", "baseline"]


@dataclass(frozen=True, eq=False)
class Frame:
    fit: Fit
    index: int
    multipliers: Floats
    """One per feature. In a preview they are not the Fit's."""
    centroids: Floats
    labels: Labels
    sizes: Indices
    objective: float
    marked: Indices
    """Positions of the rows that changed cluster..."""
    marks: Marks
    """...in the latest assign step, under the previewed multipliers, or since the baseline."""
    known: dict[int, Labels]
    """The labels that went into this, by assign step. The next Frame mostly needs the same."""
    previewed_squares: Floats | None = None
    variation: float | None = None
    """The within-cluster variation. A preview is no step, and has none."""

    @property
    def is_preview(self) -> bool:
        return self.marks == "preview"

    @property
    def is_last(self) -> bool:
        return self.index == self.fit.run.step_count - 1

    def sums_of_squares(self) -> Floats:
        """(k,) each cluster's part of the objective. Outside a preview, this takes a pass over the rows."""
        if self.previewed_squares is not None:
            return self.previewed_squares
        return cluster_objectives(self.fit.points, self.centroids, self.labels)


def make_frame(fit: Fit, index: int = LAST, preview: Floats | None = None, previous: Frame | None = None) -> Frame:
    """With `preview`, the rows are reassigned to this step's centroids under those multipliers."""
    index %= fit.run.step_count
    step = fit.run.step(index)
    at_hand, known = previous.known if previous and previous.fit.run is fit.run else {}, {}

    def labels_after(step: int) -> Labels:
        known[step] = at_hand[step] if step in at_hand else fit.labels(max(step, 0))
        return known[step]

    # An update step keeps the labels and marks of the assign step before it: those rows are why the centroids move.
    assign = index - (step.kind == "update")
    labels = labels_after(assign)
    if preview is None:
        multipliers = np.array([feature.multiplier for feature in fit.space.features])
        moved = assign > 0 and fit.run.step(assign).moved
        marked = (
            np.flatnonzero(labels != labels_after(assign - (1 if step.kind == "pass" else 2)))
            if moved
            else np.empty(0, np.int64)
        )
        return Frame(
            fit,
            index,
            multipliers,
            step.centroids,
            labels,
            step.sizes,
            step.objective,
            marked,
            "step",
            known,
            None,
            fit.variation(index),
        )

    points = fit.points.with_multipliers(fit.space.per_coordinate(preview.tolist()))
    after = fit.run.candidates.nearest(points, step.centroids)
    marked = np.flatnonzero(after != labels)
    sizes = step.sizes + np.bincount(after[marked], minlength=fit.k) - np.bincount(labels[marked], minlength=fit.k)
    squares = cluster_objectives(points, step.centroids, after)
    total = float(squares.sum())
    return Frame(fit, index, preview, step.centroids, after, sizes, total, marked, "preview", known, squares)


def previewed_multipliers(fit: Fit, recipe: Recipe) -> Floats | None:
    """The Recipe's multipliers, if they are usable and are all that sets it apart from the Fit."""
    wanted, fitted = recipe.essentials(), fit.recipe.essentials()
    if recipe.connected or wanted == fitted or wanted.with_equal_multipliers() != fitted.with_equal_multipliers():
        return None
    multipliers = np.array([feature.multiplier for feature in wanted.features])
    return multipliers if multipliers.any() else None
