"""The one rule for each edit of a Recipe. The window, the commands and the library all go through `edit`."""

from collections.abc import Sequence
from typing import Any

from stepmeans.analysis.recipe.recipe import Recipe
from stepmeans.core.errors import InvalidSetting
from stepmeans.data.tariff.grouping import GROUP_ROWS


def edit(recipe: Recipe, **changes: Any) -> Recipe:
    """Return the Recipe with these fields changed, and with whatever follows from that.

    What follows never overrules a field that is given in the same edit.
    """
    before, start = recipe, changes.get("start")
    if start and start.centroids:
        changes.setdefault("k", len(next(iter(start.centroids.values()))))
    if changes.get("k", before.k) != before.k or (start and start.column and start != before.start):
        recipe = recipe.with_k(changes.get("k", before.k))
    if any(changes.get(name, old) != old for name, old in (("start", before.start), ("restarts", before.restarts))):
        recipe = recipe.but(restart=None)
    for chosen, other, nothing in ("holdout", "holdout_where", ""), ("holdout_where", "holdout", 0.0):
        if changes.get(chosen):
            changes.setdefault(other, nothing)
    recipe = recipe.but(**changes)
    if recipe.by or before.by:
        is_usual = "row_weight" not in changes and before.row_weight in (None, _group_weight(before))
        recipe = recipe.but(row_weight=_group_weight(recipe)) if is_usual or not recipe.row_weight else recipe
    if "features" not in changes:
        for old, new in zip(_given_a_job(before), _given_a_job(recipe), strict=True):
            if new and new != old:
                recipe = recipe.with_feature(new, enabled=False)
    return recipe


def _given_a_job(recipe: Recipe) -> tuple[str | None, ...]:
    """A column stops being a feature when it is given one of these jobs. It can be switched on again."""
    return recipe.row_weight, recipe.key, recipe.start.column, recipe.by


def _group_weight(recipe: Recipe) -> str | None:
    """A group weighs its exposure, or else its rows."""
    return (recipe.exposure or GROUP_ROWS) if recipe.by else None


def with_only(recipe: Recipe, names: Sequence[str]) -> Recipe:
    """Return the Recipe with these features, in this order. The others keep their settings."""
    known = {feature.name: feature for feature in recipe.features}
    if len(wanted := dict.fromkeys(names)) < len(names):
        twice = next(name for place, name in enumerate(names) if name in names[:place])
        raise InvalidSetting(f"“{twice}” is in --features twice. To make it count for more, give it a multiplier.")
    chosen = [(known.get(name) or recipe.feature(name)).but(enabled=True) for name in wanted]
    return recipe.but(features=(*chosen, *(f.but(enabled=False) for f in known.values() if f.name not in wanted)))
