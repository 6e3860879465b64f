"""What can be added up over a portfolio: columns of numbers, and the rows of each level of a category."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from stepmeans.analysis.recipe.defaults import is_category
from stepmeans.analysis.recipe.parts import MAX_LEVELS
from stepmeans.analysis.recipe.recipe import Feature, ModelPointSettings, Recipe
from stepmeans.core.arrays import Floats
from stepmeans.core.errors import Refusal
from stepmeans.data.levels import levels_of
from stepmeans.data.table import Table


@dataclass(frozen=True, eq=False)
class Quantity:
    name: str
    column: str
    values: Floats
    """For each row of its table; 0 for a blank cell, as in a spreadsheet's SUM."""
    blanks: int = 0


def feature_columns(table: Table, recipe: Recipe) -> list[str]:
    """The columns behind the features that count."""
    return _behind(table, (feature.name for feature in recipe.enabled if feature.multiplier))


def wanted_columns(table: Table, recipe: Recipe) -> list[str]:
    """The columns that the points are chosen, and the factors calibrated, to reproduce."""
    settings = recipe.model_points or ModelPointSettings()
    chosen = settings.totals is not None and settings.calibrate
    names = _behind(table, settings.totals or ()) if chosen else feature_columns(table, recipe)
    names += _behind(table, filter(None, [recipe.row_weight]))
    return list(dict.fromkeys(table.column(name).name for name in names))


def quantities(table: Table, recipe: Recipe, columns: Iterable[str]) -> Iterator[Quantity]:
    weights = row_weights(table, recipe)
    for name in columns:
        for quantity in quantities_of(table, recipe.feature(name)):
            yield from with_weighted(quantity, recipe.row_weight, weights)


def row_weights(table: Table, recipe: Recipe) -> Floats | None:
    return np.nan_to_num(table.numbers(recipe.row_weight)) if recipe.row_weight else None


def with_weighted(quantity: Quantity, row_weight: str | None, weights: Floats | None) -> Iterator[Quantity]:
    """Nothing says whether a cell is for its whole row or per unit of row weight, so both totals are kept."""
    yield quantity
    if weights is not None and quantity.column != row_weight:
        yield Quantity(f"{quantity.name} × {row_weight}", quantity.column, quantity.values * weights)


def quantities_of(table: Table, feature: Feature) -> Iterable[Quantity]:
    """Return a column's amounts, or the rows of each of its levels."""
    return _level_counts(table, feature.name) if is_category(table, feature) else [_amount(table, feature.name)]


def _amount(table: Table, name: str) -> Quantity:
    numbers = table.numbers(name)
    gaps = np.isnan(numbers)
    values = np.where(gaps, 0.0, numbers) if gaps.any() else numbers
    if max(values.max(), -values.min()) > 1e100:
        raise Refusal(f"“{name}” holds numbers too large to add up. Rescale it, or read it as text.")
    return Quantity(name, name, values, max(0, int(gaps.sum()) - len(table.not_data)))


def _level_counts(table: Table, name: str) -> Iterator[Quantity]:
    levels = levels_of(table, table.column(name))
    if len(levels.names) > MAX_LEVELS:
        raise Refusal(
            f"“{name}” has {len(levels.names):,} levels, and the rows of at most {MAX_LEVELS} can be reproduced. "
            "Take it off the totals."
        )
    for code, level in enumerate(levels.names):
        yield Quantity(f"{name}: {level}", name, (levels.codes == code).astype(np.float64))


def _behind(table: Table, names: Iterable[str]) -> list[str]:
    """A ratio's own total means nothing, so its two parts stand in for it."""
    return [part for name in names for part in table.column(name).ratio or [name]]
