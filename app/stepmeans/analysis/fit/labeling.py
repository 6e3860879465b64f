"""Rows with their clusters: what an export writes, whether the rows were fitted or are new."""

from dataclasses import dataclass

from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.errors import Refusal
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
    squared_distances: Floats | None
    """(n,) to the row's own centroid. New rows that go by a lookup have neither this nor z."""
    z: Floats | None
    """(n, coordinates) for `components.scores`."""
    components: Components
    status: RowStatus
    cluster_names: tuple[str, ...]
    """One for each cluster, blank where it has none."""

    def scores(self, count: int, rows: slice = slice(None)) -> Floats:
        if self.z is None:
            raise Refusal("These rows were labeled by a lookup, so they have no component scores.")
        return self.components.scores(self.z[rows], count)

    @property
    def row_count(self) -> int:
        return self.table.row_count
