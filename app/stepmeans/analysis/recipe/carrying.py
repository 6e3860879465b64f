"""Carrying a Recipe over to another table, whose columns match by name."""

from collections.abc import Sequence

from stepmeans.analysis.fit.space import FittedFeature
from stepmeans.analysis.recipe.columns import is_category, numbers_of
from stepmeans.analysis.recipe.recipe import Feature, Measure, Ratio, Recipe
from stepmeans.core.errors import Refusal
from stepmeans.data.table import Table, absent_columns, require_columns


def recipe_for(table: Table, recipe: Recipe, fitted: Sequence[FittedFeature], same_data: bool = False) -> Recipe:
    """Refuse a table that lacks what the clusters rest on, and drop the settings of other absent columns.

    `fitted` says which features were numbers and which categories, so that neither turns into the other unseen.
    """
    sources = {ratio.name: (ratio.numerator, ratio.denominator) for ratio in recipe.ratios}
    order = recipe.order_by or Measure("")
    needed = [f.name for f in recipe.enabled if f.multiplier]
    needed += filter(None, (recipe.row_weight, recipe.start.column, order.column, order.denominator))
    require_columns(list(dict.fromkeys(column for name in needed for column in sources.get(name, (name,)))), table)

    def has(*names: str | None) -> bool:
        return not absent_columns([c for name in filter(None, names) for c in sources.get(name, (name,))], table)

    def renamed(name: str) -> str:
        return name if name in sources else table.column(name).name

    def measure(old: Measure) -> Measure:
        return Measure(renamed(old.column), old.denominator and renamed(old.denominator))

    if clashes := [name for name in sources if name in table.names]:
        raise Refusal(f"“{clashes[0]}” is both a column of {table.name} and a ratio of the project. Rename the column.")
    ratios = tuple(Ratio(r.name, renamed(r.numerator), renamed(r.denominator)) for r in recipe.ratios if has(r.name))
    was_category = {feature.name: feature.levels is not None for feature in fitted}
    features: dict[str, Feature] = {}
    for old in recipe.features:
        if has(old.name) and (old.enabled or renamed(old.name) not in features):
            features[renamed(old.name)] = _same_kind(
                table, ratios, old.but(name=renamed(old.name)), was_category.get(old.name)
            )
    others = [Feature(name, enabled=False) for name in table.names if name not in features]

    notes, start = recipe.notes, recipe.start
    if points := notes.model_points:
        # An absent column keeps its name, to be refused if points are chosen. The tables to check were of the old rows.
        totals, segments = (
            names and tuple(renamed(n) if has(n) else n for n in names) for names in (points.totals, points.segments)
        )
        points = points.but(totals=totals, segments=segments, checks=points.checks if same_data else ())
    centroids = {
        name.replace(old.name, renamed(old.name), 1): start.centroids[name]
        for old in fitted
        for name in old.coordinate_names
        if name in start.centroids and has(old.name)
    }
    recipe = recipe.but(
        features=(*features.values(), *others),
        ratios=ratios,
        row_weight=recipe.row_weight and renamed(recipe.row_weight),
        start=start.but(column=start.column and renamed(start.column), centroids=start.centroids | centroids),
        order_by=recipe.order_by and measure(recipe.order_by),
    ).with_notes(
        measures=tuple(measure(old) for old in notes.measures if has(old.column, old.denominator)),
        model_points=points,
        key=renamed(notes.key) if notes.key and has(notes.key) else None,
    )
    if same_data or start.is_given:
        return recipe
    # A new search finds new clusters. The old names, and the restart that was picked by eye, would only mislead.
    return recipe.but(restart=None).with_notes(cluster_names=())


def _same_kind(table: Table, ratios: Sequence[Ratio], feature: Feature, was_category: bool | None) -> Feature:
    if was_category is None or was_category == is_category(table, ratios, feature):
        return feature
    if not was_category:
        numbers_of(table, ratios, feature.name)  # Refuses, and says why.
    return feature.but(category=True)
