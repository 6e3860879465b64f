"""Which columns start as features, and why the others do not."""

from collections.abc import Iterable
from enum import StrEnum
from weakref import WeakKeyDictionary

import numpy as np

from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.core.errors import Refusal
from stepmeans.data.status import RowCode
from stepmeans.data.table import Table


class Unsuited(StrEnum):
    """Why a column of true amounts starts off. Unlike a code, it is still profiled and totaled."""

    MOSTLY_BLANK = "mostly blank: with it, most rows would be left out"


_sparse: WeakKeyDictionary[Table, list[str]] = WeakKeyDictionary()


def default_recipe(table: Table) -> Recipe:
    recipe = Recipe(k=4 if table.row_count >= 20 else min(2, table.row_count))
    return recipe.but(features=default_features(table, recipe, table.names))


def default_features(table: Table, recipe: Recipe, names: Iterable[str]) -> tuple[Feature, ...]:
    """Return these columns as features, with those of numbers switched on unless there is a reason against it."""
    on = set(table.numeric_names) - reasons_off(table, recipe).keys()
    return tuple(Feature(name, name in on) for name in names)


def reasons_off(table: Table, recipe: Recipe) -> dict[str, StrEnum]:
    """Return, by column of numbers, why it does not start as a feature."""
    reasons: dict[str, StrEnum] = {column.name: column.set_aside for column in table.columns if column.set_aside}
    return reasons | dict.fromkeys(sparse_columns(table), Unsuited.MOSTLY_BLANK)


def sparse_columns(table: Table) -> list[str]:
    """Return the fewest of the emptiest columns of numbers without which at least half of the rows are complete."""
    if table not in _sparse:
        in_use = table.status.has([RowCode.IN_USE])
        columns = {c.name: c.numbers for c in table.columns if c.numbers is not None and not c.set_aside}
        gaps = {name: np.count_nonzero(np.isnan(numbers) & in_use) for name, numbers in columns.items()}
        fullest, incomplete, sparse = sorted(columns, key=gaps.__getitem__), ~in_use, []
        for name in filter(gaps.__getitem__, fullest):
            with_it = incomplete | np.isnan(columns[name])
            if 2 * np.count_nonzero(~with_it) < in_use.sum() and name != fullest[0]:
                sparse.append(name)
            else:
                incomplete = with_it
        _sparse[table] = sparse
    return _sparse[table]


def is_category(table: Table, feature: Feature) -> bool:
    return feature.category or table.column(feature.name).kind in ("text", "date")


def set_aside_notes(table: Table, recipe: Recipe) -> list[str]:
    used = {*(feature.name for feature in recipe.enabled), recipe.row_weight, recipe.start.column}
    return [
        f"“{name}” is not a feature ({reason})."
        for name, reason in reasons_off(table, recipe).items()
        if name not in used
    ]


def require_features(table: Table, recipe: Recipe, remedy: str) -> None:
    """Say why the defaults found nothing to cluster on."""
    if recipe.enabled:
        return
    aside = [f"“{name}” ({reason})" for name, reason in reasons_off(table, recipe).items()]
    detail = f" Set aside: {', '.join(aside[:5])}." if aside else ""
    raise Refusal(
        f"{table.name} has no numeric column to cluster on.{detail} "
        f"To check the separator and the decimal mark, or to cluster on other columns, use {remedy}."
    )
