"""Cluster names belong to the rows that were named, whatever number a later Fit gives those rows."""

from dataclasses import dataclass, replace

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.results.comparison import migrate
from stepmeans.core.arrays import Indices, Labels


@dataclass(frozen=True, eq=False)
class Naming:
    """Names, with the clusters that they were given to. It leaves the rest of the Fit free to be collected."""

    names: tuple[str, ...]
    rows: Indices
    labels: Labels

    @classmethod
    def of(cls, fit: Fit, names: tuple[str, ...]) -> "Naming | None":
        return cls(names, fit.rows, fit.run.labels) if any(names) else None

    def onto(self, fit: Fit) -> Fit:
        """A name goes to the cluster that holds most of its rows and is mostly made of them, if there is one."""
        names = self.names if fit.run.labels is self.labels else self._followed(fit)
        return replace(fit, recipe=fit.recipe.with_notes(cluster_names=names))

    def _followed(self, fit: Fit) -> tuple[str, ...]:
        sizes = np.bincount(self.labels, minlength=len(self.names))
        named = [cluster for cluster, name in enumerate(self.names) if name]
        groups = np.full(len(sizes), -1, np.int32)  # The named alone, which keeps the table small at a large k.
        groups[named] = range(len(named))
        _, migration = migrate(self.rows, groups[self.labels], len(named), fit)
        names = [""] * fit.k
        for cluster, shared in zip(named, migration, strict=True):
            heir = int(shared.argmax())
            if 2 * shared[heir] > max(sizes[cluster], fit.run.sizes[-1][heir]):
                names[heir] = self.names[cluster]
        if tuple(names) == self.names + ("",) * (fit.k - len(self.names)):
            return self.names
        return tuple(names) if any(names) else ()
