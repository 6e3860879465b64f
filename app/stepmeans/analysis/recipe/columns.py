"""A Table's columns, derived ones included, as numbers or as levels."""

from collections.abc import Sequence

import numpy as np

from stepmeans.analysis.recipe.recipe import Feature, Measure, Ratio, Recipe
from stepmeans.core.arrays import Floats, Labels
from stepmeans.core.errors import Refusal
from stepmeans.data.column_reasons import IDENTIFIERS, KEYS
from stepmeans.data.keys import key_fault
from stepmeans.data.names import match_name
from stepmeans.data.table import Column, Table


def column_names(table: Table, ratios: Sequence[Ratio]) -> list[str]:
    return table.names + [ratio.name for ratio in ratios]


def numeric_names(table: Table, ratios: Sequence[Ratio]) -> list[str]:
    return [column.name for column in table.columns if column.numbers is not None] + [r.name for r in ratios]


def resolve(table: Table, ratios: Sequence[Ratio], name: str) -> str:
    return match_name(name, column_names(table, ratios), table.name)


def find_ratio(ratios: Sequence[Ratio], name: str) -> Ratio | None:
    return next((ratio for ratio in ratios if ratio.name == name), None)


def numbers_of(table: Table, ratios: Sequence[Ratio], name: str) -> Floats:
    """One number per row of the Table, NaN where there is none. Never write to it."""
    if ratio := find_ratio(ratios, name):
        with np.errstate(all="ignore"):
            quotients = numbers_of(table, (), ratio.numerator) / numbers_of(table, (), ratio.denominator)
        return np.where(np.isfinite(quotients), quotients, np.nan)
    column = table.column(name)
    if column.numbers is not None:
        return column.numbers
    if column.kind == "empty":
        return np.full(table.row_count, np.nan)
    raise Refusal(f"“{column.name}” does not hold numbers. Choose a column that does.")


def is_category(table: Table, ratios: Sequence[Ratio], feature: Feature) -> bool:
    if find_ratio(ratios, feature.name):
        return False
    return feature.category or table.column(feature.name).kind in ("text", "date")


def measure_terms(
    table: Table, ratios: Sequence[Ratio], measure: Measure, row_weight: str | None
) -> tuple[Floats, Floats]:
    """What each row adds above and below the line. A mean is by row weight, but that of the row weight is over rows."""
    above = numbers_of(table, ratios, measure.column)
    if measure.denominator is not None:
        return above, numbers_of(table, ratios, measure.denominator)
    if row_weight is None or measure.column == row_weight:
        return above, np.ones(len(above))
    weights = numbers_of(table, ratios, row_weight)
    return above * weights, weights


def ratio_by_cluster(above: Floats, below: Floats, labels: Labels, k: int) -> Floats:
    known = ~np.isnan(above + below)
    totals = np.bincount(labels[known], below[known], k)
    return np.bincount(labels[known], above[known], k) / np.where(totals == 0, np.nan, totals)


def default_recipe(table: Table) -> Recipe:
    """Every column in its place, with the numeric ones that are not identifiers switched on."""
    features = tuple(Feature(c.name, enabled=c.kind == "number" and not c.set_aside) for c in table.columns)
    return Recipe(features, k=4 if table.row_count >= 20 else min(2, table.row_count))


def set_aside_notes(table: Table, recipe: Recipe) -> list[str]:
    used = {*(feature.name for feature in recipe.enabled), recipe.row_weight, recipe.start.column}
    unused = (column for column in table.columns if column.set_aside and column.name not in used)
    return [f"“{column.name}” is not a feature ({column.set_aside})." for column in unused]


def require_features(table: Table, recipe: Recipe, remedy: str) -> None:
    """Say why the defaults found nothing to cluster on."""
    if recipe.enabled:
        return
    aside = [f"“{column.name}” ({column.set_aside})" for column in table.columns if column.set_aside]
    detail = f" Set aside: {', '.join(aside[:5])}." if aside else ""
    raise Refusal(
        f"{table.name} has no numeric column to cluster on.{detail} "
        f"To check the separator and the decimal mark, or to cluster on other columns, use {remedy}."
    )


def carried_over(recipe: Recipe, table: Table) -> Recipe:
    """For the same file read another way: the Recipe if its columns are all still there, or else the defaults."""
    fresh, ratios = default_recipe(table), {ratio.name for ratio in recipe.ratios}
    if {feature.name for feature in recipe.enabled} - ratios <= set(table.names) and recipe.enabled:
        known = {feature.name: feature for feature in recipe.features}
        features = [known.get(feature.name, feature) for feature in fresh.features]
        return recipe.but(features=(*features, *(known[name] for name in known if name in ratios)))
    return fresh


def key_column(table: Table, recipe: Recipe) -> Column | None:
    """The column that names a row: the chosen one, or else the first identifier, or else a first column of text."""
    if recipe.notes.key in table.names:
        return table.column(recipe.notes.key or "")
    identifiers = (column for column in table.columns if column.set_aside in IDENTIFIERS)
    return next(identifiers, table.columns[0] if table.columns[0].kind == "text" else None)


def without_ratio(recipe: Recipe, name: str) -> Recipe:
    """Drop a derived column, and every setting that uses it."""

    def survives(measure: Measure | None) -> bool:
        return measure is not None and name not in (measure.column, measure.denominator)

    return recipe.but(
        ratios=tuple(ratio for ratio in recipe.ratios if ratio.name != name),
        features=tuple(feature for feature in recipe.features if feature.name != name),
        row_weight=None if recipe.row_weight == name else recipe.row_weight,
        order_by=recipe.order_by if survives(recipe.order_by) else None,
    ).with_notes(measures=tuple(filter(survives, recipe.notes.measures)))


def key_of(table: Table, recipe: Recipe) -> str | None:
    """The chosen key, or else the first identifier, or text in the first column, that names every row once.

    Row numbers are never taken: another file has them too, but in its own order.
    """
    if recipe.notes.key:
        return table.column(recipe.notes.key).name
    likely = [c for c in table.columns if c.set_aside in KEYS]
    likely += [column for column in table.columns[:1] if column.kind == "text"]
    return next((column.name for column in likely if not key_fault(table, column)), None)
