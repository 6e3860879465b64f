"""Finding the figures that only restate the features, and so can be no test of clusters that were made from those."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from stepmeans.analysis.fit.fit import Fit
from stepmeans.analysis.recipe.parts import Measure
from stepmeans.core.arrays import Floats
from stepmeans.core.runtime.progress import Progress
from stepmeans.data.levels import levels_of

_SAMPLE = 4_000
_MOST_COLUMNS = 200
_SAME = 0.95
"""The correlation of ranks, or the share of the variance, from which figures count as following from one another."""


def restating(fit: Fit, measures: Sequence[Measure], progress: Progress) -> set[Measure]:
    """Return those measures that are a feature, restate one, or are what one was made from.

    A formula says what its column was made from. For a column that was worked out elsewhere, the numbers must tell.
    """
    table, recipe = fit.table, fit.recipe
    # Shuffled, so that equal values do not stand in an order that the file gave them.
    rows = np.random.default_rng(0).choice(fit.rows, min(_SAMPLE, len(fit.rows)), replace=False)
    features = [feature.name for feature in fit.space.features if feature.multiplier]
    steps, _ = table.needed_for(features)
    made_from = {*features, *(name for done in steps if done.added for name in done.read)} & {*table.names}
    bases = list(dict.fromkeys(filter(None, (recipe.row_weight, recipe.exposure))))

    def values(measure: Measure) -> Floats:
        progress.check()
        if (column := table.column(measure.column)).numbers is None:
            return levels_of(table, column).codes[rows].astype(np.float64)
        below = table.numbers(measure.denominator)[rows] if measure.denominator else 1.0
        return column.numbers[rows] / np.where(below == 0, np.nan, below)

    others = [name for name in dict.fromkeys(n for m in measures for n in m.columns) if name not in made_from]
    features = [name for name in features[:_MOST_COLUMNS] if table.column(name).kind != "place"]
    columns = {name: values(Measure(name)) for name in [*others[:_MOST_COLUMNS], *bases, *features]}
    if others:
        made_from |= _ingredients_of(features, columns, progress)
    known = np.column_stack([np.zeros(len(rows)), *(_ranks(columns[name]) for name in features)])

    @cache
    def follows(measure: Measure) -> bool:
        """A rate does not count where its denominator alone would follow."""
        if measure.denominator and follows(Measure(measure.denominator)):
            return False
        return _follows(_ranks(values(measure)), known)

    # An amount may be behind a feature as a rate, such as claims per year.
    rates = [Measure(name, base) for name in others[:_MOST_COLUMNS] for base in bases if name != base]
    made_from |= {m.column for m in (*measures, *rates) if m.column not in made_from and follows(m)}
    sources = [values(Measure(name)) for name in made_from if name in table.numeric_names]
    source_ranks = np.column_stack([np.zeros(len(rows)), *map(_ranks, sources)])

    def restates(measure: Measure) -> bool:
        found = values(measure)
        is_alike = np.abs(_ranks(found) @ source_ranks).max() >= _SAME
        return measure.column in made_from or is_alike or any(_same_zeros(found, source) for source in sources)

    return set(filter(restates, measures))


def _follows(figure: Floats, features: Floats) -> bool:
    """Whether a feature is a function of the figure, as a band is, or the figure of a feature. Both are ranks.

    In the order of the one, the other then hardly changes from row to row. Unrelated, its squared changes add up to 2.
    """
    of_figure = np.square(np.diff(features[np.argsort(figure, kind="stable")], axis=0)).sum(axis=0)
    of_features = np.square(np.diff(figure[np.argsort(features, axis=0, kind="stable")], axis=0)).sum(axis=0)
    changes = np.minimum(of_figure, of_features)[features.any(axis=0)]
    return bool(figure.any() and (changes <= 2 * (1 - _SAME)).any())


def _same_zeros(one: Floats, other: Floats) -> bool:
    """Whether both have a value in nearly the same rows, as losses and claims do, and so share their chance."""
    first, second = (_unit((np.abs(values) > 0).astype(np.float64)) for values in (one, other))
    return bool(np.dot(first, second) >= _SAME)


def _ingredients_of(features: Sequence[str], columns: dict[str, Floats], progress: Progress) -> set[str]:
    found, shapes = set[str](), {name: _shapes(values) for name, values in columns.items()}
    for name in features:
        progress.check()
        found |= _ingredients(name, shapes)
        # A quotient or a product is a sum of logs, but only in the rows where it is above zero.
        if 0 < (above := columns[name] > 0).sum() < len(above) and not (columns[name] < 0).any():
            found |= _ingredients(name, {other: _shapes(values[above]) for other, values in columns.items()})
    return found


def _ingredients(feature: str, shapes: dict[str, Floats]) -> set[str]:
    """Return the columns whose shapes add up to the feature, its log or its ranks, if some do."""
    for target in shapes[feature].T[:3]:
        rest, left, chosen, used = target, {name: s for name, s in shapes.items() if name != feature}, set(), 1
        while left and rest.any() and used < len(target) / 10:
            bases = {name: _basis(shape) for name, shape in left.items()}
            best = max(bases, key=lambda name: np.square(rest @ bases[name]).sum())
            if np.square(rest @ (basis := bases[best])).sum() < 0.01:
                break
            rest, used = rest - basis @ (rest @ basis), used + basis.shape[1]
            left = {name: shape - basis @ (basis.T @ shape) for name, shape in left.items() if name != best}
            chosen.add(best)
        if chosen and 1 - rest @ rest * len(target) / (len(target) - used) >= _SAME:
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
