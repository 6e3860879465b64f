"""The part of a Rule that gives a cluster by a row's key or place, where groups or territories were clustered."""

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.core.arrays import Labels
from stepmeans.data.levels import as_fitted
from stepmeans.data.table import Table
from stepmeans.data.tariff.location import Location, places_of
from stepmeans.data.value import Value
from stepmeans.data.words import count, quoted


class Lookup(Value, frozen=True):
    key: str
    """Blank for connected territories of single rows, which go by their places alone."""
    values: tuple[str, ...]
    """The groups' keys, as levels. Those that were left out are not among them."""
    clusters: tuple[int, ...]
    location: Location | None = None
    places: tuple[tuple[float, float] | None, ...] = ()
    """In kilometers, for each cluster listed."""
    left_out: tuple[str, ...] = ()
    """The keys that the fit located and still left out. They take no cluster from a place nearby."""

    def labels(self, table: Table) -> tuple[Labels, list[str]]:
        """Return each row's cluster, or -1 for a blank key, -2 for an unknown one, -3 for one left out; and notes."""
        labels, notes = np.full(table.row_count, -1, np.int32), []
        if self.key:
            found = as_fitted(table, table.column(self.key), self.values + self.left_out)
            known = dict(zip(self.values, self.clusters, strict=True)) | dict.fromkeys(self.left_out, -3)
            labels = np.array([*(known.get(name, -2) for name in found.names), -1], np.int32)[found.codes]
        strangers = np.flatnonzero(labels == (-2 if self.key else -1))
        located = [at for at, place in enumerate(self.places) if place]
        if self.location and located and len(strangers) and all(map(table.has, self.location.columns)):
            from stepmeans.core.spatial.neighbors import nearest_place

            known_xy = np.array([self.places[at] for at in located])
            nearest = nearest_place(known_xy, xy := self.location.kilometers(table)[strangers])
            placed = strangers[nearest >= 0]
            labels[placed] = np.array(self.clusters)[located][nearest[nearest >= 0]]
            farthest = np.linalg.norm(xy - known_xy[nearest], axis=1)[nearest >= 0].max(initial=0.0)
            if self.key and len(placed):
                keys = list(dict.fromkeys(table.column(self.key).cell(row) for row in placed[:50].tolist()))
                notes.append(
                    f"{count(len(placed), 'row')} with a new “{self.key}” took the cluster of the nearest known "
                    f"place, first {quoted(keys[:3])}."
                )
            if farthest > np.ptp(known_xy, axis=0).max() / 4:
                notes.append(f"A row lies {farthest:,.0f} km from the nearest known place. Check the locations.")
        return labels, notes


def lookup_of(fit: Fit) -> Lookup | None:
    if not (fit.recipe.by or fit.recipe.connected):
        return None
    key, places = fit.table.columns[0] if fit.recipe.by else None, places_of(fit.table)
    cells = key.cells.to_pylist() if key else []
    left_out = np.setdiff1d(places.rows, fit.rows).tolist() if key and places else []
    return Lookup(
        key.name if key else "",
        tuple(cells[row].strip() for row in fit.rows.tolist()) if key else (),
        tuple(fit.run.labels.tolist()),
        places.location if places else None,
        tuple((x, y) if x == x else None for x, y in places.xy[fit.rows].tolist()) if places else (),
        tuple(cells[row].strip() for row in left_out),
    )
