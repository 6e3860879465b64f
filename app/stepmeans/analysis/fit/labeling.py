"""Rows with their clusters: what an export writes, whether the rows were fitted or are new."""

from dataclasses import dataclass

from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.pca import Components
from stepmeans.data.status import RowStatus
from stepmeans.data.table import Table


@dataclass(frozen=True, eq=False)
class Labeling:
    table: Table
    rows: Indices
    """(n,) the rows of the Table that have a cluster."""
    labels: Labels
    """(n,) from 0; users see them from 1."""
    squared_distances: Floats
    """(n,) to the row's own centroid."""
    z: Floats
    """(n, coordinates) for `components.scores`."""
    components: Components
    status: RowStatus
    cluster_names: tuple[str, ...]
    """One for each cluster, blank where it has none."""

    @property
    def row_count(self) -> int:
        return self.table.row_count
