"""A Rule: the part of a Fit that labels other rows, without the rows that it was fitted on."""

from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.fit.space import FittedFeature, Space
from stepmeans.analysis.recipe.recipe import Ratio
from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.lloyd.nearest import own_distances
from stepmeans.core.pca import Components
from stepmeans.data.status import RowCode, RowReason
from stepmeans.data.words import cluster_title


@dataclass(frozen=True, eq=False)
class Rule:
    space: Space
    centroids: Floats
    """(k, coordinates) as z, unmultiplied."""
    components: Components
    cluster_names: tuple[str, ...]
    sizes: Indices
    """(k,) rows in each cluster of the fit."""
    reach: Floats
    """(k,) the squared distance of each cluster's farthest row in the fit."""
    weight_gaps: FittedFeature | None = None
    """The row weight, if the fit left rows out for lack of one. The Rule then does the same, so both agree."""

    @property
    def k(self) -> int:
        return len(self.centroids)

    def cluster_title(self, cluster: int) -> str:
        return cluster_title(cluster, self.cluster_names)


def rule_of(fit: Fit) -> Rule:
    run, reach = fit.run, np.zeros(fit.k)
    np.maximum.at(reach, run.labels, own_distances(fit.points, run.centroids, run.labels))
    return Rule(fit.space, run.centroids, fit.components, fit.cluster_names, run.sizes[-1], reach, weight_gaps(fit))


def weight_gaps(fit: Fit) -> FittedFeature | None:
    name = fit.recipe.row_weight
    if name is None or RowReason(RowCode.GAP, name) not in fit.prepared.status.reasons:
        return None
    return FittedFeature(name, 0.0, ratio=next((r for r in fit.recipe.ratios if r.name == name), None))


def source_columns(feature: FittedFeature) -> tuple[str, ...]:
    """The columns of the table that a feature is made from."""
    ratio: Ratio | None = feature.ratio
    return (feature.name,) if ratio is None else (ratio.numerator, ratio.denominator)


def needed_columns(space: Space) -> list[str]:
    """A feature whose multiplier is zero changes no label, so its columns are not needed."""
    return list(dict.fromkeys(name for f in space.features if f.multiplier for name in source_columns(f)))
