"""A name belongs to the rows that were named, whatever number a later Fit gives them, and only while it suits them."""

from dataclasses import dataclass, replace

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.core.arrays import Floats, Indices, Labels
from stepmeans.core.groups import contingency

_MOST_SHIFT = 0.4
"""Standard deviations. A cluster whose mean has moved further in any of the named features is another cluster."""
_MOST_SHIFT_UNUSED = 0.2
"""In a feature that has since been switched off, where a shift means that it was part of what set the cluster apart."""
_SAMPLED_CELLS = 500_000


@dataclass(frozen=True, eq=False)
class _Named:
    """Names, with what is needed to know their clusters again. The rest of the Fit is left free to be collected."""

    names: tuple[str, ...]
    row_count: int
    rows: Indices
    labels: Labels
    stride: int
    sample: Floats
    """Every so many rows, in standard deviations."""
    coordinates: list[str]

    @classmethod
    def of(cls, fit: Fit, names: tuple[str, ...]) -> "_Named":
        stride, spreads = fit.points.values.size // _SAMPLED_CELLS + 1, np.sqrt(fit.prepared.moments.variances)
        sample = fit.points.values[::stride] * (fit.points.multipliers > 0) / np.where(spreads == 0, 1, spreads)
        return cls(
            names, fit.table.row_count, fit.rows, fit.run.labels, stride, sample, list(fit.space.coordinate_names)
        )

    def heirs(self, fit: Fit) -> dict[int, str]:
        """Return the names by new cluster: one that has most of the rows, is mostly made of them, and is like them."""
        named = [cluster for cluster, name in enumerate(self.names) if name]
        if fit.run.labels is self.labels:
            return {cluster: self.names[cluster] for cluster in named}
        if fit.table.row_count != self.row_count:
            return {}
        sizes = np.bincount(self.labels, minlength=len(self.names))
        groups = np.full(len(sizes), -1, np.int32)  # Only the named count, which keeps the table small at a large k.
        groups[named] = range(len(named))
        _, migration = migrate(self.rows, groups[self.labels], len(named), fit)
        by_row = np.full(self.row_count, -1, np.int32)
        by_row[fit.rows] = fit.run.labels
        old, new = self.labels[:: self.stride], by_row[self.rows[:: self.stride]]
        in_use = [name for name, w in zip(fit.space.coordinate_names, fit.points.multipliers, strict=True) if w]
        limits, heirs = np.where(np.isin(self.coordinates, in_use), _MOST_SHIFT, _MOST_SHIFT_UNUSED), {}
        for cluster, shared in zip(named, migration, strict=True):
            heir = int(shared.argmax())
            is_mostly_same = 2 * shared[heir] > max(sizes[cluster], fit.run.sizes[-1][heir])
            if is_mostly_same and self._alike(old == cluster, new == heir, limits):
                heirs[heir] = self.names[cluster]
        return heirs

    def _alike(self, old: np.ndarray, new: np.ndarray, limits: np.ndarray) -> bool:
        if not (old.any() and new.any()):
            return True
        return bool((np.abs(self.sample[old].mean(axis=0) - self.sample[new].mean(axis=0)) <= limits).all())


@dataclass(frozen=True, eq=False)
class Naming:
    """Every name that was given and not taken away, the latest first. One that came off returns with its cluster."""

    layers: tuple[_Named, ...] = ()

    def renamed(self, fit: Fit, names: tuple[str, ...]) -> "Naming":
        """Return the Naming in which this Fit's clusters have these names, in place of those that they show."""
        shown = {*fit.cluster_names, *names}
        earlier = (
            replace(old, names=tuple("" if name in shown else name for name in old.names)) for old in self.layers
        )
        latest = [_Named.of(fit, names[: fit.k])] if any(names) else []
        return Naming((*latest, *(layer for layer in earlier if any(layer.names))))

    def onto(self, fit: Fit) -> Fit:
        heirs: dict[int, str] = {}
        for layer in reversed(self.layers):
            heirs |= layer.heirs(fit)
        names = tuple(heirs.get(cluster, "") for cluster in range(fit.k))
        if names == fit.cluster_names:
            return fit
        return replace(fit, recipe=fit.recipe.but(cluster_names=names if heirs else ()))


def migrate(rows: Indices, groups: Labels, count: int, current: Fit) -> tuple[Labels, Indices]:
    """Return the earlier group of each of the Fit's rows, or -1 for none; and (count, k) the rows from each to each."""
    by_row = np.full(current.table.row_count, -1, np.int32)
    by_row[rows] = groups
    before = by_row[current.rows]
    return before, contingency(before + 1, current.run.labels, (count + 1, current.k))[1:].astype(np.int64)
