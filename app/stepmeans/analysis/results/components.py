"""What the principal components say: in a sentence, along an ordered series, over time, and of one row."""

import re
from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.pca import Components
from stepmeans.data.dates import date_column, readings_of
from stepmeans.data.words import count, listed, percent

LEADING = 3
"""How many components are drawn."""
_SHAPES = "level", "slope", "curvature"
_NUMBERED = re.compile(r"(\D*)([0-9]+(?:[.,][0-9]+)?)[\s_]*(\D*)")
_DAYS = {"d": 1, "w": 7, "m": 365.25 / 12, "q": 365.25 / 4, "y": 365.25}
_FAINT = 0.1
"""A loading under this share of its component's largest has no say in the component's shape."""


@dataclass(frozen=True, eq=False)
class Reading:
    fit: Fit
    components: Components
    places: Indices
    """The coordinates that the components use, in the order in which they are drawn."""
    is_series: bool
    """Whether those follow each other, like the terms of a yield curve or the years of a cash flow."""
    days: Floats | None
    """Each clustered row's date, if no two rows share one."""

    @property
    def names(self) -> list[str]:
        labels = self.fit.space.coordinate_labels
        return [labels[place] for place in self.places.tolist()]

    @property
    def titles(self) -> list[str]:
        """Of the leading components. Along a series, each is named for how often it changes sign."""
        titles = []
        for at, loadings in enumerate(self.components.loadings[:LEADING, self.places]):
            signs = np.sign(loadings[np.abs(loadings) >= _FAINT * np.abs(loadings).max()])
            is_usual = self.is_series and np.count_nonzero(np.diff(signs)) == at
            titles.append(f"PC{at + 1} {_SHAPES[at]}" if is_usual else f"PC{at + 1}")
        return titles

    @property
    def headline(self) -> str:
        shares = self.components.shares
        if len(shares) == 1 or not shares.any():
            return "There is only one direction here. Switch on a second feature that varies."
        parts = [f"{title} {percent(share, 0)}" for title, share in zip(self.titles, shares, strict=False)]
        if len(shares) <= LEADING:
            return f"Of the variance, {listed(parts).replace(' ', ' holds ', 1)}."
        held, needed = percent(shares[:LEADING].sum(), 0), int(np.searchsorted(np.cumsum(shares), 0.9 - 1e-12)) + 1
        more = f" It takes {count(needed, 'component')} to hold 90%." if needed > LEADING else ""
        return f"{LEADING} of {len(shares):,} components hold {held} of the variance: {listed(parts)}.{more}"

    def rebuilt(self, position: int, kept: int) -> tuple[Floats, Floats, float]:
        """Return a clustered row's z, the z from its first scores alone, and their share of its squared length."""
        components, z = self.components, self.fit.points.values[position]
        scores = components.scores(z[None])[0]
        offsets = scores[:kept] @ components.loadings[:kept]
        rebuilt = components.means + offsets / np.where(components.multipliers > 0, components.multipliers, 1.0)
        whole = np.square((z - components.means) * components.multipliers).sum()
        return z, rebuilt, min(1.0, float(np.square(offsets).sum() / whole)) if whole else 1.0


def read_components(fit: Fit, multiplied: bool = True) -> Reading:
    components = fit.components if multiplied else fit.unmultiplied_components
    used = np.flatnonzero(components.multipliers)
    order = _series_order(fit, components, used)
    return Reading(fit, components, used if order is None else order, order is not None, _days(fit))


def _series_order(fit: Fit, components: Components, used: Indices) -> Indices | None:
    """Features form a series if their names differ only in a number or a term, and neighbors move together."""
    names = fit.space.coordinate_names
    parts = [found.groups() for place in used.tolist() if (found := _NUMBERED.fullmatch(names[place].casefold()))]
    if len(parts) < max(4, len(used)) or any(feature.levels is not None for feature in fit.space.features):
        return None
    starts, numbers, ends = zip(*parts, strict=True)
    units = [1.0] * len(ends) if len(set(ends)) == 1 else [_DAYS.get(end[:1], np.nan) for end in ends]
    terms = np.array([float(number.replace(",", ".")) for number in numbers]) * units
    if len(set(starts)) > 1 or np.isnan(terms).any() or len(np.unique(terms)) < len(terms):
        return None
    order = used[np.argsort(terms)]
    roots = components.loadings[:, order] * np.sqrt(components.variances)[:, None]
    roots /= np.maximum(np.linalg.norm(roots, axis=0), np.finfo(float).tiny)
    return order if np.median((roots[:, 1:] * roots[:, :-1]).sum(axis=0)) > 0.6 else None


def _days(fit: Fit) -> Floats | None:
    if (column := date_column(fit.table)) is None or len(readings := readings_of(column)) > 1:
        return None
    days = readings[0][fit.rows]
    known = days[~np.isnan(days)]
    return days if len(known) > 2 and len(np.unique(known)) == len(known) else None
