"""A column at a glance, after its transforms: a small histogram, and a caution if a few rows would dominate."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stepmeans.analysis.fit.standardizing import learn_number
from stepmeans.analysis.recipe.defaults import is_category
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.core.arrays import Floats, Indices
from stepmeans.core.errors import Refusal
from stepmeans.data.levels import levels_of
from stepmeans.data.status import OUT_OF_SCOPE
from stepmeans.data.table import Table
from stepmeans.data.words import count, listed, number, percent

BINS = 20
_TAIL = 0.01


@dataclass(frozen=True, eq=False)
class Overview:
    counts: Floats
    summary: str
    caution: str = ""
    bars: NDArray[np.int8] | None = None
    """For each row of the Table, its bar, or -1."""


def overview(table: Table, recipe: Recipe, feature: Feature) -> Overview:
    if not table.has(feature.name) or table.column(feature.name).kind == "place":
        return Overview(np.zeros(0), "derived from the roles")
    if is_category(table, feature):
        levels = levels_of(table, table.column(feature.name))
        counts = np.bincount(levels.codes + 1, minlength=1)[1:]
        commonest, places = np.argsort(-counts, kind="stable")[:BINS], np.full(len(counts) + 1, -1, np.int8)
        places[commonest] = np.arange(len(commonest))
        return Overview(counts[commonest].astype(float), count(len(levels.names), "level"), bars=places[levels.codes])
    numbers = table.numbers(feature.name)
    try:
        weights = np.nan_to_num(table.numbers(recipe.row_weight)) if recipe.row_weight else None
        fitted, _ = learn_number(feature.but(multiplier=0.0), numbers, weights, "none")
        values = fitted.transform(numbers)
    except Refusal:  # The fit will say why.
        values, weights = numbers, None
    in_scope = ~table.status.has(OUT_OF_SCOPE)
    gaps, known = int((np.isnan(numbers) & in_scope).sum()), ~np.isnan(values) & in_scope
    values, weights = values[known], None if weights is None else np.maximum(weights[known], 0)
    if not len(values) or gaps == in_scope.sum():
        return Overview(np.zeros(0), "no values")
    low, high = float(values.min()), float(values.max())
    own = numbers[in_scope & ~np.isnan(numbers)]
    summary = f"{number(own.min())} to {number(own.max())}" + (f", {count(gaps, 'gap')}" if gaps else "")
    if not 0 < high - low < np.inf:
        return Overview(np.ones(1), summary)
    shares = (values - low) / (high - low)
    # A few whole numbers get a bar each, which evenly cut bins would comb.
    whole = high - low < 3 * BINS and bool((values == np.round(values)).all())
    width = np.ceil((high - low + 1) / BINS)
    bins = ((values - low) // width if whole else np.minimum(shares * BINS, BINS - 1)).astype(np.int64)
    bars = np.full(len(known), -1, np.int8)
    bars[known] = bins
    caution = _caution(shares, weights, low > 0 and not feature.log)
    return Overview(np.bincount(bins).astype(float), summary, caution, bars)


def describe_rows_of(table: Table, feature: Feature, rows: Indices) -> str:
    """Return what the rows of some bars have in common."""
    if is_category(table, feature):
        levels = levels_of(table, table.column(feature.name))
        return f"{feature.name} = {listed([levels.names[code] for code in np.unique(levels.codes[rows])], 3)}"
    low, high = (number(end(table.numbers(feature.name)[rows])) for end in (np.nanmin, np.nanmax))
    return f"{feature.name} = {low}" if low == high else f"{feature.name} from {low} to {high}"


def _caution(values: Floats, weights: Floats | None, has_log: bool) -> str:
    """In a normal column the farthest 1% of rows hold 8% of the variance; in a lognormal one, about half."""
    if len(values) < 20 or (weights is not None and not weights.any()):
        return ""
    squares = np.square(values - np.average(values, weights=weights)) * (1.0 if weights is None else weights)
    tail = max(1, round(_TAIL * len(values)))
    share = np.partition(squares, -tail)[-tail:].sum() / (squares.sum() or 1.0)
    if share < (0.3 if len(values) >= 100 else 0.6):
        return ""
    rows = "One row holds" if tail == 1 else f"{percent(_TAIL, 0)} of rows hold"
    return f"{rows} {percent(share, 0)} of its variance. Try a {'log or a ' if has_log else ''}cap."
