"""Carrying a Recipe over to a table with other columns. They match by name, in any letter case."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from stepmeans.analysis.recipe.defaults import default_features, is_category
from stepmeans.analysis.recipe.recipe import Feature, Recipe
from stepmeans.core.errors import UnknownColumn
from stepmeans.data.settings.setting import Setting, values_of
from stepmeans.data.table import Table, require_columns


def carried_over(recipe: Recipe, table: Table, categories: Mapping[str, bool]) -> Recipe:
    """Return the Recipe for another file. Refuse one that lacks what the clusters rest on.

    `categories` says which features were categories and which numbers, so that neither turns into the other unseen.
    """
    needed = [feature.name for feature in recipe.enabled if feature.multiplier]
    needed += filter(
        None, (recipe.row_weight, recipe.start.column, *(recipe.order_by.columns if recipe.order_by else ()))
    )
    require_columns(list(dict.fromkeys([*needed, *recipe.segments])), table)
    recipe = following_columns(recipe, table, switch_on=False)
    for name, was_category in categories.items():
        if table.has(name) and was_category != is_category(table, feature := recipe.feature(table.name_of(name))):
            if not was_category:
                table.numbers(name)  # This refuses, and says why.
            recipe = recipe.with_feature(feature.name, category=True)
    return recipe


def following_columns(recipe: Recipe, table: Table, switch_on: bool) -> Recipe:
    """Return the Recipe without the settings of columns that are gone, and with a Feature for each new one.

    With `switch_on`, new columns start as they do in a table that has just been opened.
    """
    features: dict[str, Feature] = {}
    centroids = dict(recipe.start.centroids)
    for old in recipe.features:
        if table.has(old.name) and (old.enabled or table.name_of(old.name) not in features):
            name = table.name_of(old.name)
            features[name] = old.but(name=name)
            if name != old.name:
                own = [key for key in centroids if key == old.name or key.startswith(f"{old.name}: ")]
                centroids |= {key.replace(old.name, name, 1): centroids[key] for key in own}
    new = [name for name in table.names if name not in features]
    added = default_features(table, recipe, new) if switch_on else [Feature(name, enabled=False) for name in new]
    recipe = recipe.but(
        features=(*features.values(), *added),
        start=recipe.start.but(centroids=centroids),
        model_points=recipe.model_points and _renamed(recipe.model_points, table),
    )
    return _renamed(recipe, table)


def _renamed(value: Any, table: Table) -> Any:
    for setting, _ in values_of(value):
        if setting.form.names_columns and (held := getattr(value, setting.field)):
            value = value.but(**{setting.field: _surviving(setting, held, table)})
    return value


def _surviving(setting: Setting, held: Any, table: Table) -> Any:
    """Return the value under this table's names. What names a column that is gone is dropped."""
    if setting.form.repeatable:
        kept = []
        for item in held:
            with suppress(UnknownColumn):
                kept += setting.form.read([item], table)
        return tuple(kept)
    with suppress(UnknownColumn):
        return setting.form.read(held, table)
    return setting.default
