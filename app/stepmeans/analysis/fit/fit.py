"""A Fit: the clusters that a Recipe gives on a Table, with every step that led to them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stepmeans.analysis.fit.labeling import Labeling
from stepmeans.analysis.fit.preparation import Prepared
from stepmeans.analysis.fit.segments import Segments
from stepmeans.analysis.fit.space import Space
from stepmeans.analysis.recipe.defaults import set_aside_notes
from stepmeans.analysis.recipe.measures import ratio_by_cluster
from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.errors import Refusal
from stepmeans.core.lloyd.algorithm import variation
from stepmeans.core.lloyd.nearest import own_distances
from stepmeans.core.lloyd.points import Points
from stepmeans.core.lloyd.run import Run
from stepmeans.core.pca import Components, principal_components
from stepmeans.core.starts.search import Restart
from stepmeans.data.status import RowStatus
from stepmeans.data.table import Table, table_notes
from stepmeans.data.tariff.grouping import clustered_as, grouping_of, source_of
from stepmeans.data.words import cluster_title, count, listed

LAST = -1


@dataclass(frozen=True, eq=False)
class Fit:
    """Clusters count from 0 here, and from 1 wherever a user sees them. `run` holds centroids as z, unmultiplied."""

    recipe: Recipe
    prepared: Prepared
    run: Run
    components: Components
    restarts: tuple[Restart, ...] = ()
    """Empty for a given start."""
    search_notes: tuple[str, ...] = ()
    segments: Segments | None = None

    @property
    def table(self) -> Table:
        return self.prepared.table

    @property
    def space(self) -> Space:
        return self.prepared.space

    @property
    def points(self) -> Points:
        return self.prepared.points

    @property
    def rows(self) -> Indices:
        return self.prepared.rows

    @property
    def k(self) -> int:
        return len(self.run.centroids)

    @property
    def settings(self) -> Recipe:
        """The Recipe with the k that it came to, which a given start decides."""
        return self.recipe.but(k=self.k)

    @property
    def cluster_names(self) -> tuple[str, ...]:
        return (self.recipe.cluster_names + ("",) * self.k)[: self.k]

    @property
    def cluster_titles(self) -> list[str]:
        return [self.cluster_title(cluster) for cluster in range(self.k)]

    def cluster_title(self, cluster: int) -> str:
        return cluster_title(cluster, self.recipe.cluster_names)

    @cached_property
    def unmultiplied_components(self) -> Components:
        return unmultiplied_components(self.prepared)

    @property
    def notes(self) -> list[str]:
        """Sentences on whatever was set aside, left out or assumed."""
        notes = [*data_notes(self.prepared, self.recipe), *self.search_notes]
        if refilled := sorted({cluster + 1 for refills in self.run.refills.values() for cluster in refills}):
            notes.append(f"An empty cluster was refilled on the way: {listed([str(c) for c in refilled])}.")
        if ties := int(self.run.ties[-1]):
            notes.append(f"{count(ties, 'row')} equally near two centroids: {self.tie_rule}.")
        if not self.run.converged:
            notes.append(f"The run stopped at the cap of {self.run.iterations:,} iterations without converging.")
        return notes

    @property
    def tie_rule(self) -> str:
        if (precedence := self.run.candidates.precedence) is None:
            return "the lowest-numbered cluster wins"
        return (
            f"the cluster that started first wins, in the order {listed([str(c + 1) for c in precedence.tolist()], 20)}"
        )

    def variation(self, step: int = LAST) -> float:
        """Return the within-cluster variation of the grouping after a step."""
        is_passes = self.recipe.connected  # Then the centroids are always the means.
        return 2 * float(self.run.objectives[step]) if is_passes else variation(self.points, self.run, step)

    def position_of(self, row: int) -> int | None:
        """Where a row of the Table is among the clustered rows."""
        position = int(np.searchsorted(self.rows, row))
        return position if position < len(self.rows) and self.rows[position] == row else None

    def clustered_row(self, row: int) -> int:
        if (found := clustered_as(self.table, row)) is None:
            raise Refusal(f"Row {row + 1:,} is in no group. Choose a row that has a cluster.")
        return found

    def labels(self, step: int = LAST) -> Labels:
        """(n,) For an earlier step this takes a pass over the rows."""
        return self.run.labels_at(self.points, step)

    def centroids(self, step: int = LAST) -> Floats:
        """Return (k, coordinates) in the data's units. A feature with a log has its geometric mean."""
        return self.space.undo_logs(self.transformed_centroids(step))

    def transformed_centroids(self, step: int = LAST) -> Floats:
        """Return (k, coordinates) after any log."""
        own = self.space.to_own_units(self.run.step(step).centroids)
        for feature, block in zip(self.space.features, self.space.blocks, strict=True):
            if feature.multiplier or feature.levels is not None or feature.location:
                continue
            # With a zero multiplier, rows may have gaps here. The run counts those as z = 0; a reported mean must not.
            values = feature.transform(self.table.numbers(feature.name)[self.rows])
            position, assigns = self.run.position(step)
            if np.isnan(values).any() and (position or self.run.grouping is not None):
                labels = self.labels(step % self.run.step_count - assigns)
                weights = self.points.row_weights if len(self.points.row_weights) else np.ones(len(values))
                own[:, block.start] = ratio_by_cluster(values * weights, weights, labels, self.k)
        return own

    @cached_property
    def source_rows(self) -> tuple[Indices, Indices | slice, RowStatus]:
        """The rows of the file that have a cluster, the position of each among the clustered, and the status."""
        status = self.prepared.status
        if (grouping := grouping_of(self.table)) is None:
            return self.rows, slice(None), status
        of_groups, status = np.append(status.places, 0)[grouping.codes], grouping.source.status
        for place, reason in enumerate(self.prepared.status.reasons[1:], 1):
            status = status.marked(of_groups == place, *reason)
        positions = np.zeros(self.table.row_count, np.int64)
        positions[self.rows] = np.arange(len(self.rows))
        return (rows := status.labeled()), positions[grouping.codes[rows]], status

    def labeling(self) -> Labeling:
        """Return the rows of the file with their clusters. A row of a group has that group's distance."""
        (rows, positions, status), labels = self.source_rows, self.run.labels
        distances = own_distances(self.points, self.run.centroids, labels)
        return Labeling(
            source_of(self.table),
            rows,
            labels[positions],
            distances[positions],
            self.points.values[positions],
            self.components,
            status,
            self.cluster_names,
        )


def data_notes(prepared: Prepared, recipe: Recipe) -> list[str]:
    """Those of a Fit's notes that hold whatever the clusters are."""
    return [*table_notes(prepared.table), *set_aside_notes(prepared.table, recipe), *prepared.notes]


def unmultiplied_components(prepared: Prepared) -> Components:
    return principal_components(prepared.moments, np.sign(prepared.points.multipliers))
