"""Carrying a Recipe over to a table with other columns. They match by name, in any letter case."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from stepmeans.analysis.recipe.defaults import default_features, feature_names, is_category
from stepmeans.analysis.recipe.editing import edit
from stepmeans.analysis.recipe.recipe import GROUPS, ROLES, Feature, Recipe
from stepmeans.core.errors import UnknownColumn
from stepmeans.data.names import folded
from stepmeans.data.settings.setting import Columns, Setting, values_of
from stepmeans.data.table import Table, require_columns
from stepmeans.data.tariff.grouping import source_of
from stepmeans.data.tariff.roles import CREDIBLE, LOCATION, RATIOS


@dataclass(frozen=True)
class Names:
    """The names that a Recipe's settings can use: the table's own, the derived features, and those before grouping."""

    table: Table
    recipe: Recipe

    def has(self, name: str) -> bool:
        return self.table.has(name) or folded(name) in self.recipe.roles.derived

    def name_of(self, name: str) -> str:
        if not self.table.has(name) and folded(name) in (*RATIOS, *CREDIBLE, LOCATION):
            if not self.has(name):
                needed = " and ".join(f"--{role}" for role in (RATIOS | CREDIBLE).get(folded(name), ["location"]))
                raise UnknownColumn(f"There is no column “{name}” in {self.table.name}. To derive it, give {needed}.")
            return folded(name)
        if not self.has(name) and source_of(self.table).has(name):
            raise UnknownColumn(f"“{name}” has more than one value in a group, so the groups have no such column.")
        return self.table.name_of(name)

    def for_setting(self, setting: Setting) -> Columns:
        """Roles and keys name columns of the file's own rows."""
        return source_of(self.table) if setting.panel in (ROLES, GROUPS) or setting.field == "key" else self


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


def without_lost_roles(recipe: Recipe, rows: Table) -> Recipe:
    """Return the Recipe without the roles and the grouping whose columns are gone, so that its data steps can run."""
    held = (
        (s, value) for s, value in values_of(recipe) if s.panel in (ROLES, GROUPS) and s.form.names_columns and value
    )
    return edit(recipe, **{setting.field: _surviving(setting, value, rows) for setting, value in held})


def following_columns(recipe: Recipe, table: Table, switch_on: bool) -> Recipe:
    """Return the Recipe without the settings of columns that are gone, and with a Feature for each new one.

    With `switch_on`, new columns start as they do in a table that has just been opened.
    """
    recipe = _renamed(recipe, Names(table, recipe))
    names, features = Names(table, recipe), dict[str, Feature]()
    centroids = dict(recipe.start.centroids)
    for old in recipe.features:
        if names.has(old.name) and (old.enabled or names.name_of(old.name) not in features):
            name = names.name_of(old.name)
            features[name] = old.but(name=name)
            if name != old.name:
                own = [key for key in centroids if key == old.name or key.startswith(f"{old.name}: ")]
                centroids |= {key.replace(old.name, name, 1): centroids[key] for key in own}
    new = [name for name in feature_names(table, recipe) if name not in features]
    added = default_features(table, recipe, new) if switch_on else [Feature(name, enabled=False) for name in new]
    return recipe.but(
        features=(*features.values(), *added),
        start=recipe.start.but(centroids=centroids),
        model_points=recipe.model_points and _renamed(recipe.model_points, names),
    )


def _renamed(value: Any, names: Names) -> Any:
    for setting, _ in values_of(value):
        if setting.form.names_columns and (held := getattr(value, setting.field)):
            value = value.but(**{setting.field: _surviving(setting, held, names.for_setting(setting))})
    return value


def _surviving(setting: Setting, held: Any, table: Columns) -> Any:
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
