"""The model points of one portfolio."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stepmeans.analysis.fit.preparation import Prepared
from stepmeans.analysis.model_points.segments import Segments
from stepmeans.analysis.recipe.recipe import ModelPointSettings, Recipe
from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.data.table import Table
from stepmeans.data.value import Value


class SavedPoints(Value, frozen=True):
    """What was chosen, as plain values: all else about the points follows from this and the Fit."""

    rows: tuple[int, ...]
    """Of the Table, from 0; one for each cluster."""
    factors: tuple[float, ...]
    centroids: tuple[tuple[float, ...], ...] = ()
    """As z, where segments were clustered on their own. Otherwise the clusters are the Fit's."""


@dataclass(frozen=True, eq=False)
class ModelPoints:
    """Point c stands for cluster c. With segments, the clusters are numbered one segment after another."""

    prepared: Prepared
    recipe: Recipe
    segments: Segments
    labels: Labels
    """(n,) the point that stands for each clustered row."""
    rows: Indices
    """(k,) of the Table."""
    factors: Floats
    """(k,) each multiplies its row as it stands."""

    @property
    def table(self) -> Table:
        return self.prepared.table

    @property
    def settings(self) -> ModelPointSettings:
        return settings_of(self.recipe)

    @property
    def k(self) -> int:
        return len(self.rows)

    @cached_property
    def sizes(self) -> Indices:
        return np.bincount(self.labels, minlength=self.k)

    @cached_property
    def point_segments(self) -> Labels:
        return self.segments.codes[np.searchsorted(self.prepared.rows, self.rows)]


def settings_of(recipe: Recipe) -> ModelPointSettings:
    return recipe.notes.model_points or ModelPointSettings()
