"""The model points of one portfolio."""

from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.fit import Fit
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
    """Only from format version 1, where segments had clusters apart from the Fit's. They replace its clusters."""


@dataclass(frozen=True, eq=False)
class ModelPoints:
    """Point c stands for cluster c of the Fit."""

    fit: Fit
    rows: Indices
    """(k,) of the Table."""
    factors: Floats
    """(k,) each multiplies its row as it stands."""

    @property
    def table(self) -> Table:
        return self.fit.table

    @property
    def settings(self) -> ModelPointSettings:
        return point_settings(self.fit.recipe)

    @property
    def sizes(self) -> Indices:
        return self.fit.run.sizes[-1]


def point_settings(recipe: Recipe) -> ModelPointSettings:
    return recipe.model_points or ModelPointSettings()


def segments_of(fit: Fit) -> tuple[Labels, Labels]:
    """Return the segment of each clustered row, and that of each cluster. Without segments, all are in one."""
    _, of_rows, of_clusters = fit.run.candidates
    if of_rows is None or of_clusters is None:
        return np.zeros(len(fit.rows), np.int32), np.zeros(fit.k, np.int32)
    return of_rows, of_clusters
