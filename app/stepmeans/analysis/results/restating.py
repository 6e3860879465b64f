"""Finding the figures that only restate the features, and so can be no test of clusters that were made from those."""

from collections.abc import Sequence

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.recipe.parts import Measure
from stepmeans.core.arrays import Floats
from stepmeans.core.runtime.progress import Progress

_SAMPLE = 4_000
_MOST_COLUMNS = 200
_SAME = 0.95
"""A correlation of ranks from which two figures say the same."""
_MADE_FROM = 0.95
"""The share of a feature's variance that other columns must account for, if it is to count as made from them."""


def restating(fit: Fit, measures: Sequence[Measure], progress: Progress) -> set[Measure]:
    """Return those measures that are a feature, restate one, or are what one was made from.

    A formula says what its column was made from. For a column that was worked out elsewhere, the numbers must tell.
    """
    table, rows = fit.table, fit.rows[:: len(fit.rows) // _SAMPLE + 1]
    features = [feature.name for feature in fit.space.features if feature.multiplier]
    steps, _ = table.needed_for(features)
    made_from = {*features, *(name for done in steps if done.added for name in done.read)} & {*table.names}
    numbers = [name for name in dict.fromkeys(n for m in measures for n in m.columns) if name not in made_from]
    if fit.recipe.row_weight:
        numbers.append(fit.recipe.row_weight)
    columns = {
        name: table.numbers(name)[rows] for name in [*numbers[:_MOST_COLUMNS], *features] if name in table.numeric_names
    }
    shapes = {name: _shapes(values) for name, values in columns.items()}
    for name in features[:_MOST_COLUMNS] if numbers else ():
        progress.check()
        if name in columns:
            made_from |= _ingredients(columns[name], {other: shapes[other] for other in columns if other != name})
    known = np.column_stack(
        [_ranks(table.numbers(name)[rows]) for name in made_from if name in table.numeric_names]
        or [np.zeros(len(rows))]
    )

    def restates(measure: Measure) -> bool:
        progress.check()
        values = table.numbers(measure.column)[rows]
        if measure.denominator is not None:
            below = table.numbers(measure.denominator)[rows]
            values = values / np.where(below == 0, np.nan, below)
        return measure.column in made_from or bool(np.abs(_ranks(values) @ known).max() >= _SAME)

    return set(filter(restates, measures))


def _ingredients(feature: Floats, shapes: dict[str, Floats]) -> set[str]:
    """Return the columns whose shapes add up to the feature, its log or its ranks, if some do."""
    for target in _shapes(feature).T[:3]:
        rest, left, chosen, used = target, dict(shapes), set(), 1
        while left and rest.any() and used < len(target) / 10:
            bases = {name: _basis(shape) for name, shape in left.items()}
            best = max(bases, key=lambda name: np.square(rest @ bases[name]).sum())
            if np.square(rest @ (basis := bases[best])).sum() < 0.01:
                break
            rest, used = rest - basis @ (rest @ basis), used + basis.shape[1]
            left = {name: shape - basis @ (basis.T @ shape) for name, shape in left.items() if name != best}
            chosen.add(best)
        if chosen and 1 - rest @ rest * len(target) / (len(target) - used) >= _MADE_FROM:
            return chosen
    return set()


def _shapes(values: Floats) -> Floats:
    """Return (n, 5) smooth functions of a column, each centered and of length 1: itself, its log, and its ranks."""
    ranks = _ranks(values)
    values = np.where(np.isnan(values), np.nanmedian(values) if np.isfinite(values).any() else 0.0, values)
    logs = np.log(values) if values.min() > 0 else values
    return np.column_stack([_unit(shape) for shape in (values, logs, ranks, ranks**2, ranks**3)])


def _ranks(values: Floats) -> Floats:
    """Equal values share their mean rank. A gap ranks lowest, as an average claim is blank where there is none."""
    _, places, counts = np.unique(
        np.nan_to_num(values, nan=-np.finfo(float).max), return_inverse=True, return_counts=True
    )
    return _unit((np.cumsum(counts) - counts / 2)[places])


def _unit(values: Floats) -> Floats:
    values = values / (np.abs(values).max() or 1.0)
    centered = values - values.mean()
    return centered / length if (length := np.linalg.norm(centered)) > 1e-9 else np.zeros(len(values))


def _basis(shapes: Floats) -> Floats:
    sizes, directions = np.linalg.eigh(shapes.T @ shapes)
    return shapes @ (directions[:, sizes > 1e-8] / np.sqrt(sizes[sizes > 1e-8]))
