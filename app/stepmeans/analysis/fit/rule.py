"""A Rule: the part of a Fit that labels other rows, without the rows that it was fitted on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.lookup import Lookup, lookup_of
from stepmeans.analysis.fit.segments import Segments
from stepmeans.analysis.fit.space import Space
from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.lloyd.nearest import own_distances
from stepmeans.core.pca import Components
from stepmeans.data.status import RowCode, RowReason
from stepmeans.data.steps.step import Step
from stepmeans.data.table import Table
from stepmeans.data.tariff.grouping import source_of
from stepmeans.data.words import cluster_title

Reading = Literal["number", "text", "any"]


@dataclass(frozen=True, eq=False)
class Rule:
    steps: tuple[Step, ...]
    """The data steps that the labels rest on."""
    sources: Mapping[str, Reading]
    """The columns that a table needs before those steps, with how each must be read."""
    space: Space
    centroids: Floats
    """(k, coordinates) as z, unmultiplied."""
    components: Components
    cluster_names: tuple[str, ...]
    sizes: Indices
    """(k,) rows in each cluster of the fit."""
    reach: Floats
    """(k,) the squared distance of each cluster's farthest row in the fit."""
    weight_gaps: str | None = None
    """The row weight, if the fit left rows out for lack of one. The Rule then does the same, so both agree."""
    precedence: Indices | None = None
    """(k,) the clusters in the order in which they win ties, where that is not by their numbers."""
    segments: Segments | None = None
    lookup: Lookup | None = None
    """Where there is one, it alone decides, and the centroids only describe the clusters."""

    @property
    def k(self) -> int:
        return len(self.centroids)

    def cluster_title(self, cluster: int) -> str:
        return cluster_title(cluster, self.cluster_names)


def rule_of(fit: Fit) -> Rule:
    run, table, reach = fit.run, fit.table, np.zeros(fit.k)
    np.maximum.at(reach, run.labels, own_distances(fit.points, run.centroids, run.labels))
    weight = fit.recipe.row_weight or ""
    weight_gaps = weight if RowReason(RowCode.GAP, weight) in fit.prepared.status.reasons else None
    # A feature whose multiplier is zero changes no label, so it is not needed.
    features = [feature for feature in fit.space.features if feature.multiplier]
    needed = [*(feature.name for feature in features), *fit.recipe.segments]
    codes = {*(feature.name for feature in features if feature.levels is not None), *fit.recipe.segments}
    if lookup := lookup_of(fit):
        table, weight_gaps, codes = source_of(table), None, {lookup.key}
        needed = [lookup.key] if lookup.key else list(fit.recipe.location or ())
    # The location of a new key is wanted but not needed, and so is a row weight.
    wanted = [weight_gaps, *(lookup.location.columns if lookup and lookup.location else ())]
    steps, _ = table.needed_for([*needed, *filter(None, wanted)])
    return Rule(
        tuple(outcome.step for outcome in steps),
        {name: _reading(table, name, name in codes) for name in table.needed_for(needed)[1]},
        fit.space,
        run.centroids,
        fit.components,
        fit.cluster_names,
        np.bincount(run.labels[fit.source_rows[1]], minlength=fit.k),
        reach,
        weight_gaps,
        # Only a tie among the fitted rows is a reason to depart from the plain rule.
        run.candidates.precedence if run.ties[-1] else None,
        fit.segments,
        lookup,
    )


def _reading(table: Table, name: str, is_code: bool) -> Reading:
    column = table.column(name)
    if column.numbers is not None:
        return "any" if is_code or column.set_aside else "number"
    return "text" if column.kind == "text" else "any"
